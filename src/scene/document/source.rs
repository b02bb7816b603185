//! [`Source`]: the bytes of a scene file as they were saved, and the text that they stand for.
//!
//! A change is a [`Splice`] of the text, and is made to the bytes under that range alone. So the rest of the file keeps
//! its encoding, its byte order mark and its line endings, and even bytes that are not valid text.

use std::ops::Range;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// Text that was copied from a web page has these, and TOML does not allow them between its tokens.
pub const NO_BREAK_SPACE: char = '\u{a0}';

/// The bytes of a scene file: UTF-16 if they start with its byte order mark, and otherwise UTF-8. In another 8-bit
/// encoding, each character outside ASCII reads as U+FFFD.
#[derive(Clone, Debug)]
pub struct Source(pub Vec<u8>);

/// A byte range of [`Source::toml`], and the text that takes its place.
pub struct Splice(pub Range<usize>, pub String);

impl Source {
    /// The text, with no byte order mark, and with each line ended by LF.
    pub fn text(&self) -> String {
        self.characters().map(|(character, _)| character).collect()
    }

    /// The text that is parsed: [`Self::text`], with plain spaces for no-break ones.
    pub fn toml(&self) -> String {
        self.text().replace(NO_BREAK_SPACE, " ")
    }

    /// Makes splices whose ranges do not overlap. New lines end as the file's first line does.
    pub fn splice(&mut self, mut splices: Vec<Splice>) {
        splices.sort_by_key(|Splice(range, _)| range.start);
        let first_newline = self.characters().find(|(character, _)| *character == '\n');
        let newline = first_newline.map_or(self.encode("\n"), |(_, bytes)| self.0[bytes].to_vec());
        let (mut spliced, mut kept_from) = (Vec::new(), 0);
        let mut byte_offset = self.byte_offsets();
        for Splice(range, text) in splices {
            spliced.extend(&self.0[kept_from..byte_offset(range.start)]);
            spliced.extend(
                Vec::from_iter(text.split('\n').map(|line| self.encode(line))).join(&newline[..]),
            );
            kept_from = byte_offset(range.end);
        }
        drop(byte_offset);
        self.0.splice(..kept_from, spliced);
    }

    /// Returns a function from an offset in [`Self::toml`] to that in the bytes. The offsets must not decrease.
    fn byte_offsets(&self) -> impl FnMut(usize) -> usize {
        let (mut characters, mut reached) = (self.characters().peekable(), 0);
        move |offset| {
            while let Some((character, _)) = characters.next_if(|_| reached < offset) {
                reached += if character == NO_BREAK_SPACE { 1 } else { character.len_utf8() };
            }
            characters.peek().map_or(self.0.len(), |(_, bytes)| bytes.start)
        }
    }

    /// Each character of [`Self::text`], with the bytes that it stands for. A line may end with LF, CR LF or CR.
    fn characters(&self) -> impl Iterator<Item = (char, Range<usize>)> {
        let mut end = 0;
        let located = self.decode().map(move |(character, length)| {
            end += length;
            (character, end - length..end)
        });
        let mut located = located.peekable();
        located.next_if(|(character, _)| *character == BYTE_ORDER_MARK);
        std::iter::from_fn(move || match located.next()? {
            ('\r', bytes) => {
                let line_feed = located.next_if(|(character, _)| *character == '\n');
                Some(('\n', bytes.start..line_feed.map_or(bytes.end, |(_, next)| next.end)))
            }
            other => Some(other),
        })
    }

    /// Each character, with its length in bytes.
    fn decode(&self) -> Box<dyn Iterator<Item = (char, usize)> + '_> {
        let Some(to_big_endian) = self.utf16_byte_order() else {
            return Box::new(self.0.utf8_chunks().flat_map(|chunk| {
                let invalid = (char::REPLACEMENT_CHARACTER, chunk.invalid().len());
                let valid =
                    chunk.valid().chars().map(|character| (character, character.len_utf8()));
                valid.chain((invalid.1 > 0).then_some(invalid))
            }));
        };
        let (pairs, odd_byte) = self.0.as_chunks();
        let units = pairs.iter().map(move |&pair| to_big_endian(u16::from_be_bytes(pair)));
        let characters = char::decode_utf16(units).map(|character| {
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            (character, 2 * character.len_utf16())
        });
        // Half of a code unit reads as NUL, which no scene may have.
        Box::new(characters.chain(odd_byte.iter().map(|_| ('\0', 1))))
    }

    /// Encodes new TOML. An 8-bit encoding cannot be told from its bytes, so there a character outside ASCII is written
    /// as an escape. New TOML has such characters only between double quotes.
    fn encode(&self, text: &str) -> Vec<u8> {
        match self.utf16_byte_order() {
            Some(to_big_endian) => {
                text.encode_utf16().flat_map(|unit| to_big_endian(unit).to_be_bytes()).collect()
            }
            None if text.is_ascii() || str::from_utf8(&self.0).is_ok() => text.into(),
            None => escape(text, |character| !character.is_ascii()).into(),
        }
    }

    /// For UTF-16, the function that turns a code unit from the file's byte order to big-endian, and back.
    fn utf16_byte_order(&self) -> Option<fn(u16) -> u16> {
        match self.0[..] {
            [0xff, 0xfe, ..] => Some(u16::swap_bytes),
            [0xfe, 0xff, ..] => Some(std::convert::identity),
            _ => None,
        }
    }
}

/// Writes each character that `needs_escape` as TOML's `\uXXXX` or `\UXXXXXXXX`.
pub fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> String {
    let write = |character: char| match u32::from(character) {
        _ if !needs_escape(character) => character.to_string(),
        code @ ..=0xffff => format!("\\u{code:04X}"),
        code => format!("\\U{code:08X}"),
    };
    text.chars().map(write).collect()
}
