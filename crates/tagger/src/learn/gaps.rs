//! Learns where words end in a script without spaces.

use super::perceptron::{Chance, Perceptron};
use super::{Tally, Token};
use crate::file::Rows;
use crate::lexicon::Lexicon;
use crate::segmenter;

const PASSES: usize = 20;
/// The weights change until the right choice leads by this.
const MARGIN: i32 = 40;
/// The percentage of features that an example is shown without.
const DROPPED: usize = 20;
/// Features with smaller weights are left out of the model.
const LEAST: i8 = 3;

pub(super) fn learn<E>(
    folds: &[&[Vec<Token>]],
    tally: &Tally,
    proceed: &mut impl FnMut() -> Result<(), E>,
) -> Result<Rows<1>, E> {
    let mut examples = Vec::new();
    for (fold, sentences) in folds.iter().enumerate() {
        let lexicon = Lexicon::new(&tally.entries(Some(fold)));
        for tokens in sentences.iter().flat_map(|sentence| sentence.chunk_by(|_, next| next.continues_run)) {
            let (mut run, mut ends) = (String::new(), Vec::new());
            for token in tokens {
                run.push_str(&token.word.form);
                ends.push(run.len());
            }
            segmenter::gaps(&run, &lexicon, |gap, keys| {
                examples.push((keys.to_vec(), if ends.binary_search(&gap).is_ok() { 1 } else { -1 }));
            });
        }
    }
    let (mut chance, mut perceptron, mut keys) = (Chance::new(), Perceptron::default(), Vec::new());
    for _ in 0..PASSES {
        proceed()?;
        chance.shuffle(&mut examples);
        for (all, sign) in &examples {
            keys.clone_from(all);
            chance.thin(&mut keys, DROPPED);
            perceptron.tick();
            if perceptron.scores(&keys)[0] * sign < MARGIN {
                perceptron.update(&keys, 0, *sign);
            }
        }
    }
    Ok(perceptron.finish(LEAST))
}
