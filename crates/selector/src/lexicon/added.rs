//! The rows of decided units that a method did not list. What only the method could say is left empty.

use mwu_expression::Knowledge;
use mwu_index_core::{Index, Query, TagId, Tagset, WordId};
use mwu_lists::Decision;
use mwu_runtime::bytes::{Put, descending};
use mwu_runtime::{Job, Resources, Result, Sorter};
use mwu_values::Unit;

use super::census::Census;
use super::forms::Form;
use super::{Key, Lexicon, marks};
use crate::listing::{Filter, Listing};
use crate::measures::Contingency;
use crate::ranked::keyness;
use crate::reference;
use crate::row_writer::sort_key;
use crate::rows::Sorted;
use crate::shapes::{Kind, Shapes};
use crate::{ExtractOptions, Value};

/// The most words in the queries that are counted at once.
const WORDS_AT_ONCE: usize = 16 << 10;

struct Added {
    form: Form,
    census: Census,
    decision: Decision,
    kind: Option<Kind>,
}

impl Added {
    /// The two parts at each place where it can be split.
    fn splits(&self) -> impl Iterator<Item = [Query; 2]> {
        let part = |words: &[Option<String>]| {
            Query::of_words(words.iter().map(Option::as_deref), self.form.keep_punctuation)
        };
        let words = &self.form.words;
        let filled = (0..words.len()).filter(|&at| words[at].is_some());
        filled
            .clone()
            .zip(filled.skip(1))
            .map(move |(last, next)| [part(&words[..=last]), part(&words[next..])])
    }
}

/// Writes the added rows, as the census of each unit comes in.
pub(super) struct Adder<'a> {
    listing: &'a Listing,
    filter: Filter<'a>,
    lexicon: &'a Lexicon,
    columns: Vec<&'static str>,
    sort_column: Option<usize>,
    index: Index,
    reference: Option<Index>,
    tagset: Tagset,

    shapes: Shapes,
    pending: Vec<Added>,
    pending_words: usize,
    sorter: Sorter,
    rows: u64,
    filtered: u64,
}

mwu_runtime::shares!(Adder<'_> { CENSUS = Census, CORPUS = 1 / 4, REFERENCE = 1 / 4, ROWS = 1 / 4 });

impl<'a> Adder<'a> {
    pub fn new(
        job: &Job,
        listing: &'a Listing,

        lexicon: &'a Lexicon,
        reference: Option<&Index>,
        options: &ExtractOptions,
    ) -> Result<Self> {
        let (snapshot, workspace) = (&listing.snapshot, job.workspace());
        let within = |share| Resources::for_data(workspace.share(share) as u64);
        Ok(Self {
            listing,
            filter: listing.filter(),
            lexicon,
            columns: options.columns(),
            sort_column: options.sort_column()?,
            index: Index::of_snapshot(snapshot.clone(), &within(Self::CORPUS)),
            reference: reference
                .map(|index| Index::for_counts(index.snapshot().clone(), workspace.share(Self::REFERENCE))),
            tagset: snapshot.tagset()?,
            shapes: Shapes::new(listing.roles.family),
            pending: Vec::new(),
            pending_words: 0,
            sorter: Sorter::new(workspace, workspace.share(Self::ROWS)),
            rows: 0,
            filtered: 0,
        })
    }

    pub fn push(&mut self, form: Form, census: Census) -> Result<()> {
        let snapshot = &self.listing.snapshot;
        let key = Key::new(form.words(), &mut snapshot.normaliser());
        let (_, decision) = self.lexicon.find(&key).expect("the lexicon was made of these forms");
        let id = |word: Option<&str>| Ok(word.map(|word| snapshot.word_id(word)).transpose()?.flatten());
        let words: Vec<WordId> =
            form.words().map(|word| id(word).map(Option::unwrap_or_default)).collect::<Result<_>>()?;
        if !self.filter.passes(&words, &census.tags) {
            self.filtered += u64::from(decision == Decision::Accepted);
            return Ok(());
        }
        let kind = (self.shapes.kind(&self.listing.roles, &words, &census.tags))
            .filter(|&kind| kind == Kind::Frame || self.listing.roles.knowledge == Knowledge::Tags);
        self.pending_words += words.len() * words.len() + 8;
        self.pending.push(Added { form, census, decision, kind });
        if self.pending_words >= WORDS_AT_ONCE { self.flush() } else { Ok(()) }
    }

    /// The rows, and how many accepted units did not pass the filters.
    pub fn finish(mut self) -> Result<(Sorted, u64)> {
        self.flush()?;
        Ok((Sorted { runs: self.sorter.finish()?, rows: self.rows }, self.filtered))
    }

    fn flush(&mut self) -> Result<()> {
        self.pending_words = 0;
        let units = std::mem::take(&mut self.pending);
        let splits = self.weakest_splits(&units)?;
        let in_reference = self.reference.as_ref().map(|index| {
            reference::count(index, units.iter().map(|unit| (unit.form.words(), unit.form.keep_punctuation)))
        });
        let in_reference = in_reference.transpose()?.unwrap_or_default();
        for (at, (unit, split)) in units.iter().zip(splits).enumerate() {
            self.write(unit, split, in_reference.get(at).copied())?;
        }
        Ok(())
    }

    /// For each unit of two words or more, its parts where they are least associated, if any column needs them.
    fn weakest_splits(&self, units: &[Added]) -> Result<Vec<Option<Contingency>>> {
        let mut weakest: Vec<Option<Contingency>> = vec![None; units.len()];
        let measured = units.iter().enumerate().filter(|_| self.columns.contains(&"npmi"));
        let mut splits = measured.flat_map(|(at, unit)| unit.splits().map(move |parts| (at, parts)));
        let longest = units.iter().map(|unit| unit.form.words.len()).max().unwrap_or(1);
        loop {
            let (owners, parts): (Vec<_>, Vec<_>) =
                splits.by_ref().take(WORDS_AT_ONCE.div_ceil(longest)).unzip();
            if owners.is_empty() {
                return Ok(weakest);
            }
            for (at, &[first, second]) in
                owners.into_iter().zip(self.index.count(parts.as_flattened())?.as_chunks().0)
            {
                let total = self.listing.snapshot.size(units[at].form.keep_punctuation);
                let split = Contingency { both: units[at].census.freq, first, second, total };
                let chance = |split: Contingency| u128::from(split.first) * u128::from(split.second);
                if weakest[at].is_none_or(|other| chance(split) > chance(other)) {
                    weakest[at] = Some(split);
                }
            }
        }
    }

    fn write(&mut self, unit: &Added, split: Option<Contingency>, in_reference: Option<u64>) -> Result<()> {
        let (Added { form, census, .. }, snapshot) = (unit, &self.listing.snapshot);
        let words = Unit::from_words(form.words());
        let tag_ids = census.tags.iter().filter(|_| snapshot.is_tagged());
        let tags = Unit::from_words(tag_ids.map(|&tag| (tag != TagId::NONE).then(|| self.tagset.name(tag))));
        let fillers: Vec<_> =
            census.fillers.iter().map(|(words, count)| format!("{words} ({count})")).collect();
        let fillers = fillers.join(", ");
        let measure = |of: fn(Contingency) -> f64| split.map(|split| Value::Number(of(split)));
        let cell = |name: &&str| match *name {
            "unit" => Some(Value::Unit(words.as_ref())),
            "tags" => Some(Value::Unit(tags.as_ref())),
            "freq" => Some(Value::Count(census.freq)),
            "kind" => unit.kind.map(|kind| Value::Text(kind.name())),
            "spelling" => Some(Value::Unit(census.spelling.as_ref())),
            "documents" => Some(Value::Count(census.documents)),
            "npmi" => measure(Contingency::npmi),
            "log_likelihood" => measure(Contingency::log_likelihood),
            "t_score" => measure(Contingency::t_score),
            "log_dice" => measure(Contingency::log_dice),
            "fillers" => (!fillers.is_empty()).then_some(Value::Text(&fillers)),
            "lexicon" => Some(marks::cell(unit.decision)),
            "reference_freq" => in_reference.map(Value::Count),
            "keyness" => in_reference.zip(self.reference.as_ref()).map(|(count, reference)| {
                let sizes = [snapshot, reference.snapshot()].map(|corpus| corpus.size(form.keep_punctuation));
                Value::Number(keyness(census.freq, sizes[0], count, sizes[1]))
            }),
            _ => None,
        };
        let cells: Vec<Value> = self.columns.iter().map(|name| cell(name).unwrap_or(Value::Empty)).collect();
        // Accepted units follow those that have a positive score, and rejected ones come last of all.
        let rank = if unit.decision == Decision::Accepted { f64::MIN_POSITIVE } else { f64::NEG_INFINITY };
        self.rows += 1;
        self.sorter.push(|record| {
            if let Some(column) = self.sort_column {
                record.put_u64(sort_key(cells[column]));
            }
            record.put_u64(descending(rank));
            cells.iter().for_each(|cell| cell.put(record));
        })
    }
}
