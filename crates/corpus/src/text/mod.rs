//! Raw prose to sentences and words, in any script.

mod passages;
mod places;
mod segmenter;
mod words;

pub use self::places::{locate, prose_sentences, split_prose};
pub use mwu_values::script::is_unspaced;

pub(crate) use self::segmenter::{Segmenter, looks_chinese};
use crate::block::Output;
use crate::formats::{after_last_line, after_last_space};
use crate::{Result, Sink};

/// Parses `text`. Errors point at `place`, or without one, into `text`, which is then part of the block.
pub(crate) fn parse(
    text: &str,
    place: Option<&str>,
    segmenter: &Segmenter,
    output: &mut Output<impl Sink>,
) -> Result<()> {
    let mut passages = passages::passages(text).peekable();
    while let Some(passage) = passages.next() {
        let unwrapped = passages::unwrap_unspaced(passage);
        let place = place.or(unwrapped.as_ref().map(|_| passage));
        words::parse(unwrapped.as_deref().unwrap_or(passage), place, segmenter, output)?;
        // A block that ends inside a line, or at a hard wrap, leaves its sentence open.
        if passages.peek().is_some() || (text.ends_with(['\n', '\r']) && !passages::ends_at_wrap(text)) {
            output.sink.end_sentence();
        }
    }
    Ok(())
}

/// The last place where a block may end: after a paragraph or a sentence that ends a line, if there is one,
/// and otherwise where the next word decides nothing.
pub(crate) fn cut(text: &str) -> Option<usize> {
    if let Some(last) = after_last_line(text) {
        let mut ends = std::iter::successors(Some(last), |&end| {
            after_last_line(text[..end - 1].trim_end_matches('\r')).filter(|&earlier| earlier < end)
        });
        return ends.find(|&end| passages::ends_for_certain(&text[..end])).or(Some(last));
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
