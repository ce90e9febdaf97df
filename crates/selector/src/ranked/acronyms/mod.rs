//! The acronyms that a corpus defines, as in `power purchase agreement (PPA)` or `PPA (power purchase agreement)`.
//!
//! `Define` reads the words around every opening bracket, a shard a task, and `Merge` counts the definitions. A batch
//! of rows then reads through those, so that none is held.

mod letters;

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use mwu_index_core::scan::MARGIN;
use mwu_index_core::{SpellingId, WordId};
use mwu_runtime::bytes::{Put, Take};
use mwu_runtime::{Exchange, Job, Result, Sorter, Stage, Workspace};
use serde::{Deserialize, Serialize};

use self::letters::{Word, acronym, inner_letters};
use crate::batches::Batches;
use crate::listed::{Named, Texts};
use crate::listing::Listing;

/// An opening bracket in the middle of its neighbours.
struct Bracket {
    words: [WordId; 2 * MARGIN + 1],
    spellings: [SpellingId; 2 * MARGIN + 1],
}

impl Named for Bracket {
    fn words(&self) -> &[WordId] {
        &self.words
    }

    fn spellings(&self) -> &[SpellingId] {
        &self.spellings
    }
}

impl Bracket {
    /// The acronym that is defined here, and the places of its full form. Ids below `first_word` are punctuation.
    fn definition<'a>(
        &self,
        texts: &'a Texts,
        listing: &Listing,
        first_word: WordId,
    ) -> Option<(&'a str, Range<usize>)> {
        let text = |at: usize| texts.spelling(*self.words.get(at)?, self.spellings[at]);
        let is_word = |at: &usize| self.words[*at] >= first_word;
        let is_quote = |at: &usize| matches!(text(*at), Some("\"" | "'" | "“" | "”" | "‘" | "’" | "«" | "»"));
        let start = (MARGIN + 1..self.words.len()).find(|at| !is_quote(at))?;
        let inside = start..start + (start..self.words.len()).take_while(is_word).count();
        if !matches!(text((inside.end..self.words.len()).find(|at| !is_quote(at))?), Some(")" | "," | ";")) {
            return None;
        }
        let end = (0..MARGIN).rfind(|at| !is_quote(at))? + 1;
        let before = end - (0..end).rev().take_while(is_word).count()..end;
        let word = |at: usize| {
            Word::new(text(at).unwrap_or_default(), listing.roles.listed(self.words[at]).is_some())
        };
        let words = |places: &Range<usize>| places.clone().map(word).collect::<Vec<_>>();
        if let Some(short) = text(start).filter(|_| inside.len() == 1).and_then(acronym) {
            let words = words(&before);
            let fitting = (1..=words.len())
                .filter_map(|len| Some((inner_letters(short, &words[words.len() - len..])?, len)));
            return fitting.min().map(|(_, len)| (short, end - len..end));
        }
        let short = acronym(text(end - 1)?)?;
        inner_letters(short, &words(&inside)).map(|_| (short, inside))
    }
}

/// An acronym, the words that it stands for, and how often the corpus says so.
type Definition = (String, Vec<WordId>, u64);

#[derive(Serialize, Deserialize)]
pub(crate) struct Define {
    listing: Arc<Listing>,
    bracket: WordId,
    found: Exchange<Definition>,
}

mwu_runtime::register!(Define);
mwu_runtime::shares!(Define { WORDS = 5 / 8, BLOCK = 1 / 16, BATCHES = 1 / 8, OUTPUT = 1 / 8 });

impl Stage for Define {
    const STEP: &str = "Finding acronyms";
    const UNIT: &str = "tokens";
    type Report = u64;

    fn run(&self, shard: usize, workspace: &Workspace) -> Result<u64> {
        let (snapshot, mut count) = (&self.listing.snapshot, 0);
        let (mut output, first_word) =
            (self.found.sender(shard, Self::OUTPUT, workspace)?, snapshot.first_word()?);
        let mut send = |brackets: &mut [Bracket], texts: &Texts| {
            for bracket in brackets {
                if let Some((short, places)) = bracket.definition(texts, &self.listing, first_word) {
                    count += 1;
                    output.send(0, &(short.to_owned(), bracket.words[places].to_vec(), 1))?;
                }
            }
            Ok(())
        };
        let scans = (snapshot.scan_words(shard, 0, true)?, snapshot.scan_spellings(shard)?);
        let mut batches = Batches::new(snapshot, workspace.share(Self::BATCHES));
        let (mut words, mut spellings) = (Vec::new(), Vec::new());
        for block in scans.0.blocks((workspace.share(Self::BLOCK) / 8).min(1 << 14)) {
            workspace.check()?;
            scans.0.read(&block, &mut words)?;
            scans.1.read(&block, &mut spellings)?;
            for (&words, &spellings) in words.array_windows().zip(spellings.array_windows()) {
                if words[MARGIN] == self.bracket {
                    batches.push(Bracket { words, spellings }, &mut send)?;
                }
            }
        }
        batches.flush(&mut send)?;
        output.finish().map(|()| count)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Merge {
    found: Exchange<Definition>,
    merged: Exchange<Definition>,
}

mwu_runtime::register!(Merge);
mwu_runtime::shares!(Merge { SORTER = 1 / 2, OUTPUT = 1 / 8 });

impl Stage for Merge {
    const STEP: &str = "Counting acronyms";
    const UNIT: &str = "definitions";
    type Report = ();

    fn run(&self, _: usize, workspace: &Workspace) -> Result<()> {
        let mut sorter = Sorter::new(workspace, workspace.share(Self::SORTER));
        self.found.receive(0, workspace, |_, (short, words, _)| {
            sorter.push(|record| {
                record.put_bytes(short.as_bytes());
                words.iter().for_each(|word| record.put_u32(word.0));
            })
        })?;
        let (mut records, mut output) =
            (sorter.into_merge()?, self.merged.sender(0, Self::OUTPUT, workspace)?);
        let mut open: Option<Definition> = None;
        while let Some(mut record) = records.next_record()? {
            let short = String::from_utf8_lossy(record.take_bytes()).into_owned();
            let words: Vec<_> =
                record.as_chunks().0.iter().map(|&id| WordId(u32::from_be_bytes(id))).collect();
            if let Some(done) = open.take_if(|open| (&open.0, &open.1) != (&short, &words)) {
                output.send(0, &done)?;
            }
            open.get_or_insert((short, words, 0)).2 += 1;
        }
        open.iter().try_for_each(|last| output.send(0, last))?;
        output.finish()
    }
}

/// The distinct definitions, with those of one acronym together.
#[derive(Serialize, Deserialize)]
pub(super) struct Acronyms(Exchange<Definition>);

impl Acronyms {
    /// Nothing, if the corpus has no bracket.
    pub fn find(job: &Job, listing: &Arc<Listing>) -> Result<Option<Self>> {
        let Some(bracket) = listing.snapshot.word_id("(")? else { return Ok(None) };
        let (sizes, workspace) = (listing.snapshot.shard_sizes(), job.workspace());
        let define =
            Define { listing: listing.clone(), bracket, found: Exchange::new(workspace, sizes.len(), 1) };
        let count = job.run(&define, &sizes)?.iter().sum();
        let merge = Merge { found: define.found, merged: Exchange::new(workspace, 1, 1) };
        job.run(&merge, &[count])?;
        Ok(Some(Self(merge.merged)))
    }

    /// For each unit, which is given by its forms, the acronym that they are defined with most often, or an empty one.
    pub fn of<'a>(
        &self,
        units: impl Iterator<Item = impl Iterator<Item = &'a [WordId]>>,
    ) -> Result<Vec<String>> {
        let (mut owners, mut len) = (HashMap::<&[WordId], usize>::new(), 0);
        for forms in units {
            owners.extend(forms.map(|words| (words, len)));
            len += 1;
        }
        // The acronym that was read last for a unit, and its best, each with its count.
        let mut counted = HashMap::<usize, [(u64, String); 2]>::new();
        self.0.for_each(0, |(short, words, count)| {
            if let Some(&unit) = owners.get(&words[..]) {
                let [last, best] = counted.entry(unit).or_default();
                *last = (if last.1 == short { last.0 + count } else { count }, short);
                if last.0 > best.0 {
                    best.clone_from(last);
                }
            }
            Ok(())
        })?;
        Ok((0..len)
            .map(|unit| counted.remove(&unit).map(|[_, (_, best)]| best).unwrap_or_default())
            .collect())
    }
}
