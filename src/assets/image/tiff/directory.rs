//! Edits a TIFF file's image file directory (IFD), which is the list of an image's tags, before `tiff-reader` sees it.
//!
//! That crate parses every tag of every page, and refuses the file if any is faulty or large, as Photoshop's layers can
//! be. So the directory is rewritten, with only the tags that describe the main image.

use std::collections::BTreeMap;
use std::ops::Range;

use tiff_reader::constants::{TAG_NEW_SUBFILE_TYPE, TAG_SUB_IFDS};
use tiff_reader::{OpenOptions, TiffFile};

use crate::assets::image::error::{Error, damaged, unsupported};

/// The tags that decoding needs: the image's layout, compression, orientation, colors, XMP and ICC profile.
const NEEDED_TAGS: [u16; 31] = [
    256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 284, 317, 318, 319, 320, 322, 323, 324,
    325, 332, 338, 339, 347, 529, 530, 531, 532, 700, 34675, 50674,
];
/// The most previews that may come before the main image.
const MAX_PREVIEWS: usize = 16;
/// The codes of the field types for unsigned integers of 16, 32 and 64 bits.
const SHORT: usize = 3;
const LONG: usize = 4;
const LONG8: usize = 16;

/// A TIFF or BigTIFF file in memory, and the directory that it will be opened with.
pub struct EditableTiff {
    bytes: Vec<u8>,
    is_big_endian: bool,
    /// The size of an offset: 4 bytes, or 8 in a BigTIFF.
    offset_bytes: usize,
    /// Each tag's entry: its code and its type in two bytes each, its count, and its values or their offset.
    entries: BTreeMap<u16, Vec<u8>>,
    /// The bytes that the directory took up in the file.
    place: Range<usize>,
}

impl EditableTiff {
    /// Reads the directory of the first image that is not marked as a preview of another.
    pub fn new(bytes: Vec<u8>) -> Result<Self, Error> {
        let is_big_endian = bytes.starts_with(b"MM");
        let offset_bytes = if bytes.iter().take(4).any(|&byte| byte == b'+') { 8 } else { 4 };
        let mut file =
            Self { bytes, is_big_endian, offset_bytes, entries: BTreeMap::new(), place: 0..0 };
        // The header has the first directory's offset at byte 4, or at byte 8 in a BigTIFF.
        let mut link = offset_bytes;
        for _ in 0..MAX_PREVIEWS {
            link = file.read_directory(file.number_at(link, offset_bytes)?)?;
            if file.is_preview() && file.entries.contains_key(&TAG_SUB_IFDS) {
                return Err(unsupported(
                    "a camera's raw file, or another that opens with a preview",
                ));
            }
            if !file.is_preview() || file.number_at(link, offset_bytes)? == 0 {
                break;
            }
        }
        file.entries.retain(|tag, _| NEEDED_TAGS.contains(tag));
        Ok(file)
    }

    /// A copy of an opened file, to edit further.
    pub fn copy_of(file: &TiffFile) -> Result<Self, Error> {
        let (original, mut bytes) = (file.raw_bytes().unwrap_or_default(), Vec::new());
        bytes.try_reserve_exact(original.len()).map_err(std::io::Error::from)?;
        bytes.extend(original);
        Self::new(bytes)
    }

    /// Appends bytes to the file, and returns their offset.
    pub fn append(&mut self, bytes: &[u8]) -> Result<usize, Error> {
        let offset = self.bytes.len();
        if self.offset_bytes == 4 && u32::try_from(offset + bytes.len()).is_err() {
            return Err(unsupported("over 4 GiB when unpacked, and not a BigTIFF"));
        }
        self.bytes.try_reserve(bytes.len()).map_err(std::io::Error::from)?;
        self.bytes.extend(bytes);
        Ok(offset)
    }

    pub fn remove(&mut self, tag: u16) {
        self.entries.remove(&tag);
    }

    /// Gives a tag these unsigned integers as its values.
    pub fn set(&mut self, tag: u16, values: &[usize]) -> Result<(), Error> {
        let (kind, width) = match *values {
            [only] if only <= u16::MAX.into() => (SHORT, 2),
            _ if self.offset_bytes == 4 => (LONG, 4),
            _ => (LONG8, 8),
        };
        let mut field = Vec::from_iter(values.iter().flat_map(|&value| self.encode(value, width)));
        if field.len() > self.offset_bytes {
            let offset = self.append(&field)?;
            field = self.encode(offset, self.offset_bytes);
        }
        field.resize(self.offset_bytes, 0);
        let count = self.encode(values.len(), self.offset_bytes);
        let entry = [self.encode(tag.into(), 2), self.encode(kind, 2), count, field].concat();
        self.entries.insert(tag, entry);
        Ok(())
    }

    /// Writes the directory, and opens the file with no cache of strips and no limit on the decoded size.
    pub fn open(mut self) -> Result<TiffFile, Error> {
        let width = self.offset_bytes;
        let mut directory = self.encode(self.entries.len(), self.count_bytes());
        directory.extend(self.entries.values().flatten());
        // No directory follows this one.
        directory.extend(self.encode(0, width));
        // Whatever is appended to a truncated file would pass for its missing part, so the old place is preferred.
        let offset = if directory.len() <= self.place.len() {
            self.bytes[self.place.start..][..directory.len()].copy_from_slice(&directory);
            self.place.start
        } else {
            self.append(&directory)?
        };
        let link = self.encode(offset, width);
        self.bytes[width..2 * width].copy_from_slice(&link);
        let options = OpenOptions {
            block_cache_bytes: 0,
            decode_output_bytes: usize::MAX,
            ..Default::default()
        };
        Ok(TiffFile::from_bytes_with_options(self.bytes, options)?)
    }

    /// Takes the entries of the directory at `offset`, and returns the position of its link to the next.
    fn read_directory(&mut self, offset: usize) -> Result<usize, Error> {
        let count = self.number_at(offset, self.count_bytes())?;
        let (start, entry_bytes) = (offset + self.count_bytes(), 4 + 2 * self.offset_bytes);
        let table = self.bytes_at(start, count.saturating_mul(entry_bytes))?;
        let end = start + table.len();
        let entries = table.chunks_exact(entry_bytes);
        self.entries =
            entries.map(|entry| (self.decode(&entry[..2]) as u16, entry.into())).collect();
        self.place = offset..self.bytes.len().min(end + self.offset_bytes);
        Ok(end)
    }

    /// Whether bit 0 of NewSubfileType marks the image as a reduced copy of another.
    fn is_preview(&self) -> bool {
        self.entries.get(&TAG_NEW_SUBFILE_TYPE).is_some_and(|entry| {
            let width = if self.decode(&entry[2..4]) == SHORT { 2 } else { 4 };
            self.decode(&entry[4 + self.offset_bytes..][..width]) & 1 == 1
        })
    }

    /// The size of a directory's count of entries.
    fn count_bytes(&self) -> usize {
        if self.offset_bytes == 4 { 2 } else { 8 }
    }

    fn bytes_at(&self, offset: usize, length: usize) -> Result<&[u8], Error> {
        let bytes = self.bytes.get(offset..offset.saturating_add(length));
        bytes.ok_or_else(|| damaged("its tags lie past its end"))
    }

    fn number_at(&self, offset: usize, width: usize) -> Result<usize, Error> {
        Ok(self.decode(self.bytes_at(offset, width)?))
    }

    /// An unsigned integer from its bytes, in the file's byte order.
    fn decode(&self, bytes: &[u8]) -> usize {
        let push = |number: usize, &byte: &u8| number << 8 | usize::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
    }

    /// An unsigned integer as `width` bytes, in the file's byte order.
    fn encode(&self, number: usize, width: usize) -> Vec<u8> {
        let mut bytes = (number as u64).to_le_bytes()[..width].to_vec();
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }
}
