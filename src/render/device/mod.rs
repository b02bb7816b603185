//! The device that a picture is rendered on, the CPU or a GPU, and the fallback to the CPU when a GPU fails.
//!
//! A GPU is taken automatically if `selection` estimates that it is faster, and it passes its `trial`. [`resident`] keeps
//! a whole picture in GPU memory.

mod progress;
mod resident;
#[cfg(feature = "gpu")]
mod selection;
#[cfg(feature = "gpu")]
mod trial;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

#[cfg(feature = "gpu")]
use super::Adapter;
use super::{Options, RenderError, Renderer};
use crate::kernel::InstructionSet;
use crate::kernel::gpu::{Gpu, Usage};
#[cfg(feature = "gpu")]
use crate::{assets::Assets, scene::Scene, trace::Tracer};
use progress::RestartableProgress;
#[cfg(feature = "gpu")]
use selection::{CpuProfile, GpuClass, GpuProfile, Workload};

/// The CPU, which is the default, or a GPU. Clones refer to the same device, and share its compiled shaders.
///
/// If a GPU fails after it has rendered a picture, the current picture restarts on the CPU, and later ones are rendered
/// there too. A GPU that fails on its first picture gives [an error](RenderError::Device). One that was chosen
/// automatically has already rendered a test picture, so it always falls back. To leave any of its work unfinished is
/// a failure, whether or not its driver reports one.
///
/// ```
/// use kerr_render::render::{Device, Renderer};
/// use kerr_render::{assets::Assets, scene::Draft};
///
/// let scene = Draft::parse("render.width = 32")?.check()?;
/// let assets = Assets::load(&scene.look)?;
/// let device = Device::auto(&scene, &assets, 1);
/// Renderer::new(&scene, &assets).on(&device).render()?;
/// assert!(device.name().contains("CPU")); // so small a picture does not repay a GPU's start
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Device(Option<Arc<OpenedGpu>>);

/// The state that all clones of a GPU [`Device`] share.
struct OpenedGpu {
    gpu: Gpu,
    name: String,
    /// Whether the CPU takes over if the GPU fails. It is set once the GPU itself has finished some work.
    may_fall_back: AtomicBool,
    /// The message of the failure that made the CPU take over. Once it is set, the GPU is not used again.
    failure: OnceLock<String>,
    /// Whether [`Device::notice`] has returned that failure.
    is_reported: AtomicBool,
}

#[cfg(feature = "gpu")]
impl Device {
    /// Opens the first of the machine's [adapters](Adapter::all) (GPUs that have a driver), even if that is a software
    /// implementation.
    pub fn gpu() -> Result<Self, RenderError> {
        let none = "no GPU was found. It needs a driver for Vulkan, Metal or Direct3D 12";
        Self::open(Adapter::all().first().ok_or_else(|| RenderError::Device(none.into()))?)
    }

    /// Opens the GPU of a given adapter.
    pub fn open(adapter: &Adapter) -> Result<Self, RenderError> {
        let name = adapter.name();
        let gpu = adapter
            .open()
            .map_err(|reason| RenderError::Device(format!("cannot open {name}: {reason}")))?;
        Ok(Self::from_gpu(gpu, name))
    }

    /// Whether a fast GPU could trace the scene's rays, and would be likely to render `frames` pictures of it sooner than
    /// this machine's CPU, its startup time included. No driver is loaded to find out.
    pub fn may_repay_gpu(scene: &Scene, frames: u32) -> bool {
        let has_f64 = true;
        Workload::new(scene, frames).may_repay_gpu(CpuProfile::detect())
            && Tracer::for_picture(&scene.optics).suits_gpu(has_f64)
    }

    /// Whether an adapter is of a kind that [`Self::auto`] would take for a long enough job.
    pub fn may_choose(adapter: &Adapter) -> bool {
        GpuProfile::of(adapter).class != GpuClass::Weak
    }

    /// Chooses the device for `frames` pictures of a scene: of the GPUs that are likely to be faster than the CPU, the
    /// fastest that [passes its test](Self::open_verified), and otherwise the CPU.
    /// `assets` are the scene's loaded files, such as textures.
    pub fn auto(scene: &Scene, assets: &Assets, frames: u32) -> Self {
        if !Self::may_repay_gpu(scene, frames) {
            return Self::default();
        }
        let (workload, cpu) = (Workload::new(scene, frames), CpuProfile::detect());
        let mut faster = Vec::from_iter(Adapter::all().into_iter().filter_map(|adapter| {
            Some((workload.seconds_if_faster(GpuProfile::of(&adapter), cpu)?, adapter))
        }));
        faster.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        faster
            .iter()
            .find_map(|(_, adapter)| Self::open_verified(adapter, scene, assets))
            .unwrap_or_default()
    }

    /// Opens a GPU and tests it. Returns `None` unless it can trace the scene's rays, and a small picture of the scene
    /// matches the CPU's.
    pub fn open_verified(adapter: &Adapter, scene: &Scene, assets: &Assets) -> Option<Self> {
        Self::open(adapter).ok().filter(|device| trial::matches_cpu(device, scene, assets))
    }
}

impl Device {
    #[cfg(any(test, feature = "gpu"))]
    pub(crate) fn from_gpu(gpu: Gpu, name: &str) -> Self {
        let (may_fall_back, failure, is_reported) = Default::default();
        Self(Some(Arc::new(OpenedGpu {
            gpu,
            name: name.into(),
            may_fall_back,
            failure,
            is_reported,
        })))
    }

    /// The device's name for a message, worded to follow "on", as in "on the CPU (AVX2)".
    pub fn name(&self) -> String {
        let cpu = format!("the CPU ({})", InstructionSet::chosen().name());
        match self.0.as_deref() {
            None => cpu,
            Some(OpenedGpu { name, failure, .. }) if failure.get().is_some() => {
                format!("{name} and then {cpu}")
            }
            Some(OpenedGpu { name, .. }) => name.clone(),
        }
    }

    /// Whether this is a GPU that has not been given up for the CPU.
    pub fn is_gpu(&self) -> bool {
        self.working_gpu().is_some()
    }

    /// Returns a message for the user if the GPU has failed and the CPU has taken over. Only the first such call does.
    pub fn notice(&self) -> Option<String> {
        let opened = self.0.as_ref()?;
        let failure =
            opened.failure.get().filter(|_| !opened.is_reported.swap(true, Ordering::Relaxed))?;
        Some(format!("{failure}; going on with the CPU"))
    }

    /// Counts of the work that has been sent to the GPU so far. They are 0 for the CPU.
    pub fn usage(&self) -> Usage {
        self.0.as_ref().map(|opened| opened.gpu.usage()).unwrap_or_default()
    }

    /// The GPU to use, or `None` if this is the CPU or the CPU has taken over.
    pub(super) fn working_gpu(&self) -> Option<&Gpu> {
        self.0.as_ref().filter(|opened| opened.failure.get().is_none()).map(|opened| &opened.gpu)
    }

    /// Runs `work`. If the GPU fails and a fallback is allowed, marks it as failed and runs `work` again. So `work`
    /// must call [`Self::working_gpu`] anew each time.
    pub(super) fn with_cpu_fallback<T>(
        &self,
        work: impl Fn() -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let Some(opened) = &self.0 else { return work() };
        let waits_before = opened.gpu.usage().waits;
        let outcome = work();
        let Err(RenderError::Device(reason)) = outcome else {
            // Some work needs no GPU, and so says nothing about this one.
            let has_finished_work = outcome.is_ok() && opened.gpu.usage().waits > waits_before;
            opened.may_fall_back.fetch_or(has_finished_work, Ordering::Relaxed);
            return outcome;
        };
        let failure = format!("cannot render on {}: {reason}", opened.name);
        if !opened.may_fall_back.load(Ordering::Relaxed) {
            return Err(RenderError::Device(failure));
        }
        opened.failure.get_or_init(|| failure);
        work()
    }
}

impl Renderer<'_> {
    /// Calls `render` with this renderer, as [`Device::with_cpu_fallback`] does. If the picture restarts on the CPU, the
    /// part that the GPU had done is not reported as progress a second time.
    pub(super) fn with_cpu_fallback<T>(
        &self,
        render: impl Fn(Renderer) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let progress = RestartableProgress::new(self.options.progress);
        let options = Options { progress: &|fraction| progress.advance(fraction), ..self.options };
        self.device.with_cpu_fallback(|| {
            progress.restart();
            render(self.clone().with(options))
        })
    }
}
