//! One field of the documents, a shard at a time.

use std::ops::Range;

use mwu_runtime::{Error, Opt, Result, message};
use serde::{Deserialize, Serialize};

use super::column::Strings;
use super::documents::name_and_folder;
use super::fields::Fields;
use super::file::Access;
use super::manifest::Snapshot;

/// The numbers of two values that every shard has: none, and that of the document that an earlier shard started.
const MISSING: u32 = 0;
const INHERITED: u32 = 1;
const FIRST_OWN: u32 = 2;

/// A field that some document has, made by [`Snapshot::field`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DocumentField {
    Name,
    Folder,
    /// One that the corpus or the user's table gave.
    Given(String),
}

impl DocumentField {
    pub fn name(&self) -> &str {
        match self {
            Self::Name => "document",
            Self::Folder => "folder",
            Self::Given(name) => name,
        }
    }

    /// Its value in an entry of a shard's list of documents.
    fn in_entry<'a>(&self, entry: &'a str) -> &'a str {
        let (name, folder) = name_and_folder(entry);
        if *self == Self::Name { name } else { folder }
    }
}

/// The documents of one shard, each with the number of its value. It holds 8 bytes for each, and no text. The first
/// is the one that is under way when the shard starts.
pub struct ShardValues<'a> {
    snapshot: &'a Snapshot,
    shard: usize,
    field: &'a DocumentField,
    /// Where each starts, and the end of the shard.
    bounds: Vec<u32>,
    numbers: Vec<u32>,
    len: usize,
}

impl ShardValues<'_> {
    /// How many numbers there are. Several may stand for the same value.
    pub fn numbers(&self) -> usize {
        self.len
    }

    /// The positions and the number of each document.
    pub(crate) fn documents(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let positions = self.bounds.windows(2).map(|bounds| bounds[0] as usize..bounds[1] as usize);
        positions.zip(self.numbers.iter().map(|&number| number as usize))
    }

    /// The number of the document that holds `position`.
    pub(crate) fn at(&self, position: usize) -> usize {
        let starts = &self.bounds[1..self.numbers.len()];
        self.numbers[starts.partition_point(|&start| start as usize <= position)] as usize
    }

    /// Calls `each` with every number in turn, and its value. That is empty where a document lacks the field.
    pub fn for_each(&self, mut each: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
        let (snapshot, entry) = (self.snapshot, &self.snapshot.manifest.shards[self.shard]);
        each(MISSING as usize, "")?;
        each(INHERITED as usize, &snapshot.value_under_way(self.shard, 0, self.field)?)?;
        let own = (FIRST_OWN as usize..self.len).zip(0..);
        if let (DocumentField::Given(name), Some(file)) = (self.field, &entry.fields) {
            let file = snapshot.open(file, Access::Read)?;
            let fields = Fields::new(&file);
            let first = fields.ids_of(name)?.start;
            return own.into_iter().try_for_each(|(number, at)| each(number, &fields.pair(first + at)?.1));
        }
        let file = snapshot.open(&entry.documents, Access::Read)?;
        let entries = Strings::of(&file);
        own.into_iter().try_for_each(|(number, at)| each(number, self.field.in_entry(&entries.text(at)?)))
    }
}

impl Snapshot {
    /// The field of this name, in any letter case. The error lists those that there are, and `option` is the one that
    /// named it. A given field hides `document` or `folder`.
    pub fn field(&self, name: &str, option: Opt) -> Result<DocumentField> {
        let own = [DocumentField::Name, DocumentField::Folder];
        for file in self.manifest.shards.iter().flat_map(|shard| &shard.fields) {
            if !Fields::new(&self.open(file, Access::Read)?).ids_of(name)?.is_empty() {
                return Ok(DocumentField::Given(name.into()));
            }
        }
        if let Some(field) = own.iter().find(|field| field.name() == name) {
            return Ok(field.clone());
        }
        let given = self.field_values()?.into_iter().map(|field| DocumentField::Given(field.name));
        let all: Vec<_> = given.chain(own).collect();
        if let Some(field) = all.iter().find(|field| field.name().to_lowercase() == name.to_lowercase()) {
            return Ok(field.clone());
        }
        let names = all.iter().map(DocumentField::name).collect::<Vec<_>>().join(", ");
        let problem = message!("no document has the field {name:?}; for {}, there are {names}", option);
        Err(Error::Input(match all.len() {
            2 => message!("{}, and a build with {} adds more", problem, Opt::Metadata),
            _ => problem,
        }))
    }

    /// The values of `field` in one shard. Where a document has the field twice, the first counts.
    pub fn shard_values<'a>(&'a self, shard: usize, field: &'a DocumentField) -> Result<ShardValues<'a>> {
        let (entry, starts) = (&self.manifest.shards[shard], self.document_starts(shard)?);
        let (mut numbers, mut own) = (vec![INHERITED], 0);
        match (field, &entry.fields) {
            (DocumentField::Given(_), None) => numbers.resize(starts.len() + 1, MISSING),
            (DocumentField::Given(name), Some(file)) => {
                let file = self.open(file, Access::Read)?;
                let fields = Fields::new(&file);
                let ids = fields.ids_of(name)?;
                for document in 0..starts.len() {
                    let id = fields.first_among(document, &ids)?;
                    numbers.push(id.map_or(MISSING, |id| FIRST_OWN + (id - ids.start) as u32));
                }
                own = ids.len();
            }
            _ => {
                own = starts.len();
                numbers.extend((FIRST_OWN..).take(own));
            }
        }
        let bounds = [0].into_iter().chain(starts).chain([entry.positions]).collect();
        Ok(ShardValues { snapshot: self, shard, field, bounds, numbers, len: FIRST_OWN as usize + own })
    }

    /// The value of the document that is under way once `started` of a shard's have started. It may be empty.
    pub(crate) fn value_under_way(
        &self,
        shard: usize,
        started: usize,
        field: &DocumentField,
    ) -> Result<String> {
        for (number, entry) in self.manifest.shards[..=shard].iter().enumerate().rev() {
            let file = self.open(&entry.documents, Access::Read)?;
            let entries = Strings::of(&file);
            let Some(last) = (if number == shard { started } else { entries.len() }).checked_sub(1) else {
                continue;
            };
            let DocumentField::Given(name) = field else {
                return Ok(field.in_entry(&entries.text(last)?).into());
            };
            let Some(file) = &entry.fields else { break };
            let pairs = Fields::new(&self.open(file, Access::Read)?).of_document(last)?;
            return Ok(pairs.into_iter().find(|(known, _)| known == name).unwrap_or_default().1);
        }
        Ok(String::new())
    }
}
