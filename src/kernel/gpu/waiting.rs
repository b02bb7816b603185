//! Blocking calls into wgpu on a native target. `waiting_on_web.rs` replaces this file in a browser.

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) use pollster::block_on;

/// The adapters of every graphics API that wgpu supports here.
pub(super) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    block_on(instance.enumerate_adapters(wgpu::Backends::all()))
}

/// Waits for all submitted work, and maps the first `size` bytes of a buffer for reading. Returns false if the wait
/// failed.
pub(super) fn map(device: &wgpu::Device, buffer: &wgpu::Buffer, size: u64) -> bool {
    buffer.map_async(wgpu::MapMode::Read, ..size, drop);
    // wgpu panics if the device is lost while it waits.
    catch_unwind(AssertUnwindSafe(|| device.poll(wgpu::PollType::wait_indefinitely())))
        .is_ok_and(|waited| waited.is_ok())
}
