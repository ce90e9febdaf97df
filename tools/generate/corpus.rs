//! Ordinary tokens and planted units, laid out as lines of text.

use std::io::{self, Write};

use crate::grammar::Grammar;
use crate::language::Language;
use crate::planted::{Planted, Slot};
use crate::random::Rng;

const BUFFER_BYTES: usize = 1 << 16;

/// Writes exactly `tokens` tokens, cutting the last sentence short if need be.
pub fn write(tokens: u64, seed: u64, mut out: impl Write) -> io::Result<Planted> {
    let grammar = Grammar::english();
    let mut language = Language::new(&grammar, Rng::keyed(seed, 0));
    let mut planted = Planted::new(Rng::keyed(seed, 1));
    let mut text = Vec::new();
    let mut position = 0;
    while position < tokens {
        if text.len() >= BUFFER_BYTES {
            out.write_all(&text)?;
            text.clear();
        }
        if let Some(slots) = planted.take(position, tokens) {
            for slot in slots {
                match slot {
                    Slot::Word { word, tag } => write!(text, "{word}/{tag}")?,
                    Slot::Gap => grammar.spell(language.word(), &mut text),
                }
                position += 1;
                text.push(if position == tokens { b'\n' } else { b' ' });
            }
        } else {
            let token = language.token();
            grammar.spell(token, &mut text);
            position += 1;
            text.push(if position == tokens || token.ends_sentence() { b'\n' } else { b' ' });
        }
    }
    out.write_all(&text)?;
    out.flush()?;
    Ok(planted)
}
