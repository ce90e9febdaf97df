//! One row as TSV, CSV or JSON. Whatever the corpus holds stays text in each.

use std::borrow::Cow;

use crate::{Tokens, Value};

/// Text with every character that could steer a terminal written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().collect() } else { String::from(c) }).collect()
}

fn power_of_ten(exponent: i32) -> f64 {
    const EXACT: [f64; 20] = {
        let (mut powers, mut exponent) = ([0.0; 20], 0);
        while exponent < 20 {
            (powers[exponent], exponent) = (10u64.pow(exponent as u32) as f64, exponent + 1);
        }
        powers
    };
    EXACT.get(exponent as usize).copied().unwrap_or_else(|| 10f64.powi(exponent))
}

/// Writes `number` with at most `digits` significant digits. Formatting floats with the standard library
/// would take most of the time of a long list.
pub(super) fn put_number(number: f64, digits: i32, out: &mut Vec<u8>) {
    if !number.is_normal() || number.abs() < 1e-200 {
        return out.push(b'0');
    }
    out.extend((number < 0.0).then_some(b'-'));
    // The power of ten is guessed from that of two, and is at most one too low.
    let exponent = (((number.abs().to_bits() >> 52) as i32 - 1023) * 78_913) >> 18;
    let scaled = number.abs() * power_of_ten(digits - 1 - exponent);
    let is_low = scaled >= power_of_ten(digits);
    let scale = exponent + i32::from(is_low) + 1 - digits;
    let mut buffer = itoa::Buffer::new();
    let all = buffer.format((if is_low { scaled / 10.0 } else { scaled } + 0.5) as u64);
    let (significant, point) = (all.trim_end_matches('0').as_bytes(), all.len() as i32 + scale);
    let is_plain = (-3..=15).contains(&point);
    let whole = if is_plain { point.max(0) as usize } else { 1 };
    out.extend_from_slice(&significant[..whole.min(significant.len())]);
    out.extend_from_slice(&b"000000000000000"[..whole.max(1) - whole.min(significant.len())]);
    if significant.len() > whole {
        out.extend_from_slice(&b".000"[..if is_plain { 1 - point.min(0) } else { 1 } as usize]);
        out.extend_from_slice(&significant[whole..]);
    }
    if !is_plain {
        out.push(b'e');
        out.extend_from_slice(buffer.format(point - 1).as_bytes());
    }
}

/// Writes a cell on one line, with tokens joined by spaces.
pub(super) fn put_plain(value: Value, is_terminal: bool, out: &mut Vec<u8>) {
    match value {
        Value::Empty => {}
        Value::Count(count) => out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
        Value::Number(number) => put_number(number, 9, out),
        Value::Flag(flag) => out.extend_from_slice(if flag { b"yes" } else { b"no" }),
        Value::Unit(unit) if is_terminal => out.extend(printable(&unit.to_string()).as_bytes()),
        Value::Unit(unit) => unit.print(out),
        Value::Text(text) | Value::Tokens(Tokens(text)) if is_terminal => {
            out.extend(printable(&text.replace('\t', " ")).as_bytes())
        }
        Value::Text(text) | Value::Tokens(Tokens(text)) => out
            .extend(text.bytes().map(|byte| if matches!(byte, b'\t' | b'\n' | b'\r') { b' ' } else { byte })),
    }
}

pub(super) fn tsv_row<'a>(values: impl Iterator<Item = Value<'a>>, is_terminal: bool, out: &mut Vec<u8>) {
    for value in values {
        put_plain(value, is_terminal, out);
        out.push(b'\t');
    }
    out.pop();
    out.push(b'\n');
}

pub(super) fn csv_row<'a>(values: impl Iterator<Item = Value<'a>>, is_terminal: bool, out: &mut Vec<u8>) {
    let mut cell = Vec::new();
    for value in values {
        cell.clear();
        put_plain(value, is_terminal, &mut cell);
        let is_text = matches!(value, Value::Text(_) | Value::Unit(_) | Value::Tokens(_));
        // A spreadsheet would run such a cell as a formula. It may also split at a semicolon outside quotes.
        let is_formula =
            is_text && matches!(cell.trim_ascii_start().first(), Some(b'=' | b'+' | b'-' | b'@'));
        let quote = (is_formula || cell.iter().any(|byte| b"\",;".contains(byte))).then_some(b'"');
        out.extend(quote.into_iter().chain(is_formula.then_some(b'\'')));
        out.extend(cell.iter().flat_map(|&byte| std::iter::repeat_n(byte, if byte == b'"' { 2 } else { 1 })));
        out.extend(quote.into_iter().chain([b',']));
    }
    out.pop();
    out.extend(b"\r\n");
}

pub(super) fn json_row<'a>(columns: &[String], values: impl Iterator<Item = Value<'a>>, out: &mut Vec<u8>) {
    for (index, (column, value)) in columns.iter().zip(values).enumerate() {
        out.push(if index == 0 { b'{' } else { b',' });
        let text = |out: &mut Vec<u8>, text: &str| serde_json::to_writer(out, text);
        text(out, column).expect("memory takes any text");
        out.push(b':');
        let written = match value {
            Value::Empty => serde_json::to_writer(&mut *out, &()),
            Value::Count(_) | Value::Number(_) => {
                put_plain(value, false, out);
                Ok(())
            }
            Value::Flag(flag) => text(out, if flag { "yes" } else { "no" }),
            Value::Text(cell) => text(out, cell),
            Value::Unit(unit) => serde_json::to_writer(&mut *out, &unit.elements().collect::<Vec<_>>()),
            Value::Tokens(tokens) => serde_json::to_writer(&mut *out, &tokens.iter().collect::<Vec<_>>()),
        };
        written.expect("memory takes any text");
    }
    out.extend(b"}\n");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(value: f64) -> String {
        let mut out = Vec::new();
        put_number(value, 9, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn numbers_keep_nine_digits() {
        let values = [0.0, 1.0, -0.5, 1200.0, 0.00123456789012, 1.5e-7, 0.99999999999, 1e-5];
        assert_eq!(values.map(number), ["0", "1", "-0.5", "1200", "0.00123456789", "1.5e-7", "1", "1e-5"]);
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..10_000 {
            let value = (random.f64() - 0.5) * 10f64.powi(random.i32(-30..20));
            assert!((number(value).parse::<f64>().unwrap() / value - 1.0).abs() < 1e-8, "{value}");
        }
    }

    #[test]
    fn no_cell_becomes_a_formula() {
        let mut out = Vec::new();
        csv_row(
            [Value::Tokens(Tokens("=SUM(A1)\t\"x\"")), Value::Text("a;=b"), Value::Number(-1.0)].into_iter(),
            false,
            &mut out,
        );
        assert_eq!(str::from_utf8(&out).unwrap(), "\"'=SUM(A1) \"\"x\"\"\",\"a;=b\",-1\r\n");
    }
}
