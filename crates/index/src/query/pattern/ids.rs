//! A test in the ids of one shard. A word is one id and a prefix a range of them. A regular expression is tried at
//! most once on an entry of the dictionary.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use mwu_runtime::Result;
use regex_automata::meta::Regex;

use super::{Test, Texts};
use crate::store::column::{Column, Strings};
use crate::store::file::StoreFile;
use crate::store::shard::{Class, Finder, Layer, layer};

/// The words, the tags, and the layer that is not in view.
pub(super) type ByLayer<T> = [T; 3];

/// What a regular expression has said of the entries so far.
struct Verdicts<'a> {
    regex: &'a Regex,
    strings: Strings<'a>,
    /// Two bits for each id: whether it has been tried, and whether it matched.
    bits: OnceCell<Box<[Cell<u64>]>>,
    /// Whether its matches are to be picked from all entries.
    is_sifted: Cell<bool>,
}

impl Verdicts<'_> {
    #[inline]
    fn of(&self, id: usize) -> Result<bool> {
        let bits = &self.bits.get_or_init(|| vec![Cell::new(0); self.strings.len() / 32 + 1].into())[id / 32];
        let shift = id % 32 * 2;
        if bits.get() >> shift & 1 == 0 {
            let matches = self.regex.is_match(self.strings.get(id - 1)?.get(1..).unwrap_or_default());
            bits.set(bits.get() | (1 + 2 * u64::from(matches)) << shift);
        }
        Ok(bits.get() >> shift & 2 != 0)
    }
}

/// Some ids of one layer.
pub(super) struct Ids<'a> {
    pub file: &'a StoreFile,
    layer: usize,
    /// They ascend, and do not overlap. If there are verdicts, they hold other ids too.
    ranges: Vec<Range<usize>>,
    verdicts: Option<Verdicts<'a>>,
}

impl<'a> Ids<'a> {
    fn new(file: &'a StoreFile, layer: usize, texts: &'a Texts) -> Result<Self> {
        let (mut ranges, mut verdicts, strings) = (Vec::new(), None, Strings::of(file));
        let classes = [Class::Punctuation, Class::Word];
        match texts {
            Texts::OneOf(texts) => {
                let finder = Finder::new(file);
                for entry in texts.iter().flat_map(|text| classes.map(|class| class.entry(text))) {
                    ranges.extend(finder.find(&entry.into())?.map(|id| id..id + 1));
                }
            }
            Texts::Matching { regex, prefixes } => {
                for entry in prefixes
                    .iter()
                    .flat_map(|prefix| classes.map(|class| [&[class as u8], &prefix[..]].concat()))
                {
                    ranges.push(strings.ids_starting_with(&entry)?);
                }
                verdicts =
                    Some(Verdicts { regex, strings, bits: OnceCell::new(), is_sifted: Cell::new(false) });
            }
        }
        ranges.retain(|range| !range.is_empty());
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let joins = next.start <= last.end;
            last.end = if joins { last.end.max(next.end) } else { last.end };
            joins
        });
        Ok(Self { file, layer, ranges, verdicts })
    }

    #[inline]
    fn has(&self, id: usize) -> Result<bool> {
        let range = self.ranges.get(self.ranges.partition_point(|range| range.end <= id));
        if !range.is_some_and(|range| range.contains(&id)) {
            return Ok(false);
        }
        self.verdicts.as_ref().map_or(Ok(true), |verdicts| verdicts.of(id))
    }

    /// From now on, [`for_each_run`](Self::for_each_run) is exact, unless that means trying more than `most` entries.
    pub fn sift(&self, most: usize) {
        if let Some(verdicts) = &self.verdicts {
            verdicts.is_sifted.set(self.ranges.iter().map(Range::len).sum::<usize>() <= most);
        }
    }

    /// Calls `each` with ranges of the suffix array that hold all its tokens.
    pub fn for_each_run(&self, mut each: impl FnMut(Range<usize>) -> Result<()>) -> Result<()> {
        let starts = self.file.column(layer::STARTS);
        let Some(verdicts) = self.verdicts.as_ref().filter(|verdicts| verdicts.is_sifted.get()) else {
            return self.ranges.iter().try_for_each(|ids| each(starts.get(ids.start)?..starts.get(ids.end)?));
        };
        let mut ids = self.ranges.iter().cloned().flatten();
        ids.try_for_each(|id| if verdicts.of(id)? { each(starts.between(id)?) } else { Ok(()) })
    }

    /// The length of those ranges.
    pub fn tokens(&self) -> Result<usize> {
        let mut tokens = 0;
        self.for_each_run(|run| {
            tokens += run.len();
            Ok(())
        })?;
        Ok(tokens)
    }
}

/// The ids whose tokens include all that pass some test.
pub(super) struct Source<'s, 'a> {
    pub ids: Vec<&'s Ids<'a>>,
    pub tokens: usize,
}

pub(super) enum ShardTest<'a> {
    Is(Ids<'a>),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<'a> ShardTest<'a> {
    pub fn new(test: &'a Test, files: ByLayer<Option<&'a StoreFile>>) -> Result<Self> {
        let all = |tests: &'a [Test]| tests.iter().map(|test| Self::new(test, files)).collect::<Result<_>>();
        Ok(match test {
            Test::Is(layer, texts) => {
                let layer = [Layer::Words, Layer::Tags].iter().position(|known| known == layer).unwrap_or(2);
                files[layer]
                    .map_or(Ok(Self::Any(Vec::new())), |file| Ids::new(file, layer, texts).map(Self::Is))?
            }
            Test::Not(test) => Self::Not(Box::new(Self::new(test, files)?)),
            Test::All(tests) | Test::Any(tests) if tests.len() == 1 => Self::new(&tests[0], files)?,
            Test::All(tests) => Self::All(all(tests)?),
            Test::Any(tests) => Self::Any(all(tests)?),
        })
    }

    #[inline]
    pub fn passes(&self, columns: &ByLayer<Column>, position: usize) -> Result<bool> {
        match self {
            Self::Is(ids) => ids.has(columns[ids.layer].get(position)?),
            Self::Not(test) => Ok(!test.passes(columns, position)?),
            Self::All(tests) | Self::Any(tests) => {
                let decisive = matches!(self, Self::Any(_));
                for test in tests {
                    if test.passes(columns, position)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
        }
    }

    /// Its source with the fewest tokens, if it has any. Regular expressions are tried on up to `entries` entries.
    pub fn source(&self, entries: usize) -> Result<Option<Source<'_, 'a>>> {
        Ok(match self {
            // A temporary index may lack the suffix array of a layer.
            Self::Is(ids) if ids.file.columns() > layer::SUFFIXES => {
                ids.sift(entries);
                Some(Source { tokens: ids.tokens()?, ids: vec![ids] })
            }
            Self::Is(_) | Self::Not(_) => None,
            Self::All(tests) | Self::Any(tests) => {
                let sources =
                    tests.iter().map(|test| test.source(entries)).collect::<Result<Vec<_>>>()?.into_iter();
                match self {
                    Self::All(_) => sources.flatten().min_by_key(|source| source.tokens),
                    _ => sources.collect::<Option<Vec<_>>>().map(|all| Source {
                        tokens: all.iter().map(|source| source.tokens).sum(),
                        ids: all.into_iter().flat_map(|source| source.ids).collect(),
                    }),
                }
            }
        })
    }
}
