//! What an index keeps beside its words: lemmas, spaces and fields.

use std::fmt::Write;

use fastrand::Rng;
use mwu_corpus::Input;
use mwu_evidence::Line;
use mwu_index_core::{BuildOptions, Existing, Flow, Index, Passage, Purpose, View};
use mwu_runtime::Resources;
use mwu_selector::{ExtractOptions, Method, RankedOptions};

use crate::common::{Sandbox, column};
use crate::properties::{cells, random_resources};

/// A form, a lemma and a tag. Some forms have two lemmas, and one lemma would make a word of punctuation.
const TOKENS: [[&str; 3]; 10] = [
    ["left", "leave", "VERB"],
    ["left", "left", "ADJ"],
    ["Left", "leave", "VERB"],
    ["leave", "leave", "VERB"],
    ["Paris", "Paris", "PROPN"],
    ["town", "_", "NOUN"],
    ["towns", "town", "NOUN"],
    ["Été", "été", "NOUN"],
    ["&", "and", "CCONJ"],
    [",", ",", "PUNCT"],
];

struct Document {
    conllu: String,
    text: String,
    fields: String,
}

fn random_document(number: usize, random: &mut Rng) -> Document {
    let (mut conllu, mut text, mut fields) =
        (format!("# newdoc id = d{number}\n"), String::new(), String::new());
    for name in ["genre", "year"] {
        if let value @ 1.. = random.u8(..4) {
            writeln!(conllu, "# meta::{name} = {value}").unwrap();
            write!(fields, " {name}={value}").unwrap();
        }
    }
    // The first word marks the start, and its glue shows that the file knows its spacing.
    conllu += "1\tstart\tstart\tX\t_\t_\t_\t_\t_\tSpaceAfter=No\n";
    text += "start";
    for _ in 0..random.usize(1..6) {
        let len = random.usize(1..15);
        for id in 2..2 + len {
            let [form, lemma, tag] = TOKENS[random.usize(..TOKENS.len())];
            let (misc, space) =
                if id <= len && random.u8(..4) == 0 { ("SpaceAfter=No", "") } else { ("_", " ") };
            writeln!(conllu, "{id}\t{form}\t{lemma}\t{tag}\t_\t_\t_\t_\t_\t{misc}").unwrap();
            text.extend([form, space]);
        }
        conllu += "\n";
    }
    Document { conllu, text: text.trim_end().into(), fields: format!("d{number}{fields}") }
}

fn inputs(documents: &[Document]) -> Vec<Input> {
    let stream = |document: &Document| Box::new(std::io::Cursor::new(document.conllu.clone()));
    documents.iter().map(|document| Input::Stream("in.conllu".into(), stream(document))).collect()
}

fn options(view: View) -> BuildOptions {
    let mut options = BuildOptions::default();
    options.read.lemmas = view == View::Lemmas;
    options.read.language = "en".parse().ok();
    options
}

#[test]
fn each_view_of_an_appended_index_equals_an_index_of_that_layer_alone() {
    let mut merges = 0;
    for seed in 0..12 {
        let (random, folder) = (&mut Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let documents: Vec<_> = (0..12).map(|number| random_document(number, random)).collect();
        let (path, mut building) =
            (folder.path().join("i"), options([View::Forms, View::Lemmas][random.usize(..2)]));
        for batch in documents.chunks(random.usize(1..5)) {
            Index::build(inputs(batch), &path, &building, &random_resources(random)).unwrap();
            building.existing = Existing::Append;
            merges +=
                usize::from(std::fs::read_to_string(path.join("manifest.json")).unwrap().contains("merged"));
        }
        let (resources, stored) = (Resources::default(), Index::open(&path, &Resources::default()).unwrap());

        let mut fields = Vec::new();
        let listed = stored.snapshot().for_each_document_with_fields(|document| {
            let pairs = document.fields.iter().map(|field| format!(" {}={}", field.name, field.value));
            fields.push(document.name.to_owned() + &pairs.collect::<String>());
            Ok(())
        });
        listed.unwrap();
        assert!(fields.iter().eq(documents.iter().map(|document| &document.fields)), "seed {seed}");

        for view in [View::Forms, View::Lemmas] {
            let viewed = stored.with_view(view).unwrap();
            let (alone, _) = Index::temporary_for(
                Purpose::Extraction,
                inputs(&documents),
                folder.path(),
                &options(view),
                &resources,
            )
            .unwrap();
            let ranked = Method::Ranked(RankedOptions { gaps: true, ..Default::default() });
            for method in [ranked, Method::Helas(Default::default())] {
                let options = ExtractOptions::from(method);
                assert_eq!(cells(&viewed, &options), cells(&alone, &options), "seed {seed}");
            }
            let counts = |index: &Index| {
                let queries = ["leave _ town", "/VERB /NOUN", "/VERB _ /NOUN", "left/ADJ paris"];
                index.count(&queries.map(|query| index.parse_query(query, false).unwrap())).unwrap()
            };
            assert_eq!(counts(&viewed), counts(&alone), "seed {seed}");

            let (query, mut texts) = (viewed.parse_query("start", false).unwrap(), Vec::new());
            let read = viewed.for_each_occurrence(&query, |occurrence| {
                let mut passage = Passage::default();
                occurrence.read(100, &mut passage)?;
                let line = Line::from(&passage);
                texts.push([line.left, line.node.concat(), line.right].concat());
                Ok(Flow::Continue(()))
            });
            read.unwrap();
            assert!(texts.iter().eq(documents.iter().map(|document| &*document.text)), "seed {seed}");
        }
    }
    assert!(merges > 3);
}

#[test]
fn commands_choose_the_lemmas_of_an_index_that_has_both() {
    let sandbox = Sandbox::new();
    let text =
        ["gave", "gives", "Gave"].map(|form| format!("<s>\n{form}\tVBD\tgive\nup\tRP\tup\n</s>\n")).concat();
    sandbox.write("c.vrt", text).ok("build c.vrt -o i");
    sandbox.ok("build c.vrt -o by-lemma --lemmas");
    assert_eq!([sandbox.count("gave up"), sandbox.count("give up")], [2, 0]);
    for command in
        ["count # 'give up'", "concordance # give", "collocates # give", "explain # 'give up'", "extract #"]
    {
        let expected = sandbox.ok(&command.replace('#', "by-lemma"));
        assert!(expected.lines().count() > 1, "{command}");
        assert_eq!(sandbox.ok(&command.replace('#', "i --lemmas")), expected, "{command}");
    }
    assert_eq!(
        sandbox.ok("extract c.vrt --lemmas --reference i"),
        sandbox.ok("extract c.vrt --lemmas --reference by-lemma")
    );
}

#[test]
fn raw_text_is_shown_as_it_was_written() {
    let (sandbox, text) = (Sandbox::new(), "She said : \"use TCP/IP\" ( twice ), at $5.");
    sandbox.write("c.txt", format!("{text}\n\n").repeat(3)).ok("build c.txt --format text -o i");
    let table = sandbox.ok("concordance i use --width 9 --top 1 --output-format table");
    assert!(table.contains("She said : \"  use  TCP/IP\" ( twice ), at"), "{table}");
    assert_eq!(column(&sandbox.ok("concordance i use --width 3 --top 1"), "right"), ["TCP / IP"]);
    sandbox.write("terms.txt", "TCP/IP\n");
    let tbx = sandbox.ok("extract i --lexicon terms.txt --only accepted --output-format tbx");
    assert!(tbx.contains("<term>TCP/IP</term>"), "{tbx}");
}

#[test]
fn conllu_is_spaced_by_a_guess_where_it_does_not_say() {
    let row = |id: &str, form: &str, misc: &str| format!("{id}\t{form}\t_\tX\t_\t_\t_\t_\t_\t{misc}\n");
    for (misc, expected) in
        [("SpaceAfter=No", "l'eau de le puits don't !"), ("_", "l' eau de le puits don't!")]
    {
        let words = [("2", "eau"), ("3-4", "du"), ("3", "de"), ("4", "le"), ("5", "puits"), ("6-7", "don't")];
        let words = words.into_iter().chain([("6", "do"), ("7", "n't"), ("8", "!")]);
        let rows = row("0", "ici", "_")
            + &row("1", "l'", misc)
            + &words.map(|(id, form)| row(id, form, "_")).collect::<String>();
        let sandbox = Sandbox::new();
        sandbox.write("c.conllu", rows).ok("build c.conllu -o i");
        let table = sandbox.ok("concordance i ici --output-format table");
        assert!(table.trim_end().ends_with(expected), "{table}");
    }
}

#[test]
fn info_lists_the_fields_of_documents_that_have_tokens() {
    let sandbox = Sandbox::new();
    let records = [
        r#"{"id": "a", "text": "Tea.", "year": 1999, "by": "Ann\tLee\u0000"}"#,
        r#"{"id": "empty", "text": "", "year": 1}"#,
        r#"{"id": "b", "text": "Tea."}"#,
        r#"{"id": "c", "text": "Tea.", "year": 1999}"#,
    ];
    sandbox.write("c.jsonl", records.join("\n")).ok("build c.jsonl -o i");
    assert_eq!(
        sandbox.ok("info i --fields"),
        "document\tfield\tvalue\na\tby\tAnn Lee \na\tyear\t1999\nc\tyear\t1999\n"
    );
}
