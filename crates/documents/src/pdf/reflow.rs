//! Joins the lines of a PDF into paragraphs, over the ends of columns and pages too.

use super::lines::Line;
use crate::Result;
use crate::prose::{Prose, is_unspaced};

/// In ems, the least width of a column of running text. Narrower lines are mostly cells and labels.
const COLUMN: f32 = 14.0;
/// How many lines each way show where the right margin is.
const NEAR: usize = 3;

const BULLETS: [char; 12] = ['•', '◦', '▪', '■', '●', '○', '‣', '⁃', '∗', '・', '\u{f0b7}', '\u{f0a7}'];

fn is_same_size(one: &Line, other: &Line) -> bool {
    (one.size - other.size).abs() < 0.12 * one.size
}

/// The distance from one baseline down to the next in ems, if the lines stand one over the other in one size.
fn leading(line: &Line, next: &Line) -> Option<f32> {
    let leading = (line.y - next.y) / line.size;
    (is_same_size(line, next) && leading > 0.6 && next.left < line.right && line.left < next.right)
        .then_some(leading)
}

/// The usual leading inside a paragraph, which in a manuscript is double.
fn usual_leading(lines: &[&Line]) -> f32 {
    let goes_on = |pair: &&[&Line]| pair[1].text.starts_with(|c: char| c.is_lowercase() || is_unspaced(c));
    let mut leadings: Vec<f32> =
        lines.windows(2).filter(goes_on).filter_map(|pair| leading(pair[0], pair[1])).collect();
    leadings.sort_by(f32::total_cmp);
    leadings.get(leadings.len() / 2).map_or(1.3, |&median| median.clamp(1.2, 2.6))
}

/// Whether it leads to a page number in a table of contents.
fn has_leader(line: &Line) -> bool {
    [". . . . .", ".......", "· · · · ·"].iter().any(|dots| line.text.contains(dots))
}

fn is_item(line: &Line) -> bool {
    let (mark, _) = line.text.split_once(' ').unwrap_or_default();
    let number = mark.strip_suffix(['.', ')']).unwrap_or_default();
    line.text.starts_with(BULLETS)
        || ["-", "–", "*"].contains(&mark)
        || ((1..3).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether the paragraph of the line at `at` goes on in the next.
fn goes_on(lines: &[&Line], at: usize, max_leading: f32) -> bool {
    let (line, Some(&next)) = (lines[at], lines.get(at + 1)) else { return false };
    let is_stacked = |&at: &usize| leading(lines[at], lines[at + 1]).is_some_and(|it| it <= max_leading);
    let is_wide = line.right - line.left > COLUMN * line.size;
    let is_mid_sentence =
        next.text.starts_with(|c: char| c.is_lowercase() || (c.is_alphabetic() && !c.is_uppercase()));
    if is_item(next) {
        return false;
    }
    let above = (0..at).rev().take(NEAR).take_while(is_stacked);
    let below = (at..lines.len() - 1).take(NEAR).take_while(is_stacked).map(|at| at + 1);
    let margin = above.chain(below).map(|at| lines[at].right).fold(line.right, f32::max);
    // A wrapped line has no room for the next word.
    let word = next.text.chars().take_while(|&c| c != ' ' && !is_unspaced(c)).count() + 3;
    let is_full = line.right + word as f32 * 0.55 * line.size > margin;
    if is_stacked(&at) {
        let is_indented =
            next.left - line.left > 0.7 * line.size && line.text.ends_with(['.', '?', '!', '。']);
        // The first cell of a table is short, and has another beside it.
        let is_cell = is_wide
            && next.right - next.left < 0.5 * (line.right - line.left)
            && lines.get(at + 2).is_some_and(|other| (other.y - next.y).abs() < 0.3 * next.size);
        return is_full && (is_mid_sentence || is_wide) && !is_indented && !is_cell;
    }
    let starts_column = next.y > line.y + line.size;
    starts_column && is_wide && is_full && is_mid_sentence && is_same_size(line, next)
}

pub(super) fn write(pages: &[Vec<Line>], prose: &mut Prose) -> Result<()> {
    let lines: Vec<&Line> = pages.iter().flatten().collect();
    let bytes = |test: fn(&Line) -> bool| {
        lines.iter().filter(|line| test(line)).map(|line| line.text.len()).sum::<usize>()
    };
    // Among other text, paragraphs in a typewriter's font are code.
    let has_code = 2 * bytes(Line::is_monospaced) < bytes(|_| true);
    let (max_leading, mut start) = (1.15 * usual_leading(&lines), 0);
    for at in 0..lines.len() {
        if !has_leader(lines[at]) && goes_on(&lines, at, max_leading) {
            continue;
        }
        let paragraph = &lines[std::mem::replace(&mut start, at + 1)..=at];
        let is_code = has_code && paragraph.iter().all(|line| line.is_monospaced());
        if is_code || has_leader(lines[at]) {
            continue;
        }
        for line in paragraph {
            prose.push(line.text.trim_start_matches(BULLETS))?;
            prose.paragraph.wrap_line();
        }
        prose.end_paragraph()?;
    }
    Ok(())
}
