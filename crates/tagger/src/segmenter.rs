//! Decides at each gap between two characters whether a word ends there.

use crate::hash::{Key, key, mix};
use crate::lexicon::Lexicon;
use crate::spelling::{fold, script};

/// The characters on each side of a gap that count.
const REACH: usize = 3;
/// The most characters in a word that is looked up.
const MAX_KNOWN: usize = 8;

/// The lengths of the known words at a gap, each as a set of bits.
#[derive(Clone, Copy, Default)]
struct Words {
    ending: u8,
    starting: u8,
    crossing: u8,
}

/// Gives `each` the offset and the features of each gap in `run`.
pub(crate) fn gaps(run: &str, lexicon: &Lexicon, mut each: impl FnMut(usize, &[Key])) {
    let offsets: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    let chars: Vec<char> = [' '; REACH].into_iter().chain(run.chars()).chain([' '; REACH]).collect();
    let scripts: Vec<char> = chars.iter().map(|&c| script(c)).collect();
    let has_capitals = run.contains(char::is_uppercase);
    let mut words = vec![Words::default(); offsets.len()];
    for start in 0..offsets.len() {
        for end in (start + 1..offsets.len()).take(MAX_KNOWN) {
            let word = &run[offsets[start]..offsets[end]];
            if if has_capitals { lexicon.get(&fold(word)) } else { lexicon.get(word) }.is_some() {
                let length = 1 << (end - start - 1).min(3);
                words[start].starting |= length;
                words[end].ending |= length;
                words[start + 1..end].iter_mut().for_each(|gap| gap.crossing |= length);
            }
        }
    }
    let mut keys = Vec::new();
    for gap in 1..offsets.len() - 1 {
        let (left, right) = scripts.split_at(gap + REACH);
        let before = left.iter().rev().take(6).take_while(|&script| Some(script) == left.last()).count();
        let after = right.iter().take(6).take_while(|&&script| script == right[0]).count();
        let (chars, scripts) = (&chars[gap..gap + 2 * REACH], &scripts[gap..gap + 2 * REACH]);
        keys.clear();
        for start in 0..2 * REACH {
            let (mut of_chars, mut of_scripts) = (1, 1);
            for at in (start..2 * REACH).take(4) {
                (of_chars, of_scripts) =
                    (mix(of_chars, chars[at].into()), mix(of_scripts, scripts[at].into()));
                keys.push(key!(1, start, of_scripts));
                keys.extend((at < start + 3).then_some(key!(2, start, of_chars)));
            }
        }
        let (pair, Words { ending, starting, crossing }) = (key!(scripts[2], scripts[3]), words[gap]);
        let longest = |lengths: u8| lengths.leading_zeros();
        keys.extend([
            key!(3, chars[2], scripts[3]),
            key!(4, scripts[2], chars[3]),
            key!(5, scripts[1], chars[2], scripts[3]),
            key!(6, scripts[2], chars[3], scripts[4]),
            key!(7, scripts[2], chars[3], chars[4]),
            key!(8, chars[1], chars[2], scripts[3]),
            key!(9, pair, longest(ending)),
            key!(10, pair, longest(starting)),
            key!(11, pair, longest(crossing)),
            key!(12, longest(ending), longest(starting), longest(crossing)),
            key!(13, pair, longest(ending), longest(starting), longest(crossing)),
            key!(14, pair, longest(words[gap - 1].ending), longest(words[gap - 1].crossing)),
            key!(15, pair, longest(words[gap + 1].starting), longest(words[gap + 1].crossing)),
            key!(16, longest(crossing)),
        ]);
        // Compounds of Chinese characters are mostly made of pairs, counted from either end.
        keys.push(key!(17, pair, before, after));
        each(offsets[gap], &keys);
    }
}
