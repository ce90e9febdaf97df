//! Expressions in any inflection and across gaps: that queries find what extraction counts, and what follows from it.

use std::fmt::Write;

use fastrand::Rng;
use mwu::{BuildOptions, ExtractOptions, Index, Input, MethodChoices, Resources, Value};

use crate::common::{Sandbox, column};
use crate::properties::random_resources;

/// The words of a language, and the shapes of its clauses. A word is `form/TAG/lemma`, or `form/TAG` if it is its own
/// lemma. In a clause a capital stands for any word of that class, and `?` after one lets it be left out.
struct Grammar {
    language: &'static str,
    classes: &'static [(&'static str, &'static str)],
    clauses: &'static [&'static str],
}

const GRAMMARS: [Grammar; 3] = [
    Grammar {
        language: "en",
        classes: &[
            ("S", "she/PRON they/PRON it/PRON you/PRON"),
            (
                "V",
                "give/VERB gave/VERB/give given/VERB/give make/VERB made/VERB/make took/VERB/take use/VERB uses/VERB/use",
            ),
            ("D", "the/DET a/DET an/DET/a his/PRON her/PRON their/PRON one's/PRON this/DET"),
            ("A", "hard/ADJ sure/ADJ living/VERB/live"),
            ("N", "mind/NOUN minds/NOUN/mind use/NOUN uses/NOUN/use case/NOUN cases/NOUN/case room/NOUN"),
            ("T", "up/ADP up/ADV out/ADP"),
            ("P", "of/ADP into/ADP"),
            ("R", "herself/PRON themselves/PRON not/PART"),
        ],
        clauses: &[
            "S V T",
            "S V S T",
            "S V T? D? A? N",
            "V D? N P N",
            "V R T? P? D N",
            "D A? N N",
            "P D N P",
        ],
    },
    Grammar {
        language: "fr",
        classes: &[
            ("S", "il/PRON elle/PRON"),
            ("R", "se/PRON/soi s'/PRON/soi"),
            ("X", "est/AUX/être sont/AUX/être pas/ADV"),
            (
                "V",
                "rend/VERB/rendre rendu/VERB/rendre mettre/VERB met/VERB/mettre mise/VERB/mettre compte/VERB/compter",
            ),
            ("D", "le/DET la/DET/le les/DET/le un/DET son/DET ses/DET/son"),
            ("N", "compte/NOUN comptes/NOUN/compte place/NOUN mise/NOUN énergie/NOUN énergies/NOUN/énergie"),
            ("A", "éolienne/ADJ/éolien éoliennes/ADJ/éolien grand/ADJ"),
            ("P", "en/ADP de/ADP du/ADP/de à/ADP"),
        ],
        clauses: &["S R X? V N? P?", "S V X? D? A? N", "V D? N? P N", "D N A", "D? N P N"],
    },
    Grammar {
        language: "de",
        classes: &[
            ("S", "er/PRON sie/PRON"),
            ("R", "sich/PRON"),
            ("X", "hat/AUX/haben zu/PART nicht/PART"),
            ("V", "nimmt/VERB/nehmen nehmen/VERB stellt/VERB/stellen stellen/VERB sein/VERB hat/VERB/haben"),
            ("D", "die/DET/der der/DET eine/DET/ein seine/DET/sein"),
            ("N", "frage/NOUN fragen/NOUN/frage stellen/NOUN/stelle sitzung/NOUN"),
            ("A", "neue/ADJ/neu neuen/ADJ/neu"),
            ("T", "teil/ADP ein/ADP auf/ADP"),
            ("P", "in/ADP an/ADP auf/ADP"),
        ],
        clauses: &[
            "S V R? P? D? N T",
            "S R? D? A? N X? V",
            "S V D? N? P N",
            "D N P N X? V",
            "D? A N",
            "S V R P D N",
        ],
    },
];

impl Grammar {
    /// CoNLL-U, in which a tagger slips now and then, and some sentences are longer than a small shard.
    fn text(&self, random: &mut Rng) -> String {
        let (mut text, mut number) = (String::new(), 0);
        for _ in 0..random.usize(40..90) {
            let classes = random.choice(self.clauses).unwrap().split(' ');
            let mut words: Vec<&str> = Vec::new();
            for class in classes {
                let (_, all) = self.classes.iter().find(|(name, _)| class.starts_with(name)).unwrap();
                let word = random.choice(all.split(' ').collect::<Vec<_>>()).unwrap();
                words.extend((class.len() == 1 || random.bool()).then_some(word));
            }
            words.extend(random.bool().then_some(",/PUNCT"));
            for word in words {
                let fields: Vec<&str> = word.split('/').collect();
                let form = if random.u8(..12) == 0 { fields[0].to_uppercase() } else { fields[0].into() };
                let tag =
                    if random.u8(..30) == 0 { ["NOUN", "VERB", "ADJ"][random.usize(..3)] } else { fields[1] };
                number += 1;
                writeln!(
                    text,
                    "{number}\t{form}\t{}\t{tag}\t_\t_\t_\t_\t_\t_",
                    fields.get(2).unwrap_or(&fields[0])
                )
                .unwrap();
            }
            if random.u8(..6) == 0 {
                (number, text) = (0, text + "\n");
            }
        }
        text
    }
}

/// The node and the parts of every line.
fn lines(index: &Index, unit: &str, keep_punctuation: bool) -> Vec<String> {
    let (query, mut lines) =
        (index.variants(None).unwrap().query(index, unit, keep_punctuation).unwrap(), Vec::new());
    let each = |line: mwu::ConcordanceLine| {
        lines.push(line.as_written().join("|"));
        Ok(())
    };
    index.concordance(&query, &Default::default(), each).unwrap();
    lines
}

#[test]
fn every_row_has_the_count_of_the_variants_of_its_unit() {
    let (sandbox, mut rows, mut split, mut sharded) = (Sandbox::new(), [0; 3], [0; 3], 0);
    for seed in 0..45 {
        let (random, which) = (&mut Rng::with_seed(seed), seed as usize % 3);
        let (text, mut building) = (GRAMMARS[which].text(random), BuildOptions::default());
        building.read.language = Some(GRAMMARS[which].language.parse().unwrap());
        building.keep_case = random.u8(..3) == 0;
        let build = |resources: &Resources| {
            let input = Input::Stream("text.conllu".into(), Box::new(std::io::Cursor::new(text.clone())));
            Index::temporary([input], sandbox.path("."), &building, resources).unwrap()
        };
        // The least tasks would make hundreds of shards of this much text, each with files to open.
        let roomier = |resources: &Resources| Resources {
            task_memory: resources.task_memory.map(|bytes| 4 * bytes),
            ..resources.clone()
        };
        let (index, whole) = (build(&roomier(&random_resources(random))), build(&Resources::default()));
        sharded += usize::from(index.info().unwrap().shards > 2);
        let (terms, keep_punctuation) = (random.u8(..4) == 0, random.u8(..3) == 0);
        let (gaps, min_freq) = (!terms && random.u8(..3) == 0, Some(random.u64(1..3)));
        let method =
            MethodChoices { terms, gaps, min_freq, window: Some(4), ..Default::default() }.resolve().unwrap();
        let mut units = index
            .with_resources(&roomier(index.resources()))
            .extract(&ExtractOptions { method, keep_punctuation, ..Default::default() })
            .unwrap();
        let mut listed = Vec::new();
        while let Some(row) = units.next_row().unwrap() {
            split[which] +=
                usize::from(matches!(row.get("forms"), Some(Value::Text(forms)) if forms.contains('…')));
            listed.push((row.unit().to_query(), row.freq()));
        }
        let queries = listed.iter().map(|(unit, _)| index.query(unit, keep_punctuation).unwrap()).collect();
        let counts = index.count_all(&index.variants(None).unwrap().widen(&index, queries).unwrap()).unwrap();
        let wrong: Vec<_> = listed.iter().zip(counts).filter(|((_, freq), count)| freq != count).collect();
        assert!(wrong.is_empty(), "seed {seed}: {wrong:?}");
        for (unit, freq) in listed.iter().take(3) {
            let found = lines(&index, unit, keep_punctuation);
            assert_eq!(
                (found.len() as u64, &found),
                (*freq, &lines(&whole, unit, keep_punctuation)),
                "seed {seed}: {unit}"
            );
        }
        rows[which] += listed.len();
    }
    assert!(rows.iter().all(|&rows| rows > 200) && split.iter().all(|&rows| rows > 20), "{rows:?} {split:?}");
    assert!(sharded > 10, "only {sharded} indexes had several shards");
}

const STORY: &str = "She gave up at last. They give up too soon. He gave the old house up. We have given it up.
She made up her mind. They made up their minds quickly. He made up his mind.
The wind farm is new. Two wind farms were built. A wind farm stands here. They kept the promise. She keeps her promises.
";

fn story() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("story.txt", STORY).ok("build story.txt --language en -o i");
    sandbox
}

#[test]
fn any_form_finds_the_expression() {
    let sandbox = story();
    sandbox.write("q", "give up\ngave up\ngives up\ngave … up\nmake up one's mind\nmade up his mind\nwind farms\nwind _\nno such\n");
    let (counts, notes) = sandbox.succeed("count i --variants --queries q");
    assert_eq!(column(&counts, "freq"), ["4", "4", "4", "4", "3", "3", "3", "3", "0"]);
    assert!(!notes.contains("punctuation"), "{notes}");

    let lines = sandbox.ok("concordance i 'give up' --variants");
    assert_eq!(column(&lines, "node"), ["gave up", "give up", "gave the old house up", "given it up"]);
    assert_eq!(column(&lines, "parts"), ["gave up", "give up", "gave … up", "given … up"]);
    assert!(
        sandbox
            .ok("concordance i 'give up' --variants --output-format table")
            .contains("gave [the old house] up")
    );

    let around = sandbox.ok("collocates i 'give up' --variants --window 1 --min-freq 1 --sort between");
    let at = |position| {
        let counts = column(&around, "collocate").into_iter().zip(column(&around, position));
        counts.filter(|&(_, count)| count != "0").map(|(word, _)| word).collect::<Vec<_>>()
    };
    assert_eq!(at("between"), ["house", "it", "old", "the"]);
    assert_eq!(at("l1"), ["have", "he", "she", "they"]);
    assert_eq!(at("r1"), ["at", "too"]);
}

#[test]
fn variants_need_lemmas() {
    let sandbox = Sandbox::new();
    sandbox.write("story.txt", STORY).ok("build story.txt --no-tags -o i");
    for command in ["count", "concordance", "collocates"] {
        sandbox.fails(
            &format!("{command} i 'give up' --variants"),
            1,
            &["--variants", "lemmas", "--language"],
        );
    }
}

/// The unit, the frequency and the decision of each decided row, in order, and the notes.
fn decided(sandbox: &Sandbox, lexicon: &str, flags: &str) -> (Vec<String>, String) {
    let (list, notes) =
        sandbox.write("l.csv", lexicon).succeed(&format!("extract i --lexicon l.csv {flags}"));
    let [units, freqs, marks] = ["unit", "freq", "lexicon"].map(|name| column(&list, name));
    let rows = (0..units.len()).filter(|&row| !marks[row].is_empty());
    let mut rows: Vec<_> = rows.map(|row| [units[row], freqs[row], marks[row]].join(" ")).collect();
    rows.sort();
    (rows, notes)
}

#[test]
fn a_decision_on_any_form_holds_for_the_expression() {
    let sandbox = story();
    let lexicon =
        "unit,decision\ngave up,accept\ngives up,accept\nwind farms,reject\nmade up his mind,accept\n";
    let marked = ["give up 4 accepted", "make up one's mind 3 accepted", "wind farm 3 rejected"];
    assert_eq!(decided(&sandbox, lexicon, "").0, marked);
    assert_eq!(decided(&sandbox, lexicon, "--sort freq --gaps").0, marked);
    let added = ["gave up 4 accepted", "made up his mind 3 accepted", "wind farms 3 rejected"];
    assert_eq!(decided(&sandbox, lexicon, "--min-freq 9").0, added);
    let list = sandbox.ok("extract i --lexicon l.csv --min-freq 9");
    assert_eq!(column(&list, "forms")[0], "gave up (1), gave … up (1), give up (1), given … up (1)");
    assert_eq!(decided(&sandbox, lexicon, "--by-form").0[0], "gave up 1 accepted");

    let (rows, notes) = decided(&sandbox, "unit,decision\ngave up,accept\ngive up,reject\n", "");
    assert_eq!(rows, ["give up 4 accepted"]);
    assert!(notes.contains("Accepted, though rejected in another form (1 of 1): \"gave up\""), "{notes}");
    assert_eq!(
        decided(&sandbox, "unit,decision\ngave up,accept\ngave up,reject\n", "").0,
        ["give up 4 rejected"]
    );
}

#[test]
fn an_example_is_a_whole_sentence_with_its_filler_apart() {
    let page = story().ok("report i -o -");
    assert!(page.contains(r#"["story.txt","He ",["gave"," the old house"," up"],"."]"#));
    assert!(page.contains(r#"["story.txt","They ","give up"," too soon."]"#));
}

#[test]
fn a_citation_that_never_occurs_is_spaced_as_its_words_are() {
    let sandbox = Sandbox::new();
    let text = "Il s'intéresse à la musique. Elle s'intéresse à la peinture. Ils s'intéressent à la danse.\n";
    let terms = sandbox.write("t.txt", text).ok("extract t.txt --language fr --output-format tbx");
    assert!(terms.contains("<term>s'intéresser à") || terms.contains("<term>s&apos;intéresser à"), "{terms}");
}
