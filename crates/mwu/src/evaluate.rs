//! Scores a list against a gold list.

use std::path::{Path, PathBuf};

use mwu_corpus::{Folding, Normaliser};
use mwu_lists::{Lists, Occurs};
use mwu_runtime::{Opt, message};
use mwu_values::counted;

use crate::{Encoding, Entry, Error, Evaluation, Index, ListReader, Message, Resources, Result};

/// How to compare a list with the gold.
#[derive(Clone, Debug)]
pub struct EvaluateOptions {
    /// The depths to score, besides the whole list.
    pub at: Vec<u64>,
    /// A list of units to leave out of both sides.
    pub exclude: Option<PathBuf>,
    /// With an index, recall covers only the gold units that occur there this often.
    pub min_freq: u64,
    /// Whether those occurrences may hold punctuation.
    pub keep_punctuation: bool,
    /// Keep upper and lower case apart.
    pub keep_case: bool,
    /// The encoding of the lists.
    pub encoding: Encoding,
    /// The encoding of the gold, if it has another.
    pub gold_encoding: Option<Encoding>,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self {
            at: vec![100, 1000, 5000],
            exclude: None,
            min_freq: 2,
            keep_punctuation: false,
            keep_case: false,
            encoding: Encoding::default(),
            gold_encoding: None,
        }
    }
}

/// The result of [`evaluate`].
#[derive(Clone, Debug)]
pub struct Evaluated {
    /// Precision and recall, by depth and by group.
    pub scores: Evaluation,
    /// What a user should know about them.
    pub notes: Vec<Message>,
}

/// Scores the ranked list in one file against the gold list in another. One of them may be `-`, for standard input.
///
/// It sorts both on disk, in the current folder unless `resources` names another, and holds 32 bytes for each gold
/// entry. With an `index`, it also counts each gold entry there.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// # let (list, gold) = (folder.path().join("list"), folder.path().join("gold"));
/// # let resources = mwu::Resources { temp_dir: Some(folder.path().into()), ..Default::default() };
/// std::fs::write(&list, "wind farm\nof the\n").unwrap();
/// std::fs::write(&gold, "Wind Farm\n").unwrap();
/// let whole = *mwu::evaluate(&list, &gold, None, &Default::default(), &resources)?.scores.cutoffs.last().unwrap();
/// assert_eq!((whole.precision(), whole.recall()), (0.5, 1.0));
/// # Ok::<(), mwu::Error>(())
/// ```
pub fn evaluate(
    list: &Path,
    gold: &Path,
    index: Option<&Index>,
    options: &EvaluateOptions,
    resources: &Resources,
) -> Result<Evaluated> {
    let EvaluateOptions { encoding, keep_case, .. } = *options;
    if [list, gold]
        .into_iter()
        .chain(options.exclude.as_deref())
        .filter(|&path| path == Path::new("-"))
        .count()
        > 1
    {
        return Err(Error::usage("only one list can be standard input; name a file for the others"));
    }
    let lists = Lists {
        gold: ListReader::open(
            gold,
            options.gold_encoding.map_or(encoding, |own| own.chosen_by(Opt::GoldEncoding)),
        )?,
        exclude: options.exclude.as_ref().map(|path| ListReader::open(path, encoding)).transpose()?,
        ranked: ListReader::open(list, encoding)?,
    };
    let mut occurs = index.map(|index| |entries: &[Entry]| occur(entries, gold, index, options));
    let occurs = occurs.as_mut().map(|occurs| occurs as Occurs);
    let folding = index.map_or(Folding::RAW_TEXT, |index| index.core.snapshot().folding());
    let normaliser = Normaliser::new(keep_case).folding(folding);
    let scores = mwu_lists::evaluate(lists, occurs, &options.at, normaliser, resources)?;
    let mut notes = Vec::new();
    if let Some(short) = scores.cutoffs.iter().find(|cutoff| cutoff.depth > Some(cutoff.tally.units)) {
        let units = counted(short.tally.units, "distinct unit");
        notes.push(message!(
            "The list has {units}. Precision at a greater depth counts the missing ones as wrong."
        ));
    }
    if scores.cutoffs.iter().all(|cutoff| cutoff.gold == 0) {
        notes.push(message!(
            "No gold unit is left after {} and {}, so recall is not defined.",
            Opt::Index,
            Opt::Exclude
        ));
    }
    Ok(Evaluated { scores, notes })
}

/// Whether each entry occurs often enough to count towards recall.
fn occur(entries: &[Entry], gold: &Path, index: &Index, options: &EvaluateOptions) -> Result<Vec<bool>> {
    let parse = |entry: &Entry| {
        index.core.parse_words(&entry.unit.to_query(), options.keep_punctuation).map_err(
            |error| match error {
                Error::Usage(problem) => {
                    Error::Input(message!("{}: {}; write a unit a line", gold.display(), problem))
                }
                other => other,
            },
        )
    };
    let queries: Vec<_> = entries.iter().map(parse).collect::<Result<_>>()?;
    Ok(index.count_all(&queries)?.into_iter().map(|count| count >= options.min_freq).collect())
}
