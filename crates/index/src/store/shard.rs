//! What the files of one shard hold.
//!
//! A shard numbers its own words, tags and spellings, from 1 in sorted order, so it never depends on
//! another. Id 0 is a sentence end.

use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

use super::column::{Column, Strings};
use super::file::{Access, StoreFile};
use super::manifest::Snapshot;

/// One of the things that a token has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Layer {
    /// The forms or the lemmas, whichever are in view.
    Words,
    Tags,
    /// Here id 0 also stands for a token that is written just as its word.
    Spellings,
    /// The forms while the lemmas are in view, and the reverse.
    Forms,
    Lemmas,
}

impl Layer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Words => "words",
            Self::Tags => "tags",
            Self::Spellings => "spellings",
            Self::Forms => "forms",
            Self::Lemmas => "lemmas",
        }
    }

    /// There is a mask index for each gap of one word up to this many.
    pub fn gaps(self) -> usize {
        match self {
            Self::Words => 5,
            Self::Tags => 2,
            Self::Spellings | Self::Forms | Self::Lemmas => 0,
        }
    }
}

/// The byte before each entry of a dictionary. It sorts punctuation first, and keeps a tag that is given to
/// punctuation apart from the same tag on a word.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum Class {
    Punctuation = b'p',
    Word = b'w',
}

impl Class {
    #[inline]
    pub fn of(word: &str) -> Self {
        if mwu_corpus::is_punctuation(word) { Self::Punctuation } else { Self::Word }
    }

    pub fn entry(self, text: &str) -> String {
        let mut entry = String::with_capacity(text.len() + 1);
        entry.push(char::from(self as u8));
        entry + text
    }
}

/// The columns of a layer's file, after the two of its dictionary. Spellings have others after `IDS`.
pub(crate) mod layer {
    /// For each id, the number of positions with a lesser one: the start of its suffixes.
    pub const STARTS: usize = 2;
    /// The id at each position.
    pub const IDS: usize = 3;
    /// One value: the least id that is not punctuation.
    pub const FIRST_WORD: usize = 4;
    /// A hash table of the ids, with linear probing and 0 in empty places.
    pub const TABLE: usize = 5;
    pub const SUFFIXES: usize = 6;
    /// The second id of one suffix in every `SAMPLE_STEP`.
    pub const SAMPLES: usize = 7;
    pub const SAMPLE_STEP: usize = 8;
    /// The ids that the mask indexes cover, ascending.
    pub const FREQUENT: usize = 8;

    /// For each frequent id, the start of its positions in the mask index.
    pub fn mask_starts(gap: usize) -> usize {
        7 + 2 * gap
    }

    /// Positions of a frequent id that `gap` words and another frequent id follow, sorted by the first id
    /// and then by all that follows the gap.
    pub fn mask_positions(gap: usize) -> usize {
        8 + 2 * gap
    }
}

/// FNV-1a, with a multiplication that carries its low bits up.
pub(crate) fn hash(entry: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    entry.iter().fold(0xcbf2_9ce4_8422_2325, step).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Where an entry is first looked for in a hash table of `len` places.
pub(crate) fn home(hash: u64, len: usize) -> usize {
    ((u128::from(hash) * len as u128) >> 64) as usize
}

/// An entry to look for in many shards.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HashedText {
    pub text: String,
    pub hash: u64,
}

impl From<String> for HashedText {
    fn from(text: String) -> Self {
        Self { hash: hash(text.as_bytes()), text }
    }
}

/// Finds entries in the dictionary of one layer's file.
pub(crate) struct Finder<'a> {
    table: Column<'a>,
    strings: Strings<'a>,
}

impl<'a> Finder<'a> {
    #[inline]
    pub fn new(file: &'a StoreFile) -> Self {
        Self { table: file.column(layer::TABLE), strings: Strings::of(file) }
    }

    #[inline]
    pub fn find(&self, entry: &HashedText) -> Result<Option<usize>> {
        let home = home(entry.hash, self.table.len());
        for place in (home..self.table.len()).chain(0..home) {
            match self.table.get(place)? {
                0 => break,
                id if *self.strings.get(id - 1)? == *entry.text.as_bytes() => return Ok(Some(id)),
                _ => {}
            }
        }
        Ok(None)
    }
}

/// The open files of a shard.
pub(crate) struct Shard {
    pub words: StoreFile,
    pub tags: Option<StoreFile>,
}

impl Shard {
    pub fn open(snapshot: &Snapshot, shard: usize, access: Access) -> Result<Self> {
        let entry = &snapshot.manifest.shards[shard];
        let open = |file| snapshot.open(file, access);
        Ok(Self { words: open(&entry.words)?, tags: entry.tags.as_ref().map(open).transpose()? })
    }
}
