//! The text of a pattern to its tree, by recursive descent. From loose to tight: `|`, sequence, repeat, `&`, `!`.

use mwu_runtime::{Error, Opt, Result, message};

use super::matcher::MAX_SLOTS;
use super::{Node, Test, copies, presets};
use crate::Classes;
use crate::glob::Glob;

const MAX_BYTES: usize = 4096;
const MAX_DEPTH: usize = 32;
const OPERATORS: &str = "()|&!?+{}";
const QUOTES: [char; 2] = ['"', '\''];

pub(super) fn parse(text: &str) -> Result<Node> {
    if text.len() > MAX_BYTES {
        return Err(Error::usage(message!(
            "{} is longer than {MAX_BYTES} bytes; shorten it with classes, or with globs such as /NN*",
            Opt::Pattern
        )));
    }
    let mut parser = Parser { text, rest: text, depth: 0 };
    let root = parser.choice()?;
    if parser.peek().is_some() {
        return Err(parser.error("this `)` closes nothing; remove it, or write /\")\" for the tag"));
    }
    if slots(&root) > MAX_SLOTS {
        return Err(Error::usage(message!(
            "{} has more than {MAX_SLOTS} items once its repeats are written out; use + or * for long runs",
            Opt::Pattern
        )));
    }
    Ok(root)
}

fn slots(node: &Node) -> usize {
    match node {
        Node::Slot(_) => 1,
        Node::Sequence(nodes) | Node::Choice(nodes) => nodes.iter().map(slots).fold(0, usize::saturating_add),
        Node::Repeat { node, min, max } => slots(node).saturating_mul(copies(*min, *max)),
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn error(&self, problem: &str) -> Error {
        self.error_at(self.rest, problem)
    }

    /// `place` is the text from the fault on.
    fn error_at(&self, place: &str, problem: &str) -> Error {
        let column = self.text[..self.text.len() - place.len()].chars().count() + 1;
        let text = self.text.replace(char::is_whitespace, " ");
        Error::usage(message!("{} `{text}`, at character {column}: {problem}", Opt::Pattern))
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn eat(&mut self, operator: char) -> bool {
        let found = self.peek() == Some(operator);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn nested<T>(&mut self, inner: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(&format!("it nests more than {MAX_DEPTH} deep; remove some brackets")));
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    fn choice(&mut self) -> Result<Node> {
        let (mut tests, mut runs) = (Vec::new(), Vec::new());
        loop {
            match self.sequence()? {
                Node::Slot(test) => tests.push(test),
                run => runs.push(run),
            }
            if !self.eat('|') {
                break;
            }
        }
        // Alternatives of one slot make one slot, which can be negated and counts once against the limit.
        if !tests.is_empty() {
            runs.push(Node::Slot(Test::Any(tests)));
        }
        Ok(if runs.len() == 1 { runs.remove(0) } else { Node::Choice(runs) })
    }

    fn sequence(&mut self) -> Result<Node> {
        let mut nodes = vec![self.repeat()?];
        while !matches!(self.peek(), None | Some('|' | ')')) {
            nodes.push(self.repeat()?);
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) })
    }

    fn repeat(&mut self) -> Result<Node> {
        let node = self.conjunction()?;
        let (min, max) = if self.eat('?') {
            (0, Some(1))
        } else if self.eat('*') {
            (0, None)
        } else if self.eat('+') {
            (1, None)
        } else if self.peek() == Some('{') {
            self.bounds()?
        } else {
            return Ok(node);
        };
        Ok(Node::Repeat { node: Box::new(node), min, max })
    }

    fn bounds(&mut self) -> Result<(usize, Option<usize>)> {
        let read = || {
            let (inside, rest) = self.rest[1..].split_once('}')?;
            let (min, max) = inside.split_once(',').unwrap_or((inside, inside));
            let number = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
            let (min, max) = (number(min.trim())?, number(max.trim())?);
            min.or(max)?;
            let min = min.unwrap_or(0);
            max.is_none_or(|max| max >= min.max(1)).then_some((min, max, rest))
        };
        let (min, max, rest) = read().ok_or_else(|| {
            self.error("write a count as {2}, {2,} or {1,3}, smaller first, ending above 0")
        })?;
        self.rest = rest;
        Ok((min, max))
    }

    fn conjunction(&mut self) -> Result<Node> {
        let start = self.rest.trim_start();
        let first = self.item()?;
        if self.peek() != Some('&') {
            return Ok(first);
        }
        let mut tests = vec![self.test_of(first, start)?];
        while self.eat('&') {
            tests.push(self.test()?);
        }
        Ok(Node::Slot(Test::All(tests)))
    }

    fn test(&mut self) -> Result<Test> {
        let start = self.rest.trim_start();
        let node = self.item()?;
        self.test_of(node, start)
    }

    fn test_of(&self, node: Node, start: &str) -> Result<Test> {
        match node {
            Node::Slot(test) => Ok(test),
            _ => {
                Err(self
                    .error_at(start, "! and & apply to one word; write them as in !(NUM|DET) or NOUN&!PROPN"))
            }
        }
    }

    fn item(&mut self) -> Result<Node> {
        let start = self.rest.trim_start();
        let test = if self.eat('(') {
            let node = self.nested(Self::choice)?;
            if !self.eat(')') {
                return Err(
                    self.error_at(start, "this `(` is never closed; add `)`, or write /\"(\" for the tag")
                );
            }
            return Ok(node);
        } else if self.eat('!') {
            Test::Not(Box::new(self.nested(Self::test)?))
        } else if self.eat('.') {
            Test::Not(Box::new(Test::Gap))
        } else if self.eat('_') {
            Test::Gap
        } else if self.eat('/') || self.rest.starts_with(QUOTES) {
            self.tag()?
        } else {
            return self.name();
        };
        Ok(Node::Slot(test))
    }

    fn tag(&mut self) -> Result<Test> {
        let Some(quote) = self.rest.chars().next().filter(|c| QUOTES.contains(c)) else {
            let tag = self.take_while(|c| !c.is_whitespace() && !OPERATORS.contains(c));
            return self.unquoted(tag);
        };
        let (tag, rest) = (self.rest[1..].split_once(quote).filter(|(tag, _)| !tag.is_empty()))
            .ok_or_else(|| self.error("a quote needs a tag and an end, as in /\"PRP$\" or /\"''\""))?;
        self.rest = rest;
        Ok(Test::Tag { glob: Glob::literal(tag), written: tag.to_owned() })
    }

    fn unquoted(&self, tag: &str) -> Result<Test> {
        if tag.is_empty() {
            return Err(self.error("`/` needs a tag right after it, as in /NN or /\"(\""));
        }
        // Brown's `ppss+ber` would pass for a repeat and another tag.
        if self.rest.strip_prefix('+').is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
            return Err(self
                .error("put a space after a + that repeats, or quote a tag that holds one: /\"ppss+ber\""));
        }
        Ok(Test::Tag { glob: Glob::new(tag), written: tag.to_owned() })
    }

    fn name(&mut self) -> Result<Node> {
        let name = self.take_while(|c| c.is_alphanumeric() || "-_$:".contains(c));
        if name.is_empty() {
            let found = self.peek().map_or("the end".to_owned(), |c| format!("`{c}`"));
            return Err(self.error(&format!(
                "expected a class, a /TAG, a preset, `.` or `_`, but found {found}; write it as in (ADJ|NOUN)+ NOUN"
            )));
        }
        if let Some(class) = Classes::named(name) {
            return Ok(Node::Slot(Test::Class(class)));
        }
        match presets().find(|(preset, _)| preset.eq_ignore_ascii_case(name)) {
            Some((_, text)) => parse(text),
            None => self.unquoted(name).map(Node::Slot),
        }
    }
}
