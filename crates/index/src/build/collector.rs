//! Gathers parsed tokens, and writes a shard whenever its memory is full.

use mwu_corpus::{Block, Document, Fingerprint, Reader, Sink, Skipped, Token};
use mwu_runtime::{Error, Opt, Result, message};

use super::draft::{Draft, ShardFiles};
use super::{Recipe, Shards, Target};
use crate::store::file::Syncs;
use crate::store::manifest::ShardEntry;
use crate::store::vocabulary::MAX_TAGS;

/// A tagger gains nothing from a larger cache of word types.
const MAX_CACHE: usize = 80 << 20;

/// Turns blocks that follow one another into as few shards as its memory allows.
pub(super) struct Collector<'a> {
    target: &'a Target,
    recipe: Recipe,
    syncs: &'a mut Syncs,
    /// What the names of its shards start with.
    name: String,
    memory: usize,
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
        recipe: &Recipe,
        syncs: &'a mut Syncs,
        name: String,
        memory: usize,
    ) -> Self {
        Self {
            target,
            recipe: recipe.clone(),
            syncs,
            name,
            memory,
            draft: Draft::default(),
            in_sentence: true,
            unchecked: 0,
            nearly_full: false,
            shards: Ok(Vec::new()),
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
            && let Some(block) = blocks.next().transpose()?
        {
            skipped += block.parse(&mut self).map_err(&locate)?;
            if let Some(fingerprint) = block.fingerprint() {
                self.add_fingerprint(fingerprint.clone());
                // Files without a token take memory too.
                if self.draft.fullness(self.memory) >= 16 {
                    self.flush();
                }
            }
        }
        Ok(Shards { entries: self.finish()?, skipped })
    }

    pub fn add_fingerprint(&mut self, fingerprint: Fingerprint) {
        self.draft.add_fingerprint(fingerprint);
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
        self.unchecked = if self.nearly_full { 0 } else { (self.memory >> 22).min(1024) };
        // A shard without positions must not come between the halves of a sentence.
        if fullness >= 16 && self.draft.positions() > 0 {
            self.flush();
        }
    }

    #[cold]
    fn flush(&mut self) {
        let draft = std::mem::take(&mut self.draft);
        self.nearly_full = false;
        if let Ok(shards) = &self.shards
            && !draft.is_empty()
        {
            let name = format!("{}-{}", self.name, shards.len());
            match (self.write(draft, name), &mut self.shards) {
                (Ok(shard), Ok(shards)) => shards.push(shard),
                (result, shards) => *shards = result.map(|_| Vec::new()),
            }
        }
    }

    fn write(&mut self, draft: Draft, name: String) -> Result<ShardEntry> {
        if draft.distinct_tags() > MAX_TAGS {
            return Err(too_many_tags());
        }
        // One shard's files at a time are open for syncing.
        self.syncs.wait()?;
        draft.write(&self.recipe, ShardFiles { target: self.target, name, syncs: self.syncs })
    }
}

/// Gives a tagger, if `reader` has any, its part of the bytes in which a worker builds shards, and returns the rest.
pub(super) fn share_with_tagger(reader: &Reader, memory: usize) -> usize {
    let cache = (memory / 4).min(MAX_CACHE);
    if reader.lend_to_taggers(cache) { memory - cache } else { memory }
}

pub(super) fn too_many_tags() -> Error {
    Error::input(message!("the corpus has more than {MAX_TAGS} distinct tags; check {}", Opt::Format))
}

impl Sink for Collector<'_> {
    fn document(&mut self, document: Document) {
        self.end_sentence();
        let fields = if self.recipe.purpose.keeps_fields() { document.fields } else { &[] };
        self.draft.start_document(Document { fields, ..document });
        // Its fields may outweigh many tokens.
        self.unchecked = 0;
    }

    #[inline(always)]
    fn token(&mut self, token: Token) {
        match self.unchecked.checked_sub(1) {
            Some(left) => self.unchecked = left,
            None => self.check_limits(),
        }
        self.draft.push(token, &self.recipe);
        self.in_sentence = true;
    }

    #[inline]
    fn end_sentence(&mut self) {
        if std::mem::take(&mut self.in_sentence) {
            self.draft.end_sentence(&self.recipe);
            if self.nearly_full {
                self.flush();
            }
        }
    }
}
