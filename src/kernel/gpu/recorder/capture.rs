//! For tests: the shader of each kernel that is launched on the CPU.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Shader, WgslF32, record};
use crate::kernel::Item;

thread_local! {
    /// What has been recorded, while this thread is surveyed.
    static SHADERS: RefCell<Option<BTreeSet<Shader>>> = const { RefCell::new(None) };
}

/// The shader of every kernel that some work launches on this thread.
pub fn capture_shaders(work: impl FnOnce()) -> BTreeSet<Shader> {
    SHADERS.set(Some(BTreeSet::new()));
    work();
    SHADERS.take().unwrap()
}

/// Records a kernel that is about to be launched, if this thread is surveyed.
pub fn record_if_capturing(name: &'static str, kernel: &mut dyn FnMut(Item<WgslF32>)) {
    if SHADERS.with_borrow(Option::is_some) {
        let text = record(kernel).to_wgsl();
        SHADERS.with_borrow_mut(|all| all.as_mut().unwrap().insert((name, text)));
    }
}
