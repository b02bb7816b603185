//! Where on the GPU a kernel finds each of its tables.
//!
//! A kernel is a struct that does not list its tables. The host learns of them only by calling its `run` on recording
//! lanes, each of whose reads and writes calls a function here. The first such pass gives each table its place. What the
//! shader sends back, the *replies*, is handed out in another pass, in which a table is known again by its address.

use std::ops::Range;

use super::memory::append;
use super::pages::{OVERLAP, PAGE, Residence};
use super::session::Session;
use super::with_session;
use crate::lanes::{BLOCK, Slab};

/// Why the host is going through a kernel.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pass {
    /// To write down its shader, and to give its tables their places.
    #[default]
    Record,
    /// To send the pages that it missed.
    Supply,
    /// To give it its results.
    Settle,
}

/// What some words of the replies are for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Counts what is appended to a queue, which has room for this many.
    Counter(usize),
    /// A bit for each page of a table that was missed.
    Misses,
    /// What a kernel has written to a slice.
    Results,
}

struct Reply {
    /// The address on the host of what it is for, until it has been handed out.
    owner: Option<usize>,
    purpose: Purpose,
    words: Range<usize>,
}

/// What travels with one launch, in both directions.
#[derive(Default)]
pub struct Bindings {
    pub pass: Pass,
    /// How many records each queue must have room for.
    spare: usize,
    /// The slices that the kernel reads, one after another.
    pub sent: Vec<u32>,
    /// For each, its addresses on the host and its first word in `sent`. So one that is read often is sent once.
    slices: Vec<(Range<usize>, u32)>,
    replies: Vec<Reply>,
    /// What came back in those.
    pub received: Vec<u32>,
    /// How many words after them are for exact sums.
    pub sums: u32,
}

impl Bindings {
    pub fn new(spare: usize) -> Self {
        Self { spare, ..Self::default() }
    }

    pub fn reply_words(&self) -> u32 {
        self.replies.last().map_or(0, |reply| reply.words.end as u32)
    }

    /// The most records that were appended to a queue, if any had too little room.
    pub fn overflow(&self) -> Option<usize> {
        let counts = self.replies.iter().filter_map(|reply| match reply.purpose {
            Purpose::Counter(room) => Some((self.received[reply.words.start] as usize, room)),
            _ => None,
        });
        let overflows = counts.clone().any(|(count, room)| count > room);
        counts.map(|(count, _)| count).max().filter(|_| overflows)
    }

    /// How many pages were missed.
    pub fn missed(&self) -> usize {
        let misses = self.replies.iter().filter(|reply| reply.purpose == Purpose::Misses);
        misses
            .flat_map(|reply| &self.received[reply.words.clone()])
            .map(|bits| bits.count_ones() as usize)
            .sum()
    }

    fn send(&mut self, bytes: &[u8]) -> u32 {
        let span = bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len();
        let known = self.slices.iter().find(|(known, _)| *known == span).map(|(_, start)| *start);
        known.unwrap_or_else(|| {
            let start = append(&mut self.sent, bytes);
            self.sent.extend([0; OVERLAP]);
            self.slices.push((span, start));
            start
        })
    }

    fn find(&self, owner: usize) -> Option<&Reply> {
        self.replies.iter().find(|reply| reply.owner == Some(owner))
    }

    /// The first word of an owner's reply, which is given its words the first time.
    fn expect(&mut self, owner: usize, purpose: Purpose, words: usize) -> u32 {
        self.find(owner).map(|reply| reply.words.start as u32).unwrap_or_else(|| {
            let start = self.reply_words() as usize;
            self.replies.push(Reply { owner: Some(owner), purpose, words: start..start + words });
            start as u32
        })
    }

    /// An owner's reply, the first time that it is asked for in this pass.
    fn take(&mut self, owner: usize, pass: Pass) -> &[u32] {
        let is_due = |reply: &&mut Reply| self.pass == pass && reply.owner == Some(owner);
        let Some(reply) = self.replies.iter_mut().find(is_due) else { return &[] };
        reply.owner = None;
        &self.received[reply.words.clone()]
    }
}

/// The first word of a slab in its bank, and its stride, which is 0 if it is empty.
pub fn planes(slab: &Slab, width: usize) -> [u32; 2] {
    with_session(|session| {
        session.room(slab, width).map_or([0; 2], |room| [room.at(0).1, slab.stride])
    })
}

/// The same for one that is written, after which the host's numbers are out of date.
pub fn written(slab: &mut Slab, width: usize) -> [u32; 2] {
    let place = planes(slab, width);
    if slab.room.get().is_some() {
        slab.numbers = Vec::new();
    }
    place
}

/// Makes room in a queue. Returns the reply that counts what is appended.
pub fn counter(slab: &mut Slab, width: usize) -> u32 {
    let owner = std::ptr::from_ref(slab).addr();
    with_session(|session| {
        if session.bindings.pass != Pass::Record {
            slab.length += session
                .bindings
                .take(owner, Pass::Settle)
                .first()
                .map_or(0, |&count| count as usize);
            return 0;
        }
        let needed = slab.length + session.bindings.spare;
        if needed + BLOCK > slab.stride as usize {
            // It grows by a quarter more than it must, so that a queue which is often added to is seldom copied.
            let mut larger = Slab::blank(needed + slab.length / 4, slab.length);
            session.copy(slab, 0..slab.length, (&mut larger, 0), width);
            *slab = larger;
        }
        session.bindings.expect(
            owner,
            Purpose::Counter(slab.stride as usize - BLOCK - slab.length),
            1,
        )
    })
}

/// Where a slice is, among what is sent with the launch.
pub fn sent(bytes: &[u8]) -> u32 {
    with_session(
        |Session { bindings, .. }| {
            if bindings.pass == Pass::Record { bindings.send(bytes) } else { 0 }
        },
    )
}

/// The reply in which a kernel's writes to a slice come back. A reply is 0 wherever nothing was written, so it is joined to
/// the slice by a bitwise or. Any word that a kernel stores must therefore be 0 in the slice before.
pub fn results(words: &mut [u32]) -> u32 {
    with_session(|Session { bindings, .. }| {
        let owner = words.as_ptr().addr();
        if bindings.pass == Pass::Record {
            return bindings.expect(owner, Purpose::Results, words.len());
        }
        words
            .iter_mut()
            .zip(bindings.take(owner, Pass::Settle))
            .for_each(|(word, bits)| *word |= bits);
        0
    })
}

/// Asks for this many words for exact sums.
pub fn sums(words: u32) {
    with_session(|session| session.bindings.sums = words);
}

/// Where a table is.
pub enum Found {
    /// At this word of the assets.
    Whole(u32),
    /// By a list of its pages' places that is sent with the launch, and with a reply for those that are missed.
    Paged { places: u32, misses: u32 },
}

/// Sends a table if it is not there yet, or else any of its pages that the last launch missed.
pub fn table(bytes: &[u8], residence: &Residence) -> Found {
    let found = with_session(|session| {
        if let Some(start) = session.whole(bytes, residence) {
            return Some(Found::Whole(start));
        }
        let owner = std::ptr::from_ref(residence).addr();
        let missed = session.bindings.take(owner, Pass::Supply).to_vec();
        let wanted =
            (0..32 * missed.len()).filter(|page| missed[page / 32] >> (page % 32) & 1 == 1);
        session.paged((bytes, residence), wanted, |Session { bindings, .. }, places| {
            (bindings.pass == Pass::Record).then(|| Found::Paged {
                places: bindings.send(bytemuck::cast_slice(places)),
                misses: bindings.expect(owner, Purpose::Misses, bytes.len() / (4 * PAGE * 32) + 1),
            })
        })
    });
    found.unwrap_or(Found::Whole(0))
}
