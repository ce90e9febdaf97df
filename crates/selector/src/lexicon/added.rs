//! The rows of decided units that a method did not list. What only the method could say is left empty.

use std::ops::Range;
use std::sync::Arc;

use mwu_expression::{ELLIPSIS, Knowledge, Roles};
use mwu_index_core::{Index, Query, TagId, Tagset, WordId};
use mwu_lists::Decision;
use mwu_runtime::bytes::{Put, descending};
use mwu_runtime::{Job, Resources, Result, Sorter};
use mwu_values::Unit;

use super::census::Census;
use super::forms::{Form, Words};
use super::{Lexicon, marks};
use crate::listing::Listing;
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
    /// The two parts at each place where it can be split. Only extraction can count those of a verbal expression.
    fn splits(&self, roles: &Arc<Roles>) -> impl Iterator<Item = [Query; 2]> {
        let Form { words, keep_punctuation, expression, .. } = &self.form;
        let part = move |range: Range<usize>| {
            let query = Query::of_words(words[range.clone()].iter().map(Option::as_deref), *keep_punctuation);
            match expression {
                Some(expression) => expression.part(range).apply(query, roles),
                None => query,
            }
        };
        let filled = (0..words.len()).filter(|&at| words[at].is_some() && !self.form.is_verbal());
        filled
            .clone()
            .zip(filled.skip(1))
            .map(move |(last, next)| [part(0..last + 1), part(next..words.len())])
    }

    /// The forms by which it is compared with a reference, with their counts: those that are not split.
    fn whole_forms(&self) -> Vec<(Words, u64)> {
        let words = |text| Unit::parse(text).words().map(|word| word.map(String::from)).collect::<Words>();
        let is_split =
            |words: &Words| self.form.is_verbal() && words.iter().flatten().any(|word| word == ELLIPSIS);
        match self.form.expression {
            Some(_) => {
                let forms = self.census.forms.iter().map(|(text, count)| (words(text), *count));
                forms.filter(|(words, _)| !is_split(words)).collect()
            }
            None => vec![(self.form.words.clone(), self.census.freq)],
        }
    }
}

/// Such as `you (12), tea (3)`.
fn with_counts(items: &[(String, u64)]) -> String {
    items.iter().map(|(text, count)| format!("{text} ({count})")).collect::<Vec<_>>().join(", ")
}

/// Writes the added rows, as the census of each unit comes in.
pub(super) struct Adder<'a> {
    listing: &'a Listing,
    roles: Arc<Roles>,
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
            roles: Arc::new(listing.roles.clone()),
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
        let key = form.key(&mut snapshot.normaliser());
        let (_, decision) = self.lexicon.find(&key).expect("the lexicon was made of these forms");
        // The corpus may have only other forms of a word.
        let id = |word: &str| snapshot.word_id(word).map(|id| id.unwrap_or(WordId::RARE));
        let words: Vec<WordId> =
            form.words().map(|word| word.map_or(Ok(WordId::NONE), id)).collect::<Result<_>>()?;
        let kind = match form.is_verbal() {
            true => Some(Kind::Verbal),
            false => self.shapes.kind(&self.roles, &words, &census.tags),
        };
        if !self.listing.admits(&words, &census.tags, kind, None) {
            self.filtered += u64::from(decision == Decision::Accepted);
            return Ok(());
        }
        let kind = kind.filter(|&kind| kind == Kind::Frame || self.roles.knowledge == Knowledge::Tags);
        self.pending_words += words.len() * (words.len() + census.forms.len()) + 8;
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
        let forms: Vec<_> = units.iter().map(Added::whole_forms).collect();
        let queries = forms.iter().zip(&units).flat_map(|(forms, unit)| {
            forms.iter().map(|(words, _)| (words.iter().map(Option::as_deref), unit.form.keep_punctuation))
        });
        let counts = self.reference.as_ref().map(|index| reference::count(index, queries)).transpose()?;
        let mut counts = counts.map(Vec::into_iter);
        for ((unit, split), forms) in units.iter().zip(splits).zip(&forms) {
            let here = forms.iter().map(|(_, count)| count).sum();
            self.write(unit, split, counts.as_mut().map(|counts| [here, counts.take(forms.len()).sum()]))?;
        }
        Ok(())
    }

    /// For each unit of two words or more, its parts where they are least associated, if any column needs them.
    fn weakest_splits(&self, units: &[Added]) -> Result<Vec<Option<Contingency>>> {
        let mut weakest: Vec<Option<Contingency>> = vec![None; units.len()];
        let measured = units.iter().enumerate().filter(|_| self.columns.contains(&"npmi"));
        let mut splits =
            measured.flat_map(|(at, unit)| unit.splits(&self.roles).map(move |parts| (at, parts)));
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

    /// `compared` is how often its whole forms occur here, and in the reference.
    fn write(&mut self, unit: &Added, split: Option<Contingency>, compared: Option<[u64; 2]>) -> Result<()> {
        let (Added { form, census, .. }, snapshot) = (unit, &self.listing.snapshot);
        let words = Unit::from_words(form.words());
        let tag_ids = census.tags.iter().filter(|_| snapshot.is_tagged());
        let tags = Unit::from_words(tag_ids.map(|&tag| (tag != TagId::NONE).then(|| self.tagset.name(tag))));
        let (fillers, forms) = (with_counts(&census.fillers), with_counts(&census.forms));
        let spelling = if census.spelling.is_empty() { &words } else { &census.spelling };
        let measure = |of: fn(Contingency) -> f64| split.map(|split| Value::Number(of(split)));
        let cell = |name: &&str| match *name {
            "unit" => Some(Value::Unit(words.as_ref())),
            "tags" => Some(Value::Unit(tags.as_ref())),
            "freq" => Some(Value::Count(census.freq)),
            "kind" => unit.kind.map(|kind| Value::Text(kind.name())),
            "spelling" => Some(Value::Unit(spelling.as_ref())),
            "documents" => Some(Value::Count(census.documents)),
            "npmi" => measure(Contingency::npmi),
            "log_likelihood" => measure(Contingency::log_likelihood),
            "t_score" => measure(Contingency::t_score),
            "log_dice" => measure(Contingency::log_dice),
            "fillers" => (!fillers.is_empty()).then_some(Value::Text(&fillers)),
            "forms" => (!forms.is_empty()).then_some(Value::Text(&forms)),
            "lexicon" => Some(marks::cell(unit.decision)),
            "reference_freq" => compared.map(|[_, there]| Value::Count(there)),
            "keyness" => compared.zip(self.reference.as_ref()).map(|([here, there], reference)| {
                let sizes = [snapshot, reference.snapshot()].map(|corpus| corpus.size(form.keep_punctuation));
                Value::Number(keyness(here, sizes[0], there, sizes[1]))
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
