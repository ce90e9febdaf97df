//! Which of a method's units are listed, and in what order.

use std::ops::RangeInclusive;
use std::sync::Arc;

use mwu_grammar::{Matcher, Pattern, WordClasses};
use mwu_index_core::{Snapshot, TagId, WordId};
use mwu_runtime::{Error, Opt, Result, message};
use serde::{Deserialize, Serialize};

use crate::ExtractOptions;
use crate::syntax::{Kind, Knowledge, Roles, Shapes};

#[derive(Serialize, Deserialize)]
pub(crate) struct Listing {
    pub snapshot: Arc<Snapshot>,
    /// The cell to sort by before the score, counted from the one after `tags`, among those that the method writes.
    pub sort_cell: Option<usize>,
    pattern: Option<Matcher>,
    kinds: Option<(Vec<Kind>, Roles)>,
    pub lengths: RangeInclusive<usize>,
}

impl Listing {
    pub fn new(snapshot: &Arc<Snapshot>, classes: &WordClasses, options: &ExtractOptions) -> Result<Self> {
        let tagset = snapshot.tagset()?;
        let tags: Vec<&str> = tagset.iter().map(|(_, name)| name).collect();
        let pattern = options.pattern.as_deref().map(|text| Pattern::parse(text)?.bind(&tags, classes));
        let roles = (!options.kinds.is_empty()).then(|| Roles::new(snapshot, classes)).transpose()?;
        if roles.as_ref().is_some_and(|roles| roles.knowledge != Knowledge::Tags)
            && options.kinds != [Kind::Frame]
        {
            return Err(Error::usage(match snapshot.is_tagged() {
                true => message!(
                    "{} needs word classes, and the corpus's tags are unknown; give {}",
                    Opt::Kind,
                    Opt::Tagset
                ),
                false => message!("{} needs a tagged corpus; tag it, or leave the option out", Opt::Kind),
            }));
        }
        Ok(Self {
            snapshot: snapshot.clone(),
            sort_cell: options
                .sort_column()?
                .map(|column| options.columns()[2..column].iter().filter(|&&name| name != "lexicon").count()),
            pattern: pattern.transpose()?,
            kinds: roles.map(|roles| (options.kinds.clone(), roles)),
            lengths: options.min_length.unwrap_or(0)..=options.max_length.unwrap_or(usize::MAX),
        })
    }

    pub fn filter(&self) -> Filter<'_> {
        Filter { listing: self, shapes: Shapes::new() }
    }
}

pub(crate) struct Filter<'a> {
    listing: &'a Listing,
    shapes: Shapes,
}

impl Filter<'_> {
    pub fn passes(&mut self, words: &[WordId], tags: &[TagId]) -> bool {
        let length = words.iter().filter(|&&word| word != WordId::NONE).count();
        let place = |tag: &TagId| usize::from(tag.0).checked_sub(1);
        let mut kind = |roles: &Roles| self.shapes.kind(roles, words, tags);
        self.listing.lengths.contains(&length)
            && self.listing.pattern.as_ref().is_none_or(|pattern| pattern.matches(tags.iter().map(place)))
            && (self.listing.kinds.as_ref())
                .is_none_or(|(wanted, roles)| kind(roles).is_some_and(|kind| wanted.contains(&kind)))
    }
}
