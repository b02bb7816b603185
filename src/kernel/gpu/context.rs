//! The host's state for one GPU: its allocations, its compiled shaders and its pending commands, and the transfers to
//! and from it.
//!
//! Commands collect in a [`CommandBatch`], which is submitted to a [`Driver`] when the host needs a result or has much
//! to upload. The *host* is the CPU. Sizes are in 32-bit words, a *heap* is one GPU buffer (see
//! [`memory`](super::memory)), and an *address* is a heap's index and an offset in it. A *launch* runs one compute
//! kernel, whose code is *recorded* as WGSL, and a *run* is all the launches of one call of
//! [`Gpu::run`](super::Gpu::run). An [`SoaStorage`] holds `length` records as `width` columns of `stride` words each.
//!
//! A system may kill a GPU's commands without an error: wgpu does not look at the status of Metal's command buffers. So
//! every shader counts its finished workgroups, every batch ends in work that is counted, and every wait reads that
//! count along with its results. If it falls short, the results are discarded and the GPU counts as lost.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use web_time::Instant;

use super::bindings::Bindings;
use super::error::GpuError;
use super::memory::{
    Allocation, Command, CommandBatch, FINISHED_WORKGROUPS, FIRST_RESULT_WORD, HeapAddress,
    HeapAllocator, READBACK_STAGING, UNBOUND_HEAPS, UPLOAD, heap_for,
};
use super::pages::PagePool;
use super::recorder::{DispatchParams, INTERLEAVE_PERIOD, Recording, Shader, UNIFORM_WORDS};
use crate::kernel::SoaStorage;

/// A batch is submitted once it has this many words to upload (8 MiB).
const UPLOAD_FLUSH_WORDS: usize = 1 << 21;
/// Uniforms begin at a multiple of this many words (256 bytes), as WebGPU requires.
const UNIFORM_ALIGNMENT: usize = 64;

/// The reason for the failure of a GPU that no longer answers.
pub const LOST: &str = "the device was lost";

/// The graphics API that executes commands: wgpu, or a stub in tests. An error is a short reason for the user.
pub trait Driver: Send {
    fn has_f64(&self) -> bool;

    /// Compiles a shader. Commands refer to shaders by the order in which they were compiled.
    fn compile(&mut self, shader: &Shader) -> Result<(), String>;

    /// Grows the heaps to the batch's sizes, uploads its data and starts its commands, without waiting.
    fn submit(&mut self, batch: &CommandBatch) -> Result<(), String>;

    /// Waits for the last command that wrote to the [`READBACK_STAGING`] heap, and fills `words` from its start.
    fn read_back(&mut self, words: &mut [u32]) -> Result<(), String>;
}

/// Statistics of the work that a GPU has been given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// The number of shaders that were compiled.
    pub shaders: usize,
    /// The number of dispatches of compute kernels.
    pub dispatches: usize,
    /// How often the host waited for the GPU.
    pub waits: usize,
    /// The total size of the data that were read back.
    pub bytes_read: usize,
    /// The time spent in calls to the driver, including the waits.
    pub driver: Duration,
}

/// All that the host keeps for one open GPU.
pub struct GpuContext {
    pub driver: Box<dyn Driver>,
    pub allocator: HeapAllocator,
    /// The commands that have not been submitted yet.
    pub batch: CommandBatch,
    /// The cache of pages for lookup tables that do not fit whole. It is allocated on first use.
    pub page_pool: Option<PagePool>,
    /// The data that the current launch uploads and reads back.
    pub bindings: Bindings,
    /// The compiled shaders, by their indices.
    pub shaders: Vec<Shader>,
    /// The index in `shaders` for each [`Recording::fingerprint`], a hash of its statements, that has been seen.
    shader_by_fingerprint: HashMap<u64, usize>,
    /// The number of workgroups that have been dispatched, modulo 2³².
    dispatched_workgroups: u32,
    /// The value of `dispatched_workgroups` at the last wait.
    awaited_workgroups: u32,
    pub usage: Usage,
    /// The error that makes launches do nothing until the end of the run.
    pub error: Option<GpuError>,
}

impl GpuContext {
    pub fn new(driver: Box<dyn Driver>) -> Self {
        let (allocator, batch, bindings, usage) = Default::default();
        Self {
            driver,
            allocator,
            batch,
            page_pool: None,
            bindings,
            shaders: Vec::new(),
            shader_by_fingerprint: HashMap::new(),
            dispatched_workgroups: 0,
            awaited_workgroups: 0,
            usage,
            error: None,
        }
    }

    /// Submits the pending commands, and returns any error. `OutOfMemory` is cleared for the next run, and `Failed`,
    /// which means that the GPU is unusable, stays.
    pub fn end_run(&mut self) -> Option<GpuError> {
        self.submit();
        self.error
            .take_if(|error| matches!(error, GpuError::OutOfMemory))
            .or_else(|| self.error.clone())
    }

    /// Calls the driver, unless the GPU has failed, and records the time and any failure.
    fn call_driver(
        &mut self,
        call: impl FnOnce(&mut dyn Driver, &CommandBatch) -> Result<(), String>,
    ) {
        if !matches!(self.error, Some(GpuError::Failed(_))) {
            let started = Instant::now();
            // wgpu panics at some failures, as when the device is lost during a wait.
            let outcome = catch_unwind(AssertUnwindSafe(|| call(&mut *self.driver, &self.batch)));
            if let Err(reason) = outcome.unwrap_or_else(|_| Err(LOST.into())) {
                self.error = Some(GpuError::Failed(reason));
            }
            self.usage.driver += started.elapsed();
        }
    }

    /// The index of a recording's shader, which is compiled if it is new. `kernel` is the kernel's name.
    pub fn shader_index(&mut self, kernel: &'static str, recording: &Recording) -> usize {
        if let Some(&index) = self.shader_by_fingerprint.get(&recording.fingerprint) {
            return index;
        }
        // Equal text may have another fingerprint, since that hashes the addresses of the statements' format strings.
        let shader = (kernel, recording.to_wgsl());
        let index = self.shaders.iter().position(|known| *known == shader).unwrap_or_else(|| {
            self.call_driver(|driver, _| driver.compile(&shader));
            self.shaders.push(shader);
            self.usage.shaders += 1;
            self.shaders.len() - 1
        });
        self.shader_by_fingerprint.insert(recording.fingerprint, index);
        index
    }

    /// Queues a dispatch of `groups` workgroups of the shader with this index, and uploads its uniforms.
    pub fn queue_dispatch(
        &mut self,
        shader: usize,
        params: DispatchParams,
        kernel_uniforms: &[u32],
        groups: u32,
    ) {
        let batch = &mut self.batch;
        batch.upload.resize(batch.upload.len().next_multiple_of(UNIFORM_ALIGNMENT), 0);
        let (_, uniforms) = batch.push_upload(bytemuck::bytes_of(&params));
        batch.push_upload(bytemuck::cast_slice(kernel_uniforms));
        batch.require((UPLOAD, uniforms), UNIFORM_WORDS as u32);
        batch.commands.push(Command::Dispatch { shader, uniforms, groups });
        self.dispatched_workgroups = self.dispatched_workgroups.wrapping_add(groups);
    }

    /// Queues one workgroup that only counts itself. Copies are not counted, so this shows that they were reached.
    fn queue_marker(&mut self) {
        let shader = self.shader_index("marker", &Recording::default());
        let no_items = DispatchParams { groups_taken: INTERLEAVE_PERIOD, ..Default::default() };
        self.queue_dispatch(shader, no_items, &[], 1);
    }

    /// Submits the pending commands, without waiting for them.
    pub fn submit(&mut self) {
        if let Some(Command::Clear { .. } | Command::Copy { .. }) = self.batch.commands.last() {
            self.queue_marker();
        }
        self.submit_unmarked();
    }

    fn submit_unmarked(&mut self) {
        if !self.batch.commands.is_empty() {
            self.call_driver(|driver, batch| driver.submit(batch));
        }
        self.batch.commands.clear();
        self.batch.upload.clear();
    }

    /// Submits and waits for all commands, and checks that they finished. Returns the [`READBACK_STAGING`] heap, up to
    /// the end of its `result_words`. After a failure those are zeros.
    pub fn wait(&mut self, result_words: u32) -> Vec<u32> {
        // The count must differ from the one that the staging heap holds, or a lost copy would pass for a fresh one.
        if self.dispatched_workgroups == self.awaited_workgroups {
            self.queue_marker();
        }
        // A browser maps a buffer as soon as no command uses it, so this copy is also what makes the host wait.
        self.batch.copy(FINISHED_WORKGROUPS, (READBACK_STAGING, 0), 1);
        self.submit_unmarked();
        let mut read = vec![0; (FIRST_RESULT_WORD + result_words) as usize];
        let dispatched = self.dispatched_workgroups;
        self.call_driver(|driver, _| {
            driver.read_back(&mut read)?;
            if read[0] != dispatched {
                read.fill(0);
                return Err(format!("{LOST}, with some of its work unfinished"));
            }
            Ok(())
        });
        self.awaited_workgroups = dispatched;
        self.usage.waits += 1;
        self.usage.bytes_read += size_of_val(&*read);
        read
    }

    /// Queues a copy of `bytes` to an address on the GPU, in chunks through the upload buffer.
    pub fn upload(&mut self, bytes: &[u8], (heap, start): HeapAddress) {
        for (chunk, bytes) in bytes.chunks(4 * UPLOAD_FLUSH_WORDS).enumerate() {
            let from = self.batch.push_upload(bytes);
            self.batch.copy(
                from,
                (heap, start + (chunk * UPLOAD_FLUSH_WORDS) as u32),
                bytes.len().div_ceil(4) as u32,
            );
            if self.batch.upload.len() >= UPLOAD_FLUSH_WORDS {
                self.submit();
            }
        }
    }

    /// A storage's allocation on the GPU. The first call makes it, in the heap that serves its `width`, and fills it
    /// with the host's data, or with zeros if the host has none. Returns `None` if the storage has no capacity, or if
    /// the heap is full.
    pub fn make_resident<'a>(
        &mut self,
        storage: &'a SoaStorage,
        width: usize,
    ) -> Option<&'a Allocation> {
        if storage.gpu_allocation.get().is_none() && storage.stride > 0 {
            let words = storage.stride as usize * width;
            let keep_free = 0;
            let allocation = self.allocator.allocate(heap_for(width), words, keep_free);
            let allocation = self.attach_allocation(storage, allocation, words)?;
            if storage.host_data.is_empty() {
                self.batch.clear(allocation.address(0), words as u32);
            } else {
                self.upload(bytemuck::cast_slice(&storage.host_data), allocation.address(0));
            }
        }
        storage.gpu_allocation.get()
    }

    /// Gives a new storage an uninitialized allocation in one of the [`UNBOUND_HEAPS`], which no shader can access.
    pub fn allocate_unbound(&mut self, storage: &SoaStorage, width: usize) {
        let (words, keep_free) = (storage.stride as usize * width, 0);
        let allocation = UNBOUND_HEAPS
            .into_iter()
            .find_map(|heap| self.allocator.allocate(heap, words, keep_free));
        self.attach_allocation(storage, allocation, words);
    }

    /// Gives a storage its new allocation and has the heap grow to hold it, or records `OutOfMemory` if there is none.
    fn attach_allocation<'a>(
        &mut self,
        storage: &'a SoaStorage,
        allocation: Option<Allocation>,
        words: usize,
    ) -> Option<&'a Allocation> {
        let Some(allocation) = allocation else {
            self.error.get_or_insert(GpuError::OutOfMemory);
            return None;
        };
        self.batch.require(allocation.address(0), words as u32);
        Some(storage.gpu_allocation.get_or_init(|| allocation))
    }

    /// Queues a copy of a range of `records` into `to`, from its record `start` on. That drops the host's stale data of
    /// `to`.
    pub fn copy(
        &mut self,
        from: &SoaStorage,
        records: Range<usize>,
        (to, start): (&mut SoaStorage, usize),
        width: usize,
    ) {
        if records.is_empty() || from.is_unallocated() {
            return;
        }
        let Some((source, target)) =
            self.make_resident(from, width).zip(self.make_resident(to, width))
        else {
            return;
        };
        for column in 0..width {
            let (source_word, target_word) = (
                column * from.stride as usize + records.start,
                column * to.stride as usize + start,
            );
            self.batch.copy(
                source.address(source_word),
                target.address(target_word),
                records.len() as u32,
            );
        }
        to.host_data = Vec::new();
    }

    /// Waits for the GPU, and copies the records of `from` into the host memory of `to`, which must be as long.
    pub fn read_back(&mut self, from: &SoaStorage, to: &mut SoaStorage, width: usize) {
        let length = from.length;
        if length == 0 {
            return;
        }
        let Some(allocation) = self.make_resident(from, width) else { return };
        for column in 0..width {
            self.batch.copy(
                allocation.address(column * from.stride as usize),
                (READBACK_STAGING, FIRST_RESULT_WORD + (column * length) as u32),
                length as u32,
            );
        }
        let read = self.wait((width * length) as u32);
        let results = read[FIRST_RESULT_WORD as usize..].chunks(length);
        for (column, numbers) in to.host_data.chunks_mut(to.stride as usize).zip(results) {
            column[..length].copy_from_slice(bytemuck::cast_slice(numbers));
        }
    }
}
