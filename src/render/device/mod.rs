//! What a picture is rendered on, and what becomes of it if that fails.

pub(crate) mod resident;
#[cfg(feature = "gpu")]
pub(crate) mod selection;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

#[cfg(feature = "gpu")]
use super::Adapter;
use super::RenderError;
#[cfg(feature = "gpu")]
use crate::assets::Assets;
use crate::kernel::InstructionSet;
use crate::kernel::gpu::{Gpu, Usage};
use crate::scene::Scene;

/// The CPU, which is the default, or a GPU. Its clones are the same device, and share its shaders.
///
/// If a GPU fails, the picture is begun again on the CPU, and later ones are made there too. Only one that was asked
/// for by name, and has yet to make a picture, gives [an error](RenderError::Device).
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

struct OpenedGpu {
    gpu: Gpu,
    name: String,
    /// Whether the CPU is to take over if it fails, and why it did.
    may_fall_back: AtomicBool,
    failure: OnceLock<String>,
    is_reported: AtomicBool,
}

#[cfg(feature = "gpu")]
impl Device {
    /// The first of the machine's [adapters](Adapter::all), even if that is only software.
    pub fn gpu() -> Result<Self, RenderError> {
        let none = "no GPU was found. It needs a driver for Vulkan, Metal or Direct3D 12";
        Self::open(Adapter::all().first().ok_or_else(|| RenderError::Device(none.into()))?)
    }

    /// A certain GPU.
    pub fn open(adapter: &Adapter) -> Result<Self, RenderError> {
        let name = adapter.name();
        let gpu = adapter
            .open()
            .map_err(|reason| RenderError::Device(format!("cannot open {name}: {reason}")))?;
        Ok(Self::from_gpu(gpu, name))
    }

    /// Whether this many pictures of a scene may repay a GPU's start.
    pub fn may_repay_gpu(scene: &Scene, frames: u32) -> bool {
        selection::repays_gpu_startup(scene, frames)
    }

    /// A hardware GPU if that is worth starting for this many pictures of a scene, and otherwise the CPU.
    pub fn auto(scene: &Scene, assets: &Assets, frames: u32) -> Self {
        if !Self::may_repay_gpu(scene, frames) {
            return Self::default();
        }
        let adapters = Adapter::all();
        let mut hardware = adapters.iter().filter(|adapter| adapter.is_hardware());
        hardware.find_map(|adapter| Self::open_verified(adapter, scene, assets)).unwrap_or_default()
    }

    /// A GPU, if it can trace a scene's rays and a small picture of it comes out as on the CPU.
    pub fn open_verified(adapter: &Adapter, scene: &Scene, assets: &Assets) -> Option<Self> {
        Self::open(adapter).ok().filter(|device| selection::matches_cpu(device, scene, assets))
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

    /// What it is, to follow the word "on".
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

    /// Whether it is a GPU that has not failed.
    pub fn is_gpu(&self) -> bool {
        self.working_gpu().is_some()
    }

    /// What its user should be told if the CPU has taken over. It says so once.
    pub fn notice(&self) -> Option<String> {
        let opened = self.0.as_ref()?;
        let failure =
            opened.failure.get().filter(|_| !opened.is_reported.swap(true, Ordering::Relaxed))?;
        Some(format!("{failure}; going on with the CPU"))
    }

    /// What a GPU has been asked to do so far.
    pub fn usage(&self) -> Usage {
        self.0.as_ref().map(|opened| opened.gpu.usage()).unwrap_or_default()
    }

    pub(super) fn working_gpu(&self) -> Option<&Gpu> {
        self.0.as_ref().filter(|opened| opened.failure.get().is_none()).map(|opened| &opened.gpu)
    }

    /// Does some work, and does it again if a GPU fails and is given up.
    pub(super) fn with_cpu_fallback<T>(
        &self,
        work: impl Fn() -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let outcome = work();
        let Some(opened) = &self.0 else { return outcome };
        let Err(RenderError::Device(reason)) = outcome else {
            opened.may_fall_back.fetch_or(outcome.is_ok(), Ordering::Relaxed);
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
