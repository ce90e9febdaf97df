//! The units as paths of words, or in scripts without spaces, of characters.

use foldhash::HashMap;

use crate::short::Short;

/// A place in the trie. Each word is also the node that it leads to as the first of a unit, which saves a
/// look-up for each token.
pub(crate) type NodeId = u32;

/// Where the paths of characters start.
pub(crate) const LETTERS: NodeId = 0;
/// The label of a gap, and where the paths of words that start with one go on.
pub(crate) const GAP: NodeId = 1;

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// Of the unit that ends here, or 0.
    pub rank: u32,
    /// Whether it is only one of that unit's forms, and so gives way to a unit with the same words.
    pub is_form: bool,
    pub has_gap: bool,
    pub goes_on: bool,
}

#[derive(Clone)]
pub(crate) struct Trie {
    short_words: HashMap<Short, NodeId>,
    words: HashMap<Box<str>, NodeId>,
    edges: HashMap<u64, NodeId>,
    nodes: Vec<Node>,
    word_bytes: usize,
    /// No match has more tokens.
    pub longest: usize,
    pub has_gaps: bool,
}

/// The label of a character, which is never that of a gap.
fn label(c: char) -> u32 {
    u32::from(c) + GAP + 1
}

#[inline]
fn edge(from: NodeId, label: u32) -> u64 {
    u64::from(from) << 32 | u64::from(label)
}

impl Trie {
    pub fn new() -> Self {
        let (short_words, words, edges) = Default::default();
        Self {
            short_words,
            words,
            edges,
            has_gaps: false,
            nodes: vec![Node::default(); 2],
            word_bytes: 0,
            longest: 0,
        }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id as usize]
    }

    #[inline]
    pub fn word(&self, word: &str) -> Option<NodeId> {
        Short::new(word).map_or_else(|| self.words.get(word).copied(), |word| self.short_word(word))
    }

    #[inline]
    pub fn short_word(&self, word: Short) -> Option<NodeId> {
        self.short_words.get(&word).copied()
    }

    #[inline]
    pub fn follow(&self, from: NodeId, label: u32) -> Option<NodeId> {
        self.edges.get(&edge(from, label)).copied()
    }

    pub fn follow_letters(&self, from: NodeId, word: &str) -> Option<NodeId> {
        word.chars().filter(|&c| c != ' ').try_fold(from, |node, c| self.follow(node, label(c)))
    }

    /// Adds a unit of normalised words and gaps. Returns whether it is new.
    pub fn add_words(&mut self, words: &[Option<String>], rank: u32, is_form: bool) -> bool {
        let labels: Vec<_> =
            words.iter().map(|word| word.as_ref().map_or(GAP, |word| self.intern(word))).collect();
        self.longest = self.longest.max(labels.len());
        labels.split_first().is_some_and(|(&first, rest)| self.add_path(first, rest, rank, is_form))
    }

    /// The same, for a unit that matches wherever its words are split.
    pub fn add_letters(&mut self, words: &[Option<String>], rank: u32, is_form: bool) -> bool {
        let labels =
            |word: &Option<String>| word.as_ref().map_or(vec![GAP], |word| word.chars().map(label).collect());
        let labels: Vec<_> = words.iter().flat_map(labels).collect();
        self.longest = self.longest.max(labels.len());
        self.add_path(LETTERS, &labels, rank, is_form)
    }

    fn intern(&mut self, word: &str) -> NodeId {
        self.word(word).unwrap_or_else(|| {
            let id = self.add_node();
            if let Some(word) = Short::new(word) {
                self.short_words.insert(word, id);
            } else {
                self.words.insert(word.into(), id);
                self.word_bytes += word.len() + 32;
            }
            id
        })
    }

    fn add_node(&mut self) -> NodeId {
        self.nodes.push(Node::default());
        (self.nodes.len() - 1) as NodeId
    }

    fn add_path(&mut self, mut at: NodeId, labels: &[u32], rank: u32, is_form: bool) -> bool {
        self.has_gaps |= at == GAP || labels.contains(&GAP);
        for &label in labels {
            let node = &mut self.nodes[at as usize];
            (node.goes_on, node.has_gap) = (true, node.has_gap || label == GAP);
            at = self.follow(at, label).unwrap_or_else(|| {
                let next = self.add_node();
                self.edges.insert(edge(at, label), next);
                next
            });
        }
        let end = &mut self.nodes[at as usize];
        let is_new = end.rank == 0 || (end.is_form && !is_form);
        if is_new {
            (end.rank, end.is_form) = (rank, is_form);
        }
        is_new
    }

    pub fn memory(&self) -> usize {
        // A table has a control byte for each slot, and keeps an eighth of them empty.
        29 * (self.short_words.capacity() + self.words.capacity())
            + 20 * self.edges.capacity()
            + 8 * self.nodes.capacity()
            + self.word_bytes
    }
}
