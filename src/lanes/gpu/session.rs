//! All that the host knows of one GPU, and the traffic to and from it.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use web_time::Instant;

use super::Fault;
use super::bind::Bindings;
use super::memory::{Batch, Memory, Place, READBACK, Room, SHELVES, bank_of};
use super::pages::Pool;
use super::recorder::{Body, Shader};
use crate::lanes::Slab;

/// The mail is sent once it has this many words.
const MAIL_WORDS: usize = 1 << 21;

/// What carries out commands. Its errors say what went wrong, in a few words.
pub trait Driver: Send {
    fn has_doubles(&self) -> bool;

    /// Compiles the shader that has the next index.
    fn compile(&mut self, shader: &Shader) -> Result<(), String>;

    fn submit(&mut self, batch: &Batch) -> Result<(), String>;

    /// Waits for all that was submitted, and reads the first words of the [`READBACK`] bank.
    fn read(&mut self, words: &mut [u32]) -> Result<(), String>;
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

pub struct Session {
    pub driver: Box<dyn Driver>,
    pub memory: Memory,
    pub batch: Batch,
    pub pool: Option<Pool>,
    /// Those of the launch that is under way.
    pub bindings: Bindings,
    pub shaders: Vec<Shader>,
    /// Their indices, by the fingerprints of their recordings.
    known: HashMap<u64, usize>,
    pub usage: Usage,
    pub fault: Option<Fault>,
}

impl Session {
    pub fn new(driver: Box<dyn Driver>) -> Self {
        let (memory, batch, bindings, usage) = Default::default();
        Self {
            driver,
            memory,
            batch,
            pool: None,
            bindings,
            shaders: Vec::new(),
            known: HashMap::new(),
            usage,
            fault: None,
        }
    }

    /// Returns any fault. Only a failure lasts into the next turn.
    pub fn end_turn(&mut self) -> Option<Fault> {
        self.submit();
        self.fault.take_if(|fault| matches!(fault, Fault::Full)).or_else(|| self.fault.clone())
    }

    /// Calls the driver, unless it has failed, and counts the time.
    fn drive(&mut self, call: impl FnOnce(&mut dyn Driver, &Batch) -> Result<(), String>) {
        if !matches!(self.fault, Some(Fault::Failed(_))) {
            let started = Instant::now();
            if let Err(reason) = call(&mut *self.driver, &self.batch) {
                self.fault = Some(Fault::Failed(reason));
            }
            self.usage.driver += started.elapsed();
        }
    }

    /// The index of a recording's shader, which is compiled if it is new.
    pub fn shader(&mut self, kernel: &'static str, body: &Body) -> usize {
        if let Some(&index) = self.known.get(&body.fingerprint) {
            return index;
        }
        let shader = (kernel, body.text());
        let index = self.shaders.iter().position(|known| *known == shader).unwrap_or_else(|| {
            self.drive(|driver, _| driver.compile(&shader));
            self.shaders.push(shader);
            self.usage.shaders += 1;
            self.shaders.len() - 1
        });
        self.known.insert(body.fingerprint, index);
        index
    }

    pub fn submit(&mut self) {
        if !self.batch.commands.is_empty() {
            self.drive(|driver, batch| driver.submit(batch));
        }
        self.batch.commands.clear();
        self.batch.mail.clear();
    }

    /// Waits for all commands, and reads what they have put in the [`READBACK`] bank.
    pub fn wait(&mut self, words: u32) -> Vec<u32> {
        self.submit();
        let mut read = vec![0; words as usize];
        self.drive(|driver, _| driver.read(&mut read));
        self.usage.waits += 1;
        self.usage.bytes_read += size_of_val(&*read);
        read
    }

    pub fn upload(&mut self, bytes: &[u8], (bank, start): Place) {
        for (part, bytes) in bytes.chunks(4 * MAIL_WORDS).enumerate() {
            let from = self.batch.post(bytes);
            self.batch.copy(
                from,
                (bank, start + (part * MAIL_WORDS) as u32),
                bytes.len().div_ceil(4) as u32,
            );
            if self.batch.mail.len() >= MAIL_WORDS {
                self.submit();
            }
        }
    }

    /// Where a slab of this width is on the GPU. The first time, it gets a room, which is filled with the host's numbers,
    /// or with zeros if the host has none.
    pub fn room<'a>(&mut self, slab: &'a Slab, width: usize) -> Option<&'a Room> {
        if slab.room.get().is_none() && slab.stride > 0 {
            let words = slab.stride as usize * width;
            let room = self.memory.allocate(bank_of(width), words, 0);
            let room = self.settle_in(slab, room, words)?;
            if slab.numbers.is_empty() {
                self.batch.clear(room.at(0), words as u32);
            } else {
                self.upload(bytemuck::cast_slice(&slab.numbers), room.at(0));
            }
        }
        slab.room.get()
    }

    pub fn shelve(&mut self, slab: &Slab, width: usize) {
        let words = slab.stride as usize * width;
        let room = SHELVES.into_iter().find_map(|shelf| self.memory.allocate(shelf, words, 0));
        self.settle_in(slab, room, words);
    }

    /// Gives a slab its room, or notes that the GPU is full.
    fn settle_in<'a>(
        &mut self,
        slab: &'a Slab,
        room: Option<Room>,
        words: usize,
    ) -> Option<&'a Room> {
        let Some(room) = room else {
            self.fault.get_or_insert(Fault::Full);
            return None;
        };
        self.batch.need(room.at(0), words as u32);
        Some(slab.room.get_or_init(|| room))
    }

    pub fn copy(
        &mut self,
        from: &Slab,
        records: Range<usize>,
        (to, at): (&mut Slab, usize),
        width: usize,
    ) {
        if records.is_empty() || from.is_blank() {
            return;
        }
        let Some((source, target)) = self.room(from, width).zip(self.room(to, width)) else {
            return;
        };
        for plane in 0..width {
            let (first, place) =
                (plane * from.stride as usize + records.start, plane * to.stride as usize + at);
            self.batch.copy(source.at(first), target.at(place), records.len() as u32);
        }
        to.numbers = Vec::new();
    }

    pub fn fetch(&mut self, from: &Slab, to: &mut Slab, width: usize) {
        let length = from.length;
        if length == 0 {
            return;
        }
        let Some(room) = self.room(from, width) else { return };
        for plane in 0..width {
            self.batch.copy(
                room.at(plane * from.stride as usize),
                (READBACK, (plane * length) as u32),
                length as u32,
            );
        }
        let read = self.wait((width * length) as u32);
        for (plane, numbers) in to.numbers.chunks_mut(to.stride as usize).zip(read.chunks(length)) {
            plane[..length].copy_from_slice(bytemuck::cast_slice(numbers));
        }
    }
}
