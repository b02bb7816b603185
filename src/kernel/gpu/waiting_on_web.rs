//! Blocking calls into wgpu in a browser, in place of `waiting.rs`.
//!
//! WebGPU resolves its promises only between tasks of the event loop, but the renderer needs results in the middle of a
//! picture. So the Web Worker's stack is suspended while it waits, through hooks that the web page supplies.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};

static WAITER: OnceLock<Arc<Waiter>> = OnceLock::new();

/// The hooks that a Web Worker must install before it can use a GPU. JavaScript Promise Integration can implement both.
pub struct Waiter {
    /// Suspends the caller, and lets the event loop run until `wake` is called.
    pub pause: fn(),
    /// Resumes the caller of `pause`.
    pub wake: fn(),
}

impl Waiter {
    /// Makes these the hooks for every GPU. Only the first call has an effect.
    pub fn install(self) {
        WAITER.get_or_init(|| self.into());
    }
}

impl Wake for Waiter {
    fn wake(self: Arc<Self>) {
        (self.wake)();
    }
}

/// Polls a future to completion, and suspends the worker while it is pending.
pub(super) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let waiter = WAITER.get().expect("without a waiter there are no adapters");
    let (mut future, waker) = (pin!(future), Waker::from(waiter.clone()));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return result,
            Poll::Pending => (waiter.pause)(),
        }
    }
}

/// The one adapter that a browser offers, or none if no [`Waiter`] is installed.
pub(super) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    Vec::from_iter(WAITER.get().and_then(|_| block_on(instance.request_adapter(&options)).ok()))
}

/// Waits for the submitted work that uses a buffer, and maps its first `size` bytes for reading. Returns whether that
/// succeeded.
pub(super) fn map(_: &wgpu::Device, buffer: &wgpu::Buffer, size: u64) -> bool {
    let (sender, receiver) = futures_channel::oneshot::channel();
    buffer.map_async(wgpu::MapMode::Read, ..size, |mapped| _ = sender.send(mapped.is_ok()));
    block_on(receiver).unwrap_or(false)
}
