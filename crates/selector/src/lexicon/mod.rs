//! What a lexicon does to the list of any method: it marks the rows of decided units, and adds a row for each
//! that the corpus has and the method did not list.
//!
//! `forms` finds how the corpus writes each unit and what expression it is, and `decisions` holds their hashes. Once the method has run,
//! `marks` fills in the column `lexicon`. For the units that it did not meet, `census` counts the occurrences and
//! `added` writes the rows.

mod added;
mod census;
mod decisions;
mod forms;
mod marks;

use std::path::Path;
use std::sync::Arc;

use mwu_expression::Variants;
use mwu_grammar::WordClasses;
use mwu_index_core::Index;
use mwu_lists::{Decision, ListReader};
use mwu_runtime::{Error, Exchange, Job, Message, Opt, Result, message};

use self::added::Adder;
use self::decisions::{Decided, UNIT_MEMORY};
pub(crate) use self::decisions::{Examples, Key, Lexicon};
use self::forms::Form;
use crate::listing::Listing;
use crate::rows::Sorted;
use crate::{ExtractOptions, Only};

/// The most units that a summary names.
const NAMED: usize = 5;

/// The units that a note is about.
#[derive(Default)]
struct Named {
    count: usize,
    first: Vec<String>,
}

impl Named {
    fn add(&mut self, form: &Form) {
        self.count += 1;
        self.first.extend((self.count <= NAMED).then(|| form.quoted()));
    }

    /// Nothing, if there is no such unit among the `accepted` ones.
    fn note(&self, what: &str, accepted: usize) -> Option<Message> {
        let (count, named) = (self.count, self.first.join(", "));
        let more = if count > NAMED { format!(" and {} more", count - NAMED) } else { String::new() };
        (count > 0).then(|| format!("{what} ({count} of {accepted}): {named}{more}.").into())
    }
}

/// The bytes in which forms wait to be written.
const BUFFER: usize = 64 << 10;

/// A lexicon that has been read against a corpus.
pub(crate) struct Review {
    pub lexicon: Arc<Lexicon>,
    /// The [`Form`] of each decided entry, in the order of the list.
    forms: Exchange<Form>,
    /// The expressions that are accepted in one form and rejected in another.
    disputed: Named,
    /// Owns the folder of `forms`.
    _job: Job,
}

mwu_runtime::shares!(Review {
    /// This and the others are shares of the whole budget for data, since no task runs while a lexicon is read.
    HASHES = 9 / 16,
    INDEX = 1 / 4,
    BATCH = 1 / 8,
});

impl Review {
    pub fn read(path: &Path, index: &Index, classes: &WordClasses, options: &ExtractOptions) -> Result<Self> {
        let mut list = ListReader::open(path, options.encoding_of_lists())?;
        let job = Job::new(index.resources(), &index.scratch_parent())?;
        let [for_hashes, for_batch] =
            [Self::HASHES, Self::BATCH].map(|share| index.resources().share(share).data_memory());
        job.begin("Reading the lexicon", None, "units");
        let index = index.with_resources(&index.resources().share(Self::INDEX));
        let variants = options.method.merges_forms().then(|| Variants::new(&index, classes)).transpose()?;
        let forms = Exchange::new(job.workspace(), 1, 1);
        let mut writer = forms.sender_within(0, BUFFER, job.workspace())?;
        let mut normaliser = index.snapshot().normaliser();
        let (mut keys, mut has_gaps, mut has_ended) = (Vec::new(), false, false);
        while !has_ended {
            let (mut batch, mut decisions, mut held) = (Vec::new(), Vec::new(), 0);
            while held < for_batch && !has_ended {
                match list.next_entry()? {
                    Some(entry) if entry.reviewed() == Decision::Undecided => {}
                    Some(entry) => {
                        let form = Form::typed(&entry.unit, &mut normaliser);
                        held += form.memory();
                        batch.push(form);
                        decisions.push(entry.decision);
                    }
                    None => has_ended = true,
                }
            }
            let most = for_hashes / UNIT_MEMORY;
            if (keys.len() + batch.len()) as u64 > most {
                return Err(Error::capacity(message!(
                    "{}: this memory budget holds a lexicon of {most} units; raise {}",
                    list.name(),
                    Opt::Memory
                )));
            }
            forms::resolve(&index, &mut batch, options.keep_punctuation)?;
            if let Some(variants) = &variants {
                forms::widen(&index, variants, &mut batch, options.keep_punctuation)?;
            }
            job.workspace().advance(batch.len() as u64);
            for (form, decision) in batch.iter().zip(decisions) {
                has_gaps |= form.occurs && form.words.contains(&None);
                let [text, _] = Key::new(form.words(), &mut normaliser).unit;
                keys.push(Decided { key: form.key(&mut normaliser), form: text, decision });
                writer.send(0, form)?;
            }
        }
        writer.finish()?;
        if keys.is_empty() {
            return Err(Error::input(format!(
                "{}: the lexicon has no accepted or rejected unit; write one a line, or fill in its column of \
                 decisions",
                list.name()
            )));
        }
        let ((lexicon, hashes), mut disputed) = (Lexicon::new(keys, has_gaps), Named::default());
        let mut is_named = vec![false; hashes.len()];
        if !hashes.is_empty() {
            forms.receive_from(0, 0, |form: Form| {
                let place = hashes.binary_search(&form.key(&mut normaliser).unit);
                if place.is_ok_and(|place| !std::mem::replace(&mut is_named[place], true)) {
                    disputed.add(&form);
                }
                Ok(())
            })?;
        }
        Ok(Self { lexicon: Arc::new(lexicon), forms, disputed, _job: job })
    }

    /// Turns the rows of a method into those of the list. The notes say which accepted units have none.
    pub fn apply(
        &self,
        job: &Job,
        listing: &Arc<Listing>,

        reference: Option<&Index>,
        options: &ExtractOptions,
        rows: Vec<Sorted>,
    ) -> Result<(Vec<Sorted>, Vec<Message>)> {
        let accepted = self.lexicon.accepted.len();
        let mut notes =
            Vec::from_iter(self.disputed.note("Accepted, though rejected in another form", accepted));
        let (mut rows, mut has_row) = marks::mark(job, &self.lexicon, listing, options, rows)?;
        if options.only == Some(Only::New) {
            return Ok((rows, notes));
        }
        let unlisted = Exchange::new(job.workspace(), 1, 1);
        let (mut writer, mut count) = (unlisted.sender_within(0, BUFFER, job.workspace())?, 0);
        let mut absent = Named::default();
        let mut normaliser = listing.snapshot.normaliser();
        self.forms.receive_from(0, 0, |form| {
            let key = form.key(&mut normaliser);
            let (place, decision) = self.lexicon.find(&key).expect("the lexicon was made of these forms");
            if std::mem::replace(&mut has_row[place], true) || !marks::is_kept(options.only, decision) {
                return Ok(());
            }
            if form.occurs {
                count += 1;
                return writer.send(0, &form);
            }
            if decision == Decision::Accepted {
                absent.add(&form);
            }
            Ok(())
        })?;
        writer.finish()?;
        notes.extend(absent.note("Accepted but not in the corpus", accepted));
        if count > 0 {
            let mut adder = Adder::new(job, listing, &self.lexicon, reference, options)?;
            census::take(job, listing, unlisted, |form, census| adder.push(form, census))?;
            let (added, filtered) = adder.finish()?;
            rows.push(added);
            if filtered > 0 {
                notes.push(message!(
                    "Accepted but left out by {}, {}, {} or {}: {filtered} of \
                     {accepted}.",
                    Opt::Pattern,
                    Opt::Kind,
                    Opt::MinLength,
                    Opt::MaxLength
                ));
            }
        }
        Ok((rows, notes))
    }
}
