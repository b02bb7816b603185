//! Pictures on WebGPU. The library waits for a GPU as it does anywhere, and JavaScript Promise Integration suspends it meanwhile.
//!
//! No JavaScript may be on the stack then. So a picture is asked for in one call, made in a bare export that takes and
//! returns nothing, and fetched in a third.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use kerr_render::render::{Adapter, Device, Keep, Options, RenderError, Waiter};
use wasm_bindgen::prelude::*;

use crate::easel::tell;
use crate::problem::{Problem, Result};
use crate::shot::{Purpose, Stock};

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

#[derive(Default)]
struct Desk {
    stock: Stock,
    device: Option<Device>,
    shot: String,
    answer: Option<Result<Vec<u8>>>,
}

thread_local! {
    static DESK: RefCell<Desk> = RefCell::default();
}

static STOP: AtomicBool = AtomicBool::new(false);

/// Says which shot is wanted, and whether its files have changed.
#[wasm_bindgen(js_name = askGpu)]
pub fn ask_gpu(shot: String, has_new_files: bool) {
    STOP.store(false, Ordering::Relaxed);
    DESK.with_borrow_mut(|desk| {
        desk.shot = shot;
        if has_new_files {
            desk.stock = Stock::default();
        }
    });
}

/// Makes it. Only [`stop_gpu`] may be called until this has returned.
#[wasm_bindgen(js_name = runGpu)]
pub fn run_gpu() {
    DESK.with_borrow_mut(|desk| desk.answer = Some(desk.render()));
}

/// Makes that end soon.
#[wasm_bindgen(js_name = stopGpu)]
pub fn stop_gpu() {
    STOP.store(true, Ordering::Relaxed);
}

/// Its bytes, which are none if it was stopped.
#[wasm_bindgen(js_name = fetchFromGpu)]
pub fn fetch_from_gpu() -> Result<Vec<u8>> {
    DESK.with_borrow_mut(|desk| desk.answer.take()).unwrap_or(Ok(Vec::new()))
}

impl Desk {
    fn render(&mut self) -> Result<Vec<u8>> {
        let setup = self.stock.set_up(&self.shot)?;
        let device = match self.device.take() {
            Some(device) => device,
            None => {
                Waiter { pause: || pause(), wake: || wake() }.install();
                let adapter = Adapter::all()
                    .pop()
                    .ok_or_else(|| Problem::new("the browser offers no GPU"))?;
                let (scene, assets) = (setup.renderer.scene(), setup.renderer.assets());
                let proven = Device::open_verified(&adapter, scene, assets);
                proven.ok_or_else(|| {
                    Problem::new("the GPU's test picture differs from the processor's")
                })?
            }
        };
        let device = &*self.device.insert(device);
        // If the GPU fails, the library goes on with this one thread. All the page's workers will be faster.
        let progress = |part: f64| if device.is_gpu() { tell(part) } else { stop_gpu() };
        let keep = match setup.shot.purpose {
            Purpose::Exr => Keep::Light,
            purpose => {
                Keep::Codes { deep: purpose == Purpose::Png && setup.renderer.scene().film.deep }
            }
        };
        let options =
            Options { keep, progress: &progress, stop: Some(&STOP), ..Options::default() };
        let picture = setup.renderer.clone().on(device).with(options).render_with(setup.exposure);
        match (device.notice(), picture) {
            (Some(notice), _) => Err(Problem::new(notice)),
            (None, Err(RenderError::Cancelled)) => Ok(Vec::new()),
            (None, picture) => setup.bytes(&picture.map_err(|error| setup.problem(error))?),
        }
    }
}
