//! A concordance for people: lines aligned on their nodes, and cut to the width of the screen.

use mwu::{ConcordanceLine, Result, TableFile, printable};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The rows that set the widths of the columns.
const MEASURED: usize = 40;
/// The spaces between the four columns.
const GUTTERS: usize = 6;

pub struct Kwic {
    screen: usize,
    is_bold: bool,
    /// The document or its fields, the left context, the node and the right context.
    waiting: Vec<[String; 4]>,
    widths: Option<[usize; 4]>,
}

/// As many of `chars` as fit in `width` columns together with an ellipsis, and that ellipsis.
fn fitting(chars: impl Iterator<Item = char>, width: usize) -> Vec<char> {
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= width
    };
    chars.take_while(fits).chain((width > 0).then_some('…')).collect()
}

fn keep_start(text: &str, width: usize) -> String {
    if text.width() <= width { text.into() } else { fitting(text.chars(), width).into_iter().collect() }
}

fn keep_end(text: &str, width: usize) -> String {
    if text.width() <= width {
        text.into()
    } else {
        fitting(text.chars().rev(), width).into_iter().rev().collect()
    }
}

impl Kwic {
    pub fn new(is_terminal: bool) -> Self {
        let terminal = terminal_size::terminal_size_of(std::io::stdout()).filter(|_| is_terminal);
        let screen =
            terminal.map(|(width, _)| width.0.into()).or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
        let is_plain = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        let (screen, is_bold) = (screen.unwrap_or(120).max(24), is_terminal && !is_plain);
        Self { screen, is_bold, waiting: Vec::new(), widths: None }
    }

    pub fn row(&mut self, line: ConcordanceLine, output: &mut TableFile) -> Result<()> {
        let [left, node, right] = line.as_written();
        let source = if line.fields.is_empty() { line.document } else { &line.fields.join(", ") };
        self.waiting.push([source, &left, &node, &right].map(|text| printable(text).into()));
        if self.widths.is_some() || self.waiting.len() == MEASURED { self.flush(output) } else { Ok(()) }
    }

    fn measure(&self) -> [usize; 4] {
        let widest = |column: usize| self.waiting.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let (document, node) = (widest(0).min(self.screen / 6), widest(2).min(self.screen / 3));
        let contexts = self.screen - GUTTERS - document - node;
        [document, contexts / 2, node, contexts - contexts / 2]
    }

    pub fn flush(&mut self, output: &mut TableFile) -> Result<()> {
        let widths = self.widths.unwrap_or_else(|| self.measure());
        self.widths = Some(widths);
        let (bold, plain) = if self.is_bold { ("\x1b[1m", "\x1b[0m") } else { ("", "") };
        let padding = |text: &str, width: usize| " ".repeat(width.saturating_sub(text.width()));
        for [document, left, node, right] in self.waiting.drain(..) {
            let (document, left) = (keep_end(&document, widths[0]), keep_end(&left, widths[1]));
            // A node longer than those that were measured takes room from its right context.
            let node = keep_start(&node, widths[2] + widths[3]);
            let right =
                keep_start(&right, (widths[2] + widths[3]).saturating_sub(node.width().max(widths[2])));
            let [a, b, c] =
                [(&document, 0), (&left, 1), (&node, 2)].map(|(text, at)| padding(text, widths[at]));
            output.line(format!("{document}{a}  {b}{left}  {bold}{node}{plain}{c}  {right}").trim_end())?;
        }
        Ok(())
    }
}
