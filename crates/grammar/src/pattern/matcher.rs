//! Glushkov's automaton, with a bit for each slot of the pattern.

use mwu_runtime::Result;
use serde::{Deserialize, Serialize};

use super::{Node, Test, copies};

type Slots = u64;
pub(super) const MAX_SLOTS: usize = Slots::BITS as usize;

/// A pattern tied to the tags of a corpus. It takes 8 bytes a tag, and matches without allocating.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Matcher {
    /// The slots that each tag may fill, and last those that a gap may.
    fills: Vec<Slots>,
    /// For each slot, those that may come next.
    follow: Vec<Slots>,
    whole: Ends,
}

/// How a part of the pattern starts and ends.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Ends {
    first: Slots,
    last: Slots,
    optional: bool,
}

const NOTHING: Ends = Ends { first: 0, last: 0, optional: true };

/// Gives a test's verdict on each tag, and last on a gap.
type Passing<'a> = &'a dyn Fn(&Test) -> Result<Vec<bool>>;

impl Matcher {
    /// Whether the whole unit matches. Each item is an index into the bound tags, or `None` for a gap.
    #[inline]
    pub fn matches(&self, tags: impl Iterator<Item = Option<usize>>) -> bool {
        let Some((&gap, words)) = self.fills.split_last() else { return false };
        let (mut expected, mut complete) = (self.whole.first, self.whole.optional);
        for tag in tags {
            let filled = expected & tag.map_or(gap, |tag| words.get(tag).copied().unwrap_or(0));
            if filled == 0 {
                return false;
            }
            complete = filled & self.whole.last != 0;
            expected = members(filled).fold(0, |next, slot| next | self.follow[slot]);
        }
        complete
    }

    pub(super) fn new(root: &Node, tags: usize, passing: Passing) -> Result<Self> {
        let mut matcher = Self { fills: vec![0; tags + 1], follow: Vec::new(), whole: NOTHING };
        matcher.whole = matcher.add(root, passing)?;
        Ok(matcher)
    }

    fn add(&mut self, node: &Node, passing: Passing) -> Result<Ends> {
        match node {
            Node::Slot(test) => {
                let slot = 1 << self.follow.len();
                self.follow.push(0);
                for (fills, passes) in self.fills.iter_mut().zip(passing(test)?) {
                    *fills |= if passes { slot } else { 0 };
                }
                Ok(Ends { first: slot, last: slot, optional: false })
            }
            Node::Sequence(nodes) => nodes.iter().try_fold(NOTHING, |before, node| {
                let after = self.add(node, passing)?;
                Ok(self.join(before, after))
            }),
            Node::Choice(nodes) => nodes.iter().try_fold(Ends::default(), |a, node| {
                let b = self.add(node, passing)?;
                Ok(Ends {
                    first: a.first | b.first,
                    last: a.last | b.last,
                    optional: a.optional || b.optional,
                })
            }),
            &Node::Repeat { ref node, min, max } => {
                (1..=copies(min, max)).try_fold(NOTHING, |before, nth| {
                    let mut copy = self.add(node, passing)?;
                    copy.optional |= nth > min;
                    if max.is_none() && nth >= min {
                        self.link(copy, copy);
                    }
                    Ok(self.join(before, copy))
                })
            }
        }
    }

    fn link(&mut self, before: Ends, after: Ends) {
        members(before.last).for_each(|slot| self.follow[slot] |= after.first);
    }

    fn join(&mut self, before: Ends, after: Ends) -> Ends {
        self.link(before, after);
        Ends {
            first: before.first | if before.optional { after.first } else { 0 },
            last: after.last | if after.optional { before.last } else { 0 },
            optional: before.optional && after.optional,
        }
    }
}

fn members(mut slots: Slots) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (slots != 0).then_some(slots.trailing_zeros() as usize)?;
        slots &= slots - 1;
        Some(slot)
    })
}
