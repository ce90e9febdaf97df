//! The cells of a table, and their bytes while a row waits in a file.

use mwu_runtime::Result;
use mwu_runtime::bytes::{Put, Take};

use crate::Unit;

const EMPTY: u8 = 0;
const COUNT: u8 = 1;
const NUMBER: u8 = 2;
const TEXT: u8 = 3;
const UNIT: u8 = 4;
const TOKENS: u8 = 5;
const FLAG: u8 = 6;

/// A stretch of running text, with tabs between its tokens. Unlike a [`Unit`], it has no gaps and no escapes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tokens<'a>(pub &'a str);

impl<'a> Tokens<'a> {
    /// The tokens in order.
    pub fn iter(self) -> impl Iterator<Item = &'a str> {
        self.0.split_terminator('\t')
    }
}

/// One cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// The column has no meaning for this row.
    Empty,
    /// An exact number of things.
    Count(u64),
    /// A score or a share.
    Number(f64),
    /// A name, a word or a remark.
    Text(&'a str),
    /// A unit, its tags or its spelling.
    Unit(Unit<&'a str>),
    /// Tokens of the corpus.
    Tokens(Tokens<'a>),
    /// Yes or no.
    Flag(bool),
}

impl Value<'_> {
    /// Adds the cell to the bytes that [`Cells`] reads. Rows that are stored so sort by their first cells of text.
    /// No text may hold a NUL, and no token of a corpus does.
    #[inline]
    pub fn put(self, record: &mut Vec<u8>) {
        let (kind, text) = match self {
            Self::Empty => return record.push(EMPTY),
            Self::Flag(flag) => return record.extend([FLAG, flag.into()]),
            Self::Count(count) => {
                record.push(COUNT);
                return record.put_var(count);
            }
            Self::Number(number) => {
                record.push(NUMBER);
                return record.put_f64(number);
            }
            Self::Text(text) => (TEXT, text),
            Self::Unit(Unit(text)) => (UNIT, text),
            Self::Tokens(Tokens(text)) => (TOKENS, text),
        };
        record.push(kind);
        record.extend_from_slice(text.as_bytes());
        record.push(0);
    }

    /// A count or a number, as a number.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Count(count) => Some(count as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

impl From<Option<f64>> for Value<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }
}

/// The cells of one stored row.
#[derive(Clone, Debug)]
pub struct Cells<'a>(&'a [u8]);

impl<'a> Cells<'a> {
    /// From bytes that [`Value::put`] wrote.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The bytes of the cells that are yet to be read.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.0
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        let kind = *self.0.split_off_first()?;
        Some(match kind {
            EMPTY => Value::Empty,
            FLAG => Value::Flag(self.0.take_u8() == 1),
            COUNT => Value::Count(self.0.take_var()),
            NUMBER => Value::Number(self.0.take_f64()),
            _ => {
                let end = self.0.iter().position(|&byte| byte == 0).expect("text is terminated");
                let text = str::from_utf8(&self.0[..end]).expect("it was text when written");
                self.0 = &self.0[end + 1..];
                match kind {
                    TEXT => Value::Text(text),
                    UNIT => Value::Unit(Unit(text)),
                    _ => Value::Tokens(Tokens(text)),
                }
            }
        })
    }
}

/// Takes a table: the names of its columns, and then its rows.
pub trait RowSink {
    /// Comes once, before any row.
    fn header(&mut self, columns: &[impl AsRef<str>]) -> Result<()>;

    /// A row has a cell for each column.
    fn row<'a>(&mut self, cells: impl IntoIterator<Item = Value<'a>>) -> Result<()>;
}
