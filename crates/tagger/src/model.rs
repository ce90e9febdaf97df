//! All that is known of one language.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_64;

use crate::edits::Edits;
use crate::file::{self, Contents, Error, Fault, MAX_FILE, Rows};
use crate::lemmatiser::Lemmatiser;
use crate::lexicon::Lexicon;
use crate::segmenter;
use crate::weights::{Row, Weights};

/// A language's tagger, its lemmas, the frequencies of its words, and perhaps where its words end.
pub struct Model {
    bytes: Cow<'static, [u8]>,
    language: String,
    name: String,
    training_words: u64,
    pub(crate) lexicon: Lexicon,
    pub(crate) edits: Edits,
    pub(crate) tags: Weights<Row>,
    pub(crate) lemmatiser: Lemmatiser,
    gaps: Option<Weights<i8>>,
}

macro_rules! shipped {
    ($($code:literal),*) => {
        const CODES: &[&str] = &[$($code),*];
        static FILES: [&[u8]; CODES.len()] = [$(include_bytes!(concat!("../models/", $code, ".model"))),*];
    };
}
shipped!("en", "fr", "de", "nl", "es", "pt", "it", "ru", "ja");

impl Model {
    /// The codes of the languages whose models are inside the program.
    pub const SHIPPED: &[&str] = CODES;

    /// Who made the text that the shipped models learned from, and on what terms.
    pub const CREDITS: &str = include_str!("../models/LICENSE-MODELS.md");

    /// The model of one of the [`SHIPPED`](Self::SHIPPED) languages. It is decoded at the first call, and then stays
    /// in memory.
    pub fn shipped(code: &str) -> Option<Arc<Self>> {
        static DECODED: [OnceLock<Arc<Model>>; CODES.len()] = [const { OnceLock::new() }; CODES.len()];
        let place = CODES.iter().position(|&known| known == code)?;
        let decode = || Arc::new(Self::decode(Cow::Borrowed(FILES[place])).expect("a test opens each"));
        Some(DECODED[place].get_or_init(decode).clone())
    }

    /// The model that [`bytes`](Self::bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Fault> {
        Self::decode(bytes[..bytes.len().min(MAX_FILE + 1)].to_vec().into())
    }

    /// The model in a file. No more of it is read than a model may have.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_FILE as u64 + 1).read_to_end(&mut bytes)?;
            bytes.shrink_to_fit();
            Self::decode(bytes.into())
        };
        read().map_err(|fault| Error { path: path.to_owned(), fault })
    }

    fn decode(bytes: Cow<'static, [u8]>) -> Result<Self, Fault> {
        let unpacked = file::unpack(&bytes)?;
        let Contents { language, training_words, entries, edits, casings, tags, lemmas, gaps } =
            Contents::decode(&unpacked)?;
        if !(2..=24).contains(&language.len()) || !language.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return Err(Fault::Damaged("it names no language"));
        }
        let weights = |rows: Rows<1>| Weights::new(rows.iter().map(|(key, [weight])| (key, weight)));
        Ok(Self {
            language: language.to_owned(),
            name: format!("{language}-{:016x}", xxh3_64(&unpacked)),
            training_words,
            lexicon: Lexicon::new(&entries),
            edits: Edits::new(edits),
            tags: Weights::new(tags.iter().map(|(key, row)| (key, Row(row)))),
            lemmatiser: Lemmatiser { weights: weights(lemmas), casings },
            gaps: gaps.map(weights),
            bytes,
        })
    }

    /// Its file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The code of its language.
    pub fn language(&self) -> &str {
        &self.language
    }

    /// Its language and a hash of its contents. Models of one name give the same results.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes that it holds, its file included.
    pub fn memory(&self) -> usize {
        let weights = self.gaps.iter().chain([&self.lemmatiser.weights]).map(Weights::memory);
        self.bytes.len()
            + self.lexicon.memory()
            + self.edits.memory()
            + self.tags.memory()
            + weights.sum::<usize>()
    }

    /// Whether it finds the words of a script without spaces.
    pub fn segments(&self) -> bool {
        self.gaps.is_some()
    }

    /// Gives `each` the words of a run of letters and digits, which together spell it. A model that does not
    /// [segment](Self::segments) gives the whole run. It takes about 20 bytes for each character meanwhile.
    pub fn segment<'a>(&self, run: &'a str, mut each: impl FnMut(&'a str)) {
        let mut start = 0;
        if let Some(weights) = &self.gaps {
            segmenter::gaps(run, &self.lexicon, |gap, keys| {
                if weights.sum(keys) > 0 {
                    each(&run[std::mem::replace(&mut start, gap)..gap]);
                }
            });
        }
        if !run.is_empty() {
            each(&run[start..]);
        }
    }

    /// How often a lemma, in lower case, occurs in a million words of the training text.
    pub fn frequency(&self, lemma: &str) -> f64 {
        let count = self.lexicon.get(lemma).map_or(0, |known| known.frequency);
        f64::from(count) * 1e6 / self.training_words.max(1) as f64
    }

    /// The words of the training text, without punctuation.
    pub fn training_words(&self) -> u64 {
        self.training_words
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}
