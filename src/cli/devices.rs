//! The choice between the CPU and a GPU (`--device`), and the list of devices (`kerr-render devices`).

use super::args::DeviceChoice;
use super::{CrashReporter, Failure, print_message, print_output};
use crate::assets::Assets;
use crate::kernel::InstructionSet;
use crate::render::{Adapter, Device};
use crate::scene::{Scene, printable};

const REMEDY: &str = "--device cpu";

/// Opens the device for a job. `auto` takes a GPU only if it is likely to be faster. `frames` is the length of the whole
/// job, and not only of the part that is rendered in this run, so that every part gets the same device. `assets` are
/// the scene's loaded files. A GPU comes with the reporter of its driver's crashes, to be kept while it is in use.
pub fn choose(
    choice: DeviceChoice,
    scene: &Scene,
    assets: &Assets,
    frames: u32,
) -> Result<(Option<CrashReporter>, Device), Failure> {
    let may_use_gpu = match choice {
        DeviceChoice::Auto => Device::may_repay_gpu(scene, frames),
        DeviceChoice::Cpu => false,
        DeviceChoice::Gpu => true,
    };
    if !may_use_gpu {
        return Ok((None, Device::default()));
    }
    // The library catches wgpu's panic at a lost device, and tells of that loss itself.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.payload_as_str().is_some_and(|text| text.starts_with("Error in Device::poll")) {
            report(panic);
        }
    }));
    let reporter = CrashReporter::start(REMEDY);
    let device = if let DeviceChoice::Gpu = choice {
        Device::gpu()?
    } else {
        Device::auto(scene, assets, frames)
    };
    Ok((device.is_gpu().then_some(reporter), device))
}

/// `kerr-render devices`: prints a line for the CPU, and one for each GPU.
pub fn list() -> Result<(), Failure> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    print_output(format!("cpu  {}, {threads} threads\n", InstructionSet::chosen().name()))?;
    let _reporter = CrashReporter::start(REMEDY);
    let adapters = Adapter::all();
    if adapters.is_empty() {
        print_message("no GPU was found. It needs a driver for Vulkan, Metal or Direct3D 12");
    }
    adapters.iter().try_for_each(|adapter| {
        let doubles = if adapter.has_doubles() { "with" } else { "without" };
        let caveat = match (Device::may_choose(adapter), adapter.is_hardware()) {
            (true, _) => "",
            (false, true) => ", may be slower than the CPU: only for --device gpu",
            (false, false) => ", in software: only for --device gpu",
        };
        print_output(format!(
            "gpu  {}, {}, {doubles} f64{caveat}\n",
            printable(adapter.name()),
            adapter.interface()
        ))
    })
}
