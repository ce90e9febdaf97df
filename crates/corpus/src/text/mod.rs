//! Raw prose to sentences and words, in any script.

mod chinese;
mod elision;
mod hyphens;
mod in_memory;
mod modelled;
mod passages;
mod segmenter;
mod spans;
mod stops;
mod words;

pub use mwu_values::script::is_unspaced;

pub(crate) use self::chinese::{Chinese, looks_chinese};
pub use self::elision::{is_elided, with_elisions_joined};
pub use self::in_memory::{prose_sentences, split_prose};
use self::spans::Passage;
use crate::formats::{after_last_line, after_last_space};
use crate::output::Output;
use crate::{Result, Sink};

/// Whether `word`, in any case, is one of `words`, which have spaces between them.
fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// Parses the source of `output`, which `is_glued` to the text before it if no space stands between them.
pub(crate) fn parse(mut is_glued: bool, output: &mut Output<impl Sink>) -> Result<()> {
    let text = output.source();
    let mut passages = passages::passages(text).peekable();
    while let Some(span) = passages.next() {
        if output.leaves_out(&text[span.range()]) {
            output.end_sentence()?;
            continue;
        }
        words::parse(&Passage::new(text, span), std::mem::take(&mut is_glued) && span.start == 0, output)?;
        // A block that ends inside a line, or at a hard wrap, leaves its sentence open.
        if passages.peek().is_some() || (text.ends_with(['\n', '\r']) && !passages::ends_at_wrap(text)) {
            output.end_sentence()?;
        }
    }
    Ok(())
}

/// If `text` is all one line, the start of its last sentence that follows a plain word and a full stop. Much of the
/// line stays after the cut, or else what is left of it could be taken for a short line that wraps.
pub(crate) fn after_sentence_in_line(text: &str) -> Option<usize> {
    if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some() {
        return None;
    }
    let head = &text[..text.floor_char_boundary(text.len().saturating_sub(1024))];
    let mut stops = memchr::memmem::rfind_iter(head.as_bytes(), ". ");
    let stop = stops.find(|&at| {
        let word = text[..at].rsplit(' ').next().unwrap_or_default();
        text[at + 2..].starts_with(char::is_uppercase)
            && word.chars().all(char::is_alphabetic)
            && !stops::may_keep_stop(word)
    });
    stop.map(|at| at + 2)
}

/// The last place where a block may end: after a paragraph, if there is one, since a broken word is looked up in its
/// own. Failing that, after a sentence that ends a line, and otherwise where the next word decides nothing.
pub(crate) fn cut(text: &str) -> Option<usize> {
    if let Some(last) = after_last_line(text) {
        let ends = std::iter::successors(Some(last), |&end| {
            after_last_line(text[..end - 1].trim_end_matches('\r')).filter(|&earlier| earlier < end)
        });
        let last_where = |test: fn(&str) -> bool| ends.clone().find(|&end| test(&text[..end]));
        return last_where(|text| passages::last_line(text).is_empty())
            .or_else(|| last_where(passages::ends_for_certain))
            .or_else(|| last_where(|text| !hyphens::is_broken(passages::last_line(text))))
            .or(Some(last));
    }
    let after_word = text.rmatch_indices(' ').find(|&(at, _)| text[..at].ends_with(char::is_alphanumeric));
    let after_mark = || text.rmatch_indices(['，', '、', '。']).next();
    let anywhere = || text.ends_with(is_unspaced).then_some(text.len());
    after_word
        .or_else(after_mark)
        .map(|(at, mark)| at + mark.len())
        .or_else(|| after_last_space(text))
        .or_else(anywhere)
}
