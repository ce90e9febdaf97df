//! Finds every occurrence in a sentence, and chooses among those that overlap.

use std::cmp::Reverse;

use mwu_corpus::{Normaliser, is_punctuation};

use crate::short::Short;
use crate::trie::{GAP, LETTERS, NodeId};
use crate::{Match, Units};

/// A token, as the trie sees it.
#[derive(Clone, Copy)]
struct Word {
    id: Option<NodeId>,
    fills_gap: bool,
    /// Where its text lies in `Buffers::spelled`, if it is matched by its characters or holds a space.
    spelled: (usize, usize),
}

/// A path in the trie that has matched the tokens before `next`.
struct Path {
    node: NodeId,
    next: usize,
    gaps: u128,
}

/// What [`Units::find_with`] keeps from one sentence to the next, so that it need not allocate.
#[derive(Default)]
pub struct MatchBuffers {
    buffers: Buffers,
    matches: Vec<Match>,
}

impl MatchBuffers {
    pub(crate) fn find<'t>(&mut self, units: &Units, tokens: impl Iterator<Item = [&'t str; 3]>) -> &[Match] {
        let mut finder = Finder { buffers: std::mem::take(&mut self.buffers), ..Finder::new(units) };
        self.matches.clear();
        match &units.variants {
            Some(variants) => {
                variants.find_in_sentence(&mut finder, &tokens.collect::<Vec<_>>(), &mut self.matches)
            }
            None => _ = finder.find(tokens.map(|[form, ..]| form), 0, true, &mut self.matches),
        }
        self.buffers = finder.buffers;
        &self.matches
    }
}

#[derive(Default)]
struct Buffers {
    words: Vec<Word>,
    spelled: String,
    paths: Vec<Path>,
    candidates: Vec<Match>,
    is_taken: Vec<bool>,
}

/// Finds the units of one sentence after another.
pub(crate) struct Finder<'a> {
    pub units: &'a Units,
    normaliser: Normaliser,
    turkic: Normaliser,
    buffers: Buffers,
}

impl<'a> Finder<'a> {
    pub fn new(units: &'a Units) -> Self {
        let [normaliser, turkic] = [false, true].map(|dotless_i| units.options.normaliser(dotless_i));
        Self { units, normaliser, turkic, buffers: Buffers::default() }
    }

    /// Appends the matches of a sentence whose first token has the index `first`. Returns how many tokens are
    /// settled: all if the sentence `is_whole`, and otherwise those that no later token can affect. The rest
    /// can then be treated as the start of a new sentence.
    pub fn find<'t>(
        &mut self,
        tokens: impl Iterator<Item = &'t str>,
        first: usize,
        is_whole: bool,
        matches: &mut Vec<Match>,
    ) -> usize {
        self.candidates(tokens);

        let unsettled = if is_whole { 0 } else { self.units.trie.longest.max(2) - 1 };
        let mut horizon = self.buffers.words.len().saturating_sub(unsettled);
        self.buffers.is_taken.clear();
        self.buffers.is_taken.resize(self.buffers.words.len(), false);
        let moved = |found: &Match| found.moved(first);
        // Only a chain of candidates that overlap needs sorting, and most chains are of one.
        let mut rest = &mut self.buffers.candidates[..];
        while let Some(&Match { mut end, .. }) = rest.first() {
            let (mut len, earlier) = (1, matches.len());
            while len < rest.len() && rest[len].start < end {
                (end, len) = (end.max(rest[len].end), len + 1);
            }
            let chain;
            (chain, rest) = rest.split_at_mut(len);
            if len == 1 && end <= horizon {
                matches.push(moved(&chain[0]));
                continue;
            }
            chain.sort_unstable_by_key(|found| (Reverse(found.end - found.start), found.rank, found.start));
            for found in chain {
                // What was taken is no shorter, so it cannot lie strictly inside.
                if self.buffers.is_taken[found.start] || self.buffers.is_taken[found.end - 1] {
                    continue;
                }
                if found.end > horizon {
                    // It may yet lose, so all that it would beat is in doubt too.
                    horizon = horizon.min(found.start);
                } else {
                    self.buffers.is_taken[found.start..found.end].fill(true);
                    matches.push(moved(found));
                }
            }
            matches[earlier..].sort_unstable_by_key(|found| found.start);
        }
        horizon
    }

    /// Every occurrence of a unit as it is listed, by their first tokens.
    #[inline]
    pub fn candidates<'t>(&mut self, tokens: impl Iterator<Item = &'t str>) -> &[Match] {
        self.look_up(tokens);
        self.buffers.candidates.clear();
        (0..self.buffers.words.len()).for_each(|start| self.collect(start));
        &self.buffers.candidates
    }

    fn look_up<'t>(&mut self, tokens: impl Iterator<Item = &'t str>) {
        let Units { trie, options, .. } = self.units;
        let has_letters = trie.node(LETTERS).goes_on;
        self.buffers.words.clear();
        self.buffers.spelled.clear();
        for token in tokens {
            let fills_gap = trie.has_gaps && (options.keep_punctuation || !is_punctuation(token));
            if self.units.has_dotless_i
                && token.contains('I')
                && let id @ Some(_) = trie.word(self.turkic.normalise(token))
            {
                self.buffers.words.push(Word { id, fills_gap, spelled: (0, 0) });
                continue;
            }
            if !has_letters
                && let Some(word) = Short::new(token).and_then(|word| word.normalised(options.keep_case))
            {
                self.buffers.words.push(Word { id: trie.short_word(word), fills_gap, spelled: (0, 0) });
                continue;
            }
            let (word, start) = (self.normaliser.normalise(token), self.buffers.spelled.len());
            if has_letters || word.contains(char::is_whitespace) {
                self.buffers.spelled.push_str(word);
            }
            self.buffers.words.push(Word {
                id: trie.word(word),
                fills_gap,
                spelled: (start, self.buffers.spelled.len()),
            });
        }
    }

    #[inline]
    fn text(&self, word: Word) -> Option<&str> {
        (word.spelled.0 < word.spelled.1).then(|| &self.buffers.spelled[word.spelled.0..word.spelled.1])
    }

    /// Where `word` leads from a node, or from the start of a unit.
    #[inline(always)]
    fn follow_word(&self, from: Option<NodeId>, word: Word) -> Option<NodeId> {
        let trie = &self.units.trie;
        match (from, word.id) {
            (Some(from), Some(id)) => trie.follow(from, id),
            (None, Some(id)) => Some(id),
            (_, None) => self.follow_parts(from, self.text(word)?),
        }
    }

    /// A list cannot tell a form of CoNLL-U that holds a space from two words.
    fn follow_parts(&self, from: Option<NodeId>, text: &str) -> Option<NodeId> {
        let trie = &self.units.trie;
        let step = |from: Option<NodeId>, id| from.map_or(Some(id), |from| trie.follow(from, id));
        let mut parts = text.contains(char::is_whitespace).then(|| text.split_whitespace())?;
        parts.try_fold(from, |from, part| step(from, trie.word(part)?).map(Some))?
    }

    /// Gathers the best unit of each length that starts at a token.
    #[inline]
    fn collect(&mut self, start: usize) {
        let (trie, word, earlier) =
            (&self.units.trie, self.buffers.words[start], self.buffers.candidates.len());
        if let Some(node) = self.follow_word(None, word) {
            self.walk(start, Path { node, next: start + 1, gaps: 0 }, false, earlier);
        }
        if trie.node(GAP).goes_on && word.fills_gap {
            self.walk(start, Path { node: GAP, next: start + 1, gaps: 1 }, false, earlier);
        }
        if trie.node(LETTERS).goes_on {
            self.walk(start, Path { node: LETTERS, next: start, gaps: 0 }, true, earlier);
        }
    }

    #[inline(always)]
    fn walk(&mut self, start: usize, mut path: Path, by_letters: bool, earlier: usize) {
        let trie = &self.units.trie;
        loop {
            let (Path { node: id, next, gaps }, mut onward) = (path, None);
            let node = trie.node(id);
            if node.rank != 0 {
                let found = Match::new(start..next, node.rank as usize, gaps);
                match self.buffers.candidates[earlier..].iter_mut().find(|other| other.end == next) {
                    Some(other) if found.rank < other.rank => *other = found,
                    Some(_) => {}
                    None => self.buffers.candidates.push(found),
                }
            }
            if node.goes_on
                && let Some(&word) = self.buffers.words.get(next)
            {
                if node.has_gap && word.fills_gap {
                    let gaps = gaps | 1 << (next - start);
                    self.buffers.paths.extend(trie.follow(id, GAP).map(|node| Path {
                        node,
                        next: next + 1,
                        gaps,
                    }));
                }
                let node = if by_letters {
                    self.text(word).and_then(|text| trie.follow_letters(id, text)).filter(|&node| node != id)
                } else {
                    self.follow_word(Some(id), word)
                };
                onward = node.map(|node| Path { node, next: next + 1, gaps });
            }
            match onward.or_else(|| self.buffers.paths.pop()) {
                Some(other) => path = other,
                None => return,
            }
        }
    }
}
