//! Loads those objects of a PDF that its text needs, within the memory for reading.
//!
//! The library opens a file that only forbids copying or printing, but then holds all of it twice and unpacks its
//! objects without a limit. So it is shown such a file as a plain one, and is asked to decrypt only what was kept.

use memchr::memmem;
use pdf_extract::encryption::decrypt_object;
use pdf_extract::xref::XrefEntry;
use pdf_extract::{Document, EncryptionState, LoadOptions, Object, ObjectId, ObjectStream, Stream};

use super::streams;
use crate::{Error, Kind, MAX_UNPACKED, Options, Result};

/// What the objects of a file take, for each that stands alone and for each byte of those that are packed together.
const OBJECT_MEMORY: usize = 512;
const PACKED_GROWTH: usize = 6;

/// Names that the library does not know, for the trailer's key `Encrypt` and for the type of a stream of objects.
const HIDDEN_KEY: &[u8; 7] = b"Crypted";
const HIDDEN_TYPE: &str = "CryptedObjStm";

/// The objects of a file, and the bytes that they and the file take.
pub(super) struct Loaded {
    pub document: Document,
    pub held: usize,
}

/// Leaves out pictures, links and the like as the file is loaded, since they take most of the memory.
fn keep_for_text(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    let dictionary = match &*object {
        Object::Stream(stream) => &stream.dict,
        Object::Dictionary(dictionary) => dictionary,
        _ => return Some((id, object.clone())),
    };
    let is =
        |key: &[u8], name: &[u8]| dictionary.get(key).and_then(Object::as_name).is_ok_and(|it| it == name);
    let is_useless = is(b"Subtype", b"Image")
        || is(b"Subtype", b"Link")
        || is(b"Type", b"StructElem")
        || is(b"Type", b"EmbeddedFile")
        || is(b"S", b"GoTo");
    // The library keeps its own stream, and looks only at whether there is a result.
    let kept = || if object.as_stream().is_ok() { Object::Null } else { object.clone() };
    (!is_useless).then(|| (id, kept()))
}

/// The same, but streams of objects stay as they are, since they cannot be read yet.
fn keep_encrypted(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    if let Object::Stream(stream) = object
        && stream.dict.has_type(b"ObjStm")
    {
        stream.dict.set("Type", HIDDEN_TYPE);
    }
    keep_for_text(id, object)
}

/// `beside` is the memory that the caller will need once the file is loaded.
pub(super) fn load(file: &[u8], options: &Options, beside: usize) -> Result<Loaded> {
    // The offsets in a file count from its header.
    let file = &file[memmem::find(file, b"%PDF-").unwrap_or(0)..];
    let held = Kind::Pdf.least_memory(file.len())
        + memmem::find_iter(file, b"endobj").count() * OBJECT_MEMORY
        + streams::packed_objects(file)? * PACKED_GROWTH;
    let require = |more: usize| options.require(held + beside + more);
    require(0)?;

    let mut keys = memmem::find_iter(file, b"/Encrypt").map(|at| at + 1).filter(|at| {
        file.get(at + HIDDEN_KEY.len()).is_some_and(|&next| next.is_ascii_whitespace() || next == b'<')
    });
    if let Some(first) = keys.next() {
        require(file.len())?;
        let mut copy = file.to_vec();
        [first]
            .into_iter()
            .chain(keys)
            .for_each(|at| copy[at..][..HIDDEN_KEY.len()].copy_from_slice(HIDDEN_KEY));
        let mut document = Document::load_mem_with_options(&copy, LoadOptions::with_filter(keep_encrypted))?;
        drop(copy);
        // Otherwise the word stood somewhere else, and must be read as it is.
        if let Some(encryption) = document.trailer.remove(HIDDEN_KEY) {
            document.trailer.set("Encrypt", encryption);
            let unpacked = decrypt(&mut document, file, |bytes| require(bytes * PACKED_GROWTH))?;
            return Ok(Loaded { document, held: held + unpacked * PACKED_GROWTH });
        }
    }
    let document = Document::load_mem_with_options(file, LoadOptions::with_filter(keep_for_text))?;
    if document.trailer.has(b"Encrypt") { Err(Error::Encrypted) } else { Ok(Loaded { document, held }) }
}

/// Decrypts all objects with the empty password, and adds those that are packed together. Returns their bytes, of which
/// `require` is told before they are held.
fn decrypt(document: &mut Document, file: &[u8], require: impl Fn(usize) -> Result<()>) -> Result<usize> {
    document.authenticate_password("").map_err(|_| Error::Encrypted)?;
    let state = EncryptionState::decode(document, "")?;
    // Some strings, such as signatures, are not encrypted. A stream that fails here fails again where it is unpacked.
    document.objects.iter_mut().for_each(|(&id, object)| _ = decrypt_object(&state, id, object));

    let streams_that = |document: &Document, fit: fn(&Stream) -> bool| -> Vec<ObjectId> {
        let fitting = document.objects.iter().filter(|(_, object)| object.as_stream().is_ok_and(fit));
        fitting.map(|(&id, _)| id).collect()
    };
    let mut unpacked = 0;
    for container in streams_that(document, |stream| stream.dict.has_type(HIDDEN_TYPE.as_bytes())) {
        let Some(Object::Stream(mut stream)) = document.objects.remove(&container) else { continue };
        let content = streams::unpack(&stream, |bytes| require(unpacked + bytes))?;
        unpacked += content.len();
        if unpacked as u64 > MAX_UNPACKED {
            return Err(Error::unpacks_too_far());
        }
        require(unpacked)?;
        stream.set_plain_content(content);
        for (id, mut object) in ObjectStream::new(&mut stream)?.objects {
            // A file that was saved again still has the earlier versions of its objects.
            let entry = document.reference_table.get(id.0);
            if matches!(entry, Some(&XrefEntry::Compressed { container: own, .. }) if own == container.0) {
                document.objects.extend(keep_for_text(id, &mut object));
            }
        }
    }
    // The library could not read a stream whose length was among those objects.
    for id in streams_that(document, |stream| stream.start_position.is_some() && stream.content.is_empty()) {
        let stream = document.get_object(id)?.as_stream()?;
        let len = stream.dict.get_deref(b"Length", document).and_then(Object::as_i64).unwrap_or(0);
        let content = stream.start_position.and_then(|start| file.get(start..)?.get(..len as usize));
        let content = content.unwrap_or_default();
        unpacked += content.len().div_ceil(PACKED_GROWTH);
        require(unpacked)?;
        let mut object = Stream::new(stream.dict.clone(), content.to_vec()).into();
        _ = decrypt_object(&state, id, &mut object);
        document.objects.insert(id, object);
    }
    Ok(unpacked)
}
