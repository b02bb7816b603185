//! A GPU's memory, and the commands that act on it.
//!
//! Memory is a fixed list of *heaps*, each of which is one GPU buffer that grows on demand. The *host*, the CPU,
//! suballocates them. All offsets and sizes are in 32-bit words. Heaps 0 to 7 are bound to every shader as storage
//! buffers, at the bindings of the same numbers in `recorder/frame.wgsl`; eight is WebGPU's default limit.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use range_alloc::RangeAllocator;

/// The greatest size of a heap: 128 MiB, which is WebGPU's default limit on a storage binding.
pub const HEAP_WORDS: u32 = 1 << 25;

/// The heap of [`LookupTable`](crate::kernel::LookupTable)s, and of the cache of *pages* (pieces) of those that do not
/// fit whole. The heaps before it hold structure-of-arrays buffers ([`SoaBuffer`](crate::kernel::SoaBuffer)).
pub const TABLES: usize = 5;
/// The upload buffer, which holds all that the host sends with one batch: uniforms, the Rust slices that shaders read,
/// and data for other heaps.
pub const UPLOAD: usize = 6;
/// The readback buffer, in which shaders write what the host must learn. From [`FIRST_RESULT_WORD`] on, it is all zeros
/// between one compute kernel and the next.
pub const READBACK: usize = 7;
/// The count of all workgroups that have finished since the GPU was opened, modulo 2³².
pub const FINISHED_WORKGROUPS: HeapAddress = (READBACK, 0);
/// Where results begin in [`READBACK`] and [`READBACK_STAGING`], after the count of finished workgroups.
pub const FIRST_RESULT_WORD: u32 = 1;
/// Scratch memory for a copy within one heap, which WebGPU cannot do directly.
pub const BOUNCE: usize = 8;
/// The only heap that the host can map. Data are copied here to be read back.
pub const READBACK_STAGING: usize = 9;
/// The heaps that no shader can access, 1.5 GiB in all. They hold a picture while it is being rendered.
pub const UNBOUND_HEAPS: Range<usize> = 10..22;

/// No allocation uses a heap's first words. They stay zeros, which a shader reads for an empty buffer or a missing
/// page.
const ZERO_WORDS: u32 = 64;

/// The heap for structure-of-arrays buffers whose elements (*records*) have `width` components. A shader's text names
/// the heap, so the choice must follow from the record's type, and not from where there is space. The numbers are the
/// widest record of each heap but the last, and spread the buffers that render one tile (a rectangle of the picture)
/// about evenly.
pub fn heap_for(width: usize) -> usize {
    [4, 5, 13, 16].partition_point(|&widest| widest < width)
}

/// A heap's index, and an offset in it in words.
pub type HeapAddress = (usize, u32);

/// One operation on the GPU. Commands run in order.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only a driver reads them"))]
pub enum Command {
    /// Fills some words with zeros.
    Clear { at: HeapAddress, words: u32 },
    /// Copies words between two different heaps.
    Copy { from: HeapAddress, to: HeapAddress, words: u32 },
    /// Runs `groups` workgroups of the shader with this index. `uniforms` is their offset in the [`UPLOAD`] heap.
    Dispatch { shader: usize, uniforms: u32, groups: u32 },
}

/// Commands that have yet to be submitted.
#[derive(Default)]
pub struct CommandBatch {
    pub commands: Vec<Command>,
    /// The contents of the [`UPLOAD`] heap for these commands.
    pub upload: Vec<u32>,
    /// The size in words that each heap must have. The sizes only grow, from batch to batch.
    pub heap_sizes: [u32; UNBOUND_HEAPS.end],
}

impl CommandBatch {
    /// Makes sure that a heap will be large enough to hold `words` words at an address.
    pub fn require(&mut self, (heap, start): HeapAddress, words: u32) {
        self.heap_sizes[heap] = self.heap_sizes[heap].max(start + words);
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

    /// Appends bytes to the upload buffer, and returns their address.
    pub fn push_upload(&mut self, bytes: &[u8]) -> HeapAddress {
        let start = append_bytes(&mut self.upload, bytes);
        self.require((UPLOAD, 0), self.upload.len() as u32);
        (UPLOAD, start)
    }
}

/// Appends bytes to a list of words, padded with zeros to a whole word, and returns the index of the first word.
pub fn append_bytes(words: &mut Vec<u32>, bytes: &[u8]) -> u32 {
    let start = words.len();
    words.resize(start + bytes.len().div_ceil(4), 0);
    bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
    start as u32
}

/// The heap and the range of each allocation that was dropped, on any thread, and that the allocator has yet to
/// reclaim.
type PendingFrees = Mutex<Vec<(usize, Range<u32>)>>;

/// A range of a heap, which is freed when this value is dropped.
#[derive(Debug)]
pub struct Allocation {
    heap: usize,
    words: Range<u32>,
    freed: Weak<PendingFrees>,
}

impl Allocation {
    /// The address of the allocation's `word`th word.
    pub fn address(&self, word: usize) -> HeapAddress {
        (self.heap, self.words.start + word as u32)
    }

    /// Whether the GPU that this was allocated on is still open.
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

/// Tracks the free ranges of every heap. Commands run in order, so a range can be reused as soon as it is dropped,
/// without waiting for the GPU.
pub struct HeapAllocator {
    heaps: Vec<RangeAllocator<u32>>,
    freed: Arc<PendingFrees>,
}

impl Default for HeapAllocator {
    fn default() -> Self {
        let heaps = (0..UNBOUND_HEAPS.end).map(|_| RangeAllocator::new(ZERO_WORDS..HEAP_WORDS));
        Self { heaps: heaps.collect(), freed: Arc::default() }
    }
}

impl HeapAllocator {
    /// Allocates `words` words of a heap, unless that would leave fewer than `keep_free` free, or no range is large
    /// enough.
    pub fn allocate(&mut self, heap: usize, words: usize, keep_free: u32) -> Option<Allocation> {
        for (freed_heap, range) in
            self.freed.lock().unwrap_or_else(PoisonError::into_inner).drain(..)
        {
            self.heaps[freed_heap].free_range(range);
        }
        let available = self.heaps[heap].total_available().checked_sub(keep_free)?;
        let words = u32::try_from(words.max(1)).ok().filter(|&words| words <= available)?;
        let words = self.heaps[heap].allocate_range(words).ok()?;
        Some(Allocation { heap, words, freed: Arc::downgrade(&self.freed) })
    }

    /// Whether an allocation is on this allocator's GPU.
    pub fn owns(&self, allocation: &Allocation) -> bool {
        std::ptr::eq(allocation.freed.as_ptr(), Arc::as_ptr(&self.freed))
    }
}
