//! Random small corpora, and the definitions applied to them in the plainest way.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use mwu_corpus::{Format, Input, ReadOptions};
use mwu_index_core::{BuildOptions, Index};
use mwu_runtime::Resources;

pub type Token = (String, String);
/// The word and the tag that a query asks for.
pub type Slot<'a> = (Option<&'a str>, Option<&'a str>);
/// A word, a tag or a gap at each offset.
type Pattern<'a, T> = Vec<Option<&'a T>>;
/// The frequency and the score of each unit with its tags.
pub type Units = BTreeMap<(String, String), (u64, f64)>;

pub struct Corpus {
    /// Documents of sentences.
    pub documents: Vec<Vec<Vec<Token>>>,
    pub tagged: bool,
}

pub fn is_word(word: &str) -> bool {
    word.contains(char::is_alphanumeric)
}

impl Corpus {
    /// Few words and tags, so that ties and repeated words abound; with one-word sentences, sentences that
    /// recur, rare words, and a tag that both words and punctuation have.
    pub fn random(random: &mut Rng, sentences: usize) -> Self {
        let (words, tags, tagged) = (random.u8(1..8), random.u8(1..4), random.u8(..4) > 0);
        let mut all: Vec<Vec<Token>> = vec![vec![("a".into(), if tagged { "A" } else { "" }.into())]];
        for _ in 0..random.usize(1..sentences) {
            let len = [1, 3, 9, 25][random.usize(..4)];
            let token = |random: &mut Rng| {
                let word = match random.u8(..14) {
                    0 => [",", "."][random.usize(..2)].to_owned(),
                    1 => format!("w{}", random.u8(..30)),
                    _ => char::from(b'a' + random.u8(..words).min(random.u8(..words))).to_string(),
                };
                let tag = if random.u8(..5) > 0 { word.as_bytes()[0] % tags } else { random.u8(..tags) };
                (word, if tagged { char::from(b'A' + tag).to_string() } else { String::new() })
            };
            let mut sentence: Vec<Token> = (0..random.usize(1..=len)).map(|_| token(random)).collect();
            if random.u8(..4) == 0 {
                sentence.extend(all[random.usize(..all.len())].iter().take(14).cloned());
            }
            all.push(sentence);
        }
        Self { documents: all.chunks(random.usize(1..8)).map(<[_]>::to_vec).collect(), tagged }
    }

    pub fn inputs(&self) -> Vec<Input> {
        let item =
            |(word, tag): &Token| if self.tagged { format!("{word}/{tag} ") } else { format!("{word} ") };
        let line = |sentence: &Vec<Token>| sentence.iter().map(item).collect::<String>() + "\n";
        let texts = self.documents.iter().map(|document| document.iter().map(line).collect::<String>());
        texts
            .zip(0..)
            .map(|(text, number)| Input::Stream(format!("d{number}"), Box::new(std::io::Cursor::new(text))))
            .collect()
    }

    pub fn options(&self) -> BuildOptions {
        let format = Some(if self.tagged { Format::Tagged } else { Format::Tokens });
        BuildOptions { read: ReadOptions { format, ..Default::default() }, ..Default::default() }
    }

    pub fn index(&self, resources: &Resources) -> Index {
        Index::temporary(self.inputs(), &std::env::temp_dir(), &self.options(), resources).unwrap().0
    }

    /// The stretches between boundaries.
    pub fn segments(&self, keep_punctuation: bool) -> impl Iterator<Item = &[Token]> {
        let sentences = self.documents.iter().flatten();
        sentences
            .flat_map(move |sentence| sentence.split(move |(word, _)| !keep_punctuation && !is_word(word)))
            .filter(|segment| !segment.is_empty())
    }

    pub fn count(&self, query: &[Slot], keep_punctuation: bool) -> u64 {
        let fits = |((word, tag), token): (&Slot, &Token)| {
            word.is_none_or(|word| word == token.0) && tag.is_none_or(|tag| tag == token.1)
        };
        let windows = self.segments(keep_punctuation).flat_map(|segment| segment.windows(query.len()));
        windows.filter(|window| query.iter().zip(*window).all(fits)).count() as u64
    }

    pub fn helas(
        &self,
        alpha: f64,
        window: usize,
        min_freq: u64,
        gaps: bool,
        keep_punctuation: bool,
    ) -> Units {
        let alpha = if self.tagged { alpha } else { 1.0 };
        let total = self.segments(keep_punctuation).map(<[_]>::len).sum::<usize>() as f64;
        let mut joint: HashMap<Pattern<Token>, u64> = HashMap::new();
        let mut layers: [HashMap<Pattern<String>, u64>; 2] = Default::default();
        for mask in (1..1usize << window).step_by(2) {
            for tokens in
                self.segments(keep_punctuation).flat_map(|segment| segment.windows(mask.ilog2() as usize + 1))
            {
                let ngram: Vec<_> = tokens
                    .iter()
                    .enumerate()
                    .map(|(offset, token)| (mask >> offset & 1 == 1).then_some(token))
                    .collect();
                (0..2).for_each(|layer| *layers[layer].entry(project(&ngram, layer)).or_default() += 1);
                *joint.entry(ngram).or_default() += 1;
            }
        }
        let log_me = |ngram: &Pattern<Token>, layer: usize| {
            let count = |ngram: &Pattern<Token>| layers[layer][&project(ngram, layer)] as f64;
            let parts = parts(ngram);
            (count(ngram) / total * count(ngram)
                / (parts.iter().map(count).sum::<f64>() / parts.len() as f64))
                .ln()
        };
        let has_pivot = |ngram: &Pattern<Token>| {
            (0..ngram.len()).any(|at| ngram[at].is_some() && at.max(ngram.len() - 1 - at) <= window / 2)
        };
        let competitors =
            joint.iter().filter(|&(ngram, &freq)| freq >= min_freq && ngram.len() > 1 && has_pivot(ngram));
        let scores: HashMap<_, _> = competitors
            .map(|(ngram, _)| (ngram, alpha * log_me(ngram, 0) + (1.0 - alpha) * log_me(ngram, 1)))
            .collect();
        let mut elected = scores.clone();
        for (&whole, score) in &scores {
            for part in parts(whole) {
                match scores.get(&part) {
                    Some(&rival) if rival > score + 1e-12 => elected.remove(whole),
                    Some(_) => elected.remove(&part),
                    None => None,
                };
            }
        }
        let spell = |ngram, layer| {
            project(ngram, layer)
                .iter()
                .map(|item| item.map_or("_", String::as_str))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let listed = elected.into_iter().filter(|(ngram, _)| gaps || !ngram.contains(&None));
        listed
            .map(|(ngram, score)| {
                (
                    (spell(ngram, 0), if self.tagged { spell(ngram, 1) } else { String::new() }),
                    (joint[ngram], score.exp()),
                )
            })
            .collect()
    }
}

fn project<'a>(ngram: &Pattern<'a, Token>, layer: usize) -> Pattern<'a, String> {
    ngram.iter().map(|token| token.map(|(word, tag)| [word, tag][layer])).collect()
}

fn parts<'a>(ngram: &Pattern<'a, Token>) -> Vec<Pattern<'a, Token>> {
    let without = |slot: usize| {
        let mut part = ngram.clone();
        part[slot] = None;
        part[part.iter().position(Option::is_some).unwrap()..=part.iter().rposition(Option::is_some).unwrap()]
            .to_vec()
    };
    (0..ngram.len()).filter(|&slot| ngram[slot].is_some()).map(without).collect()
}
