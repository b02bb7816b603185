//! The choice between the CPU and a GPU (`--device`), and the list of devices (`kerr-render devices`).

use super::args::DeviceChoice;
use super::{Failure, print_message, print_output};
use crate::assets::Assets;
use crate::kernel::InstructionSet;
use crate::render::{Adapter, Device};
use crate::scene::{Scene, printable};

/// Opens the device for a job. `auto` takes a GPU only if the work may repay its start-up time. `frames` is the length
/// of the whole job, and not only of the part that is rendered in this run, so that every part gets the same device.
/// `assets` are the scene's loaded files.
pub fn choose(
    choice: DeviceChoice,
    scene: &Scene,
    assets: &Assets,
    frames: u32,
) -> Result<Device, Failure> {
    // The library catches wgpu's panic at a lost device, and tells of that loss itself.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.payload_as_str().is_some_and(|text| text.starts_with("Error in Device::poll")) {
            report(panic);
        }
    }));
    Ok(match choice {
        DeviceChoice::Auto => with_stderr_silenced(|| Device::auto(scene, assets, frames)),
        DeviceChoice::Cpu => Device::default(),
        DeviceChoice::Gpu => with_stderr_silenced(Device::gpu)?,
    })
}

/// `kerr-render devices`: prints a line for the CPU, and one for each GPU.
pub fn list() -> Result<(), Failure> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    print_output(format!("cpu  {}, {threads} threads\n", InstructionSet::chosen().name()))?;
    let adapters = with_stderr_silenced(Adapter::all);
    if adapters.is_empty() {
        print_message("no GPU was found. It needs a driver for Vulkan, Metal or Direct3D 12");
    }
    adapters.iter().try_for_each(|adapter| {
        let doubles = if adapter.has_doubles() { "with" } else { "without" };
        let software =
            if adapter.is_hardware() { "" } else { ", in software: only for --device gpu" };
        print_output(format!(
            "gpu  {}, {}, {doubles} f64{software}\n",
            printable(adapter.name()),
            adapter.interface()
        ))
    })
}

/// Runs `work` with standard error sent to `/dev/null`. Some GPU drivers print irrelevant errors as they are loaded, as
/// Mesa's do on a machine with no desktop.
#[cfg(unix)]
fn with_stderr_silenced<T>(work: impl FnOnce() -> T) -> T {
    use rustix::stdio::dup2_stderr;
    use std::{fs::File, io, os::fd::AsFd};

    let saved_stderr = io::stderr().as_fd().try_clone_to_owned().and_then(|saved_stderr| {
        Ok(dup2_stderr(File::create("/dev/null")?).map(|()| saved_stderr)?)
    });
    let result = work();
    drop(saved_stderr.map(dup2_stderr));
    result
}

#[cfg(not(unix))]
fn with_stderr_silenced<T>(work: impl FnOnce() -> T) -> T {
    work()
}
