//! Rendering on WebGPU, in one web worker.
//!
//! The `kerr_render` library blocks while it waits for a GPU, as on a desktop, but WebGPU answers only between tasks of
//! the event loop. So JavaScript Promise Integration (JSPI) suspends the WebAssembly stack during each wait.
//!
//! No JavaScript frame may be on a stack that is suspended, and that includes wasm-bindgen's wrappers. So a picture
//! takes three calls: [`set_gpu_request`]; [`run_gpu`], which has no arguments and no result, and is called as a raw
//! export; and [`take_gpu_result`].

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use kerr_render::render::{Adapter, Device, Keep, Options, RenderError, Waiter};
use wasm_bindgen::prelude::*;

use crate::problem::{Problem, Result};
use crate::request::{Purpose, SceneCache};
use crate::worker::report_progress;

// `pause` suspends the WebAssembly until a callback from WebGPU calls `wake`. Without JSPI the module must still load,
// for the CPU's workers, which call neither.
#[wasm_bindgen(inline_js = "
    let resume = () => {};
    const rest = () => new Promise((resolve) => (resume = resolve));
    export const pause = WebAssembly.Suspending ? new WebAssembly.Suspending(rest) : rest;
    export const wake = () => resume();
")]
extern "C" {
    fn pause();
    fn wake();
}

/// What is kept between the three calls, and from one picture to the next.
#[derive(Default)]
struct GpuState {
    /// The parsed scene and its loaded assets.
    cache: SceneCache,
    /// The GPU, which is opened for the first picture.
    device: Option<Device>,
    /// A [`RenderRequest`](crate::request::RenderRequest) as JSON.
    request: String,
    result: Option<Result<Vec<u8>>>,
}

thread_local! {
    static STATE: RefCell<GpuState> = RefCell::default();
}

/// Whether to cancel the render. It is outside [`STATE`], which a suspended render has borrowed.
static STOP: AtomicBool = AtomicBool::new(false);

/// Sets the request for [`run_gpu`]. With `has_new_files`, the loaded scene and its assets are dropped.
#[wasm_bindgen(js_name = setGpuRequest)]
pub fn set_gpu_request(request: String, has_new_files: bool) {
    STOP.store(false, Ordering::Relaxed);
    STATE.with_borrow_mut(|state| {
        state.request = request;
        if has_new_files {
            state.cache = SceneCache::default();
        }
    });
}

/// Renders the request. Until this returns, [`stop_gpu`] is the only function of this module that may be called.
#[wasm_bindgen(js_name = runGpu)]
pub fn run_gpu() {
    STATE.with_borrow_mut(|state| state.result = Some(state.render()));
}

/// Asks a running render to stop soon.
#[wasm_bindgen(js_name = stopGpu)]
pub fn stop_gpu() {
    STOP.store(true, Ordering::Relaxed);
}

/// The last render's pixels or file. The bytes are empty if it was stopped.
#[wasm_bindgen(js_name = takeGpuResult)]
pub fn take_gpu_result() -> Result<Vec<u8>> {
    STATE.with_borrow_mut(|state| state.result.take()).unwrap_or(Ok(Vec::new()))
}

impl GpuState {
    fn render(&mut self) -> Result<Vec<u8>> {
        let prepared = self.cache.prepare(&self.request)?;
        let device = match self.device.take() {
            Some(device) => device,
            None => {
                Waiter { pause: || pause(), wake: || wake() }.install();
                let adapter = Adapter::all()
                    .pop()
                    .ok_or_else(|| Problem::new("the browser offers no GPU"))?;
                let (scene, assets) = (prepared.renderer.scene(), prepared.renderer.assets());
                // This opens the GPU, and compares a small picture of the scene with the CPU's.
                let verified = Device::open_verified(&adapter, scene, assets);
                verified.ok_or_else(|| {
                    Problem::new("the GPU's test picture differs from the processor's")
                })?
            }
        };
        let device = &*self.device.insert(device);
        // If the GPU fails, the library falls back to the CPU on this one thread. The page's pool of workers is faster,
        // so the render is stopped, and the device's `notice`, its message about the failure, is returned as an error.
        let progress =
            |fraction: f64| if device.is_gpu() { report_progress(fraction) } else { stop_gpu() };
        // An EXR needs the linear light. For anything else, only the tone-mapped sRGB code values are read back from
        // the GPU. They have 16 bits if the scene's output settings (`film`) say `deep`, and otherwise 8.
        let keep = match prepared.request.purpose {
            Purpose::Exr => Keep::Light,
            purpose => {
                Keep::Codes { deep: purpose == Purpose::Png && prepared.renderer.scene().film.deep }
            }
        };
        let options =
            Options { keep, progress: &progress, stop: Some(&STOP), ..Options::default() };
        let picture =
            prepared.renderer.clone().on(device).with(options).render_with(prepared.exposure);
        match (device.notice(), picture) {
            (Some(notice), _) => Err(Problem::new(notice)),
            (None, Err(RenderError::Cancelled)) => Ok(Vec::new()),
            (None, picture) => prepared.bytes(&picture.map_err(|error| prepared.problem(error))?),
        }
    }
}
