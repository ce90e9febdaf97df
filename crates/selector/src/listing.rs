//! Which of a method's units are listed, and in what order.

use std::ops::RangeInclusive;
use std::sync::Arc;

use mwu_expression::{Knowledge, Roles};
use mwu_grammar::{Matcher, Pattern, WordClasses};
use mwu_index_core::{Snapshot, TagId, WordId};
use mwu_runtime::{Error, Opt, Result, message};
use serde::{Deserialize, Serialize};

use crate::ExtractOptions;
use crate::shapes::{Kind, Shapes};

#[derive(Serialize, Deserialize)]
pub(crate) struct Listing {
    pub snapshot: Arc<Snapshot>,
    /// The cell to sort by before the score, counted from the one after `tags`, among those that the method writes.
    pub sort_cell: Option<usize>,
    pub roles: Roles,
    /// With the number of tags that it was bound to.
    pattern: Option<(Matcher, usize)>,
    kinds: Vec<Kind>,
    pub lengths: RangeInclusive<usize>,
}

impl Listing {
    pub fn new(snapshot: &Arc<Snapshot>, classes: &WordClasses, options: &ExtractOptions) -> Result<Self> {
        let tagset = snapshot.tagset()?;
        let tags: Vec<&str> = tagset.iter().map(|(_, name)| name).collect();
        let pattern = options.pattern.as_deref().map(|text| Pattern::parse(text)?.bind(&tags, classes));
        let roles = Roles::new(snapshot, classes)?;
        let needs_classes =
            roles.knowledge != Knowledge::Tags && options.kinds.iter().any(|&kind| kind != Kind::Frame);
        let listing = Self {
            snapshot: snapshot.clone(),
            sort_cell: options
                .sort_column()?
                .map(|column| options.columns()[2..column].iter().filter(|&&name| name != "lexicon").count()),
            roles,
            pattern: pattern.transpose()?.map(|matcher| (matcher, tags.len())),
            kinds: options.kinds.clone(),
            lengths: options.min_length.unwrap_or(0)..=options.max_length.unwrap_or(usize::MAX),
        };
        if needs_classes { Err(listing.lacks_classes(Opt::Kind)) } else { Ok(listing) }
    }

    /// The refusal of an option that needs word classes.
    pub fn lacks_classes(&self, option: Opt) -> Error {
        Error::usage(match self.snapshot.is_tagged() {
            true => message!(
                "{} needs word classes, and the corpus's tags are unknown; give {}",
                option,
                Opt::Tagset
            ),
            false => message!(
                "{} needs a tagged corpus; name its language with {}, tag it, or leave the option out",
                option,
                Opt::Language
            ),
        })
    }

    /// `particle` is the place of a word that the unit's occurrences show to be a verb particle.
    pub fn admits(
        &self,
        words: &[WordId],
        tags: &[TagId],
        kind: Option<Kind>,
        particle: Option<usize>,
    ) -> bool {
        let length = words.iter().filter(|&&word| word != WordId::NONE).count();
        let fits = |(pattern, count): &(Matcher, usize)| {
            let is_particle = |at: usize| particle == Some(at) || self.roles.is_untagged_particle(words[at]);
            let place = |(at, tag): (usize, &TagId)| {
                Some(usize::from(tag.0).checked_sub(1)? + count * usize::from(is_particle(at)))
            };
            pattern.matches(tags.iter().enumerate().map(place))
        };
        self.lengths.contains(&length)
            && self.pattern.as_ref().is_none_or(fits)
            && (self.kinds.is_empty() || kind.is_some_and(|kind| self.kinds.contains(&kind)))
    }

    pub fn filter(&self) -> Filter<'_> {
        Filter { listing: self, shapes: Shapes::new(self.roles.family) }
    }
}

pub(crate) struct Filter<'a> {
    listing: &'a Listing,
    shapes: Shapes,
}

impl Filter<'_> {
    /// For a unit of which only the words and the tags are known.
    pub fn passes(&mut self, words: &[WordId], tags: &[TagId]) -> bool {
        let Listing { roles, kinds, .. } = self.listing;
        let kind = (!kinds.is_empty()).then(|| self.shapes.kind(roles, words, tags)).flatten();
        self.listing.admits(words, tags, kind, None)
    }
}
