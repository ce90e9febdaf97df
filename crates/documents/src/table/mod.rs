//! Tables, in which a row is a document.

pub(crate) mod delimited;
pub(crate) mod parquet;

use crate::prose::is_unspaced;
use crate::{Error, Result, Sink};

/// The first rows, which say which column holds the text. There are fewer if they have this many bytes.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;

/// A column is prose if its cells have this many words on average.
const PROSE_WORDS: usize = 5;
/// A longer cell is no field, and is not passed on.
const MAX_FIELD: usize = 256;

/// About how many words a cell has, up to a number that is plenty.
fn words(cell: &str) -> usize {
    let cell = &cell[..cell.floor_char_boundary(400)];
    let spaced = cell.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
    spaced.max(cell.chars().filter(|&c| is_unspaced(c) || ('\u{e00}'..'\u{1100}').contains(&c)).count() / 2)
}

/// The column that holds the text: the `wanted` one, the one called `text`, the only one of prose in `rows`, or else
/// the only one with words.
pub fn text_column(names: &[String], rows: &[Vec<String>], wanted: Option<&str>) -> Result<usize> {
    let name = wanted.unwrap_or("text");
    let exact = names.iter().position(|known| known == name);
    if let Some(column) = exact.or_else(|| names.iter().position(|known| known.eq_ignore_ascii_case(name))) {
        return Ok(column);
    }
    let with_words = |least: usize| -> Vec<usize> {
        let is_candidate = |&column: &usize| {
            let cells = rows.iter().filter_map(|row| row.get(column)).filter(|cell| !cell.is_empty());
            cells.clone().map(|cell| words(cell)).sum::<usize>() >= least * cells.count().max(1)
        };
        (0..names.len()).filter(is_candidate).collect()
    };
    let has_own_use = |&column: &usize| names[column].eq_ignore_ascii_case("id");
    let mut candidates = [with_words(PROSE_WORDS), with_words(1)].into_iter().map(|mut columns| {
        columns.retain(|column| !has_own_use(column) && wanted.is_none());
        columns
    });
    match &candidates.find(|columns| !columns.is_empty()).unwrap_or_default()[..] {
        [only] => Ok(*only),
        [] => Err(Error::TextColumn(names.to_vec())),
        several => Err(Error::TextColumn(several.iter().map(|&column| names[column].clone()).collect())),
    }
}

/// What each column is for.
struct Columns {
    names: Vec<String>,
    text: usize,
    id: Option<usize>,
}

impl Columns {
    fn new(names: Vec<String>, sample: &[Vec<String>], wanted: Option<&str>) -> Result<Self> {
        let text = text_column(&names, sample, wanted)?;
        let id = names.iter().position(|name| name.eq_ignore_ascii_case("id")).filter(|&id| id != text);
        Ok(Self { names, text, id })
    }

    fn write<'a>(&self, row: impl Iterator<Item = &'a str>, sink: &mut dyn Sink) -> Result<()> {
        let (mut name, mut text, mut fields) = ("", "", Vec::new());
        for (column, (field, cell)) in self.names.iter().zip(row).enumerate() {
            match column {
                _ if column == self.text => text = cell,
                _ if Some(column) == self.id => name = cell,
                _ if cell.len() <= MAX_FIELD => fields.push((field.as_str(), cell.trim())),
                _ => {}
            }
        }
        sink.document(name, &fields)?;
        sink.text(text)
    }
}

/// Takes the rows that tell the columns apart.
fn take_sample(mut next: impl FnMut() -> Result<Option<Vec<String>>>) -> Result<Vec<Vec<String>>> {
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE_ROWS
        && bytes < SAMPLE_BYTES
        && let Some(row) = next()?
    {
        bytes += row.iter().map(|cell| cell.len() + size_of::<String>()).sum::<usize>();
        sample.push(row);
    }
    Ok(sample)
}
