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

/// The forms in `gave up (16), give … up (10)`, or in `gave up, given up`. Only counts tell a comma that parts two
/// forms from one that is a word.
pub(super) fn forms(text: &str) -> Vec<Unit> {
    let is_count = |item: &str| {
        let digits = item.trim_end_matches(',').strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        digits.is_some_and(|digits| digits.parse::<u64>().is_ok())
    };
    let items: Vec<&str> = text.split(' ').collect();
    let mut forms: Vec<Unit> = match items.iter().any(|item| is_count(item)) {
        true => items.split(|item| is_count(item)).map(|items| Unit::parse(&items.join(" "))).collect(),
        false => text.split([',', ';']).map(Unit::parse).collect(),
    };
    forms.retain(|form| form.words().any(|word| word.is_some()));
    forms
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
            category: None,
            forms: Vec::new(),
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
            Field::Category => self.category = (!text.is_empty()).then(|| text.to_owned()),
            Field::Forms => self.forms = forms(text),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn checked(mut self) -> Result<Self, String> {
        if self.unit.words().all(|word| word.is_none()) {
            return Err("the row has no unit; write at least one word, or delete the row".into());
        }
        // A reviewer who edits a unit leaves its old tags, spelling and forms behind.
        if !self.spelling.is_empty() && self.spelling.words().count() != self.unit.words().count() {
            self.forms.clear();
        }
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
    fn forms_are_parted_by_their_counts_or_else_by_commas() {
        let read = |text| forms(text).iter().map(Unit::to_string).collect::<Vec<_>>();
        assert_eq!(read("gave up (16), give … up (10)"), ["gave up", "give … up"]);
        assert_eq!(read("yes , sir (3), a _ ( b ) (2)"), ["yes , sir", "a _ ( b )"]);
        assert_eq!(read("gave up, given up;"), ["gave up", "given up"]);
        assert!(read("").is_empty());
    }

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
