//! Conditions that have been checked against an index, and the documents that meet them.

use std::collections::BTreeSet;

use mwu_corpus::Normaliser;
use mwu_runtime::{Error, Opt, Result, message};
use serde::{Deserialize, Serialize};

use super::condition::Operator;
use super::point::Point;
use super::{Condition, natural_key};
use crate::{DocumentField, Snapshot};

/// How many of a field's values an error lists.
const LISTED: usize = 30;

/// A value that a condition names.
#[derive(Clone, Serialize, Deserialize)]
struct Named {
    text: String,
    /// Whether a document has it just as it was typed. If none does, it stands for those that it resembles.
    is_exact: bool,
    plain: String,
    point: Option<Point>,
}

/// A value without the differences of letter case, quotes and separators that typing makes.
fn plain(value: &str) -> String {
    let value = Normaliser::new(false).normalise(value.trim_matches(['"', '\''])).replace('\\', "/");
    value.trim_start_matches("./").trim_end_matches('/').into()
}

impl Named {
    fn new(text: &str) -> Self {
        Self { text: text.into(), is_exact: text.is_empty(), plain: plain(text), point: Point::parse(text) }
    }

    fn matches(&self, value: &str, field: &DocumentField) -> bool {
        if self.is_exact {
            return value == self.text;
        }
        let own = plain(value);
        let is_end = |path: &str| {
            path.strip_suffix(&self.plain).is_some_and(|start| start.ends_with('/') || start.is_empty())
        };
        match field {
            DocumentField::Name => {
                is_end(&own)
                    || own.match_indices('.').any(|(dot, _)| !own[dot..].contains('/') && is_end(&own[..dot]))
            }
            DocumentField::Folder => is_end(&own),
            DocumentField::Given(_) => {
                own == self.plain
                    || self
                        .point
                        .as_ref()
                        .zip(Point::parse(value))
                        .is_some_and(|(typed, own)| typed.holds(&own))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Holds,
    Fails,
    /// The value has digits, but is no number or date.
    Unclear,
}

#[derive(Clone, Serialize, Deserialize)]
struct Rule {
    field: DocumentField,
    operator: Operator,
    /// A comparison has one, with a point.
    values: Vec<Named>,
}

impl Rule {
    fn new(snapshot: &Snapshot, condition: &Condition, option: Opt) -> Result<Self> {
        let (field, operator) = (snapshot.field(&condition.field, option)?, condition.operator);
        let mut whole = Named::new(&condition.value);
        if operator.compares() {
            return Ok(Self { field, operator, values: vec![whole] });
        }
        let mut values: Vec<_> = condition.value.split('|').map(|text| Named::new(text.trim())).collect();
        for_each_value(snapshot, &field, |value| {
            values.iter_mut().chain([&mut whole]).for_each(|named| named.is_exact |= named.text == value)
        })?;
        if whole.is_exact {
            values = vec![whole];
        }
        let mut unknown: Vec<_> = values.iter().filter(|named| !named.is_exact).collect();
        if !unknown.is_empty() {
            for_each_value(snapshot, &field, |value| unknown.retain(|named| !named.matches(value, &field)))?;
        }
        match unknown.first() {
            None => Ok(Self { field, operator, values }),
            Some(Named { text, .. }) => Err(Error::Input(message!(
                "no document has the {} {text:?}; for {}, there are {}",
                field.name(),
                option,
                first_values(snapshot, &field)?
            ))),
        }
    }

    fn judge(&self, value: &str) -> Verdict {
        let holds = if self.operator.compares() {
            match Point::parse(value).zip(self.values[0].point.as_ref()) {
                Some((own, bound)) => self.operator.accepts(own.compare(bound)),
                None if value.contains(|c: char| c.is_ascii_digit()) => return Verdict::Unclear,
                None => false,
            }
        } else {
            self.values.iter().any(|named| named.matches(value, &self.field))
                == (self.operator == Operator::Is)
        };
        if holds { Verdict::Holds } else { Verdict::Fails }
    }
}

/// Calls `each` with every value of a field, once or more.
fn for_each_value(snapshot: &Snapshot, field: &DocumentField, mut each: impl FnMut(&str)) -> Result<()> {
    (0..snapshot.manifest.shards.len()).try_for_each(|shard| {
        snapshot.shard_values(shard, field)?.for_each(|_, value| {
            if !value.is_empty() {
                each(value);
            }
            Ok(())
        })
    })
}

fn first_values(snapshot: &Snapshot, field: &DocumentField) -> Result<String> {
    let (mut first, mut has_more) = (BTreeSet::new(), false);
    for_each_value(snapshot, field, |value| {
        first.insert((natural_key(value), value.to_owned()));
        has_more |= first.len() > LISTED && first.pop_last().is_some();
    })?;
    let listed = first.iter().map(|(_, value)| format!("{value:?}"));
    Ok(listed.chain(has_more.then(|| "and more".into())).collect::<Vec<_>>().join(", "))
}

/// Conditions that must all hold. It has no part that grows with the corpus.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Filter(Vec<Rule>);

impl Filter {
    /// With these conditions too. Fails if one names a field or a value that no document has.
    pub fn and(mut self, snapshot: &Snapshot, conditions: &[Condition], option: Opt) -> Result<Self> {
        for condition in conditions {
            self.0.push(Rule::new(snapshot, condition, option)?);
        }
        Ok(self)
    }

    /// Whether each of a shard's documents passes, first the one that is under way when it starts.
    pub fn documents(&self, snapshot: &Snapshot, shard: usize) -> Result<Vec<bool>> {
        let mut passes = vec![true; snapshot.document_starts(shard)?.len() + 1];
        // Nothing is under way when the corpus starts.
        passes[0] = shard > 0;
        let mut doubts = Vec::new();
        for rule in &self.0 {
            let (values, mut verdicts) = (snapshot.shard_values(shard, &rule.field)?, Vec::new());
            values.for_each(|_, value| {
                verdicts.push(rule.judge(value));
                Ok(())
            })?;
            for (passes, (_, number)) in passes.iter_mut().zip(values.documents()) {
                *passes &= verdicts[number] != Verdict::Fails;
            }
            doubts.extend(verdicts.contains(&Verdict::Unclear).then_some((rule, verdicts)));
        }
        // A value that cannot be compared matters only if no other condition leaves its document out.
        for (rule, verdicts) in doubts {
            let values = snapshot.shard_values(shard, &rule.field)?;
            let is_in_doubt = |&(passes, (_, number)): &(&bool, (_, usize))| {
                *passes && verdicts[number] == Verdict::Unclear
            };
            if let Some(started) = passes.iter().zip(values.documents()).position(|found| is_in_doubt(&found))
            {
                let [name, value] = [&DocumentField::Name, &rule.field]
                    .map(|field| snapshot.value_under_way(shard, started, field));
                let (field, name, value) = (rule.field.name(), name?, value?);
                return Err(Error::input(format!(
                    "{name}: its {field} is {value:?}, which is no sure number, nor a date such as 1999-12-31; \
                     correct it and build again, or add the condition \"{field}!={value}\""
                )));
            }
        }
        Ok(passes)
    }
}
