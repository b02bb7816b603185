//! Blocking calls into wgpu on a native target. `waiting_on_web.rs` replaces this file in a browser.

use std::sync::mpsc;

pub(super) use pollster::block_on;

/// The adapters of every graphics API that wgpu supports here.
pub(super) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    block_on(instance.enumerate_adapters(wgpu::Backends::all()))
}

/// Waits for all submitted work, and maps the first `size` bytes of a buffer for reading. Returns whether that
/// succeeded.
pub(super) fn map(device: &wgpu::Device, buffer: &wgpu::Buffer, size: u64) -> bool {
    let (sender, receiver) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, ..size, move |mapped| _ = sender.send(mapped.is_ok()));
    device.poll(wgpu::PollType::wait_indefinitely()).is_ok() && receiver.try_recv() == Ok(true)
}
