//! The words of one tag.

use crate::spelling;
use crate::zipf::Zipf;

/// Gives a vocabulary that grows as N^0.6.
const DECAY: f64 = 0.68;
/// Flattens the top of an open class, so that no noun rivals the function words.
const SHIFT: f64 = 3.0;
/// More than any family number in `grammar.txt`.
const FAMILIES: u64 = 5;
/// How many words of an open class are spelled in advance, for speed.
const READY_WORDS: u32 = 2048;
const PADDED_BYTES: usize = 23;

/// `word/TAG`, padded because a copy of fixed size is much the faster.
struct Ready {
    bytes: [u8; PADDED_BYTES],
    len: u8,
}

impl Ready {
    fn new(text: &[u8]) -> Self {
        let mut bytes = [0; PADDED_BYTES];
        bytes[..text.len()].copy_from_slice(text);
        Self { bytes, len: text.len() as u8 }
    }
}

pub struct Lexicon {
    pub ranks: Zipf,
    /// All the words of a closed class, or the commonest of an open one.
    ready: Vec<Ready>,
    family: u64,
    /// What follows a stem: the suffix, then `/TAG`.
    ending: String,
}

impl Lexicon {
    pub fn closed(tag: &str, words: &[&str], exponent: f64) -> Self {
        let ready = words.iter().map(|word| Ready::new(format!("{word}/{tag}").as_bytes())).collect();
        Self { ranks: Zipf::finite(words.len(), exponent), ready, family: 0, ending: String::new() }
    }

    pub fn open(tag: &str, suffix: &str, family: u64, knee: f64) -> Self {
        let ranks = Zipf::endless(SHIFT, knee, DECAY);
        let mut lexicon = Self { ranks, ready: Vec::new(), family, ending: format!("{suffix}/{tag}") };
        for rank in 0..READY_WORDS {
            let mut text = Vec::new();
            lexicon.spell(rank, &mut text);
            lexicon.ready.push(Ready::new(&text));
        }
        lexicon
    }

    /// Appends `word/TAG`.
    pub fn spell(&self, rank: u32, out: &mut Vec<u8>) {
        if let Some(ready) = self.ready.get(rank as usize) {
            let end = out.len() + usize::from(ready.len);
            out.extend_from_slice(&ready.bytes);
            out.truncate(end);
        } else {
            spelling::stem(u64::from(rank) * FAMILIES + self.family, out);
            out.extend_from_slice(self.ending.as_bytes());
        }
    }
}
