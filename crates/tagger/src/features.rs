//! What the tagger sees of a token. Learning and tagging share it, and it is part of the file format.

use crate::Tag;
use crate::edits::Edits;
use crate::hash::{self, Key, key};
use crate::lexicon::{Lexicon, Reading};
use crate::spelling::{Case, Style, fold_into, is_mark, may_inflect, shape};

/// A word type counts for the token at which it stands, and for two on each side.
pub(crate) const PLACES: usize = 5;
/// The place of the token that is being tagged. Lower places are before it.
pub(crate) const OWN: usize = 2;

/// A form that had only one tag this many times is not scored.
const SURE: u64 = 12;
/// Another tag in this many occurrences is taken for a slip.
const SLIPS: u64 = 200;
/// A form that was seen less often may well have tags that it was not seen with.
const RARE: u64 = 4;

/// What is needed of a word type to combine it with its context.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    /// The word, or the ending of an unknown one.
    word: Key,
    /// The tags that it is known to have.
    class: u16,
    ending: u16,
    /// The tags besides `PUNCT` that a token without letters and digits may have. For a word, none.
    pub mark_tags: u16,
    /// Its commonest tag.
    likely: u8,
    case: Case,
    /// How often it has a capital in the training text.
    capitals: u8,
    pub sure: Option<Tag>,
}

impl Traits {
    /// The tags that a token may get.
    pub fn allowed(&self) -> u32 {
        if self.mark_tags == 0 { Tag::Punct.bit() - 1 } else { Tag::Punct.bit() | u32::from(self.mark_tags) }
    }
}

/// The tags of a form, by how often they were seen.
#[derive(Default)]
struct Class {
    count: u64,
    seen: u32,
    /// Those with a twentieth of the count or more.
    usual: u32,
    likely: Option<Tag>,
    /// How often it had another tag than that.
    exceptions: u64,
}

impl Class {
    fn of(readings: &[Reading], count: impl Fn(&Reading) -> u64) -> Self {
        let total: u64 = readings.iter().map(&count).sum();
        let tags =
            |least: u64| readings.iter().filter(|r| count(r) >= least).fold(0, |tags, r| tags | r.tag.bit());
        let Some(likely) = readings.iter().filter(|r| count(r) > 0).max_by_key(|r| count(r)) else {
            return Self::default();
        };
        let (seen, usual) = (tags(1), tags(total.div_ceil(20)));
        Self { count: total, seen, usual, likely: Some(likely.tag), exceptions: total - count(likely) }
    }

    fn of_any_case(readings: &[Reading]) -> Self {
        Self::of(readings, |reading| u64::from(reading.counts[0]) + u64::from(reading.counts[1]))
    }

    fn likely(&self) -> u8 {
        self.likely.map_or(Tag::ALL.len() as u8, |tag| tag as u8)
    }

    /// Never, once, a few times, or often.
    fn band(&self) -> usize {
        [1, 2, RARE, SURE].iter().filter(|&&least| self.count >= least).count()
    }
}

/// Buffers that are kept only so that they need not be allocated again.
#[derive(Default)]
pub(crate) struct Scratch {
    pub folded: String,
    pub lemma: String,
    pub lemma_keys: Vec<Key>,
    /// The features of the type that was described last, each with the place at which it counts.
    pub keys: Vec<(u8, Key)>,
}

/// Leaves the features of a word type in `scratch`. The empty form stands for what is outside the sentence.
pub(crate) fn describe(form: &str, lexicon: &Lexicon, edits: &Edits, scratch: &mut Scratch) -> Traits {
    scratch.keys.clear();
    fold_into(form, &mut scratch.folded);
    let (folded, case) = (scratch.folded.as_str(), Case::of(form));
    let known = lexicon.get(folded);
    let readings = known.map_or(&[][..], |known| lexicon.readings_of(known));
    let any = Class::of_any_case(readings);
    let cased = Class::of(readings, |reading| reading.counts[usize::from(case != Case::Lower)].into());
    let mut at = |places: &[usize], key: Key| {
        scratch.keys.extend(places.iter().map(|&place| (place as u8, key!(place, key))))
    };
    let (own, near, all) = (&[OWN], &[OWN - 1, OWN, OWN + 1], &[0, 1, 2, 3, 4]);

    let mut endings = [0; 6];
    for (length, ending) in hash::endings(folded).take(endings.len()).enumerate() {
        endings[length] = key!(1, ending);
        at(if length < 3 { near } else { own }, endings[length]);
    }
    hash::beginnings(folded).take(4).for_each(|beginning| at(own, key!(2, beginning)));
    at(near, key!(3, shape(form)));
    at(own, key!(4, folded.chars().count().min(12), case, any.band()));
    at(own, key!(5, endings[1], case));

    // The tags under which it could be a form of a known lemma.
    let (mut related, may_inflect) = (0, may_inflect(folded));
    if any.count < SURE && may_inflect {
        related = known.map_or(0, |known| known.lemma_of);
        edits.try_on(
            folded,
            &mut scratch.lemma,
            |edit| edit.forms > 2,
            |edit, lemma| {
                related |= lexicon.get(lemma).map_or(0, |known| known.lemma_of & edit.tag.bit());
            },
        );
        at(own, key!(6, related, any.usual));
        at(own, key!(7, related, endings[0]));
        Tag::ALL
            .iter()
            .filter(|tag| related & tag.bit() != 0)
            .for_each(|&tag| at(own, key!(8, tag, any.count > 0)));
    }
    let (word, class);
    if any.count > 0 {
        (word, class) = (key!(9, hash::of(folded)), key!(10, any.usual, any.likely()));
        at(all, word);
        at(own, key!(11, word, case));
        at(own, key!(12, cased.usual, cased.band(), case != Case::Lower));
        at(own, key!(13, any.likely(), (4 * any.exceptions).div_ceil(any.count), any.band()));
        at(near, key!(14, cased.likely(), case != Case::Lower));
        readings.iter().for_each(|reading| at(own, key!(15, reading.tag, any.band())));
    } else {
        (word, class) = (key!(16, endings[2]), key!(17, related, case, form.is_empty()));
        if may_inflect && let Some((head, tail)) = lexicon.tail(folded) {
            let length = folded[head.len()..].chars().count().min(7);
            at(
                own,
                key!(18, Class::of_any_case(tail).likely(), if head.ends_with('-') { 0 } else { length }),
            );
        }
        if let Some(end) = folded.bytes().position(|byte| matches!(byte, b'-' | b'\'')) {
            at(
                own,
                key!(
                    19,
                    Class::of_any_case(lexicon.readings(&folded[..end])).likely(),
                    folded.as_bytes()[end]
                ),
            );
        }
    }
    at(all, class);

    let capitals = if case == Case::Lower { any.count - cased.count } else { cased.count };
    let likely = if cased.count > 0 { cased.likely() } else { any.likely() };
    Traits {
        word,
        class: class as u16,
        ending: endings[1] as u16,
        mark_tags: if is_mark(form) { (any.seen | Tag::Sym.bit()) as u16 } else { 0 },
        likely: if any.count > 0 || form.is_empty() { likely } else { likely + 1 + case as u8 },
        case,
        capitals: (capitals * 3).checked_div(any.count).map_or(4, |thirds| thirds as u8),
        sure: cased.likely.filter(|_| cased.count >= SURE && cased.exceptions * SLIPS <= cased.count),
    }
}

/// What has been decided so far in a sentence.
#[derive(Clone, Copy)]
pub(crate) struct History {
    style: Style,
    /// The last tag, and the one before it.
    tags: [u8; 2],
    has_words: bool,
    /// The last verb, auxiliary or subordinator, which tells whether the clause still lacks a verb.
    clause: u8,
}

impl History {
    pub fn new(style: Style) -> Self {
        let none = Tag::ALL.len() as u8;
        Self { style, tags: [none; 2], has_words: false, clause: none }
    }

    #[inline(always)]
    pub fn push(&mut self, tag: Tag) {
        self.tags = [tag as u8, self.tags[0]];
        self.has_words |= tag != Tag::Punct;
        let is_verbal = tag.bit() & (Tag::Verb.bit() | Tag::Aux.bit() | Tag::Sconj.bit()) != 0;
        self.clause = if is_verbal { tag as u8 } else { self.clause };
    }

    /// The features that join a token with its context, and so cannot be summed for its type.
    #[inline(always)]
    pub fn features(&self, [_, before, own, next, after]: [&Traits; PLACES]) -> [Key; 11] {
        let [last, earlier] = self.tags;
        [
            key!(32, last, earlier),
            key!(33, last, own.word),
            key!(34, last, own.ending),
            key!(35, last, own.class),
            key!(36, own.word, next.likely),
            key!(37, own.word, next.word),
            key!(38, own.word, before.word),
            key!(39, last, own.likely, next.likely),
            key!(40, own.likely, next.likely, after.likely),
            key!(41, self.style, self.has_words, own.case, own.capitals),
            key!(42, self.clause, own.class),
        ]
    }
}
