//! From inputs to a committed index.

mod append;
mod collector;
mod dedupe;
mod dictionary;
mod draft;
mod excerpt;
mod layer;
mod local;
mod merge;
mod recipe;
mod replay;
mod splits;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use mwu_corpus::{Input, ReadOptions, Reader, Setup, Skipped, Survey};
use mwu_runtime::{Error, Job, Message, Opt, Resources, Result, disk, message};
use serde::{Deserialize, Serialize};

pub use self::excerpt::Excerpt;
pub(crate) use self::excerpt::write_excerpt;
pub use self::recipe::Purpose;
use self::recipe::{Recipe, Target};
use crate::View;
use crate::store::file::Syncs;
use crate::store::folder::Writer;
use crate::store::manifest::{Manifest, Settings, ShardEntry, Snapshot};
use crate::store::model;

/// What to do if the path already holds an index.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Existing {
    #[default]
    Refuse,
    Replace,
    /// Add the documents to it, read as its own were. A file that it already holds is refused.
    Append,
}

/// How to build an index.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    pub read: ReadOptions,
    /// Keep `Bill` apart from `bill`.
    pub keep_case: bool,
    /// Keep only the first of equal sentences.
    pub dedupe: bool,
    pub existing: Existing,
}

/// What a build met in its inputs.
#[derive(Clone, Debug)]
pub struct BuildReport {
    pub survey: Survey,
    pub skipped: Skipped,
    /// Sentences that were dropped for repeating an earlier one.
    pub duplicates: u64,
    /// Whether the index keeps no lemmas although some of its text has them, because the rest has none.
    pub left_out_lemmas: bool,
}

/// Shards that follow one another, and what their parsers passed over.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Shards {
    entries: Vec<ShardEntry>,
    skipped: Skipped,
}

impl Shards {
    fn append(&mut self, next: Self) {
        self.entries.extend(next.entries);
        self.skipped += next.skipped;
    }
}

/// What reading the whole corpus left.
struct Built {
    shards: Shards,
    /// With what the first input decided.
    settings: Settings,
    survey: Survey,
    /// They wait for the last shards, which may still be on their way to the disk.
    syncs: Vec<Syncs>,
}

pub(crate) fn build(
    inputs: Vec<Input>,
    root: &Path,
    options: &BuildOptions,
    resources: &Resources,
    purpose: Purpose,
) -> Result<BuildReport> {
    let names: Vec<String> = inputs.iter().take(3).map(Input::name).collect();
    let writer = Writer::begin(root)?;
    let refuse = |problem: Message| Err(Error::Input(message!("{}: {}", root.display(), problem)));
    let old = match (options.existing, writer.has_index()) {
        (Existing::Refuse, true) => {
            return refuse(message!(
                "an index is already there; use {} to replace it, or {}",
                Opt::Force,
                Opt::Append
            ));
        }
        (Existing::Append, false) => {
            return refuse(message!("there is no index to append to; leave out {}", Opt::Append));
        }
        (Existing::Append, true) => Some(Snapshot { root: root.to_owned(), manifest: Manifest::read(root)? }),
        _ => None,
    };
    let mut reader = match &old {
        Some(old) => append::reader(old, inputs, options, resources)?,
        None => {
            let setup = Setup { needs: purpose.needs(), ..Setup::default() };
            Reader::with(inputs, options.read.clone(), setup, resources)?
        }
    };
    let had_lemmas = old.as_ref().is_some_and(|old| old.has_view(View::Lemmas));
    let mut manifest = old.map(|old| old.manifest).unwrap_or_else(|| {
        let BuildOptions { keep_case, dedupe, read: ReadOptions { lemmas, .. }, .. } = *options;
        Manifest {
            settings: Settings { keep_case, lemmas, dedupe, ..Settings::default() },
            ..Manifest::default()
        }
    });
    let (read, durable) = (reader.options().clone(), purpose == Purpose::Keeping);
    if durable {
        reader.take_fingerprints();
    }

    let mut target =
        Target { root: root.to_owned(), generation: writer.generation.clone(), durable, model: None };
    if let Some(model) = reader.own_model().filter(|_| manifest.model.is_none()) {
        let mut syncs = Syncs::new(durable);
        manifest.model = Some(model::write(model, target.create("model")?, &mut syncs)?);
        syncs.wait()?;
    }
    target.model.clone_from(&manifest.model);
    // On a cluster, the executors read, and each sets its own reader's memory aside.
    let reserved = if resources.cluster.is_some() { 0 } else { reader.reserve()? };
    let for_work = Resources { memory: resources.memory.saturating_sub(reserved), ..resources.clone() };
    let job = Job::new(&for_work, disk::parent(root))?;
    let build = if resources.cluster.is_some() { splits::build } else { local::build };
    let Built { shards: Shards { entries: shards, skipped }, settings, survey, syncs } =
        build(&job, reader, resources, &target, &manifest.settings, purpose)?;
    if shards.iter().all(|shard| shard.totals.tokens == 0) {
        return Err(Error::input(format!(
            "{}: the corpus is empty; give files that hold text",
            names.join(", ")
        )));
    }
    manifest.settings = settings;
    let old_shards = manifest.shards.len();
    manifest.shards.extend(shards);
    manifest.reading = Some(append::record(manifest.reading.take(), read, &survey));
    // Counts by lemma would be wrong without a sign if some of the text had only forms.
    if survey.without_lemmas.is_some() {
        manifest.shards.iter_mut().for_each(|shard| shard.others.clear());
    }

    let snapshot =
        |manifest: &Manifest| Arc::new(Snapshot { root: root.to_owned(), manifest: manifest.clone() });
    let mut duplicates = 0;
    if manifest.settings.dedupe {
        (manifest.shards, duplicates) =
            dedupe::remove_duplicates(&job, &snapshot(&manifest), old_shards, &target, purpose)?;
    }
    if old_shards > 0 {
        manifest.shards = merge::merge_last_shards(&job, &snapshot(&manifest), &target)?;
    }
    let whole = snapshot(&manifest);
    manifest.vocabulary = vocabulary::merge(&job, &whole, &target)?;
    syncs.into_iter().try_for_each(|mut syncs| syncs.wait())?;
    writer.commit(&manifest, durable)?;
    let left_out_lemmas = durable && (had_lemmas || survey.has_lemmas) && !whole.has_view(View::Lemmas);
    Ok(BuildReport { survey, skipped, duplicates, left_out_lemmas })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Index;

    /// One shard, named by the manifest 4,100 times, stands for a corpus that no test could read.
    #[test]
    fn totals_and_counts_pass_two_to_the_32() {
        const WORDS: u64 = 1 << 20;
        let (folder, resources) = (tempfile::tempdir().unwrap(), Resources::default());
        let root = folder.path().join("index");
        let text = std::io::Cursor::new("a ".repeat(WORDS as usize));
        let options = BuildOptions {
            read: ReadOptions { format: Some(mwu_corpus::Format::Tokens), ..Default::default() },
            ..Default::default()
        };
        let one_worker = Resources { threads: 1, ..resources.clone() };
        build(
            vec![Input::Stream("a".into(), Box::new(text))],
            &root,
            &options,
            &one_worker,
            Purpose::Queries,
        )
        .unwrap();
        let once = Manifest::read(&root).unwrap();

        for copies in [2049, 4100] {
            let shards = (0..copies).flat_map(|_| once.shards.clone()).collect();
            let snapshot =
                Arc::new(Snapshot { root: root.clone(), manifest: Manifest { shards, ..once.clone() } });
            let writer = Writer::begin(&root).unwrap();
            let target = Target {
                root: root.clone(),
                generation: writer.generation.clone(),
                durable: false,
                model: None,
            };
            let job = Job::new(&resources, folder.path()).unwrap();
            let vocabulary = vocabulary::merge(&job, &snapshot, &target).unwrap();
            writer.commit(&Manifest { vocabulary, ..snapshot.manifest.clone() }, false).unwrap();

            let index = Index::open(&root, &resources).unwrap();
            assert_eq!(index.snapshot().totals().tokens, copies * WORDS);
            let queries = ["a", "a a", "a _ a"].map(|query| index.parse_query(query, false).unwrap());
            assert_eq!(index.count(&queries).unwrap(), [0, 1, 2].map(|less| copies * (WORDS - less)));
            let mut frequencies = Vec::new();
            index.snapshot().for_each_frequency(|_, count| frequencies.push(count)).unwrap();
            assert_eq!(frequencies, [copies * WORDS]);
        }
    }
}
