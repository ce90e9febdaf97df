//! CoNLL-U, and CoNLL-U Plus with its own columns.

use super::lines;
use crate::block::Output;
use crate::{Result, Sink};

pub(crate) const COLUMNS: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";

pub(crate) struct Layout {
    pub names: String,
    count: usize,
    /// The columns of the ID, the form, the lemma, the wanted tag and the other tag.
    places: [Option<usize>; 5],
    pub is_tagged: bool,
    pub has_lemmas: bool,
}

fn comment<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    line.strip_prefix('#')?
        .trim_start()
        .strip_prefix(key)
        .filter(|rest| !rest.starts_with(char::is_alphanumeric))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether most lines of `sample` have an ID and ten columns, or it names its columns.
pub(crate) fn is_likely(sample: &str) -> bool {
    let rows: Vec<&str> =
        lines(sample).filter(|line| !line.is_empty() && !line.starts_with('#')).take(100).collect();
    let is_row = |row: &&&str| row.starts_with(|c: char| c.is_ascii_digit()) && row.split('\t').count() == 10;
    2 * rows.iter().filter(is_row).count() > rows.len()
        || lines(sample).take(20).any(|line| comment(line, "global.columns").is_some())
}

impl Layout {
    pub fn new(sample: &str, xpos: bool) -> Result<Self, String> {
        let named = lines(sample).take(20).find_map(|line| comment(line, "global.columns"));
        let names: Vec<&str> =
            named.map_or(COLUMNS, |names| names.trim_start_matches([' ', '='])).split_whitespace().collect();
        let [wanted, other] = if xpos { ["XPOS", "UPOS"] } else { ["UPOS", "XPOS"] };
        let places = ["ID", "FORM", "LEMMA", wanted, other]
            .map(|name| names.iter().position(|known| known.eq_ignore_ascii_case(name)));
        places[1].ok_or("its `# global.columns` has no FORM; mend that line")?;
        let mut layout =
            Self { names: names.join(" "), count: names.len(), places, is_tagged: false, has_lemmas: false };
        for line in lines(sample).filter(|line| !line.starts_with('#')).take(2000) {
            if let Ok([_, _, lemma, tag]) = layout.fields(line) {
                (layout.is_tagged, layout.has_lemmas) =
                    (layout.is_tagged || !tag.is_empty(), layout.has_lemmas || !lemma.is_empty());
            }
        }
        Ok(layout)
    }

    /// The ID, form, lemma and tag of a line, or its number of columns if that is wrong.
    fn fields<'a>(&self, line: &'a str) -> Result<[&'a str; 4], usize> {
        let (mut fields, mut count) = (["1", "", "", "", ""], 0);
        for (column, field) in line.split('\t').enumerate() {
            if let Some(role) = self.places.iter().position(|&place| place == Some(column)) {
                fields[role] = if field == "_" && role >= 2 { "" } else { field.trim_matches(' ') };
            }
            // Spreadsheets and editors leave empty columns at the end.
            count = if column < self.count || !field.is_empty() { column + 1 } else { count };
        }
        let [id, form, lemma, wanted, other] = fields;
        if count == self.count {
            Ok([id, form, lemma, if wanted.is_empty() { other } else { wanted }])
        } else {
            Err(count)
        }
    }
}

pub(super) fn parse(text: &str, layout: &Layout, output: &mut Output<impl Sink>) -> Result<()> {
    for line in lines(text) {
        if line.trim_start().is_empty() {
            output.sink.end_sentence();
        } else if let Some(rest) = comment(line, "newdoc") {
            output.document(rest.split_once('=').map(|(_, name)| name));
        } else if !line.starts_with('#') {
            match layout.fields(line) {
                Err(count) => output.malformed(
                    line,
                    format!("expected {} columns between tabs, found {count}", layout.count),
                )?,
                Ok([_, "", ..]) => output.malformed(line, "the form is empty")?,
                Ok([id, form, lemma, tag]) if is_number(id) => output.token(form, lemma, tag, line)?,
                Ok([id, ..])
                    if id
                        .split_once(['-', '.'])
                        .is_some_and(|(from, to)| is_number(from) && is_number(to)) => {}
                Ok(_) => output.malformed(line, "the ID is not a number")?,
            }
        }
    }
    Ok(())
}
