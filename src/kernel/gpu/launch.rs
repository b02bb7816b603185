//! One launch of a compute kernel on a GPU: record it as WGSL, dispatch it, and read back its results.
//!
//! An *item* is the work of one shader invocation. A [`Pass`] is one call of the kernel's Rust code on symbolic numbers
//! (`WgslF32`), which visits every buffer that the kernel uses: to record it, to upload missing pages of lookup tables,
//! or to deliver results to the *host*, the CPU. `Bindings` holds what one attempt uploads and reads back.
//!
//! A shader cannot allocate. So if it overflows a work queue (a buffer that it appends records to), or reads a page
//! that is not in the GPU's *pool* of pages, the host grows the queue or uploads the pages, and tries again. Slow work
//! is split into short dispatches, since a desktop's watchdog resets a GPU that is busy for two seconds.

use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::bindings::{Bindings, Pass};
use super::context::GpuContext;
use super::current::{on_host, with_context};
use super::error::GpuError;
use super::memory::{FIRST_RESULT_WORD, READBACK, READBACK_STAGING};
use super::recorder::{
    self, DispatchParams, INTERLEAVE_PERIOD, Recording, UNIFORM_WORDS, WORKGROUP_SIZE, WgslF32,
};
use crate::kernel::Item;

/// The most items in one dispatch. They make half of the 65,535 workgroups that WebGPU allows.
const MAX_DISPATCH_ITEMS: usize = 1 << 21;
/// A slow launch begins with a timed dispatch of about this many items, sampled evenly from all of them.
const PROBE_ITEMS: usize = 1 << 15;
/// The later dispatches of a slow launch are sized to take about this long.
const TARGET_DISPATCH_TIME: Duration = Duration::from_millis(100);
/// A kernel that calls `scatter_add`, to add into a buffer, is run once for each phase of `add_exactly` in
/// `recorder/frame.wgsl`, which makes a sum independent of the order of its terms.
const EXACT_SUM_PHASES: u32 = 3;

/// What a kernel's items are like, which decides how its queues are sized and its dispatches are split.
#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// Each item is quick, and may well append a record or two.
    Plain,
    /// Each item is a ray, and few of them append anything.
    Rays,
    /// Like `Rays`, but each may take so long that the launch is split into timed dispatches.
    SlowRays,
}

impl Workload {
    /// The number of appended records that each queue is first sized for. It is a guess: too few cost another attempt,
    /// and too many cost memory. The first term is for a small launch, each of whose items may append several.
    fn queue_headroom(self, items: usize) -> usize {
        (8 * items).min(1 << 17) + if self == Self::Plain { items * 5 / 4 } else { items / 16 }
    }
}

/// Runs a kernel on `count` items. After an error it does nothing, and [`Gpu::run`](super::Gpu::run) reports the error.
pub fn launch(
    name: &'static str,
    count: usize,
    workload: Workload,
    kernel: &mut dyn FnMut(Item<WgslF32>),
) {
    let mut run_pass = |pass: Pass| {
        with_context(|context| context.bindings.pass = pass);
        // Recording may be the first use of a lazily built table. Any kernel that builds it must run on the CPU.
        on_host(|| recorder::record(kernel))
    };
    let firsts = (0..count).step_by(MAX_DISPATCH_ITEMS).rev();
    let mut pending: Vec<_> =
        firsts.map(|first| first..count.min(first + MAX_DISPATCH_ITEMS)).collect();
    while let Some(mut items) = pending.pop() {
        let (mut headroom, mut has_emptied_pool) = (workload.queue_headroom(items.len()), false);
        loop {
            if !with_context(|context| context.begin_attempt(headroom)) {
                return;
            }
            let recording = run_pass(Pass::Record);
            if !with_context(|context| context.dispatch(name, &recording, items.clone(), workload))
            {
                break;
            }
            let (missed, overflow) = with_context(|context| {
                (context.bindings.missed_pages(), context.bindings.queue_overflow())
            });
            if missed > 0 {
                let is_emptied = with_context(|context| {
                    context.page_pool.as_mut().is_some_and(|pool| pool.evict_if_full(missed))
                });
                if is_emptied && has_emptied_pool && items.len() > 1 {
                    // The pool was emptied twice, so these items read more pages than it holds. Defer half of them.
                    let middle = items.start.midpoint(items.end);
                    pending.push(middle..std::mem::replace(&mut items.end, middle));
                }
                has_emptied_pool |= is_emptied;
                run_pass(Pass::UploadPages);
            } else if let Some(needed) = overflow {
                headroom = needed;
            } else {
                run_pass(Pass::DeliverResults);
                break;
            }
        }
    }
}

impl GpuContext {
    /// Starts an attempt at a launch, with space for `headroom` more records in each queue. Returns false after an
    /// error.
    fn begin_attempt(&mut self, headroom: usize) -> bool {
        self.bindings = Bindings::new(headroom);
        self.error.is_none()
    }

    /// Dispatches a recording for a range of items, and waits for its readback if it has one. Returns whether
    /// `bindings.readback` has been filled.
    fn dispatch(
        &mut self,
        name: &'static str,
        recording: &Recording,
        items: Range<usize>,
        workload: Workload,
    ) -> bool {
        if recording.uniforms.len() + size_of::<DispatchParams>() / 4 > UNIFORM_WORDS {
            self.error.get_or_insert(GpuError::Failed(
                "the scene has too many numbers for a shader".into(),
            ));
        }
        if self.error.is_some() {
            return false;
        }
        let (shader, slots_end, sum_words) = (
            self.shader_index(name, recording),
            self.bindings.slots_end(),
            self.bindings.sum_words,
        );
        // The scratch words for order-independent sums follow the words that are read back. `require` grows a buffer to
        // fit.
        self.batch.require((READBACK, slots_end), sum_words);
        let [first, end] = [items.start, items.end].map(|item| item as u32);
        let mut params = DispatchParams {
            first,
            end,
            groups_taken: INTERLEAVE_PERIOD,
            sums_offset: slots_end,
            ..DispatchParams::default()
        };
        if workload == Workload::SlowRays && items.len() > PROBE_ITEMS {
            params.groups_taken = (INTERLEAVE_PERIOD * PROBE_ITEMS as u32 / (end - first)).max(1);
        }
        // A dispatch runs `groups_taken` of every `INTERLEAVE_PERIOD` workgroups, after the `groups_skipped` that have
        // run. Each dispatch but the last is timed, and sets the size of the next.
        while params.groups_skipped + params.groups_taken < INTERLEAVE_PERIOD {
            self.submit();
            let started = Instant::now();
            self.dispatch_part(shader, recording, params);
            self.wait(0); // Reads no results back.
            let affordable_groups = f64::from(params.groups_taken)
                * TARGET_DISPATCH_TIME.div_duration_f64(started.elapsed());
            params.groups_skipped += params.groups_taken;
            params.groups_taken =
                (affordable_groups as u32).clamp(1, INTERLEAVE_PERIOD - params.groups_skipped);
        }
        for phase in 0..if sum_words > 0 { EXACT_SUM_PHASES } else { 1 } {
            self.dispatch_part(shader, recording, DispatchParams { phase, ..params });
        }
        let (results, result_words) =
            ((READBACK, FIRST_RESULT_WORD), slots_end - FIRST_RESULT_WORD);
        if result_words > 0 {
            self.batch.copy(results, (READBACK_STAGING, FIRST_RESULT_WORD), result_words);
            self.batch.clear(results, result_words);
            self.bindings.readback = self.wait(result_words);
        }
        result_words > 0 && self.error.is_none()
    }

    /// Queues one dispatch, and uploads its uniforms and the host slices that the kernel reads.
    fn dispatch_part(&mut self, shader: usize, recording: &Recording, params: DispatchParams) {
        let (_, slices_offset) =
            self.batch.push_upload(bytemuck::cast_slice(&self.bindings.slice_data));
        let all_groups = (params.end - params.first).div_ceil(WORKGROUP_SIZE);
        let groups = if params.groups_taken == INTERLEAVE_PERIOD {
            all_groups
        } else {
            all_groups.div_ceil(INTERLEAVE_PERIOD) * params.groups_taken
        };
        let params = DispatchParams { slices_offset, ..params };
        self.queue_dispatch(shader, params, &recording.uniforms, groups);
        self.usage.dispatches += 1;
    }
}
