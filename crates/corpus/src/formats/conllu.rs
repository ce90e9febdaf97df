//! CoNLL-U, and CoNLL-U Plus with its own columns.

use super::{lines, lines_at};
use crate::output::Output;
use crate::{Field, Result, Sink, Span, Token};

pub(crate) const COLUMNS: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC";

/// What is read of a line. An absent lemma or tag is empty.
struct Row<'a> {
    id: &'a str,
    form: &'a str,
    lemma: &'a str,
    tag: &'a str,
    misc: &'a str,
}

#[derive(Clone)]
pub(crate) struct ConlluLayout {
    pub names: String,
    /// For each column, its place among the ID, the form, the lemma, the wanted tag, the other tag and MISC.
    roles: Vec<Option<usize>>,
    pub is_tagged: bool,
    pub has_lemmas: bool,
    /// A file that never says `SpaceAfter=No` has lost its spacing.
    knows_spacing: bool,
}

fn comment<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    line.strip_prefix('#')?
        .trim_start()
        .strip_prefix(key)
        .filter(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// The `# meta::NAME = VALUE` among the comments with which `lines` start, up to the next document.
pub(crate) fn fields<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Field<'a>> {
    let comments = lines.take_while(|line| line.starts_with('#') && comment(line, "newdoc").is_none());
    let pairs = comments.filter_map(|line| line[1..].trim_start().strip_prefix("meta::")?.split_once('='));
    pairs.filter_map(|(name, value)| Field::new(name.trim(), value.trim())).collect()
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

impl ConlluLayout {
    pub fn new(sample: &str, xpos: bool) -> Result<Self, String> {
        let named = lines(sample).take(20).find_map(|line| comment(line, "global.columns"));
        let names: Vec<&str> =
            named.map_or(COLUMNS, |names| names.trim_start_matches([' ', '='])).split_whitespace().collect();
        let [wanted, other] = if xpos { ["XPOS", "UPOS"] } else { ["UPOS", "XPOS"] };
        let places = ["ID", "FORM", "LEMMA", wanted, other, "MISC"]
            .map(|name| names.iter().position(|known| known.eq_ignore_ascii_case(name)));
        places[1].ok_or("its `# global.columns` has no FORM; mend that line")?;
        let roles =
            (0..names.len()).map(|column| places.iter().position(|&place| place == Some(column))).collect();
        let knows_spacing = places[5].is_some() && sample.contains("SpaceAfter=No");
        let mut layout =
            Self { names: names.join(" "), roles, is_tagged: false, has_lemmas: false, knows_spacing };
        for line in lines(sample).filter(|line| !line.starts_with('#')).take(2000) {
            if let Ok(Row { lemma, tag, .. }) = layout.row(line) {
                (layout.is_tagged, layout.has_lemmas) =
                    (layout.is_tagged || !tag.is_empty(), layout.has_lemmas || !lemma.is_empty());
            }
        }
        Ok(layout)
    }

    /// The error is the line's number of columns, if that is wrong.
    fn row<'a>(&self, line: &'a str) -> Result<Row<'a>, usize> {
        let (mut fields, mut count) = (["1", "", "", "", "", ""], 0);
        for (column, field) in line.split('\t').enumerate() {
            if let Some(&Some(role)) = self.roles.get(column) {
                fields[role] = if field == "_" && role >= 2 { "" } else { field.trim_matches(' ') };
            }
            // Spreadsheets and editors leave empty columns at the end.
            count = if column < self.roles.len() || !field.is_empty() { column + 1 } else { count };
        }
        let [id, form, lemma, wanted, other, misc] = fields;
        if count == self.roles.len() {
            Ok(Row { id, form, lemma, tag: if wanted.is_empty() { other } else { wanted }, misc })
        } else {
            Err(count)
        }
    }
}

/// Follows `SpaceAfter=No`, which a token of several words carries on its own line and not on theirs.
#[derive(Default)]
struct Spacing<'a> {
    is_glued: bool,
    /// The words that are still to come of such a token, and whether the next token is glued to it.
    words_left: u64,
    glues_next: bool,
    /// What its words have not yet spelled of it, unless one of them was no part of its spelling.
    unspelled: Option<&'a str>,
    is_inside: bool,
}

impl Spacing<'_> {
    fn glues(row: &Row) -> bool {
        row.misc.len() >= "SpaceAfter=No".len() && row.misc.contains("SpaceAfter=No")
    }

    /// Whether a space stands before the word of `row`. The words of `du`, `de` and `le`, were never written.
    fn space_before(&mut self, row: &Row) -> Option<bool> {
        let glues_next = if self.words_left == 0 { Self::glues(row) } else { self.glues_next };
        self.words_left = self.words_left.saturating_sub(1);
        self.unspelled = self.unspelled.and_then(|rest| rest.strip_prefix(row.form));
        let is_glued = std::mem::replace(&mut self.is_glued, glues_next);
        match std::mem::replace(&mut self.is_inside, self.words_left > 0) {
            true => self.unspelled.map(|_| false),
            false => Some(!is_glued),
        }
    }
}

pub(super) fn parse(text: &str, layout: &ConlluLayout, output: &mut Output<impl Sink>) -> Result<()> {
    let (mut lines, mut spacing) = (lines_at(text), Spacing::default());

    while let Some((at, line)) = lines.next() {
        if line.trim_start().is_empty() {
            spacing = Spacing::default();
            output.end_sentence()?;
        } else if let Some(rest) = comment(line, "newdoc") {
            output.document(
                rest.split_once('=').map(|(_, name)| name),
                &fields(lines.clone().map(|(_, line)| line)),
            )?;
        } else if !line.starts_with('#') {
            match layout.row(line) {
                Err(count) => output.malformed(
                    at,
                    format!("expected {} columns between tabs, found {count}", layout.roles.len()),
                )?,
                Ok(Row { form: "", .. }) => output.malformed(at, "the form is empty")?,
                Ok(row @ Row { id, form, lemma, tag, .. }) if is_number(id) => {
                    let space_before = layout.knows_spacing.then(|| spacing.space_before(&row)).flatten();
                    output.token(Token { form, lemma, tag, span: Span::of(line, at), space_before })?
                }
                Ok(row) => {
                    match row.id.split_once(['-', '.']).filter(|(from, to)| is_number(from) && is_number(to))
                    {
                        Some((from, to)) if row.id.contains('-') => {
                            let [from, to] =
                                [from, to].map(|number| number.parse::<u32>().map_or(0, u64::from));
                            (spacing.words_left, spacing.glues_next) =
                                ((to + 1).saturating_sub(from), Spacing::glues(&row));
                            spacing.unspelled = Some(row.form);
                        }
                        Some(_) => {}
                        None => output.malformed(at, "the ID is not a number")?,
                    }
                }
            }
        }
    }
    Ok(())
}
