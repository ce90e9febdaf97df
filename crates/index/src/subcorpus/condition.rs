//! A condition on a field, as a user writes it.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use mwu_runtime::{Error, Result};
use serde::{Deserialize, Serialize};

use super::point::Point;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Operator {
    Is,
    IsNot,
    Below,
    AtMost,
    Above,
    AtLeast,
}

impl Operator {
    /// A sign comes before any that it starts with.
    const SIGNS: [(&str, Self); 7] = [
        ("!=", Self::IsNot),
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Is),
        ("=", Self::Is),
        ("<", Self::Below),
        (">", Self::Above),
    ];

    pub fn compares(self) -> bool {
        !matches!(self, Self::Is | Self::IsNot)
    }

    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Is => order.is_eq(),
            Self::IsNot => order.is_ne(),
            Self::Below => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Above => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

/// What a field of a document must be: `genre=news`, `genre=news|blog`, `genre!=news`, or for numbers and ISO dates
/// `year<1900`, `<=`, `>` and `>=`. It is made by [`str::parse`].
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub(super) field: String,
    pub(super) operator: Operator,
    pub(super) value: String,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sign_at = |(at, _)| {
            let (sign, operator) =
                Operator::SIGNS.into_iter().find(|(sign, _)| text[at..].starts_with(sign))?;
            Some((text[..at].trim(), operator, text[at + sign.len()..].trim()))
        };
        match text.char_indices().find_map(sign_at) {
            None | Some(("", ..)) => {
                Err(Error::usage("write a condition such as genre=news, genre!=news|blog or year>=1900"))
            }
            Some((_, operator, value)) if operator.compares() && Point::parse(value).is_none() => {
                Err(Error::usage(format!("{value:?} is neither a number nor a date such as 1999-12-31")))
            }
            Some((field, operator, value)) => Ok(Self { field: field.into(), operator, value: value.into() }),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (sign, _) =
            Operator::SIGNS.iter().rfind(|(_, own)| *own == self.operator).expect("each has a sign");
        write!(formatter, "{}{sign}{}", self.field, self.value)
    }
}
