//! Marks the units of a list in a corpus.

use std::path::Path;

use mwu_runtime::{Opt, message};
use mwu_values::{counted, printable};

use crate::index::{corpus, reading_notes};
use crate::{
    Annotator, Destination, Encoding, Error, Input, ListReader, Markup, MatchOptions, Message, ReadOptions,
    Resources, Result, Sources, Target,
};

/// How to read a corpus and a list, and how to write the corpus back.
#[derive(Clone, Debug)]
pub struct AnnotateOptions {
    /// How to read the corpus.
    pub read: ReadOptions,
    /// Which units apply, and what they match.
    pub matching: MatchOptions,
    /// Find the units in any inflection, and verbal ones across the words that split them. The corpus needs lemmas and
    /// tags, its own or those of a model.
    pub variants: bool,
    /// What the corpus's own tags mean, for `variants`: a built-in name or a file. Without it, what fits.
    pub tagset: Option<String>,
    /// The encoding of the list.
    pub units_encoding: Encoding,
    /// Without one, the extension of the output decides.
    pub markup: Option<Markup>,
    /// What joins the words of a unit in text.
    pub joiner: String,
    /// Write text as a sentence a line, with a space between tokens, whatever the input's layout.
    pub words: bool,
    /// Put a backslash before each joiner and backslash of the input, so that any text can be undone.
    pub escape: bool,
}

impl Default for AnnotateOptions {
    fn default() -> Self {
        let (read, matching, variants, tagset, units_encoding, markup, words, escape) = Default::default();
        Self { read, matching, variants, tagset, units_encoding, markup, joiner: "_".into(), words, escape }
    }
}

/// What [`annotate`] did.
#[derive(Clone, Debug)]
pub struct Annotated {
    /// The tokens that it read.
    pub tokens: u64,
    /// The occurrences of units among them.
    pub marked: u64,
    /// What the inputs were taken for and what was marked, in sentences for a user.
    pub notes: Vec<Message>,
}

/// In lower case. One that promises a compressed file is refused, with those that are `allowed`.
pub(crate) fn extension(path: Option<&Path>, allowed: &str) -> Result<String> {
    let extension = path.and_then(|path| path.extension()?.to_str()).unwrap_or_default().to_ascii_lowercase();
    match extension.as_str() {
        "gz" | "zst" | "xz" | "bz2" | "zip" | "xlsx" | "parquet" => {
            Err(Error::usage(format!("cannot write .{extension}; use {allowed}, or a pipe to a compressor")))
        }
        _ => Ok(extension),
    }
}

fn markup_of(path: Option<&Path>) -> Result<Markup> {
    Ok(match extension(path, ".txt, .jsonl or .conllu")?.as_str() {
        "jsonl" | "ndjson" | "json" => Markup::Jsonl,
        "conllu" | "conllup" | "cupt" => Markup::Conllu,
        _ => Markup::Text,
    })
}

/// Writes text of the corpus, which must not control a terminal.
pub(crate) fn put_text(
    bytes: &[u8],
    destination: &mut Destination,
    is_terminal: bool,
    resources: &Resources,
) -> Result<()> {
    if !is_terminal {
        return destination.put(bytes);
    }
    resources.progress.iter().for_each(|progress| progress.clear());
    destination.put(for_terminal(&String::from_utf8_lossy(bytes)).as_bytes())
}

/// Keeps lines and tabs, and spells out other control characters.
fn for_terminal(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.replace("\r\n", "\n").split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Writes a corpus to `target` with the accepted units of the list in the file `units` marked. For sentences that
/// are in memory, use an [`Annotator`].
///
/// It needs no index. It streams the corpus once, on all threads, and holds the list in up to a quarter of the budget.
///
/// ```
/// use mwu::{Input, Target};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let (list, output) = (folder.path().join("list"), folder.path().join("joined.txt"));
/// std::fs::write(&list, "new york\n").unwrap();
/// let text = Input::Stream("letter".into(), Box::new(&b"We left New York."[..]));
/// mwu::annotate([text], &list, &Default::default(), &Target::file(&output), &Default::default())?;
/// assert_eq!(std::fs::read_to_string(output).unwrap(), "We left New_York.");
/// # Ok::<(), mwu::Error>(())
/// ```
pub fn annotate(
    inputs: impl IntoIterator<Item: Into<Input>>,
    units: &Path,
    options: &AnnotateOptions,
    target: &Target,
    resources: &Resources,
) -> Result<Annotated> {
    let inputs = corpus(inputs)?;
    if units == Path::new("-") && inputs.iter().any(|input| matches!(input, Input::Stdin)) {
        return Err(Error::usage("the list and the text cannot both be standard input; name a file"));
    }
    let AnnotateOptions { read, matching, variants, tagset, units_encoding, markup, joiner, words, escape } =
        options.clone();
    let format = markup.map_or_else(|| markup_of(target.path()), Ok)?;
    let sources = Sources::new(resources)
        .with_corpus(&inputs, &read)
        .with([units].into_iter().chain(tagset.as_deref().map(Path::new)))
        .for_output_like_a_corpus();
    let mut destination = Destination::open(target, &sources)?;
    let list = ListReader::open(units, units_encoding.chosen_by(Opt::UnitsEncoding))?;
    let annotator = Annotator::read(list, matching, resources)?;
    let options = mwu_annotate::AnnotateOptions { read, variants, tagset, format, joiner, words, escape };
    let is_terminal = target.is_terminal();
    let summary = mwu_annotate::annotate(inputs, &annotator, &options, resources, |bytes| {
        put_text(bytes, &mut destination, is_terminal, resources)
    })?;
    destination.finish()?;
    let mut notes = reading_notes(&summary.survey, summary.skipped);
    notes.push(message!(
        "Marked {} in {}, from a list of {}.",
        counted(summary.marked, "unit"),
        counted(summary.tokens, "token"),
        counted(annotator.len() as u64, "accepted unit")
    ));
    if summary.has_unknown_tags {
        notes.push(message!(
            "Some tags are of no known tagset, so no verb was followed across other words there. Give {}.",
            Opt::Tagset
        ));
    }
    if summary.holds_joiner {
        notes.push(message!(
            "The input already holds the joiner; to tell the two apart, use {} or {}.",
            Opt::Escape,
            Opt::Joiner
        ));
    }
    Ok(Annotated { tokens: summary.tokens, marked: summary.marked, notes })
}
