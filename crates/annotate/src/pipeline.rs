//! Workers parse blocks and match whole sentences. The calling thread mends the sentences that were cut, and
//! writes everything in order.

use mwu_corpus::{
    Block, Input, Language, Model, Needs, Pipeline, Reader, Setup, Skipped, Survey, Turn, TurnSize,
};
use mwu_runtime::{Error, Opt, Resources, Result, message};

use crate::finder::Finder;
use crate::recorder::{has_no_tags, record};
use crate::sheet::Sheet;
use crate::variants::{Tags, VariantFinder, Variants};
use crate::write::Writer;
use crate::{AnnotateOptions, Units};

/// The tokens in a sheet.
const SHEET: usize = 4 << 10;
/// The sheets of an ordinary block, which a worker must be able to finish while it is not its turn.
const SHEETS_AHEAD: usize = 24;
/// A worker's block, its sheets and its buffers.
const WORKER_MEMORY: u64 = 12 << 20;
/// A block of more bytes is one long record. The reader's share of the budget holds only one of those.
pub(crate) const LONG_BLOCK: u64 = 1 << 20;

/// What [`annotate`] met.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub tokens: u64,
    /// The occurrences of units.
    pub marked: u64,
    /// Whether text that was to be kept as it is held the joiner unescaped, so that it cannot be undone.
    pub holds_joiner: bool,
    /// Whether variants were sought among tags of no known tagset, where no verb can be told.
    pub has_unknown_tags: bool,
    pub skipped: Skipped,
    pub survey: Survey,
}

/// What a worker sends to the calling thread.
enum Parsed {
    /// Whole sentences, with their matches.
    Matched(Sheet),
    /// A sheet that may start or end inside a sentence.
    Open(Sheet),
    /// The end of a block, and the bytes of input that it took.
    Done { skipped: Skipped, input: u64, has_unknown_tags: bool },
}

pub(crate) fn check_cancelled(resources: &Resources) -> Result<()> {
    let is_cancelled = resources.progress.as_ref().is_some_and(|progress| progress.cancelled());
    if is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
}

/// Chinese words do not inflect.
fn check_lemmas(survey: &Survey) -> Result<()> {
    match survey.without_lemmas.as_ref().filter(|_| survey.language != Language::CHINESE) {
        None => Ok(()),
        Some(name) => Err(Error::input(message!(
            "{name}: it has no lemmas, which {} needs; have them added with {} or {}",
            Opt::Variants,
            Opt::Language,
            Opt::Model
        ))),
    }
}

/// As [`record`], with what a verb sees of each token. It also returns whether the tags are unknown.
fn record_roles(
    block: &Block,
    size: usize,
    variants: &Variants,
    options: &AnnotateOptions,
    mut send: impl FnMut(Sheet, bool),
) -> Result<(Skipped, bool)> {
    let mut send_with = |tags: &Tags, mut sheet: Sheet, is_whole| {
        let fields = sheet.tokens.iter().map(|&token| sheet.fields(token));
        sheet.neighbours = variants.grammar.neighbours(fields.map(|[_, form, _, tag]| [form, tag]), tags);
        send(sheet, is_whole);
    };
    if has_no_tags(block.format()) {
        return Ok((
            record(block, size, false, |sheet, is_whole| send_with(Tags::universal(), sheet, is_whole))?,
            false,
        ));
    }
    // The whole block tells the tagset, since the size of a sheet must not show in the result.
    let mut sheets = Vec::new();
    let skipped = record(block, size, false, |sheet, is_whole| sheets.push((sheet, is_whole)))?;
    let all = sheets.iter().flat_map(|(sheet, _)| sheet.tokens.iter().map(|&token| sheet.fields(token)[3]));
    let tags = Tags::detect(all, options.tagset.as_deref())?;
    sheets.into_iter().for_each(|(sheet, is_whole)| send_with(&tags, sheet, is_whole));
    Ok((skipped, tags.is_unknown))
}

/// Streams `inputs` to `out` with their units marked. Each call of `out` gets whole characters of UTF-8, on
/// the calling thread. `units` counts towards the budget.
pub fn annotate(
    inputs: Vec<Input>,
    units: &Units,
    options: &AnnotateOptions,
    resources: &Resources,
    mut out: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Summary> {
    options.check()?;
    if let Some(list) = units.of_lemmas.as_ref().filter(|_| !(options.read.lemmas || options.variants)) {
        return Err(Error::input(message!(
            "{list}: its units are lemmas, which most forms do not match; use {}, or to match them as they are, delete the column `spelling`",
            Opt::Lemmas
        )));
    }
    let setup =
        Setup { needs: if options.variants { Needs::Lemmas } else { Needs::Words }, ..Setup::default() };
    let mut reader = Reader::with(inputs, options.read.clone(), setup, resources)?;
    let memory = resources.data_memory().saturating_sub(reader.reserve()? + units.memory());
    let (language, mut variants) = (reader.language(), None);
    if options.variants {
        check_lemmas(&reader.survey())?;
        let model = reader.own_model().cloned().or_else(|| Model::shipped(language.code()));
        // A table that grows is held twice for a moment.
        variants = Some(Variants::new(units, language, model, memory / 3, resources)?);
    }
    let memory = memory.saturating_sub(variants.as_ref().map_or(0, Variants::memory));
    if memory < WORKER_MEMORY {
        return Err(Error::capacity(message!(
            "the list leaves no room to read the input; raise {}, or use {}",
            Opt::Memory,
            Opt::Top
        )));
    }
    // One share is the calling thread's.
    let workers = (memory / WORKER_MEMORY - 1).min(resources.threads as u64).max(1) as usize;
    reader.lend_to_taggers(
        (memory.saturating_sub((workers as u64 + 1) * WORKER_MEMORY) / workers as u64).max(1 << 20) as usize,
    );
    let size = resources.task_memory.map_or(SHEET, |bytes| (bytes / 500).clamp(1, SHEET));
    if let Some(progress) = &resources.progress {
        progress.begin("Annotating", reader.size(), "bytes");
    }
    let pipeline = Pipeline {
        workers,
        turn_size: &|_| TurnSize { bytes: u64::MAX, blocks: 1 },
        alone_above: LONG_BLOCK,
        turns_ahead: workers,
        results_ahead: SHEETS_AHEAD,
        progress: resources.progress.clone(),
    };
    let work = |turn: Turn, send: &mut dyn FnMut(Parsed)| {
        let (mut finder, mut skipped, input) = (Finder::new(units), Skipped::default(), turn.input);
        let (mut variant_finder, mut has_unknown_tags) = (variants.as_ref().map(VariantFinder::new), false);
        let mut take = |mut sheet: Sheet, is_whole| {
            if is_whole {
                sheet.find(&mut finder, variant_finder.as_mut());
            }
            send(if is_whole { Parsed::Matched(sheet) } else { Parsed::Open(sheet) });
        };
        for block in turn {
            let (passed, is_unknown) = match &variants {
                Some(variants) => record_roles(&block?, size, variants, options, &mut take)?,
                None => (record(&block?, size, options.read.lemmas, &mut take)?, false),
            };
            skipped += passed;
            has_unknown_tags |= is_unknown;
        }
        send(Parsed::Done { skipped, input, has_unknown_tags });
        Ok(())
    };
    let mut mender = Mender {
        finder: Finder::new(units),
        variants: variants.as_ref().map(VariantFinder::new),
        open: Sheet::default(),
        name: String::new(),
        most_open: (memory / 32).min(64 << 20) as usize,
    };
    let (mut writer, mut summary, mut buffer) =
        (Writer::new(units, language, options), Summary::default(), String::new());
    pipeline.run(&mut reader, work, |parsed| {
        let sheet = match parsed {
            Parsed::Matched(sheet) => sheet,
            Parsed::Open(sheet) => mender.settle(sheet),
            Parsed::Done { skipped, input, has_unknown_tags } => {
                summary.has_unknown_tags |= has_unknown_tags;
                summary.skipped += skipped;
                resources.progress.iter().for_each(|progress| progress.advance(input));
                return Ok(());
            }
        };
        mender.check(&sheet, summary.tokens)?;
        summary.tokens += sheet.tokens.len() as u64;
        summary.marked += sheet.matches.len() as u64;
        writer.write(&sheet, &mut buffer)?;
        if buffer.len() >= 64 << 10 {
            out(buffer.as_bytes())?;
            buffer.clear();
        }
        Ok(())
    })?;
    if options.variants {
        check_lemmas(&reader.survey())?;
    }
    summary.holds_joiner = writer.finish(&mut buffer);
    out(buffer.as_bytes())?;
    Ok(Summary { survey: reader.survey(), ..summary })
}

/// Finds the matches of sentences that run from one sheet into the next.
struct Mender<'a> {
    finder: Finder<'a>,
    variants: Option<VariantFinder<'a>>,
    /// The tokens that a later sheet may still join into a unit, and the most bytes that they may take.
    open: Sheet,
    most_open: usize,
    /// The name of the current input.
    name: String,
}

impl Mender<'_> {
    /// Takes the next sheet, and returns all that no later token can affect, with its matches.
    fn settle(&mut self, sheet: Sheet) -> Sheet {
        self.open.append(sheet);
        let settled = self.open.find(&mut self.finder, self.variants.as_mut());
        let rest = self.open.split_off(settled);
        std::mem::replace(&mut self.open, rest)
    }

    /// Fails if too much is left open after `sheet`, before which `tokens` have been written.
    fn check(&mut self, sheet: &Sheet, tokens: u64) -> Result<()> {
        if let Some(heading) = &sheet.heading {
            self.name.clone_from(&heading.name);
        }
        if self.open.memory() <= self.most_open {
            return Ok(());
        }
        Err(Error::capacity(message!(
            "{}: after token {tokens}, the words that may form a unit stretch too far; raise {}, or break the sentence",
            self.name,
            Opt::Memory
        )))
    }
}
