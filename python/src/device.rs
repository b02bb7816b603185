//! What renders: the CPU or a GPU.

use std::sync::OnceLock;

use kerr_render::render::Device;

use crate::errors::{Result, refusal};
use crate::stage::Stage;

/// The device for a job that has this many pictures in all.
pub fn choose(stage: &Stage, choice: &str, pictures: u32) -> Result<Device> {
    /// The process that first looked for a GPU. No driver can be used again in a child that it forks.
    static SEEKER: OnceLock<u32> = OnceLock::new();
    static OPENED: OnceLock<Device> = OnceLock::new();
    let may_seek = || *SEEKER.get_or_init(std::process::id) == std::process::id();
    match choice {
        "cpu" => Ok(Device::default()),
        "auto" if Device::may_repay_gpu(&stage.scene, pictures) && may_seek() => {
            Ok(Device::auto(&stage.scene, &stage.assets, pictures))
        }
        "auto" => Ok(Device::default()),
        "gpu" if may_seek() => {
            let device = OPENED.get().cloned().map_or_else(Device::gpu, Ok)?;
            Ok(OPENED.get_or_init(|| device).clone())
        }
        "gpu" => Err(refusal(
            "a GPU cannot be used after a fork from a process that used one; start with \"spawn\"",
        )),
        _ => Err(refusal(r#"`device` must be "auto", "cpu" or "gpu""#)),
    }
}
