//! Where on the GPU a kernel finds each of its tables.
//!
//! A kernel is a struct that does not list its tables. The host learns of them only by calling its `run` on recording
//! lanes, each of whose reads and writes calls a function here. The first such pass gives each table its place. What the
//! shader sends back, the *replies*, is handed out in another pass, in which a table is known again by its address.

use std::ops::Range;

use super::context::GpuContext;
use super::memory::append_bytes;
use super::pages::{OVERLAP_WORDS, PAGE_WORDS, Residency};
use super::with_context;
use crate::kernel::{BLOCK_SIZE, SoaStorage};

/// Why the host is going through a kernel.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pass {
    /// To write down its shader, and to give its tables their places.
    #[default]
    Record,
    /// To send the pages that it missed.
    UploadPages,
    /// To give it its results.
    DeliverResults,
}

/// What some words of the replies are for.
#[derive(Clone, Copy, PartialEq)]
enum ReadbackKind {
    /// Counts what is appended to a queue, which has room for this many.
    QueueCounter(usize),
    /// A bit for each page of a table that was missed.
    PageMisses,
    /// What a kernel has written to a slice.
    SliceWrites,
}

struct ReadbackSlot {
    /// The address on the host of what it is for, until it has been handed out.
    owner: Option<usize>,
    kind: ReadbackKind,
    words: Range<usize>,
}

/// What travels with one launch, in both directions.
#[derive(Default)]
pub struct Bindings {
    pub pass: Pass,
    /// How many records each queue must have room for.
    queue_headroom: usize,
    /// The slices that the kernel reads, one after another.
    pub slice_data: Vec<u32>,
    /// For each, its addresses on the host and its first word in `sent`. So one that is read often is sent once.
    slices: Vec<(Range<usize>, u32)>,
    slots: Vec<ReadbackSlot>,
    /// What came back in those.
    pub readback: Vec<u32>,
    /// How many words after them are for exact sums.
    pub sum_words: u32,
}

impl Bindings {
    pub fn new(queue_headroom: usize) -> Self {
        Self { queue_headroom, ..Self::default() }
    }

    pub fn readback_words(&self) -> u32 {
        self.slots.last().map_or(0, |reply| reply.words.end as u32)
    }

    /// The most records that were appended to a queue, if any had too little room.
    pub fn queue_overflow(&self) -> Option<usize> {
        let counts = self.slots.iter().filter_map(|reply| match reply.kind {
            ReadbackKind::QueueCounter(room) => {
                Some((self.readback[reply.words.start] as usize, room))
            }
            _ => None,
        });
        let overflows = counts.clone().any(|(count, room)| count > room);
        counts.map(|(count, _)| count).max().filter(|_| overflows)
    }

    /// How many pages were missed.
    pub fn missed_pages(&self) -> usize {
        let misses = self.slots.iter().filter(|reply| reply.kind == ReadbackKind::PageMisses);
        misses
            .flat_map(|reply| &self.readback[reply.words.clone()])
            .map(|bits| bits.count_ones() as usize)
            .sum()
    }

    fn add_slice(&mut self, bytes: &[u8]) -> u32 {
        let span = bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len();
        let known = self.slices.iter().find(|(known, _)| *known == span).map(|(_, start)| *start);
        known.unwrap_or_else(|| {
            let start = append_bytes(&mut self.slice_data, bytes);
            self.slice_data.extend([0; OVERLAP_WORDS]);
            self.slices.push((span, start));
            start
        })
    }

    fn find_slot(&self, owner: usize) -> Option<&ReadbackSlot> {
        self.slots.iter().find(|reply| reply.owner == Some(owner))
    }

    /// The first word of an owner's reply, which is given its words the first time.
    fn reserve_slot(&mut self, owner: usize, kind: ReadbackKind, words: usize) -> u32 {
        self.find_slot(owner).map(|reply| reply.words.start as u32).unwrap_or_else(|| {
            let start = self.readback_words() as usize;
            self.slots.push(ReadbackSlot { owner: Some(owner), kind, words: start..start + words });
            start as u32
        })
    }

    /// An owner's reply, the first time that it is asked for in this pass.
    fn take_readback(&mut self, owner: usize, pass: Pass) -> &[u32] {
        let is_due = |reply: &&mut ReadbackSlot| self.pass == pass && reply.owner == Some(owner);
        let Some(reply) = self.slots.iter_mut().find(is_due) else { return &[] };
        reply.owner = None;
        &self.readback[reply.words.clone()]
    }
}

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
