//! A worker's part in a picture. One worker leads: it reads the meter, takes in the tiles that all have made, and develops them.

use std::cell::RefCell;

use js_sys::Function;
use kerr_render::render::{self, Helper, Job, Options};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::problem::{Problem, Result};
use crate::shot::{Setup, Stock};

thread_local! {
    static LISTENER: RefCell<Option<Function>> = const { RefCell::new(None) };
}

/// Sets the function that is called with each part of a picture that is finished within one call.
#[wasm_bindgen]
pub fn listen(progress: Function) {
    LISTENER.set(Some(progress));
}

pub fn tell(part: f64) {
    LISTENER.with_borrow(|listener| {
        listener.as_ref().map(|tell| tell.call1(&JsValue::NULL, &part.into()))
    });
}

/// Each `shot` is JSON.
#[wasm_bindgen]
#[derive(Default)]
pub struct Easel {
    stock: Stock,
    job: Option<(Setup, Job<'static>)>,
    /// With the shot that it is for.
    helper: Option<(String, Helper)>,
}

#[wasm_bindgen]
impl Easel {
    /// One that has loaded nothing.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops what it has loaded, for files that have changed.
    pub fn forget(&mut self) {
        (self.stock, self.helper) = Default::default();
    }

    /// Loads a shot's files, and reads its meter.
    pub fn meter(&mut self, shot: &str) -> Result<String> {
        Ok(json!(self.stock.set_up(shot)?.reading()).to_string())
    }

    /// What is doubtful in the files that it has loaded.
    pub fn warning(&self) -> Option<String> {
        self.stock.warning()
    }

    /// Takes the lead in a picture, and says how many tiles it needs and what the meter read.
    pub fn begin(&mut self, shot: &str) -> Result<String> {
        self.job = None;
        let setup = self.stock.set_up(shot)?;
        let renderer =
            setup.renderer.clone().with(Options { progress: &tell, ..Options::default() });
        let job = renderer.start_with(setup.exposure).map_err(|error| setup.problem(error))?;
        let plan = json!({ "tiles": job.tiles_left(), "reading": setup.reading() });
        self.job = Some((setup, job));
        Ok(plan.to_string())
    }

    /// Makes a tile, of a shot that has the leader's reading.
    pub fn tile(&mut self, shot: &str, index: usize) -> Result<Vec<f32>> {
        let helper = match self.helper.take() {
            Some((own, helper)) if own == shot => (own, helper),
            _ => {
                let setup = self.stock.set_up(shot)?;
                (
                    shot.into(),
                    setup.renderer.helper(setup.exposure).map_err(|error| setup.problem(error))?,
                )
            }
        };
        Ok(self.helper.insert(helper).1.tile(index))
    }

    /// Takes a tile into the picture that it leads.
    pub fn receive(&mut self, index: usize, numbers: &[f32]) {
        self.job.iter_mut().for_each(|(_, job)| _ = job.receive(index, numbers));
    }

    /// Develops that picture, into a file or a canvas's pixels.
    pub fn finish(&mut self) -> Result<Vec<u8>> {
        let (setup, job) = self.job.take().ok_or_else(|| Problem::new("no picture was begun"))?;
        setup.bytes(&job.finish().map_err(|error| setup.problem(error))?)
    }

    /// The outlines in a shot, whose lines are in parts of its width and its height.
    pub fn outlines(&mut self, shot: &str) -> Result<String> {
        let setup = self.stock.set_up(shot)?;
        let size = setup.renderer.scene().optics.size;
        let part = |[col, row]: [f64; 2]| {
            [((col + 0.5) / size.width as f64) as f32, ((row + 0.5) / size.height as f64) as f32]
        };
        let all = render::outlines(setup.renderer.scene()).into_iter().map(|outline| {
            json!({ "order": outline.order, "lines": Vec::from_iter(outline.lines.into_iter().map(|ends| ends.map(part))) })
        });
        Ok(json!(Vec::from_iter(all)).to_string())
    }
}
