//! Which tags of a corpus pass the test of one slot.

use mwu_runtime::{Error, Opt, Result, message};

use super::{Test, presets};
use crate::glob::{Glob, normalised};
use crate::{Classes, WordClasses};

pub(super) struct Tags<'a> {
    /// Every tag, and then every tag again, on a particle.
    tags: Vec<&'a str>,
    /// `None` if the tagset is unknown.
    classes: Option<Vec<Classes>>,
}

impl<'a> Tags<'a> {
    pub fn new(tags: &'a [&'a str], classes: &WordClasses) -> Result<Self> {
        if tags.iter().all(|tag| tag.is_empty()) {
            return Err(Error::usage(message!(
                "{} needs tags, and the corpus has none; tag it first, or leave {} out",
                Opt::Pattern,
                Opt::Pattern
            )));
        }
        let plain = tags.iter().map(|tag| classes.of(tag));
        let on_particle =
            |classes: Classes| match classes.intersects(Classes::ADP | Classes::ADV | Classes::PART) {
                true => classes | Classes::PRT,
                false => classes,
            };
        let classes = classes.name().map(|_| plain.clone().chain(plain.map(on_particle)).collect());
        Ok(Self { tags: tags.repeat(2), classes })
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    /// A verdict for each tag, and a last one for a gap.
    pub fn passing(&self, test: &Test) -> Result<Vec<bool>> {
        match test {
            Test::Gap => Ok((0..=self.tags.len()).map(|index| index == self.tags.len()).collect()),
            Test::Class(class) => self.of_class(*class),
            Test::Tag { glob, written } => self.named(glob, written),
            Test::Not(test) => Ok(self.passing(test)?.into_iter().map(|passes| !passes).collect()),
            Test::Any(tests) => self.combined(tests, false, |a, b| a || b),
            Test::All(tests) => self.combined(tests, true, |a, b| a && b),
        }
    }

    fn combined(&self, tests: &[Test], neutral: bool, join: fn(bool, bool) -> bool) -> Result<Vec<bool>> {
        tests.iter().try_fold(vec![neutral; self.tags.len() + 1], |so_far, test| {
            Ok(so_far.into_iter().zip(self.passing(test)?).map(|(a, b)| join(a, b)).collect())
        })
    }

    fn of_class(&self, class: Classes) -> Result<Vec<bool>> {
        let classes = self.classes.as_ref().ok_or_else(|| {
            Error::usage(message!(
                "{} uses the class {class}, but the corpus's tagset is unknown; \
                 give its name or a mapping file with {}, or write tags as /TAG",
                Opt::Pattern,
                Opt::Tagset
            ))
        })?;
        let wanted = if class == Classes::NOUN { Classes::NOMINAL } else { class };
        Ok(classes.iter().map(|classes| classes.intersects(wanted)).chain([false]).collect())
    }

    /// Letter case counts only if some tag matches as written.
    fn named(&self, glob: &Glob, written: &str) -> Result<Vec<bool>> {
        let matching = |keep_case| {
            let glob = glob.normalised(keep_case);
            let passes = |tag: &&str| !tag.is_empty() && glob.stem(&normalised(tag, keep_case)).is_some();
            let verdicts: Vec<_> = self.tags.iter().map(passes).chain([false]).collect();
            verdicts.contains(&true).then_some(verdicts)
        };
        matching(true).or_else(|| matching(false)).ok_or_else(|| {
            Error::usage(message!(
                "{}: `{written}` is no tag of the corpus; use a tag that {} lists, \
                 or, without a slash, a class ({}) or a preset ({})",
                Opt::Pattern,
                Opt::TagList,
                Classes::all_names(),
                crate::listed(presets().map(|(name, _)| name))
            ))
        })
    }
}
