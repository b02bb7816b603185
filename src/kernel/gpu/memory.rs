//! A GPU's memory, as banks of words that are each one buffer, and the commands that act on it.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use range_alloc::RangeAllocator;

/// The most that WebGPU lets a shader bind at once, which is 128 MiB.
pub const HEAP_WORDS: u32 = 1 << 25;

/// How many banks hold planes. A shader can bind eight, which are those and the next three.
pub const SOA_HEAPS: usize = 5;
/// It holds each [`Table`](crate::kernel::Table), or the pool of its pages.
pub const TABLES: usize = 5;
/// All that the host sends.
pub const UPLOAD: usize = 6;
/// All that kernels send back. It is zeros between launches.
pub const READBACK: usize = 7;
/// WebGPU cannot copy within one buffer, so such a copy goes by way of this bank.
pub const BOUNCE: usize = 8;
/// The only one that the host can read.
pub const READBACK_STAGING: usize = 9;
/// Those that hold a picture while it is made: up to 1.5 GiB.
pub const UNBOUND_HEAPS: Range<usize> = 10..22;

/// Each bank begins with this many zeros, which stand for a table that is empty or not there.
const ZERO_WORDS: u32 = 64;

/// The bank for planes whose records have this many numbers. A shader's text names the bank, so that must follow from the
/// record's type and not from where there is room. These limits share out a tile's planes about evenly.
pub fn heap_for(width: usize) -> usize {
    [4, 5, 13, 16].partition_point(|&widest| widest < width)
}

/// A bank, and a word in it.
pub type HeapAddress = (usize, u32);

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only a driver reads them"))]
pub enum Command {
    Clear {
        at: HeapAddress,
        words: u32,
    },
    Copy {
        from: HeapAddress,
        to: HeapAddress,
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
pub struct CommandBatch {
    pub commands: Vec<Command>,
    pub upload: Vec<u32>,
    /// How many words each bank must have.
    pub heap_sizes: [u32; UNBOUND_HEAPS.end],
}

impl CommandBatch {
    /// Notes that a bank must be large enough to hold this many words at a place.
    pub fn require(&mut self, (bank, start): HeapAddress, words: u32) {
        self.heap_sizes[bank] = self.heap_sizes[bank].max(start + words);
    }

    pub fn clear(&mut self, at: HeapAddress, words: u32) {
        self.commands.push(Command::Clear { at, words });
    }

    pub fn copy(&mut self, from: HeapAddress, to: HeapAddress, words: u32) {
        self.require(to, words);
        if from.0 == to.0 {
            self.copy(from, (BOUNCE, 0), words);
            self.copy((BOUNCE, 0), to, words);
        } else if words > 0 {
            self.commands.push(Command::Copy { from, to, words });
        }
    }

    /// Adds some bytes to the mail, and returns where they are.
    pub fn push_upload(&mut self, bytes: &[u8]) -> HeapAddress {
        let start = append_bytes(&mut self.upload, bytes);
        self.require((UPLOAD, 0), self.upload.len() as u32);
        (UPLOAD, start)
    }
}

/// Adds some bytes to a list of words, and returns the index of the first.
pub fn append_bytes(words: &mut Vec<u32>, bytes: &[u8]) -> u32 {
    let start = words.len();
    words.resize(start + bytes.len().div_ceil(4), 0);
    bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
    start as u32
}

/// The banks and the words of rooms that were dropped, on any thread, since the last allocation.
type PendingFrees = Mutex<Vec<(usize, Range<u32>)>>;

/// A part of a bank, which is given back when this is dropped.
#[derive(Debug)]
pub struct Allocation {
    heap: usize,
    words: Range<u32>,
    freed: Weak<PendingFrees>,
}

impl Allocation {
    pub fn address(&self, word: usize) -> HeapAddress {
        (self.heap, self.words.start + word as u32)
    }

    /// Whether its GPU is still open.
    pub fn is_alive(&self) -> bool {
        self.freed.strong_count() > 0
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(freed) = self.freed.upgrade() {
            freed
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((self.heap, self.words.clone()));
        }
    }
}

/// Which parts of the banks are in use. Commands run in order, so a part can be used again as soon as it is dropped.
pub struct HeapAllocator {
    heaps: Vec<RangeAllocator<u32>>,
    freed: Arc<PendingFrees>,
}

impl Default for HeapAllocator {
    fn default() -> Self {
        let banks = (0..UNBOUND_HEAPS.end).map(|_| RangeAllocator::new(ZERO_WORDS..HEAP_WORDS));
        Self { heaps: banks.collect(), freed: Arc::default() }
    }
}

impl HeapAllocator {
    /// A room, if one is to be had and this many words are still free after that.
    pub fn allocate(&mut self, heap: usize, words: usize, spare: u32) -> Option<Allocation> {
        for (bank, words) in self.freed.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            self.heaps[bank].free_range(words);
        }
        let most = self.heaps[heap].total_available().checked_sub(spare)?;
        let words = u32::try_from(words.max(1)).ok().filter(|&words| words <= most)?;
        let words = self.heaps[heap].allocate_range(words).ok()?;
        Some(Allocation { heap, words, freed: Arc::downgrade(&self.freed) })
    }

    pub fn owns(&self, room: &Allocation) -> bool {
        std::ptr::eq(room.freed.as_ptr(), Arc::as_ptr(&self.freed))
    }
}
