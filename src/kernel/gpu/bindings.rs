//! The data that travels with one GPU launch.

use std::ops::Range;

use super::memory::append_bytes;
use super::pages::OVERLAP_WORDS;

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
pub enum ReadbackKind {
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
    pub queue_headroom: usize,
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

    pub fn add_slice(&mut self, bytes: &[u8]) -> u32 {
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
    pub fn reserve_slot(&mut self, owner: usize, kind: ReadbackKind, words: usize) -> u32 {
        self.find_slot(owner).map(|reply| reply.words.start as u32).unwrap_or_else(|| {
            let start = self.readback_words() as usize;
            self.slots.push(ReadbackSlot { owner: Some(owner), kind, words: start..start + words });
            start as u32
        })
    }

    /// An owner's reply, the first time that it is asked for in this pass.
    pub fn take_readback(&mut self, owner: usize, pass: Pass) -> &[u32] {
        let is_due = |reply: &&mut ReadbackSlot| self.pass == pass && reply.owner == Some(owner);
        let Some(reply) = self.slots.iter_mut().find(is_due) else { return &[] };
        reply.owner = None;
        &self.readback[reply.words.clone()]
    }
}
