//! Counts: of one query in many shards at once, or of many queries a shard at a time.

use hashbrown::HashTable;
use mwu_runtime::Result;

use super::search::{Search, TOGETHER};
use super::term::Term;
use super::{Flow, Query, Slot};
use crate::Index;
use crate::store::shard::{Class, HashedText, Shard, hash};
use crate::subcorpus::Kept;

/// Fewer queries than this are counted one by one, with the words that the index has looked up before.
const FEW_QUERIES: usize = 32;
/// A shard that does not stay mapped is worth mapping for this many queries.
const MANY_QUERIES: usize = 256;
/// A query with more slots times shards than this does not hold the terms of all at once.
const MAX_TERMS: usize = 1 << 16;
/// Counts between two looks at the progress callback.
const CHECK_EVERY: usize = 4096;

/// Distinct texts, numbered from 1. A slot that asks for none has 0.
#[derive(Default)]
struct Numbered {
    texts: Vec<HashedText>,
    numbers: HashTable<u32>,
}

impl Numbered {
    fn number(&mut self, text: Option<&str>) -> u32 {
        let (Some(text), Self { texts, numbers }) = (text, self) else { return 0 };
        let of = |&number: &u32| &texts[number as usize - 1];
        let entry =
            numbers.entry(hash(text.as_bytes()), |number| of(number).text == text, |number| of(number).hash);
        *entry
            .or_insert_with(|| {
                texts.push(text.to_owned().into());
                texts.len() as u32
            })
            .get()
    }

    fn get(&self, number: u32) -> Option<&HashedText> {
        self.texts.get((number as usize).wrapping_sub(1))
    }
}

struct Batched {
    /// Where its slots start and end.
    slots: [u32; 2],
    keep_punctuation: bool,
    can_match: bool,
}

/// Many queries to count. Each distinct word is held once, and a query takes some 60 bytes beside.
#[derive(Default)]
pub struct QueryBatch {
    words: Numbered,
    tags: Numbered,
    /// The number of each slot's word and tag.
    slots: Vec<[u32; 2]>,
    queries: Vec<Batched>,
}

impl QueryBatch {
    /// The query must be [plain](Query::is_plain).
    pub fn push(&mut self, query: &Query) {
        let start = self.slots.len() as u32;
        for Slot { word, tag } in &query.slots {
            let word = self.words.number(word.as_ref().map(|word| &*word.text));
            self.slots.push([word, self.tags.number(tag.as_deref())]);
        }
        let slots = [start, self.slots.len() as u32];
        self.queries.push(Batched {
            slots,
            keep_punctuation: query.keep_punctuation,
            can_match: query.can_match(),
        });
    }

    fn slots(&self, query: &Batched) -> &[[u32; 2]] {
        &self.slots[query.slots[0] as usize..query.slots[1] as usize]
    }

    fn tags(&self, query: &Batched) -> impl Iterator<Item = Option<&str>> + Clone {
        self.slots(query).iter().map(|&[_, tag]| self.tags.get(tag).map(|tag| &*tag.text))
    }

    /// The places of the queries that can match, in the order of their words, which is that of every suffix array.
    fn sorted(&self) -> Vec<u32> {
        let mut numbers: Vec<u32> = (0..=self.words.texts.len() as u32).collect();
        numbers.sort_unstable_by_key(|&number| self.words.get(number).map(|word| &word.text));
        let mut ranks = vec![0; numbers.len()];
        (0u32..).zip(numbers).for_each(|(rank, number)| ranks[number as usize] = rank);
        // Two words settle which part of a suffix array is read.
        let key = |(place, query): (u32, &Batched)| {
            let rank = |slot: usize| self.slots(query).get(slot).map_or(0, |&[word, _]| ranks[word as usize]);
            (u64::from(rank(0)) << 32 | u64::from(rank(1)), place)
        };
        let mut keys: Vec<_> =
            (0..).zip(&self.queries).filter(|(_, query)| query.can_match).map(key).collect();
        keys.sort_unstable();
        keys.iter().map(|&(_, place)| place).collect()
    }

    /// Adds the matches within `shard` to the counts of the queries at `places`. `known` has the term of each word.
    fn count_within(&self, shard: &Shard, known: &[Term], places: &[u32], counts: &mut [u64]) -> Result<()> {
        let terms_of = |place: u32| {
            self.slots(&self.queries[place as usize]).iter().map(|&[word, _]| known[word as usize])
        };
        let mut possible =
            places.iter().copied().filter(|&place| !terms_of(place).any(|term| term.is_absent()));
        let (mut group, mut terms) = (Vec::new(), Vec::new());
        loop {
            group.clear();
            group.extend(possible.by_ref().take(TOGETHER));
            if group.is_empty() {
                return Ok(());
            }
            terms.clear();
            group.iter().for_each(|&place| terms.extend(terms_of(place)));
            let (mut searches, mut rest) = (Vec::with_capacity(TOGETHER), &terms[..]);
            for at in 0..group.len() {
                let query = &self.queries[group[at] as usize];
                let words = rest.split_off(..self.slots(query).len()).expect("each slot has a term");
                group[searches.len()] = group[at];
                searches.extend(Search::new(shard, words, self.tags(query), query.keep_punctuation)?);
            }
            Search::count_all(&searches, |at, count| counts[group[at] as usize] += count)?;
        }
    }
}

impl Query {
    /// Whether it has no word that only kept punctuation would match.
    fn can_match(&self) -> bool {
        let mut words = self.slots.iter().filter_map(|slot| slot.word.as_ref());
        self.keep_punctuation || words.all(|word| word.text.as_bytes()[0] == Class::Word as u8)
    }

    /// Lends `visit` its search of one shard, unless that cannot find anything.
    pub(super) fn search<T>(
        &self,
        shard: &Shard,
        kept: &Kept,
        visit: impl FnOnce(&Search) -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.can_match() {
            return Ok(None);
        }
        let term =
            |slot: &Slot| slot.word.as_ref().map_or(Ok(Term::ANY), |word| Term::find(&shard.words, word));
        let words = self.slots.iter().map(term).collect::<Result<Vec<_>>>()?;
        let Some(mut search) = Search::new(shard, &words, self.tags(), self.keep_punctuation)? else {
            return Ok(None);
        };
        search.kept = kept;
        visit(&search).map(Some)
    }

    fn tags(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        self.slots.iter().map(|slot| slot.tag.as_deref())
    }
}

impl Index {
    /// How often each query matches.
    pub fn count(&self, queries: &[Query]) -> Result<Vec<u64>> {
        if self.is_subcorpus() || !queries.iter().all(Query::is_plain) {
            let mut counts = vec![0; queries.len()];
            return self.count_one_by_one(queries, |_, place, count| counts[place] += count).map(|()| counts);
        }
        if queries.len() >= FEW_QUERIES {
            let mut batch = QueryBatch::default();
            queries.iter().for_each(|query| batch.push(query));
            return self.count_batch(&batch);
        }
        let mut counts = vec![0; queries.len()];
        for (query, total) in queries.iter().zip(&mut counts) {
            self.count_each_shard(query, |_, count| *total += count)?;
        }
        Ok(counts)
    }

    /// How many matches start in each shard.
    pub fn count_by_shard(&self, query: &Query) -> Result<Vec<u64>> {
        let mut counts = vec![0; self.shard_count()];
        match self.is_subcorpus() || !query.is_plain() {
            true => self
                .count_one_by_one(std::slice::from_ref(query), |number, _, count| counts[number] += count)?,
            false => self.count_each_shard(query, |number, count| counts[number] += count)?,
        }
        Ok(counts)
    }

    /// Calls `add` with the number of a shard, the place of a query, and some of its matches there.
    fn count_one_by_one(&self, queries: &[Query], mut add: impl FnMut(usize, usize, u64)) -> Result<()> {
        let queries = queries.iter().enumerate();
        for number in 0..self.shard_count() {
            let kept = self.kept(number)?;
            if kept.is_nothing() {
                continue;
            }
            for (place, query) in queries.clone().filter(|(_, query)| !query.has_variants()) {
                self.check_cancelled()?;
                add(number, place, self.count_in(number, &*self.shard(number)?, &kept, query)?);
            }
            let varied = queries.clone().filter(|(_, query)| query.has_variants());
            let mut varied: Vec<_> = varied.map(|(place, query)| (place, query, 0)).collect();
            if !varied.is_empty() {
                self.share_shard(number, &mut varied, |shard, (_, query, count)| {
                    let each = |_: &super::Occurrence| {
                        *count += 1;
                        Ok(Flow::Continue(()))
                    };
                    shard.for_each(query, each).map(drop)
                })?;
            }
            varied.into_iter().for_each(|(place, _, count)| add(number, place, count));
        }
        Ok(())
    }

    /// How many matches of a query without variants start at the `kept` positions of one shard.
    fn count_in(&self, number: usize, shard: &Shard, kept: &Kept, query: &Query) -> Result<u64> {
        if let Some(pattern) = &query.pattern {
            return pattern.in_shard(self, number, shard, |matcher| matcher.count(kept));
        }
        let across = self.matches_across_seam(number, shard, query)?;
        let mut total = across.into_iter().filter(|&start| kept.has(start)).count() as u64;
        query.search(shard, kept, |search| {
            Search::count_all(std::slice::from_ref(search), |_, count| total += count)
        })?;
        Ok(total)
    }

    /// Calls `add` with the number of a shard and some matches that start in it, until all have been counted.
    fn count_each_shard(&self, query: &Query, mut add: impl FnMut(usize, u64)) -> Result<()> {
        self.check_cancelled()?;
        if !query.can_match() {
            return Ok(());
        }
        if query.slots.len() * self.shard_count() > MAX_TERMS {
            return self.count_one_by_one(std::slice::from_ref(query), |number, _, count| add(number, count));
        }
        let look_up =
            |slot: &Slot| slot.word.as_ref().map(|word| self.shards.words.terms(self, word)).transpose();
        let known = query.slots.iter().map(look_up).collect::<Result<Vec<_>>>()?;
        if let ([Some(terms)], None) = (&known[..], &query.slots[0].tag) {
            terms.iter().enumerate().for_each(|(number, term)| add(number, term.suffixes().len() as u64));
            return Ok(());
        }
        for numbers in self.shard_groups() {
            self.check_cancelled()?;
            let (mut shards, mut terms) =
                (Vec::with_capacity(numbers.len()), Vec::with_capacity(numbers.len() * known.len()));
            for number in numbers {
                if self.has_seam(number) {
                    add(number, self.matches_across_seam(number, &*self.shard(number)?, query)?.len() as u64);
                }
                let own = known.iter().map(|terms| terms.as_ref().map_or(Term::ANY, |terms| terms[number]));
                if !own.clone().any(|term| term.is_absent()) {
                    terms.extend(own);
                    shards.push((number, self.shard(number)?));
                }
            }
            let (mut searches, mut searched) = (Vec::with_capacity(shards.len()), [0; TOGETHER]);
            for ((number, shard), words) in shards.iter().zip(terms.chunks(known.len())) {
                searched[searches.len()] = *number;
                searches.extend(Search::new(shard, words, query.tags(), query.keep_punctuation)?);
            }
            Search::count_all(&searches, |at, count| add(searched[at], count))?;
        }
        Ok(())
    }

    /// How often each query matches. Each shard is visited once, and each word is looked up once in it. The index must
    /// not be a subcorpus.
    pub fn count_batch(&self, batch: &QueryBatch) -> Result<Vec<u64>> {
        assert!(!self.is_subcorpus(), "a batch is counted in all documents");
        let (order, mut counts) = (batch.sorted(), vec![0; batch.queries.len()]);
        let longest = batch.queries.iter().map(|query| batch.slots(query).len()).max().unwrap_or(0);
        for number in 0..self.shard_count() {
            let shard =
                if order.len() >= MANY_QUERIES { self.busy_shard(number) } else { self.shard(number) }?;
            let mut known = vec![Term::ANY];
            for words in batch.words.texts.chunks(TOGETHER) {
                Term::find_all(words.iter().map(|word| (&shard.words, word)), &mut known)?;
            }
            for places in order.chunks(CHECK_EVERY) {
                self.check_cancelled()?;
                batch.count_within(&shard, &known, places, &mut counts)?;
            }
            let Some(seam) = self.seam(number, &shard, longest)? else { continue };
            for (query, count) in batch.queries.iter().zip(&mut counts) {
                let words = batch.slots(query).iter().map(|&[word, _]| batch.words.get(word));
                *count += seam.matches(words.zip(batch.tags(query)), query.keep_punctuation).count() as u64;
            }
        }
        Ok(counts)
    }
}
