use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How a file writes its tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A sentence a line, split at white space.
    Tokens,
    /// A sentence a line, of `word/TAG` or `word_TAG`.
    Tagged,
}

impl Format {
    pub const ALL: [(&str, Self); 2] = [("tokens", Self::Tokens), ("tagged", Self::Tagged)];
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::ALL.iter().find(|(_, format)| format == self).expect("all are listed").0)
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let names = || Self::ALL.map(|(name, _)| name).join(", ");
        known.map(|&(_, format)| format).ok_or_else(|| format!("the formats are auto, {}", names()))
    }
}

/// How to read the inputs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReadOptions {
    /// Without one, each file's name and first lines decide.
    pub format: Option<Format>,
}
