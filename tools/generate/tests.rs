use crate::{corpus, parse_count};

/// The corpus, and the table of its planted units.
fn generate(tokens: &str, seed: u64) -> (String, String) {
    let (mut text, mut table) = (Vec::new(), Vec::new());
    corpus::write(parse_count(tokens).unwrap(), seed, &mut text).unwrap().write_tsv(&mut table).unwrap();
    (String::from_utf8(text).unwrap(), String::from_utf8(table).unwrap())
}

#[test]
fn the_seed_decides_the_bytes() {
    let with_seed = |seed| generate("20K", seed);
    assert_eq!(with_seed(7), with_seed(7));
    assert_ne!(with_seed(7), with_seed(8));
}

#[test]
fn the_token_count_is_exact() {
    for (count, expected) in [("0", 0), ("1", 1), ("37", 37), ("2k", 2_000), ("0.11M", 110_000)] {
        let (text, _) = generate(count, 0);
        assert_eq!(text.split_whitespace().count(), expected);
        assert!(text.is_empty() || text.ends_with('\n'));
    }
}

#[test]
fn bad_counts_are_refused() {
    for count in ["", "M", "1.5", "1.2345K", "ten", "99999999999B"] {
        assert!(parse_count(count).is_err(), "{count}");
    }
}

#[test]
fn planted_counts_equal_a_recount() {
    let (text, tsv) = generate("500K", 3);
    // A full stop stands for each line end, which no unit may span.
    let tokens = text.lines().flat_map(|line| line.split(' ').chain(["./."]));
    let words: Vec<_> = tokens.map(|token| token.rsplit_once('/').unwrap().0).collect();
    let fits = |(&slot, &word): (&&str, &&str)| match slot {
        "_" => word.contains(char::is_alphanumeric),
        _ => slot == word,
    };

    let rows = tsv.strip_prefix("query\tfreq\n").unwrap();
    let mut total = 0;
    for (query, freq) in rows.lines().map(|row| row.split_once('\t').unwrap()) {
        let slots: Vec<_> = query.split(' ').collect();
        let found = words.windows(slots.len()).filter(|window| slots.iter().zip(*window).all(fits)).count();
        assert_eq!(found.to_string(), freq, "{query}");
        total += found;
    }
    assert_eq!(rows.lines().count(), 40);
    assert!(total > 200, "only {total} occurrences");
}
