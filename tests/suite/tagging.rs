//! The language of a corpus, and the tags and lemmas that its model adds.

use std::io::{Cursor, Write};

use mwu::{Batch, BuildOptions, Index, Input, ReadOptions, Resources};

use crate::cluster::on_cluster;
use crate::common::{Sandbox, column};

const ENGLISH: &str = "The children gave up their old games when the weather turned cold, and they have been \
    reading long stories in the kitchen ever since. Their mother gives up an hour each evening to listen.\n\n";
const FRENCH: &str = "Les enfants ont abandonné leurs vieux jeux quand le temps est devenu froid, et depuis ils \
    lisent de longues histoires dans la cuisine. Leur mère passe une heure chaque soir à les écouter.\n\n";
const POLISH: &str = "Dzieci porzuciły swoje stare gry, kiedy zrobiło się zimno, i od tego czasu czytają długie \
    opowieści w kuchni. Ich matka poświęca każdego wieczoru godzinę, żeby ich posłuchać.\n\n";
const JAPANESE: &str = "設定ファイルの内容を確認してください。\n";
const CHINESE: &str = "我们研究多词单元抽取。\n";

fn info(sandbox: &Sandbox, name: &str) -> String {
    let table = sandbox.ok("info i");
    table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t')).unwrap().to_owned()
}

fn by_lemma(sandbox: &Sandbox, query: &str) -> u64 {
    column(&sandbox.ok(&format!("count i '{query}' --lemmas")), "freq")[0].parse().unwrap()
}

/// Sentences of words that may be nouns or verbs, so that each tag depends on its neighbours.
fn ambiguous(sentences: usize) -> String {
    let words = ["the", "we", "can", "plans", "work", "that", "lights", "to", "saw", "left", "books", "run"];
    let mut random = fastrand::Rng::with_seed(3);
    let mut word = |_| match random.usize(..5) {
        0 => format!("w{}ed", random.u32(..20_000)),
        _ => words[random.usize(..words.len())].to_owned(),
    };
    (0..sentences).map(|_| (0..12).map(&mut word).collect::<Vec<_>>().join(" ") + " .\n").collect()
}

#[test]
fn raw_text_gets_tags_and_lemmas_unless_they_are_declined() {
    let sandbox = Sandbox::new();
    let (_, notes) = sandbox.write("a.txt", ENGLISH).succeed("build a.txt -o i");
    assert!(notes.contains("The language is English; added tags and lemmas."), "{notes}");
    assert_eq!((sandbox.count("/ADJ games/NOUN"), by_lemma(&sandbox, "give up")), (1, 2));
    assert!(info(&sandbox, "language") == "en" && info(&sandbox, "model").starts_with("en-"));
    assert_eq!(column(&sandbox.ok("extract a.txt --lemmas --kind verbal"), "unit"), ["give up"]);

    sandbox.ok("build a.txt -o i --force --no-tags");
    assert_eq!((sandbox.total("tags"), info(&sandbox, "language")), (0, "en".into()));
    sandbox.fails("extract a.txt --no-tags --lemmas", 1, &["no lemmas", "--no-tags"]);
}

#[test]
fn a_query_with_a_slash_is_still_read_as_prose() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", format!("{ENGLISH}The I/O was slow.")).ok("build a.txt -o i");
    assert_eq!(column(&sandbox.ok("count i I/O slow/ADJ --keep-punctuation"), "freq"), ["1", "1"]);
}

#[test]
fn text_without_a_model_stays_untagged() {
    let sandbox = Sandbox::new();
    for (text, language, note) in [(POLISH, "pl", "No model for Polish"), ("Green tea.", "und", "--language")]
    {
        let (_, notes) = sandbox.write("a.txt", text).succeed("build a.txt -o i --force");
        assert!(notes.contains(note), "{notes}");
        assert_eq!((sandbox.total("tags"), info(&sandbox, "language")), (0, language.into()));
        sandbox.fails("tag a.txt", 1, &["a.txt", "--language"]);
    }
    sandbox.ok("build a.txt -o i --force --language English");
    assert_eq!(sandbox.count("tea/NOUN"), 1);
}

#[test]
fn tokens_are_tagged_only_in_a_named_language_or_among_raw_text() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a.tok", ENGLISH.replace(',', " ,").replace('.', " .")).ok("build c -o i");
    assert_eq!((sandbox.total("tags"), info(&sandbox, "language")), (0, "en".into()));
    sandbox.write("b.tok", "more games\n").fails("build b.tok -o i --append --language en", 1, &["--force"]);
    sandbox.ok("build c -o i --force --language en");
    assert_eq!(sandbox.count("games/NOUN"), 1);
    sandbox.write("c/b.txt", ENGLISH).write("c/c.txt", CHINESE).ok("build c -o i --force");
    assert_eq!(sandbox.count("games/NOUN"), 2);
}

#[test]
fn tagged_text_keeps_its_tags_and_gets_lemmas() {
    let sandbox = Sandbox::new();
    sandbox.ok("build HARBOUR -o i --no-tags");
    let (tags, forms) = (sandbox.ok("info i --tags"), sandbox.count("set up"));
    sandbox.fails("count i be --lemmas", 1, &["no lemmas"]);
    sandbox.ok("build HARBOUR -o i --force");
    assert_eq!((sandbox.ok("info i --tags"), sandbox.count("set up")), (tags, forms));
    assert!(by_lemma(&sandbox, "be") >= sandbox.count("is") + sandbox.count("was"));
    sandbox.write("a.txt", ENGLISH).fails("build a.txt -o i --append", 1, &["a.txt", "no tags of its own"]);
    sandbox.fails("build a.txt HARBOUR -o j", 1, &["a.txt", "no tags of its own"]);
}

#[test]
fn the_language_is_that_of_the_whole_corpus_however_it_comes() {
    let sandbox = Sandbox::new();
    // The larger corpus is only looked at in places. Its head is English for longer than a block.
    for copies in [40, 16_000] {
        let (head, rest) =
            (ENGLISH.repeat(copies / 8), [FRENCH, ENGLISH, FRENCH].concat().repeat(copies / 2));
        let all = [&*head, &*rest].concat();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(all.as_bytes()).unwrap();
        let records =
            all.split_inclusive("\n\n").map(|text| serde_json::json!({"text": text}).to_string() + "\n");
        sandbox.write("c/a.txt", &head).write("c/b.txt", &rest).write("all.txt", &all);
        sandbox.write("all.gz", gzip.finish().unwrap()).write("all.jsonl", records.collect::<String>());
        let batches: Vec<_> = all
            .split_inclusive("\n\n")
            .map(|text| {
                let mut batch = Batch::default();
                batch.text(text);
                Ok(batch)
            })
            .collect();
        let files = ["c", "all.txt", "all.gz", "all.jsonl"].map(|name| Input::Path(sandbox.path(name)));
        let streams = [
            Input::Stream("pipe".into(), Box::new(Cursor::new(all.clone()))),
            Input::Batches("texts".into(), Box::new(batches.into_iter())),
        ];
        for input in files.into_iter().chain(streams) {
            let name = input.name();
            let mut reader =
                mwu_corpus::Reader::new(vec![input], ReadOptions::default(), &Resources::default()).unwrap();
            assert_eq!(reader.language().code(), "fr", "{name}");
            let blocks = std::iter::from_fn(|| reader.next_block().unwrap());
            let mothers: usize = blocks.map(|block| block.text().matches("mother").count()).sum();
            assert_eq!(mothers, copies / 8 + copies / 2, "{name}");
        }
    }
}

#[test]
fn records_as_long_as_books_tell_their_language() {
    let sandbox = Sandbox::new();
    let record = serde_json::json!({"text": FRENCH.repeat(4000)}).to_string() + "\n";
    let input = Input::Path(sandbox.write("a.jsonl", record.repeat(6)).path("a.jsonl"));
    let reader = mwu_corpus::Reader::new(vec![input], ReadOptions::default(), &Resources::default());
    assert_eq!(reader.unwrap().language().code(), "fr");
}

#[test]
fn only_language_leaves_out_the_paragraphs_of_others() {
    let sandbox = Sandbox::new();
    let text = [FRENCH, ENGLISH, FRENCH, "Fin.\n\n", CHINESE, "\n", FRENCH].concat();
    sandbox.write("a.txt", &text).write("a.jsonl", serde_json::json!({"text": text}).to_string());
    sandbox.write("a.tok", text.replace(',', " ,").replace('.', " ."));
    for name in ["a.txt", "a.jsonl", "a.tok"] {
        let (_, notes) = sandbox.succeed(&format!("build {name} -o i --force --only-language --language fr"));
        assert!(notes.contains("Left out 2 paragraphs in other languages, 2"), "{notes}");
        assert_eq!(["cuisine", "fin", "kitchen"].map(|word| sandbox.count(word)), [3, 1, 0], "{name}");
    }
    sandbox.write("b.txt", ENGLISH.to_owned() + FRENCH).ok("build b.txt -o i --append");
    assert_eq!(["cuisine", "kitchen"].map(|word| sandbox.count(word)), [4, 0]);
    sandbox.fails("build a.txt -o j --only-language --language gl", 1, &["--only-language"]);
}

#[test]
fn japanese_and_chinese_are_cut_alike_with_and_without_tags() {
    let sandbox = Sandbox::new();
    for (text, query, language) in [(JAPANESE, "の 内容 を", "ja"), (CHINESE, "我们 研究", "zh")] {
        for flag in ["", "--no-tags"] {
            sandbox.write("a.txt", text).ok(&format!("build a.txt -o i --force {flag}"));
            assert_eq!((sandbox.count(query), info(&sandbox, "language")), (1, language.into()));
            assert_eq!(sandbox.total("tags") == 0, flag == "--no-tags");
        }
        assert!(sandbox.ok("tag a.txt").contains(&format!("# text = {text}")));
    }
    assert!(sandbox.ok("tag a.txt").contains("1\t我们\t我们\tPRON\tr\t_\t_\t_\t_\tSpaceAfter=No\n"));
}

#[test]
fn an_append_is_read_in_the_language_of_the_index() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", ENGLISH).write("b.txt", "She gave up.").ok("build a.txt -o i");
    for flag in ["--language fr", "--no-tags", "--only-language"] {
        sandbox.fails(&format!("build b.txt -o i --append {flag}"), 1, &["--force"]);
    }
    sandbox.ok("build b.txt -o i --append");
    assert_eq!(by_lemma(&sandbox, "give/VERB up"), 3);
}

#[test]
fn an_index_keeps_the_model_that_it_was_built_with() {
    let sandbox = Sandbox::new();
    for (name, lemma) in [("one", "gra"), ("two", "grać")] {
        let rows =
            format!("1\tstare\tstary\tADJ\t_\t_\t_\t_\t_\t_\n2\tgry\t{lemma}\tNOUN\t_\t_\t_\t_\t_\t_\n\n");
        sandbox
            .write("t.conllu", rows.repeat(50))
            .ok(&format!("train t.conllu -o {name}.model --language pl"));
    }
    sandbox.write("a.txt", POLISH).write("b.txt", "stare gry.").ok("build a.txt -o i --model one.model");
    sandbox.fails("tag a.txt --model one.model --language fr", 1, &["one.model", "Polish", "--language"]);
    sandbox.fails("tag a.txt --model b.txt", 1, &["b.txt", "no model"]);
    sandbox.fails("tag a.txt --model one.model -o one.model", 2, &["replace this input"]);

    let read = ReadOptions { model: Some(sandbox.path("one.model")), ..Default::default() };
    let options = BuildOptions { read, ..Default::default() };
    let there = Index::build([&sandbox.path("a.txt")], sandbox.path("j"), &options, &on_cluster()).unwrap();
    assert_eq!(there.with_view(mwu::View::Lemmas).unwrap().count("stary gra").unwrap(), 1);

    std::fs::remove_file(sandbox.path("one.model")).unwrap();
    sandbox.fails("build b.txt -o i --append --model two.model", 1, &["--model", "--force"]);
    sandbox.ok("build b.txt -o i --append");
    assert_eq!(by_lemma(&sandbox, "stary gra"), 2);
    sandbox.ok("verify i");
    let index = mwu_index_core::Index::open(&sandbox.path("i"), &Resources::default()).unwrap();
    assert!(index.language().code() == "pl" && index.model().unwrap().unwrap().frequency("gra") > 0.0);
}

#[test]
fn tag_writes_conllu_that_reads_back_as_the_text_did() {
    let sandbox = Sandbox::new();
    let record = serde_json::json!({"id": "a\tb", "year": 1961, "text": "She gave it up. \"Why?\""});
    let written = sandbox.write("a.jsonl", record.to_string()).ok("tag a.jsonl --language en");
    let start = "# newdoc id = a b\n# meta::year = 1961\n# sent_id = 1\n# text = She gave it up.\n\
        1\tShe\tshe\tPRON\t_\t_\t_\t_\t_\t_\n2\tgave\tgive\tVERB\t_\t_\t_\t_\t_\t_\n";
    assert!(written.starts_with(start) && written.ends_with("\t_\n\n"), "{written}");
    assert!(
        written.contains(
            "\n\n# sent_id = 2\n# text = \"Why?\"\n1\t\"\t\"\tPUNCT\t_\t_\t_\t_\t_\tSpaceAfter=No\n"
        )
    );

    sandbox.write("c/a.txt", ENGLISH.repeat(2000)).write("c/b.txt", ENGLISH).ok("tag c -o c.conllu");
    assert!(sandbox.read("c.conllu").contains("\n# newdoc id = c/b.txt\n# sent_id = 4001\n"));
    for flags in ["", "--lemmas"] {
        let [direct, written] =
            ["c", "c.conllu"].map(|input| sandbox.ok(&format!("extract {input} {flags}")));
        assert!(direct.lines().count() > 3 && direct == written);
    }
    sandbox.fails("tag c -o c/out.conllu", 2, &["outside"]);
}

#[test]
fn tags_depend_on_no_resource() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tok", ambiguous(12_000));
    let [one, two] = ["--threads 1 --memory 64M", "--threads 3 --memory 2G"]
        .map(|flags| sandbox.ok(&format!("tag a.tok --language en {flags}")));
    assert!(one == two);

    let read = ReadOptions { language: "en".parse().ok(), ..Default::default() };
    let options = BuildOptions { read, ..Default::default() };
    let small = Resources { task_memory: Some(1 << 20), ..Resources::default() };
    let cluster = Resources { task_memory: Some(8 << 20), ..on_cluster() };
    for resources in [small, cluster] {
        let index =
            Index::temporary([&sandbox.path("a.tok")], sandbox.path(""), &options, &resources).unwrap();
        assert!(index.info().unwrap().shards > 3);
        for (tag, count) in index.tags().unwrap() {
            assert_eq!(one.matches(&format!("\t{tag}\t")).count() as u64, count, "{tag}");
        }
        let lemmas = index.with_view(mwu::View::Lemmas).unwrap();
        assert_eq!(lemmas.count("see").unwrap(), one.matches("\tsaw\tsee\t").count() as u64);
    }
}

#[test]
fn annotate_runs_the_model_only_for_lemmas() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", ENGLISH).write("units", "give up\n");
    assert!(!sandbox.ok("annotate a.txt --units units --output-format conllu").contains("VERB"));
    let joined = ENGLISH.replace("gave up", "gave_up").replace("gives up", "gives_up");
    assert_eq!(sandbox.ok("annotate a.txt --units units --lemmas"), joined);
}
