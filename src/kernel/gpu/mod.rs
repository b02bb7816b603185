//! The GPU back end of the [kernel language](crate::kernel), through WGSL compute shaders.
//!
//! Within [`Gpu::run`], each *launch* (one run of a compute kernel over its work items) on that thread is turned into a
//! shader and dispatched, and buffers live on the device. So the *host* code, the ordinary Rust that sizes buffers and
//! launches kernels, is the same as for the CPU. What a kernel accesses decides what is transferred:
//!
//! | a kernel accesses | on a GPU |
//! | --- | --- |
//! | an [`SoaBuffer`](super::SoaBuffer) | It stays on the device. After an append, the host waits to read back the new length. |
//! | a [`LookupTable`](super::LookupTable) | It is uploaded once. One that does not fit is uploaded page by page, on demand. |
//! | a slice | It is uploaded with the launch. After a write, the host waits to read it back. |
//!
//! A shader cannot allocate, so a launch that overflows a work queue (a structure-of-arrays `SoaBuffer` that it appends
//! to) or misses a page of a read-only `LookupTable` is run again. A kernel that appends, or that reads a
//! `LookupTable`, must therefore be idempotent. Queues fill in any order, and no picture may depend on that order.
//!
//! One launch goes through these modules: [`mod@launch`] drives it, [`recorder`] turns the kernel into WGSL, [`bind`]
//! places its buffers in the heaps (large GPU buffers) of [`memory`], [`context`] batches the commands, and `driver`
//! gives them to wgpu.

mod bind;
mod bindings;
mod context;
mod current;
#[cfg(feature = "gpu")]
pub mod driver;
mod error;
#[cfg(feature = "gpu")]
mod faults;
#[cfg(all(feature = "gpu", target_os = "linux"))]
mod headless;
mod launch;
mod memory;
#[cfg(feature = "gpu")]
pub mod null_driver;
mod pages;
pub mod recorder;
mod table_upload;
#[cfg(feature = "gpu")]
#[cfg_attr(target_family = "wasm", path = "waiting_on_web.rs")]
pub mod waiting;

pub use context::Usage;
pub use current::{Gpu, is_active, lacks_f64, on_host};
pub(super) use current::{allocate_unbound, copy, read_back};
pub use error::GpuError;
pub(super) use launch::{Workload, launch};
pub(super) use memory::Allocation;
pub(super) use pages::Residency;
