//! How a join is written into text that is otherwise kept, and how it is taken out again.

use mwu_corpus::is_unspaced;

/// Whether a joiner between two characters stands for a space, rather than for nothing.
fn replaces_space(before: Option<char>, after: Option<char>, is_prose: bool) -> bool {
    !(after.is_some_and(char::is_whitespace)
        || (is_prose && before.into_iter().chain(after).any(is_unspaced)))
}

/// What must follow the joiner in place of `text[start..end]`, which lies between two words of a unit.
/// Nothing, if no joiner can stand there, as between a word and its comma.
#[inline]
pub(crate) fn after_joiner(text: &str, start: usize, end: usize, is_prose: bool) -> Option<&str> {
    let (before, between) = (text[..start].chars().next_back(), &text[start..end]);
    let replaces_up_to = |at: usize| replaces_space(before, text[at..].chars().next(), is_prose);
    if between == " " && replaces_up_to(end) { Some("") } else { (!replaces_up_to(start)).then_some(between) }
}

/// The input from which text output was made. `is_prose` says that its format was `text`, and `is_escaped`
/// that it was written with `escape`. Without that, the input must not have held the joiner.
///
/// ```
/// assert_eq!(mwu_annotate::undo("New_York, New_\nYork, 绿_茶, a\\_b", '_', true, true), "New York, New\nYork, 绿茶, a_b");
/// ```
pub fn undo(text: &str, joiner: char, is_prose: bool, is_escaped: bool) -> String {
    let (mut input, mut chars) = (String::with_capacity(text.len()), text.chars());
    while let Some(c) = chars.next() {
        if is_escaped && c == '\\' {
            input.extend(chars.next());
        } else if c != joiner {
            input.push(c);
        } else if replaces_space(input.chars().next_back(), chars.clone().next(), is_prose) {
            input.push(' ');
        }
    }
    input
}
