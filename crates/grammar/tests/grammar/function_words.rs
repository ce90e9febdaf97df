use mwu_grammar::{Classes, FunctionWords, function_words};

/// For a corpus that repeats the text.
fn list_for(text: &str, times: u64) -> Option<FunctionWords> {
    let words: Vec<_> = text.split_whitespace().collect();
    let frequency = |probe: &str| Ok(words.iter().filter(|&&word| word == probe).count() as u64 * times);
    function_words(frequency, words.len() as u64 * times).unwrap()
}

#[test]
fn the_language_is_told_by_its_commonest_words() {
    for (language, text) in [
        ("en", "the cat sat on the roof and it was not cold"),
        ("zh", "我 的 猫 在 屋顶 上 睡 了"),
        ("de", "die katze sitzt auf dem dach und es ist nicht kalt"),
        ("fr", "le chat est sur le toit et il ne dort pas"),
        ("es", "el gato duerme en el tejado y su dueño lo mira"),
        ("it", "il gatto dorme sul tetto e non ha più voglia di scendere"),
        ("pt", "o gato dorme no telhado e não é um problema"),
        ("nl", "de kat zit op het dak en het is niet koud"),
        ("ru", "кошка сидит на крыше и она не спит"),
        ("ja", "猫 が 屋根 の 上 で 寝 て いる"),
    ] {
        assert_eq!(list_for(text, 1).unwrap().language, language);
    }
}

#[test]
fn a_few_shared_words_make_no_language() {
    assert!(list_for("de har en katt som sover i en korg", 1000).is_none());
    assert!(list_for("kissa istuu katolla", 1).is_none());
    assert!(list_for("", 1).is_none());
}

#[test]
fn a_word_has_the_classes_of_all_its_uses() {
    let words = list_for("the end of it", 1).unwrap().words;
    assert!(words.contains(&("up", Classes::ADP | Classes::PRT)));
    assert!(words.contains(&("to", Classes::ADP | Classes::PART | Classes::INF)));
}

#[test]
fn a_failed_look_up_is_passed_on() {
    let failed = function_words(|_| Err(mwu_runtime::Error::Cancelled), 10);
    assert!(matches!(failed, Err(mwu_runtime::Error::Cancelled)));
}
