//! Running kernels on a GPU.
//!
//! Within [`Gpu::run`], each launch is recorded as a shader and dispatched, and [`SoaBuffer`](super::SoaBuffer) live on the
//! device. So the code that sizes tables and launches kernels is the same as on the CPU. What a kernel reads and
//! writes decides what travels:
//!
//! | a kernel has | on a GPU |
//! | --- | --- |
//! | `SoaBuffer` | They stay there. If it appends to one, the host waits to learn the length |
//! | a [`Table`](super::Table) | It is sent once, or if it is huge then each page is when it is first read |
//! | a slice | It is sent with the launch. One that it writes is waited for, and comes back |
//!
//! A launch that finds a queue too short or a page missing is run again. So a kernel that appends, or reads a `Table`,
//! must give the same result when it is run twice. Queues fill in any order, and no light may depend on that order.

mod bind;
mod bindings;
mod context;
mod current;
#[cfg(feature = "gpu")]
pub mod driver;
mod error;
mod launch;
mod memory;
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
pub use {context::Driver, memory::CommandBatch};
