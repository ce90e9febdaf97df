//! What the letters of a token say of it, without a model.

use serde::{Deserialize, Serialize};

use crate::hash::mix;

/// A longer token is described by its start, and is its own lemma.
pub(crate) const MAX_WORD: usize = 64;

#[inline]
pub(crate) fn clipped(form: &str) -> &str {
    if form.len() <= MAX_WORD { form } else { &form[..form.floor_char_boundary(MAX_WORD)] }
}

/// Whether a token has neither a letter nor a digit.
pub(crate) fn is_mark(form: &str) -> bool {
    !form.chars().any(char::is_alphanumeric)
}

/// Whether a token ends in a word of a language, and not in a number, an address or a name such as `pg_class`.
pub(crate) fn may_inflect(folded: &str) -> bool {
    let mut last = folded.bytes().rev().take_while(|&byte| byte != b'-');
    last.all(|byte| byte.is_ascii_alphabetic() || byte == b'\'' || !byte.is_ascii())
}

/// The spelling by which a model knows a token: in lower case, with one kind each of quote, apostrophe and dash.
pub fn fold(form: &str) -> String {
    let mut folded = String::new();
    fold_into(form, &mut folded);
    folded
}

pub(crate) fn fold_into(form: &str, folded: &mut String) {
    let form = match form {
        "``" | "''" | ",," | "“" | "”" | "„" | "«" | "»" => "\"",
        "`" | "‘" => "'",
        "–" | "—" | "---" => "--",
        "…" => "...",
        form => form,
    };
    folded.clear();
    if form.is_ascii() {
        folded.push_str(form);
        return folded.make_ascii_lowercase();
    }
    folded.extend(form.to_lowercase().chars().map(|c| match c {
        '’' => '\'',
        '‐' | '‑' => '-',
        c => c,
    }));
}

/// Where a token has capitals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Case {
    #[default]
    Lower,
    Title,
    Upper,
    Mixed,
}

impl Case {
    pub const COUNT: usize = 4;

    pub fn of(form: &str) -> Self {
        if form.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            return Self::Lower;
        }
        match form.chars().filter(|c| c.is_uppercase()).count() {
            0 => Self::Lower,
            1 if form.starts_with(char::is_uppercase) => Self::Title,
            _ if form.contains(char::is_lowercase) => Self::Mixed,
            _ => Self::Upper,
        }
    }
}

/// Where the lemma of an unknown word gets its capitals from.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Casing {
    #[default]
    Lower,
    AsWritten,
    Title,
}

impl Casing {
    pub const ALL: [Self; 3] = [Self::Lower, Self::AsWritten, Self::Title];

    /// Writes `lemma`, a folded lemma of `form`.
    pub fn write(self, lemma: &str, form: &str, out: &mut String) {
        if let Self::Lower = self {
            return out.push_str(lemma);
        }
        let mut written = form.chars();
        for (at, c) in lemma.char_indices() {
            match (self, written.next()) {
                (Self::Title, _) if at == 0 => out.extend(c.to_uppercase()),
                (Self::AsWritten, Some(capital)) if capital != c && capital.to_lowercase().eq([c]) => {
                    out.push(capital)
                }
                _ => out.push(c),
            }
        }
    }
}

/// What the capitals of a sentence are worth.
#[derive(Clone, Copy)]
pub(crate) enum Style {
    Prose,
    /// Even names have none.
    Lower,
    /// All but short words have one.
    Heading,
}

impl Style {
    pub fn of(forms: &[impl AsRef<str>]) -> Self {
        let mut forms = forms.iter().map(AsRef::as_ref);
        if !forms.clone().any(|form| form.starts_with(char::is_uppercase)) {
            Self::Lower
        } else if forms.any(|form| form.starts_with(char::is_lowercase) && form.chars().nth(3).is_some()) {
            Self::Prose
        } else {
            Self::Heading
        }
    }
}

/// A letter that stands for the script of `c`, or `c` itself if it is punctuation.
pub(crate) fn script(c: char) -> char {
    match c {
        'a'..='z' => 'a',
        'A'..='Z' => 'A',
        '\u{3041}'..='\u{309f}' => 'h',
        '\u{30a1}'..='\u{30ff}' => 'k',
        '〇' | '一' | '二' | '三' | '四' | '五' | '六' | '七' | '八' | '九' | '十' | '百' | '千' | '万'
        | '億' => 'n',
        '々' | '\u{3400}'..='\u{9fff}' => 'c',
        _ if c.is_numeric() => '0',
        _ if c.is_uppercase() => 'A',
        _ if c.is_lowercase() => 'a',
        _ if c.is_alphabetic() => 'o',
        '\u{2600}'..='\u{27bf}' | '\u{1f000}'.. => 'e',
        _ => c,
    }
}

/// The hash of the first few scripts that follow one another in `form`: `Aa-0` for `Covid-19`.
pub(crate) fn shape(form: &str) -> u64 {
    let mut last = None;
    let changes = form.chars().map(script).filter(|&script| last.replace(script) != Some(script));
    changes.take(5).fold(1, |hash, script| mix(hash, script.into()))
}
