//! Lanes that write a kernel down as a WGSL compute shader, where the others would run it.
//!
//! They hold every kernel to what a GPU can do. One that looked into a lane would not compile, and one
//! that let a value out of a block without listing it would give a shader that is not valid.

mod arithmetic;
pub mod capture;
mod memory_access;
mod recording;

pub use arithmetic::{WgslF32, WgslF64};
pub use recording::{
    DispatchParams, INTERLEAVE_PERIOD, Recording, Shader, UNIFORM_WORDS, WORKGROUP_SIZE,
};

use crate::kernel::{Item, Number};
use arithmetic::{WgslBool, WgslFloat};
use memory_access::WgslU32;
use recording::{collect_statements, value};

/// Runs a kernel on lanes that write it down. It may be called while another is being recorded.
pub fn record(kernel: &mut dyn FnMut(Item<WgslF32>)) -> Recording {
    collect_statements(|| {
        let at = value!("item");
        kernel(Item {
            cursor: WgslU32(at),
            zero: WgslFloat(at).zero(),
            active: WgslBool(value!("true")),
        });
    })
}
