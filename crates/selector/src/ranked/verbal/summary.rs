//! Sums up the occurrences of one verbal expression, and chooses how it is cited.

use bytemuck::{Pod, Zeroable};
use mwu_expression::Slot;
use mwu_grammar::verbal::{Category, Neighbour, may_stand_last};
use mwu_grammar::{Family, Role};
use mwu_index_core::{SpellingId, TagId, WordId};
use mwu_runtime::{Result, Tally, Workspace};

use super::record::{Gap, Key, MAX_PARTS, Match};
use crate::listed::{self, ELLIPSIS};
use crate::ranked::candidates::Candidate;
use crate::ranked::forms::{Form, FormTally, Words};
use crate::ranked::spread::Spread;
use crate::ranked::{RankedPlan, score};
use crate::shapes::{Kind, Shapes};

/// What is known of the verb itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Verb {
    pub tokens: u64,
    /// Whether its lemma is a real word that, when typed, stands for it.
    pub has_base: Option<bool>,
    pub is_light: bool,
    /// Whether its lemma would not be taken for the verb at the end of a query.
    pub is_never_last: bool,
}

/// One word beside the verb, as a citation would have it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Cited {
    form: u32,
    spelling: u32,
    determiner: u32,
    tag: u16,
    determiner_tag: u16,
    role: u8,
    passes_for_verb: u8,
    /// Whether more than an article or a possessive stands before it.
    is_modified: u16,
}

type Tail = [Cited; MAX_PARTS];

/// The occurrences with one form of the verb.
#[derive(Clone, Copy, Default)]
struct VerbForm {
    word: WordId,
    is_base: bool,
    count: u64,
    other_uses: u64,
    /// The commonest, with its count.
    tag: (TagId, u64),
}

pub(super) struct Summary<'a> {
    plan: &'a RankedPlan,
    shapes: Shapes,
    /// The first [`Match`], still packed. Most expressions occur once, and are never tallied.
    first: Vec<u8>,
    pub count: u64,
    free: u64,
    with_subject: u64,
    other_uses: u64,
    forms: FormTally,
    tails: Tally<{ size_of::<Tail>() }>,
    verbs: Tally<8>,
    modifiers: Tally<4>,
    spread: Spread,
}

mwu_runtime::shares!(Summary<'_> { FORMS = 1 / 16, TAILS = 1 / 16, VERBS = 1 / 32, MODIFIERS = 1 / 32, SPREAD = Spread });

impl<'a> Summary<'a> {
    pub fn new(plan: &'a RankedPlan, workspace: &Workspace) -> Self {
        Self {
            plan,
            shapes: Shapes::new(plan.listing.roles.family),
            first: Vec::new(),
            count: 0,
            free: 0,
            with_subject: 0,
            other_uses: 0,
            forms: FormTally::new(workspace, workspace.share(Self::FORMS)),
            tails: Tally::new(workspace, workspace.share(Self::TAILS)),
            verbs: Tally::new(workspace, workspace.share(Self::VERBS)),
            modifiers: Tally::new(workspace, workspace.share(Self::MODIFIERS)),
            spread: Spread::new(workspace),
        }
    }

    /// Takes a packed [`Match`] with `len` parts.
    pub fn add(&mut self, mut record: &[u8], len: usize) -> Result<()> {
        self.count += 1;
        if self.count == 1 {
            record.clone_into(&mut self.first);
            return Ok(());
        }
        if self.count == 2 {
            self.tally(&Match::take(len, &mut &self.first[..]), len)?;
        }
        self.tally(&Match::take(len, &mut record), len)
    }

    fn tally(&mut self, found: &Match, len: usize) -> Result<()> {
        let (plan, parts) = (self.plan, &found.parts[..len]);
        self.free += u64::from(found.is_free);
        self.with_subject += u64::from(found.has_subject);
        self.other_uses += u64::from(found.is_other_use);
        self.spread.add(found.place)?;
        let ([a, b, c, d], [e, f]) = (found.verb.0.to_be_bytes(), found.verb_tag.0.to_be_bytes());
        self.verbs.add([a, b, c, d, e, f, found.is_base.into(), found.is_other_use.into()])?;
        if let Some(modifier) = parts.iter().rev().find_map(|part| part.modifier) {
            self.modifiers.add(modifier.0.to_be_bytes())?;
        }

        let (mut words, mut tail) = (Words::default(), Tail::default());
        let mut places = words.iter_mut();
        let mut push = |gap, determiner: WordId, word| {
            let between = [None, Some(determiner), Some(ELLIPSIS)][gap as usize]
                .map(|word| if word == WordId::NONE { ELLIPSIS } else { word });
            between
                .into_iter()
                .chain([word])
                .for_each(|word| *places.next().expect("a place for each word") = word);
        };
        for (number, part) in parts.iter().enumerate() {
            if number == found.verb_at {
                push(found.verb_gap, WordId::NONE, found.verb);
            }
            let determiner = part.determiner.unwrap_or_default();
            push(part.gap, determiner.form, part.form);
            // `an important role` has the article of `a role`.
            let takes_head = part.modifier.is_some() && !plan.listing.roles.family.agrees();
            let form = if part.role == Role::Refl { plan.shown(part.form) } else { part.form };
            tail[number] = Cited {
                form: form.0,
                spelling: if form == part.form { part.spelling.0 } else { SpellingId::PLAIN.0 },
                determiner: part
                    .determiner
                    .map_or(0, |word| plan.shown(if takes_head { word.head } else { word.form }).0),
                tag: part.tag.0,
                determiner_tag: determiner.tag.0,
                role: part.role as u8,
                passes_for_verb: part.passes_for_verb.into(),
                is_modified: (part.modifier.is_some() || [part.gap, found.verb_gap].contains(&Gap::Other))
                    .into(),
            };
        }
        if found.verb_at == len {
            push(if found.verb_gap == Gap::None { Gap::None } else { Gap::Other }, WordId::NONE, found.verb);
        }
        self.forms.add(words)?;
        self.tails.add(bytemuck::cast(tail))
    }

    /// The commonest way to write the words beside the verb, and how often they stand so without a modifier.
    fn drain_tails(&mut self) -> Result<(Tail, u64)> {
        let mut best = ((false, 0), Tail::default());
        self.tails.drain(1, |key, count| {
            let tail: Tail = bytemuck::pod_read_unaligned(key);
            let rank = (tail.iter().all(|part| part.is_modified == 0), count);
            best = if rank > best.0 { (rank, tail) } else { best };
            Ok(())
        })?;
        Ok((best.1, if best.0.0 { best.0.1 } else { 0 }))
    }

    /// The base form of the verb, if that occurs, and its commonest form.
    fn drain_verbs(&mut self) -> Result<[VerbForm; 2]> {
        let [mut base, mut commonest, mut open] = [VerbForm::default(); 3];
        self.verbs.drain(1, |&[a, b, c, d, e, f, is_base, is_other_use], count| {
            let word = WordId(u32::from_be_bytes([a, b, c, d]));
            if open.word != word {
                open = VerbForm { word, is_base: is_base == 1, ..VerbForm::default() };
            }
            open.count += count;
            open.other_uses += count * u64::from(is_other_use);
            if is_other_use == 0 && count > open.tag.1 || open.tag.0 == TagId::NONE {
                open.tag = (TagId(u16::from_be_bytes([e, f])), count * u64::from(is_other_use == 0));
            }
            base = if open.is_base { open } else { base };
            commonest =
                if open.count > commonest.count || open.word == commonest.word { open } else { commonest };
            Ok(())
        })?;
        Ok([base, commonest])
    }

    /// The number of occurrences, and the candidate if they make one. The summary is then empty again.
    pub fn finish(&mut self, key: &Key, verb: Verb) -> Result<(u64, Option<Box<Candidate>>)> {
        let freq = std::mem::take(&mut self.count);
        if freq == 1 && self.plan.min_freq > 1 {
            return Ok((freq, None));
        }
        if freq == 1 {
            self.tally(&Match::take(key.len, &mut &self.first[..]), key.len)?;
        }
        let [free, with_subject, other_uses] =
            [&mut self.free, &mut self.with_subject, &mut self.other_uses].map(std::mem::take);
        let mut candidate = Candidate { freq, ..Candidate::default() };
        self.forms.drain(&mut candidate.forms)?;
        let ((tail, fixed), verbs, mut modified) = (self.drain_tails()?, self.drain_verbs()?, 0);
        self.modifiers.drain(1, |_, count| {
            modified = count.max(modified);
            Ok(())
        })?;
        [candidate.evidence.stretches, candidate.evidence.documents] = self.spread.drain()?;
        if freq < self.plan.min_freq || 2 * other_uses > freq {
            return Ok((freq, None));
        }

        // `s'agir d'` and `tenir compte du` are cited with `de`.
        let (mut tail, last) = (tail, key.len - 1);
        if tail[last].role == Role::P as u8 && self.plan.listing.roles.listed(key.heads[last]).is_some() {
            (tail[last].form, tail[last].spelling) = (key.heads[last].0, SpellingId::PLAIN.0);
        }
        let (family, tail) = (self.plan.listing.roles.family, &tail[..key.len]);
        let mut roles = [Role::V; 1 + MAX_PARTS];
        roles[1..].iter_mut().zip(tail).for_each(|(role, part)| *role = Role::ALL[usize::from(part.role)]);
        let (roles, is_bare) = (&mut roles[..=key.len], tail.iter().all(|part| part.determiner == 0));
        // A verb that keeps one form and has no subject is a participle, as in `according to` and `running water`.
        let is_participle = is_bare
            && !(verbs[1].is_base || roles.contains(&Role::Prt) || roles.contains(&Role::Refl))
            && score::nesting(verbs[1].count, freq) >= score::STUMP
            && 10 * with_subject < freq;
        if is_participle && family == Family::English {
            roles[0] = Role::Ing;
        }
        let Some(shape) = self.shapes.of(roles) else { return Ok((freq, None)) };
        let (verb_at, is_finite) = layout(family, &roles[1..]);
        let is_last = family == Family::Germanic && verb_at == tail.len();
        let keeps_form = is_participle || is_finite || (is_last && verb.is_never_last);
        let takes_base = verb.has_base == Some(true) && !keeps_form;
        let is_found =
            |form| !is_last || may_stand_last(self.plan.listing.roles.listed(form).unwrap_or_default());
        let base = VerbForm {
            word: listed::lemma(&self.plan.listing.snapshot, key.verb),
            tag: verbs[usize::from(verbs[0].count == 0)].tag,
            ..verbs[0]
        };
        let mut choices =
            [(base, verbs[0].word), (verbs[1], verbs[1].word)].into_iter().skip(usize::from(!takes_base));
        if !self.reads_back(key, tail, verb_at)
            || !choices
                .any(|(verb, form)| is_found(form) && self.cite(&mut candidate, tail, verb_at, verb, form))
        {
            return Ok((freq, None));
        }

        candidate.verbal = Some(mwu_expression::identity(key.verb, key.heads[..key.len].iter().copied()));
        let evidence = &mut candidate.evidence;
        evidence.kind = shape.kind;
        evidence.prior = score::prior(
            shape.weight * score::verb_weight(verb.is_light, is_participle, is_bare),
            roles,
            None,
        ) as f32;
        evidence.is_phrasal = score::is_phrasal(roles);
        evidence.nesting = score::nesting(modified, freq) as f32;
        evidence.needs_decision = f64::from(evidence.nesting) >= score::STUMP;
        evidence.free = (free as f64 / freq as f64) as f32;
        evidence.varied = if roles[1..].iter().any(|role| role.is_noun()) {
            1.0 - (fixed as f64 / freq as f64) as f32
        } else {
            0.0
        };

        candidate.category =
            (shape.kind == Some(Kind::Verbal)).then(|| Category::of(&roles[1..], verb.is_light));
        Ok((freq, Some(Box::new(candidate))))
    }

    /// Whether a query would find the verb of the citation, and keep all its other words.
    fn reads_back(&self, key: &Key, tail: &[Cited], verb_at: usize) -> bool {
        let roles = &self.plan.listing.roles;
        let is_optional = |part: &Cited| {
            roles
                .listed(WordId(part.form))
                .is_some_and(|listed| Neighbour::new(Role::Other, listed).is_optional)
        };
        let is_reflexive = roles.listed(key.heads[0]).and_then(|listed| Slot::of(roles.family, listed))
            == Some(Slot::Reflexive);
        let (last, others) = tail.split_last().expect("a word beside the verb");
        let is_verb_found = match verb_at {
            _ if roles.family == Family::Germanic && verb_at == tail.len() => !is_optional(last),
            _ if roles.family == Family::Germanic && last.passes_for_verb == 1 => false,
            0 => true,
            _ => is_reflexive,
        };
        is_verb_found && !others.iter().any(is_optional)
    }

    /// Writes the citation with this verb, which the corpus spells `form`. Returns whether that is safe: a query takes
    /// words that mostly stand together in some other use, as `use case` may, for no verbal expression.
    fn cite(
        &self,
        candidate: &mut Candidate,
        tail: &[Cited],
        verb_at: usize,
        verb: VerbForm,
        form: WordId,
    ) -> bool {
        (candidate.ngram, candidate.particle) = Default::default();
        let mut typed = Words::default();
        for number in 0..=tail.len() {
            let mut push = |word: WordId, form: WordId, tag: u16, spelling: u32| {
                let at = candidate.ngram.mask.span();
                candidate.ngram.fill(at, word);
                (typed[at], candidate.tags[at], candidate.evidence.spellings[at]) =
                    (form, TagId(tag), SpellingId(spelling));
                at
            };
            if number == verb_at {
                push(verb.word, form, verb.tag.0.0, 0);
            }
            let Some(part) = tail.get(number) else { break };
            if part.determiner != 0 {
                push(WordId(part.determiner), WordId(part.determiner), part.determiner_tag, 0);
            }
            let at = push(WordId(part.form), WordId(part.form), part.tag, part.spelling);
            candidate.particle = (part.role == Role::Prt as u8).then_some(at).or(candidate.particle);
        }
        let is_typed = |form: &&Form| form.words.map(|word| self.plan.shown(word)) == typed;
        verb.other_uses == 0
            || candidate.forms.iter().filter(is_typed).map(|form| form.count).sum::<u64>()
                >= 2 * verb.other_uses
    }
}

/// How many of the other words a citation has before its verb, and whether that must then be a form of the corpus:
/// `eine Entscheidung treffen`, `sich freuen auf`, but `nimmt teil`.
fn layout(family: Family, parts: &[Role]) -> (usize, bool) {
    let reflexives = usize::from(family.fronts_reflexives() && parts[0] == Role::Refl);
    match parts[reflexives..] {
        _ if family != Family::Germanic => (reflexives, false),
        [] | [Role::P | Role::To] => (reflexives, false),
        [.., Role::Prt | Role::P | Role::To] => (0, true),
        _ => (parts.len(), false),
    }
}
