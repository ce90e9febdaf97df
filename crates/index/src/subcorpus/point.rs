//! Numbers and dates, as spreadsheets write them, and their order.

use std::cmp::Ordering;

use mwu_runtime::bytes::descending;
use serde::{Deserialize, Serialize};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A number, or the parts of a date from its year down to its second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Point(Vec<f64>);

/// A comma is a decimal point, or beside a dot parts thousands. In `1,800` it may be either.
fn number(text: &str) -> Option<f64> {
    let plain = match text.rsplit_once(',') {
        None => text.into(),
        Some((_, end)) if end.find('.') == Some(3) => text.replace(',', ""),
        Some((start, end)) if end.len() != 3 && !start.contains(['.', ',']) => text.replace(',', "."),
        Some(_) => return None,
    };
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The year, the month and any day.
fn date(text: &str) -> Option<Vec<u16>> {
    let parts: Vec<&str> = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty()).collect();
    let named = |part: &str| {
        (1..).zip(MONTHS).find(|(_, name)| part.len() >= 3 && name.starts_with(&part.to_lowercase()))
    };
    let month =
        |part: &str| named(part).map(|(number, _)| number).or(part.parse().ok()).filter(|&month| month <= 12);
    let day = |part: &str| part.parse().ok().filter(|&day| day <= 31);
    let year = |part: &str| part.parse().ok().filter(|_| part.len() == 4);
    match parts[..] {
        [first, second] if year(first).is_some() => Some(vec![year(first)?, month(second)?]),
        [first, second] => Some(vec![year(second)?, month(first)?]),
        [first, second, third] if year(first).is_some() => {
            Some(vec![year(first)?, month(second)?, day(third)?])
        }
        [first, second, third] => match [month(second).zip(day(first)), month(first).zip(day(second))] {
            // Only with dots does the day always come first.
            [Some(one), Some(other)] if one != other && !text.contains('.') => None,
            [one, other] => one.or(other).and_then(|(month, day)| Some(vec![year(third)?, month, day])),
        },
        _ => None,
    }
}

impl Point {
    /// Nothing for what has two meanings, as `03/04/2020` has. A time zone is passed over.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(number) = number(text) {
            return Some(Self(vec![number]));
        }
        let before_time = text.find(':').map_or(Some(text.len()), |colon| text[..colon].rfind(['T', ' ']))?;
        let (date, time) = (date(&text[..before_time])?, text.get(before_time + 1..).unwrap_or_default());
        let time = time.split(['+', '-', 'Z', '.']).next().unwrap_or_default().split_terminator(':');
        let time =
            time.map(|part| part.trim_end().parse().ok().filter(|&part| part <= 60 && date.len() == 3));
        let parts = date.iter().copied().map(Some).chain(time);
        parts.map(|part| part.map(f64::from)).collect::<Option<_>>().map(Self)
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

/// Whether a condition can compare a value.
pub fn is_number_or_date(value: &str) -> bool {
    Point::parse(value).is_some()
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
        for text in ["2020-03-04", "2020/3/4", "2020.03.04", "4.3.2020", "4 Mar 2020", "March 4, 2020"] {
            assert_eq!(Point::parse(text), Some(Point(vec![2020.0, 3.0, 4.0])), "{text}");
        }
        for text in ["2020-03-04T05:06", "2020-03-04 05:06+02:00", "2020-03-04T05:06-08:00"] {
            assert_eq!(Point::parse(text), Some(Point(vec![2020.0, 3.0, 4.0, 5.0, 6.0])), "{text}");
        }
        for text in [
            "03/04/2020",
            "1850-1860",
            "c. 1850",
            "1850 or so",
            "1,800",
            "1,2,3",
            "2020-03-04 05:06 PM",
            "inf",
            "NaN",
            "",
        ] {
            assert_eq!(Point::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_spelling_with_one_meaning_equals_the_plain_one() {
        for (text, plain) in
            [("20/8/2021", "2021-08-20"), ("8/20/2021", "2021-08-20"), ("1,800.5", "1800.5"), ("3,5", "3.5")]
        {
            assert!(Point::parse(text).is_some() && Point::parse(text) == Point::parse(plain), "{text}");
        }
    }

    #[test]
    fn values_sort_as_a_reader_expects() {
        let values = ["-3", "9", "10", "1999", "1999-2", "1999-11-05", "2000", "a", "b", ""];
        assert!(values.is_sorted_by_key(|value| (natural_key(value), *value)));
    }
}
