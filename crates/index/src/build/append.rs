//! What makes an append equal to one build: the same way of reading, and no file twice.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mwu_corpus::{
    FileKey, Fingerprint, Format, Input, Model, Plan, Precedent, ReadOptions, Reader, Setup, is_excluded,
};
use mwu_runtime::{Error, Message, Opt, Resources, Result, message, os};

use super::BuildOptions;
use crate::{Reading, Snapshot, View};

/// What a file takes while it waits to be compared, beside its path.
const FILE_MEMORY: usize = 384;

/// A reader that reads `inputs` as the text of `old` was read.
pub(super) fn reader(
    old: &Snapshot,
    inputs: Vec<Input>,
    given: &BuildOptions,
    resources: &Resources,
) -> Result<Reader> {
    let refuse = |problem: Message| Error::Input(message!("{}: {}", old.root.display(), problem));
    let reading = old.manifest.reading.as_ref().ok_or_else(|| {
        refuse(message!(
            "an index of format version 1 does not record how its text was read, so nothing can be added to it; \
             build all again with {}",
            Opt::Force
        ))
    })?;
    check(old, reading, given).map_err(refuse)?;
    let options = combined(&reading.options, &given.read, &inputs);
    let precedent = Precedent {
        name: format!("the index {}", old.root.display()),
        plan: Plan { language: reading.language, adds_tags: old.is_tagged() },
        folding: old.folding(),
        is_tagged: old.is_tagged(),
        got_tags: reading.got_tags,
        has_lemmas: old.has_view(View::Lemmas),
        model: reading.model.clone(),
    };
    let (model, name) = (old.own_model()?, |model: &Model| model.name().to_owned());
    let own = model.as_deref().map(name);
    let setup = Setup { precedent: Some(precedent), model, ..Setup::default() };
    let mut reader = Reader::with(inputs, options, setup, resources)?;
    if let Some(given) = reader.own_model().map(|model| name(model))
        && Some(&given) != own.as_ref().or(reading.model.as_ref())
    {
        return Err(refuse(message!(
            "the index was not built with the model {given}; leave out {}, or build all again with {}",
            Opt::Model,
            Opt::Force
        )));
    }
    refuse_held_files(old, &mut reader, resources.data_memory() as usize / 4)?;
    Ok(reader)
}

/// Refuses options under which the same text would give other tokens or tags than the index has.
fn check(old: &Snapshot, reading: &Reading, given: &BuildOptions) -> Result<(), Message> {
    let (settings, stored, read) = (&old.manifest.settings, &reading.options, &given.read);
    let has_read = |format| reading.formats.contains(&format);
    let would_be_tagged =
        !old.is_tagged() && !stored.no_tags && Model::SHIPPED.contains(&reading.language.code());
    let remedy = message!("leave it out, or build all again with {}", Opt::Force);
    for (option, is_new) in [
        (Opt::KeepCase, given.keep_case && !settings.keep_case),
        (Opt::Lemmas, read.lemmas && !settings.lemmas),
        (Opt::OnlyLanguage, read.only_language && !stored.only_language),
        (Opt::NoTags, read.no_tags && !stored.no_tags && (reading.model.is_some() && old.is_tagged())),
        (Opt::Language, read.language.is_some() && would_be_tagged),
        (Opt::Dedupe, given.dedupe && !settings.dedupe),
        (Opt::Xpos, read.xpos && !stored.xpos && has_read(Format::Conllu)),
    ] {
        if is_new {
            return Err(message!("the index was built without {}; {}", option, remedy));
        }
    }
    if read.language.is_some_and(|given| given != reading.language) {
        return Err(message!(
            "the index was built as with {}; {}",
            Opt::Language.set_to(reading.language.code()),
            remedy
        ));
    }
    let other = match read.format {
        Some(Format::Text) => Some(Format::Tokens),
        Some(Format::Tokens) => Some(Format::Text),
        _ => None,
    };
    if let Some(other) = other.filter(|&other| has_read(other) && !read.format.is_some_and(has_read)) {
        return Err(message!(
            "the index was read as {other}, which cuts words differently; use {}, or build all again with {}",
            Opt::Format.set_to(other),
            Opt::Force
        ));
    }
    if let Some(path) = stored.metadata.as_ref().filter(|path| read.metadata.is_none() && !path.is_file()) {
        return Err(message!(
            "the index was built with the fields in {}, which is gone; give a table with {}",
            path.display(),
            Opt::Metadata
        ));
    }
    match &stored.dictionary {
        Some(path) if read.dictionary.is_none() && !path.is_file() => Err(message!(
            "the index was built with the dictionary {}, which is gone; give the same words with {}",
            path.display(),
            Opt::Dictionary
        )),
        _ => Ok(()),
    }
}

/// The stored options, but for those that `given` has to say how the new files are laid out.
fn combined(stored: &ReadOptions, given: &ReadOptions, inputs: &[Input]) -> ReadOptions {
    let names_layout = given.format.is_some() || given.columns.is_some() || given.text_field.is_some();
    let keeps = |format| !names_layout || given.format == Some(format);
    let keeps_text_field = [Format::Jsonl, Format::Csv, Format::Parquet].into_iter().any(keeps);
    // Someone who names what was left out before wants it now.
    let still_holds = |pattern: &&String| {
        !inputs.iter().any(|input| matches!(input, Input::Path(path) if is_excluded(path, pattern)))
    };
    ReadOptions {
        format: if names_layout { given.format } else { stored.format },
        columns: given.columns.or(stored.columns.filter(|_| keeps(Format::Vertical))),
        text_field: given.text_field.clone().or(stored.text_field.clone().filter(|_| keeps_text_field)),
        metadata: given.metadata.clone().or(stored.metadata.clone()),
        metadata_encoding: if given.metadata.is_some() { given } else { stored }.metadata_encoding,
        encoding: if given.encoding.is_named() { given.encoding } else { stored.encoding },
        language: given.language.or(stored.language),
        only_language: stored.only_language,
        model: given.model.clone(),
        no_tags: given.no_tags || stored.no_tags,
        dictionary: given.dictionary.clone().or(stored.dictionary.clone()),
        lemmas: stored.lemmas,
        xpos: given.xpos || stored.xpos,
        exclude: stored.exclude.iter().filter(still_holds).chain(&given.exclude).cloned().collect(),
        skip_errors: given.skip_errors || stored.skip_errors,
    }
}

/// Compares the files of `reader` with those that `old` holds, as many at a time as fit `memory`.
fn refuse_held_files(old: &Snapshot, reader: &mut Reader, memory: usize) -> Result<()> {
    let (mut batch, mut used) = (Vec::new(), 0);
    reader.for_each_file(|path, key| {
        used += FILE_MEMORY + path.as_os_str().len();
        batch.push((path, key));
        if used < memory {
            return Ok(());
        }
        used = 0;
        refuse_held_among(old, &std::mem::take(&mut batch))
    })?;
    refuse_held_among(old, &batch)
}

fn refuse_held_among(old: &Snapshot, files: &[(PathBuf, FileKey)]) -> Result<()> {
    let keys = |key: FileKey| [0, 1].map(|kind| (kind, key.names[kind], key.len));
    let by_key: HashMap<_, usize> =
        (0..).zip(files).flat_map(|(number, (_, key))| keys(*key).map(|key| (key, number))).collect();
    let mut matched = vec![Matched::default(); files.len()];
    for shard in 0..old.manifest.shards.len() {
        old.for_each_fingerprint(shard, |held| {
            let Some(&number) = keys(held.file).iter().find_map(|key| by_key.get(key)) else { return Ok(()) };
            let path = &files[number].0;
            if !matched[number].is_whole_with(&held, path)? {
                return Ok(());
            }
            Err(Error::Input(message!(
                "{}: the index {} already holds this file; append only new files, or leave it out with {}",
                os::portable_name(path),
                old.root.display(),
                Opt::Exclude.set_to("GLOB")
            )))
        })?;
    }
    Ok(())
}

/// How much of the start of a file the index is known to hold. A cluster leaves a fingerprint for each of its splits,
/// in their order.
#[derive(Clone, Default)]
struct Matched(u64);

impl Matched {
    fn is_whole_with(&mut self, held: &Fingerprint, path: &Path) -> Result<bool> {
        if held.bytes.start <= self.0 && held.bytes.end > self.0 && held.matches(path)? {
            self.0 = held.bytes.end;
        }
        Ok(self.0 >= held.file.len)
    }
}

/// What to record once `reader` has read the inputs. `old` is what the index recorded before an append.
pub(super) fn record(old: Option<Reading>, options: ReadOptions, survey: &mwu_corpus::Survey) -> Reading {
    let absolute = |path: &PathBuf| {
        PathBuf::from(&*std::path::absolute(path).unwrap_or_else(|_| path.clone()).to_string_lossy())
    };
    let used_dictionary = options.dictionary.as_ref().filter(|_| !survey.ignored_dictionary).map(absolute);
    let (xpos, language) = (options.xpos, options.language);
    let metadata = (options.metadata.as_ref().map(absolute), options.metadata_encoding);
    let mut reading = old.unwrap_or_else(|| Reading {
        options: ReadOptions { dictionary: None, model: None, ..options },
        language: survey.language,
        got_tags: survey.got_tags,
        ..Reading::default()
    });
    reading.options.dictionary = used_dictionary.or(reading.options.dictionary);
    (reading.options.xpos, reading.options.language) = (xpos, language);
    (reading.options.metadata, reading.options.metadata_encoding) = metadata;
    reading.formats.extend(&survey.kinds);
    reading.model = reading.model.or(survey.model.clone());
    reading
}
