//! Tags and lemmatises a file that has a sentence a line and spaces between tokens, and prints how many it has.
//! tools/tagger_speed.py times it.
//!
//!     speed LANGUAGE FILE CACHE_MIB

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};

use mwu_tagger::{Model, Tagger};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [language, path, cache] = &arguments[..] else { return Err("give LANGUAGE FILE CACHE_MIB".into()) };
    let model = Model::shipped(language).ok_or("no model of that language")?;
    let (mut tagger, mut tokens) = (Tagger::new(model, cache.parse::<usize>()? << 20), 0);
    for line in BufReader::new(File::open(path)?).lines() {
        let line = line?;
        let mut forms = Vec::with_capacity(64);
        forms.extend(line.split_ascii_whitespace());
        tagger.tag(&forms, |_, tag, lemma| _ = std::hint::black_box((tag, lemma)));
        tokens += forms.len();
    }
    println!("{tokens}");
    Ok(())
}
