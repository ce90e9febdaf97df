//! Reads a shard back as the corpus that it was built from, so that it can be written again.

use mwu_corpus::{Document, Fingerprint, Sink, Token};
use mwu_runtime::{Error, Result};

use super::collector::Collector;
use crate::store::column::Strings;
use crate::store::documents::Event;
use crate::store::fields::as_fields;
use crate::store::file::StoreFile;
use crate::store::shard::{Layer, layer};
use crate::store::spellings::{Ids, Spacing};
use crate::store::vocabulary::entry_text;
use crate::{Snapshot, View};

/// One layer of a shard, with its dictionary in memory.
struct Texts {
    file: StoreFile,
    text: String,
    /// Where the text of each id starts, and the end of the last. Id 0 has none.
    starts: Vec<u32>,
}

impl Texts {
    fn load(snapshot: &Snapshot, shard: usize, layer: Layer) -> Result<Self> {
        let (file, mut text, mut starts) = (snapshot.open_layer(shard, layer)?, String::new(), vec![0, 0]);
        let strings = Strings::of(&file);
        for index in 0..strings.len() {
            text += &entry_text(&file, &strings, index)?;
            starts.push(text.len() as u32);
        }
        Ok(Self { file, text, starts })
    }

    fn get(&self, id: usize) -> Result<&str> {
        match self.starts.get(id..id + 2) {
            Some(&[start, end]) => Ok(&self.text[start as usize..end as usize]),
            _ => Err(Error::damaged(&self.file.path, "a stored number is out of range")),
        }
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

/// Calls `each` with all that a shard was built from.
pub(super) fn replay(
    snapshot: &Snapshot,
    shard: usize,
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
    snapshot.for_each_fingerprint(shard, |fingerprint| each(Item::Fingerprint(fingerprint)))?;
    snapshot.walk_shard(shard, true, |event| match event {
        Event::Document(name, fields) => each(Item::Document(Document { name, fields: &as_fields(&fields) })),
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
