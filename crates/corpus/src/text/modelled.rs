//! Finds words by a model that has learned where they end, as the Japanese one has.

use mwu_tagger::Model;

use super::segmenter::{self, Words};
use crate::tagging::{Segmenter, Tagged};
use crate::{Result, Token};

impl Segmenter for Model {
    fn model(&self) -> &str {
        self.name()
    }

    fn split(&self, token: Token, source: &str, each: Tagged) -> Result<()> {
        let segment = |run: &str, words: Words| {
            let mut result = Ok(());
            self.segment(run, |word| {
                if result.is_ok() {
                    result = words(word, "");
                }
            });
            result
        };
        if crate::is_punctuation(token.form) {
            each(token)
        } else {
            segmenter::split(token, source, &segment, each)
        }
    }
}
