//! The one file that says what an index consists of.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use mwu_corpus::{Folding, Format, Language, Normaliser, ReadOptions};
use mwu_runtime::disk::NewFile;
use mwu_runtime::{Error, IoContext, Job, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::View;
use super::file::{Access, FileEntry, StoreFile};
use super::shard::Layer;

pub(crate) const MANIFEST: &str = "manifest.json";
const MAGIC: &str = "mwu-index";
/// The version of the format. What version 1 lacks reads as its default.
const VERSION: u32 = 2;

/// The choices of the first build, which every later query and append must share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub tagged: bool,
    pub keep_case: bool,
    /// Whether the lemmas are in view.
    pub lemmas: bool,
    pub dedupe: bool,
    #[serde(default)]
    pub folding: Folding,
}

impl Settings {
    pub fn normaliser(&self) -> Normaliser {
        Normaliser::new(self.keep_case).folding(self.folding)
    }

    pub fn view(&self) -> View {
        if self.lemmas { View::Lemmas } else { View::Forms }
    }
}

/// How the text of an index was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The options of the first build, which hold for what is appended. A dictionary has its absolute path.
    pub options: ReadOptions,
    /// What the inputs were read as.
    pub formats: BTreeSet<Format>,
    /// The language of the corpus, as it was named or told.
    #[serde(default)]
    pub language: Language,
    /// The model that gave words, tags or lemmas, with the checksum of the user's dictionary.
    pub model: Option<String>,
    /// Whether the tags are those of Universal Dependencies, as a model gave them.
    #[serde(default)]
    pub got_tags: bool,
}

/// The size of a corpus or a shard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// Documents with at least one token.
    pub documents: u64,
    pub sentences: u64,
    pub tokens: u64,
    /// Tokens that are not punctuation.
    pub words: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShardEntry {
    /// Tokens and sentence ends.
    pub positions: u32,
    /// Counted as if no other shard existed, but without a document that began earlier.
    pub totals: Totals,
    /// Whether the first position is a token, which may go on with the previous shard's sentence.
    pub starts_open: bool,
    /// Whether the last position is a token.
    pub ends_open: bool,
    /// Whether tokens come before the first document starts.
    pub continues_document: bool,
    /// Whether the last document to start has no token here.
    pub leaves_document_empty: bool,
    pub words: FileEntry,
    pub tags: Option<FileEntry>,
    pub spellings: FileEntry,
    pub documents: FileEntry,
    /// The layers that are not in view.
    #[serde(default)]
    pub others: BTreeMap<Layer, FileEntry>,
    /// Nothing, if no document that starts here has a field.
    pub fields: Option<FileEntry>,
    #[serde(default)]
    pub has_spacing: bool,
}

impl ShardEntry {
    pub fn layer(&self, layer: Layer) -> Option<&FileEntry> {
        match layer {
            Layer::Words => Some(&self.words),
            Layer::Tags => self.tags.as_ref(),
            Layer::Spellings => Some(&self.spellings),
            other => self.others.get(&other),
        }
    }

    fn files_in_view(&self) -> impl Iterator<Item = &FileEntry> {
        [&self.words, &self.spellings, &self.documents].into_iter().chain(&self.tags)
    }

    pub fn files(&self) -> impl Iterator<Item = &FileEntry> {
        self.files_in_view().chain(self.others.values()).chain(&self.fields)
    }

    /// The size of the files that a query may map.
    pub fn bytes(&self) -> u64 {
        self.files_in_view().map(|file| file.bytes).sum()
    }

    pub fn stored_bytes(&self) -> u64 {
        self.files().map(|file| file.bytes).sum()
    }
}

/// One range of a vocabulary.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PartEntry {
    pub layer: Layer,
    /// No entry of this part is less, and no entry of the part before is as great.
    pub from: String,
    pub entries: u32,
    pub file: FileEntry,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub settings: Settings,
    /// Nothing in version 1.
    pub reading: Option<Reading>,
    /// The copy of the user's model.
    pub model: Option<FileEntry>,
    pub shards: Vec<ShardEntry>,
    pub vocabulary: Vec<PartEntry>,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    magic: &'a str,
    version: u32,
    checksum: u32,
    #[serde(borrow)]
    index: &'a RawValue,
}

/// Whether `root` has a manifest that starts as ours do, whatever follows.
pub(crate) fn has_manifest(root: &Path) -> bool {
    use std::io::Read;
    let expected = format!("{{\"magic\":\"{MAGIC}\"");
    let mut start = vec![0; expected.len()];
    let read = std::fs::File::open(root.join(MANIFEST)).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == expected.as_bytes()
}

impl Manifest {
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(MANIFEST);
        let bytes = std::fs::read(&path).at(&path)?;
        let malformed = |error: serde_json::Error| Error::damaged(&path, error.to_string());
        let envelope: Envelope = serde_json::from_slice(&bytes).map_err(malformed)?;
        if envelope.magic != MAGIC || envelope.checksum != crc32fast::hash(envelope.index.get().as_bytes()) {
            return Err(Error::damaged(&path, "the magic number or the checksum is wrong"));
        }
        if !(1..=VERSION).contains(&envelope.version) {
            return Err(Error::input(format!(
                "{}: the index has format version {}, and this release reads 1 to {VERSION}; upgrade mwu-index",
                path.display(),
                envelope.version
            )));
        }
        serde_json::from_str(envelope.index.get()).map_err(malformed)
    }

    /// The synced manifest, which commits the index when it is finished.
    pub fn write(&self, root: &Path, durable: bool) -> Result<NewFile> {
        let index = serde_json::value::to_raw_value(self).expect("plain data");
        let checksum = crc32fast::hash(index.get().as_bytes());
        let envelope = Envelope { magic: MAGIC, version: VERSION, checksum, index: &index };
        let mut file = NewFile::among_others(&root.join(MANIFEST))?;
        file.put(&serde_json::to_vec(&envelope).expect("plain data"))?;
        if durable {
            file.sync()?;
        }
        Ok(file)
    }

    pub fn version(&self) -> u32 {
        if self.reading.is_some() { VERSION } else { 1 }
    }

    pub fn files(&self) -> impl Iterator<Item = &FileEntry> {
        let vocabulary = self.vocabulary.iter().map(|part| &part.file);
        self.shards.iter().flat_map(ShardEntry::files).chain(vocabulary).chain(&self.model)
    }
}

/// An index as one manifest describes it: all that a task needs to read it, on any machine.
#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) root: PathBuf,
    pub(crate) manifest: Manifest,
}

impl Snapshot {
    pub fn is_tagged(&self) -> bool {
        self.manifest.settings.tagged
    }

    pub fn keeps_case(&self) -> bool {
        self.manifest.settings.keep_case
    }

    pub fn folding(&self) -> Folding {
        self.manifest.settings.folding
    }

    /// Makes of a typed word what the index made of the words of its text.
    pub fn normaliser(&self) -> Normaliser {
        self.manifest.settings.normaliser()
    }

    /// Whether the words in view are lemmas.
    pub fn has_lemmas(&self) -> bool {
        self.manifest.settings.lemmas
    }

    /// The number of tokens in each shard.
    pub fn shard_sizes(&self) -> Vec<u64> {
        self.manifest.shards.iter().map(|shard| shard.totals.tokens).collect()
    }

    pub fn totals(&self) -> Totals {
        let (mut sum, mut in_sentence, mut empty_document) = (Totals::default(), false, false);
        for shard in &self.manifest.shards {
            sum.tokens += shard.totals.tokens;
            sum.words += shard.totals.words;
            sum.sentences += shard.totals.sentences.saturating_sub((in_sentence && shard.starts_open).into());
            sum.documents += shard.totals.documents + u64::from(empty_document && shard.continues_document);
            in_sentence = shard.ends_open;
            empty_document = shard.leaves_document_empty || (empty_document && shard.totals.tokens == 0);
        }
        sum
    }

    /// N: the number of tokens that count as words.
    pub fn size(&self, keep_punctuation: bool) -> u64 {
        let totals = self.totals();
        if keep_punctuation { totals.tokens } else { totals.words }
    }

    pub(crate) fn verify(&self, job: &Job, files: Vec<&FileEntry>) -> Result<()> {
        let next = AtomicUsize::new(0);
        job.begin("Verifying", Some(files.iter().map(|file| file.bytes).sum()), "bytes");
        job.on_each_worker(|| {
            while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
                job.workspace().check()?;
                self.open(file, Access::Read)?.verify()?;
                job.workspace().advance(file.bytes);
            }
            Ok(())
        })
    }

    pub(crate) fn open(&self, file: &FileEntry, access: Access) -> Result<StoreFile> {
        StoreFile::open(&self.root, file, access)
    }

    pub(crate) fn open_layer(&self, shard: usize, layer: Layer) -> Result<StoreFile> {
        let missing =
            || Error::damaged(&self.root.join(MANIFEST), format!("a shard has no {}", layer.name()));
        self.open(self.manifest.shards[shard].layer(layer).ok_or_else(missing)?, Access::Read)
    }
}
