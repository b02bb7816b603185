//! Chooses the device that renders, the CPU or a GPU, from Python's `device` argument.
//!
//! A GPU's driver cannot be used in a child that is forked after the parent has loaded it, as `multiprocessing` may do.
//! In such a child, "auto" is the CPU and "gpu" is an error.

use std::sync::{Mutex, OnceLock, PoisonError};

use kerr_render::assets::Assets;
use kerr_render::cli::CrashReporter;
use kerr_render::render::Device;
use kerr_render::scene::Scene;

use crate::errors::{Result, scene_error};

/// The device for a `choice` of "cpu", "gpu" or "auto". "auto" weighs a GPU's startup time against the work of this
/// many `pictures` of the scene, whose loaded textures and stars are `assets`. The default `Device` is the CPU.
pub fn choose(scene: &Scene, assets: &Assets, choice: &str, pictures: u32) -> Result<Device> {
    /// The id of the first process that looked for a GPU. A forked child inherits it.
    static GPU_PROCESS: OnceLock<u32> = OnceLock::new();
    /// The GPU that "gpu" opened, which later calls share until it is lost.
    static OPENED: Mutex<Option<Device>> = Mutex::new(None);
    let report_crashes = || CrashReporter::start("device='cpu'");
    let may_use_gpu = || *GPU_PROCESS.get_or_init(std::process::id) == std::process::id();
    match choice {
        "cpu" => Ok(Device::default()),
        "auto" if Device::may_repay_gpu(scene, pictures) && may_use_gpu() => {
            let _reporter = report_crashes();
            Ok(Device::auto(scene, assets, pictures))
        }
        "auto" => Ok(Device::default()),
        "gpu" if may_use_gpu() => {
            let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(device) = opened.clone().filter(Device::is_gpu) {
                return Ok(device);
            }
            let _reporter = report_crashes();
            Ok(opened.insert(Device::gpu()?).clone())
        }
        "gpu" => Err(scene_error(
            "a GPU cannot be used after a fork from a process that used one; start with \"spawn\"",
        )),
        _ => Err(scene_error(r#"`device` must be "auto", "cpu" or "gpu""#)),
    }
}
