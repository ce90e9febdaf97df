//! Opens gzip, zstd, xz and bzip2 by their magic numbers, and reads each to the end of its last member.

use std::io::{self, Cursor, Read};

use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge;

pub(crate) type Bytes = Box<dyn Read + Send>;

/// The bytes that `raw` stands for, and the name of its codec. A decoder may use `memory` bytes.
pub(crate) fn open(mut raw: Bytes, memory: u64) -> io::Result<(Bytes, Option<&'static str>)> {
    let mut magic = Vec::new();
    (&mut raw).take(10).read_to_end(&mut magic)?;
    let raw = Cursor::new(magic.clone()).chain(raw);
    Ok(match magic[..] {
        [0x1f, 0x8b, ..] => (Box::new(flate2::read::MultiGzDecoder::new(raw)), Some("gzip")),
        [b'B', b'Z', b'h', _, 0x31, 0x41, 0x59, 0x26, 0x53, 0x59] | [b'B', b'Z', b'h', _, 0x17, 0x72, ..] => {
            (Box::new(bzip2::read::MultiBzDecoder::new(raw)), Some("bzip2"))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            let stream = liblzma::stream::Stream::new_stream_decoder(memory, liblzma::stream::CONCATENATED)?;
            (Box::new(liblzma::read::XzDecoder::new_stream(raw, stream)), Some("xz"))
        }
        // Parallel compressors start with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::new(raw)?;
            decoder.window_log_max(memory.max(1 << 10).ilog2().min(31))?;
            (Box::new(decoder), Some("zstd"))
        }
        _ => (Box::new(raw), None),
    })
}

/// Whether a decoder failed for want of memory, and not on damaged data.
pub(crate) fn needs_more_memory(error: &io::Error) -> bool {
    use liblzma::stream::Error::{Mem, MemLimit};
    error.kind() == io::ErrorKind::OutOfMemory
        || error.get_ref().is_some_and(|cause| {
            matches!(cause.downcast_ref(), Some(Mem | MemLimit))
                || cause
                    .downcast_ref()
                    .is_some_and(|cause: &zstd::Error| cause.is(ZSTD_error_frameParameter_windowTooLarge))
        })
}
