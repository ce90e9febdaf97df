use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use mwu_documents::Kind;
use mwu_runtime::Opt;
use serde::{Deserialize, Serialize};

use crate::Language;

/// How a file writes its tokens. docs/input.md has the rules.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = String, parse_err_fn = unknown_format)]
pub enum Format {
    /// Raw prose.
    Text,
    /// A sentence a line, split at white space.
    Tokens,
    /// A sentence a line, of `word/TAG` or `word_TAG`.
    Tagged,
    /// CoNLL-U, and CoNLL-U Plus.
    Conllu,
    /// A token a line, in columns.
    Vertical,
    /// The tagged Chinese of Peking University.
    Pku,
    /// A JSON object a line, each a document of raw prose.
    Jsonl,
    Html,
    Markdown,
    Pdf,
    /// Word.
    Docx,
    /// OpenDocument text.
    Odt,
    Epub,
    /// TEI, and any other XML.
    #[strum(to_string = "xml", serialize = "tei")]
    Xml,
    /// A translation memory.
    Tmx,
    Xliff,
    /// A table with a header and any usual separator, in which a row is a document.
    #[strum(to_string = "csv", serialize = "tsv")]
    Csv,
    /// A table, in which a row is a document.
    Parquet,
}

const DOCUMENT_FORMATS: [(Format, Kind); 11] = [
    (Format::Html, Kind::Html),
    (Format::Markdown, Kind::Markdown),
    (Format::Pdf, Kind::Pdf),
    (Format::Docx, Kind::Docx),
    (Format::Odt, Kind::Odt),
    (Format::Epub, Kind::Epub),
    (Format::Xml, Kind::Xml),
    (Format::Tmx, Kind::Tmx),
    (Format::Xliff, Kind::Xliff),
    (Format::Csv, Kind::Csv),
    (Format::Parquet, Kind::Parquet),
];

impl Format {
    /// Whether it holds raw prose, and not tokens.
    pub fn is_raw(self) -> bool {
        matches!(self, Self::Text | Self::Jsonl) || self.kind().is_some()
    }

    /// The adapter that reads it, if it is a format of documents.
    pub(crate) fn kind(self) -> Option<Kind> {
        DOCUMENT_FORMATS.iter().find(|(format, _)| *format == self).map(|&(_, kind)| kind)
    }

    pub(crate) fn of(kind: Kind) -> Self {
        DOCUMENT_FORMATS.iter().find(|(_, known)| *known == kind).expect("each kind has a format").0
    }
}

fn unknown_format(_: &str) -> String {
    format!("the formats are auto, {}", <Format as strum::VariantNames>::VARIANTS.join(", "))
}

/// Which columns of vertical input hold what, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    pub word: usize,
    pub tag: Option<usize>,
    pub lemma: Option<usize>,
}

impl FromStr for Columns {
    type Err = String;

    /// Reads `word,lemma,tag`, where `_` skips a column, or `word=2,tag=4`.
    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || "name the columns in order, such as word,lemma,tag or _,word,_,tag".to_owned();
        let mut found = [None; 3];
        for (place, item) in text.to_lowercase().split(',').enumerate() {
            let (name, column) = match item.split_once('=') {
                Some((name, number)) => {
                    (name, number.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1)))
                }
                None => (item, Some(place)),
            };
            let role = match name.trim() {
                "word" | "form" => 0,
                "tag" | "pos" => 1,
                "lemma" => 2,
                "" | "_" | "-" | "id" => continue,
                _ => return Err(wrong()),
            };
            if found[role].replace(column.ok_or_else(wrong)?).is_some() {
                return Err(wrong());
            }
        }
        Ok(Self { word: found[0].ok_or_else(wrong)?, tag: found[1], lemma: found[2] })
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "word={}", self.word + 1)?;
        [("tag", self.tag), ("lemma", self.lemma)].into_iter().try_for_each(|(name, column)| {
            column.map_or(Ok(()), |column| write!(formatter, ",{name}={}", column + 1))
        })
    }
}

/// The name of a character encoding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    pub(crate) codec: &'static encoding_rs::Encoding,
    /// The option to name if the bytes turn out to have another.
    pub(crate) option: Opt,
    is_named: bool,
}

impl Encoding {
    /// For a list, whose encoding has an option apart from that of the corpus.
    pub fn chosen_by(self, option: Opt) -> Self {
        Self { option, ..self }
    }

    /// Whether someone chose it, though it may be UTF-8 like the default.
    pub fn is_named(self) -> bool {
        self.is_named
    }

    pub fn name(self) -> &'static str {
        self.codec.name()
    }

    fn of(codec: &'static encoding_rs::Encoding) -> Self {
        Self { codec, option: Opt::Encoding, is_named: true }
    }
}

impl Serialize for Encoding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.codec.name().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Encoding {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self { codec: encoding_rs::UTF_8, option: Opt::Encoding, is_named: false }
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        let find = |label: &str| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        let found = find(label).or_else(|| find(&label.replace(['-', '_'], "")));
        found
            .map(Self::of)
            .ok_or_else(|| "use a name such as utf-8, utf-16le, windows-1252, gbk, big5 or shift_jis".into())
    }
}

/// How to read the inputs. What is left out is found from each file's name and first lines.
// An index stores these by their names, so a field is never renamed, and a new one must default to the old behaviour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    pub format: Option<Format>,
    /// A byte order mark overrides it.
    pub encoding: Encoding,
    /// The language of the corpus. Naming it also has words that come without tags tagged.
    pub language: Option<Language>,
    /// Leave out the paragraphs that are in another language.
    pub only_language: bool,
    /// A model file, in place of the one that ships for the language.
    pub model: Option<PathBuf>,
    /// Add no tags and no lemmas to those that the input has.
    pub no_tags: bool,
    /// More words for the Chinese segmenter: a word a line, with an optional frequency and tag.
    pub dictionary: Option<PathBuf>,
    /// Count lemmas instead of forms.
    pub lemmas: bool,
    /// Take CoNLL-U's XPOS instead of its UPOS.
    pub xpos: bool,
    pub columns: Option<Columns>,
    /// The column of a table or the field of a JSON record that holds its text, if that is not plain.
    pub text_field: Option<String>,
    /// A table of fields, whose column `document` has the names of documents or of their files.
    pub metadata: Option<PathBuf>,
    /// That of the table. A byte order mark overrides it.
    pub metadata_encoding: Encoding,
    /// Patterns of the names or paths to leave out.
    pub exclude: Vec<String>,
    /// Pass over malformed lines, overlong tokens, and documents that cannot be read.
    pub skip_errors: bool,
}
