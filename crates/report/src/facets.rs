//! The fields across which the page plots each unit.

use mwu_evidence::Facet;
use mwu_index_core::{DocumentField, FieldValues, Index, is_number_or_date};
use mwu_runtime::{Error, Opt, Result, message};

use crate::ReportOptions;

/// The most fields that are plotted.
pub(crate) const MAX_FACETS: usize = 4;

/// A field that only names each document, as a title or an address does, tells nothing and may be private.
fn groups_or_orders(field: &FieldValues) -> bool {
    let values = field.values.as_deref().unwrap_or_default();
    2 * values.len() as u64 <= field.documents || values.iter().all(|(value, _)| is_number_or_date(value))
}

/// Those that the options name, or else those with the fewest values above one.
pub(crate) fn choose(index: &Index, options: &ReportOptions) -> Result<Vec<Facet>> {
    let (snapshot, keep_punctuation) = (index.snapshot(), options.extract.keep_punctuation);
    let named = |name: &String| {
        Facet::new(index, snapshot.field(name, Opt::By)?, keep_punctuation)?.ok_or_else(|| {
            Error::Usage(message!(
                "{name} has more than the {} values that a page plots; leave it out of {}, and use `count`",
                Facet::MAX_VALUES,
                Opt::By
            ))
        })
    };
    if !options.by.is_empty() {
        return options.by.iter().map(named).collect();
    }
    let telling = snapshot.field_values()?.into_iter().filter(groups_or_orders);
    let mut given: Vec<_> = telling.filter_map(|field| Some((field.values?.len(), field.name))).collect();
    given.retain(|(values, _)| (2..=Facet::MAX_VALUES).contains(values));
    given.sort();
    let mut facets = Vec::new();
    for field in [DocumentField::Folder]
        .into_iter()
        .chain(given.into_iter().map(|(_, name)| DocumentField::Given(name)))
    {
        if facets.len() < MAX_FACETS {
            facets.extend(Facet::new(index, field, keep_punctuation)?.filter(|facet| facet.values.len() > 1));
        }
    }
    Ok(facets)
}
