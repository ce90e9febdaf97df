//! Finds running heads and page numbers: rows that stand apart at the top or the bottom of pages, and say much the same.

use std::collections::BTreeMap;

use super::lines::Line;

/// The most rows in a header or a footer.
const MAX_ROWS: usize = 3;
/// In ems, the least distance from their baseline to that of the body.
const APART: f32 = 1.6;

/// Lines at one height.
struct Row {
    page: usize,
    y: f32,
    /// Its letters, without the numbers that change from page to page.
    words: String,
}

fn is_at(line: &Line, y: f32) -> bool {
    (line.y - y).abs() < 0.3 * line.size
}

fn is_roman_number(word: &str) -> bool {
    word.bytes().all(|byte| b"ivx".contains(&byte)) || word.bytes().all(|byte| b"IVX".contains(&byte))
}

/// The heights of the rows at one edge that a gap parts from the rest. `down` is 1 from the top, and -1 from the bottom.
fn outer_rows(lines: &[Line], down: f32) -> Vec<f32> {
    let mut sorted: Vec<&Line> = lines.iter().collect();
    sorted.sort_by(|one, other| (down * other.y).total_cmp(&(down * one.y)));
    sorted.dedup_by(|line, first| is_at(line, first.y));
    let is_apart = |pair: &[&Line]| down * (pair[0].y - pair[1].y) > APART * pair[0].size.min(pair[1].size);
    let count = match sorted.len() {
        1 => 1,
        _ => sorted.windows(2).take(MAX_ROWS).rposition(is_apart).map_or(0, |last| last + 1),
    };
    sorted[..count].iter().map(|line| line.y).collect()
}

pub(super) fn remove(pages: &mut [Vec<Line>]) {
    let mut bands: BTreeMap<i32, Vec<Row>> = BTreeMap::new();
    let mut numbers = Vec::new();
    for (page, lines) in pages.iter().enumerate() {
        let mut heights = Vec::new();
        for (rank, y) in
            [1.0, -1.0].into_iter().flat_map(|down| outer_rows(lines, down).into_iter().enumerate())
        {
            let row = lines.iter().filter(|line| is_at(line, y));
            let words = row.flat_map(|line| line.text.split(|c: char| !c.is_alphabetic()));
            let words: String = words.filter(|word| !is_roman_number(word)).collect();
            if rank == 0 && words.is_empty() {
                numbers.push((page, y));
            }
            if !heights.contains(&y) {
                heights.push(y);
                bands.entry(y.round() as i32).or_default().push(Row { page, y, words });
            }
        }
    }
    // Left and right pages may take turns. Where most rows repeat, the rest are the heads of short sections.
    let is_furniture = |rows: &&Vec<Row>| {
        let repeats = |&at: &usize| {
            let mut near = at.saturating_sub(2)..rows.len().min(at + 3);
            near.any(|other| {
                let (row, other) = (&rows[at], &rows[other]);
                (1..=2).contains(&row.page.abs_diff(other.page)) && row.words == other.words
            })
        };
        2 * (0..rows.len()).filter(repeats).count() >= rows.len() && 5 * rows.len() >= pages.len()
    };
    let heads: Vec<_> = bands.values().filter(is_furniture).flatten().map(|row| (row.page, row.y)).collect();
    for (page, y) in heads.into_iter().chain(numbers) {
        pages[page].retain(|line| !is_at(line, y));
    }
}
