//! Captures the WGSL shader of each compute kernel that is run on the CPU, so that tests can validate it with no GPU.
//!
//! A kernel is *recorded* by calling it on a work [`Item`] of symbolic numbers, whose operations emit WGSL. A `Shader`
//! is its name and that text.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Shader, WgslF32, record};
use crate::kernel::Item;

thread_local! {
    /// The shaders that have been recorded so far, while this thread is within [`capture_shaders`].
    static SHADERS: RefCell<Option<BTreeSet<Shader>>> = const { RefCell::new(None) };
}

/// Runs `work`, and returns the shader of every kernel that it runs on this thread.
pub fn capture_shaders(work: impl FnOnce()) -> BTreeSet<Shader> {
    SHADERS.set(Some(BTreeSet::new()));
    work();
    SHADERS.take().unwrap_or_default()
}

/// Records a kernel that is about to run on the CPU, if this thread is within [`capture_shaders`].
#[inline]
pub fn record_if_capturing(name: &'static str, kernel: &mut dyn FnMut(Item<WgslF32>)) {
    // `cfg!` is a constant, so a build with no GPU driver leaves out the code that records kernels.
    if cfg!(feature = "gpu") && SHADERS.with_borrow(Option::is_some) {
        let text = record(kernel).to_wgsl();
        SHADERS.with_borrow_mut(|all| all.get_or_insert_default().insert((name, text)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Number, SoaBuffer, when};

    /// `when!`, a kernel's masked `if`, must list the variables that its block changes. On the CPU, to forget one is a
    /// silent error.
    #[test]
    fn a_value_that_leaves_a_block_unlisted_is_caught() {
        let mut output = SoaBuffer::<f64>::new(4);
        let mut leaky = |item: Item<WgslF32>| {
            let mut value = item.index();
            when!(value.above(1.0) => { value = value.sqrt(); });
            output.set(item, value);
        };
        let text = record(&mut leaky).to_wgsl();
        let error = naga::front::wgsl::parse_str(&text).unwrap_err().emit_to_string(&text);
        assert!(error.contains("no definition in scope"));
    }
}
