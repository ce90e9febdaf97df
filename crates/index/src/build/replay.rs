//! Reads a shard back as the corpus that it was built from, so that it can be written again.

use mwu_corpus::{Document, Fingerprint, Sink, Token};
use mwu_runtime::{Error, Result};

use super::collector::Collector;
use crate::store::column::Strings;
use crate::store::documents::Event;
use crate::store::file::StoreFile;
use crate::store::shard::{Layer, layer};
use crate::store::spellings::{Ids, Spacing};
use crate::{Snapshot, View};

/// One layer of a shard, with its dictionary in memory.
struct Texts {
    file: StoreFile,
    text: String,
    /// Where each entry starts, and the end of the last.
    bounds: Vec<u32>,
}

impl Texts {
    fn load(snapshot: &Snapshot, shard: usize, layer: Layer) -> Result<Self> {
        let file = snapshot.open_layer(shard, layer)?;
        let (text, bounds) = Strings::of(&file).load()?;
        Ok(Self { file, text, bounds })
    }

    /// An entry without its class. `id` is not 0.
    #[inline]
    fn get(&self, id: usize) -> Result<&str> {
        let bounds = self.bounds.get(id.wrapping_sub(1)..id + 1);
        let text = bounds.and_then(|bounds| self.text.get(bounds[0] as usize + 1..bounds[1] as usize));
        text.ok_or_else(|| Error::damaged(&self.file.path, "a stored number is out of range"))
    }
}

pub(super) enum Item<'a> {
    Document(Document<'a>),
    /// The lemma of `token` is normalised, and so is `word`, which is the one in view.
    Token {
        position: usize,
        word: &'a str,
        token: Token<'a>,
    },
    SentenceEnd,
    Fingerprint(Fingerprint),
}

impl Item<'_> {
    pub fn give_to(self, collector: &mut Collector) {
        match self {
            Self::Document(document) => collector.document(document),
            Self::Token { token, .. } => collector.token(token),
            Self::SentenceEnd => collector.end_sentence(),
            Self::Fingerprint(fingerprint) => collector.add_fingerprint(fingerprint),
        }
    }
}

/// Calls `each` with all that a shard was built from, or with only its [`wanted`](Snapshot::walk_shard) documents.
pub(super) fn replay(
    snapshot: &Snapshot,
    shard: usize,
    wanted: Option<&[bool]>,
    mut each: impl FnMut(Item) -> Result<()>,
) -> Result<()> {
    let load = |layer| Texts::load(snapshot, shard, layer);
    let (words, spellings) = (load(Layer::Words)?, load(Layer::Spellings)?);
    let (spelling_ids, spacing) =
        (Ids::new(&spellings.file, Layer::Spellings), Spacing::new(&spellings.file)?);
    let [tags, lemmas] = [Layer::Tags, Layer::Lemmas]
        .map(|layer| snapshot.manifest.shards[shard].layer(layer).map(|_| load(layer)).transpose());
    let others = [tags?, lemmas?];
    let others =
        others.each_ref().map(|texts| texts.as_ref().map(|texts| (texts, texts.file.column(layer::IDS))));
    if wanted.is_none() {
        snapshot.for_each_fingerprint(shard, |fingerprint| each(Item::Fingerprint(fingerprint)))?;
    }
    snapshot.walk_shard(shard, true, wanted, |event| match event {
        Event::Document(document) => each(Item::Document(document)),
        Event::Position(_, 0) => each(Item::SentenceEnd),
        Event::Position(position, id) => {
            let (word, spelling) = (words.get(id)?, spelling_ids.get(position)?);
            let [tag, lemma] = others
                .each_ref()
                .map(|other| other.as_ref().map_or(Ok(""), |(texts, ids)| texts.get(ids.get(position)?)));
            let token = Token {
                form: if spelling == 0 { word } else { spellings.get(spelling)? },
                lemma: if snapshot.view() == View::Lemmas { word } else { lemma? },
                tag: tag?,
                space_before: spacing.before(position)?,
                ..Token::default()
            };
            each(Item::Token { position, word, token })
        }
    })
}

/// Gives `sink` the `wanted` documents with one layer for their words. Unless punctuation is kept, it ends a sentence.
pub(super) fn replay_layer(
    snapshot: &Snapshot,
    shard: usize,
    wanted: &[bool],
    (own, keep_punctuation): (Layer, bool),
    sink: &mut impl Sink,
) -> Result<()> {
    let texts = Texts::load(snapshot, shard, own)?;
    let ids = texts.file.column(layer::IDS).read_ahead(true);
    let least = if keep_punctuation { 1 } else { texts.file.column(layer::FIRST_WORD).get(0)? };
    snapshot.walk_shard(shard, false, Some(wanted), |event| {
        match event {
            Event::Document(document) => sink.document(document),
            Event::Position(position, word) => {
                match if own == Layer::Words { word } else { ids.get(position)? } {
                    id if id < least => sink.end_sentence(),
                    id => sink.token(Token { form: texts.get(id)?, ..Token::default() }),
                }
            }
        }
        Ok(())
    })
}
