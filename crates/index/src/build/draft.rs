//! A shard under construction, and the writing of its files.
//!
//! A token costs one look-up of its form as it is written. Only when the shard is written is each distinct form
//! normalised, which gives the words, and the spellings that differ from them.

use mwu_corpus::{Document, Fingerprint, Token};
use mwu_runtime::Result;

use super::dictionary::{Dictionary, Entries, ShortIds, Sorted, write_strings};
use super::{Recipe, Target, layer};
use crate::View;
use crate::store::documents;
use crate::store::fields::SEPARATOR;
use crate::store::file::{FileEntry, FileWriter, Syncs};
use crate::store::manifest::{ShardEntry, Totals};
use crate::store::shard::{Class, Layer};
use crate::store::spellings::column::RANK_STEP;

/// Positions fit three bytes.
const MAX_POSITIONS: usize = (1 << 24) - 2;
/// The least budget can hold a table over any shard's ids, whatever budget built it.
const MAX_ENTRIES: usize = 1 << 20;
/// The peak for each position: its ids, a suffix array and the mask indexes of one pass.
const POSITION_MEMORY: usize = 19;
/// A document keeps its first so many fields.
const MAX_FIELDS: usize = 256;
/// The tag of a token that has none, in a tagged corpus.
const NO_TAG: &str = "(none)";

#[derive(Default)]
struct Sequence {
    dictionary: Dictionary,
    ids: Vec<u32>,
}

/// A bit for each position, up to the last that is set.
#[derive(Default)]
struct Bitmap {
    bytes: Vec<u8>,
    ones: u64,
}

impl Bitmap {
    #[inline]
    fn set(&mut self, position: usize) {
        if position / 8 >= self.bytes.len() {
            self.bytes.resize(position / 8 + 1, 0);
        }
        self.bytes[position / 8] |= 1 << (position % 8);
        self.ones += 1;
    }

    fn write(&self, file: &mut FileWriter) -> Result<()> {
        file.begin(u8::MAX.into());
        self.bytes.chunks(1 << 16).try_for_each(|bytes| file.push_bytes(bytes))?;
        file.end()
    }
}

/// The documents that start in a shard, and the files that end in it.
#[derive(Default)]
struct Documents {
    starts: Vec<u32>,
    names: Vec<Box<str>>,
    fields: Sequence,
    /// Where the fields of each start.
    field_starts: Vec<u32>,
    /// The fields of the last, which join the dictionary only once it is sure to stay.
    waiting_fields: Vec<String>,
    fingerprints: Vec<Fingerprint>,
    /// The bytes of names and fingerprints.
    memory: usize,
}

impl Documents {
    fn keep_waiting_fields(&mut self) {
        let Sequence { dictionary, ids } = &mut self.fields;
        ids.extend(self.waiting_fields.drain(..).map(|pair| dictionary.id(Class::Word, &pair)));
    }

    fn write(&self, file: &mut FileWriter, positions: usize) -> Result<()> {
        write_strings(file, self.names.iter().map(|name| name.as_bytes()))?;
        file.column(positions, &self.starts)?;
        for column in 0..self.fingerprints.first().map_or(0, |first| documents::numbers(first).len()) {
            let mut values =
                self.fingerprints.iter().map(|fingerprint| documents::numbers(fingerprint)[column]);
            file.begin(values.clone().max().unwrap_or(0));
            values.try_for_each(|value| file.push(value))?;
            file.end()?;
        }
        Ok(())
    }

    fn write_fields(mut self, file: &mut FileWriter) -> Result<()> {
        let Sequence { dictionary, mut ids } = self.fields;
        let pairs = dictionary.into_entries().renumber(&mut ids);
        write_strings(file, pairs.iter())?;
        self.field_starts.push(ids.len() as u32);
        file.column(ids.len(), &self.field_starts)?;
        file.column(pairs.iter().len(), &ids)
    }
}

#[derive(Default)]
pub(super) struct Draft {
    forms: Sequence,
    lemmas: Sequence,
    /// For each id of a form, the id of the lemma that is written alike, or 0 until a token has that lemma.
    own_lemmas: Vec<u32>,
    tags: Sequence,
    short_tags: ShortIds,
    glued: Bitmap,
    spaced: Bitmap,
    documents: Documents,
    totals: Totals,
}

impl Draft {
    /// The share of the nearest limit that is used, in 16ths.
    pub fn fullness(&self, memory: usize) -> usize {
        let (positions, fields) = (self.forms.ids.len(), &self.documents.fields);
        let dictionaries =
            [&self.forms, &self.lemmas, &self.tags, fields].map(|sequence| &sequence.dictionary);
        let used = POSITION_MEMORY * positions
            + size_of::<u32>() * (self.lemmas.ids.len() + 2 * self.own_lemmas.len() + 2 * fields.ids.len())
            + self.glued.bytes.len()
            + self.spaced.bytes.len()
            + dictionaries.map(Dictionary::memory).iter().sum::<usize>()
            + self.documents.memory;
        let entries = dictionaries.map(Dictionary::len).into_iter().max().unwrap_or(0);
        (16 * used / memory)
            .max(16 * positions.max(fields.ids.len()) / MAX_POSITIONS)
            .max(16 * entries / MAX_ENTRIES)
    }

    pub fn is_empty(&self) -> bool {
        self.forms.ids.is_empty()
            && self.documents.starts.is_empty()
            && self.documents.fingerprints.is_empty()
    }

    pub fn positions(&self) -> usize {
        self.forms.ids.len()
    }

    pub fn distinct_tags(&self) -> usize {
        self.tags.dictionary.len()
    }

    fn last_document_is_empty(&self) -> bool {
        self.documents.starts.last().is_some_and(|&start| start as usize == self.forms.ids.len())
    }

    /// It replaces the last one, if that has no token.
    pub fn start_document(&mut self, document: Document) {
        let (replaces_last, documents) = (self.last_document_is_empty(), &mut self.documents);
        if replaces_last {
            documents.memory -= documents.names.pop().map_or(0, |name| name.len());
        } else {
            documents.keep_waiting_fields();
            documents.starts.push(self.forms.ids.len() as u32);
            documents.field_starts.push(documents.fields.ids.len() as u32);
            documents.memory += 72;
        }
        let entry = documents::entry_of(document);
        documents.memory += entry.len();
        documents.names.push(entry);
        let plain = |text: &str| text.replace(char::is_control, " ");
        let pairs = document.fields.iter().take(MAX_FIELDS);
        documents.waiting_fields =
            pairs.map(|field| format!("{}{SEPARATOR}{}", plain(field.name), plain(&field.value))).collect();
    }

    pub fn add_fingerprint(&mut self, fingerprint: Fingerprint) {
        self.documents.fingerprints.push(fingerprint);
        self.documents.memory += 2 * size_of::<Fingerprint>();
    }

    #[inline(always)]
    pub fn push(&mut self, token: Token, recipe: &Recipe) {
        let (class, position) = (Class::of(token.form), self.forms.ids.len());
        self.totals.tokens += 1;
        self.totals.words += u64::from(class == Class::Word);
        self.totals.sentences += u64::from(self.forms.ids.last().is_none_or(|&id| id == 0));
        let form = self.forms.dictionary.id(class, token.form);
        self.forms.ids.push(form);
        if recipe.has_lemmas {
            let lemma = self.lemma_id(token, class, form as usize);
            self.lemmas.ids.push(lemma);
        }
        if recipe.settings.tagged {
            let tag = if token.tag.is_empty() { NO_TAG } else { token.tag };
            self.tags.ids.push(self.short_tags.id(&mut self.tags.dictionary, class, tag));
        }
        match token.space_before {
            Some(true) => self.spaced.set(position),
            Some(false) => self.glued.set(position),
            None => {}
        }
    }

    /// Most tokens are their own lemma, and need no second look-up.
    #[inline(always)]
    fn lemma_id(&mut self, token: Token, class: Class, form: usize) -> u32 {
        if !(std::ptr::eq(token.lemma, token.form) || token.lemma == token.form) {
            return self.lemmas.dictionary.id(class, token.word(true));
        }
        if form >= self.own_lemmas.len() {
            self.own_lemmas.resize(form + 1, 0);
        }
        if self.own_lemmas[form] == 0 {
            self.own_lemmas[form] = self.lemmas.dictionary.id(class, token.form);
        }
        self.own_lemmas[form]
    }

    #[inline]
    pub fn end_sentence(&mut self, recipe: &Recipe) {
        self.forms.ids.push(0);
        self.lemmas.ids.extend(recipe.has_lemmas.then_some(0));
        self.tags.ids.extend(recipe.settings.tagged.then_some(0));
    }

    /// Writes the files of a shard.
    pub fn write(mut self, recipe: &Recipe, mut files: ShardFiles) -> Result<ShardEntry> {
        let (ids, leaves_document_empty) = (&self.forms.ids, self.last_document_is_empty());
        let before_documents = self.documents.starts.first().map_or(ids.len(), |&start| start as usize);
        let continues_document = ids[..before_documents].iter().any(|&id| id != 0);
        let [starts_open, ends_open] = [ids.first(), ids.last()].map(|id| id.is_some_and(|&id| id != 0));
        let positions = ids.len();
        let documents = (self.documents.starts.len() - usize::from(leaves_document_empty)) as u64;
        let totals = Totals { documents, ..self.totals };

        let documents = files.write("documents", |file| self.documents.write(file, positions))?;
        self.documents.keep_waiting_fields();
        let has_fields = !self.documents.fields.ids.is_empty();
        let fields = has_fields
            .then(|| files.write("fields", |file| self.documents.write_fields(file)))
            .transpose()?;

        let (mut normaliser, mut lemma_ids) = (recipe.settings.normaliser(), self.lemmas.ids);
        let mut lemmas = self.lemmas.dictionary.into_entries();
        if !recipe.lemmas_are_normalised {
            lemmas.normalise(&mut normaliser.clone(), &lemmas.are_normal(&mut normaliser));
        }
        let lemmas = lemmas.renumber(&mut lemma_ids);
        let form_of_lemma = self.forms.dictionary.ids_of(&lemmas);
        let (mut forms, mut form_ids) = (self.forms.dictionary.into_entries(), self.forms.ids);
        let are_normal = forms.are_normal(&mut normaliser);

        let known_spaces = self.glued.ones + self.spaced.ones;
        let spellings = files.write(Layer::Spellings.name(), |file| {
            let is_lemma = |position: usize, form| {
                lemma_ids.get(position).is_none_or(|&lemma| form_of_lemma[lemma as usize] == form)
            };
            let spelled = write_spellings(file, &forms, &form_ids, &are_normal, is_lemma)?;
            let rest_is_spaced = known_spaces == totals.tokens;
            self.glued.write(file)?;
            if rest_is_spaced { Bitmap::default() } else { self.spaced }.write(file)?;
            file.column(1, &[rest_is_spaced.into()])?;
            write_ranked(file, &spelled)
        })?;

        let mut write = |layer: Layer, entries: Sorted, ids| {
            files.write(layer.name(), |file| layer::write(file, entries, ids, recipe.purpose.gaps(layer)))
        };
        let Sequence { dictionary: tags, ids: mut tag_ids } = self.tags;
        let tags = tags.into_entries().renumber(&mut tag_ids);
        let tags = recipe.settings.tagged.then(|| write(Layer::Tags, tags, tag_ids)).transpose()?;

        forms.normalise(&mut normaliser, &are_normal);
        let forms = forms.renumber(&mut form_ids);
        let ((words, word_ids), (other, entries, ids)) = match recipe.settings.view() {
            View::Forms => ((forms, form_ids), (Layer::Lemmas, lemmas, lemma_ids)),
            View::Lemmas => ((lemmas, lemma_ids), (Layer::Forms, forms, form_ids)),
        };
        let keeps_both = recipe.has_lemmas && recipe.purpose.keeps_both_views();
        let others = keeps_both.then(|| write(other, entries, ids).map(|file| (other, file))).transpose()?;
        Ok(ShardEntry {
            positions: positions as u32,
            totals,
            starts_open,
            ends_open,
            continues_document,
            leaves_document_empty,
            words: write(Layer::Words, words, word_ids)?,
            tags,
            spellings,
            documents,
            others: others.into_iter().collect(),
            fields,
            has_spacing: known_spaces > 0,
        })
    }
}

/// Gives a spelling to each token whose form is not normal, or not its lemma, so that one column serves both views.
/// Returns a bit for each position that has one.
fn write_spellings(
    file: &mut FileWriter,
    forms: &Entries,
    form_ids: &[u32],
    are_normal: &[bool],
    is_lemma: impl Fn(usize, u32) -> bool,
) -> Result<Vec<u64>> {
    let (mut spelled, mut ids) = (Vec::with_capacity(form_ids.len().div_ceil(64)), Vec::new());
    for (first, forms) in (0..).step_by(64).zip(form_ids.chunks(64)) {
        // Which tokens have a spelling cannot be predicted, so they are first found without a branch.
        let mut bits = (0..).zip(forms).fold(0u64, |bits, (at, &form)| {
            bits | u64::from(!(are_normal[form as usize] & is_lemma(first + at, form))) << at
        });
        spelled.push(bits);
        while bits != 0 {
            ids.push(forms[bits.trailing_zeros() as usize]);
            bits &= bits - 1;
        }
    }
    let mut is_used = vec![false; are_normal.len()];
    ids.iter().for_each(|&form| is_used[form as usize] = true);
    let (spellings, new_ids) = forms.only(|form| is_used[form as usize]).sort(are_normal.len() - 1);
    ids.iter_mut().for_each(|id| *id = new_ids[*id as usize]);
    layer::write_entries(file, &spellings, &ids)?;
    let entries = spellings.iter().len();
    file.column(entries, &ids)?;
    let mut plain: Vec<u32> = new_ids
        .iter()
        .zip(are_normal)
        .filter_map(|(&id, &is_normal)| (is_normal && id != 0).then_some(id))
        .collect();
    plain.sort_unstable();
    file.column(entries, &plain)?;
    Ok(if ids.is_empty() { Vec::new() } else { spelled })
}

/// Writes bits, and the column with which those before any place are counted quickly.
fn write_ranked(file: &mut FileWriter, bits: &[u64]) -> Result<()> {
    file.begin(u64::MAX);
    bits.iter().try_for_each(|&bits| file.push(bits))?;
    file.end()?;
    let ones = |step: &[u64]| step.iter().map(|bits| bits.count_ones()).sum::<u32>();
    let ranks =
        bits.chunks(RANK_STEP).scan(0, |rank, step| Some(std::mem::replace(rank, *rank + ones(step))));
    file.column(64 * bits.len(), &ranks.collect::<Vec<_>>())
}

/// Where the files of one shard go.
pub(super) struct ShardFiles<'a> {
    pub target: &'a Target,
    pub name: String,
    pub syncs: &'a mut Syncs,
}

impl ShardFiles<'_> {
    fn write(
        &mut self,
        extension: &str,
        fill: impl FnOnce(&mut FileWriter) -> Result<()>,
    ) -> Result<FileEntry> {
        let mut file = self.target.create(&format!("{}.{extension}", self.name))?;
        fill(&mut file)?;
        file.finish(self.syncs)
    }
}
