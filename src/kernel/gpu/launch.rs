//! One launch on a GPU: it is recorded, dispatched in parts that are short, and run again if it must be.

use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::bindings::{Bindings, Pass};
use super::context::GpuContext;
use super::current::{on_host, with_context};
use super::error::GpuError;
use super::memory::{Command, READBACK, READBACK_STAGING, UPLOAD};
use super::recorder::{
    self, DispatchParams, INTERLEAVE_PERIOD, Recording, UNIFORM_WORDS, WORKGROUP_SIZE, WgslF32,
};
use crate::kernel::Item;

/// The most items in a dispatch. They make half of the 65,535 groups that WebGPU allows.
const MAX_DISPATCH_ITEMS: usize = 1 << 21;
/// A desktop resets a GPU that is busy for two seconds. So slow work begins with about this many items, taken evenly
/// from all of it, and goes on in parts that should take this long.
const PROBE_ITEMS: usize = 1 << 15;
const TARGET_DISPATCH_TIME: Duration = Duration::from_millis(100);
/// Uniforms begin at a multiple of this many words, as WebGPU requires.
const UNIFORM_ALIGNMENT: usize = 64;
/// A kernel with exact sums is run once for each phase of `add_exactly` in `frame.wgsl`.
const EXACT_SUM_PHASES: u32 = 3;

/// What a kernel's items are.
#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// Each takes little time, and may well append a record or two.
    Plain,
    /// Few of them append anything.
    Rays,
    /// The same, if each may take long.
    SlowRays,
}

impl Workload {
    /// How many records a queue is first given room for. It is a guess: too few cost another run, and too many cost memory.
    /// The first term is for a small launch, each of whose items may append several.
    fn queue_headroom(self, items: usize) -> usize {
        (8 * items).min(1 << 17) + if self == Self::Plain { items * 5 / 4 } else { items / 16 }
    }
}

/// Runs a kernel on `count` items. After a fault it does nothing, and [`Gpu::run`](super::Gpu::run) reports that.
pub fn launch(
    name: &'static str,
    count: usize,
    work: Workload,
    kernel: &mut dyn FnMut(Item<WgslF32>),
) {
    let mut go_through = |pass: Pass| {
        with_context(|session| session.bindings.pass = pass);
        // A kernel may be the first to ask for a table that another kernel makes.
        on_host(|| recorder::record(kernel))
    };
    let firsts = (0..count).step_by(MAX_DISPATCH_ITEMS).rev();
    let mut left: Vec<_> =
        firsts.map(|first| first..count.min(first + MAX_DISPATCH_ITEMS)).collect();
    while let Some(mut items) = left.pop() {
        let (mut spare, mut has_emptied_pool) = (work.queue_headroom(items.len()), false);
        loop {
            if !with_context(|session| session.begin_attempt(spare)) {
                return;
            }
            let body = go_through(Pass::Record);
            if !with_context(|session| session.dispatch(name, &body, items.clone(), work)) {
                break;
            }
            let (missed, overflow) = with_context(|session| {
                (session.bindings.missed_pages(), session.bindings.queue_overflow())
            });
            if missed > 0 {
                let is_emptied = with_context(|session| {
                    session.page_pool.as_mut().is_some_and(|pool| pool.evict_if_full(missed))
                });
                if is_emptied && has_emptied_pool && items.len() > 1 {
                    // These items read more pages than the pool holds.
                    let middle = items.start.midpoint(items.end);
                    left.push(middle..std::mem::replace(&mut items.end, middle));
                }
                has_emptied_pool |= is_emptied;
                go_through(Pass::UploadPages);
            } else if let Some(needed) = overflow {
                spare = needed;
            } else {
                go_through(Pass::DeliverResults);
                break;
            }
        }
    }
}

impl GpuContext {
    /// Starts a try at a launch, with room for `spare` more records in each queue. It returns false after a fault.
    fn begin_attempt(&mut self, spare: usize) -> bool {
        self.bindings = Bindings::new(spare);
        self.error.is_none()
    }

    /// Dispatches a recording, and waits for its replies if it has any. It returns whether some came.
    fn dispatch(
        &mut self,
        name: &'static str,
        body: &Recording,
        items: Range<usize>,
        work: Workload,
    ) -> bool {
        if body.uniforms.len() + size_of::<DispatchParams>() / 4 > UNIFORM_WORDS {
            self.error.get_or_insert(GpuError::Failed(
                "the scene has too many numbers for a shader".into(),
            ));
        }
        if self.error.is_some() {
            return false;
        }
        let (shader, replies, sums) = (
            self.shader_index(name, body),
            self.bindings.readback_words(),
            self.bindings.sum_words,
        );
        self.batch.require((READBACK, replies), sums);
        let [first, end] = [items.start, items.end].map(|item| item as u32);
        let mut part = DispatchParams {
            first,
            end,
            groups_taken: INTERLEAVE_PERIOD,
            sums_offset: replies,
            ..DispatchParams::default()
        };
        if work == Workload::SlowRays && items.len() > PROBE_ITEMS {
            part.groups_taken = (INTERLEAVE_PERIOD * PROBE_ITEMS as u32 / (end - first)).max(1);
        }
        // Each part but the last is timed, and sets the size of the next.
        while part.groups_skipped + part.groups_taken < INTERLEAVE_PERIOD {
            self.submit();
            let started = Instant::now();
            self.dispatch_part(shader, body, part);
            self.wait(0);
            let next = f64::from(part.groups_taken)
                * TARGET_DISPATCH_TIME.div_duration_f64(started.elapsed());
            part.groups_skipped += part.groups_taken;
            part.groups_taken = (next as u32).clamp(1, INTERLEAVE_PERIOD - part.groups_skipped);
        }
        for phase in 0..if sums > 0 { EXACT_SUM_PHASES } else { 1 } {
            self.dispatch_part(shader, body, DispatchParams { phase, ..part });
        }
        if replies > 0 {
            self.batch.copy((READBACK, 0), (READBACK_STAGING, 0), replies);
            self.batch.clear((READBACK, 0), replies);
            self.bindings.readback = self.wait(replies);
        }
        replies > 0 && self.error.is_none()
    }

    fn dispatch_part(&mut self, shader: usize, body: &Recording, part: DispatchParams) {
        let batch = &mut self.batch;
        let (_, slices_offset) = batch.push_upload(bytemuck::cast_slice(&self.bindings.slice_data));
        batch.upload.resize(batch.upload.len().next_multiple_of(UNIFORM_ALIGNMENT), 0);
        let (_, uniforms) =
            batch.push_upload(bytemuck::bytes_of(&DispatchParams { slices_offset, ..part }));
        batch.push_upload(bytemuck::cast_slice(&body.uniforms));
        batch.require((UPLOAD, uniforms), UNIFORM_WORDS as u32);
        let all = (part.end - part.first).div_ceil(WORKGROUP_SIZE);
        let groups = if part.groups_taken == INTERLEAVE_PERIOD {
            all
        } else {
            all.div_ceil(INTERLEAVE_PERIOD) * part.groups_taken
        };
        batch.commands.push(Command::Dispatch { shader, uniforms, groups });
        self.usage.dispatches += 1;
    }
}
