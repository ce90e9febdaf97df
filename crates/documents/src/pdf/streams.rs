//! Unpacks the streams of a PDF within a limit, which the library does not have.

use std::io::{self, Read};

use flate2::read::ZlibDecoder;
use memchr::memmem;
use pdf_extract::{Object, Stream};

use crate::{Error, Result};

/// The most bytes to which one stream of text, of a font or of objects may unpack.
const MAX_STREAM: usize = 128 << 20;
/// LZW can do better only on a stream that is all one byte.
const MAX_LZW_RATIO: usize = 1000;

fn too_large() -> Error {
    Error::Limit(format!("a part of it unpacks to more than {} MiB", MAX_STREAM >> 20))
}

/// How far deflated bytes unpack, without holding them. What follows a fault counts for nothing.
fn inflated_len(packed: &[u8]) -> Result<usize> {
    let mut bytes = ZlibDecoder::new(packed).take(MAX_STREAM as u64 + 1);
    let _ = io::copy(&mut bytes, &mut io::sink());
    if bytes.limit() == 0 { Err(too_large()) } else { Ok(bytes.get_ref().total_out() as usize) }
}

/// The bytes in the streams that the library unpacks as it loads a file.
pub(super) fn packed_objects(file: &[u8]) -> Result<usize> {
    let mut total = 0;
    for kind in ["/ObjStm", "/XRef"] {
        let mut rest = file;
        while let Some(at) = memmem::find(rest, kind.as_bytes())
            && let Some(len) = memmem::find(&rest[at..], b"stream")
        {
            rest = rest[at + len + "stream".len()..].trim_ascii_start();
            total += inflated_len(rest)?;
            if total as u64 > crate::MAX_UNPACKED {
                return Err(Error::unpacks_too_far());
            }
        }
    }
    Ok(total)
}

/// The content of a stream. `require` is told of its size before it is held.
pub(super) fn unpack(stream: &Stream, require: impl Fn(usize) -> Result<()>) -> Result<Vec<u8>> {
    let mut stage = stream.clone();
    for filter in stream.filters().unwrap_or_default() {
        let packed = &stage.content;
        if filter == b"FlateDecode" && !stream.dict.has(b"DecodeParms") {
            // Most streams are small, and need no second pass to learn their size.
            let mut bytes = Vec::new();
            let read = ZlibDecoder::new(&packed[..]).take(1 << 20).read_to_end(&mut bytes);
            match read {
                Ok(len) if len < 1 << 20 => {
                    stage.content = bytes;
                    continue;
                }
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                    return Err(Error::damaged(error));
                }
                _ => {}
            }
        }
        match filter {
            b"FlateDecode" => require(inflated_len(packed)?)?,
            b"LZWDecode" if packed.len() * MAX_LZW_RATIO > 4 * MAX_STREAM => return Err(too_large()),
            _ => {}
        }
        stage.dict.set("Filter", Object::Name(filter.to_vec()));
        stage.content = stage.decompressed_content()?;
    }
    Ok(stage.content)
}
