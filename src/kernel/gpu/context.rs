//! All that the host knows of one GPU, and the traffic to and from it.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::bindings::Bindings;
use super::error::GpuError;
use super::memory::{
    Allocation, CommandBatch, HeapAddress, HeapAllocator, READBACK_STAGING, UNBOUND_HEAPS, heap_for,
};
use super::pages::PagePool;
use super::recorder::{Recording, Shader};
use crate::kernel::SoaStorage;

/// The mail is sent once it has this many words.
const UPLOAD_FLUSH_WORDS: usize = 1 << 21;

/// What carries out commands. Its errors say what went wrong, in a few words.
pub trait Driver: Send {
    fn has_f64(&self) -> bool;

    /// Compiles the shader that has the next index.
    fn compile(&mut self, shader: &Shader) -> Result<(), String>;

    fn submit(&mut self, batch: &CommandBatch) -> Result<(), String>;

    /// Waits for all that was submitted, and reads the first words of the [`READBACK_STAGING`] bank.
    fn read_back(&mut self, words: &mut [u32]) -> Result<(), String>;
}

/// What a GPU has been asked to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// How many shaders were compiled.
    pub shaders: usize,
    /// How often one was dispatched.
    pub dispatches: usize,
    /// How often the host waited for a result.
    pub waits: usize,
    /// The size of those results.
    pub bytes_read: usize,
    /// The time spent in its driver, with those waits.
    pub driver: Duration,
}

pub struct GpuContext {
    pub driver: Box<dyn Driver>,
    pub allocator: HeapAllocator,
    pub batch: CommandBatch,
    pub page_pool: Option<PagePool>,
    /// Those of the launch that is under way.
    pub bindings: Bindings,
    pub shaders: Vec<Shader>,
    /// Their indices, by the fingerprints of their recordings.
    shader_by_fingerprint: HashMap<u64, usize>,
    pub usage: Usage,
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
            usage,
            error: None,
        }
    }

    /// Returns any fault. Only a failure lasts into the next turn.
    pub fn end_run(&mut self) -> Option<GpuError> {
        self.submit();
        self.error
            .take_if(|fault| matches!(fault, GpuError::OutOfMemory))
            .or_else(|| self.error.clone())
    }

    /// Calls the driver, unless it has failed, and counts the time.
    fn call_driver(
        &mut self,
        call: impl FnOnce(&mut dyn Driver, &CommandBatch) -> Result<(), String>,
    ) {
        if !matches!(self.error, Some(GpuError::Failed(_))) {
            let started = Instant::now();
            if let Err(reason) = call(&mut *self.driver, &self.batch) {
                self.error = Some(GpuError::Failed(reason));
            }
            self.usage.driver += started.elapsed();
        }
    }

    /// The index of a recording's shader, which is compiled if it is new.
    pub fn shader_index(&mut self, kernel: &'static str, body: &Recording) -> usize {
        if let Some(&index) = self.shader_by_fingerprint.get(&body.fingerprint) {
            return index;
        }
        let shader = (kernel, body.to_wgsl());
        let index = self.shaders.iter().position(|known| *known == shader).unwrap_or_else(|| {
            self.call_driver(|driver, _| driver.compile(&shader));
            self.shaders.push(shader);
            self.usage.shaders += 1;
            self.shaders.len() - 1
        });
        self.shader_by_fingerprint.insert(body.fingerprint, index);
        index
    }

    pub fn submit(&mut self) {
        if !self.batch.commands.is_empty() {
            self.call_driver(|driver, batch| driver.submit(batch));
        }
        self.batch.commands.clear();
        self.batch.upload.clear();
    }

    /// Waits for all commands, and reads what they have put in the [`READBACK_STAGING`] bank.
    pub fn wait(&mut self, words: u32) -> Vec<u32> {
        self.submit();
        let mut read = vec![0; words as usize];
        self.call_driver(|driver, _| driver.read_back(&mut read));
        self.usage.waits += 1;
        self.usage.bytes_read += size_of_val(&*read);
        read
    }

    pub fn upload(&mut self, bytes: &[u8], (bank, start): HeapAddress) {
        for (part, bytes) in bytes.chunks(4 * UPLOAD_FLUSH_WORDS).enumerate() {
            let from = self.batch.push_upload(bytes);
            self.batch.copy(
                from,
                (bank, start + (part * UPLOAD_FLUSH_WORDS) as u32),
                bytes.len().div_ceil(4) as u32,
            );
            if self.batch.upload.len() >= UPLOAD_FLUSH_WORDS {
                self.submit();
            }
        }
    }

    /// Where a slab of this width is on the GPU. The first time, it gets a room, which is filled with the host's numbers,
    /// or with zeros if the host has none.
    pub fn make_resident<'a>(
        &mut self,
        slab: &'a SoaStorage,
        width: usize,
    ) -> Option<&'a Allocation> {
        if slab.gpu_allocation.get().is_none() && slab.stride > 0 {
            let words = slab.stride as usize * width;
            let room = self.allocator.allocate(heap_for(width), words, 0);
            let room = self.attach_allocation(slab, room, words)?;
            if slab.host_data.is_empty() {
                self.batch.clear(room.address(0), words as u32);
            } else {
                self.upload(bytemuck::cast_slice(&slab.host_data), room.address(0));
            }
        }
        slab.gpu_allocation.get()
    }

    pub fn allocate_unbound(&mut self, slab: &SoaStorage, width: usize) {
        let words = slab.stride as usize * width;
        let room =
            UNBOUND_HEAPS.into_iter().find_map(|shelf| self.allocator.allocate(shelf, words, 0));
        self.attach_allocation(slab, room, words);
    }

    /// Gives a slab its room, or notes that the GPU is full.
    fn attach_allocation<'a>(
        &mut self,
        slab: &'a SoaStorage,
        room: Option<Allocation>,
        words: usize,
    ) -> Option<&'a Allocation> {
        let Some(room) = room else {
            self.error.get_or_insert(GpuError::OutOfMemory);
            return None;
        };
        self.batch.require(room.address(0), words as u32);
        Some(slab.gpu_allocation.get_or_init(|| room))
    }

    pub fn copy(
        &mut self,
        from: &SoaStorage,
        records: Range<usize>,
        (to, at): (&mut SoaStorage, usize),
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
        for plane in 0..width {
            let (first, place) =
                (plane * from.stride as usize + records.start, plane * to.stride as usize + at);
            self.batch.copy(source.address(first), target.address(place), records.len() as u32);
        }
        to.host_data = Vec::new();
    }

    pub fn read_back(&mut self, from: &SoaStorage, to: &mut SoaStorage, width: usize) {
        let length = from.length;
        if length == 0 {
            return;
        }
        let Some(room) = self.make_resident(from, width) else { return };
        for plane in 0..width {
            self.batch.copy(
                room.address(plane * from.stride as usize),
                (READBACK_STAGING, (plane * length) as u32),
                length as u32,
            );
        }
        let read = self.wait((width * length) as u32);
        for (plane, numbers) in to.host_data.chunks_mut(to.stride as usize).zip(read.chunks(length))
        {
            plane[..length].copy_from_slice(bytemuck::cast_slice(numbers));
        }
    }
}
