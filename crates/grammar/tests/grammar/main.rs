//! The crate through its public interface.

mod function_words;
mod mapping_files;
mod patterns;
mod random_patterns;
mod tagsets;

use mwu_grammar::WordClasses;

/// For a corpus with one token of each tag listed.
fn detect(tags: &str, choice: Option<&str>) -> mwu_runtime::Result<WordClasses> {
    WordClasses::detect(&tags.split(' ').map(|tag| (tag, 1)).collect::<Vec<_>>(), choice)
}

fn names(classes: &WordClasses) -> String {
    classes.by_index().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn round_trip<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

#[track_caller]
fn assert_usage<T: std::fmt::Debug>(result: mwu_runtime::Result<T>, part: &str) {
    assert!(
        matches!(&result, Err(mwu_runtime::Error::Usage(message)) if message.spelled(mwu_runtime::Mention::as_field).contains(part)),
        "{result:?}"
    );
}
