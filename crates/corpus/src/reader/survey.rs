//! What the inputs turned out to be.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::block::Origin;
use crate::{Format, Language, MetadataUse};

/// How many files of one kind are named.
const NAMED: usize = 5;

/// A number of files and folders, and the names of the first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Named {
    pub count: u64,
    pub names: Vec<String>,
}

impl Named {
    pub(super) fn push(&mut self, name: String) {
        self.add(Self { count: 1, names: vec![name] });
    }

    /// Keeps the names that sort first, for those that come in no fixed order.
    pub(crate) fn insert(&mut self, name: String) {
        self.merge(Self { count: 1, names: vec![name] });
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.names.extend(other.names);
        self.names.sort();
        self.names.truncate(NAMED);
    }

    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.names.extend(other.names.into_iter().take(NAMED - self.names.len()));
    }
}

/// What the inputs turned out to be.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// The number of files that were taken for each format.
    pub formats: BTreeMap<String, u64>,
    /// The same formats, without what had to be found out about each file.
    pub kinds: BTreeSet<Format>,
    /// The language of the corpus, as it was named or told.
    pub language: Language,
    /// The next commonest language of the sample from which that was told, with its percentage, if that is a tenth or more.
    pub second_language: Option<(Language, usize)>,
    /// The name of the model, if an input needed one.
    pub model: Option<String>,
    /// Whether a tagger gave tags to any input, and whether lemmas.
    pub got_tags: bool,
    pub got_lemmas: bool,
    /// Whether any input reached the sink without tags.
    pub is_untagged: bool,
    /// Whether any input has lemmas.
    pub has_lemmas: bool,
    /// The first input that has none.
    pub without_lemmas: Option<String>,
    /// What is no part of the corpus.
    pub skipped: Named,
    /// What was reached again, by the same name or another, and read only the first time.
    pub repeated: Named,
    /// Documents that were passed over for an error, wholly or in part.
    pub unreadable: Named,
    /// Pages and tables that are sound, but hold no running text.
    pub empty: Named,
    pub metadata: MetadataUse,
    /// Whether a user dictionary was given, but no input was raw Chinese.
    pub ignored_dictionary: bool,
}

impl Survey {
    pub(super) fn count(&mut self, origin: &Origin) {
        *self.formats.entry(origin.describe()).or_default() += 1;
        self.kinds.insert(origin.dialect.format());
        self.model = self.model.take().or_else(|| origin.model());
        self.got_tags |= origin.gets_tags();
        self.got_lemmas |= origin.gets_lemmas();
        self.is_untagged |= !origin.is_tagged;
        if origin.has_lemmas() {
            self.has_lemmas = true;
        } else {
            self.without_lemmas.get_or_insert_with(|| origin.name.clone());
        }
    }

    /// Adds what the reader of another split found.
    pub fn add(&mut self, other: Self) {
        other
            .formats
            .into_iter()
            .for_each(|(format, files)| *self.formats.entry(format).or_default() += files);
        self.kinds.extend(other.kinds);
        self.model = self.model.take().or(other.model);
        self.got_tags |= other.got_tags;
        self.got_lemmas |= other.got_lemmas;
        self.is_untagged |= other.is_untagged;
        self.has_lemmas |= other.has_lemmas;
        self.without_lemmas = self.without_lemmas.take().or(other.without_lemmas);
        self.skipped.add(other.skipped);
        self.repeated.add(other.repeated);
        self.unreadable.merge(other.unreadable);
        self.empty.merge(other.empty);
        self.metadata.add(&other.metadata);
        self.ignored_dictionary &= other.ignored_dictionary;
    }
}
