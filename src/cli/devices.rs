//! `--device`, and `kerr-render devices`.

use super::args::DeviceChoice;
use super::{Failure, print_message, print_output};
use crate::assets::Assets;
use crate::kernel::InstructionSet;
use crate::render::{Adapter, Device};
use crate::scene::{Scene, printable};

/// The device for a job that has this many pictures in all, whichever of those are rendered now.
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

/// Some drivers print errors as they are loaded that are of no concern here, as Mesa's do on a machine with no desktop.
#[cfg(unix)]
fn with_stderr_silenced<T>(work: impl FnOnce() -> T) -> T {
    use rustix::stdio::dup2_stderr;
    use std::{fs::File, io, os::fd::AsFd};

    let own = io::stderr()
        .as_fd()
        .try_clone_to_owned()
        .and_then(|own| Ok(dup2_stderr(File::create("/dev/null")?).map(|()| own)?));
    let result = work();
    drop(own.map(dup2_stderr));
    result
}

#[cfg(not(unix))]
fn with_stderr_silenced<T>(work: impl FnOnce() -> T) -> T {
    work()
}
