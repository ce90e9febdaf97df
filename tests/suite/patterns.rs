//! Wildcards, lemmas, ranges and CQL.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::common::{Sandbox, column};
use crate::properties::random_resources;
use crate::toy_corpus::{Token, index, matches, random_documents, runs};

/// A test of one token in the short spelling, if it has one; in CQL; and what it means.
type Case = (&'static str, &'static str, fn(&Token) -> bool);

const CASES: [Case; 16] = [
    ("_", "[]", |_| true),
    ("up", r#""up""#, |token| token[0] == "up"),
    ("GIV*", r#"[word="Giv.*"]"#, |token| token[0].starts_with("giv")),
    ("*e", r#"[word = '.*e']"#, |token| token[0].ends_with('e')),
    ("g?ve", r#"[word="g[aeiou]ve"]"#, |token| ["give", "gave"].contains(&token[0])),
    ("?t*", r#"[word=".t.*"]"#, |token| ["été", "it"].contains(&token[0])),
    ("give|hand|none", r#"[word="give|hand|none"]"#, |token| ["give", "hand"].contains(&token[0])),
    ("the|hand*", r#"[word="the" | word="hands?"]"#, |token| ["the", "hand", "hands"].contains(&token[0])),
    ("{give}", r#"[lemma="give"]"#, |token| token[1] == "give"),
    ("{give|hand}/VERB", r#"[(lemma="give" | lemma="hand") & tag="VERB"]"#, |token| token[2] == "VERB"),
    ("{giv*}|up", r#"[lemma="giv.*" | word="up"]"#, |token| token[1].starts_with("giv") || token[0] == "up"),
    ("/noun", r#"[pos="NOUN"]"#, |token| token[2] == "NOUN"),
    ("up/ADP|ADV", r#"[word="up" & tag="AD[PV]"]"#, |token| token[0] == "up"),
    ("/P*", r#"[tag="P.*"]"#, |token| token[2].starts_with('P')),
    ("hand/VERB|/DET", r#"[word="hand" & tag="VERB" | tag="DET"]"#, |token| {
        *token == ["hand", "hand", "VERB"] || token[2] == "DET"
    }),
    ("", r#"[lemma!="give" & !(tag="NOUN")]"#, |token| token[1] != "give" && token[2] != "NOUN"),
];

/// The length of the shortest match at the start of `tokens`.
fn shortest(elements: &[(Case, usize, usize)], tokens: &[Token]) -> Option<usize> {
    let Some((&((_, _, test), least, most), rest)) = elements.split_first() else { return Some(0) };
    let taken = (least..=most).filter(|&len| tokens.get(..len).is_some_and(|tokens| tokens.iter().all(test)));
    taken.filter_map(|len| Some(len + shortest(rest, &tokens[len..])?)).min()
}

#[test]
fn both_spellings_equal_brute_force_across_seams() {
    let (mut found, mut shards) = (0, 0);
    for seed in 0..16 {
        let random = &mut Rng::with_seed(seed);
        let documents = random_documents(random);
        let index = index(&documents, &random_resources(random));
        shards += index.info().unwrap().shards;
        for _ in 0..30 {
            let (len, keep_punctuation) = (random.usize(1..5), random.bool());
            let required = random.usize(..len);
            let element = |at| {
                let (least, most) = [(1, 1), (1, 1), (0, 1), (0, 3), (2, 2), (1, 4)][random.usize(..6)];
                (CASES[random.usize(..CASES.len())], least.max(usize::from(at == required)), most)
            };
            let elements: Vec<_> = (0..len).map(element).collect();
            let mut expected = Vec::new();
            for (document, run) in documents
                .iter()
                .flat_map(|document| runs(document, keep_punctuation).map(move |run| (document, run)))
            {
                let words = |start: usize| {
                    Some(run[start..][..shortest(&elements, &run[start..])?].iter().map(|token| token[0]))
                };
                expected.extend(
                    (0..run.len())
                        .filter_map(words)
                        .map(|words| (document.name.clone(), Vec::from_iter(words).join(" "))),
                );
            }
            for is_short in [true, false] {
                let item = |&((short, cql, _), least, most): &(Case, usize, usize)| match (
                    if is_short && !short.is_empty() { short } else { cql },
                    least,
                    most,
                ) {
                    (item, 1, 1) => item.to_owned(),
                    (item, 0, 1) if item == cql => format!("{item}?"),
                    (item, ..) => format!("{item}{{{least},{most}}}"),
                };
                let text = elements.iter().map(item).collect::<Vec<_>>().join(" ");
                let query = index.query(&text, keep_punctuation).unwrap();
                assert_eq!(matches(&index, &query), expected, "seed {seed}: {text}");
                assert_eq!(
                    index.count_all(&[query]).unwrap(),
                    [expected.len() as u64],
                    "seed {seed}: {text}"
                );
            }
            found += expected.len();
        }
    }
    assert!(found > 5000 && (shards > 100 || cfg!(windows)), "{found} matches, {shards} shards");
}

#[test]
fn no_text_makes_the_parser_panic() {
    let random = &mut Rng::with_seed(1);
    let index = index(&random_documents(random), &Default::default());
    let pieces: Vec<_> = r#"[ ] { } ( ) " ' | & ! = ? * + / \ _ , 0 3 % ; . é up word tag word=" "] {0,2} [] VERB"#.split(' ').chain([" "; 4]).collect();
    let read = (0..20_000).filter(|_| {
        let text: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        index.query(&text, random.bool()).is_ok_and(|query| index.count_all(&[query]).is_ok())
    });
    assert!((2000..18_000).contains(&read.count()));
}

#[test]
fn a_malformed_query_is_an_error_at_its_place() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i");
    for (query, expected) in [
        ("wind _{3,1}", ["character 8", "lesser"]),
        ("wind _{0,}", ["character 8", "limits"]),
        ("wind _{0,500}", ["character 6", "at most 120"]),
        ("wind {0,3} farm", ["character 6", "without a space"]),
        ("{give up", ["character 1", "braces"]),
        ("give| up", ["character 1", "missing"]),
        ("give | hand", ["character 6", "no spaces"]),
        ("(a b)|c", ["character 5", "parentheses"]),
        ("_{0,2}", ["character 1", "optional"]),
        ("gr[ae]y", ["character 3", "brackets"]),
        (r#"[lemma="give""#, ["at its end", "] is missing"]),
        (r#"[lemma=give]"#, ["character 8", "quotes"]),
        (r#"[stem="give"]"#, ["character 2", "word, lemma, tag"]),
        (r#"[word="("]"#, ["character 7", "no regular expression"]),
        (r#"[word="(\w{200}){200}"]"#, ["character 7", "MiB"]),
        (r#""wind" []* "farm""#, ["character 10", "limits"]),
        (r#"[word="a"] within <s/>"#, ["character 12", "not supported"]),
        (r#"[word="a"%d]"#, ["character 10", "%c"]),
        (r#""wind farm""#, ["character 1", "one word"]),
    ] {
        sandbox.fails(&format!("count i '{query}'"), 2, &expected);
    }
    sandbox.fails("count i 'wind far*' --variants", 2, &["--variants", "wildcards"]);
    sandbox.fails("explain i 'wind far*'", 2, &["explain", "wildcards"]);
    sandbox.write("a.tok", "a b").ok("build a.tok -o plain");
    sandbox.fails("count plain '{a}'", 2, &["no lemmas", "--language"]);
}

#[test]
fn a_word_of_the_corpus_is_found_as_typed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.tok", "c* code\ncat code\n1/2 a|b {x} [y] what? a b\nl' énergie [ ] x * y\n")
        .ok("build a.tok -o i");
    let queries = [
        "c*",
        "c* code",
        "c?t",
        "ca*",
        r"c\* _{1,2}",
        "1/2 a|b {x} [y] what?",
        "a|b",
        "b|a",
        "1/2|cat",
        "* code",
    ];
    assert_eq!(queries.map(|query| sandbox.count(query)), [1, 1, 1, 1, 1, 1, 1, 2, 2, 2]);
    let kept = sandbox.ok("count i '[ ] x' 'x * y' 'cat *' l’éner* --keep-punctuation");
    assert_eq!(column(&kept, "freq"), ["1", "1", "0", "1"]);
}

#[test]
fn a_class_stands_for_its_tags_in_any_tagset() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i");
    let adjectives: u64 = ["/JJ", "/JJR", "/JJS"].map(|tag| sandbox.count(tag)).iter().sum();
    assert!(
        adjectives > 100
            && ["/ADJ", "/JJ*", r#"[tag="adj"]"#].iter().all(|query| sandbox.count(query) == adjectives)
    );
}

#[test]
fn collocates_go_by_lemma_and_by_class() {
    let random = &mut Rng::with_seed(3);
    let documents = random_documents(random);
    let mut expected = BTreeMap::<&str, [u64; 2]>::new();
    for run in documents.iter().flat_map(|document| runs(document, false)) {
        for (at, [_, lemma, _]) in
            run.iter().enumerate().filter(|(_, token)| ["VERB", "ADV"].contains(&token[2]))
        {
            let [near, all] = expected.entry(lemma).or_default();
            *near += run[at + 1..].iter().take(2).filter(|token| token[1] == "hand").count() as u64;
            *all += 1;
        }
    }
    let index = index(&documents, &random_resources(random)).with_view(mwu::View::Lemmas).unwrap();
    let options = mwu::CollocateOptions {
        left: Some(2),
        word_class: Some("verb,ADV".into()),
        min_freq: Some(1),
        ..Default::default()
    };
    let mut found = BTreeMap::new();
    let each = |collocate: mwu::Collocate| {
        found.insert(collocate.word.to_owned(), [collocate.association.both, collocate.corpus_freq]);
        Ok(())
    };
    index.collocates(&index.query("{hand}", false).unwrap(), &options, each).unwrap();
    assert_eq!(found, expected.into_iter().map(|(word, counts)| (word.into(), counts)).collect());
}

#[test]
fn the_tokens_of_a_range_are_one_position_of_collocates() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tok", "gave it all up now\ngive it up\ngive up now\n").ok("build a.tok -o i");
    let table = sandbox.ok("collocates i 'g?ve _{0,2} up' --right 1 --sort freq");
    assert_eq!(
        ["collocate", "slot2", "r1"].map(|name| column(&table, name).join(" ")),
        ["it now all", "2 0 1", "0 2 0"]
    );
}
