//! What the caller chooses.

use mwu_corpus::{Folding, Normaliser, ReadOptions};
use mwu_runtime::{Error, Opt, Result, message};

/// Which units of a list apply, and what they match.
#[derive(Clone, Copy, Debug, Default)]
pub struct MatchOptions {
    /// Keep `Bill` apart from `bill`.
    pub keep_case: bool,
    /// Let a gap hold punctuation.
    pub keep_punctuation: bool,
    /// Apply only this many distinct units, from the start of the list.
    pub top: Option<usize>,
}

impl MatchOptions {
    /// A list does not say what text it came from, so both it and the text are folded as raw text is.
    pub(crate) fn normaliser(self, dotless_i: bool) -> Normaliser {
        Normaliser::new(self.keep_case).folding(Folding { dotless_i, ..Folding::RAW_TEXT })
    }
}

/// How units are marked. docs/annotate.md has the rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum OutputFormat {
    /// The input with its units joined.
    #[default]
    Text,
    /// A record a sentence, with the offsets of its units.
    Jsonl,
    /// CoNLL-U Plus, with a multiword column.
    #[strum(serialize = "cupt", to_string = "conllu")]
    Conllu,
}

/// How to read a corpus and write it back.
#[derive(Clone, Debug)]
pub struct AnnotateOptions {
    pub read: ReadOptions,
    /// Find the units in any inflection, and verbal ones across the words that split them.
    pub variants: bool,
    /// What the input's own tags mean: a built-in name or a file. Without it, what fits.
    pub tagset: Option<String>,
    pub format: OutputFormat,
    /// What joins the words of a unit in text.
    pub joiner: String,
    /// Write text as a sentence a line, with a space between tokens, whatever the input's layout.
    pub words: bool,
    /// Put a backslash before each joiner and backslash of the input, so that any text can be undone.
    pub escape: bool,
}

impl Default for AnnotateOptions {
    fn default() -> Self {
        let (read, format) = Default::default();
        Self { read, variants: false, tagset: None, format, joiner: "_".into(), words: false, escape: false }
    }
}

impl AnnotateOptions {
    pub(crate) fn check(&self) -> Result<()> {
        let problem = if self.joiner.contains(|c: char| c.is_whitespace() || c.is_control()) {
            message!("{} holds white space or a control character; choose one such as _ or +", Opt::Joiner)
        } else if self.escape && (self.joiner.chars().count() != 1 || self.joiner == "\\") {
            message!("{} needs a {} of one character other than a backslash", Opt::Escape, Opt::Joiner)
        } else if self.format != OutputFormat::Text && (self.words || self.escape || self.joiner != "_") {
            message!(
                "{}, {} and {} shape only text; leave them out, or use {}",
                Opt::Joiner,
                Opt::Words,
                Opt::Escape,
                Opt::OutputFormat.set_to("text")
            )
        } else if self.tagset.is_some() && !self.variants {
            message!("only {} looks at tags; add it, or leave out {}", Opt::Variants, Opt::Tagset)
        } else {
            return Ok(());
        };
        Err(Error::usage(problem))
    }
}
