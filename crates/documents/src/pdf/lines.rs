//! Makes lines of placed letters, in the order in which they are drawn. A line ends at a gap, so a cell is one too.

use pdf_extract::{ColorSpace, MediaBox, OutputDev, OutputError, Path, Transform};

use crate::prose::is_unspaced;

/// In ems, the least gap that is a space, and the least that parts two cells.
const SPACE: f32 = 0.13;
const GUTTER: f32 = 1.1;
/// The most bytes of a page's marks of footnotes that are remembered.
const MAX_MARKS: usize = 256;

/// Its place is measured along its own direction and across that, so that turned pages read as upright ones.
#[derive(Clone, Default)]
pub(super) struct Line {
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// The height of its baseline, which grows up the page.
    pub y: f32,
    pub size: f32,
    /// The width of its first letter in ems, and whether any other has another.
    pitch: f32,
    is_proportional: bool,
}

impl Line {
    /// Whether it is set in a typewriter's font. In any other, these characters are narrower or wider than the rest.
    pub fn is_monospaced(&self) -> bool {
        let is_telling = |c| "fijlmrtwIMW.,:;/-()".contains(c);
        !self.is_proportional && (0.5..0.65).contains(&self.pitch) && self.text.contains(is_telling)
    }

    /// The gap in ems past which what follows is another line. Justified text has wide spaces, most of all after a stop.
    fn widest_space(&self) -> f32 {
        match self.text.chars().next_back() {
            Some(' ') => 3.0,
            Some('.' | ',' | ':' | ';' | '?' | '!') => 1.6,
            _ => GUTTER,
        }
    }
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}') && !c.is_numeric()
}

/// Hebrew and Arabic are drawn from the left like all else. This turns a line of them round, but not the numbers and the
/// Latin words in it.
fn in_reading_order(text: &str) -> String {
    let is_foreign = |c: char| c.is_alphanumeric() && !is_right_to_left(c);
    let mut letters: Vec<char> = text.chars().rev().collect();
    for run in letters.split_mut(|&c| is_right_to_left(c)) {
        if let Some((first, last)) =
            run.iter().position(|&c| is_foreign(c)).zip(run.iter().rposition(|&c| is_foreign(c)))
        {
            run[first..=last].reverse();
        }
    }
    letters.into_iter().collect()
}

#[derive(Default)]
pub(super) struct Lines {
    pub pages: Vec<Vec<Line>>,
    page: Vec<Line>,
    line: Line,
    /// The marks of footnotes that the page has had so far, with a space before each.
    note_marks: String,
    is_in_note_mark: bool,
    /// The bytes that the pages hold, with room for their text once more.
    pub memory: usize,
    /// How many glyphs stand for letters, and how many for nothing that the font tells.
    pub known_glyphs: usize,
    pub unknown_glyphs: usize,
}

impl Lines {
    /// Forgets all after the first `pages`.
    pub fn truncate(&mut self, pages: usize) {
        self.pages.truncate(pages);
        (self.page, self.line) = Default::default();
    }

    fn finish_line(&mut self) {
        let mut line = std::mem::take(&mut self.line);
        let count = |test: fn(char) -> bool| line.text.chars().filter(|&c| test(c)).count();
        if !line.text.is_ascii() && 2 * count(is_right_to_left) > count(char::is_alphabetic) {
            line.text = in_reading_order(&line.text);
        }
        let text = line.text.trim();
        let is_mark = |word: &str| !word.is_empty() && self.note_marks.split(' ').any(|mark| mark == word);
        let note = text.split_once(' ').filter(|(first, _)| is_mark(first));
        line.text = note.map_or(text, |(_, rest)| rest).to_owned();
        if !line.text.is_empty() {
            self.memory += size_of::<Line>() + 2 * line.text.len() + 32;
            self.page.push(line);
        }
    }
}

impl OutputDev for Lines {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        _: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let (along, width) = (at.m11.hypot(at.m12), width as f32);
        let (dx, dy) = (at.m11 / along, at.m12 / along);
        let (x, y) = ((at.m31 * dx + at.m32 * dy) as f32, (at.m32 * dx - at.m31 * dy) as f32);
        let (advance, size) = (width * (size * along) as f32, (size * at.m21.hypot(at.m22)).abs() as f32);
        let is_known = !text.is_empty() && !text.contains(|c: char| c.is_control() && !c.is_whitespace());
        *(if is_known { &mut self.known_glyphs } else { &mut self.unknown_glyphs }) += 1;
        if !(x + y + size + advance).is_finite() {
            return Ok(());
        }
        let (line, em) = (&self.line, self.line.size.max(size));
        let (gap, rise) = ((x - line.right) / em, (y - line.y) / em);
        let is_space = text.trim().is_empty() && is_known;
        let runs_leftwards = gap > -3.0 && text.starts_with(is_right_to_left);
        if line.text.is_empty()
            || rise.abs() > 0.6
            || gap > line.widest_space()
            || (gap < -1.0 && !runs_leftwards)
        {
            self.finish_line();
            if is_space {
                return Ok(());
            }
            self.line = Line { left: x, right: x, y, size, pitch: width, ..Line::default() };
        } else if gap > SPACE && !line.text.ends_with(' ') {
            // Justified Chinese and Japanese have gaps between any two characters.
            let is_stretched = gap < 0.7 && line.text.ends_with(is_unspaced) && text.starts_with(is_unspaced);
            self.line.text.extend((!is_stretched).then_some(' '));
        }
        let line = &mut self.line;
        let is_raised = y - line.y > 0.2 * em && size < 0.85 * line.size;
        let is_note_mark = is_raised && text.starts_with(|c: char| c.is_ascii_digit() || "*†‡".contains(c));
        let starts_mark = !std::mem::replace(&mut self.is_in_note_mark, is_note_mark);
        if is_note_mark && self.note_marks.len() < MAX_MARKS {
            self.note_marks.extend([if starts_mark { " " } else { "" }, text]);
        }
        if size > 1.2 * line.size {
            // A line may start with the mark of its footnote.
            if line.y - y > 0.2 * em && line.text.trim_end().bytes().all(|byte| byte.is_ascii_digit()) {
                line.text.clear();
            }
            (line.y, line.size) = (y, size);
        }
        if text.starts_with(is_right_to_left) {
            // The letters of a ligature are in reading order already, and the line will be turned round.
            line.text.extend(text.chars().rev());
        } else if is_known && !is_note_mark {
            line.text.push_str(text);
        }
        line.is_proportional |= (width - line.pitch).abs() > 0.01 && !is_space;
        line.right = x + advance;
        Ok(())
    }

    /// A drawing has no strokes but those that end its pages.
    fn stroke(&mut self, _: &Transform, _: &ColorSpace, _: &[f64], _: &Path) -> Result<(), OutputError> {
        self.finish_line();
        self.note_marks.clear();
        self.page.shrink_to_fit();
        self.pages.push(std::mem::take(&mut self.page));
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
