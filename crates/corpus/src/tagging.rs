//! The optional steps between a parser and the sink: finding words, and giving them tags and lemmas.

use std::sync::{Arc, Mutex};

use mwu_tagger::Model;

use crate::{Result, Span, Token};

/// A longer sentence is tagged in parts of this many tokens or bytes, counted from its start.
const MAX_TOKENS: usize = 1024;
const MAX_BYTES: usize = 64 << 10;

/// Takes tokens, in order.
pub(crate) type Tagged<'a> = &'a mut dyn FnMut(Token) -> Result<()>;

/// Finds the words of a script without spaces. It may tag them too.
pub(crate) trait Segmenter: Send + Sync {
    /// The name of its model. Segmenters that may give other tokens or tags have other names.
    fn model(&self) -> &str;

    /// Cuts a token, which may be a whole run of letters. `source` is the text in which its span lies.
    fn split(&self, token: Token, source: &str, each: Tagged) -> Result<()>;
}

/// A model, with a tagger for each thread. A tagger's cache of word types thus outlives a block.
pub(crate) struct Taggers {
    pub model: Arc<Model>,
    idle: Mutex<Idle>,
}

struct Idle {
    taggers: Vec<mwu_tagger::Tagger>,
    /// The bytes for the cache of each.
    memory: usize,
}

impl Taggers {
    pub fn new(model: Arc<Model>) -> Self {
        Self { model, idle: Mutex::new(Idle { taggers: Vec::new(), memory: 1 << 20 }) }
    }

    fn idle(&self) -> std::sync::MutexGuard<'_, Idle> {
        self.idle.lock().expect("nothing panics under the lock")
    }

    pub fn set_memory(&self, memory: usize) {
        self.idle().memory = memory;
    }

    pub fn take(&self) -> mwu_tagger::Tagger {
        let mut idle = self.idle();
        idle.taggers.pop().unwrap_or_else(|| mwu_tagger::Tagger::new(self.model.clone(), idle.memory))
    }

    pub fn give_back(&self, tagger: mwu_tagger::Tagger) {
        self.idle().taggers.push(tagger);
    }
}

/// What a model adds to the tokens of one input. They keep the rest as they came.
#[derive(Clone)]
pub(crate) struct Tagging {
    pub taggers: Arc<Taggers>,
    pub tags: bool,
    pub lemmas: bool,
}

/// A token whose texts lie one after another in [`Sentence::texts`]. Most forms are just their span of the source, and
/// are not copied.
struct HeldToken {
    /// Where its form, its lemma and its tag start, and where that ends.
    bounds: [u32; 4],
    span: Span,
    space_before: Option<bool>,
}

/// Holds tokens back until their sentence is whole.
#[derive(Default)]
pub(crate) struct Sentence {
    texts: String,
    tokens: Vec<HeldToken>,
    /// The bytes of the forms that were not copied.
    bytes: usize,
    /// Empty, and kept only for its room.
    forms: Vec<&'static str>,
}

/// The same room, for texts of another lifetime.
fn recycled<'a>(mut forms: Vec<&str>) -> Vec<&'a str> {
    forms.clear();
    forms.into_iter().map(|_| "").collect()
}

impl Sentence {
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Whether what it holds must be passed on before a token with this form is added.
    #[inline]
    pub fn is_too_full_for(&self, form: &str) -> bool {
        self.tokens.len() >= MAX_TOKENS || self.bytes + self.texts.len() + form.len() > MAX_BYTES
    }

    #[inline(always)]
    pub fn push(&mut self, token: Token, source: &str) {
        let Token { mut form, lemma, tag, span, space_before } = token;
        if source.as_bytes().get(span.range()).is_some_and(|written| std::ptr::eq(written, form.as_bytes())) {
            self.bytes += std::mem::take(&mut form).len();
        }
        let mut push = |text: &str| {
            if !text.is_empty() {
                self.texts.push_str(text);
            }
            self.texts.len() as u32
        };
        let bounds = [push(""), push(form), push(lemma), push(tag)];
        self.tokens.push(HeldToken { bounds, span, space_before });
    }

    #[inline(always)]
    pub fn token<'a>(&'a self, index: usize, source: &'a str) -> Token<'a> {
        let HeldToken { bounds, span, space_before } = self.tokens[index];
        let text = |part: usize| &self.texts[bounds[part] as usize..bounds[part + 1] as usize];
        Token {
            form: self.form(&self.tokens[index], source),
            lemma: text(1),
            tag: text(2),
            span,
            space_before,
        }
    }

    #[inline(always)]
    fn form<'a>(&'a self, token: &HeldToken, source: &'a str) -> &'a str {
        let copy = token.bounds[0] as usize..token.bounds[1] as usize;
        if copy.is_empty() { &source[token.span.range()] } else { &self.texts[copy] }
    }

    /// Gives `each` the tokens, with what `tagging` adds to them.
    #[inline(always)]
    pub fn tag(
        &mut self,
        tagger: &mut mwu_tagger::Tagger,
        tagging: &Tagging,
        source: &str,
        mut each: impl FnMut(Token) -> Result<()>,
    ) -> Result<()> {
        let (mut forms, mut result) = (recycled(std::mem::take(&mut self.forms)), Ok(()));
        forms.extend(self.tokens.iter().map(|token| self.form(token, source)));
        tagger.tag(&forms, |index, tag, lemma| {
            let HeldToken { span, space_before, .. } = self.tokens[index];
            let token = Token {
                form: forms[index],
                lemma: if tagging.lemmas { lemma } else { self.token(index, source).lemma },
                tag: if tagging.tags { tag } else { self.token(index, source).tag },
                span,
                space_before,
            };
            if result.is_ok()
                && let Err(error) = each(token)
            {
                result = Err(error);
            }
        });
        self.forms = recycled(forms);
        result
    }

    pub fn clear(&mut self) {
        self.texts.clear();
        self.tokens.clear();
        self.bytes = 0;
    }
}
