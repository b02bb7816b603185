//! How a web page's worker waits for WebGPU, whose answers come only while no code runs.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};

static WAITER: OnceLock<Arc<Waiter>> = OnceLock::new();

/// What a web page's worker must give before it can use a GPU. JavaScript Promise Integration can do both.
pub struct Waiter {
    /// Suspends its caller, and lets the event loop run until the other is called.
    pub pause: fn(),
    /// Lets that caller go on.
    pub wake: fn(),
}

impl Waiter {
    /// Makes it the one that all GPUs use.
    pub fn install(self) {
        WAITER.get_or_init(|| self.into());
    }
}

impl Wake for Waiter {
    fn wake(self: Arc<Self>) {
        (self.wake)();
    }
}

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

/// A browser offers just one.
pub(super) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let wishes = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    Vec::from_iter(WAITER.get().and_then(|_| block_on(instance.request_adapter(&wishes)).ok()))
}

/// Waits for all that was submitted, and maps the first bytes of a buffer. Returns whether it could.
pub(super) fn map(_: &wgpu::Device, buffer: &wgpu::Buffer, size: u64) -> bool {
    let (sender, receiver) = futures_channel::oneshot::channel();
    buffer.map_async(wgpu::MapMode::Read, ..size, |mapped| _ = sender.send(mapped.is_ok()));
    block_on(receiver).unwrap_or(false)
}
