//! The estimate by which a device is chosen automatically: how long a job would take on the CPU, and on each GPU.
//!
//! It is a pure function of the job and the machine. It depends on no timing and not on the number of threads that were
//! asked for, so a job (a picture or an animation) gets the same device on every run on one machine.
//!
//! Speeds are in *reference cores*: the core on which `docs/performance.md` was measured, which has AVX-512 and a peak of
//! 280 GFLOP/s. No GPU has been timed, so a GPU's speed is the peak of a modest one of its class, in that unit.

use wgpu::DeviceType;

use crate::kernel::InstructionSet;
use crate::render::Adapter;
use crate::scene::Scene;

/// About how many seconds a reference core takes for a million samples, in a scene with no ray marching.
const SECONDS_WITHOUT_VOLUME: f64 = 0.2;
/// About how many seconds a reference core takes for a million samples, in a scene with a volume to march through.
const SECONDS_WITH_VOLUME: f64 = 1.3;
/// About what a frame of an animation costs, relative to a still.
const ANIMATION_COST_FACTOR: f64 = 2.0;
/// About how many seconds the host spends on a million samples that a GPU renders, in its own code and in waits.
const HOST_SECONDS: f64 = 0.025;
/// The host's work for a picture is never less than for this many million samples, which are one GPU tile.
const MIN_HOST_MEGASAMPLES: f64 = 0.5;
/// About how many seconds it takes to open a GPU and compile a scene's shaders.
const STARTUP_SECONDS: f64 = 5.0;
/// The startup time with FXC, Direct3D's old compiler. It takes 13 s for the largest of a still's 26 shaders.
const FXC_STARTUP_SECONDS: f64 = 60.0;
/// A GPU is taken only if it is estimated to be this many times as fast as the CPU, since the estimates are rough.
const MIN_SPEEDUP: f64 = 1.5;

/// The size of a job.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// The number of pictures.
    frames: f64,
    /// The millions of samples in each picture: its pixels times its sampling passes.
    megasamples: f64,
    /// The time that one reference core would take for all of them.
    core_seconds: f64,
}

impl Workload {
    /// The work of `frames` pictures of a scene.
    pub fn new(scene: &Scene, frames: u32) -> Self {
        let megasamples =
            scene.optics.size.area() as f64 * f64::from(scene.sampling.pass_count()) / 1e6;
        let seconds = if scene.optics.volume.is_some() {
            SECONDS_WITH_VOLUME
        } else {
            SECONDS_WITHOUT_VOLUME
        };
        let stills = if frames > 1 { ANIMATION_COST_FACTOR * f64::from(frames) } else { 1.0 };
        Self { frames: frames.into(), megasamples, core_seconds: megasamples * seconds * stills }
    }

    /// The estimated time of the job on a GPU, or `None` unless that GPU is likely to be faster than the CPU.
    pub fn seconds_if_faster(self, gpu: GpuProfile, cpu: CpuProfile) -> Option<f64> {
        let startup = if gpu.uses_fxc { FXC_STARTUP_SECONDS } else { STARTUP_SECONDS };
        let host = HOST_SECONDS * self.megasamples.max(MIN_HOST_MEGASAMPLES) * self.frames;
        let seconds = startup + host + self.core_seconds / gpu.class.speed(cpu)?;
        (MIN_SPEEDUP * seconds < self.core_seconds / cpu.speed()).then_some(seconds)
    }

    /// Whether a GPU of any class would be likely to be faster than the CPU.
    pub fn may_repay_gpu(self, cpu: CpuProfile) -> bool {
        [GpuClass::Discrete, GpuClass::AppleSilicon].into_iter().any(|class| {
            self.seconds_if_faster(GpuProfile { class, uses_fxc: false }, cpu).is_some()
        })
    }
}

/// What decides a CPU's speed.
#[derive(Clone, Copy, Debug)]
pub struct CpuProfile {
    /// The number of hardware threads that the process may use.
    pub threads: usize,
    /// The [name](InstructionSet::name) of its widest instruction set.
    pub instructions: &'static str,
}

impl CpuProfile {
    /// This machine's CPU.
    pub fn detect() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads, instructions: InstructionSet::best().name() }
    }

    /// The speed in reference cores. The factors are the ratios of the rates of tracing in `docs/performance.md`.
    fn speed(self) -> f64 {
        let per_thread = match self.instructions {
            "AVX-512" => 1.0,
            "AVX2" => 0.66,
            "scalar" => 0.07,
            _ => 0.34,
        };
        per_thread * self.threads as f64
    }
}

/// What decides a GPU's speed, as far as it can be known without opening it.
#[derive(Clone, Copy, Debug)]
pub struct GpuProfile {
    /// The kind of GPU.
    pub class: GpuClass,
    /// Whether its shaders go through FXC.
    pub uses_fxc: bool,
}

impl GpuProfile {
    pub fn of(adapter: &Adapter) -> Self {
        Self {
            class: GpuClass::new(adapter.device_type(), adapter.name()),
            uses_fxc: adapter.uses_fxc(),
        }
    }
}

/// The kinds of GPU that differ in speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuClass {
    /// A graphics card, or a laptop's GPU with memory of its own.
    Discrete,
    /// The GPU of an Apple M-series chip. It is integrated, but has several times the arithmetic of the CPU beside it.
    AppleSilicon,
    /// A GPU that may well be slower than its CPU: an integrated, virtual, entry-level or unknown one, or software.
    Weak,
}

impl GpuClass {
    /// Classifies a GPU by the type and the name that its driver reports.
    pub fn new(device_type: DeviceType, name: &str) -> Self {
        let is_entry_level = ["GeForce GT ", "GeForce MX"].iter().any(|line| name.contains(line));
        match device_type {
            DeviceType::DiscreteGpu if !is_entry_level => Self::Discrete,
            DeviceType::IntegratedGpu if name.starts_with("Apple M") => Self::AppleSilicon,
            _ => Self::Weak,
        }
    }

    /// The speed in reference cores, or `None` if none can be counted on.
    fn speed(self, cpu: CpuProfile) -> Option<f64> {
        match self {
            // 9 TFLOP/s.
            Self::Discrete => Some(32.0),
            // The smallest has 2.6 TFLOP/s beside 8 cores, and the larger ones have more for each core.
            Self::AppleSilicon => Some(cpu.threads as f64),
            Self::Weak => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Draft;

    const LAPTOP: CpuProfile = CpuProfile { threads: 8, instructions: "AVX2" };
    const CARD: GpuProfile = GpuProfile { class: GpuClass::Discrete, uses_fxc: false };

    /// Frames of 1920 × 1080 pixels, of a disk with or without clouds.
    fn film(frames: u32, has_clouds: bool) -> Workload {
        let thickness = if has_clouds { 0.05 } else { 0.0 };
        let text =
            format!("render = {{ width = 1920, height = 1080 }}\ndisk.thickness = {thickness}");
        Workload::new(&Draft::parse(&text).unwrap().check().unwrap(), frames)
    }

    #[test]
    fn an_integrated_virtual_or_entry_level_gpu_is_never_taken() {
        for (device_type, name, is_taken) in [
            (DeviceType::IntegratedGpu, "Intel(R) UHD Graphics 620", false),
            (DeviceType::IntegratedGpu, "AMD Radeon Graphics (RADV RAPHAEL_MENDOCINO)", false),
            (DeviceType::IntegratedGpu, "Apple Paravirtual device", false),
            (DeviceType::VirtualGpu, "Virtio-GPU", false),
            (DeviceType::Other, "", false),
            (DeviceType::Cpu, "llvmpipe (LLVM 15.0.6, 256 bits)", false),
            (DeviceType::DiscreteGpu, "NVIDIA GeForce GT 1030", false),
            (DeviceType::DiscreteGpu, "NVIDIA GeForce MX150", false),
            (DeviceType::DiscreteGpu, "NVIDIA GeForce GTX 1080", true),
            (DeviceType::DiscreteGpu, "AMD Radeon RX 6700 XT", true),
            (DeviceType::IntegratedGpu, "Apple M1", true),
        ] {
            let gpu = GpuProfile { class: GpuClass::new(device_type, name), ..CARD };
            for threads in [2, 8] {
                let seconds = film(1000, true)
                    .seconds_if_faster(gpu, CpuProfile { threads, instructions: "SIMD128" });
                assert_eq!(seconds.is_some(), is_taken, "{name} beside {threads} threads");
            }
        }
    }

    #[test]
    fn a_graphics_card_is_taken_only_for_a_long_job_and_beside_few_enough_cores() {
        let server = CpuProfile { threads: 128, instructions: "AVX-512" };
        for (workload, cpu, is_taken) in [
            (film(240, true), LAPTOP, true),
            (film(1, true), LAPTOP, false),
            (film(240, true), server, false),
            (film(100_000, true), server, false),
            // A thin disk is so quick that the host's share of a GPU's frame decides.
            (film(100_000, false), CpuProfile { threads: 32, ..LAPTOP }, false),
        ] {
            assert_eq!(
                workload.seconds_if_faster(CARD, cpu).is_some(),
                is_taken,
                "{workload:?} on {cpu:?}"
            );
            assert!(workload.may_repay_gpu(cpu) || !is_taken);
        }
        assert!(!film(1, true).may_repay_gpu(LAPTOP), "a still would load a driver");
    }

    /// FXC takes 13 s for one shader of the 26, and 24 frames of clouds take the laptop's CPU about 25 s.
    #[test]
    fn the_slow_start_of_direct3ds_old_compiler_is_counted() {
        let seconds = |frames: u32, uses_fxc: bool| {
            film(frames, true).seconds_if_faster(GpuProfile { uses_fxc, ..CARD }, LAPTOP)
        };
        assert!(seconds(24, false).is_some() && seconds(24, true).is_none());
        assert!(seconds(2400, true).unwrap() > seconds(2400, false).unwrap() + 13.0);
    }
}
