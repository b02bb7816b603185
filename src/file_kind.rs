//! Recognizes a file by its first bytes, so that a reader of another format can say what it was given.

pub const HDF5: &str = "an HDF5 file";

/// Each format's signature, the signature's offset, and what a message calls such a file.
const SIGNATURES: [(&[u8], usize, &str); 26] = [
    (b"SIMPLE  =", 0, "a FITS file"),
    (b"\x89HDF", 0, HDF5),
    (b"Athena binary", 0, "AthenaK's binary output"),
    (b"PAR1", 0, "a Parquet file"),
    (b"\x93NUMPY", 0, "a NumPy array"),
    (b"\xd0\xcf\x11\xe0", 0, "an Excel workbook or another Office file"),
    (b"PK\x03\x04", 0, "a ZIP file, such as a workbook or NumPy's .npz"),
    (b"ustar", 257, "a tar archive"),
    (b"\x1f\x8b", 0, "compressed with gzip, which `gunzip` unpacks"),
    (b"BZh", 0, "compressed with bzip2"),
    (b"\xfd7zXZ", 0, "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", 0, "compressed with Zstandard"),
    (b"\x89PNG", 0, "a PNG image"),
    (b"ftypavif", 4, "an AVIF image"),
    (b"ftyphei", 4, "a HEIC image"),
    (b"JXL ", 4, "a JPEG XL image"),
    (b"\xff\x0a", 0, "a JPEG XL image"),
    (b"jP  ", 4, "a JPEG 2000 image"),
    (b"8BPS", 0, "a Photoshop document"),
    (b"%PDF", 0, "a PDF document"),
    (b"{\\rtf", 0, "rich text"),
    (b"<?xml", 0, "XML, such as a VOTable"),
    (b"<VOTABLE", 0, "a VOTable"),
    (b"<!DOCTYPE html", 0, "a web page, as a failed download leaves"),
    (b"<html", 0, "a web page, as a failed download leaves"),
    (b"version https://git-lfs", 0, "a Git LFS pointer, whose file `git lfs pull` fetches"),
];

/// What a file that begins with these bytes is, in words that can follow "it is".
pub fn recognize(start: &[u8]) -> Option<&'static str> {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    if start.is_empty() {
        return Some("empty");
    }
    let found = SIGNATURES.into_iter().find(|&(signature, offset, _)| {
        let bytes = start.get(offset..offset + signature.len());
        bytes.is_some_and(|bytes| bytes.eq_ignore_ascii_case(signature))
    });
    found.map(|(.., kind)| kind)
}
