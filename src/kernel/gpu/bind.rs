//! Binds a compute kernel's buffers: tells the shader that is being recorded where on the GPU each one is.
//!
//! A kernel is a plain struct, which does not list its buffers. The host discovers them by calling its `run` on the
//! [recorder](super::recorder)'s symbolic numbers, which emit shader code in place of computing. Each of their memory
//! accesses calls a function here. The first such [`Pass`] places each buffer, and reserves a *slot* in the readback
//! buffer for whatever the shader must report. After the dispatch `run` is called again, and the same functions
//! recognize each buffer by its host address and hand it its results. Their return values then go unused.
//!
//! Offsets are in 32-bit words. A *heap* is one large GPU buffer that the host suballocates. An [`SoaStorage`] is a
//! structure of arrays: `width` columns of `stride` words, of which the last [`BLOCK_SIZE`] are padding. `with_context`
//! lends this thread's GPU state, and returns a default if there is no GPU.

use super::bindings::{Pass, ReadbackKind};
use super::context::GpuContext;
use super::current::with_context;
use super::pages::{PAGE_WORDS, Residency};
use crate::kernel::{BLOCK_SIZE, SoaStorage};

/// Binds an SoA buffer for reading. Returns its offset in its heap and its stride, which are both 0 if it has no
/// memory.
pub fn soa_input(storage: &SoaStorage, width: usize) -> [u32; 2] {
    with_context(|context| {
        context
            .make_resident(storage, width)
            // `address(0)` is the heap and the offset of the allocation's first word.
            .map_or([0; 2], |allocation| [allocation.address(0).1, storage.stride])
    })
}

/// Like [`soa_input`], for a buffer that the kernel writes. The host's copy becomes stale, and is dropped.
pub fn soa_output(storage: &mut SoaStorage, width: usize) -> [u32; 2] {
    let binding = soa_input(storage, width);
    if storage.gpu_allocation.get().is_some() {
        storage.host_data = Vec::new();
    }
    binding
}

/// Binds a work queue for appending. While recording, this grows the queue if need be, and returns the offset of its
/// atomic counter in the readback buffer. While delivering results, it adds that count to the queue's length.
pub fn queue_counter(storage: &mut SoaStorage, width: usize) -> u32 {
    let owner = std::ptr::from_ref(storage).addr();
    with_context(|context| {
        if context.bindings.pass != Pass::Record {
            storage.length += context
                .bindings
                .take_readback(owner, Pass::DeliverResults)
                .first()
                .map_or(0, |&count| count as usize);
            return 0;
        }
        // The headroom is how many appended records this launch must have space for.
        let needed = storage.length + context.bindings.queue_headroom;
        if needed + BLOCK_SIZE > storage.stride as usize {
            // Grow by a quarter of the length more than is needed, so that a queue that is often appended to is seldom
            // copied.
            let mut larger = SoaStorage::unallocated(needed + storage.length / 4, storage.length);
            context.copy(storage, 0..storage.length, (&mut larger, 0), width);
            *storage = larger;
        }
        let space = storage.stride as usize - BLOCK_SIZE - storage.length;
        let counter_words = 1;
        context.bindings.reserve_slot(owner, ReadbackKind::QueueCounter(space), counter_words)
    })
}

/// Binds a slice for reading. Returns its offset among the slices that are uploaded with the launch.
pub fn slice_input(bytes: &[u8]) -> u32 {
    with_context(
        |GpuContext { bindings, .. }| {
            if bindings.pass == Pass::Record { bindings.add_slice(bytes) } else { 0 }
        },
    )
}

/// Binds a slice for writing. Returns the offset of its slot in the readback buffer.
///
/// A slot is 0 wherever the shader wrote nothing, and it is merged into the slice by a bitwise or. So any word that a
/// kernel stores must be 0 in the slice beforehand.
pub fn slice_output(words: &mut [u32]) -> u32 {
    with_context(|GpuContext { bindings, .. }| {
        let owner = words.as_ptr().addr();
        if bindings.pass == Pass::Record {
            return bindings.reserve_slot(owner, ReadbackKind::SliceWrites, words.len());
        }
        words
            .iter_mut()
            .zip(bindings.take_readback(owner, Pass::DeliverResults))
            .for_each(|(word, bits)| *word |= bits);
        0
    })
}

/// Reserves scratch words in the readback buffer for a kernel's `scatter_add`, whose sums must not depend on the order
/// in which the GPU's threads run.
pub fn exact_sums(words: u32) {
    with_context(|context| context.bindings.sum_words = words);
}

/// Where a shader finds a lookup table.
pub enum TableLocation {
    /// The whole table is at this offset in the [`TABLES`](super::memory::TABLES) heap.
    Resident(u32),
    /// The table is too large, so it is cut into pages that are uploaded on demand. `page_table` is the offset of its
    /// page table among the launch's slices, and `misses` is the offset in the readback buffer of a bit set of the
    /// pages that the shader found missing.
    Paged { page_table: u32, misses: u32 },
}

/// Binds a lookup table, and uploads it whole if it fits and is not there yet. `residency` records what each GPU has of
/// it. For a paged table, the pass [`Pass::UploadPages`] uploads the pages that the last dispatch missed.
pub fn lookup_table(bytes: &[u8], residency: &Residency) -> TableLocation {
    let location = with_context(|context| {
        if let Some(start) = context.make_table_resident(bytes, residency) {
            return Some(TableLocation::Resident(start));
        }
        let owner = std::ptr::from_ref(residency).addr();
        let missed = context.bindings.take_readback(owner, Pass::UploadPages).to_vec();
        let wanted =
            (0..32 * missed.len()).filter(|page| missed[page / 32] >> (page % 32) & 1 == 1);
        context.with_page_table(
            (bytes, residency),
            wanted,
            |GpuContext { bindings, .. }, page_table| {
                (bindings.pass == Pass::Record).then(|| TableLocation::Paged {
                    page_table: bindings.add_slice(bytemuck::cast_slice(page_table)),
                    misses: bindings.reserve_slot(
                        owner,
                        ReadbackKind::PageMisses,
                        bytes.len() / (4 * PAGE_WORDS * 32) + 1,
                    ),
                })
            },
        )
    });
    // There is no location after the dispatch, without a GPU, or if no memory for pages could be allocated.
    location.unwrap_or(TableLocation::Resident(0))
}
