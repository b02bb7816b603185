//! One launch on a GPU: it is recorded, dispatched in parts that are short, and run again if it must be.

use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::bind::{Bindings, Pass};
use super::memory::{Command, MAIL, READBACK, REPLIES};
use super::recorder::{self, Body, Float, GROUP, Part, ROUND, UNIFORM_WORDS};
use super::session::Session;
use super::{Fault, on_host, with_session};
use crate::lanes::Item;

/// The most items in a dispatch. They make half of the 65,535 groups that WebGPU allows.
const MOST_ITEMS: usize = 1 << 21;
/// A desktop resets a GPU that is busy for two seconds. So slow work begins with about this many items, taken evenly
/// from all of it, and goes on in parts that should take this long.
const SAMPLE: usize = 1 << 15;
const PART: Duration = Duration::from_millis(100);
/// Uniforms begin at a multiple of this many words, as WebGPU requires.
const ALIGNMENT: usize = 64;
/// A kernel with exact sums is run once for each phase of `add_exactly` in `frame.wgsl`.
const PHASES: u32 = 3;

/// What a kernel's items are.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// Each takes little time, and may well append a record or two.
    Plain,
    /// Few of them append anything.
    Rays,
    /// The same, if each may take long.
    SlowRays,
}

impl Work {
    /// How many records a queue is first given room for. It is a guess: too few cost another run, and too many cost memory.
    /// The first term is for a small launch, each of whose items may append several.
    fn spare(self, items: usize) -> usize {
        (8 * items).min(1 << 17) + if self == Self::Plain { items * 5 / 4 } else { items / 16 }
    }
}

/// Runs a kernel on `count` items. After a fault it does nothing, and [`Gpu::run`](super::Gpu::run) reports that.
pub fn launch(name: &'static str, count: usize, work: Work, kernel: &mut dyn FnMut(Item<Float>)) {
    let mut go_through = |pass: Pass| {
        with_session(|session| session.bindings.pass = pass);
        // A kernel may be the first to ask for a table that another kernel makes.
        on_host(|| recorder::record(kernel))
    };
    let firsts = (0..count).step_by(MOST_ITEMS).rev();
    let mut left: Vec<_> = firsts.map(|first| first..count.min(first + MOST_ITEMS)).collect();
    while let Some(mut items) = left.pop() {
        let (mut spare, mut has_emptied_pool) = (work.spare(items.len()), false);
        loop {
            if !with_session(|session| session.begin(spare)) {
                return;
            }
            let body = go_through(Pass::Record);
            if !with_session(|session| session.dispatch(name, &body, items.clone(), work)) {
                break;
            }
            let (missed, overflow) =
                with_session(|session| (session.bindings.missed(), session.bindings.overflow()));
            if missed > 0 {
                let is_emptied = with_session(|session| {
                    session.pool.as_mut().is_some_and(|pool| pool.make_room(missed))
                });
                if is_emptied && has_emptied_pool && items.len() > 1 {
                    // These items read more pages than the pool holds.
                    let middle = items.start.midpoint(items.end);
                    left.push(middle..std::mem::replace(&mut items.end, middle));
                }
                has_emptied_pool |= is_emptied;
                go_through(Pass::Supply);
            } else if let Some(needed) = overflow {
                spare = needed;
            } else {
                go_through(Pass::Settle);
                break;
            }
        }
    }
}

impl Session {
    /// Starts a try at a launch, with room for `spare` more records in each queue. It returns false after a fault.
    fn begin(&mut self, spare: usize) -> bool {
        self.bindings = Bindings::new(spare);
        self.fault.is_none()
    }

    /// Dispatches a recording, and waits for its replies if it has any. It returns whether some came.
    fn dispatch(
        &mut self,
        name: &'static str,
        body: &Body,
        items: Range<usize>,
        work: Work,
    ) -> bool {
        if body.uniforms.len() + size_of::<Part>() / 4 > UNIFORM_WORDS {
            self.fault
                .get_or_insert(Fault::Failed("the scene has too many numbers for a shader".into()));
        }
        if self.fault.is_some() {
            return false;
        }
        let (shader, replies, sums) =
            (self.shader(name, body), self.bindings.reply_words(), self.bindings.sums);
        self.batch.need((REPLIES, replies), sums);
        let [first, end] = [items.start, items.end].map(|item| item as u32);
        let mut part = Part { first, end, taken: ROUND, sums: replies, ..Part::default() };
        if work == Work::SlowRays && items.len() > SAMPLE {
            part.taken = (ROUND * SAMPLE as u32 / (end - first)).max(1);
        }
        // Each part but the last is timed, and sets the size of the next.
        while part.skipped + part.taken < ROUND {
            self.submit();
            let started = Instant::now();
            self.dispatch_part(shader, body, part);
            self.wait(0);
            let next = f64::from(part.taken) * PART.div_duration_f64(started.elapsed());
            part.skipped += part.taken;
            part.taken = (next as u32).clamp(1, ROUND - part.skipped);
        }
        for phase in 0..if sums > 0 { PHASES } else { 1 } {
            self.dispatch_part(shader, body, Part { phase, ..part });
        }
        if replies > 0 {
            self.batch.copy((REPLIES, 0), (READBACK, 0), replies);
            self.batch.clear((REPLIES, 0), replies);
            self.bindings.received = self.wait(replies);
        }
        replies > 0 && self.fault.is_none()
    }

    fn dispatch_part(&mut self, shader: usize, body: &Body, part: Part) {
        let batch = &mut self.batch;
        let (_, sent) = batch.post(bytemuck::cast_slice(&self.bindings.sent));
        batch.mail.resize(batch.mail.len().next_multiple_of(ALIGNMENT), 0);
        let (_, uniforms) = batch.post(bytemuck::bytes_of(&Part { sent, ..part }));
        batch.post(bytemuck::cast_slice(&body.uniforms));
        batch.need((MAIL, uniforms), UNIFORM_WORDS as u32);
        let all = (part.end - part.first).div_ceil(GROUP);
        let groups = if part.taken == ROUND { all } else { all.div_ceil(ROUND) * part.taken };
        batch.commands.push(Command::Dispatch { shader, uniforms, groups });
        self.usage.dispatches += 1;
    }
}
