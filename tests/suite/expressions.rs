//! One row for each expression, lists of terms, and the formula of the default ranking.

use fastrand::Rng;
use mwu_runtime::Resources;
use mwu_selector::{ExtractOptions, RankedOptions, explain_rank};

use crate::brute_force::Corpus;
use crate::common::{Sandbox, column};
use crate::properties::cells;

/// CoNLL-U of sentences whose tokens are written `form/TAG` or `form/TAG/lemma`.
fn treebank(sentences: &[&str]) -> String {
    let line = |(at, token): (usize, &str)| {
        let parts: Vec<&str> = token.split('/').collect();
        let lemma = parts.get(2).unwrap_or(&parts[0]);
        format!("{}\t{}\t{lemma}\t{}\t_\t_\t_\t_\t_\t_\n", at + 1, parts[0], parts[1])
    };
    sentences
        .iter()
        .map(|sentence| sentence.split(' ').enumerate().map(line).collect::<String>() + "\n")
        .collect()
}

/// An index of `sentences`, with enough other words that they are associated.
fn index_of(language: &str, sentences: &[&str]) -> Sandbox {
    let filler: Vec<String> = (0..200).map(|number| format!("x{number}/X")).collect();
    let filler: Vec<&str> = filler.iter().map(String::as_str).collect();
    let sandbox = Sandbox::new();
    sandbox.write("c.conllu", treebank(sentences) + &treebank(&filler));
    sandbox.ok(&format!("build c.conllu -o i --language {language}"));
    sandbox
}

fn row<'a, const N: usize>(list: &'a str, unit: &str, names: [&str; N]) -> [&'a str; N] {
    let at = column(list, "unit").iter().position(|&found| found == unit);
    names.map(|name| column(list, name)[at.unwrap_or_else(|| panic!("{unit} is not in {list}"))])
}

#[test]
fn an_english_expression_has_one_row_however_it_is_inflected_or_split() {
    let sandbox = index_of(
        "en",
        &[
            "she/PRON gave/VERB/give up/ADP",
            "he/PRON gave/VERB/give it/PRON up/ADP",
            "they/PRON give/VERB the/DET old/ADJ house/NOUN up/ADP",
            "we/PRON gave/VERB/give money/NOUN to/ADP people/NOUN up/ADP the/DET hill/NOUN",
            "she/PRON took/VERB/take her/PRON advice/NOUN into/ADP account/NOUN",
            "he/PRON takes/VERB/take into/ADP account/NOUN costs/NOUN",
            "i/PRON made/VERB/make a/DET hard/ADJ decision/NOUN",
            "you/PRON make/VERB a/DET decision/NOUN",
            "she/PRON made/VERB/make up/ADP her/PRON mind/NOUN",
            "they/PRON made/VERB/make up/ADP their/PRON minds/NOUN/mind",
            "he/PRON makes/VERB/make up/ADP his/PRON mind/NOUN",
            "the/DET living/VERB/live room/NOUN",
            "two/NUM living/NOUN rooms/NOUN/room",
            "a/DET living/VERB/live room/NOUN",
            "a/DET live/ADJ room/NOUN",
            "human/ADJ rights/NOUN/right",
            "on/ADP human/ADJ rights/NOUN/right",
        ],
    );
    let list = sandbox.ok("extract i");
    let cells = |unit| row(&list, unit, ["freq", "category", "forms"]);
    assert_eq!(cells("give up"), ["3", "VPC.full", "gave up (1), gave … up (1), give … up (1)"]);
    assert_eq!(cells("take into account")[..2], ["2", "VID"]);
    assert_eq!(cells("make a decision"), ["2", "LVC.full", "made … decision (1), make a decision (1)"]);
    assert_eq!(cells("make up one's mind")[0], "3");
    assert_eq!(cells("living room"), ["3", "", "living room (2), living rooms (1)"]);
    assert_eq!(cells("human rights"), ["2", "", "human rights (2)"]);
    for stump in ["make up", "made up", "live room", "take into"] {
        assert!(!column(&list, "unit").contains(&stump), "{stump} in {list}");
    }

    let by_form = sandbox.ok("extract i --by-form");
    assert_eq!(row(&by_form, "made up", ["freq"]), ["2"]);
    assert!(!by_form.contains("forms"));
    assert_eq!(column(&sandbox.ok("extract i --pattern 'VERB _? PRT'"), "unit"), ["give up"]);
    assert_eq!(column(&sandbox.ok("extract i --pattern 'VERB _? PRT' --by-form"), "unit"), ["made up"]);
    for flags in ["--threads 1", "--task-memory 3000"] {
        assert_eq!(sandbox.ok(&format!("extract i {flags}")), list, "{flags}");
    }
}

#[test]
fn french_and_german_are_cited_as_their_dictionaries_do() {
    let french = index_of(
        "fr",
        &[
            "énergies/NOUN/énergie éoliennes/ADJ/éolien",
            "l'/DET/le énergie/NOUN éolienne/ADJ/éolien",
            "ces/DET/ce énergies/NOUN/énergie éoliennes/ADJ/éolien",
            "il/PRON se/PRON rend/VERB/rendre compte/NOUN",
            "elle/PRON s'/PRON/se est/AUX/être rendu/VERB/rendre compte/NOUN",
        ],
    );
    let list = french.ok("extract i");
    assert_eq!(
        [row(&list, "énergie éolienne", ["freq"]), row(&list, "se rendre compte", ["freq"])],
        [["3"], ["2"]]
    );

    let german = index_of(
        "de",
        &[
            "er/PRON nimmt/VERB/nehmen an/ADP der/DET Sitzung/NOUN teil/ADP",
            "sie/PRON nimmt/VERB/nehmen teil/ADP",
            "wir/PRON nahmen/VERB/nehmen gestern/ADV teil/ADP",
            "er/PRON stellt/VERB/stellen den/DET/der Plan/NOUN in/ADP Frage/NOUN",
            "um/SCONJ alles/PRON in/ADP Frage/NOUN zu/PART stellen/VERB",
        ],
    );
    let list = german.ok("extract i");
    assert_eq!(row(&list, "nimmt teil", ["freq", "category"]), ["3", "VPC.full"]);
    assert_eq!(row(&list, "in frage stellen", ["freq", "spelling"]), ["2", "in Frage stellen"]);
}

#[test]
fn untranslated_passages_give_no_units() {
    let sandbox = Sandbox::new();
    let text = "Le disque dur est plein. On change ce disque dur.\n\nIt can be on the hard drive. This can be the hard drive with data.\n";
    let list = sandbox.write("c.txt", text).ok("extract c.txt --language fr");
    assert_eq!(column(&list, "unit"), ["disque dur"]);
}

#[test]
fn idioms_are_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.txt",
        "We should get rid of the mice. They got rid of it at once. Nobody can get rid of dust in this house.\n\
         A holiday is out of the question. That was out of the question, and so we stayed at home with the children.\n",
    );
    let list = sandbox.ok("extract c.txt --language en");
    assert_eq!(
        std::collections::BTreeSet::from_iter(column(&list, "unit")),
        ["get rid of", "out of the question"].into()
    );
}

#[test]
fn terms_are_noun_phrases_that_general_text_lacks() {
    let sandbox = index_of(
        "en",
        &[
            "a/DET good/ADJ time/NOUN",
            "what/PRON good/ADJ times/NOUN/time",
            "a/DET rotor/NOUN nacelle/NOUN",
            "two/NUM rotor/NOUN nacelles/NOUN/nacelle",
            "the/DET yaw/NOUN bearing/NOUN gave/VERB/give up/ADP",
            "it/PRON gave/VERB/give up/ADP",
        ],
    );
    let list = sandbox.ok("extract i --terms --max-length 2");
    assert_eq!(column(&list, "unit")[..2], ["rotor nacelle", "yaw bearing"]);
    assert!(column(&list, "unit").contains(&"good time") && !column(&list, "kind").contains(&"verbal"));
    let words = sandbox.ok("extract i --terms --min-length 1 --kind word");
    assert_eq!(row(&words, "nacelle", ["freq", "npmi"]), ["2", ""]);

    sandbox
        .write("r.conllu", treebank(&["rotor/NOUN nacelle/NOUN yaw/NOUN bearing/NOUN"; 50]))
        .ok("build r.conllu -o r");
    assert_eq!(column(&sandbox.ok("extract i --terms --reference r"), "unit")[0], "good time");
    sandbox.write("plain.tok", "a b\n").fails("extract plain.tok --terms", 2, &["--terms", "--language"]);
    sandbox.fails("extract i --terms --method helas", 2, &["--terms", "ranked"]);
}

#[test]
fn explain_gives_the_factors_or_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i --language en");
    let list = sandbox.ok("extract i");
    let explain = |query: &str| sandbox.ok(&format!("explain i '{query}' --method ranked"));
    let rank = 1 + column(&list, "unit").iter().position(|&unit| unit == "wind farm").unwrap();
    let [score, freq] = row(&list, "wind farm", ["score", "freq"]);
    assert_eq!(
        row(&explain("wind farm"), "wind farm", ["rank", "score", "freq"]),
        [&rank.to_string(), score, freq]
    );
    for (query, reason) in
        [("in spite", "longer unit"), ("of the", "word classes"), ("no such thing here", "does not occur")]
    {
        let table = explain(query);
        assert!(
            column(&table, "listed") == ["no"] && column(&table, "reason")[0].contains(reason),
            "{table}"
        );
    }
}

/// The formula of docs/methods.md.
fn documented_score([shape, npmi, spread, nesting, free, varied]: [f64; 6], is_phrasal: bool) -> f64 {
    let association = npmi.max(0.0).powf(if is_phrasal { 0.25 } else { 0.5 });
    shape
        * association
        * (1.0 + spread).ln()
        * (1.1 - nesting).sqrt()
        * (0.1 + free).powf(0.25)
        * (1.0 - 0.8 * varied).sqrt()
}

#[test]
fn scores_follow_the_documented_formula() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i --language en");
    let harbour = mwu_index_core::Index::open(&sandbox.path("i"), &Resources::default()).unwrap();
    let (mut checked, mut verbal) = (0, 0);
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let corpus = Corpus { tagged: false, ..Corpus::random(random, 40) };
        let own = (seed % 2 == 0).then(|| corpus.index(&Resources::default()));
        let index = own.as_ref().unwrap_or(&harbour);
        let rows = cells(index, &ExtractOptions::default());
        let Some(row) =
            random.choice(rows.iter().filter(|row| seed % 4 != 1 || row[4] == "verbal").collect::<Vec<_>>())
        else {
            continue;
        };
        let explanation =
            explain_rank(index, &index.parse_query(&row[0], false).unwrap(), &RankedOptions::default())
                .unwrap();
        let mut measures: [f64; 6] = std::array::from_fn(|at| explanation.factors[at].measure);
        measures[1] = row[7].parse().unwrap();
        if own.is_some() {
            // A corpus of under 128 words has a stretch for each, and otherwise stretches of equal size.
            let (words, segments): (Vec<&str>, Vec<_>) =
                (row[0].split(' ').collect(), corpus.segments(false).collect());
            let size = segments.iter().map(|segment| segment.len()).sum::<usize>().div_ceil(128);
            let (mut stretches, mut before) = (std::collections::BTreeSet::new(), 0);
            for segment in segments {
                let is_match = |&(_, tokens): &(usize, &[_])| {
                    tokens.iter().map(|token: &(String, String)| token.0.as_str()).eq(words.iter().copied())
                };
                stretches.extend(
                    segment
                        .windows(words.len())
                        .enumerate()
                        .filter(is_match)
                        .map(|(at, _)| (before + at) / size),
                );
                before += segment.len();
            }
            measures[2] = stretches.len() as f64;
        }
        let is_phrasal =
            row[4] == "verbal" && row[1].split(' ').skip(1).all(|tag| ["RP", "IN", "TO"].contains(&tag));
        let scores =
            [is_phrasal, row[4] == "verbal"].map(|is_phrasal| documented_score(measures, is_phrasal));
        // An adverb such as `back` is a particle too, which its tag does not show.
        let allowed = &scores[..1 + usize::from(row[1].contains("RB"))];
        assert!(
            allowed.iter().any(|score| (score / row[3].parse::<f64>().unwrap() - 1.0).abs() < 1e-6),
            "{row:?} {measures:?}"
        );
        (checked, verbal) = (checked + 1, verbal + usize::from(row[4] == "verbal"));
    }
    assert!(checked > 25 && verbal >= 10, "{checked} {verbal}");
}
