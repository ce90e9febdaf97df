//! Learns the weights of the tagger.

use hashbrown::HashMap;

use super::perceptron::{Chance, Perceptron};
use super::{Tally, Token, Word};
use crate::Tag;
use crate::edits::{self, Edits};
use crate::features::{History, OWN, PLACES, Scratch, Traits, describe};
use crate::file::Rows;
use crate::hash::Key;
use crate::lexicon::Lexicon;
use crate::spelling::{Casing, Style, clipped};
use crate::weights::{LANES, best_among};

const PASSES: usize = 14;
/// The weights change until the right tag leads by this.
const MARGIN: i32 = 25;
/// The percentage of features that an example is shown without.
const DROPPED: usize = 30;
/// Features with smaller weights are left out of the model.
const LEAST: i8 = 8;

/// A word type, as the lexicon of the other folds describes it.
struct Type {
    traits: Traits,
    keys: Box<[(u8, Key)]>,
}

struct Example {
    style: Style,
    /// With the outside of the sentence at both ends.
    types: Vec<u32>,
    tags: Vec<Tag>,
}

/// A sentence as it was written, and now and then also in lower case, as a heading, or as other tokenisers split it.
fn variants(sentence: &[Token], chance: &mut Chance) -> Vec<Vec<(String, Tag)>> {
    let spelled = |spell: &dyn Fn(&Word) -> String| {
        sentence.iter().map(|token| (spell(&token.word), token.word.tag)).collect()
    };
    let mut variants: Vec<Vec<_>> = vec![spelled(&|word| word.form.clone())];
    match chance.below(30) {
        0..3 => variants.push(spelled(&|word| word.form.to_lowercase())),
        3 => variants.push(spelled(&|word| word.form.to_uppercase())),
        4 | 5 => variants.push(spelled(&|word| {
            let is_major = word.tag <= Tag::Adv || word.form.chars().count() > 3;
            let mut titled = String::new();
            if is_major { Casing::Title } else { Casing::Lower }.write(&word.form, "", &mut titled);
            titled
        })),
        6..12 if sentence.iter().any(|token| !token.parts.is_empty()) => {
            let words = sentence
                .iter()
                .flat_map(|token| token.parts.iter().chain(token.parts.is_empty().then_some(&token.word)));
            variants.push(words.map(|word| (word.form.clone(), word.tag)).collect());
        }
        _ => {}
    }
    variants
}

fn examples(folds: &[&[Vec<Token>]], tally: &Tally, chance: &mut Chance) -> (Vec<Type>, Vec<Example>) {
    let (mut types, mut examples, mut scratch) = (Vec::new(), Vec::new(), Scratch::default());
    for (fold, sentences) in folds.iter().enumerate() {
        let entries = tally.entries(Some(fold));
        let (lexicon, edits) = (Lexicon::new(&entries), Edits::new(edits::collect(&entries)));
        let mut places = HashMap::<String, u32>::new();
        for variant in sentences.iter().flat_map(|sentence| variants(sentence, chance)) {
            let (forms, tags): (Vec<String>, Vec<Tag>) = variant.into_iter().unzip();
            let padded = [""; OWN].into_iter().chain(forms.iter().map(|form| clipped(form))).chain([""; OWN]);
            let place = |form: &str| {
                *places.entry_ref(form).or_insert_with(|| {
                    let traits = describe(form, &lexicon, &edits, &mut scratch);
                    types.push(Type { traits, keys: scratch.keys[..].into() });
                    types.len() as u32 - 1
                })
            };
            examples.push(Example { style: Style::of(&forms), types: padded.map(place).collect(), tags });
        }
    }
    (types, examples)
}

pub(super) fn learn<E>(
    folds: &[&[Vec<Token>]],
    tally: &Tally,
    proceed: &mut impl FnMut() -> Result<(), E>,
) -> Result<Rows<LANES>, E> {
    let (mut chance, mut perceptron, mut keys) = (Chance::new(), Perceptron::default(), Vec::new());
    let (types, mut examples) = examples(folds, tally, &mut chance);
    for _ in 0..PASSES {
        proceed()?;
        chance.shuffle(&mut examples);
        for example in &examples {
            let mut history = History::new(example.style);
            for (window, &right) in example.types.array_windows::<PLACES>().zip(&example.tags) {
                let window = window.map(|place| &types[place as usize]);
                let own = &window[OWN].traits;
                if let Some(tag) = own.sure {
                    history.push(tag);
                    continue;
                }
                keys.clear();
                for (place, word) in window.iter().enumerate() {
                    keys.extend(
                        word.keys.iter().filter(|(at, _)| usize::from(*at) == place).map(|(_, key)| key),
                    );
                }
                keys.extend(history.features(window.map(|word| &word.traits)));
                chance.thin(&mut keys, DROPPED);
                perceptron.tick();
                let scores = perceptron.scores(&keys);
                let allowed = own.allowed();
                let rival = best_among(&scores, allowed & !right.bit());
                let score = |tag: Tag| scores.get(tag as usize).copied().unwrap_or(0);
                let lead = score(right) - score(rival);
                if lead < MARGIN && allowed & right.bit() != 0 {
                    perceptron.update(&keys, right as usize, 1);
                    perceptron.update(&keys, rival as usize, -1);
                }
                history.push(if lead > 0 { right } else { rival });
            }
        }
    }
    Ok(perceptron.finish(LEAST))
}
