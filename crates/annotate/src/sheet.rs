//! A few thousand tokens, with the text that they were read from: what passes from the parsers to the writers.

use mwu_corpus::Format;
use mwu_grammar::verbal::Neighbour;

use crate::Match;
use crate::finder::Finder;
use crate::variants::VariantFinder;

/// What a writer must know of an input.
pub(crate) struct Heading {
    pub name: String,
    pub format: Format,
    pub columns: String,
    /// Whether it is CoNLL-U that starts with `# newdoc`.
    pub names_document: bool,
}

/// Where a token lies in a sheet's text and in its fields.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub start: u32,
    pub end: u32,
    /// Empty if the text is all there is to the token.
    pub fields: (u32, u32),
}

/// The end of a sentence, or the start of a document.
pub(crate) struct Mark {
    /// The index of the token after it.
    pub token: usize,
    /// Its offset in the text.
    pub at: usize,
    pub document: Option<String>,
}

/// Sheets are cut just before a token or where a block ends, so their texts add up to the input.
#[derive(Default)]
pub(crate) struct Sheet {
    /// Only the first sheet of an input has one.
    pub heading: Option<Heading>,
    pub text: String,
    /// The word, form, lemma and tag of tokens, with NUL between them, which no token holds.
    pub fields: String,
    pub tokens: Vec<Place>,
    /// What a verb sees of each token, if variants are sought.
    pub neighbours: Vec<Neighbour>,
    pub marks: Vec<Mark>,
    pub matches: Vec<Match>,
}

impl Sheet {
    /// What the input has for a token: a word, an item with its tag, or a line of columns.
    #[inline]
    pub fn source(&self, token: Place) -> &str {
        &self.text[token.start as usize..token.end as usize]
    }

    /// The word that is matched, the form, the lemma and the tag.
    pub fn fields(&self, token: Place) -> [&str; 4] {
        if token.fields.0 == token.fields.1 {
            return [self.source(token), self.source(token), "", ""];
        }
        let mut fields = self.fields[token.fields.0 as usize..token.fields.1 as usize].split('\0');
        std::array::from_fn(|_| fields.next().unwrap_or_default())
    }

    #[inline]
    fn word(&self, token: Place) -> &str {
        if token.fields.0 == token.fields.1 { self.source(token) } else { self.fields(token)[0] }
    }

    #[inline]
    pub fn ends_sentence(&self) -> bool {
        self.marks.last().is_some_and(|mark| mark.token == self.tokens.len())
    }

    /// Finds the matches of a sheet that starts a sentence, and returns how many tokens are settled.
    pub fn find(&mut self, finder: &mut Finder, mut variants: Option<&mut VariantFinder>) -> usize {
        let (mut matches, mut first) = (Vec::new(), 0);
        let ends = self.marks.iter().map(|mark| (mark.token, true));
        for (end, is_whole) in ends.chain([(self.tokens.len(), false)]) {
            let tokens = self.tokens[first..end].iter();
            first += match &mut variants {
                None => finder.find(tokens.map(|&token| self.word(token)), first, is_whole, &mut matches),
                Some(variants) => {
                    let tokens =
                        tokens.map(|&token| self.fields(token)).map(|[_, form, lemma, _]| [form, lemma]);
                    variants.find(
                        finder,
                        tokens.zip(self.neighbours[first..end].iter().copied()),
                        first,
                        is_whole,
                        &mut matches,
                    )
                }
            };
        }
        self.matches = matches;
        first
    }

    pub fn append(&mut self, next: Self) {
        let (text, fields, tokens) = (self.text.len(), self.fields.len(), self.tokens.len());
        self.heading = self.heading.take().or(next.heading);
        self.text.push_str(&next.text);
        self.fields.push_str(&next.fields);
        self.tokens.extend(next.tokens.iter().map(|token| token.moved(text as i32, fields as i32)));
        self.neighbours.extend(next.neighbours);
        let moved = |mark: Mark| Mark { token: mark.token + tokens, at: mark.at + text, ..mark };
        self.marks.extend(next.marks.into_iter().map(moved));
    }

    /// Removes the tokens from `first` on, which no mark or match may follow.
    pub fn split_off(&mut self, first: usize) -> Self {
        let Some(&Place { start, fields: (fields, _), .. }) = self.tokens.get(first) else {
            return Self::default();
        };
        Self {
            text: self.text.split_off(start as usize),
            fields: self.fields.split_off(fields as usize),
            neighbours: self.neighbours.split_off(first.min(self.neighbours.len())),
            tokens: self
                .tokens
                .drain(first..)
                .map(|token| token.moved(-(start as i32), -(fields as i32)))
                .collect(),
            ..Self::default()
        }
    }

    pub fn memory(&self) -> usize {
        self.text.len() + self.fields.len() + self.tokens.len() * size_of::<Place>()
    }
}

impl Place {
    fn moved(self, text: i32, fields: i32) -> Self {
        Self {
            start: self.start.wrapping_add_signed(text),
            end: self.end.wrapping_add_signed(text),
            fields: (self.fields.0.wrapping_add_signed(fields), self.fields.1.wrapping_add_signed(fields)),
        }
    }
}
