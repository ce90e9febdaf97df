//! The vocabularies of the whole index, each a sorted list in one or more parts.

use std::ops::Range;

use hashbrown::HashMap;
use mwu_grammar::WordClasses;
use mwu_runtime::{Error, Result};

use super::column::Strings;
use super::file::{Access, StoreFile};
use super::manifest::{PartEntry, Snapshot};
use super::shard::{Class, Layer};
use crate::{SpellingId, TagId, WordId};

/// The most distinct tags in an index.
pub(crate) const MAX_TAGS: usize = i16::MAX as usize;

/// The columns of a part, after the two of its entries.
mod part {
    /// How often each entry occurs in the corpus.
    pub const COUNTS: usize = 2;
    /// For each shard, where its members start.
    pub const SHARD_STARTS: usize = 3;
    /// Shard by shard, the entries that it has. Over all parts, these follow the shard's own ids.
    pub const MEMBERS: usize = 4;
    /// Each member's count in the whole corpus, or 255 if that is less.
    pub const MEMBER_COUNTS: usize = 5;
}

/// Whether a word with this count reads as [`WordId::RARE`]. Shards know counts only up to 255.
fn is_rare(count: u64, min_freq: u64) -> bool {
    count < min_freq.min(255)
}

/// The tags of an index, as they were written.
pub struct Tagset {
    names: Vec<String>,
    /// The id of each entry of the vocabulary, which lists some tags both for words and for punctuation.
    of_entry: Vec<TagId>,
}

impl Tagset {
    /// Every tag with its id, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (TagId, &str)> {
        self.names.iter().enumerate().map(|(index, name)| (TagId(index as u16 + 1), name.as_str()))
    }

    pub fn name(&self, tag: TagId) -> &str {
        &self.names[usize::from(tag.0) - 1]
    }

    pub(crate) fn of_entry(&self, id: u32) -> TagId {
        self.of_entry[(id - WordId::FIRST) as usize]
    }
}

/// The text of some words.
#[derive(Default)]
pub struct Spelled {
    /// Where the text of each id starts and ends.
    spans: HashMap<u32, [u32; 2]>,
    text: String,
}

impl Spelled {
    /// The text of one of the ids that were asked for.
    #[inline]
    pub fn get(&self, id: u32) -> &str {
        let [start, end] = self.spans[&id];
        &self.text[start as usize..end as usize]
    }
}

/// An entry without its class.
pub(crate) fn entry_text(file: &StoreFile, strings: &Strings, index: usize) -> Result<String> {
    let mut entry = strings.text(index)?;
    if !entry.starts_with([Class::Word as u8 as char, Class::Punctuation as u8 as char]) {
        return Err(Error::damaged(&file.path, "an entry has no class"));
    }
    entry.remove(0);
    Ok(entry)
}

/// Reads the vocabulary of words in order.
struct Entries<'a> {
    snapshot: &'a Snapshot,
    id: u32,
    /// The entries from `id` on that have been read, the next one last.
    ahead: Vec<Vec<u8>>,
}

impl<'a> Entries<'a> {
    const BATCH: u32 = 2048;

    fn new(snapshot: &'a Snapshot, id: u32) -> Self {
        Self { snapshot, id, ahead: Vec::new() }
    }

    fn advance(&mut self) {
        self.id += 1;
        self.ahead.pop();
    }

    fn current(&mut self) -> Result<Option<(WordId, &[u8])>> {
        let holds = |&(first, part): &(u32, &PartEntry)| (first..first + part.entries).contains(&self.id);
        if self.ahead.is_empty()
            && let Some((first, part)) = self.snapshot.parts(Layer::Words).find(holds)
        {
            let (file, start) = (self.snapshot.open(&part.file, Access::Read)?, self.id - first);
            let (strings, mut bytes) = (Strings::of(&file), 0);
            for index in start..part.entries.min(start + Self::BATCH) {
                let entry = strings.get(index as usize)?.into_owned();
                bytes += entry.len();
                self.ahead.push(entry);
                if bytes > 64 << 10 {
                    break;
                }
            }
            self.ahead.reverse();
        }
        Ok(self.ahead.last().map(|entry| (WordId(self.id), &entry[..])))
    }
}

impl Snapshot {
    /// The parts of a vocabulary, each with the id of its first entry.
    fn parts(&self, layer: Layer) -> impl Iterator<Item = (u32, &PartEntry)> {
        let parts = self.manifest.vocabulary.iter().filter(move |part| part.layer == layer);
        parts.scan(WordId::FIRST, |next, part| {
            Some((std::mem::replace(next, next.saturating_add(part.entries)), part))
        })
    }

    /// One more than the greatest id of a layer.
    pub(crate) fn id_limit(&self, layer: Layer) -> u32 {
        self.parts(layer).last().map_or(WordId::FIRST, |(first, part)| first.saturating_add(part.entries))
    }

    /// The first id of the words that are not less than `entry`, and whether that word is `entry`.
    fn rank(&self, entry: &str) -> Result<(WordId, bool)> {
        let Some((first, part)) =
            self.parts(Layer::Words).take_while(|(_, part)| *part.from <= *entry).last()
        else {
            return Ok((WordId(WordId::FIRST), false));
        };
        let file = self.open(&part.file, Access::Read)?;
        let strings = Strings::of(&file);
        let rank = strings.rank(entry.as_bytes())?;
        Ok((WordId(first + rank as u32), rank < strings.len() && *strings.get(rank)? == *entry.as_bytes()))
    }

    /// How many words of the vocabulary, punctuation included, sort before `word` by their bytes.
    pub fn words_before(&self, word: &str) -> Result<u32> {
        let [punctuation, words] =
            [Class::Punctuation, Class::Word].map(|class| self.rank(&class.entry(word)));
        Ok((punctuation?.0.0 - WordId::FIRST) + (words?.0.0 - self.first_word()?.0))
    }

    /// The id of a normalised word.
    pub fn word_id(&self, word: &str) -> Result<Option<WordId>> {
        self.rank(&Class::of(word).entry(word)).map(|(id, found)| found.then_some(id))
    }

    /// The same for many words, which it finds in one pass over the vocabulary.
    pub fn word_ids(&self, words: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<Option<WordId>>> {
        let entry = |word: &str| Class::of(word).entry(word);
        let mut waiting: Vec<_> = words.into_iter().map(|word| entry(word.as_ref())).zip(0..).collect();
        let mut ids = vec![None; waiting.len()];
        waiting.sort_unstable();
        for (first, part) in self.parts(Layer::Words).collect::<Vec<_>>().into_iter().rev() {
            let here = waiting.split_off(waiting.partition_point(|(entry, _)| **entry < *part.from));
            if here.is_empty() {
                continue;
            }
            let file = self.open(&part.file, Access::Read)?;
            let (strings, mut rank) = (Strings::of(&file), 0);
            for (entry, place) in here {
                rank = strings.rank_from(rank, entry.as_bytes())?;
                let is_there = rank < strings.len() && *strings.get(rank)? == *entry.as_bytes();
                ids[place] = is_there.then_some(WordId(first + rank as u32));
            }
        }
        Ok(ids)
    }

    /// How often a normalised word occurs.
    pub fn frequency(&self, word: &str) -> Result<u64> {
        let Some(WordId(id)) = self.word_id(word)? else { return Ok(0) };
        let (first, part) = self
            .parts(Layer::Words)
            .take_while(|&(first, _)| first <= id)
            .last()
            .expect("the word was found");
        Ok(self.open(&part.file, Access::Read)?.column(part::COUNTS).get((id - first) as usize)? as u64)
    }

    /// Calls `each` with the text and the frequency of each of `words`, which ascend.
    pub fn look_up(&self, mut words: &[WordId], mut each: impl FnMut(&str, u64) -> Result<()>) -> Result<()> {
        for (first, part) in self.parts(Layer::Words) {
            let here;
            (here, words) = words.split_at(words.partition_point(|word| word.0 - first < part.entries));
            if here.is_empty() {
                continue;
            }
            let file = self.open(&part.file, Access::Read)?;
            let (strings, counts) = (Strings::of(&file), file.column(part::COUNTS));
            for index in here.iter().map(|word| (word.0 - first) as usize) {
                each(&entry_text(&file, &strings, index)?, counts.get(index)? as u64)?;
            }
        }
        Ok(())
    }

    /// One more than the greatest id of a word.
    pub fn word_limit(&self) -> u32 {
        self.id_limit(Layer::Words)
    }

    /// For each of `words`, the id that the same text has in `other`, or [`WordId::NONE`].
    pub fn ids_in(&self, other: &Self, words: Range<u32>) -> Result<Vec<WordId>> {
        let (mut ids, mut theirs) = (Vec::with_capacity(words.len()), None);
        let mut ours = Entries::new(self, words.start);
        for _ in words {
            let (_, entry) =
                ours.current()?.ok_or_else(|| Error::damaged(&self.root, "a word is missing"))?;
            let theirs = match &mut theirs {
                Some(theirs) => theirs,
                none => none.insert(Entries::new(other, other.rank(&String::from_utf8_lossy(entry))?.0.0)),
            };
            while theirs.current()?.is_some_and(|(_, their)| their < entry) {
                theirs.advance();
            }
            ids.push(
                theirs.current()?.filter(|&(_, their)| their == entry).map_or(WordId::NONE, |(id, _)| id),
            );
            ours.advance();
        }
        Ok(ids)
    }

    /// The words that start with an ASCII digit.
    pub fn numerals(&self) -> Result<Range<WordId>> {
        Ok(self.rank(&Class::Word.entry("0"))?.0..self.rank(&Class::Word.entry(":"))?.0)
    }

    /// The number of distinct words, punctuation included.
    pub fn vocabulary(&self) -> u64 {
        (self.id_limit(Layer::Words) - WordId::FIRST).into()
    }

    /// Whether most words of the vocabulary start with a Hangul syllable.
    pub fn is_korean(&self) -> Result<bool> {
        let [from, to] = ["\u{ac00}", "\u{d7a4}"].map(|text| self.rank(&Class::Word.entry(text)));
        Ok(2 * (to?.0.0 - from?.0.0) > self.id_limit(Layer::Words) - self.first_word()?.0)
    }

    /// The least id that is not punctuation.
    pub fn first_word(&self) -> Result<WordId> {
        self.rank(&Class::Word.entry("")).map(|(id, _)| id)
    }

    /// Calls `each` with every word and its frequency, in order.
    pub fn for_each_frequency(&self, mut each: impl FnMut(WordId, u64)) -> Result<()> {
        self.for_each_count(Layer::Words, |id, count| each(WordId(id), count))
    }

    fn for_each_count(&self, layer: Layer, mut each: impl FnMut(u32, u64)) -> Result<()> {
        for (mut id, part) in self.parts(layer) {
            self.open(&part.file, Access::Read)?.column(part::COUNTS).for_each(
                0..part.entries as usize,
                |count| {
                    each(id, count as u64);
                    id += 1;
                    Ok(())
                },
            )?;
        }
        Ok(())
    }

    /// The index-wide id for each of a shard's ids. Entries seen less than `min_freq` times may become
    /// [`WordId::RARE`].
    pub(crate) fn global_ids(&self, shard: usize, layer: Layer, min_freq: u64) -> Result<Vec<u32>> {
        let mut ids = vec![WordId::NONE.0];
        for (first, part) in self.parts(layer) {
            let file = self.open(&part.file, Access::Read)?;
            let (members, counts) = (file.column(part::MEMBERS), file.column(part::MEMBER_COUNTS));
            let range = file.column(part::SHARD_STARTS).between(shard)?;
            let start = ids.len();
            members.for_each(range.clone(), |member| match member < part.entries as usize {
                true => {
                    ids.push(first + member as u32);
                    Ok(())
                }
                false => Err(members.out_of_range()),
            })?;
            let mut own = ids[start..].iter_mut();
            counts.for_each(if min_freq > 1 { range } else { 0..0 }, |count| {
                let id = own.next().expect("a count for each member");
                *id = if is_rare(count as u64, min_freq) { WordId::RARE.0 } else { *id };
                Ok(())
            })?;
        }
        if layer == Layer::Spellings {
            self.clear_plain_spellings(shard, &mut ids)?;
        }
        Ok(ids)
    }

    /// For each of a shard's ids of words, how often the whole corpus has that word.
    pub(crate) fn frequencies_in(&self, shard: usize) -> Result<Vec<u64>> {
        let mut frequencies = vec![0];
        for (_, part) in self.parts(Layer::Words) {
            let file = self.open(&part.file, Access::Read)?;
            let (members, counts) = (file.column(part::MEMBERS), file.column(part::COUNTS).read_ahead(true));
            members.for_each(file.column(part::SHARD_STARTS).between(shard)?, |member| {
                counts.get(member).map(|count| frequencies.push(count as u64))
            })?;
        }
        Ok(frequencies)
    }

    /// Empty for a corpus without tags.
    pub fn tagset(&self) -> Result<Tagset> {
        let mut entries = Vec::new();
        for (_, part) in self.parts(Layer::Tags) {
            let file = self.open(&part.file, Access::Read)?;
            let strings = Strings::of(&file);
            strings.verify()?;
            for index in 0..part.entries as usize {
                entries.push(entry_text(&file, &strings, index)?);
            }
        }
        let mut names = entries.clone();
        names.sort_unstable();
        names.dedup();
        let id = |entry: &String| TagId(names.partition_point(|name| name < entry) as u16 + 1);
        Ok(Tagset { of_entry: entries.iter().map(id).collect(), names })
    }

    /// How many tokens have each tag of the [`tagset`](Self::tagset), punctuation included.
    pub fn tag_counts(&self) -> Result<Vec<u64>> {
        let tagset = self.tagset()?;
        let mut counts = vec![0; tagset.names.len()];
        self.for_each_count(Layer::Tags, |id, count| {
            counts[usize::from(tagset.of_entry(id).0) - 1] += count
        })?;
        Ok(counts)
    }

    /// The classes of its tags, by the built-in tagset or the file that `choice` names, or else by the tagset that fits.
    pub fn word_classes(&self, choice: Option<&str>) -> Result<WordClasses> {
        let tagset = self.tagset()?;
        let tags: Vec<_> = tagset.iter().map(|(_, name)| name).zip(self.tag_counts()?).collect();
        WordClasses::detect(&tags, choice)
    }

    /// Looks up a batch of words in one ascending pass. Gives up if their text exceeds `limit` bytes.
    pub fn spell_words(&self, words: impl Iterator<Item = WordId>, limit: usize) -> Result<Option<Spelled>> {
        self.spell(Layer::Words, words.map(|word| word.0), limit)
    }

    /// As [`spell_words`](Self::spell_words), for original spellings.
    pub fn spell_spellings(
        &self,
        spellings: impl Iterator<Item = SpellingId>,
        limit: usize,
    ) -> Result<Option<Spelled>> {
        self.spell(Layer::Spellings, spellings.map(|spelling| spelling.0), limit)
    }

    fn spell(
        &self,
        layer: Layer,
        wanted: impl Iterator<Item = u32>,
        limit: usize,
    ) -> Result<Option<Spelled>> {
        let (mut spans, mut text) = (HashMap::new(), String::new());
        let mut ids: Vec<u32> =
            wanted.filter(|&id| id >= WordId::FIRST && spans.insert(id, [0; 2]).is_none()).collect();
        ids.sort_unstable();
        let mut rest = &ids[..];
        for (first, part) in self.parts(layer) {
            let here = &rest[..rest.partition_point(|&id| id - first < part.entries)];
            if here.is_empty() {
                continue;
            }
            let file = self.open(&part.file, Access::Read)?;
            let strings = Strings::of(&file);
            rest = &rest[here.len()..];
            for &id in here {
                let start = text.len() as u32;
                text += &entry_text(&file, &strings, (id - first) as usize)?;
                if text.len() > limit {
                    return Ok(None);
                }
                spans.insert(id, [start, text.len() as u32]);
            }
        }
        Ok(Some(Spelled { spans, text }))
    }
}
