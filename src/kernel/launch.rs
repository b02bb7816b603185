//! Launches compute kernels: on the GPU if this thread is using one, and otherwise on the CPU, one SIMD vector of work
//! items at a time. `Number` is one float per lane, `Real` is a single-precision one, and `WgslF32` and `WgslF64` are
//! symbolic ones that record a GPU shader. `record_if_capturing` does so only for tests.
//!
//! Each kernel is compiled once for each instruction set, and the set is picked at run time (function multiversioning,
//! through `fearless_simd`). `build.rs` chooses which x86 sets a build has, as `cfg(kernels)`.

use std::any::type_name;
use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

use super::cpu::{SimdF32, SimdF64};
use super::gpu::recorder::capture::record_if_capturing;
use super::gpu::recorder::{WgslF32, WgslF64};
use super::gpu::{self, Workload};
use super::{Item, Number, Real};

/// The environment variable that names an instruction set to use in place of the best.
const INSTRUCTIONS_ENV_VAR: &str = "KERR_RENDER_INSTRUCTIONS";

/// Evaluates `$work` in a function that is compiled for the instructions of `$level`, with `$simd` as their token.
/// SSE2 is left out: it cannot round or blend, and is no faster than plain `f64`.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
macro_rules! on_level {
    ($level:ident, $simd:ident => $work:expr) => {
        match $level {
            #[cfg(kernels = "avx512")]
            Level::Avx512($simd) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            #[cfg(kernels = "avx2")]
            Level::Avx2($simd) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            #[cfg(kernels = "sse4.2")]
            Level::Sse4_2($simd) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            _ => unreachable!("only the instruction sets that are compiled are offered"),
        }
    };
}
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
use fearless_simd::dispatch as on_level;

/// A computation that is written for one item, such as a ray or a pixel, and launched for many, as a compute shader is.
/// The implementing struct holds its buffers and uniforms.
pub trait Kernel: Sized {
    /// Does the work of one item on each lane of `V`. Mark it `#[inline(always)]`, or it is not compiled for the chosen
    /// instruction set.
    fn run<V: Real>(&mut self, item: Item<V>);

    /// Runs the kernel for `count` items, on any GPU that [is active](gpu::is_active), or else on the
    /// [chosen](InstructionSet::chosen) instruction set.
    fn launch(&mut self, count: usize) {
        let (name, record) = (type_name::<Self>(), &mut |item| self.run::<WgslF32>(item));
        if gpu::is_active() {
            return gpu::launch(name, count, Workload::Plain, record);
        }
        record_if_capturing(name, record);
        match InstructionSet::chosen().level() {
            Some(level) => on_level!(level, simd => run_simd_f32(simd, self, count)),
            None => (0..count).for_each(|index| self.run(scalar_item(index))),
        }
    }

    /// Runs the kernel for `count` items on the active GPU. If that is its only launch, it has no CPU code.
    fn launch_on_gpu(&mut self, count: usize) {
        gpu::launch(type_name::<Self>(), count, Workload::Plain, &mut |item| self.run(item));
    }
}

/// Whether rays are integrated in `f32` or in `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

/// A kernel that traces rays, and so can compute in `f64` as well as in `f32`. Its buffers are in `f32` either way.
/// It must mask its writes with [`Item::active`], since a vector of `f64` fills only half of an item's lanes.
pub trait RayKernel: Sized {
    /// Traces one ray on each lane of `V`. Mark it `#[inline(always)]`.
    fn run<V: Number>(&mut self, item: Item<V::Single>);

    /// Whether a ray may take so long that a GPU must get them in small dispatches, lest its watchdog reset it.
    fn is_long_running(&self) -> bool {
        false
    }

    /// Traces `count` rays in `f32`, on any active GPU or else on `instructions`. The scalar fallback uses `f64`.
    fn launch_f32(&mut self, count: usize, instructions: InstructionSet) {
        let workload = if self.is_long_running() { Workload::SlowRays } else { Workload::Rays };
        let (name, record) = (type_name::<Self>(), &mut |item| self.run::<WgslF32>(item));
        if gpu::is_active() {
            return gpu::launch(name, count, workload, record);
        }
        record_if_capturing(name, record);
        let mut kernel = SinglePrecision(self);
        match instructions.level() {
            Some(level) => on_level!(level, simd => run_simd_f32(simd, &mut kernel, count)),
            None => self.launch_scalar(count),
        }
    }

    /// Traces `count` rays in `f64`. It must not be called while a GPU that [lacks](gpu::lacks_f64) `f64` is active.
    fn launch_f64(&mut self, count: usize, instructions: InstructionSet) {
        let (name, record) = (type_name::<Self>(), &mut |item| self.run::<WgslF64>(item));
        if gpu::is_active() {
            return gpu::launch(name, count, Workload::SlowRays, record);
        }
        record_if_capturing(name, record);
        match instructions.level() {
            Some(level) => on_level!(level, simd => run_simd_f64(simd, self, count)),
            None => self.launch_scalar(count),
        }
    }

    /// Traces `count` rays in either precision.
    fn launch_in(&mut self, precision: Precision, count: usize, instructions: InstructionSet) {
        match precision {
            Precision::Single => self.launch_f32(count, instructions),
            Precision::Double => self.launch_f64(count, instructions),
        }
    }

    /// Traces `count` rays in plain `f64`, one at a time.
    #[inline(never)]
    fn launch_scalar(&mut self, count: usize) {
        (0..count).for_each(|index| self.run::<f64>(scalar_item(index)));
    }
}

/// A [`RayKernel`] at `f32`, as an ordinary [`Kernel`].
struct SinglePrecision<'a, K>(&'a mut K);

impl<K: RayKernel> Kernel for SinglePrecision<'_, K> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.0.run::<V>(item);
    }
}

/// The item at `index`, as a vector of one lane.
#[inline(always)]
fn scalar_item(index: usize) -> Item<f64> {
    Item { cursor: index, zero: 0.0, active: true }
}

/// Runs a kernel over `count` items, one vector of `f32` at a time. The last vector may have inactive lanes.
#[inline(always)]
fn run_simd_f32<S: Simd>(simd: S, kernel: &mut impl Kernel, count: usize) {
    let lanes = SimdF32::<S>::LANES;
    for first in (0..count).step_by(lanes) {
        kernel.run(SimdF32::item(simd, first, lanes.min(count - first)));
    }
}

/// Runs a ray kernel over `count` items, one vector of `f64` at a time, which has half as many lanes as one of `f32`.
#[inline(always)]
fn run_simd_f64<S: Simd>(simd: S, kernel: &mut impl RayKernel, count: usize) {
    let lanes = SimdF32::<S>::LANES / 2;
    for first in (0..count).step_by(lanes) {
        kernel.run::<SimdF64<S>>(SimdF32::item(simd, first, lanes.min(count - first)));
    }
}

/// An instruction set that this machine has, and for which the kernels are compiled.
///
/// ```
/// let sets = kerr_render::InstructionSet::available();
/// assert_eq!(sets.last().unwrap().name(), "scalar");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    level: Option<Level>,
}

impl InstructionSet {
    /// Plain `f64` arithmetic, one ray at a time.
    pub const SCALAR: Self = Self { name: "scalar", level: None };

    /// The widest set that the machine has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The set on which kernels run by default: the one that `KERR_RENDER_INSTRUCTIONS` [asks](Self::asked) for, or
    /// else the best.
    #[inline]
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<InstructionSet> =
            LazyLock::new(|| InstructionSet::asked().unwrap_or_else(|_| InstructionSet::best()));
        *CHOSEN
    }

    /// The set that the environment variable `KERR_RENDER_INSTRUCTIONS` names, or the best if it names none.
    /// The error says which sets there are.
    pub fn asked() -> Result<Self, String> {
        let (sets, name) =
            (Self::available(), std::env::var(INSTRUCTIONS_ENV_VAR).unwrap_or_default());
        let is_meant = |set: &&Self| name.is_empty() || set.name.eq_ignore_ascii_case(name.trim());
        sets.iter().find(is_meant).copied().ok_or_else(|| {
            let names: Vec<_> = sets.iter().map(|set| set.name).collect();
            format!("{INSTRUCTIONS_ENV_VAR} is {name:?}, and this machine has {}", names.join(", "))
        })
    }

    /// Every set that the machine has, from the widest down to the scalar fallback. A development build has only
    /// those two.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            #[cfg(kernels = "avx512")]
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            #[cfg(kernels = "avx2")]
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            #[cfg(kernels = "sse4.2")]
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [("SIMD128", (!best.is_fallback()).then_some(best))];

        let present = levels.into_iter().filter(|(_, level)| level.is_some());
        present.map(|(name, level)| Self { name, level }).chain([Self::SCALAR]).collect()
    }

    /// The set's `fearless_simd` level, or `None` for the scalar fallback. WebAssembly that is built with SIMD cannot
    /// run without it, so there the answer is a constant, and the scalar kernels are left out of the binary.
    #[inline(always)]
    fn level(self) -> Option<Level> {
        if cfg!(all(target_family = "wasm", target_feature = "simd128")) {
            Some(Level::new())
        } else {
            self.level
        }
    }

    /// Whether the set has vectors of `f32`. Otherwise every ray is followed in `f64`.
    pub(crate) fn has_simd(self) -> bool {
        self.level().is_some()
    }

    /// The usual name, such as "AVX2".
    pub fn name(self) -> &'static str {
        self.name
    }
}
