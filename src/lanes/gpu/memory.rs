//! A GPU's memory, as banks of words that are each one buffer, and the commands that act on it.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use range_alloc::RangeAllocator;

/// The most that WebGPU lets a shader bind at once, which is 128 MiB.
pub const BANK_WORDS: u32 = 1 << 25;

/// How many banks hold planes. A shader can bind eight, which are those and the next three.
pub const PLANE_BANKS: usize = 5;
/// It holds each [`Table`](crate::lanes::Table), or the pool of its pages.
pub const ASSETS: usize = 5;
/// All that the host sends.
pub const MAIL: usize = 6;
/// All that kernels send back. It is zeros between launches.
pub const REPLIES: usize = 7;
/// WebGPU cannot copy within one buffer, so such a copy goes by way of this bank.
pub const BOUNCE: usize = 8;
/// The only one that the host can read.
pub const READBACK: usize = 9;
/// Those that hold a picture while it is made: up to 1.5 GiB.
pub const SHELVES: Range<usize> = 10..22;

/// Each bank begins with this many zeros, which stand for a table that is empty or not there.
const ZEROS: u32 = 64;

/// The bank for planes whose records have this many numbers. A shader's text names the bank, so that must follow from the
/// record's type and not from where there is room. These limits share out a tile's planes about evenly.
pub fn bank_of(width: usize) -> usize {
    [4, 5, 13, 16].partition_point(|&widest| widest < width)
}

/// A bank, and a word in it.
pub type Place = (usize, u32);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only a driver reads them"))]
pub enum Command {
    Clear {
        at: Place,
        words: u32,
    },
    Copy {
        from: Place,
        to: Place,
        words: u32,
    },
    /// A shader by its index, with its uniforms at a word of the mail.
    Dispatch {
        shader: usize,
        uniforms: u32,
        groups: u32,
    },
}

/// Commands that have yet to be submitted.
#[derive(Default)]
pub struct Batch {
    pub commands: Vec<Command>,
    pub mail: Vec<u32>,
    /// How many words each bank must have.
    pub sizes: [u32; SHELVES.end],
}

impl Batch {
    /// Notes that a bank must be large enough to hold this many words at a place.
    pub fn need(&mut self, (bank, start): Place, words: u32) {
        self.sizes[bank] = self.sizes[bank].max(start + words);
    }

    pub fn clear(&mut self, at: Place, words: u32) {
        self.commands.push(Command::Clear { at, words });
    }

    pub fn copy(&mut self, from: Place, to: Place, words: u32) {
        self.need(to, words);
        if from.0 == to.0 {
            self.copy(from, (BOUNCE, 0), words);
            self.copy((BOUNCE, 0), to, words);
        } else if words > 0 {
            self.commands.push(Command::Copy { from, to, words });
        }
    }

    /// Adds some bytes to the mail, and returns where they are.
    pub fn post(&mut self, bytes: &[u8]) -> Place {
        let start = append(&mut self.mail, bytes);
        self.need((MAIL, 0), self.mail.len() as u32);
        (MAIL, start)
    }
}

/// Adds some bytes to a list of words, and returns the index of the first.
pub fn append(words: &mut Vec<u32>, bytes: &[u8]) -> u32 {
    let start = words.len();
    words.resize(start + bytes.len().div_ceil(4), 0);
    bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
    start as u32
}

/// The banks and the words of rooms that were dropped, on any thread, since the last allocation.
type Freed = Mutex<Vec<(usize, Range<u32>)>>;

/// A part of a bank, which is given back when this is dropped.
#[derive(Debug)]
pub struct Room {
    bank: usize,
    words: Range<u32>,
    freed: Weak<Freed>,
}

impl Room {
    pub fn at(&self, word: usize) -> Place {
        (self.bank, self.words.start + word as u32)
    }

    /// Whether its GPU is still open.
    pub fn exists(&self) -> bool {
        self.freed.strong_count() > 0
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        if let Some(freed) = self.freed.upgrade() {
            freed
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((self.bank, self.words.clone()));
        }
    }
}

/// Which parts of the banks are in use. Commands run in order, so a part can be used again as soon as it is dropped.
pub struct Memory {
    banks: Vec<RangeAllocator<u32>>,
    freed: Arc<Freed>,
}

impl Default for Memory {
    fn default() -> Self {
        let banks = (0..SHELVES.end).map(|_| RangeAllocator::new(ZEROS..BANK_WORDS));
        Self { banks: banks.collect(), freed: Arc::default() }
    }
}

impl Memory {
    /// A room, if one is to be had and this many words are still free after that.
    pub fn allocate(&mut self, bank: usize, words: usize, spare: u32) -> Option<Room> {
        for (bank, words) in self.freed.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            self.banks[bank].free_range(words);
        }
        let most = self.banks[bank].total_available().checked_sub(spare)?;
        let words = u32::try_from(words.max(1)).ok().filter(|&words| words <= most)?;
        let words = self.banks[bank].allocate_range(words).ok()?;
        Some(Room { bank, words, freed: Arc::downgrade(&self.freed) })
    }

    pub fn owns(&self, room: &Room) -> bool {
        std::ptr::eq(room.freed.as_ptr(), Arc::as_ptr(&self.freed))
    }
}
