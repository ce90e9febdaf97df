//! What the cells of a row mean, in any format. An error is a problem with its remedy, but no place.

use mwu_values::Unit;

use super::headings::Field;
use crate::{Decision, Entry};

/// A whole number, which a spreadsheet may have given decimals (`12,00`), groups (`1.234`) or an exponent.
pub(super) fn count(text: &str) -> Result<u64, String> {
    if let Ok(count) = text.parse() {
        return Ok(count);
    }
    if text.contains("E+")
        && let Ok(count) = text.replace(',', ".").parse::<f64>()
        && count >= 0.0
        && count.fract() == 0.0
    {
        return Ok(count as u64);
    }
    let whole = match text.rsplit_once(['.', ',']) {
        Some((before, "000")) if before.len() <= 3 => {
            return Err(format!(
                "the frequency {text} could be {before} or {before}000; save it without separators"
            ));
        }
        Some((before, after)) if after.len() != 3 && after.bytes().all(|byte| byte == b'0') => before,
        _ => text,
    };
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = !groups[0].is_empty()
        && groups[1..].iter().all(|group| group.len() == 3 && groups[0].len() <= 3 && groups[0] != "0");
    let count = groups.concat().parse().ok().filter(|_| is_grouped);
    count.ok_or_else(|| format!("{} is no frequency; write a whole number, or leave it empty", excerpt(text)))
}

/// The start of `text` in quotes, short enough for a message of one line.
pub(super) fn excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(60);
    format!("{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

impl Entry {
    pub(super) fn blank() -> Self {
        Self {
            unit: Unit::default(),
            tags: Unit::default(),
            spelling: Unit::default(),
            freq: None,
            kind: None,
            decision: Decision::Accepted,
            is_new: false,
        }
    }

    /// Takes a cell that describes the unit. Decisions are for [`Review`](super::review::Review).
    pub(super) fn set(&mut self, field: Field, text: &str) -> Result<(), String> {
        let text = text.trim();
        match field {
            Field::Unit if matches!(text, "#NAME?" | "#REF!" | "#VALUE!" | "#ERROR!") => {
                return Err(format!("a spreadsheet ran this unit as a formula and left {text}; retype it"));
            }
            Field::Unit => self.unit = Unit::parse(text),
            Field::Tags => self.tags = Unit::parse(text),
            Field::Spelling => self.spelling = Unit::parse(text),
            Field::Freq => self.freq = (!text.is_empty()).then(|| count(text)).transpose()?,
            Field::Kind => self.kind = (!text.is_empty()).then(|| text.to_owned()),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn checked(mut self) -> Result<Self, String> {
        if self.unit.words().all(|word| word.is_none()) {
            return Err("the row has no unit; write at least one word, or delete the row".into());
        }
        // A reviewer who edits a unit leaves its old tags and spelling behind.
        for part in [&mut self.tags, &mut self.spelling] {
            if part.words().count() != self.unit.words().count() {
                *part = Unit::default();
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_in_any_locale_or_refused() {
        for text in
            ["1234", "1,234", "1.234", "1 234", "1'234", "1234.0", "1,234E+03", "1.234,00", "1,234.00"]
        {
            assert_eq!(count(text), Ok(1234), "{text}");
        }
        assert_eq!(count("2.000.000"), Ok(2_000_000));
        for text in ["1.5", "0.123", "-3", "many", "12,34", "1234.567", ".", "2.000", "2,000"] {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
