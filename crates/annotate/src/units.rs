//! A list, made ready for matching.

use std::collections::HashSet;
use std::sync::Arc;

use mwu_lists::{Decision, ListReader, unit_key};
use mwu_runtime::{Error, Opt, Resources, Result, message};
use mwu_values::Unit;

use crate::listing::{Listing, Spelled, is_split};
use crate::matches::join;
use crate::trie::Trie;
use crate::variants::Variants;
use crate::{Match, MatchBuffers, MatchOptions};

/// The accepted units of a list, best first.
///
/// ```
/// use mwu_annotate::{MatchOptions, Units};
///
/// let units = Units::from_lines(["new york", "either _ or"], MatchOptions::default())?;
/// let tokens = ["New", "York", "is", "either", "hot", "or", "cold"];
/// assert_eq!(units.join(&tokens, "_"), ["New_York", "is", "either_hot_or", "cold"]);
/// assert_eq!(units.unit(units.find(&tokens)[1].rank), "either _ or");
/// # Ok::<(), mwu_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Units {
    pub(crate) options: MatchOptions,
    pub(crate) trie: Trie,
    /// What finds them in any inflection, in sentences that are in memory.
    pub(crate) variants: Option<Arc<Variants>>,
    /// The [`Listing`] of each unit, end to end, and the bounds between them.
    text: String,
    bounds: Vec<usize>,
    /// The name of the list, if its spellings show that its units are lemmas.
    pub(crate) of_lemmas: Option<String>,
    /// Whether a word has the `ı` of Turkish and Azeri, for which the text may have `I`.
    pub(crate) has_dotless_i: bool,
}

impl Units {
    fn empty(options: MatchOptions) -> Self {
        Self {
            options,
            trie: Trie::new(),
            variants: None,
            text: String::new(),
            bounds: vec![0],
            of_lemmas: None,
            has_dotless_i: false,
        }
    }

    /// Refuses a list that needs more than a quarter of the budget for data.
    pub fn read(mut list: ListReader, options: MatchOptions, resources: &Resources) -> Result<Self> {
        let (mut units, mut normaliser) = (Self::empty(options), options.normaliser(false));
        // The units whose last decision so far is a rejection.
        let (mut rejected, mut rejected_memory) = (HashSet::new(), 0);
        // The bound on bytes also keeps the number of nodes within 32 bits.
        let memory = (resources.data_memory() / 4).min(16 << 30);
        let (mut spelled, mut inflected) = (0, 0);
        while (!units.is_full() || list.may_reject())
            && let Some(entry) = list.next_entry()?
        {
            crate::pipeline::check_cancelled(resources)?;
            // Units past the top stand in for those that a later row rejects.
            if entry.decision == Decision::Accepted && (!units.is_full() || units.memory() < memory / 4) {
                units.add(Listing(&Listing::text_of(&entry))).map_err(|problem| list.error(problem))?;
            }
            if !entry.spelling.is_empty() {
                let mut folding = MatchOptions::default().normaliser(false);
                let mut key = |unit: &Unit| unit_key(unit.words(), &mut folding).replace('ı', "i");
                spelled += 1;
                inflected += u64::from(key(&entry.unit) != key(&entry.spelling));
            }
            if entry.decision == Decision::Rejected
                || (entry.decision == Decision::Accepted && !rejected.is_empty())
            {
                let key = unit_key(entry.unit.words(), &mut normaliser);
                if entry.decision == Decision::Accepted {
                    rejected.remove(&key);
                } else {
                    rejected_memory += 96 + key.len() as u64;
                    rejected.insert(key);
                }
            }
            if units.memory() + rejected_memory > memory {
                let fitting = units.len().saturating_sub(1);
                let problem = message!(
                    "the list is too large; raise {}, or use {}",
                    Opt::Memory,
                    Opt::Top.set_to(fitting)
                );
                return Err(Error::Capacity(list.error(problem).message()));
            }
        }
        // In a list of words, only the few units that a reviewer has corrected differ from their spellings.
        let of_lemmas = (10 * inflected > spelled).then(|| list.name().to_owned());
        if rejected.is_empty() && options.top.is_none_or(|top| units.len() <= top) {
            return Ok(Self { of_lemmas, ..units });
        }
        let mut is_rejected =
            |line: &str| rejected.contains(&unit_key(Unit::parse(line).words(), &mut normaliser));
        let kept = (1..=units.len()).filter_map(|rank| {
            let own = Some(units.listing(rank)).filter(|own| !is_rejected(own.unit()))?;
            Some(own.without_forms(&mut is_rejected))
        });
        let kept = Self::from_records(kept, options)?;
        Ok(Self { of_lemmas, ..kept })
    }

    /// From units as a plain list writes them: `_` is a gap, and `\_` an underscore.
    pub fn from_lines(lines: impl IntoIterator<Item: AsRef<str>>, options: MatchOptions) -> Result<Self> {
        Self::from_records(lines.into_iter().map(|line| Unit::parse(line.as_ref()).to_string()), options)
    }

    /// From what [`record`](Self::record) gave.
    pub fn from_records(records: impl IntoIterator<Item: AsRef<str>>, options: MatchOptions) -> Result<Self> {
        let mut units = Self::empty(options);
        for (record, number) in records.into_iter().zip(1u64..) {
            if units.is_full() {
                break;
            }
            units
                .add(Listing(record.as_ref()))
                .map_err(|problem| Error::input(format!("entry {number}: {problem}")))?;
        }
        Ok(units)
    }

    fn is_full(&self) -> bool {
        self.options.top.is_some_and(|top| self.len() >= top)
    }

    fn add(&mut self, listing: Listing) -> Result<(), String> {
        if self.add_words(listing.unit(), false)? {
            for form in listing.forms().filter(|form| !is_split(form)) {
                self.add_words(form, true)?;
            }
            self.text.push_str(listing.0);
            self.bounds.push(self.text.len());
        }
        Ok(())
    }

    /// Has these words match as the next unit. Returns whether they are new.
    fn add_words(&mut self, line: &str, is_form: bool) -> Result<bool, String> {
        let rank = self.len() as u32 + 1;
        Ok(match Spelled::new(line, self.options)? {
            Spelled::Letters(words) => self.trie.add_letters(&words, rank, is_form),
            Spelled::Words(readings) => {
                self.has_dotless_i |= readings.iter().flatten().flatten().any(|word| word.contains('ı'));
                readings
                    .iter()
                    .fold(false, |is_new, words| self.trie.add_words(words, rank, is_form) | is_new)
            }
        })
    }

    /// The number of distinct units.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The unit of a rank from 1 to [`len`](Self::len), as a plain list writes it.
    pub fn unit(&self, rank: usize) -> &str {
        self.listing(rank).unit()
    }

    /// One line with all that is kept of the unit of a rank: also its forms, and whether it is verbal.
    pub fn record(&self, rank: usize) -> &str {
        &self.text[self.bounds[rank - 1]..self.bounds[rank]]
    }

    pub(crate) fn listing(&self, rank: usize) -> Listing<'_> {
        Listing(self.record(rank))
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> u64 {
        (self.trie.memory() + self.text.capacity() + 8 * self.bounds.capacity()) as u64
    }

    /// The units of one sentence, by their first tokens.
    pub fn find(&self, tokens: &[&str]) -> Vec<Match> {
        self.find_with(tokens.iter().copied(), &mut MatchBuffers::default()).to_vec()
    }

    /// As [`find`](Self::find), for many sentences in turn, which share the `buffers`.
    pub fn find_with<'t, 'b>(
        &self,
        tokens: impl Iterator<Item = &'t str>,
        buffers: &'b mut MatchBuffers,
    ) -> &'b [Match] {
        buffers.find(self, tokens.map(|form| [form, "", ""]))
    }

    /// As [`find`](Self::find), for tokens that have a form, a lemma and a tag of Universal Dependencies. Only
    /// [variants](Self::with_variants) need the last two, which a model gives if no token has a tag.
    pub fn find_tagged(&self, tokens: &[[&str; 3]]) -> Vec<Match> {
        MatchBuffers::default().find(self, tokens.iter().copied()).to_vec()
    }

    /// One sentence with each unit as one token, the fillers of its gaps included.
    pub fn join(&self, tokens: &[&str], joiner: &str) -> Vec<String> {
        join(tokens, &self.find(tokens), joiner)
    }
}
