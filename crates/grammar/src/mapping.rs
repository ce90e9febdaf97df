//! From a tag to its classes, by the rules of a mapping file.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::Classes;
use crate::glob::{Glob, normalised};

/// One line of a mapping file.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub tags: Glob,
    pub classes: Classes,
    /// Whether a tag also has the classes of its stem. The glob then fixes a byte or more, so stems shrink.
    pub inherits: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Mapping {
    exact: BTreeMap<String, Classes>,
    /// The most specific first.
    globs: Vec<Rule>,
    /// Set when two rules differ only in letter case. Otherwise all is held in lower case.
    keeps_case: bool,
}

impl Mapping {
    /// Rules for the same tags add up.
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut spellings = BTreeMap::new();
        let keeps_case = rules
            .iter()
            .any(|rule| *spellings.entry(rule.tags.normalised(false)).or_insert(&rule.tags) != &rule.tags);
        let mut mapping = Self { keeps_case, ..Self::default() };
        for mut rule in rules {
            rule.tags = rule.tags.normalised(keeps_case);
            if let Some(tag) = rule.tags.as_literal() {
                *mapping.exact.entry(tag.to_owned()).or_default() |= rule.classes;
            } else if let Some(twin) = mapping.globs.iter_mut().find(|twin| twin.tags == rule.tags) {
                twin.classes |= rule.classes;
                twin.inherits |= rule.inherits;
            } else {
                mapping.globs.push(rule);
            }
        }
        mapping.globs.sort_by_key(|rule| Reverse(rule.tags.fixed_len()));
        mapping
    }

    /// Empty for a tag that the rules do not cover.
    pub fn of(&self, tag: &str) -> Classes {
        let tag = normalised(tag, self.keeps_case);
        let (mut tag, mut classes) = (tag.as_str(), Classes::EMPTY);
        while !tag.is_empty() {
            if let Some(&exact) = self.exact.get(tag) {
                return classes | exact;
            }
            let Some((rule, stem)) = self.globs.iter().find_map(|rule| Some((rule, rule.tags.stem(tag)?)))
            else {
                break;
            };
            classes |= rule.classes;
            if !rule.inherits {
                return classes;
            }
            tag = stem;
        }
        Classes::EMPTY
    }
}
