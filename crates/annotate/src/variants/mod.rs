//! Finds the units of a list in any inflection, and verbal ones across the words that split them.
//!
//! Each word of the list is a key. A token has its form for one, and also its lemma or its slot. This file turns the
//! list into paths of keys, and `finder` follows them.

mod finder;
mod grammar;

use std::path::Path;
use std::sync::{Arc, Mutex};

use mwu_corpus::{Language, Model, is_punctuation};
use mwu_expression::Slot;
use mwu_grammar::{Classes, Family, Role};
use mwu_runtime::{Error, Opt, Resources, Result, message};
use mwu_tagger::Tagger;

pub(crate) use self::finder::VariantFinder;
pub(crate) use self::grammar::{Grammar, Tags};
use crate::finder::Finder;
use crate::listing::{ELLIPSIS, Spelled, Words};
use crate::trie::Trie;
use crate::{Match, Units};

/// The bytes for the cache of a tagger.
const TAGGER_MEMORY: usize = 2 << 20;
/// The most words beside a verb. A longer unit matches only side by side.
const MAX_PARTS: usize = 8;
/// The key after a verb, by the number of words that [`walk_from_before`](mwu_grammar::verbal::walk_from_before)
/// must find. No word holds a tab.
const LEADS: [&str; 4] = ["\t0", "\t1", "\t2", "\t3"];

/// One way to take a unit for a verb with other words.
#[derive(Clone, Copy)]
struct Verbal {
    rank: u32,
    /// A bit for each of the other words before which the list has an article or a possessive.
    determiners: u8,
}

/// A word of the list, with what the model makes of it there.
struct Word<'a> {
    typed: &'a str,
    lemma: String,
    role: Role,
    listed: Classes,
}

pub(crate) struct Variants {
    pub language: Language,
    pub grammar: Grammar,
    model: Option<Arc<Model>>,
    idle: Mutex<Vec<Tagger>>,
    /// The units whose words stand side by side.
    adjacent: Trie,
    /// A verb, one of [`LEADS`] and the other words. In place of a rank, a path has its place in `verbals`, from 1.
    by_verb: Trie,
    verbals: Vec<Verbal>,
}

impl Variants {
    /// Fails if that takes more than `memory` bytes.
    pub fn new(
        units: &Units,
        language: Language,
        model: Option<Arc<Model>>,
        memory: u64,
        resources: &Resources,
    ) -> Result<Self> {
        let (grammar, (idle, verbals)) = (Grammar::new(language), Default::default());
        let mut variants =
            Self { language, grammar, model, idle, adjacent: Trie::new(), by_verb: Trie::new(), verbals };
        for rank in 1..=units.len() {
            crate::pipeline::check_cancelled(resources)?;
            let listing = units.listing(rank);
            for (number, line) in [listing.unit()].into_iter().chain(listing.forms()).enumerate() {
                let Ok(Spelled::Words(readings)) = Spelled::new(&line.replace(ELLIPSIS, ""), units.options)
                else {
                    continue;
                };
                for words in &readings {
                    variants.add(words, rank as u32, number > 0, listing.is_verbal(), units);
                }
            }
            if variants.memory() > memory {
                return Err(Error::capacity(message!(
                    "the list is too large for {}; raise {}, or use {}",
                    Opt::Variants,
                    Opt::Memory,
                    Opt::Top.set_to(rank - 1)
                )));
            }
        }
        Ok(variants)
    }

    pub fn memory(&self) -> u64 {
        (self.adjacent.memory() + self.by_verb.memory() + size_of::<Verbal>() * self.verbals.capacity())
            as u64
    }

    /// The lemma and the tag of each of `forms`, or empty ones without a model.
    fn tag(&self, forms: &[&str]) -> Vec<[String; 2]> {
        let Some(model) = &self.model else { return vec![Default::default(); forms.len()] };
        let idle = || self.idle.lock().expect("nothing panics under the lock");
        let (tagger, mut tagged) = (idle().pop(), Vec::with_capacity(forms.len()));
        let mut tagger = tagger.unwrap_or_else(|| Tagger::new(model.clone(), TAGGER_MEMORY));
        tagger.tag(forms, |_, tag, lemma| tagged.push([lemma.to_owned(), tag.to_owned()]));
        idle().push(tagger);
        tagged
    }

    fn add(&mut self, typed: &Words, rank: u32, is_form: bool, is_verbal: Option<bool>, units: &Units) {
        let forms: Vec<&str> = typed.iter().map(|word| word.as_deref().unwrap_or("_")).collect();
        let (tagged, mut normaliser) = (self.tag(&forms), units.options.normaliser(false));
        let tags = forms.iter().zip(&tagged).map(|(&form, [_, tag])| [form, tag.as_str()]);
        let neighbours = self.grammar.neighbours(tags, Tags::universal());
        let word = |at: usize| {
            let (typed, lemma) = (forms[at], &tagged[at][0]);
            let lemma = normaliser.normalise(lemma);
            // The only prefix that inflects is `ge-`. A model may take that of `zusagen` for the `zu` of an infinitive.
            let is_sound = !lemma.is_empty() && typed.strip_suffix(lemma).is_none_or(|prefix| prefix == "ge");
            let lemma = if is_sound { lemma } else { typed }.to_owned();
            Word { typed, lemma, role: neighbours[at].role, listed: self.grammar.classes(typed) }
        };
        let words: Vec<Word> = (0..forms.len()).map(word).collect();
        let has_gaps = typed.contains(&None) || forms.iter().any(|form| is_punctuation(form));
        let verbs = if has_gaps || is_verbal == Some(false) {
            Vec::new()
        } else {
            self.verbs(&words, is_verbal.is_some())
        };
        for as_lemmas in [false, true] {
            let key = |(word, typed): (&Word, &Option<String>)| {
                let is_lemma = as_lemmas && self.grammar.inflects(word.role) && !self.is_slot(word.typed);
                typed
                    .as_ref()
                    .map(|_| if is_lemma { &word.lemma } else { self.grammar.slot_or(word.typed) }.to_owned())
            };
            let keys: Words = words.iter().zip(typed).map(key).collect();
            self.adjacent.add_words(&keys, rank, is_form || as_lemmas);
            for &verb in &verbs {
                self.add_verbal(&words, &keys, verb, rank, is_form || as_lemmas);
            }
        }
    }

    fn is_slot(&self, word: &str) -> bool {
        [Slot::Possessive, Slot::Reflexive].iter().any(|slot| slot.name() == self.grammar.slot_or(word))
    }

    /// The places of the words that may be the verb. The tags of a text have the last word on that.
    fn verbs(&self, words: &[Word], is_known: bool) -> Vec<usize> {
        let (family, first) = (self.grammar.family, &words[0]);
        let is_tagged_verb = |word: &Word| word.role.is_verb() || word.role == Role::Aux;
        let may_be_verb = |&at: &usize| {
            let word = &words[at];
            let is_sure = is_known || self.model.is_none() || self.grammar.is_light(&word.lemma);
            let is_content = |word: &Word| word.listed.is_empty() && !self.is_slot(word.typed);
            let follows_verb = words[..at].iter().any(|word| word.role.is_verb());
            match family {
                // `back` is a verb in `back off`.
                _ if !(is_content(word) || word.listed.intersects(Classes::AUX | Classes::PRT)) => false,
                _ if !family.splits_verbs() => false,
                Family::Germanic => true,
                _ if follows_verb => false,
                Family::English if at > 0 => is_tagged_verb(word) && !is_known && word.lemma == word.typed,
                // English nouns and participles modify nouns, as in `use case` and `living room`.
                Family::English if !is_sure && words.get(1).is_none_or(is_content) => {
                    let is_participle = first.lemma != first.typed
                        && ["ing", "ed"].iter().any(|end| first.typed.ends_with(end));
                    let is_noun_phrase =
                        words.iter().all(|word| word.role.compounds() || word.role.is_preposition());
                    !(is_noun_phrase || (is_participle && words.len() > 1))
                }
                _ => true,
            }
        };
        (0..words.len()).filter(may_be_verb).collect()
    }

    fn add_verbal(&mut self, words: &[Word], keys: &Words, verb: usize, rank: u32, is_form: bool) {
        let (family, mut parts, mut lead, mut determiners) = (self.grammar.family, Vec::new(), 0, 0);
        for at in (0..words.len()).filter(|&at| at != verb) {
            if parts.len() == MAX_PARTS {
                return;
            }
            if self.grammar.is_optional(words[at].typed) && ![verb, words.len()].contains(&(at + 1)) {
                determiners |= 1 << parts.len();
            } else {
                parts.push(keys[at].clone());
                lead += usize::from(at < verb);
            }
        }
        let is_reflexive =
            lead == 1 && family.fronts_reflexives() && parts[0].as_deref() == Some(Slot::Reflexive.name());
        let Some(&lead) = LEADS.get(if is_reflexive || family == Family::Germanic { 0 } else { lead }) else {
            return;
        };
        let Word { typed, lemma, .. } = &words[verb];
        for key in [*typed, lemma] {
            let path: Words =
                [key, lead].into_iter().map(|key| Some(key.to_owned())).chain(parts.clone()).collect();
            if self.by_verb.add_words(&path, self.verbals.len() as u32 + 1, is_form || key != *typed) {
                self.verbals.push(Verbal { rank, determiners });
            }
        }
    }

    /// Each token has its form, its lemma and its universal tag. If none has a tag, the model gives those.
    pub fn find_in_sentence(&self, finder: &mut Finder, tokens: &[[&str; 3]], matches: &mut Vec<Match>) {
        let forms: Vec<&str> = tokens.iter().map(|[form, ..]| *form).collect();
        let tagged = tokens.iter().all(|[.., tag]| tag.is_empty()).then(|| self.tag(&forms));
        let token = |at: usize| {
            tagged.as_ref().map_or(tokens[at], |tagged| [forms[at], &tagged[at][0], &tagged[at][1]])
        };
        let tokens = (0..tokens.len()).map(token);
        let neighbours =
            self.grammar.neighbours(tokens.clone().map(|[form, _, tag]| [form, tag]), Tags::universal());
        let tokens = tokens.map(|[form, lemma, _]| [form, lemma]).zip(neighbours);
        VariantFinder::new(self).find(finder, tokens, 0, true, matches);
    }
}

impl Units {
    /// From now on, it finds its units in any inflection, and verbal ones across the words that split them. Sentences are
    /// tagged by the model in the file `model`, or else by that of the `language`. Without either, it takes the built-in
    /// model that knows the list's words best.
    ///
    /// ```
    /// let units = mwu_annotate::Units::from_lines(["give up"], Default::default())?;
    /// let units = units.with_variants("en".parse().ok(), None)?;
    /// assert_eq!(units.join(&["She", "gave", "it", "up"], "_"), ["She", "gave_up", "it"]);
    /// # Ok::<(), mwu_runtime::Error>(())
    /// ```
    pub fn with_variants(mut self, language: Option<Language>, model: Option<&Path>) -> Result<Self> {
        let model = match (model, language) {
            (Some(path), _) => {
                Some(Arc::new(Model::read(path).map_err(|error| Error::input(error.to_string()))?))
            }
            (None, Some(language)) => Model::shipped(language.code()),
            (None, None) => self.likeliest_model(),
        };
        let language = language.or_else(|| model.as_ref()?.language().parse().ok()).unwrap_or_default();
        let variants = Variants::new(&self, language, model, u64::MAX, &Resources::default())?;
        self.variants = Some(Arc::new(variants));
        Ok(self)
    }

    /// Whether it seeks variants, but has no model that gives tokens their lemmas.
    pub fn needs_tags(&self) -> bool {
        self.variants.as_ref().is_some_and(|own| own.model.is_none() && own.language != Language::CHINESE)
    }

    fn likeliest_model(&self) -> Option<Arc<Model>> {
        let units = (1..=self.len().min(1000)).map(|rank| self.unit(rank).to_lowercase());
        let words: Vec<String> = units.flat_map(|unit| mwu_corpus::split_prose(&unit)).collect();
        let fit = |model: &Model| words.iter().map(|word| model.frequency(word).ln_1p()).sum::<f64>();
        let models = Model::SHIPPED.iter().rev().filter_map(|code| Model::shipped(code));
        models.map(|model| (fit(&model), model)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, model)| model)
    }
}
