//! Rendering on the CPU, in a pool of web workers that share no memory.
//!
//! Each worker has one [`RenderWorker`]. One of them, the leader, calls `begin`, which *meters* the scene: it finds the
//! automatic exposure, or *reading*. Every worker then renders tiles with that exposure, the leader receives them all,
//! and its `finish` *develops* the picture: glare, tone mapping and encoding. The page schedules these calls, in
//! `src/engine/worker-pool.ts`.

use std::cell::RefCell;

use js_sys::Function;
use kerr_render::render::{self, Helper, Job, Options};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::problem::{Problem, Result};
use crate::request::{PreparedRender, SceneCache};

thread_local! {
    static LISTENER: RefCell<Option<Function>> = const { RefCell::new(None) };
}

/// Sets the callback for progress within one long call. It gets each further fraction of the picture, not the total.
#[wasm_bindgen(js_name = setProgressListener)]
pub fn set_progress_listener(progress: Function) {
    LISTENER.set(Some(progress));
}

/// Tells any listener that a further fraction of the picture is done.
pub fn report_progress(fraction: f64) {
    LISTENER.with_borrow(|listener| {
        listener.as_ref().map(|callback| callback.call1(&JsValue::NULL, &fraction.into()))
    });
}

/// One worker's renderer. Each `request` is a [`RenderRequest`](crate::request::RenderRequest) as JSON.
#[wasm_bindgen]
#[derive(Default)]
pub struct RenderWorker {
    cache: SceneCache,
    /// The picture that this worker leads, from `begin` to `finish`.
    job: Option<(PreparedRender, Job<'static>)>,
    /// The tile renderer of the last request, with that request's JSON, so that further tiles need no setup.
    helper: Option<(String, Helper)>,
}

#[wasm_bindgen]
impl RenderWorker {
    /// A worker that has loaded nothing.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops the loaded scene and its assets. The page calls this when a file has changed.
    #[wasm_bindgen(js_name = clearCaches)]
    pub fn clear_caches(&mut self) {
        (self.cache, self.helper) = Default::default();
    }

    /// Loads a request's files, and returns its exposure as the JSON of a `MeterReading`.
    pub fn meter(&mut self, request: &str) -> Result<String> {
        Ok(json!(self.cache.prepare(request)?.reading()).to_string())
    }

    /// Any warning about the files that were last loaded.
    pub fn warning(&self) -> Option<String> {
        self.cache.warning()
    }

    /// Starts a picture as its leader. Returns JSON with the number of its tiles and its metered exposure.
    pub fn begin(&mut self, request: &str) -> Result<String> {
        self.job = None;
        let prepared = self.cache.prepare(request)?;
        let renderer = prepared
            .renderer
            .clone()
            .with(Options { progress: &report_progress, ..Options::default() });
        let job =
            renderer.start_with(prepared.exposure).map_err(|error| prepared.problem(error))?;
        let plan = json!({ "tileCount": job.tiles_left(), "reading": prepared.reading() });
        self.job = Some((prepared, job));
        Ok(plan.to_string())
    }

    /// Renders one tile, for the leader's `receiveTile`. The request must carry the leader's reading.
    #[wasm_bindgen(js_name = renderTile)]
    pub fn render_tile(&mut self, request: &str, index: usize) -> Result<Vec<f32>> {
        let helper = match self.helper.take() {
            Some((helper_request, helper)) if helper_request == request => (helper_request, helper),
            _ => {
                let prepared = self.cache.prepare(request)?;
                let helper = prepared.renderer.helper(prepared.exposure);
                (request.into(), helper.map_err(|error| prepared.problem(error))?)
            }
        };
        let (_, helper) = self.helper.insert(helper);
        let tile = helper.tile(index);
        helper.check()?;
        Ok(tile)
    }

    /// Adds a rendered tile to the picture that this worker leads. It fails if that picture does not await the tile.
    #[wasm_bindgen(js_name = receiveTile)]
    pub fn receive_tile(&mut self, index: usize, values: &[f32]) -> Result<()> {
        let is_received = self.job.as_mut().is_some_and(|(_, job)| job.receive(index, values));
        is_received
            .then_some(())
            .ok_or_else(|| Problem::new(format!("tile {index} does not fit the picture")))
    }

    /// Renders any tiles that were not received, and develops the picture into a file or a canvas's pixels.
    pub fn finish(&mut self) -> Result<Vec<u8>> {
        let (prepared, job) =
            self.job.take().ok_or_else(|| Problem::new("no picture was begun"))?;
        prepared.bytes(&job.finish().map_err(|error| prepared.problem(error))?)
    }

    /// The outlines of the shadow and of the disk's lensed images as JSON, in fractions of the picture's width and
    /// height. An outline's `order` is 0 for the direct image, and null for the shadow.
    pub fn outlines(&mut self, request: &str) -> Result<String> {
        let prepared = self.cache.prepare(request)?;
        let size = prepared.renderer.scene().optics.size;
        // A pixel's center has whole coordinates, so the picture's edge is at -0.5.
        let to_fractions = |[col, row]: [f64; 2]| {
            [((col + 0.5) / size.width as f64) as f32, ((row + 0.5) / size.height as f64) as f32]
        };
        let outlines = render::outlines(prepared.renderer.scene()).into_iter().map(|outline| {
            let lines =
                Vec::from_iter(outline.lines.into_iter().map(|ends| ends.map(to_fractions)));
            json!({ "order": outline.order, "lines": lines })
        });
        Ok(json!(Vec::from_iter(outlines)).to_string())
    }
}
