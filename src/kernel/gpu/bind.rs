//! Where on the GPU a kernel finds each of its tables.
//!
//! A kernel is a struct that does not list its tables. The host learns of them only by calling its `run` on recording
//! lanes, each of whose reads and writes calls a function here. The first such pass gives each table its place. What the
//! shader sends back, the *replies*, is handed out in another pass, in which a table is known again by its address.

use super::bindings::{Pass, ReadbackKind};
use super::context::GpuContext;
use super::current::with_context;
use super::pages::{PAGE_WORDS, Residency};
use crate::kernel::{BLOCK_SIZE, SoaStorage};

/// The first word of a slab in its bank, and its stride, which is 0 if it is empty.
pub fn soa_input(slab: &SoaStorage, width: usize) -> [u32; 2] {
    with_context(|session| {
        session.make_resident(slab, width).map_or([0; 2], |room| [room.address(0).1, slab.stride])
    })
}

/// The same for one that is written, after which the host's numbers are out of date.
pub fn soa_output(slab: &mut SoaStorage, width: usize) -> [u32; 2] {
    let place = soa_input(slab, width);
    if slab.gpu_allocation.get().is_some() {
        slab.host_data = Vec::new();
    }
    place
}

/// Makes room in a queue. Returns the reply that counts what is appended.
pub fn queue_counter(slab: &mut SoaStorage, width: usize) -> u32 {
    let owner = std::ptr::from_ref(slab).addr();
    with_context(|session| {
        if session.bindings.pass != Pass::Record {
            slab.length += session
                .bindings
                .take_readback(owner, Pass::DeliverResults)
                .first()
                .map_or(0, |&count| count as usize);
            return 0;
        }
        let needed = slab.length + session.bindings.queue_headroom;
        if needed + BLOCK_SIZE > slab.stride as usize {
            // It grows by a quarter more than it must, so that a queue which is often added to is seldom copied.
            let mut larger = SoaStorage::unallocated(needed + slab.length / 4, slab.length);
            session.copy(slab, 0..slab.length, (&mut larger, 0), width);
            *slab = larger;
        }
        session.bindings.reserve_slot(
            owner,
            ReadbackKind::QueueCounter(slab.stride as usize - BLOCK_SIZE - slab.length),
            1,
        )
    })
}

/// Where a slice is, among what is sent with the launch.
pub fn slice_input(bytes: &[u8]) -> u32 {
    with_context(
        |GpuContext { bindings, .. }| {
            if bindings.pass == Pass::Record { bindings.add_slice(bytes) } else { 0 }
        },
    )
}

/// The reply in which a kernel's writes to a slice come back. A reply is 0 wherever nothing was written, so it is joined to
/// the slice by a bitwise or. Any word that a kernel stores must therefore be 0 in the slice before.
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

/// Asks for this many words for exact sums.
pub fn exact_sums(words: u32) {
    with_context(|session| session.bindings.sum_words = words);
}

/// Where a table is.
pub enum TableLocation {
    /// At this word of the assets.
    Resident(u32),
    /// By a list of its pages' places that is sent with the launch, and with a reply for those that are missed.
    Paged { places: u32, misses: u32 },
}

/// Sends a table if it is not there yet, or else any of its pages that the last launch missed.
pub fn lookup_table(bytes: &[u8], residence: &Residency) -> TableLocation {
    let found = with_context(|session| {
        if let Some(start) = session.make_table_resident(bytes, residence) {
            return Some(TableLocation::Resident(start));
        }
        let owner = std::ptr::from_ref(residence).addr();
        let missed = session.bindings.take_readback(owner, Pass::UploadPages).to_vec();
        let wanted =
            (0..32 * missed.len()).filter(|page| missed[page / 32] >> (page % 32) & 1 == 1);
        session.with_page_table(
            (bytes, residence),
            wanted,
            |GpuContext { bindings, .. }, places| {
                (bindings.pass == Pass::Record).then(|| TableLocation::Paged {
                    places: bindings.add_slice(bytemuck::cast_slice(places)),
                    misses: bindings.reserve_slot(
                        owner,
                        ReadbackKind::PageMisses,
                        bytes.len() / (4 * PAGE_WORDS * 32) + 1,
                    ),
                })
            },
        )
    });
    found.unwrap_or(TableLocation::Resident(0))
}
