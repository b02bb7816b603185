//! Turns a [kernel](crate::kernel), Rust code for one work `Item`, into a WGSL compute shader by recording its
//! operations, as Dr.Jit and JAX do.
//!
//! The kernel is called once with symbolic numbers ([`WgslF32`], [`WgslF64`]), whose operations append statements to a
//! [`Recording`] instead of computing. The statements become the body of `frame.wgsl`, in which each invocation handles
//! one item.
//!
//! This holds every kernel to what a GPU can do. One that extracted a SIMD lane would not compile, and one that let a
//! value out of a masked `if` or loop without listing it as a variable would give an invalid shader.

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

/// Records a kernel. It may be called while another kernel is being recorded.
pub fn record(kernel: &mut dyn FnMut(Item<WgslF32>)) -> Recording {
    collect_statements(|| {
        // `item` is the invocation's item index in `frame.wgsl`, which skips the kernel for those past the end.
        // `value!` emits a `let`, and gives the number by which a symbolic value names it. An item's `cursor` is its
        // index in buffers, and `zero` is the constant 0.
        let index = value!("item");
        kernel(Item {
            cursor: WgslU32(index),
            zero: WgslFloat(index).zero(),
            active: WgslBool(value!("true")),
        });
    })
}
