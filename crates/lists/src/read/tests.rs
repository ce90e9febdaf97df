use std::io::Cursor;

use super::*;
use crate::Decision::{Accepted, Rejected, Undecided};

fn try_read(bytes: impl Into<Vec<u8>>) -> Result<Vec<Entry>> {
    let input = Input::Stream("list".into(), Box::new(Cursor::new(bytes.into())));
    let mut reader = ListReader::new(input, Encoding::default())?;
    std::iter::from_fn(|| reader.next_entry().transpose()).collect()
}

fn read(text: &str) -> Vec<Entry> {
    try_read(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Words joined by `|`, with `*` for a gap.
fn units(text: &str) -> Vec<String> {
    let words = |entry: Entry| {
        entry.unit.words().map(|word| word.unwrap_or("*".into())).collect::<Vec<_>>().join("|")
    };
    read(text).into_iter().map(words).collect()
}

#[test]
fn a_plain_list_keeps_its_words_as_typed() {
    let text =
        "New  York\n\n either _ or\r\n\\_ x\\_y\n#if\n经济发展\nwell , then\nyes, sir\n\"a, \"\"b\"\"\"";
    let expected =
        ["New|York", "either|*|or", "_|x_y", "#if", "经济发展", "well|,|then", "yes,|sir", "a,|\"b\""];
    assert_eq!(units(text), expected);
    assert!(read(text).iter().all(|entry| entry.decision == Accepted && entry.freq.is_none()));
    assert_eq!(units("\"Term\"\nyes, sir\nterm\n"), ["yes,|sir", "term"]);
    assert_eq!(read(""), []);
}

#[test]
fn every_format_and_spreadsheet_copy_gives_the_same_entries() {
    let clean = "unit\ttags\tfreq\tscore\tkind\nof course\tIN NN\t1234\t0.5\tadverbial\n-5 _ é,b\tCD _ NN\t2\t0.25\t\n";
    let expected = read(clean);
    let owned = |tokens: [Option<&str>; 3]| mwu_values::Unit::from_words(tokens);
    assert_eq!((expected[0].freq, expected[0].kind.as_deref()), (Some(1234), Some("adverbial")));
    assert_eq!(expected[1].unit, owned([Some("-5"), None, Some("é,b")]));
    assert_eq!(expected[1].tags, owned([Some("CD"), None, Some("NN")]));
    for text in [
        "\u{feff}unit,tags,freq,score,kind\r\nof course,IN NN,1234,0.5,adverbial\r\n\"'-5 _ é,b\",CD _ NN,2,0.25,\r\n",
        "sep=;\nMy list;;\n Unit ;TAGS;Freq;Score;Kind;;\n;;;;\nof course;IN NN;1.234;0,5;adverbial;;\n'-5 _ é,b;CD _ NN;2,00;0,25",
        "\tkind\t\"term\"\tfreq\ttags\tnote\r\tadverbial\t\"of course\"\t1234\tIN NN\t\"two\rlines\"\r\t\t-5 _ é,b\t2\tCD _ NN",
        "note,unit,tags,freq,kind\n\"a\n\n\"\"b\"\"\",of course,IN NN,1234,adverbial\nnote,unit,tags,freq,kind\n,\"-5 _ é,b\",CD _ NN,2",
        r#"{"unit":["of","course"],"tags":["IN","NN"],"freq":1234,"kind":"adverbial"}
           {"unit":"-5 _ é,b","tags":["CD","_","NN"],"freq":2,"kind":null,"score":1}"#,
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(try_read(utf16).unwrap(), expected);
}

#[test]
fn fences_totals_and_line_breaks_add_no_unit() {
    let text = "```tsv\nunit\tfreq\n\"a\nb\"\t3\ntotal\t2\nTotal\t5\n```\n";
    assert_eq!(units(text), ["a|b", "total"]);
}

#[test]
fn quotes_in_our_tsv_are_words() {
    let text = "unit\tfreq\tspelling\n\" no \"\t2\t\" No \"\n\" he\t2\t\" He\n\"a b\t2\t\"A b\nsaid \"\t2\tsaid \"\n";
    assert_eq!(units(text), ["\"|no|\"", "\"|he", "\"a|b", "said|\""]);
}

#[test]
fn a_second_column_without_a_header_is_a_count_or_a_decision() {
    for text in ["term\t12\nof course\t3\n", "term;12\nof course;3\n", "term,12,\n\"of course\",3,\n"] {
        assert_eq!(units(text), ["term", "of|course"]);
        assert_eq!(read(text).iter().map(|entry| entry.freq).collect::<Vec<_>>(), [Some(12), Some(3)]);
    }
    for header in ["", "unit\tdecision\n"] {
        let entries = read(&format!("{header}a b\t\nc d\tYES\ne f\tRejected\ng h\n"));
        let decisions: Vec<_> = entries.iter().map(|entry| entry.decision).collect();
        assert_eq!(decisions, [Undecided, Accepted, Rejected, Undecided]);
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_at_its_line() {
    for (text, expected) in [
        ("unit,decision\n\na b,maybe\n", "list:3: \"maybe\" is no decision"),
        ("unit,freq\na, b,2\n", "list:2: the row has more than the 2"),
        ("unit,freq\n\"a b,2\nc d,3\n", "list:2: a quote does not close"),
        ("unit,freq\n\"a b,2\n\"c d\",3\n", "list:2: a quote does not close"),
        ("unit;freq\n;3\n", "list:2: the row has no unit"),
        ("unit;freq\n#NAME?;3\n", "list:2: a spreadsheet ran"),
        ("unit;Unit\n", "list:1: columns 1 and 2"),
        ("phrase;freq\na b;3\n", "list:1: \"phrase;freq\" has several columns"),
        ("My list\na b;3\nc d;2\n", "list:1: \"My list\" has no frequency"),
        ("# notes\n{\"unit\":\"a b\"}", "list:1: no whole JSON object"),
        ("a b\nterm\nc d\n", "list:2: \"term\" could be a header or a unit"),
        ("{\"unit\":\"a b\"}\n{\"unit\":", "list:2: no whole JSON object"),
        ("{\"text\":\"a b\"}", "list:1: the object has no unit"),
    ] {
        let message = try_read(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text}: {message}");
    }
}

fn decisions(text: &str) -> Vec<crate::Decision> {
    read(text).iter().map(Entry::reviewed).collect()
}

fn is_reviewed(bytes: impl AsRef<[u8]>) -> bool {
    let scratch = mwu_runtime::Scratch::create(None, &std::env::temp_dir()).unwrap();
    let path = scratch.path().join("list");
    std::fs::write(&path, bytes).unwrap();
    holds_decisions(&path)
}

const MARKS: [[&str; 2]; 7] =
    [["yes", "no"], ["Y", "N"], ["TRUE", "False"], ["1", "0"], ["oui", "non"], ["Ja", "Nein"], ["是", "否"]];

/// The lists in which a column has `[yes, no]` far down, alone or beside one of ours that is empty.
fn reviews(heading: &str, [yes, no]: [&str; 2]) -> Vec<String> {
    let table = |ours: &str| {
        let rows = "a b,2,,\n".repeat(50);
        format!("unit,freq,{ours},{heading}\n{rows}wind farm,3,,{yes}\ncar park,2,,{no}\n")
    };
    let object = |mark| format!("{}\n", serde_json::json!({"unit": "a b", heading: mark}));
    let objects = object("").repeat(50) + &object(yes) + &object(no);
    vec![table("kind"), table("decision").replace(',', ";"), table("lexicon").replace(',', "\t"), objects]
}

#[test]
fn decisions_under_a_plain_heading_are_used() {
    for heading in ["approved", "Decision?", "OK", "Status", "Validé", "Entscheidung", "Keep (y/n)"] {
        for text in MARKS.into_iter().flat_map(|marks| reviews(heading, marks)) {
            assert_eq!(decisions(&text)[49..], [Undecided, Accepted, Rejected], "{text}");
            assert!(is_reviewed(&text), "{text}");
        }
    }
    assert_eq!(decisions("unit,OK\na b,x\nc d,\n"), [Accepted, Undecided]);
    assert_eq!(
        decisions("{\"unit\":\"a\",\"ok\":true}\n{\"unit\":\"b\",\"ok\":false}"),
        [Accepted, Rejected]
    );
    assert_eq!(decisions("unit,lexicon\na b,no\nc d,\n"), [Rejected, Undecided]);
    assert_eq!(decisions("unit,decision,status\na b,yes,draft\n"), [Accepted]);
    let second_round = "unit,ok,lexicon\na b,,accepted\nc d,no,accepted\ne f,yes,rejected\ng h,,\n";
    assert_eq!(decisions(second_round), [Accepted, Rejected, Accepted, Undecided]);
}

#[test]
fn decisions_under_any_other_heading_are_refused_by_name() {
    for heading in ["rejected", "ignore", "Anna", "geprüft", ""] {
        for text in MARKS.into_iter().chain([["x", ""], ["1", ""]]).flat_map(|marks| reviews(heading, marks))
        {
            let message = try_read(text.as_str()).unwrap_err().to_string();
            assert!(message.contains(heading) && message.contains("name it \"decision\""), "{message}");
            assert!(is_reviewed(&text), "{text}");
        }
    }
    let late = "a b\n".repeat(30) + "c d,no\n";
    for (text, expected) in [
        ("{\"unit\":\"a b\",\"mine\":false}", "list:1: the field \"mine\" seems"),
        ("unit,mine\na b,maybe\nc d,no\n", "list:3: column 2 (\"mine\") seems"),
        ("a b,1\nc d,0\n", "list:1: column 2 seems"),
        ("phrase,rejected\na b,yes\n", "list:1: \"phrase,rejected\" has several columns"),
        ("unit,status\na b,deprecated\n", "list:2: \"deprecated\" is no decision; in column 2"),
        ("unit,decision\na b,x\n", "list:2: \"x\" is no decision"),
        ("unit,ok\na b,x\nc d,✓\n", "list:3: column 2 (\"ok\") has both"),
        ("unit,decision,ok\na b,yes,no\n", "list:2: column 2 (\"decision\") and column 3 (\"ok\") disagree"),
        (&late, "list:31: \"c d,no\" seems to end in a decision"),
    ] {
        let message = try_read(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text}: {message}");
        assert!(is_reviewed(text), "{text}");
    }
}

#[test]
fn numbers_notes_and_our_own_columns_are_no_decisions() {
    for text in [
        "unit\tfreq\telected\tdocuments\treference_freq\na b\t1\tyes\t1\t0\nc d\t1\tno\t1\t1\ne f\t1\tno\t1\t0\n",
        "rank,unit,docs,note\n0,a b,1,no\n1,c d,1,ask Anna\n2,e f,1,a name\n",
        "unit,#idiom\na b,yes\nc d,no\ne f,no\n",
        "a b,1\nc d,1\ne f,1\n",
        "oh , no\nyes, sir\nwell then\n",
    ] {
        assert_eq!(decisions(text), [Accepted; 3], "{text}");
        assert!(!is_reviewed(text), "{text}");
    }
}

#[test]
fn a_review_is_recognised_even_where_it_cannot_be_read() {
    assert!(is_reviewed(b"unit;d\xe9cision\ncaf\xe9 noir;oui\n"));
    assert!(is_reviewed("unit,freq,decision\n\"a b,2,\nc d,many,later\n"));
    assert!(is_reviewed("Begriff;freq;OK\na b;2;ja\nc d;3;nein\n"));
    assert!(is_reviewed("unit\tfreq\na b\t2\tno\n"));
    assert!(is_reviewed(
        "\u{feff}unit\tok\na b\ty\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    ));
    for text in [
        "",
        "unit,decision\na b,\n",
        "unit\tfreq\tlexicon\na b\t2\taccepted\nc d\t2\trejected\ne f\t2\t\n",
        "{\"unit\":[\"a\",\"b\"],\"lexicon\":\"rejected\"}\n",
        "document\tleft\tnode\tright\nd\toh\tno\tnever\n",
        "collocate\tfreq\tleft\nup\t1\t0\nno\t1\t1\n",
        "<!doctype html>\nunit,decision\na b,yes\n",
    ] {
        assert!(!is_reviewed(text), "{text}");
    }
    assert!(!holds_decisions(&std::env::temp_dir()));
}
