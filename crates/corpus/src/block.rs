//! As much of one input as is parsed at a time.

use std::sync::Arc;

use crate::documents::Packed;
use crate::formats::{self, Dialect, conllu};
use crate::metadata::FileMetadata;
use crate::output::Output;
use crate::tagging::{Segmenter, Tagging};
use crate::{Batch, Document, Fingerprint, Format, Language, MAX_RECORD, Result, Sink, Skipped};

/// One input, and how it is to be read.
#[derive(Clone)]
pub(crate) struct Origin {
    pub name: String,
    pub dialect: Dialect,
    /// The language of the corpus, whose rules apply to raw text.
    pub language: Language,
    /// That language, if paragraphs in any other are left out.
    pub only_language: Option<whatlang::Lang>,
    pub segmenter: Option<Arc<dyn Segmenter>>,
    pub tagging: Option<Tagging>,
    /// Whether its tokens reach the sink with tags, of their own or from a model.
    pub is_tagged: bool,
    /// Whether lemmas are counted or matched, so that one that is too long is an error.
    pub lemmas: bool,
    pub skip_errors: bool,
    /// The most bytes in a record.
    pub max_record: usize,
    pub metadata: Option<FileMetadata>,
}

impl Origin {
    /// For text that is only to be cut into tokens, and in which no fault is an error.
    pub fn plain(dialect: Dialect, language: Language) -> Self {
        Self {
            name: String::new(),
            dialect,
            language,
            only_language: None,
            segmenter: None,
            tagging: None,
            is_tagged: false,
            lemmas: false,
            skip_errors: true,
            max_record: MAX_RECORD,
            metadata: None,
        }
    }

    /// Tells `sink` of a document, with the fields that the user's table adds.
    pub fn start_document(&self, name: &str, fields: &[crate::Field], sink: &mut impl Sink) {
        let document = Document { name, folder: crate::folder_of(&self.name), fields };
        match &self.metadata {
            Some(metadata) => sink.document(Document { fields: &metadata.fields(document), ..document }),
            None => sink.document(document),
        }
    }

    /// The name of the model that gives its words, its tags or its lemmas.
    pub fn model(&self) -> Option<String> {
        let tagger = self.tagging.as_ref().map(|tagging| tagging.taggers.model.name());
        tagger.or(self.segmenter.as_deref().map(Segmenter::model)).map(String::from)
    }

    /// Whether its tags are a tagger's, which cannot stand beside those of another tagset.
    pub fn gets_tags(&self) -> bool {
        self.tagging.as_ref().is_some_and(|tagging| tagging.tags)
    }

    pub fn gets_lemmas(&self) -> bool {
        self.tagging.as_ref().is_some_and(|tagging| tagging.lemmas)
    }

    pub fn has_lemmas(&self) -> bool {
        self.dialect.has_lemmas() || self.gets_lemmas()
    }

    /// Whether it is cut into tokens here.
    pub fn is_raw(&self) -> bool {
        self.dialect.format().is_raw()
    }

    /// What the input was taken for, in a summary.
    pub fn describe(&self) -> String {
        match self.segmenter {
            Some(_) => format!("{} {}", self.language.name(), self.dialect.describe()),
            None => self.dialect.describe(),
        }
    }
}

/// What a worker gets to parse.
pub(crate) enum Content {
    /// Decoded text, in the dialect of its input.
    Text(String),
    Batch(Batch),
    /// A whole file, which the worker converts.
    Packed(Packed),
}

impl Content {
    pub fn memory(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Batch(batch) => batch.len(),
            Self::Packed(packed) => packed.len(),
        }
    }
}

/// How a block joins its neighbours.
#[derive(Clone, Default)]
pub(crate) struct Seams {
    pub first_line: u64,
    pub starts_input: bool,
    /// Whether the block before it ends in the middle of text without spaces.
    pub is_glued: bool,
    /// Whether something too long to read was dropped just before it.
    pub follows_dropped: bool,
    /// The rows of a table that were passed over in making it.
    pub errors: u64,
    /// The document that the last PKU line before it named.
    pub previous_document: String,
    /// Whether its last sentence ends with it, though its own text may not show that.
    pub ends_sentence: bool,
    pub fingerprint: Option<Fingerprint>,
}

/// Some of one input, which can be parsed by itself. It ends where a sentence does, unless the reader found no such
/// place in a whole block of text.
pub struct Block {
    pub(crate) origin: Arc<Origin>,
    pub(crate) content: Content,
    pub(crate) seams: Seams,
}

impl Block {
    /// A text that is all there is.
    pub(crate) fn whole(origin: Origin, content: Content) -> Self {
        Self { origin: Arc::new(origin), content, seams: Seams { ends_sentence: true, ..Seams::default() } }
    }

    /// The text in which spans lie, until [`Sink::source`] gives another.
    pub fn text(&self) -> &str {
        match &self.content {
            Content::Text(text) => text,
            Content::Batch(batch) => &batch.text,
            Content::Packed(_) => "",
        }
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> usize {
        self.content.memory()
    }

    /// The name of its input, if it is the first block of that.
    pub fn starts(&self) -> Option<&str> {
        self.seams.starts_input.then_some(&self.origin.name)
    }

    /// What was read of its file, if it is the last block of that and the reader takes fingerprints.
    pub fn fingerprint(&self) -> Option<&Fingerprint> {
        self.seams.fingerprint.as_ref()
    }

    /// How its text is laid out. That of any document is as in JSON Lines: prose that is taken out of something else.
    pub fn format(&self) -> Format {
        match &self.origin.dialect {
            Dialect::Document(_) => Format::Jsonl,
            dialect => dialect.format(),
        }
    }

    /// The names of its columns if it is CoNLL-U, or else of the standard ten, with spaces between them.
    pub fn conllu_columns(&self) -> &str {
        match &self.origin.dialect {
            Dialect::Conllu(layout) => &layout.names,
            _ => conllu::COLUMNS,
        }
    }

    /// Whether its tokens carry tags.
    pub fn is_tagged(&self) -> bool {
        self.origin.is_tagged
    }

    /// Finds its documents and sentences, tags them if its input has a tagger, and gives them to `sink`.
    pub fn parse(&self, sink: &mut impl Sink) -> Result<Skipped> {
        if self.seams.starts_input {
            let is_conllu = self.format() == Format::Conllu;
            let fields = if is_conllu { conllu::fields(formats::lines(self.text())) } else { Vec::new() };
            sink.end_sentence();
            self.origin.start_document(&self.origin.name, &fields, sink);
        }
        if self.seams.follows_dropped {
            sink.end_sentence();
        }
        let mut output = Output::new(self, sink);
        formats::parse(self, &mut output)?;
        if self.seams.ends_sentence {
            output.end_sentence()?;
        }
        let mut skipped = output.finish()?;
        skipped.errors += self.seams.errors + u64::from(self.seams.follows_dropped);
        Ok(skipped)
    }
}
