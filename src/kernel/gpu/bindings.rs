//! The data that travel with one launch of a compute kernel on a GPU: the slices that are uploaded, and the results
//! that are read back.
//!
//! [`bind`](super::bind) fills them in while the host runs the kernel on *symbolic numbers*, which record a shader and
//! compute nothing. Each result has a *slot*, a range of the readback buffer. A slot's *owner* is the host address of
//! what the result is for: a work queue that the kernel appends to, a slice that it writes, or a lookup table that is
//! so large that its *pages* are uploaded on demand. Offsets and sizes are in 32-bit words.

use std::ops::Range;

use super::memory::{FIRST_RESULT_WORD, append_bytes};
use super::pages::OVERLAP_WORDS;

/// Why the host is calling a kernel's `run` on symbolic numbers.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pass {
    /// Before a dispatch: to record the shader, and to place its buffers.
    #[default]
    Record,
    /// After a dispatch that missed pages of a lookup table: to upload them.
    UploadPages,
    /// After a successful dispatch: to give the queues their lengths and the slices their contents.
    DeliverResults,
}

/// What a slot of the readback buffer holds.
#[derive(Clone, Copy, PartialEq)]
pub enum ReadbackKind {
    /// The number of records that were appended to a queue. The field is the number that it had space for.
    QueueCounter(usize),
    /// A bit for each page of a lookup table, which is set if the page was read and was not resident.
    PageMisses,
    /// The words that the kernel wrote to a slice.
    SliceWrites,
}

/// A range of the readback buffer, and what it is for.
struct ReadbackSlot {
    /// The owner's address on the host, or `None` once the contents have been delivered.
    owner: Option<usize>,
    kind: ReadbackKind,
    words: Range<usize>,
}

/// The uploads and the readbacks of one attempt at a launch.
#[derive(Default)]
pub struct Bindings {
    pub pass: Pass,
    /// The number of appended records that each queue must have space for.
    pub queue_headroom: usize,
    /// The contents of the slices that the kernel reads, one after another.
    pub slice_data: Vec<u32>,
    /// Each slice's host addresses and its offset in `slice_data`, so that one that is read often is uploaded once.
    slices: Vec<(Range<usize>, u32)>,
    slots: Vec<ReadbackSlot>,
    /// The readback buffer up to the end of the last slot, after the dispatch.
    pub readback: Vec<u32>,
    /// The number of scratch words for a kernel's `scatter_add` sums. They follow the slots, and are not read back.
    pub sum_words: u32,
}

impl Bindings {
    pub fn new(queue_headroom: usize) -> Self {
        Self { queue_headroom, ..Self::default() }
    }

    /// The offset in the readback buffer at which the slots end.
    pub fn slots_end(&self) -> u32 {
        self.slots.last().map_or(FIRST_RESULT_WORD, |slot| slot.words.end as u32)
    }

    /// If any queue overflowed: the most records that were appended to one queue, which is the headroom for the next
    /// attempt.
    pub fn queue_overflow(&self) -> Option<usize> {
        let counts = self.slots.iter().filter_map(|slot| match slot.kind {
            ReadbackKind::QueueCounter(capacity) => {
                Some((self.readback[slot.words.start] as usize, capacity))
            }
            _ => None,
        });
        let overflows = counts.clone().any(|(count, capacity)| count > capacity);
        counts.map(|(count, _)| count).max().filter(|_| overflows)
    }

    /// The number of pages that the shader read and that were not resident.
    pub fn missed_pages(&self) -> usize {
        let misses = self.slots.iter().filter(|slot| slot.kind == ReadbackKind::PageMisses);
        misses
            .flat_map(|slot| &self.readback[slot.words.clone()])
            .map(|bits| bits.count_ones() as usize)
            .sum()
    }

    /// Adds a slice to the upload, unless it is there already, and returns its offset.
    pub fn add_slice(&mut self, bytes: &[u8]) -> u32 {
        let span = bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len();
        let known = self.slices.iter().find(|(known, _)| *known == span).map(|(_, start)| *start);
        known.unwrap_or_else(|| {
            let start = append_bytes(&mut self.slice_data, bytes);
            // A gather of several words may run past the last entry.
            self.slice_data.extend([0; OVERLAP_WORDS]);
            self.slices.push((span, start));
            start
        })
    }

    fn find_slot(&self, owner: usize) -> Option<&ReadbackSlot> {
        self.slots.iter().find(|slot| slot.owner == Some(owner))
    }

    /// The offset of an owner's slot, which is reserved on the first call.
    pub fn reserve_slot(&mut self, owner: usize, kind: ReadbackKind, words: usize) -> u32 {
        self.find_slot(owner).map(|slot| slot.words.start as u32).unwrap_or_else(|| {
            let start = self.slots_end() as usize;
            self.slots.push(ReadbackSlot { owner: Some(owner), kind, words: start..start + words });
            start as u32
        })
    }

    /// The contents of an owner's slot, if the current pass is `pass` and they have not been taken yet. Otherwise it is
    /// empty.
    pub fn take_readback(&mut self, owner: usize, pass: Pass) -> &[u32] {
        let is_wanted = |slot: &&mut ReadbackSlot| self.pass == pass && slot.owner == Some(owner);
        let Some(slot) = self.slots.iter_mut().find(is_wanted) else { return &[] };
        slot.owner = None;
        &self.readback[slot.words.clone()]
    }
}
