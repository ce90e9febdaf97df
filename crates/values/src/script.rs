//! The scripts that are written without spaces.

/// Whether `c` is a Chinese character.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}' | '〇')
}

/// Whether `c` is of either Japanese syllabary.
pub fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}')
}

/// Whether `c` is Chinese, Japanese, Thai, Lao, Burmese or Khmer.
#[inline]
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{e00}'
        && (is_han(c)
            || is_kana(c)
            || matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'))
}
