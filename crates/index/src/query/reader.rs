//! Reads the tokens and documents of a shard by position, and walks on into its neighbours.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mwu_runtime::Result;

use super::positions::{Flow, until_break};
use super::shards::OpenShard;
use crate::store::column::{Column, Strings};
use crate::store::documents;
use crate::store::file::StoreFile;
use crate::store::shard::{Layer, Shard, layer};
use crate::store::spellings::{Ids, Spacing};
use crate::store::vocabulary::entry_text;
use crate::subcorpus::Kept;
use crate::{DocumentField, Index, TagId, WordId};

/// The least and the most places in a dictionary's cache, and the longest entry that takes one.
const CACHED: [usize; 2] = [1 << 5, 1 << 14];
const CACHED_BYTES: usize = 48;
/// What a reader holds whatever its shard: the caches of two dictionaries, and some blocks of each column.
const READER_MEMORY: usize = 6 << 20;

pub(super) struct Files<'a> {
    number: usize,
    shard: OpenShard<'a>,
    /// Its spellings and its documents.
    beside: Arc<[StoreFile; 2]>,
    kept: Arc<Kept>,
}

impl<'a> Files<'a> {
    pub fn open(index: &Index, number: usize, shard: OpenShard<'a>) -> Result<Self> {
        Ok(Self { number, beside: index.files_beside(number, &shard)?, shard, kept: index.kept(number)? })
    }

    /// The most that one [`Reader`] of them holds, with the positions of a query.
    pub fn reader_memory(&self) -> usize {
        let (words, positions) =
            (Strings::of(&self.shard.words).len(), self.shard.words.column(layer::IDS).len());
        READER_MEMORY + 4 * words + positions / 8
    }

    fn unmapped(index: &'a Index, number: usize) -> Result<Self> {
        Self::open(index, number, index.unmapped_shard(number)?)
    }
}

type Cached = Option<(usize, Rc<str>)>;

/// A shard's entries by id. In an unmapped file, each that is not cached takes two system calls.
struct Dictionary<'a> {
    file: &'a StoreFile,
    strings: Strings<'a>,
    /// It grows as it is missed, since a query with few matches would spend its time on setting up a large one.
    cache: RefCell<Vec<Cached>>,
    misses: Cell<usize>,
}

impl<'a> Dictionary<'a> {
    fn new(file: &'a StoreFile) -> Self {
        Self { file, strings: Strings::of(file), cache: RefCell::default(), misses: Cell::new(0) }
    }

    /// `id` is not 0.
    fn get(&self, id: usize) -> Result<Rc<str>> {
        let mut cache = self.cache.borrow_mut();
        if self.misses.get() >= cache.len() && cache.len() < CACHED[1] {
            *cache = vec![None; (8 * cache.len()).clamp(CACHED[0], CACHED[1])];
        }
        let place = id & (cache.len() - 1);
        if let Some((_, text)) = cache[place].as_ref().filter(|(cached, _)| *cached == id) {
            return Ok(text.clone());
        }
        self.misses.set(self.misses.get() + 1);
        let text: Rc<str> = entry_text(self.file, &self.strings, id - 1)?.into();
        if text.len() <= CACHED_BYTES {
            cache[place] = Some((id, text.clone()));
        }
        Ok(text)
    }
}

#[inline(always)]
fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    #[cold]
    fn fill<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        make().map(|value| cell.get_or_init(|| value))
    }
    cell.get().map_or_else(|| fill(cell, make), Ok)
}

/// Takes a position, with the reader of the shard that holds it.
pub(super) type Step<'s> = &'s mut dyn FnMut(&Reader, usize) -> Result<Flow>;

pub(super) struct Reader<'a> {
    pub index: &'a Index,
    pub number: usize,
    pub shard: &'a Shard,
    pub kept: &'a Kept,
    pub words: Column<'a>,
    /// The least id that is not punctuation.
    pub first_word: usize,
    pub tags: Option<Column<'a>>,
    spellings: Ids<'a>,
    pub spacing: Spacing<'a>,
    word_texts: Dictionary<'a>,
    spelling_texts: Dictionary<'a>,
    document_starts: Column<'a>,
    document_names: Strings<'a>,
    /// The name of the document that is under way when the shard starts.
    inherited_name: OnceCell<String>,
    /// The fields that were last asked for, each with the number of documents that had started and its value.
    last_fields: RefCell<Vec<(DocumentField, usize, String)>>,
    global_words: OnceCell<Vec<u32>>,
    global_tags: OnceCell<Vec<u32>>,
}

impl<'a> Reader<'a> {
    pub fn new(index: &'a Index, files: &'a Files) -> Result<Self> {
        let (shard, [spellings, documents]) = (&*files.shard, &*files.beside);
        Ok(Self {
            index,
            number: files.number,
            shard,
            kept: &files.kept,
            words: shard.words.column(layer::IDS),
            first_word: shard.words.column(layer::FIRST_WORD).get(0)?,
            tags: shard.tags.as_ref().map(|tags| tags.column(layer::IDS)),
            spellings: Ids::new(spellings, Layer::Spellings),
            spacing: Spacing::new(spellings)?,
            word_texts: Dictionary::new(&shard.words),
            spelling_texts: Dictionary::new(spellings),
            document_starts: documents.column(documents::STARTS),
            document_names: Strings::of(documents),
            inherited_name: OnceCell::new(),
            last_fields: RefCell::default(),
            global_words: OnceCell::new(),
            global_tags: OnceCell::new(),
        })
    }

    /// The word and the spelling at a position, or nothing at a sentence end.
    pub fn texts(&self, position: usize) -> Result<Option<[Rc<str>; 2]>> {
        let word = match self.words.get(position)? {
            0 => return Ok(None),
            id => self.word_texts.get(id)?,
        };
        Ok(Some(match self.spellings.get(position)? {
            0 => [word.clone(), word],
            id => [word, self.spelling_texts.get(id)?],
        }))
    }

    #[inline]
    pub fn global_ids(&self, layer: Layer) -> Result<&Vec<u32>> {
        let cell = if layer == Layer::Words { &self.global_words } else { &self.global_tags };
        get_or_try(cell, || self.index.snapshot().global_ids(self.number, layer, 0))
    }

    /// The shard's own ids of those of `words` that it has.
    pub fn own_ids(&self, words: &[WordId]) -> Result<Vec<usize>> {
        let ids = self.global_ids(Layer::Words)?;
        Ok(words.iter().filter_map(|word| ids.binary_search(&word.0).ok()).collect())
    }

    #[inline(always)]
    fn global(&self, layer: Layer, column: &Column, position: usize) -> Result<u32> {
        self.global_ids(layer)?
            .get(column.get(position)?)
            .copied()
            .filter(|&id| id != 0)
            .ok_or_else(|| column.out_of_range())
    }

    /// The index-wide ids of the token at a position.
    #[inline]
    pub fn ids(&self, position: usize) -> Result<(WordId, TagId)> {
        let tag = match &self.tags {
            Some(tags) => self.index.tagset()?.of_entry(self.global(Layer::Tags, tags, position)?),
            None => TagId::NONE,
        };
        Ok((WordId(self.global(Layer::Words, &self.words, position)?), tag))
    }

    /// How many of the shard's documents start at `position` or before.
    pub fn documents_up_to(&self, position: usize) -> Result<usize> {
        self.document_starts.partition_point(0..self.document_starts.len(), |start| Ok(start <= position))
    }

    /// The name of the document that is under way once `started` of the shard's have started.
    pub fn document_name(&self, started: usize) -> Result<String> {
        if let Some(last) = started.checked_sub(1) {
            return Ok(documents::name_and_folder(&self.document_names.text(last)?).0.into());
        }
        let look_back = || self.index.snapshot().value_under_way(self.number, 0, &DocumentField::Name);
        get_or_try(&self.inherited_name, look_back).cloned()
    }

    /// The value that the same document has for a field. It is empty if there is none.
    pub fn document_field(&self, started: usize, field: &DocumentField) -> Result<String> {
        let mut last = self.last_fields.borrow_mut();
        last.retain(|&(_, known, _)| known == started);
        if let Some((.., value)) = last.iter().find(|(known, ..)| known == field) {
            return Ok(value.clone());
        }
        let value = self.index.snapshot().value_under_way(self.number, started, field)?;
        last.push((field.clone(), started, value.clone()));
        Ok(value)
    }

    /// Visits the positions from `start` on, until `step` breaks or the document ends. `started` is
    /// [`documents_up_to`](Self::documents_up_to) that position.
    pub fn walk_forward(&self, start: usize, started: usize, step: Step) -> Result<()> {
        let mut walk = |reader: &Reader, start: usize, started: usize| {
            let starts = &reader.document_starts;
            let end = (started < starts.len()).then(|| starts.get(started)).transpose()?;
            let flow = until_break(start..end.unwrap_or(reader.words.len()), |at| step(reader, at))?;
            Ok(if end.is_some() { Flow::Break(()) } else { flow })
        };
        if walk(self, start, started)?.is_break() {
            return Ok(());
        }
        self.visit_shards(self.number + 1..self.index.shard_count(), |reader| walk(reader, 0, 0))
    }

    /// As [`walk_forward`](Self::walk_forward), for the positions before `end`, nearest first.
    pub fn walk_back(&self, end: usize, started: usize, step: Step) -> Result<()> {
        let mut walk = |reader: &Reader, end: usize, started: usize| {
            let start = started.checked_sub(1).map(|last| reader.document_starts.get(last)).transpose()?;
            let flow = until_break((start.unwrap_or(0)..end).rev(), |at| step(reader, at))?;
            Ok(if start.is_some() { Flow::Break(()) } else { flow })
        };
        if walk(self, end, started)?.is_break() {
            return Ok(());
        }
        self.visit_shards((0..self.number).rev(), |reader| {
            walk(reader, reader.words.len(), reader.document_starts.len())
        })
    }

    #[cold]
    fn visit_shards(
        &self,
        numbers: impl Iterator<Item = usize>,
        mut each: impl FnMut(&Reader) -> Result<Flow>,
    ) -> Result<()> {
        let visit = |number| each(&Reader::new(self.index, &Files::unmapped(self.index, number)?)?);
        until_break(numbers, visit).map(drop)
    }
}
