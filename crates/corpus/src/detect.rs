//! What a file's first lines say about its format.

use crate::formats::Dialect;
use crate::formats::spaced::{is_space, split_tag};
use crate::{Format, ReadOptions};

/// The separator that most items hold, and the share of items that hold it.
fn tag_separator(sample: &str) -> (u8, f64) {
    let items: Vec<&str> = sample.split(is_space).filter(|item| !item.is_empty()).take(100).collect();
    let count = |separator| items.iter().filter(|item| !split_tag(item, separator).1.is_empty()).count();
    let (tagged, separator) = (count(b'_'), b'_').max((count(b'/') + 1, b'/'));
    (separator, (tagged - usize::from(separator == b'/')) as f64 / items.len().max(1) as f64)
}

pub(crate) fn dialect(sample: &str, options: &ReadOptions) -> Result<Dialect, String> {
    let (separator, share) = tag_separator(sample);
    match options.format {
        Some(Format::Tokens) => Ok(Dialect::Tokens),
        Some(Format::Tagged) => Ok(Dialect::Tagged { separator }),
        None if share >= 0.75 => Ok(Dialect::Tagged { separator }),
        None if share < 0.4 => Ok(Dialect::Tokens),
        None => Err("only some tokens look tagged; use --format tagged or --format tokens".into()),
    }
}
