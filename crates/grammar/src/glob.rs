//! Tags with `*` for any characters. Path globs do not serve: tags hold `/`, `?`, `[` and `{`.

use mwu_corpus::Normaliser;

/// The form in which a tag is compared with a normalised glob.
pub(crate) fn normalised(tag: &str, keep_case: bool) -> String {
    Normaliser::new(keep_case).normalise(tag).to_owned()
}

/// The literal pieces around the stars; there is at least one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Glob(Vec<String>);

impl Glob {
    /// `\*` is a literal star.
    pub fn new(text: &str) -> Self {
        let mut pieces: Vec<String> = Vec::new();
        for piece in text.split('*') {
            match pieces.last_mut().filter(|last| last.ends_with('\\')) {
                Some(last) => {
                    last.pop();
                    last.extend(["*", piece]);
                }
                None => pieces.push(piece.to_owned()),
            }
        }
        Self(pieces)
    }

    pub fn literal(tag: &str) -> Self {
        Self(vec![tag.to_owned()])
    }

    pub fn normalised(&self, keep_case: bool) -> Self {
        Self(self.0.iter().map(|piece| normalised(piece, keep_case)).collect())
    }

    /// The one tag that a glob without stars matches.
    pub fn as_literal(&self) -> Option<&str> {
        (self.0.len() == 1).then(|| self.0[0].as_str())
    }

    /// How many bytes of a tag it fixes.
    pub fn fixed_len(&self) -> usize {
        self.0.iter().map(String::len).sum()
    }

    /// If the tag matches, the shortest text that the first star can stand for.
    pub fn stem<'a>(&self, tag: &'a str) -> Option<&'a str> {
        let (first, others) = self.0.split_first()?;
        let mut rest = tag.strip_prefix(first.as_str())?;
        let Some((last, inner)) = others.split_last() else { return rest.is_empty().then_some(rest) };
        rest = rest.strip_suffix(last.as_str())?;
        let mut stem = None;
        for piece in inner {
            let (before, after) = rest.split_once(piece.as_str())?;
            stem.get_or_insert(before);
            rest = after;
        }
        stem.or(Some(rest))
    }
}
