//! The packing by hand of sort keys, and of records that are too many for bincode.
//!
//! A reader trusts its bytes: the same run wrote them moments before. Stored indexes do not use this.

/// The number of bytes that hold every value up to `max`.
pub fn width_of(max: u64) -> usize {
    (u64::BITS - max.leading_zeros()).div_ceil(8) as usize
}

/// A record with a packed form of its own.
pub trait Packed: Sized {
    fn put(&self, record: &mut Vec<u8>);
    /// Takes what [`put`](Self::put) wrote off the front of `record`.
    fn take(record: &mut &[u8]) -> Self;
}

/// Appends values to a record.
pub trait Put {
    /// Seven bits a byte, so that small values are short.
    fn put_var(&mut self, value: u64);
    /// Big-endian, so that records sort as their values do.
    fn put_u32(&mut self, value: u32);
    /// Big-endian, so that records sort as their values do.
    fn put_u64(&mut self, value: u64);
    fn put_f64(&mut self, value: f64);
    /// The length, then the bytes.
    fn put_bytes(&mut self, bytes: &[u8]);
}

impl Put for Vec<u8> {
    #[inline]
    fn put_var(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    #[inline]
    fn put_u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    #[inline]
    fn put_u64(&mut self, value: u64) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    #[inline]
    fn put_f64(&mut self, value: f64) {
        self.put_u64(value.to_bits());
    }

    #[inline]
    fn put_bytes(&mut self, bytes: &[u8]) {
        self.put_var(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }
}

/// Takes values off the front of a record, as [`Put`] wrote them.
pub trait Take<'a> {
    fn take_array<const N: usize>(&mut self) -> [u8; N];
    fn take_bytes(&mut self) -> &'a [u8];

    #[inline]
    fn take_u8(&mut self) -> u8 {
        self.take_array::<1>()[0]
    }

    #[inline]
    fn take_var(&mut self) -> u64 {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte = self.take_u8();
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value;
            }
            shift += 7;
        }
    }

    #[inline]
    fn take_u32(&mut self) -> u32 {
        u32::from_be_bytes(self.take_array())
    }

    #[inline]
    fn take_u64(&mut self) -> u64 {
        u64::from_be_bytes(self.take_array())
    }

    #[inline]
    fn take_f64(&mut self) -> f64 {
        f64::from_bits(self.take_u64())
    }
}

impl<'a> Take<'a> for &'a [u8] {
    #[inline]
    fn take_array<const N: usize>(&mut self) -> [u8; N] {
        let (head, rest) = self.split_first_chunk().expect("a frame holds whole records");
        *self = rest;
        *head
    }

    #[inline]
    fn take_bytes(&mut self) -> &'a [u8] {
        let len = self.take_var() as usize;
        let (head, rest) = self.split_at(len);
        *self = rest;
        head
    }
}

/// Bytes that sort the greatest number first.
#[inline]
pub fn descending(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    if number < 0.0 { bits } else { !bits ^ 1 << 63 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_around_two_to_the_31_and_32_survive() {
        let values = [0, 127, 128, (1 << 31) - 1, (1 << 31) + 1, (1 << 32) - 1, (1 << 32) + 1, u64::MAX];
        let mut record = Vec::new();
        values.iter().for_each(|&value| record.put_var(value));
        let mut rest = &record[..];
        assert_eq!(values.map(|_| rest.take_var()), values);
        assert!(rest.is_empty());
    }
}
