//! Learns where words end in a script without spaces.

use super::perceptron::{Chance, Perceptron};
use super::{Tally, Token, knob};
use crate::file::Rows;
use crate::lexicon::Lexicon;
use crate::segmenter;

pub(super) fn learn<E>(
    folds: &[&[Vec<Token>]],
    tally: &Tally,
    proceed: &mut impl FnMut() -> Result<(), E>,
) -> Result<Rows<1>, E> {
    let (passes, margin, dropped) = (knob("GPASSES", 20), knob("GMARGIN", 40) as i32, knob("GDROP", 20));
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
    for _ in 0..passes {
        proceed()?;
        chance.shuffle(&mut examples);
        for (all, sign) in &examples {
            keys.clone_from(all);
            chance.thin(&mut keys, dropped);
            perceptron.tick();
            if perceptron.scores(&keys)[0] * sign < margin {
                perceptron.update(&keys, 0, *sign);
            }
        }
    }
    Ok(perceptron.finish(2))
}
