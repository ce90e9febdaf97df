//! The shipped models and a stored one, through the public API.

use std::sync::Arc;

use mwu_tagger::{Fault, Model, Tagger};

const STORED: &[u8] = include_bytes!("stored/version-1.model");

fn tagged(tagger: &mut Tagger, forms: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    tagger.tag(forms, |at, tag, lemma| {
        assert_eq!(at, found.len());
        found.push(format!("{lemma}/{tag}"));
    });
    assert_eq!(found.len(), forms.len());
    found
}

fn tag(language: &str, sentence: &str) -> String {
    let forms: Vec<&str> = sentence.split(' ').collect();
    tagged(&mut Tagger::new(Model::shipped(language).unwrap(), 1 << 20), &forms).join(" ")
}

#[test]
fn each_language_is_tagged_and_lemmatised() {
    let cases = [
        ("en", "The daemons were restarted", "the/DET daemon/NOUN be/AUX restart/VERB"),
        ("fr", "Les turbines produisent l' énergie", "le/DET turbine/NOUN produire/VERB le/DET énergie/NOUN"),
        ("de", "Die Kinder haben es gemacht", "der/DET Kind/NOUN haben/AUX es/PRON machen/VERB"),
        ("nl", "De kinderen zijn aangekomen", "de/DET kind/NOUN zijn/AUX aankomen/VERB"),
        ("es", "Las turbinas del parque giran", "el/DET turbina/NOUN de/ADP parque/NOUN girar/VERB"),
        ("pt", "As turbinas do parque giram", "o/DET turbina/NOUN de/ADP parque/NOUN girar/VERB"),
        ("it", "I bambini della scuola parlano", "il/DET bambino/NOUN di/ADP scuola/NOUN parlare/VERB"),
        ("ru", "Мы читали новые книги", "мы/PRON читать/VERB новый/ADJ книга/NOUN"),
        ("ja", "電話 を 使っ た", "電話/NOUN を/ADP 使う/VERB た/AUX"),
    ];
    assert_eq!(cases.map(|(language, ..)| language), Model::SHIPPED);
    for (language, sentence, expected) in cases {
        assert_eq!(tag(language, sentence), expected);
        assert_eq!(Model::shipped(language).unwrap().language(), language);
    }
    assert!(Model::shipped("zh").is_none());
}

#[test]
fn the_models_are_small() {
    let models = Model::SHIPPED.iter().map(|code| Model::shipped(code).unwrap());
    assert!(models.clone().map(|model| model.bytes().len()).sum::<usize>() <= 4_000_000);
    assert!(models.clone().all(|model| model.memory() < 8 << 20));
}

#[test]
fn spelling_does_not_change_a_lemma() {
    let expected = "she/PRON don't/AUX like/VERB the/DET company's/NOUN product/NOUN";
    for sentence in [
        "She doesn't like the company's products",
        "she didn’t like the company’s products",
        "SHE DOESN'T LIKE THE COMPANY'S PRODUCTS",
    ] {
        assert_eq!(tag("en", sentence), expected);
    }
    assert_eq!(tag("en", "`` I do n't know ''"), "``/PUNCT I/PRON do/AUX not/PART know/VERB ''/PUNCT");
}

#[test]
fn japanese_is_segmented() {
    let words = |language, run| {
        let mut words = Vec::new();
        Model::shipped(language).unwrap().segment(run, |word| words.push(word));
        words
    };
    assert_eq!(
        words("ja", "ファイルの内容を確認します"),
        ["ファイル", "の", "内容", "を", "確認", "し", "ます"]
    );
    assert_eq!(words("en", "の内容"), ["の内容"]);
    assert!(words("ja", "").is_empty());
}

#[test]
fn frequencies_are_by_lemma() {
    let model = Model::shipped("en").unwrap();
    assert!((30_000.0..60_000.0).contains(&model.frequency("be")));
    assert!(model.frequency("house") > model.frequency("harbor") && model.frequency("harbor") > 0.0);
    assert_eq!([model.frequency("houses"), model.frequency("xyzzy")], [0.0, 0.0]);
}

#[test]
fn the_cache_never_changes_a_result() {
    let mut random = fastrand::Rng::with_seed(1);
    let long = ["é".repeat(32), "x".repeat(64), "語".repeat(5000)];
    let parts =
        ["the", "saw", "left", "s", "ing", "ed", "-", "'", ".", "İ", "ß", "A", "7", "", "ge", "ы", "\u{301}"];
    let parts: Vec<&str> = parts.into_iter().chain(long.iter().map(String::as_str)).collect();
    for language in ["en", "de", "ru"] {
        let model = Model::shipped(language).unwrap();
        let mut taggers = [0, 30_000, 1 << 24].map(|memory| Tagger::new(model.clone(), memory));
        for _ in 0..60 {
            let (length, mut word) = (random.usize(..200), |_| {
                (0..random.usize(1..4)).map(|_| parts[random.usize(..parts.len())]).collect::<String>()
            });
            let words: Vec<String> = (0..length).map(&mut word).collect();
            let forms: Vec<&str> = words.iter().map(String::as_str).collect();
            let expected = tagged(&mut Tagger::new(model.clone(), 1 << 20), &forms);
            taggers.iter_mut().for_each(|tagger| assert_eq!(tagged(tagger, &forms), expected));
        }
    }
}

/// If this fails, a feature or the layout has changed, and the format needs a new version.
#[test]
fn a_stored_model_gives_what_it_gave() {
    let model = Arc::new(Model::from_bytes(STORED).unwrap());
    assert_eq!((model.language(), model.bytes(), model.segments()), ("en", STORED, false));
    let forms = ["The", "goats", "jumped", "over", "a", "green", "gate", "."];
    let expected = "the/DET goat/NOUN jump/VERB over/ADP a/DET green/ADJ gate/NOUN ./PUNCT";
    assert_eq!(tagged(&mut Tagger::new(model, 0), &forms).join(" "), expected);
}

#[test]
fn any_damage_is_an_error() {
    for at in 0..STORED.len() {
        let mut flipped = STORED.to_vec();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped, &STORED[..at]] {
            let fault = Model::from_bytes(bytes).unwrap_err();
            assert!(if at < 8 {
                matches!(fault, Fault::Foreign)
            } else {
                matches!(fault, Fault::Damaged(_))
            });
        }
    }
    let error = Model::read("Cargo.toml".as_ref()).unwrap_err().to_string();
    assert!(error.starts_with("Cargo.toml: this is no model"), "{error}");
}
