//! What a file's name and first lines say about its format.

use mwu_documents::{Kind, Records};
use mwu_runtime::{Message, Opt, message};

use crate::formats::spaced::{is_space, split_tag};
use crate::formats::{Dialect, conllu, jsonl, pku, vertical};
use crate::text::{is_unspaced, looks_chinese};
use crate::{Error, Format, Language, ReadOptions, Result};

fn items(sample: &str) -> impl Iterator<Item = &str> + Clone {
    sample.split(is_space).filter(|item| !item.is_empty())
}

/// The separator that most items hold, and the share of items that hold it.
fn tag_separator(sample: &str) -> (u8, f64) {
    let items: Vec<&str> = items(sample).take(100).collect();
    let is_tagged = |item: &str, separator| {
        (1..=60).contains(&split_tag(item, separator).1.len())
            && !item.as_bytes().windows(3).any(|three| three == b"://")
            // A rule under a title.
            && !item.starts_with("____")
    };
    let [slashes, underscores] =
        [b'/', b'_'].map(|separator| items.iter().filter(|item| is_tagged(item, separator)).count());
    (
        if slashes >= underscores { b'/' } else { b'_' },
        slashes.max(underscores) as f64 / items.len().max(1) as f64,
    )
}

/// The items that say how a file is written, unless they are too poor in punctuation.
const SAMPLE: usize = 2000;

/// How often punctuation stands apart, and how often it ends a word. A title page and a list of headings have hardly
/// any, so this reads on until it has seen enough.
fn count_punctuation(sample: &str) -> (usize, usize) {
    let (mut apart, mut joined, mut previous, mut has_capitals) = (0, 0, "", false);
    let mut items = items(sample).enumerate().peekable();
    while let Some((number, item)) = items.next()
        && apart + joined < 250
        && (number < SAMPLE || has_capitals)
    {
        // The dots that lead to a page number are not tokens.
        let is_leader =
            item == "." && (previous == "." || items.peek().is_some_and(|&(_, next)| next == "."));
        apart += usize::from(!is_leader && matches!(item, "," | "." | "!" | "?" | "，" | "。" | "、"));
        joined += usize::from(
            item.ends_with([',', '.', '!', '?', ';', ':', ')', '"', '”', '“', '»', '«', '।', '،'])
                && item.contains(char::is_alphanumeric),
        );
        (previous, has_capitals) = (item, has_capitals || item.starts_with(char::is_uppercase));
    }
    (apart, joined)
}

/// Whether words and punctuation already stand apart.
fn is_tokenised(sample: &str) -> bool {
    let (apart, joined) = count_punctuation(sample);
    if apart < 3 * joined {
        return false;
    }
    let count = |test: fn(&str) -> bool| items(sample).take(SAMPLE).filter(|item| test(item)).count();
    let unsegmented = count(|item| {
        item.chars().filter(|&c| is_unspaced(c)).count() > 7
            || (item.len() > 3 && item.contains(['，', '。']))
    });
    // Short lines of Chinese have no spaces to show that they are segmented.
    let has_spaces = crate::formats::lines(sample).take(200).any(|line| items(line).count() > 1);
    20 * unsegmented < count(|_| true)
        && (has_spaces || !items(sample).take(200).any(|item| item.contains(is_unspaced)))
}

/// A name without the extension of its compression.
pub(crate) fn uncompressed(name: &str) -> &str {
    let is_codec =
        |extension: &str| ["gz", "zst", "xz", "bz2"].iter().any(|it| it.eq_ignore_ascii_case(extension));
    name.rsplit_once('.').filter(|(_, extension)| is_codec(extension)).map_or(name, |(rest, _)| rest)
}

/// In lower case.
pub(crate) fn extension(name: &str) -> String {
    uncompressed(name).rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

/// Whether an extension is that of vertical files, which may start as XML does.
pub(crate) fn is_vertical(extension: &str) -> bool {
    matches!(extension, "vrt" | "vert" | "tt")
}

/// The format of documents that a text is in, if any.
fn document_kind(extension: &str, sample: &str, text_field: Option<&str>) -> Option<Kind> {
    let names_field = |field: &str| {
        !sample.starts_with('{')
            && Records::new(sample.as_bytes(), field)
                .is_ok_and(|table| table.names.iter().any(|name| name == field))
    };
    // In a vertical file, tags and text are never on one line.
    let has_inline_tags = || {
        let lines = crate::formats::lines(sample).take(2000);
        20 * lines.clone().filter(|line| line.rfind('<').is_some_and(|at| line[..at].contains('>'))).count()
            > lines.count()
    };
    match mwu_documents::markup_kind(extension, sample) {
        Some(Kind::Xml) if is_vertical(extension) || (!has_inline_tags() && vertical::is_likely(sample)) => {
            None
        }
        None if text_field.is_some_and(names_field) => Some(Kind::Csv),
        kind => kind,
    }
}

fn format(name: &str, sample: &str, tagged_share: f64, text_field: Option<&str>) -> Result<Format, Message> {
    let extension = extension(name);
    if let Some(kind) = document_kind(&extension, sample, text_field) {
        return Ok(Format::of(kind));
    }
    Ok(match &*extension {
        _ if sample.starts_with("unit\ttags\tfreq\t") => {
            return Err(message!(
                "this is a list of units, not a corpus; leave it out with {}",
                Opt::Exclude.set_to("GLOB")
            ));
        }
        "conllu" | "cupt" | "conllup" => Format::Conllu,
        "jsonl" | "ndjson" | "json" => Format::Jsonl,
        _ if is_vertical(&extension) => Format::Vertical,
        "pku" => Format::Pku,
        _ if conllu::is_likely(sample) => Format::Conllu,
        _ if jsonl::is_likely(sample) => Format::Jsonl,
        _ if tagged_share >= 0.75 => {
            if pku::is_likely(sample) {
                Format::Pku
            } else {
                Format::Tagged
            }
        }
        _ if vertical::is_likely(sample) => Format::Vertical,
        "tok" => Format::Tokens,
        "csv" | "tsv" => Format::Csv,
        _ if tagged_share >= 0.4 => {
            return Err(message!(
                "only some tokens look tagged; use {}, tokens or text",
                Opt::Format.set_to("tagged")
            ));
        }
        _ if is_tokenised(sample) => Format::Tokens,
        _ => Format::Text,
    })
}

/// How the file that starts with `sample` writes its tokens.
pub(crate) fn dialect(name: &str, sample: &str, options: &ReadOptions) -> Result<Dialect> {
    let refuse = |problem: Message| Error::in_file(name, problem);
    let (separator, tagged_share) = tag_separator(sample);
    let (chosen, text_field) =
        (options.format.or(options.columns.map(|_| Format::Vertical)), options.text_field.as_deref());
    Ok(match chosen.map_or_else(|| format(name, sample, tagged_share, text_field), Ok).map_err(refuse)? {
        // One short file of a raw Chinese corpus may have nothing to show that it is raw.
        Format::Tokens
            if chosen.is_none() && options.language == Some(Language::CHINESE) && !looks_chinese(sample) =>
        {
            Dialect::Text
        }
        Format::Text => Dialect::Text,
        Format::Tokens => Dialect::Tokens,
        Format::Tagged | Format::Pku if tagged_share < 0.2 => {
            return Err(refuse(message!(
                "it has no tags; leave it out with {}, or check {}",
                Opt::Exclude.set_to("GLOB"),
                Opt::Format
            )));
        }
        Format::Tagged => Dialect::Tagged { separator },
        Format::Conllu => Dialect::Conllu(
            conllu::ConlluLayout::new(sample, options.xpos).map_err(|problem| refuse(problem.into()))?,
        ),
        Format::Vertical => {
            Dialect::Vertical(vertical::VerticalLayout::new(sample, options.columns).map_err(refuse)?)
        }
        Format::Pku => Dialect::Pku,
        Format::Jsonl => {
            Dialect::Jsonl { field: text_field.map_or_else(|| jsonl::text_field(sample), String::from) }
        }
        other => Dialect::Document(other.kind().expect("all other formats are of documents")),
    })
}
