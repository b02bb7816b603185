//! How a thread waits for wgpu.

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) use pollster::block_on;

pub(super) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    block_on(instance.enumerate_adapters(wgpu::Backends::all()))
}

/// Waits for all that was submitted, and maps the first bytes of a buffer. Returns whether it could.
pub(super) fn map(device: &wgpu::Device, buffer: &wgpu::Buffer, size: u64) -> bool {
    buffer.map_async(wgpu::MapMode::Read, ..size, drop);
    // wgpu panics if the device is lost while it waits.
    catch_unwind(AssertUnwindSafe(|| device.poll(wgpu::PollType::wait_indefinitely())))
        .is_ok_and(|waited| waited.is_ok())
}
