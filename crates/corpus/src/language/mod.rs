//! The language of a corpus: its names, and how it is told from text.

mod tell;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use self::tell::{Verdict, is_foreign, tell};

/// A line for each language that can be told: its code of two letters, those of three, and its English names.
const NAMES: &str = include_str!("names.txt");

/// The code of a language, without a region or a script. One that is not known keeps the name that it was given.
///
/// ```
/// let language: mwu_corpus::Language = "French".parse().unwrap();
/// assert_eq!((language.code(), language.name()), ("fr", "French"));
/// assert_eq!("fr-CA".parse(), Ok(language));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Language([u8; 24]);

/// All that a language goes by, with its code first.
fn names_of(name: &str) -> Option<impl Iterator<Item = &'static str>> {
    let line = NAMES.lines().find(|line| line.split(' ').any(|known| known.eq_ignore_ascii_case(name)))?;
    Some(line.split(' '))
}

impl Language {
    /// Segmented and tagged by jieba.
    pub const CHINESE: Self = Self::of("zh");
    pub(crate) const ENGLISH: Self = Self::of("en");
    pub(crate) const JAPANESE: Self = Self::of("ja");
    /// Split at spaces and punctuation, and by dictionary in scripts that have no spaces.
    pub const UNDETERMINED: Self = Self::of("und");

    const fn of(code: &str) -> Self {
        let mut letters = [0; 24];
        letters.split_at_mut(code.len()).0.copy_from_slice(code.as_bytes());
        Self(letters)
    }

    /// Its code: that of two letters, where it is known.
    pub fn code(&self) -> &str {
        let len = self.0.iter().take_while(|&&letter| letter != 0).count();
        std::str::from_utf8(&self.0[..len]).expect("a code is ASCII")
    }

    /// Its English name, or else its code.
    pub fn name(&self) -> &str {
        let name = names_of(self.code())
            .and_then(|mut names| names.find(|name| name.starts_with(char::is_uppercase)));
        name.unwrap_or(self.code())
    }
}

impl Default for Language {
    fn default() -> Self {
        Self::UNDETERMINED
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code())
    }
}

impl FromStr for Language {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let is_name = (2..=size_of::<Self>()).contains(&name.len())
            && name != "cn"
            && name.bytes().all(|byte| byte.is_ascii_alphabetic());
        if !is_name {
            return Err("use a language code such as en, de, ja or zh, or an English name".into());
        }
        Ok(Self::of(names_of(&name).and_then(|mut names| names.next()).unwrap_or(&name)))
    }
}

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(code: String) -> Result<Self, String> {
        code.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.code().to_owned()
    }
}
