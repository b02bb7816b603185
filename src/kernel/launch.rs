//! Launching kernels, and running them on the CPU.

use std::any::type_name;
use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

use super::cpu::{SimdF32, SimdF64};
use super::gpu::recorder::{WgslF32, WgslF64};
use super::gpu::{self, Workload};
use super::{Item, Number, Real};

/// The environment variable that names an instruction set to use in place of the best.
const INSTRUCTIONS_ENV_VAR: &str = "KERR_RENDER_INSTRUCTIONS";

/// Does some work with a level's instructions. SSE2 is left out: it cannot round or blend, and is no faster than
/// plain `f64`.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
macro_rules! on_level {
    ($level:ident, $simd:ident => $work:expr) => {
        if let Some($simd) = $level.as_avx512() {
            $simd.vectorize(
                #[inline(always)]
                || $work,
            )
        } else if let Some($simd) = $level.as_avx2() {
            $simd.vectorize(
                #[inline(always)]
                || $work,
            )
        } else if let Some($simd) = $level.as_sse4_2() {
            $simd.vectorize(
                #[inline(always)]
                || $work,
            )
        }
    };
}
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
use fearless_simd::dispatch as on_level;

/// What is done for each of a number of items.
pub trait Kernel: Sized {
    /// Mark it `#[inline(always)]`.
    fn run<V: Real>(&mut self, item: Item<V>);

    /// Runs it for this many items, on any GPU that [is active](gpu::is_active), or else on the
    /// [chosen](InstructionSet::chosen) instructions.
    fn launch(&mut self, count: usize) {
        if gpu::is_active() {
            return self.launch_on_gpu(count);
        }
        #[cfg(test)]
        gpu::recorder::capture::record_if_capturing(type_name::<Self>(), &mut |item| {
            self.run(item)
        });
        match InstructionSet::chosen().level() {
            // The suite runs these on SIMD lanes. To compile them again for unit tests would take minutes.
            #[cfg(not(test))]
            Some(level) => on_level!(level, simd => run_simd_f32(simd, self, count)),
            _ => (0..count).for_each(|index| self.run(scalar_item(index))),
        }
    }

    /// The same for a kernel that only a GPU has a use for, and that so need not be compiled for the CPU.
    fn launch_on_gpu(&mut self, count: usize) {
        gpu::launch(type_name::<Self>(), count, Workload::Plain, &mut |item| self.run(item));
    }
}

/// Whether rays are followed in `f32` or in `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

/// A kernel that may need `f64`, though its tables are in `f32` as any other's. It must write them under
/// [`Item::active`], since it may have fewer lanes than they do.
pub trait RayKernel: Sized {
    /// Mark it `#[inline(always)]`.
    fn run<V: Number>(&mut self, item: Item<V::Single>);

    /// Whether a ray may take so long that a GPU must be given only some at a time.
    fn is_long_running(&self) -> bool {
        false
    }

    fn launch_f32(&mut self, count: usize, instructions: InstructionSet) {
        if gpu::is_active() {
            let work = if self.is_long_running() { Workload::SlowRays } else { Workload::Rays };
            return gpu::launch(type_name::<Self>(), count, work, &mut |item| {
                self.run::<WgslF32>(item)
            });
        }
        #[cfg(test)]
        gpu::recorder::capture::record_if_capturing(type_name::<Self>(), &mut |item| {
            self.run::<WgslF32>(item)
        });
        let mut kernel = SinglePrecision(self);
        match instructions.level() {
            Some(level) => on_level!(level, simd => run_simd_f32(simd, &mut kernel, count)),
            None => self.launch_scalar(count),
        }
    }

    /// It is not for a GPU that [lacks](gpu::lacks_doubles) them.
    fn launch_f64(&mut self, count: usize, instructions: InstructionSet) {
        if gpu::is_active() {
            return gpu::launch(type_name::<Self>(), count, Workload::SlowRays, &mut |item| {
                self.run::<WgslF64>(item)
            });
        }
        #[cfg(test)]
        gpu::recorder::capture::record_if_capturing(type_name::<Self>(), &mut |item| {
            self.run::<WgslF64>(item)
        });
        match instructions.level() {
            Some(level) => on_level!(level, simd => run_simd_f64(simd, self, count)),
            None => self.launch_scalar(count),
        }
    }

    fn launch_in(&mut self, precision: Precision, count: usize, instructions: InstructionSet) {
        match precision {
            Precision::Single => self.launch_f32(count, instructions),
            Precision::Double => self.launch_f64(count, instructions),
        }
    }

    /// Runs it in `f64`, one item at a time.
    #[inline(never)]
    fn launch_scalar(&mut self, count: usize) {
        (0..count).for_each(|index| self.run::<f64>(scalar_item(index)));
    }
}

struct SinglePrecision<'a, K>(&'a mut K);

impl<K: RayKernel> Kernel for SinglePrecision<'_, K> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.0.run::<V>(item);
    }
}

#[inline(always)]
fn scalar_item(index: usize) -> Item<f64> {
    Item { cursor: index, zero: 0.0, active: true }
}

#[inline(always)]
fn run_simd_f32<S: Simd>(simd: S, kernel: &mut impl Kernel, count: usize) {
    let lanes = SimdF32::<S>::LANES;
    for first in (0..count).step_by(lanes) {
        kernel.run(SimdF32::item(simd, first, lanes.min(count - first)));
    }
}

#[inline(always)]
fn run_simd_f64<S: Simd>(simd: S, kernel: &mut impl RayKernel, count: usize) {
    let lanes = SimdF32::<S>::LANES / 2;
    for first in (0..count).step_by(lanes) {
        kernel.run::<SimdF64<S>>(SimdF32::item(simd, first, lanes.min(count - first)));
    }
}

/// An instruction set that this machine has.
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

    /// The set on which every stage runs: the one that `KERR_RENDER_INSTRUCTIONS` [asks](Self::asked) for,
    /// or else the best.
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

    /// Every set that the machine has, from the widest down to the scalar fallback.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [("SIMD128", (!best.is_fallback()).then_some(best))];

        let present = levels.into_iter().filter(|(_, level)| level.is_some());
        present.map(|(name, level)| Self { name, level }).chain([Self::SCALAR]).collect()
    }

    /// WebAssembly that is built with SIMD cannot run without it. So its scalar kernels would only be a longer download.
    #[inline(always)]
    fn level(self) -> Option<Level> {
        if cfg!(all(target_family = "wasm", target_feature = "simd128")) {
            Some(Level::new())
        } else {
            self.level
        }
    }

    /// Whether it has vectors of `f32`. Otherwise every ray is followed in `f64`.
    pub(crate) fn has_simd(self) -> bool {
        self.level().is_some()
    }

    /// The usual name, such as "AVX2".
    pub fn name(self) -> &'static str {
        self.name
    }
}
