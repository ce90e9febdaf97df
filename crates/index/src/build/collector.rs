//! Gathers parsed tokens, and writes a shard whenever its memory is full.

use std::path::PathBuf;

use mwu_corpus::{Block, Document, Normaliser, Sink, Skipped, Token};
use mwu_runtime::{Error, Opt, Result, message};
use serde::{Deserialize, Serialize};

use super::dictionary::{Dictionary, write_strings};
use super::{Shards, layer};
use crate::store::file::{FileWriter, Syncs};
use crate::store::manifest::{Settings, ShardEntry, Totals};
use crate::store::shard::{Class, Layer};
use crate::store::vocabulary::MAX_TAGS;

/// Positions fit three bytes.
const MAX_POSITIONS: usize = (1 << 24) - 2;
/// The least budget can hold a table over any shard's ids, whatever budget built it.
const MAX_ENTRIES: usize = 1 << 20;
/// The peak for each position: its ids, a suffix array and the mask indexes of one pass.
const POSITION_MEMORY: usize = 19;
/// The tag of a token that has none, in a tagged corpus.
const NO_TAG: &str = "(none)";

/// Where new files go.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Target {
    pub root: PathBuf,
    pub generation: String,
    pub durable: bool,
}

impl Target {
    pub fn create(&self, name: &str) -> Result<FileWriter> {
        FileWriter::create(&self.root, format!("{}/{name}", self.generation))
    }
}

/// A token as a shard holds it.
#[derive(Clone, Copy)]
pub(super) struct StoredToken<'a> {
    pub form: &'a str,
    /// What is counted: the form or its lemma.
    pub word: &'a str,
    pub tag: &'a str,
}

#[derive(Default)]
struct Sequence {
    dictionary: Dictionary,
    ids: Vec<u32>,
}

#[derive(Default)]
struct Draft {
    words: Sequence,
    tags: Sequence,
    spellings: Sequence,
    /// The first position and the name of each document.
    documents: Vec<(u32, Box<str>)>,
    documents_memory: usize,
    totals: Totals,
}

impl Draft {
    /// The share of the nearest limit that is used, in 16ths.
    fn fullness(&self, memory: usize) -> usize {
        let dictionaries = [&self.words, &self.tags, &self.spellings].map(|sequence| &sequence.dictionary);
        let used = POSITION_MEMORY * self.words.ids.len()
            + dictionaries.map(Dictionary::memory).iter().sum::<usize>()
            + self.documents_memory;
        let entries = self.words.dictionary.len().max(self.spellings.dictionary.len());
        (16 * used / memory).max(16 * self.words.ids.len() / MAX_POSITIONS).max(16 * entries / MAX_ENTRIES)
    }

    fn last_document_is_empty(&self) -> bool {
        self.documents.last().is_some_and(|&(start, _)| start as usize == self.words.ids.len())
    }
}

/// Turns blocks that follow one another into as few shards as its memory allows.
pub(super) struct Collector<'a> {
    target: &'a Target,
    settings: &'a Settings,
    syncs: &'a mut Syncs,
    /// What the names of its shards start with.
    name: String,
    memory: usize,
    normaliser: Normaliser,
    draft: Draft,
    /// It starts true, since the block before its first may have left a sentence open.
    in_sentence: bool,
    /// Tokens until the limits are looked at again.
    unchecked: usize,
    nearly_full: bool,
    shards: Result<Vec<ShardEntry>>,
}

impl<'a> Collector<'a> {
    pub fn new(
        target: &'a Target,
        settings: &'a Settings,
        syncs: &'a mut Syncs,
        name: String,
        memory: usize,
    ) -> Self {
        let (normaliser, draft) = (Normaliser::new(settings.keep_case), Draft::default());
        let shards = Ok(Vec::new());
        Self {
            target,
            settings,
            syncs,
            name,
            memory,
            normaliser,
            draft,
            in_sentence: true,
            unchecked: 0,
            nearly_full: false,
            shards,
        }
    }

    /// Writes the shards of `blocks`. `locate` completes the place in an error of parsing.
    pub fn collect(
        mut self,
        mut blocks: impl Iterator<Item = Result<Block>>,
        locate: impl Fn(mwu_corpus::Error) -> Error,
    ) -> Result<Shards> {
        let mut skipped = Skipped::default();
        while self.shards.is_ok()
            && let Some(block) = blocks.next()
        {
            skipped += block?.parse(&mut self).map_err(&locate)?;
        }
        Ok(Shards { entries: self.finish()?, skipped })
    }

    pub fn finish(mut self) -> Result<Vec<ShardEntry>> {
        self.flush();
        self.shards
    }

    #[cold]
    fn check_limits(&mut self) {
        let fullness = self.draft.fullness(self.memory);
        self.nearly_full = fullness >= 15;
        // Few enough that even the longest tokens add little.
        self.unchecked = if self.nearly_full { 0 } else { (self.memory >> 20).min(1024) };
        if fullness >= 16 {
            self.flush();
        }
    }

    #[cold]
    fn flush(&mut self) {
        let draft = std::mem::take(&mut self.draft);
        self.nearly_full = false;
        if let Ok(shards) = &self.shards
            && !(draft.words.ids.is_empty() && draft.documents.is_empty())
        {
            let name = format!("{}-{}", self.name, shards.len());
            match (self.write(draft, &name), &mut self.shards) {
                (Ok(shard), Ok(shards)) => shards.push(shard),
                (result, shards) => *shards = result.map(|_| Vec::new()),
            }
        }
    }

    fn write(&mut self, draft: Draft, name: &str) -> Result<ShardEntry> {
        if draft.tags.dictionary.len() > MAX_TAGS {
            return Err(too_many_tags());
        }
        // One shard's files at a time are open for syncing.
        self.syncs.wait()?;
        let (ids, leaves_document_empty) = (&draft.words.ids, draft.last_document_is_empty());
        let before_documents = draft.documents.first().map_or(ids.len(), |&(start, _)| start as usize);
        let continues_document = ids[..before_documents].iter().any(|&id| id != 0);
        let [starts_open, ends_open] = [ids.first(), ids.last()].map(|id| id.is_some_and(|&id| id != 0));
        let positions = ids.len();
        let documents = (draft.documents.len() - usize::from(leaves_document_empty)) as u64;
        let totals = Totals { documents, ..draft.totals };

        let mut file = self.target.create(&format!("{name}.documents"))?;
        write_strings(&mut file, draft.documents.iter().map(|(_, name)| name.as_bytes()))?;
        file.column(positions, &draft.documents.into_iter().map(|(start, _)| start).collect::<Vec<_>>())?;
        let documents = file.finish(self.syncs)?;

        let mut write = |layer: Layer, sequence: Sequence| {
            let mut file = self.target.create(&format!("{name}.{}", layer.name()))?;
            layer::write(&mut file, layer, sequence.dictionary, sequence.ids)?;
            file.finish(self.syncs)
        };
        Ok(ShardEntry {
            positions: positions as u32,
            totals,
            starts_open,
            ends_open,
            continues_document,
            leaves_document_empty,
            documents,
            spellings: write(Layer::Spellings, draft.spellings)?,
            tags: self.settings.tagged.then(|| write(Layer::Tags, draft.tags)).transpose()?,
            words: write(Layer::Words, draft.words)?,
        })
    }
}

pub(super) fn too_many_tags() -> Error {
    Error::input(message!("the corpus has more than {MAX_TAGS} distinct tags; check {}", Opt::Format))
}

impl Sink for Collector<'_> {
    fn document(&mut self, document: Document) {
        self.start_document(document.name);
    }

    #[inline(always)]
    fn token(&mut self, token: Token) {
        self.push(
            StoredToken { form: token.form, word: token.word(self.settings.lemmas), tag: token.tag },
            false,
        );
    }

    fn end_sentence(&mut self) {
        if std::mem::take(&mut self.in_sentence) {
            self.draft.words.ids.push(0);
            self.draft.spellings.ids.push(0);
            self.draft.tags.ids.extend(self.settings.tagged.then_some(0));
            if self.nearly_full {
                self.flush();
            }
        }
    }
}

impl Collector<'_> {
    pub fn start_document(&mut self, name: &str) {
        self.end_sentence();
        let draft = &mut self.draft;
        if draft.last_document_is_empty() {
            draft.documents.pop();
        }
        draft.documents.push((draft.words.ids.len() as u32, name.into()));
        draft.documents_memory += 64 + name.len();
    }

    /// Adds a token, whose word may have been normalised before.
    #[inline]
    pub fn push(&mut self, token: StoredToken, is_normalised: bool) {
        match self.unchecked.checked_sub(1) {
            Some(left) => self.unchecked = left,
            None => self.check_limits(),
        }
        let draft = &mut self.draft;
        let word = if is_normalised { token.word } else { self.normaliser.normalise(token.word) };
        let class = Class::of(word);
        draft.totals.tokens += 1;
        draft.totals.words += u64::from(class == Class::Word);
        draft.totals.sentences += u64::from(draft.words.ids.last().is_none_or(|&id| id == 0));
        draft.words.ids.push(draft.words.dictionary.id(class, word));
        let is_plain = std::ptr::eq(token.form, word) || token.form == word;
        draft.spellings.ids.push(if is_plain {
            0
        } else {
            draft.spellings.dictionary.id(Class::Word, token.form)
        });
        if self.settings.tagged {
            let tag = if token.tag.is_empty() { NO_TAG } else { token.tag };
            draft.tags.ids.push(draft.tags.dictionary.id(class, tag));
        }
        self.in_sentence = true;
    }
}
