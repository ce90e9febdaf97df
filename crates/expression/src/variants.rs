//! Reads queries as expressions, in the way that extraction assumes when it cites one.

use std::sync::{Arc, Mutex};

use mwu_corpus::is_punctuation;
use mwu_grammar::verbal::{Neighbour, may_stand_last};
use mwu_grammar::{Classes, Family, FunctionWords, Role, WordClasses};
use mwu_index_core::{Index, Query, Snapshot, TagId, View, WordId};
use mwu_runtime::{Error, Opt, Result, message};
use mwu_tagger::Tagger;

use crate::expression::{ELLIPSIS, Expression, Place};
use crate::groups::{Bond, Group, Groups, Source};
use crate::{Roles, Slot};

/// What is allowed for a word of a query while it is read, with the readings of all its forms.
const WORD_MEMORY: usize = 4 << 10;
const LEAST_MEMORY: usize = 1 << 20;
const TAGGER_MEMORY: usize = 256 << 10;

/// What tells the variants of expressions in one index. It remembers the words that it has met.
pub struct Variants {
    lemmas: Snapshot,
    roles: Arc<Roles>,
    list: Option<FunctionWords>,
    memory: usize,
    groups: Mutex<Groups>,
}

mwu_runtime::shares!(Variants { KNOWN = 1 / 32, READINGS = 1 / 16 });

/// One word or gap of a query.
struct Item {
    /// Nothing for a gap.
    bond: Option<Bond>,
    /// Nothing, if the corpus lacks it.
    word: Option<WordId>,
    /// Its lemma, if it may be a verb.
    verb: Option<WordId>,
    listed: Classes,
    tag: Option<TagId>,
    is_punctuation: bool,
    is_ellipsis: bool,
}

/// What a query may mean.
struct Meanings {
    adjacent: Expression,
    verbal: Option<Expression>,
    /// Its words just as they are typed, but for those of slots.
    typed: Expression,
}

impl Variants {
    /// Fails unless the index has the forms in view, and their lemmas and word classes.
    pub fn new(index: &Index, classes: &WordClasses) -> Result<Self> {
        let (snapshot, path) = (index.snapshot(), index.path().display());
        if snapshot.view() != View::Forms {
            return Err(Error::usage(message!("{} goes by forms; leave out {}", Opt::Variants, Opt::Lemmas)));
        }
        if !snapshot.has_view(View::Lemmas) || !snapshot.is_tagged() {
            return Err(Error::Input(message!(
                "{path}: {} needs an index with lemmas and tags; build it again with {}, or from a corpus that has both",
                Opt::Variants,
                Opt::Language
            )));
        }
        if classes.name().is_none() {
            return Err(Error::usage(message!(
                "{} needs word classes, and the corpus's tags are unknown; give {}",
                Opt::Variants,
                Opt::Tagset
            )));
        }
        let roles = Roles::new(snapshot, classes)?;
        Ok(Self {
            lemmas: snapshot.with_view(View::Lemmas)?,
            list: roles.language.as_deref().and_then(FunctionWords::of),
            roles: Arc::new(roles),
            memory: index.resources().data_memory() as usize,
            groups: Mutex::default(),
        })
    }

    pub fn roles(&self) -> &Arc<Roles> {
        &self.roles
    }

    /// The same queries, each matching all its variants.
    pub fn widen(&self, index: &Index, queries: Vec<Query>) -> Result<Vec<Query>> {
        let expressions = self.read(index, &queries)?;
        let widen = |(query, expression): (Query, Expression)| {
            // Its only punctuation is then an ellipsis.
            let is_misjudged =
                expression.is_verbal() && query.slots().any(|(word, _)| word == Some(ELLIPSIS));
            expression.apply(if is_misjudged { query.without_caveat() } else { query }, &self.roles)
        };
        Ok(queries.into_iter().zip(expressions).map(widen).collect())
    }

    /// The expression that each query is a form of. It reads the tokens of their words, visiting each shard a few times
    /// for as many queries as the budget holds.
    pub fn read(&self, index: &Index, mut queries: &[Query]) -> Result<Vec<Expression>> {
        queries.iter().try_for_each(|query| query.require_plain(&message!("{}", Opt::Variants)))?;
        let memory = Self::READINGS.of(self.memory).max(LEAST_MEMORY);
        let (source, mut all) =
            (Source { index, lemmas: &self.lemmas, roles: &self.roles, memory }, Vec::new());
        while !queries.is_empty() {
            let mut words = 0;
            let has_room = |query: &&Query| {
                words += query.slots().len();
                words * WORD_MEMORY <= memory
            };
            let batch;
            (batch, queries) = queries.split_at(queries.iter().take_while(has_room).count().max(1));
            all.extend(self.choose(index, batch, self.meanings(&source, batch)?)?);
        }
        Ok(all)
    }

    fn meanings(&self, source: &Source, queries: &[Query]) -> Result<Vec<Meanings>> {
        let mut groups = self.groups.lock().expect("no use of the groups panics");
        if groups.bytes > Self::KNOWN.of(self.memory) {
            *groups = Groups::default();
        }
        let (texts, mut words) =
            (queries.iter().flat_map(Query::slots).filter_map(|(word, _)| word), Vec::new());
        groups.look_up(source, texts.clone())?;
        for text in texts {
            words.extend(groups.ids(source, text)?[0]);
        }
        groups.vote(source, words.into_iter())?;
        let mut tagger = None;
        let items = queries.iter().map(|query| self.items(source, &mut groups, &mut tagger, query));
        let items = items.collect::<Result<Vec<_>>>()?;
        let lemmas = items.iter().flatten().flat_map(|item| match item.bond {
            Some(Bond::Lemma(lemma)) => [item.verb, Some(lemma)],
            _ => [item.verb, None],
        });
        groups.gather(source, lemmas.flatten())?;
        Ok(items.iter().map(|items| self.meanings_of(&groups, items)).collect())
    }

    /// `tagger` is made when it is first needed.
    fn items(
        &self,
        source: &Source,
        groups: &mut Groups,
        tagger: &mut Option<Tagger>,
        query: &Query,
    ) -> Result<Vec<Item>> {
        let (tagset, family, mut items) = (source.index.tagset()?, self.roles.family, Vec::new());
        for (text, tag) in query.slots() {
            let [word, own] = text.map_or(Ok([None; 2]), |text| groups.ids(source, text))?;
            let listed = match (word, text.map(str::to_lowercase)) {
                (Some(word), _) => self.roles.listed(word).unwrap_or_default(),
                (None, Some(text)) if family == Family::English && text == Slot::Possessive.name() => {
                    Classes::POSS
                }
                (None, text) => {
                    self.list.as_ref().zip(text).map_or(Classes::EMPTY, |(list, text)| list.classes(&text))
                }
            };
            let (bond, verb) = match (word, Slot::of(family, listed)) {
                (Some(word), _) => groups.bond(&self.roles, word, own),
                (None, Some(slot)) => (Bond::Slot(slot), None),
                (None, None) => (own.map_or(Bond::Nothing, Bond::Lemma), own),
            };
            let tag =
                tag.map(|tag| tagset.iter().find(|&(_, name)| name == tag).map_or(TagId::NONE, |(id, _)| id));
            let (is_punctuation, is_ellipsis) = (text.is_some_and(is_punctuation), text == Some(ELLIPSIS));
            items.push(Item {
                bond: text.and(Some(bond)),
                word,
                verb,
                listed,
                tag,
                is_punctuation,
                is_ellipsis,
            });
        }
        if items.iter().any(|item| item.bond == Some(Bond::Nothing))
            && let Some(model) = source.index.model()?
        {
            let texts: Vec<&str> = query.slots().map(|(word, _)| word.unwrap_or("_")).collect();
            let (mut guesses, mut normaliser) = (Vec::new(), source.index.snapshot().normaliser());
            tagger.get_or_insert_with(|| Tagger::new(model, TAGGER_MEMORY)).tag(&texts, |_, tag, lemma| {
                guesses.push((
                    family.agrees() || matches!(tag, "NOUN" | "PROPN"),
                    normaliser.normalise(lemma).to_owned(),
                ));
            });
            for (item, (is_merged, lemma)) in items.iter_mut().zip(guesses) {
                if item.bond == Some(Bond::Nothing) {
                    item.verb = groups.ids(source, &lemma)?[1];
                    item.bond = item.verb.filter(|_| is_merged).map(Bond::Lemma).or(item.bond);
                }
            }
        }
        Ok(items)
    }

    fn meanings_of(&self, groups: &Groups, items: &[Item]) -> Meanings {
        let place = |item: &Item| Place {
            group: item.bond.map(|bond| groups.merged(&self.roles, bond)),
            tag: item.tag,
            has_determiner: false,
        };
        let typed = |item: &Item| match item.bond {
            None | Some(Bond::Slot(_)) => place(item),
            Some(_) => Place {
                group: Some(
                    item.word
                        .map_or_else(Group::default, |word| groups.merged(&self.roles, Bond::Word(word))),
                ),
                ..place(item)
            },
        };
        let [adjacent, typed] = [items.iter().map(place).collect(), items.iter().map(typed).collect()]
            .map(|places| Expression { verb: None, places });
        let words: Vec<&Item> = items.iter().filter(|item| !item.is_ellipsis).collect();
        let verbal = self.verb_among(groups, &words).map(|(verb_at, group)| {
            let (mut places, mut has_determiner) = (Vec::new(), false);
            for (at, item) in words.iter().enumerate().filter(|&(at, _)| at != verb_at) {
                if at + 1 < words.len() && Neighbour::new(Role::Other, item.listed).is_optional {
                    has_determiner = true;
                } else {
                    places.push(Place { has_determiner: std::mem::take(&mut has_determiner), ..place(item) });
                }
            }
            Expression { verb: Some(Place { group: Some(group), ..place(words[verb_at]) }), places }
        });
        Meanings { adjacent, verbal: verbal.filter(|verbal| !verbal.places.is_empty()), typed }
    }

    /// The place and the forms of the verb, if these words may be a verbal expression.
    fn verb_among(&self, groups: &Groups, words: &[&Item]) -> Option<(usize, Group)> {
        let family = self.roles.family;
        if words.len() < 2
            || !family.splits_verbs()
            || words.iter().any(|item| item.bond.is_none() || item.is_punctuation)
        {
            return None;
        }
        let verb = |at: usize| Some((at, groups.verbs(words[at].verb?)?));
        let last = Some(words.len() - 1)
            .filter(|&last| family == Family::Germanic && may_stand_last(words[last].listed));
        let is_fronted = family.fronts_reflexives() && words[0].bond == Some(Bond::Slot(Slot::Reflexive));
        last.and_then(verb).or_else(|| verb(is_fronted.into()))
    }

    /// A query that may be verbal is so unless most of its occurrences are not: those as typed, or if there is none, all.
    fn choose(
        &self,
        index: &Index,
        queries: &[Query],
        mut meanings: Vec<Meanings>,
    ) -> Result<Vec<Expression>> {
        let mut open: Vec<usize> = (0..meanings.len()).filter(|&at| meanings[at].verbal.is_some()).collect();
        for is_as_typed in [true, false] {
            let uses = |&at: &usize| {
                let Meanings { typed, verbal, .. } = &meanings[at];
                let expression = verbal.as_ref().filter(|_| !is_as_typed).unwrap_or(typed);
                [true, false].map(|is_verbal| {
                    expression.clone().apply_to_use(queries[at].clone(), &self.roles, Some(is_verbal))
                })
            };
            let counts = index.count(&open.iter().flat_map(uses).collect::<Vec<_>>())?;
            let mut counts = counts.as_chunks().0.iter();
            open.retain(|&at| {
                let &[verbal, other] = counts.next().expect("two counts for each");
                meanings[at].verbal.take_if(|_| other > verbal);
                verbal + other == 0
            });
        }
        Ok(meanings.into_iter().map(|meanings| meanings.verbal.unwrap_or(meanings.adjacent)).collect())
    }
}
