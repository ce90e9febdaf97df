//! Reads one string as raw prose, without a reader.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::{Chinese, looks_chinese};
use crate::block::{Content, Origin};
use crate::formats::Dialect;
use crate::tagging::Segmenter;
use crate::{Block, Document, Language, Model, Sink, Token};

/// Each token has its form and its place in the text.
type Sentence = Vec<(String, Range<usize>)>;

#[derive(Default)]
struct Sentences {
    open: Sentence,
    ended: Vec<Sentence>,
}

impl Sink for Sentences {
    fn document(&mut self, _: Document) {}

    fn token(&mut self, token: Token) {
        self.open.push((token.form.to_owned(), token.span.range()));
    }

    fn end_sentence(&mut self) {
        self.ended.extend((!self.open.is_empty()).then(|| std::mem::take(&mut self.open)));
    }
}

/// The tokens that `text` has as raw prose, with every elision split off that any language would.
///
/// ```
/// assert_eq!(mwu_corpus::split_prose("Washington, D.C."), ["Washington", ",", "D.C."]);
/// ```
pub fn split_prose(text: &str) -> Vec<String> {
    let tokens = prose_sentences(text, "it".parse().ok()).into_iter().flatten();
    tokens.map(|(form, _)| form).collect()
}

/// The sentences of raw prose, in which each token has its form and its place in `text`. Without a `language`, the
/// script decides. The first Chinese text loads the segmenter's model, which then stays in memory.
pub fn prose_sentences(text: &str, language: Option<Language>) -> Vec<Sentence> {
    static CHINESE: LazyLock<Arc<dyn Segmenter>> = LazyLock::new(|| Arc::new(Chinese::new()));
    let language = language.unwrap_or_else(|| match text {
        _ if text.is_ascii() => Language::UNDETERMINED,
        _ if looks_chinese(text) => Language::CHINESE,
        _ if text.contains(mwu_values::script::is_kana) => Language::JAPANESE,
        _ => Language::UNDETERMINED,
    });
    let segmenter = match language {
        Language::CHINESE => Some(CHINESE.clone()),
        Language::JAPANESE => Model::shipped(language.code()).map(|model| model as _),
        _ => None,
    };
    let origin = Origin { segmenter, ..Origin::plain(Dialect::Text, language) };
    let block = Block::whole(origin, Content::Text(text.to_owned()));
    let mut sentences = Sentences::default();
    block.parse(&mut sentences).expect("errors are skipped");
    sentences.ended
}
