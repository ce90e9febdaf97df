//! The occurrences of a query in corpus order, and what surrounds each.
//!
//! Positions depend on how the corpus was cut into shards, so none leaves this module but in a [`Bookmark`].

use std::rc::Rc;

use mwu_runtime::{Job, Resources, Result};

use super::positions::{Flow, until_break};
use super::reader::{Files, Reader};
use super::shards::{OpenShard, QueryShares};
use super::{Query, Span};
use crate::{DocumentField, Index, ShardValues, TagId, WordId};

/// Occurrences between two looks at the progress callback.
const CHECK_EVERY: usize = 4096;
/// A shard that does not stay mapped is worth mapping for this many occurrences.
const MANY: usize = 256;

#[derive(Clone, Debug)]
pub struct Token {
    /// Normalised, or the lemma in an index of lemmas.
    pub word: Rc<str>,
    /// As the corpus wrote it.
    pub spelling: Rc<str>,
    /// Whether a space stood before it, if the corpus said.
    pub space_before: Option<bool>,
    /// Whether it stands between the parts of a split match.
    pub is_filler: bool,
}

/// An occurrence and the tokens of its document around it, all in reading order.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    pub document: String,
    /// The fields that are to be read, each with the value that the document has, or an empty one.
    pub fields: Vec<(DocumentField, String)>,
    pub left: Vec<Token>,
    pub node: Vec<Token>,
    pub right: Vec<Token>,
}

impl Passage {
    /// An empty one, into which these fields of each document will be read too.
    pub fn with_fields(fields: &[DocumentField]) -> Self {
        Self {
            fields: fields.iter().map(|field| (field.clone(), String::new())).collect(),
            ..Self::default()
        }
    }
}

/// One match of a query.
pub struct Occurrence<'a> {
    reader: &'a Reader<'a>,
    query: &'a Query,
    /// The position of its first token, or of the one from which a [`Finder`](super::Finder) found it.
    anchor: usize,
    span: Span,
    /// For a pattern, the offset at which the tokens of each slot end.
    ends: &'a [u8],
}

/// What [`Index::revisit`] needs to find an occurrence again. It means nothing to any other index.
pub type Bookmark = [u8; 16];

impl Occurrence<'_> {
    pub fn bookmark(&self) -> Bookmark {
        bytemuck::cast([[self.reader.number as u32, self.anchor as u32], bytemuck::cast(self.span)])
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// The slot of the query that the token at `offset` fills. A split match has none, nor has one that is revisited.
    pub fn slot_at(&self, offset: usize) -> usize {
        if self.ends.is_empty() {
            offset
        } else {
            self.ends.partition_point(|&end| usize::from(end) <= offset)
        }
    }

    /// The number of its document's value, among the `values` of its shard.
    pub fn value_among(&self, values: &ShardValues) -> usize {
        values.at(self.anchor)
    }

    /// Fills `passage` with the match and up to `width` tokens on each side, punctuation included.
    pub fn read(&self, width: usize, passage: &mut Passage) -> Result<()> {
        self.read_within(width, false, passage)
    }

    /// As [`read`](Self::read), without any token of another sentence.
    pub fn read_sentence(&self, width: usize, passage: &mut Passage) -> Result<()> {
        self.read_within(width, true, passage)
    }

    fn read_within(&self, width: usize, is_one_sentence: bool, passage: &mut Passage) -> Result<()> {
        let Passage { document, fields, left, node, right } = passage;
        let started = self.reader.documents_up_to(self.anchor)?;
        let [lead, len] = [self.span.lead, self.span.len].map(usize::from);
        let add = |reader: &Reader, position, tokens: &mut Vec<Token>, wanted: usize| {
            if tokens.len() < wanted {
                let space_before = reader.spacing.before(position)?;
                match reader.texts(position)? {
                    Some([word, spelling]) => {
                        tokens.push(Token { word, spelling, space_before, is_filler: false })
                    }
                    None if is_one_sentence => return Ok(Flow::Break(())),
                    None => {}
                }
            }
            Ok(if tokens.len() < wanted { Flow::Continue(()) } else { Flow::Break(()) })
        };
        *document = self.reader.document_name(started)?;
        for (field, value) in fields {
            *value = self.reader.document_field(started, field)?;
        }
        [&mut *left, node, right].into_iter().for_each(Vec::clear);
        self.reader.walk_back(self.anchor, started, &mut |reader, at| add(reader, at, left, lead + width))?;
        left.reverse();
        node.extend(left.drain(left.len().saturating_sub(lead)..));
        self.reader
            .walk_forward(self.anchor, started, &mut |reader, at| add(reader, at, node, len + width))?;
        right.extend(node.drain(len.min(node.len())..));
        node.iter_mut().enumerate().for_each(|(offset, token)| token.is_filler = self.span.is_filler(offset));
        Ok(())
    }

    /// Calls `each` with the offset from the match's start, the word and the tag of each token of the match,
    /// and of up to `left` before and `right` after it. These stop at a boundary, as matches do.
    pub fn for_each_token(
        &self,
        [left, right]: [usize; 2],
        mut each: impl FnMut(isize, WordId, TagId) -> Result<()>,
    ) -> Result<()> {
        let [lead, len] = [self.span.lead, self.span.len].map(|count| count as isize);
        let mut step = |reader: &Reader, position, offset: Option<isize>| {
            let least = if self.query.keep_punctuation { 1 } else { reader.first_word };
            match offset {
                Some(offset) if reader.words.get(position)? >= least => {
                    let (word, tag) = reader.ids(position)?;
                    each(offset, word, tag).map(Flow::Continue)
                }
                // Only a damaged suffix array leads to a match that holds a boundary.
                Some(offset) if (0..len).contains(&offset) => Err(reader.words.out_of_range()),
                _ => Ok(Flow::Break(())),
            }
        };
        // A sentence end comes before every document's start, so the walks are told to look for none in this shard.
        let mut offsets = lead..len + right as isize;
        self.reader
            .walk_forward(self.anchor, usize::MAX, &mut |reader, at| step(reader, at, offsets.next()))?;
        let mut offsets = (-(left as isize)..lead).rev();
        self.reader.walk_back(self.anchor, 0, &mut |reader, at| step(reader, at, offsets.next()))
    }

    /// How many of `marks` are at or before the token from which it was found.
    pub fn marks_passed(&self, marks: &Marks) -> usize {
        marks.0.partition_point(|&mark| mark <= self.anchor)
    }
}

/// Some tokens of one shard, made by [`ShardView::mark`].
pub struct Marks(Vec<usize>);

/// One shard, open for any number of queries. It answers for the matches that start in it, or are found from a token of it.
pub struct ShardView<'a>(pub(super) Reader<'a>);

impl ShardView<'_> {
    /// Calls `each` with every match in corpus order, until it breaks. It holds a bit for each token of the shard.
    pub fn for_each(&self, query: &Query, mut each: impl FnMut(&Occurrence) -> Result<Flow>) -> Result<Flow> {
        let (reader, mut seen) = (&self.0, 0usize);
        if let Some(finder) = &query.finder {
            let visit = |anchor, span| each(&Occurrence { reader, query, anchor, span, ends: &[] });
            return reader.find_all(&**finder, query.keep_punctuation, visit);
        }
        if let Some(pattern) = &query.pattern {
            let visit = |anchor, ends: &[u8]| {
                let span = Span { lead: 0, len: ends[ends.len() - 1].into(), fillers: 0 };
                each(&Occurrence { reader, query, anchor, span, ends })
            };
            return pattern.in_shard(reader.index, reader.number, reader.shard, |matcher| {
                matcher.for_each(reader.kept, visit)
            });
        }
        let span = Span { lead: 0, len: query.slots.len() as u16, fillers: 0 };
        let mut visit = |anchor| {
            if seen.is_multiple_of(CHECK_EVERY) {
                reader.index.check_cancelled()?;
            }
            seen += 1;
            each(&Occurrence { reader, query, anchor, span, ends: &[] })
        };
        if query
            .search(reader.shard, reader.kept, |search| search.in_order(&mut visit))?
            .is_some_and(|flow| flow.is_break())
        {
            return Ok(Flow::Break(()));
        }
        let across = reader.index.matches_across_seam(reader.number, reader.shard, query)?;
        until_break(across.into_iter().filter(|&start| reader.kept.has(start)), visit)
    }

    /// Finds the tokens that have these ascending ordinals within the shard. If there are any, it reads
    /// all of the shard's words.
    pub fn mark(&self, ordinals: &[u64]) -> Result<Marks> {
        let (mut marks, mut position, mut tokens) = (Vec::new(), 0, 0);
        if !ordinals.is_empty() {
            self.0.words.for_each(0..self.0.words.len(), |id| {
                while id != 0 && ordinals.get(marks.len()) == Some(&tokens) {
                    marks.push(position);
                }
                (position, tokens) = (position + 1, tokens + u64::from(id != 0));
                Ok(())
            })?;
        }
        Ok(Marks(marks))
    }
}

impl Index {
    /// Starts a job of one task, whose memory is what reading occurrences leaves.
    pub fn query_job(&self) -> Result<Job> {
        let resources = Resources { threads: 1, ..self.resources().share(QueryShares::JOB) };
        Job::new(&resources, &self.scratch_parent())
    }

    /// Lends `visit` one of the [`shard_count`](Self::shard_count) shards, which are in corpus order.
    pub fn view_shard<T>(&self, number: usize, visit: impl FnOnce(&ShardView) -> Result<T>) -> Result<T> {
        self.view(number, self.busy_shard(number)?, visit)
    }

    fn view<T>(
        &self,
        number: usize,
        shard: OpenShard,
        visit: impl FnOnce(&ShardView) -> Result<T>,
    ) -> Result<T> {
        self.check_cancelled()?;
        let files = Files::open(self, number, shard)?;
        visit(&ShardView(Reader::new(self, &files)?))
    }

    /// Lends `visit` the occurrence of `query` that gave `bookmark`.
    pub fn revisit<T>(
        &self,
        query: &Query,
        bookmark: Bookmark,
        visit: impl FnOnce(&Occurrence) -> Result<T>,
    ) -> Result<T> {
        let [place, span] = bytemuck::cast::<_, [[u32; 2]; 2]>(bookmark);
        let ([number, anchor], span) = (place.map(|part| part as usize), bytemuck::cast(span));
        self.view(number, self.shard(number)?, |shard| {
            visit(&Occurrence { reader: &shard.0, query, anchor, span, ends: &[] })
        })
    }

    /// Calls `each` with every match in corpus order, until it breaks. No shard is opened before its turn.
    pub fn for_each_occurrence(
        &self,
        query: &Query,
        mut each: impl FnMut(&Occurrence) -> Result<Flow>,
    ) -> Result<()> {
        let visit = |number| match self.candidates(number, query)? {
            0 => self.check_cancelled().map(Flow::Continue),
            1..MANY => self.view(number, self.shard(number)?, |shard| shard.for_each(query, &mut each)),
            _ => self.view_shard(number, |shard| shard.for_each(query, &mut each)),
        };
        until_break(0..self.shard_count(), visit).map(drop)
    }

    /// No more matches than this start in a shard.
    fn candidates(&self, number: usize, query: &Query) -> Result<usize> {
        let kept = self.kept(number)?;
        if kept.is_nothing() || !query.is_plain() {
            return Ok(if kept.is_nothing() { 0 } else { usize::MAX });
        }
        let shard = self.unmapped_shard(number)?;
        Ok(query.search(&shard, &kept, |search| search.candidates())?.unwrap_or(0)
            + self.matches_across_seam(number, &shard, query)?.len())
    }
}
