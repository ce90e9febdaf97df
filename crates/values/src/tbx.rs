//! A list of units as TBX-Basic: version 2 (ISO 30042:2008), or version 3 (ISO 30042:2019) in the DCA style.

use std::sync::Arc;

use mwu_runtime::Result;

use crate::cells::{printable, put_plain};
use crate::script::is_unspaced;
use crate::{Unit, Value};

/// Takes a unit and the tokens that spell it. Says of each token whether the corpus has a space before it, if it knows.
pub type Spacing = Arc<dyn Fn(Unit<&str>, &[&str]) -> Result<Vec<Option<bool>>> + Send + Sync>;

/// What TBX must know of a list beside its rows.
#[derive(Clone)]
pub struct Terms {
    /// A BCP 47 tag.
    pub language: String,
    /// Whether units are lemmas. They are the better term for a verb, and the commonest spelling for the rest.
    pub are_lemmas: bool,
    /// Nothing, if the index does not know the corpus's spaces.
    pub spacing: Option<Spacing>,
}

pub(super) struct Tbx {
    pub terms: Terms,
    entries: u64,
    is_version_3: bool,
}

/// XML has no way to write most control characters, so they become visible escapes.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}

impl Terms {
    /// The `spelling` of a unit as it is written, with an ellipsis for a gap. Where the corpus does not say, there are no
    /// spaces in scripts that have none. Korean has them, also around words in Chinese characters.
    fn term(&self, unit: Unit<&str>, spelling: Unit<&str>) -> Result<String> {
        let words: Vec<_> = spelling.words().collect();
        let tokens: Vec<&str> = words.iter().map(|word| word.as_deref().unwrap_or("…")).collect();
        let letters = || words.iter().flatten().flat_map(|word| word.chars());
        let is_korean = self.language.split('-').next().is_some_and(|code| code.eq_ignore_ascii_case("ko"))
            || letters().any(|c| ('\u{ac00}'..='\u{d7a3}').contains(&c));
        // Most terms are plain words of one kind of script, and need no look at the corpus.
        let is_plain = letters().all(is_unspaced) || letters().all(|c| c.is_alphabetic() && !is_unspaced(c));
        let spaces = match &self.spacing {
            Some(spacing) if !is_plain => spacing(unit, &tokens)?,
            _ => vec![None; tokens.len()],
        };
        Ok(tokens.iter().zip(spaces).fold(String::new(), |mut term, (token, has_space)| {
            let guess = is_korean || !(term.ends_with(is_unspaced) || token.starts_with(is_unspaced));
            term.extend((!term.is_empty() && has_space.unwrap_or(guess)).then_some(' '));
            term + token
        }))
    }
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
    pub fn new(is_version_3: bool) -> Self {
        Self {
            terms: Terms { language: "und".into(), are_lemmas: false, spacing: None },
            entries: 0,
            is_version_3,
        }
    }

    pub fn header(&self, out: &mut Vec<u8>) {
        let (language, version) = (escaped(&self.terms.language), env!("CARGO_PKG_VERSION"));
        let (root, attributes, encoding) = match self.is_version_3 {
            true => ("tbx", r#"xmlns="urn:iso:std:iso:30042:ed-2" type="TBX-Basic" style="dca""#, ""),
            false => (
                "martif",
                r#"type="TBX-Basic""#,
                "\n    <encodingDesc><p type=\"XCSURI\">TBXBasicXCSV02.xcs</p></encodingDesc>",
            ),
        };
        out.extend(
            format!(
                r#"<?xml version="1.0" encoding="UTF-8"?>
<{root} {attributes} xml:lang="{language}">
  <{root}Header>
    <fileDesc>
      <sourceDesc><p>Multiword units found by mwu-index {version}</p></sourceDesc>
    </fileDesc>{encoding}
  </{root}Header>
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
    ) -> Result<()> {
        let (mut listed, mut tokens, mut kind, mut note) =
            (Unit::default(), Unit::default(), None, Vec::new());
        let mut acronym = None;
        for (column, value) in columns.iter().zip(values) {
            match (column.as_str(), value) {
                ("unit", Value::Unit(unit)) => (listed, tokens) = (unit, unit),
                ("spelling", Value::Unit(unit)) if !(self.terms.are_lemmas && kind == Some("verb")) => {
                    tokens = unit
                }
                ("acronym", Value::Text(text)) => acronym = Some(escaped(text)),
                (_, Value::Empty | Value::Unit(Unit(""))) => {}
                (name, value) => {
                    if let ("kind", Value::Text(text)) = (name, value) {
                        kind = Some(part_of_speech(text));
                    }
                    note.extend([if note.is_empty() { "" } else { "; " }, name, ": "].concat().bytes());
                    put_plain(value, false, &mut note);
                }
            }
        }

        out.extend(if self.entries == 0 { "    <body>\n" } else { "" }.bytes());
        self.entries += 1;
        let (id, language, term) =
            (self.entries, escaped(&self.terms.language), escaped(&self.terms.term(listed, tokens)?));
        let [entry, section, group] = if self.is_version_3 {
            ["conceptEntry", "langSec", "termSec"]
        } else {
            ["termEntry", "langSet", "tig"]
        };
        let term_note = |name, value| format!("\n            <termNote type=\"{name}\">{value}</termNote>");
        let kind = kind.map(|kind| term_note("partOfSpeech", kind)).unwrap_or_default();
        // An acronym is a second term of the same concept, and each of the two says which it is.
        let (full, short) = acronym.map_or_else(Default::default, |acronym| {
            let notes = kind.clone() + &term_note("termType", "acronym");
            let short = format!(
                "\n          <{group}>\n            <term>{acronym}</term>{notes}\n          </{group}>"
            );
            (term_note("termType", "fullForm"), short)
        });
        let note = escaped(&String::from_utf8_lossy(&note));
        out.extend(
            format!(
                r#"      <{entry} id="unit-{id}">
        <{section} xml:lang="{language}">
          <{group}>
            <term>{term}</term>{kind}{full}
            <note>{note}</note>
          </{group}>{short}
        </{section}>
      </{entry}>
"#
            )
            .bytes(),
        );
        Ok(())
    }

    pub fn finish(&self, out: &mut Vec<u8>) {
        let body = match (self.entries, self.is_version_3) {
            (1.., _) => "    </body>\n",
            // Version 3 forbids an empty body, and the tools that read version 2 fail without one.
            (0, true) => "",
            (0, false) => "    <body/>\n",
        };
        let root = if self.is_version_3 { "tbx" } else { "martif" };
        out.extend(format!("{body}  </text>\n</{root}>\n").bytes());
    }
}
