//! A condition on a field, as a user writes it, and the order of values.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use mwu_runtime::bytes::descending;
use mwu_runtime::{Error, Result};
use serde::{Deserialize, Serialize};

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

/// A number, or the parts of a date from its year down to its second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Point(Vec<f64>);

impl Point {
    /// A date must start with its year, since `03/04/2020` has two meanings. Its time zone is passed over.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(number) = text.parse().ok().filter(|number: &f64| number.is_finite()) {
            return Some(Self(vec![number]));
        }
        let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, ""));
        let date: Vec<&str> = date.split(['-', '/', '.']).collect();
        let time = time.split(['+', '-', 'Z', '.', ' ']).next().unwrap_or_default().split_terminator(':');
        let is_date =
            date[0].len() == 4 && (date.len() == 3 || (date.len() == 2 && time.clone().next().is_none()));
        let part =
            |(text, most): (&str, u16)| text.parse().ok().filter(|&part: &u16| part <= most).map(f64::from);
        let parts = date.into_iter().chain(time).zip([9999, 12, 31, 24, 59, 60]).map(part);
        parts.collect::<Option<_>>().filter(|_| is_date).map(Self)
    }

    /// Only the parts that both have are compared, so every day of 2020 equals `2020`.
    pub fn compare(&self, other: &Self) -> Ordering {
        let orders = self.0.iter().zip(&other.0).map(|(own, other)| (own + 0.0).total_cmp(&(other + 0.0)));
        orders.fold(Ordering::Equal, Ordering::then)
    }

    /// Whether `other` is this point, or a time within it.
    pub fn holds(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }
}

/// Bytes that put numbers and dates in their order, then other values in that of their text, and last the empty one.
/// The value must follow them.
pub fn natural_key(value: &str) -> Vec<u8> {
    let Some(Point(parts)) = Point::parse(value) else { return vec![2 + u8::from(value.is_empty())] };
    let parts = parts.into_iter().flat_map(|part| [1].into_iter().chain((!descending(part)).to_be_bytes()));
    parts.chain([0]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_only_where_they_have_one_meaning() {
        for text in ["2020-03-04", "2020/3/4", "2020.03.04"] {
            assert_eq!(Point::parse(text), Some(Point(vec![2020.0, 3.0, 4.0])), "{text}");
        }
        for text in ["2020-03-04T05:06", "2020-03-04 05:06+02:00", "2020-03-04T05:06-08:00"] {
            assert_eq!(Point::parse(text), Some(Point(vec![2020.0, 3.0, 4.0, 5.0, 6.0])), "{text}");
        }
        for text in ["03/04/2020", "1850-1860", "c. 1850", "1850 or so", "3,5", "inf", "NaN", ""] {
            assert_eq!(Point::parse(text), None, "{text}");
        }
    }

    #[test]
    fn values_sort_as_a_reader_expects() {
        let values = ["-3", "9", "10", "1999", "1999-2", "1999-11-05", "2000", "a", "b", ""];
        assert!(values.is_sorted_by_key(|value| (natural_key(value), *value)));
    }
}
