//! A list of units as TBX-Basic version 3 (ISO 30042:2019), in the DCA style.

use mwu_corpus::is_unspaced;
use mwu_selector::Value;

use super::cells::{printable, put_plain};

pub(super) struct Tbx {
    /// A BCP 47 tag.
    pub language: String,
    /// Whether units are lemmas. They are the better term for a verb, and the commonest spelling for the rest.
    pub has_lemmas: bool,
    pub entries: u64,
}

/// XML has no way to write most control characters, so they become visible escapes.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

/// Tokens as they are written: with an ellipsis for a gap, and no spaces in scripts that have none.
fn term(tokens: &str) -> String {
    tokens.split('\t').fold(String::new(), |mut term, token| {
        let token = match token {
            "_" => "…",
            "\\_" => "_",
            token => token,
        };
        let is_joined = term.is_empty() || term.ends_with(is_unspaced) || token.starts_with(is_unspaced);
        term.extend((!is_joined).then_some(' '));
        term + token
    })
}

fn part_of_speech(kind: &str) -> &'static str {
    match kind {
        "name" | "compound" => "noun",
        "verbal" => "verb",
        "adjectival" => "adjective",
        "adverbial" => "adverb",
        _ => "other",
    }
}

impl Tbx {
    pub fn header(&self, out: &mut Vec<u8>) {
        let (language, version) = (escaped(&self.language), env!("CARGO_PKG_VERSION"));
        out.extend(
            format!(
                r#"<?xml version="1.0" encoding="UTF-8"?>
<tbx xmlns="urn:iso:std:iso:30042:ed-2" type="TBX-Basic" style="dca" xml:lang="{language}">
  <tbxHeader>
    <fileDesc>
      <sourceDesc><p>Multiword units found by mwu-index {version}</p></sourceDesc>
    </fileDesc>
  </tbxHeader>
  <text>
"#
            )
            .bytes(),
        );
    }

    pub fn row<'a>(
        &mut self,
        columns: &[String],
        values: impl Iterator<Item = Value<'a>>,
        out: &mut Vec<u8>,
    ) {
        let (mut tokens, mut kind, mut note) = ("", None, Vec::new());
        for (column, value) in columns.iter().zip(values) {
            match (column.as_str(), value) {
                ("unit", Value::Tokens(text)) => tokens = text,
                ("spelling", Value::Tokens(text)) if !(self.has_lemmas && kind == Some("verb")) => {
                    tokens = text
                }
                (_, Value::Empty | Value::Tokens("")) => {}
                (name, value) => {
                    if let ("kind", Value::Text(text)) = (name, value) {
                        kind = Some(part_of_speech(text));
                    }
                    note.extend([if note.is_empty() { "" } else { "; " }, name, ": "].concat().bytes());
                    put_plain(value, false, &mut note);
                }
            }
        }
        // A body may not be empty.
        out.extend(if self.entries == 0 { "    <body>\n" } else { "" }.bytes());
        self.entries += 1;
        let (id, language, term) = (self.entries, escaped(&self.language), escaped(&term(tokens)));
        let kind =
            kind.map(|kind| format!("\n            <termNote type=\"partOfSpeech\">{kind}</termNote>"));
        let (kind, note) = (kind.unwrap_or_default(), escaped(&String::from_utf8_lossy(&note)));
        out.extend(
            format!(
                r#"      <conceptEntry id="unit-{id}">
        <langSec xml:lang="{language}">
          <termSec>
            <term>{term}</term>{kind}
            <note>{note}</note>
          </termSec>
        </langSec>
      </conceptEntry>
"#
            )
            .bytes(),
        );
    }

    pub fn finish(&self, out: &mut Vec<u8>) {
        out.extend(
            [if self.entries > 0 { "    </body>\n" } else { "" }, "  </text>\n</tbx>\n"].concat().bytes(),
        );
    }
}
