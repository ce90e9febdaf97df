//! Queries whose matches are found by a rule from outside, around the occurrences of a few words.

use mwu_runtime::Result;

use super::positions::{Flow, PositionSet, until_break};
use super::reader::Reader;
use crate::store::shard::layer;
use crate::{TagId, WordId};

/// Anchors between two looks at the progress callback.
const CHECK_EVERY: usize = 4096;
/// With more pairs of words than this, it is quicker to look at every anchor.
const MAX_PAIRS: usize = 1024;

/// Where a [`Finder`] looks.
pub struct Anchors<'a> {
    /// Each match is found from one token that has one of these words.
    pub words: &'a [WordId],
    /// The words of which one follows that token in every match, if that is known.
    pub followers: Option<&'a [WordId]>,
    /// The words of which one stands within reach of it in every match, if that is known.
    pub companions: Option<&'a [WordId]>,
    /// How many tokens the finder must see before it, and how many after.
    pub reach: [usize; 2],
}

/// The tokens of one match.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Span {
    /// How many of them come before its anchor.
    pub lead: u16,
    pub len: u16,
    /// A bit for each token that only stands between its parts, the lowest for the first.
    pub fillers: u32,
}

impl Span {
    pub fn is_filler(self, offset: usize) -> bool {
        offset < 32 && self.fillers >> offset & 1 == 1
    }
}

/// What a query matches, where its slots alone do not say.
pub trait Finder: std::fmt::Debug + Send + Sync {
    fn anchors(&self) -> Anchors<'_>;

    /// Adds the matches that are found from the token at `anchor`. Where `tokens` end short of the reach, there is a
    /// boundary.
    fn find(&self, tokens: &[(WordId, TagId)], anchor: usize, found: &mut Vec<Span>);

    /// Whether a match may have fillers, and other words than the query has.
    fn splits(&self) -> bool;
}

/// A few ids of one shard.
struct Wanted {
    ids: Vec<usize>,
    /// A bit for the remainder of each by 64, which rules most other ids out.
    remainders: u64,
}

impl Wanted {
    fn new(ids: Vec<usize>) -> Self {
        Self { remainders: ids.iter().fold(0, |bits, id| bits | 1 << (id % 64)), ids }
    }

    #[inline]
    fn has(&self, id: usize) -> bool {
        self.remainders >> (id % 64) & 1 == 1 && self.ids.contains(&id)
    }
}

impl Reader<'_> {
    /// The positions at which a match may be anchored.
    fn anchors(&self, anchors: &Anchors) -> Result<PositionSet> {
        let [words, followers] =
            [anchors.words, anchors.followers.unwrap_or_default()].map(|words| self.own_ids(words));
        let (words, followers, end) = (words?, followers?, self.words.len());
        let (starts, suffixes) =
            (self.shard.words.column(layer::STARTS), self.shard.words.column(layer::SUFFIXES));
        let by_pairs = anchors.followers.is_some() && words.len() * followers.len() <= MAX_PAIRS;
        let next = |position: usize| if position + 1 < end { self.words.get(position + 1) } else { Ok(0) };
        let mut ranges = Vec::new();
        for &word in &words {
            let all = starts.between(word)?;
            if !by_pairs {
                ranges.push(all);
                continue;
            }
            let from = |id: usize| suffixes.partition_point(all.clone(), |position| Ok(next(position)? < id));
            for &follower in &followers {
                ranges.push(from(follower)?..from(follower + 1)?);
            }
        }
        let mut set = PositionSet::new(ranges.iter().map(|range| range.len()).sum(), end);
        for range in ranges {
            set.extend(&suffixes, range, end)?;
        }
        // What follows the last token is in the next shard.
        if by_pairs && end > 0 && words.contains(&self.words.get(end - 1)?) {
            set.insert(end - 1);
        }
        Ok(set)
    }

    /// Whether one of `wanted` may stand within `reach` of a position, with no id below `least` between them. This is far
    /// cheaper than a finder's own look, since it needs no tags and no index-wide ids.
    #[inline]
    fn may_have_near(
        &self,
        wanted: &Wanted,
        position: usize,
        reach: [usize; 2],
        least: usize,
    ) -> Result<bool> {
        if position < reach[0] || position + reach[1] >= self.words.len() {
            return Ok(true);
        }
        for (step, reach) in [(1, reach[1]), (-1, reach[0])] {
            for distance in 1..=reach as isize {
                match self.words.get(position.wrapping_add_signed(step * distance))? {
                    id if id < least => break,
                    id if wanted.has(id) => return Ok(true),
                    _ => {}
                }
            }
        }
        Ok(false)
    }

    /// Calls `each` with the anchor and the span of every match that is anchored in this shard, in order.
    pub(super) fn find_all(
        &self,
        finder: &dyn Finder,
        keep_punctuation: bool,
        mut each: impl FnMut(usize, Span) -> Result<Flow>,
    ) -> Result<Flow> {
        let (anchors, mut tokens, mut found, mut seen) = (finder.anchors(), Vec::new(), Vec::new(), 0usize);
        let companions = anchors.companions.map(|words| self.own_ids(words)).transpose()?.map(Wanted::new);
        let least = if keep_punctuation { 1 } else { self.first_word };
        self.anchors(&anchors)?.in_order(|position| {
            if seen.is_multiple_of(CHECK_EVERY) {
                self.index.check_cancelled()?;
            }
            seen += 1;
            let has_companion = |wanted| self.may_have_near(wanted, position, anchors.reach, least);
            if !(self.kept.has(position) && companions.as_ref().map_or(Ok(true), has_companion)?) {
                return Ok(Flow::Continue(()));
            }
            let add = |reader: &Reader, at, tokens: &mut Vec<_>, most: usize| {
                let least = if keep_punctuation { 1 } else { reader.first_word };
                if tokens.len() == most || reader.words.get(at)? < least {
                    return Ok(Flow::Break(()));
                }
                tokens.push(reader.ids(at)?);
                Ok(Flow::Continue(()))
            };
            // A sentence end comes before every document's start, so the walks are told to look for none.
            tokens.clear();
            self.walk_back(position, 0, &mut |reader, at| add(reader, at, &mut tokens, anchors.reach[0]))?;
            tokens.reverse();
            let anchor = tokens.len();
            let most = anchor + 1 + anchors.reach[1];
            self.walk_forward(position, usize::MAX, &mut |reader, at| add(reader, at, &mut tokens, most))?;
            if anchor < tokens.len() {
                finder.find(&tokens, anchor, &mut found);
            }
            until_break(found.drain(..), |span| each(position, span))
        })
    }
}
