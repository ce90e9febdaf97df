//! The file of a model: a header, and its contents in bincode under zstd.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::edits::Edit;
use crate::hash::Key;
use crate::lemmatiser::Casings;
use crate::lexicon::Entry;

const MAGIC: &[u8; 8] = b"mwumodel";
/// It rises with any change to the contents or to a feature.
const VERSION: u32 = 1;
/// The most bytes in a file.
pub(crate) const MAX_FILE: usize = 16 << 20;
/// The most bytes in its contents.
const MAX_CONTENTS: usize = 32 << 20;

/// Why some bytes are no model.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// They are another kind of file.
    #[error("this is no model of mwu-index; make one from a treebank with `train`")]
    Foreign,
    /// They are of another version of the format.
    #[error(
        "the model has format {0}, and this version reads format {VERSION}; train it again with this version"
    )]
    Version(u32),
    /// They are not as they were written.
    #[error("the model is damaged ({0}); copy it again, or train it again")]
    Damaged(&'static str),
    /// They are past a limit.
    #[error("a model may have {} MiB, and {} MiB unpacked; train it on less text", MAX_FILE >> 20, MAX_CONTENTS >> 20)]
    TooLarge,
    /// The system could not read them.
    #[error("{0}; check the path and its permissions")]
    Unreadable(#[from] io::Error),
}

/// A file that cannot be used as a model.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// The weights of `N` outcomes for each feature, in columns, which compress well.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Rows<const N: usize> {
    /// From each key to the next.
    steps: Vec<u32>,
    /// For each key, the outcomes whose weight is not 0.
    filled: Vec<u16>,
    weights: Vec<i8>,
}

impl<const N: usize> Rows<N> {
    pub fn new(mut rows: Vec<(Key, [i8; N])>) -> Self {
        rows.sort_unstable();
        let (mut packed, mut last) = (Self::default(), 0);
        for (key, row) in rows {
            packed.steps.push(key - std::mem::replace(&mut last, key));
            packed.filled.push((0..N).filter(|&lane| row[lane] != 0).map(|lane| 1 << lane).sum());
            packed.weights.extend(row.into_iter().filter(|&weight| weight != 0));
        }
        packed
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Key, [i8; N])> {
        let (mut key, mut weights) = (0u32, self.weights.iter().copied());
        self.steps.iter().zip(&self.filled).map(move |(&step, filled)| {
            key = key.saturating_add(step);
            (
                key,
                std::array::from_fn(
                    |lane| if filled >> lane & 1 == 0 { 0 } else { weights.next().unwrap_or(0) },
                ),
            )
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Contents<'a> {
    pub language: &'a str,
    pub training_words: u64,
    #[serde(borrow)]
    pub entries: Vec<Entry<'a>>,
    pub edits: Vec<Edit>,
    pub casings: Casings,
    pub tags: Rows<{ crate::weights::LANES }>,
    pub lemmas: Rows<1>,
    /// Only for a language that is written without spaces.
    pub gaps: Option<Rows<1>>,
}

impl<'a> Contents<'a> {
    pub fn decode(unpacked: &'a [u8]) -> Result<Self, Fault> {
        // bincode counts what values take in memory, where an integer of one byte may have eight.
        let config = bincode::config::standard().with_limit::<{ 4 * MAX_CONTENTS }>();
        match bincode::serde::borrow_decode_from_slice(unpacked, config) {
            Ok((contents, length)) if length == unpacked.len() => Ok(contents),
            _ => Err(Fault::Damaged("its contents are not those of a model")),
        }
    }

    pub fn to_file(&self) -> Result<Vec<u8>, Fault> {
        let unpacked =
            bincode::serde::encode_to_vec(self, bincode::config::standard()).map_err(io::Error::other)?;
        pack(&unpacked)
    }
}

fn pack(unpacked: &[u8]) -> Result<Vec<u8>, Fault> {
    let size = u32::try_from(unpacked.len()).map_err(|_| Fault::TooLarge)?;
    let packed = zstd::bulk::compress(unpacked, 15).map_err(io::Error::other)?;
    let mut file = [MAGIC, &VERSION.to_le_bytes()[..], &size.to_le_bytes(), &packed].concat();
    file.extend(xxh3_64(&file).to_le_bytes());
    Ok(file)
}

/// The contents of a file, still encoded.
pub(crate) fn unpack(file: &[u8]) -> Result<Vec<u8>, Fault> {
    let short = || Fault::Damaged("it is cut short");
    let rest = file.strip_prefix(MAGIC).ok_or(Fault::Foreign)?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(short)?;
    let (size, rest) = rest.split_first_chunk().ok_or_else(short)?;
    let (packed, checksum) = rest.split_last_chunk().ok_or_else(short)?;
    let (version, size) = (u32::from_le_bytes(*version), u32::from_le_bytes(*size) as usize);
    if file.len() > MAX_FILE {
        Err(Fault::TooLarge)
    } else if xxh3_64(&file[..file.len() - checksum.len()]) != u64::from_le_bytes(*checksum) {
        Err(Fault::Damaged("its checksum is wrong"))
    } else if version != VERSION {
        Err(Fault::Version(version))
    } else if size > MAX_CONTENTS {
        Err(Fault::TooLarge)
    } else {
        zstd::bulk::decompress(packed, size).map_err(|_| Fault::Damaged("it cannot be unpacked"))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Model, Tagger};

    const STORED: &[u8] = include_bytes!("../tests/stored/version-1.model");

    fn sealed(mut file: Vec<u8>, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
        file.truncate(file.len() - 8);
        change(&mut file);
        file.extend(xxh3_64(&file).to_le_bytes());
        file
    }

    #[test]
    fn a_sound_file_of_another_version_or_past_a_limit_is_refused() {
        let newer = sealed(STORED.into(), |file| file[8] = 2);
        assert!(matches!(unpack(&newer), Err(Fault::Version(2))));
        let huge = pack(&vec![0; MAX_CONTENTS + 1]).unwrap();
        assert!(matches!(unpack(&huge), Err(Fault::TooLarge)));
        let understated = sealed(huge, |file| file[12..16].copy_from_slice(&1000u32.to_le_bytes()));
        assert!(matches!(unpack(&understated), Err(Fault::Damaged(_))));
        let long = sealed(STORED.into(), |file| file.resize(MAX_FILE, 0));
        assert!(matches!(Model::from_bytes(&long), Err(Fault::TooLarge)));
    }

    #[test]
    fn any_contents_under_a_right_checksum_are_refused_or_usable() {
        let (contents, mut random, mut usable) = (unpack(STORED).unwrap(), fastrand::Rng::with_seed(1), 0);
        for _ in 0..300 {
            let mut changed = contents.clone();
            // Most of the structure is in the lexicon and the edits, which come first.
            changed[random.usize(..contents.len()).min(random.usize(..contents.len()))] = random.u8(..);
            if let Ok(model) = Model::from_bytes(&pack(&changed).unwrap()) {
                let mut tags = 0;
                Tagger::new(Arc::new(model), 0)
                    .tag(&["The", "goats", "jumped", "été", "."], |_, _, _| tags += 1);
                assert_eq!(tags, 5);
                usable += 1;
            }
        }
        assert!((1..300).contains(&usable), "{usable}");
    }
}
