//! A scene that has been checked, and all that can be made of it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use kerr_render::assets::Assets;
use kerr_render::output::{Delivery, FrameList, Order, Target, Watch};
use kerr_render::raster::{Region, Size};
use kerr_render::render::{Movie, Options, Picks, RenderError, Renderer, Totals, Unobservable};
use kerr_render::scene::{Animation, MoveFormat, Scene};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::device;
use crate::errors::{Raised, Result, refusal, told};
use crate::files::{Files, Version, version};
use crate::film::Film;
use crate::scene::Draft;
use crate::work::{self, Progress, Task};

/// What a scene and its copies have loaded. It is locked only under the GIL, and so never while a process forks.
#[pyclass(frozen, module = "kerr_render._native")]
#[derive(Default)]
pub struct Store(Mutex<(Assets, HashMap<PathBuf, Version>)>);

#[pymethods]
impl Store {
    #[new]
    fn new() -> Self {
        Self::default()
    }
}

/// The layers, the crop and the device that are wanted.
#[derive(FromPyObject)]
struct Wishes(Option<String>, Option<[usize; 4]>, String);

impl Wishes {
    fn order(&self) -> Result<Order> {
        let Self(layers, region, _) = self;
        let layers = layers.as_deref().map(str::parse::<Picks>).transpose().map_err(refusal)?;
        let region = region.map(|[left, top, width, height]| Region {
            left,
            top,
            size: Size { width, height },
        });
        Ok(Order { layers, region, ..Order::default() })
    }
}

/// A row of a light curve or a spectrum: its time or frequency, I, Q, U and V, and its centroid.
type Row = [f64; 7];

#[pyclass(frozen, module = "kerr_render._native")]
#[derive(Clone)]
pub struct Stage {
    pub animation: Animation,
    /// Its first moment.
    pub scene: Scene,
    pub files: Files,
    pub assets: Assets,
}

#[pymethods]
impl Stage {
    #[new]
    fn new(py: Python, draft: &Draft, files: HashMap<OsString, PyBackedBytes>) -> Result<Self> {
        let files = Files::new(files);
        work::briefly(py, || {
            let animation = Animation::from_files(&draft.0, &files)?;
            Ok(Self {
                scene: animation.scene_at(0.0)?,
                animation,
                assets: Assets::from_files(files.clone()),
                files,
            })
        })
    }

    fn warnings(&self) -> Vec<String> {
        let of_files = self.assets.warning().unwrap_or_default().lines().map(String::from);
        self.animation.warnings().iter().map(told).chain(of_files).collect()
    }

    fn frames(&self) -> u32 {
        self.animation.frames()
    }

    fn frequency(&self) -> Option<f64> {
        self.scene.look.matter.band().map(|band| band.frequency)
    }

    /// The same with its assets. Those in the store serve again, unless a file has changed.
    fn loaded(&self, py: Python, store: &Store) -> Result<Self> {
        let (draft, lock) =
            (self.animation.draft(), || store.0.lock().unwrap_or_else(PoisonError::into_inner));
        let inputs =
            self.animation.inputs().into_iter().filter(|path| Some(&**path) != draft.file());
        let versions: HashMap<_, _> = inputs.map(|path| (path.clone(), version(&path))).collect();
        let (kept, known) = lock().clone();
        let is_stale =
            versions.iter().any(|(path, now)| known.get(path).is_some_and(|then| then != now));
        let kept = if is_stale { self.assets.clone() } else { kept.with_files(self.files.clone()) };
        let assets = work::briefly(py, || {
            let locate = |error| {
                draft.locate(&error).map_or_else(|| RenderError::from(error).into(), Raised::from)
            };
            kept.reload(&self.scene.look).map_err(locate)
        })?;
        *lock() = (assets.clone(), versions);
        Ok(Self { assets, ..self.clone() })
    }

    /// Its frames, once they are known to be possible.
    fn film(
        &self,
        py: Python,
        frames: Vec<u32>,
        wishes: Wishes,
        one_exposure: bool,
    ) -> Result<Film> {
        let (order, count) = (wishes.order()?, self.frames());
        // Pictures that go to no file have no `Target` to refuse this, and a renderer would only clip it.
        let whole = Region::whole(self.scene.optics.size);
        if order.region.is_some_and(|region| !whole.holds(region)) {
            return Err(refusal(format!("`region` must be within the {} picture", whole.size)));
        }
        if let Some(frame) = frames.iter().find(|frame| !(1..=count).contains(frame)) {
            return Err(refusal(format!("there is no frame {frame}; the film has 1 to {count}")));
        }
        let pictures = if frames.len() > 1 { count } else { 1 };
        let device = work::briefly(py, || {
            self.animation
                .check_frames(&frames)
                .map_err(Raised::from)
                .and_then(|()| device::choose(self, &wishes.2, pictures))
        })?;
        let movie = Movie::new(&self.animation, self.assets.clone()).on(&device);
        Ok(Film {
            movie: if one_exposure { movie.with_one_exposure() } else { movie },
            stage: self.clone(),
            order,
            device,
        })
    }

    /// Finds all that is wrong with an order, and makes any folder for it.
    fn order_files(
        &self,
        py: Python,
        path: PathBuf,
        frames: Option<Vec<NonZeroU32>>,
        wishes: Wishes,
        st_map: bool,
        resume: bool,
    ) -> Result<(Ordered, Vec<String>)> {
        let order = Order {
            output: Some(path),
            frames: frames.map(FrameList::of),
            st_map,
            resume,
            ..wishes.order()?
        };
        work::briefly(py, || {
            let target = Target::new(&self.animation, &self.scene, &order)?;
            target.prepare()?;
            let warnings = target.warnings.clone();
            Ok((Ordered(target, wishes.2), warnings))
        })
    }

    /// Returns any notice about its device.
    fn deliver(&self, py: Python, ordered: &Ordered, progress: Progress) -> Result<Option<String>> {
        let Ordered(target, device) = ordered;
        work::run(py, &progress, |task| {
            let device = device::choose(self, device, target.pictures(&self.animation))?;
            let provenance = self.animation.draft().provenance_from(&self.files);
            let delivery =
                Delivery::new(target, &self.animation, self.assets.clone(), &device, provenance);
            let frames = delivery.frames() as f64;
            delivery.run(Watch {
                progress: &|part| task.advance(part / frames),
                stop: Some(&task.stop),
                ..Watch::default()
            })?;
            Ok(device.notice())
        })
    }

    /// The bytes of a camera's file with this name.
    fn camera(&self, py: Python, path: PathBuf) -> Result<Option<Vec<u8>>> {
        work::briefly(py, || {
            Ok(MoveFormat::of(&path)
                .map(|format| self.animation.camera_move(format))
                .transpose()?)
        })
    }

    fn light_curve(&self, py: Python, progress: Progress) -> Result<Vec<Row>> {
        let mut movie = Movie::new(&self.animation, self.assets.clone());
        self.series(py, &progress, self.frames() as usize, |index, _| {
            movie.totals(index as u32 + 1)
        })
    }

    fn spectrum(&self, py: Python, frequencies: Vec<f64>, progress: Progress) -> Result<Vec<Row>> {
        self.series(py, &progress, frequencies.len(), |index, task| {
            let renderer = Renderer::new(&self.scene, &self.assets)
                .with(Options { stop: Some(&task.stop), ..Options::default() });
            Ok((frequencies[index], renderer.totals_at(frequencies[index])?))
        })
    }

    fn line(&self, py: Python) -> Result<Vec<[f64; 2]>> {
        work::briefly(py, || Ok(self.scene.line_profile().map_err(refusal)?.bins))
    }
}

impl Stage {
    /// A row for each of `count` times or frequencies, which `find` is given by their indices.
    fn series(
        &self,
        py: Python,
        progress: &Progress,
        count: usize,
        mut find: impl FnMut(usize, &Task) -> std::result::Result<(f64, Totals), RenderError> + Send,
    ) -> Result<Vec<Row>> {
        Unobservable::of(&self.scene).map_or(Ok(()), |reason| Err(refusal(reason)))?;
        work::run(py, progress, |task| {
            let row = |index: usize| {
                let (at, Totals { stokes: [i, q, u, v], centroid: [x, y] }) = find(index, task)?;
                task.advance(1.0 / count as f64);
                Ok([at, i, q, u, v, x, y])
            };
            (0..count).take_while(|_| !task.is_stopped()).map(row).collect()
        })
    }
}

/// Files that can be written, and the device that is wanted for them.
#[pyclass(frozen, module = "kerr_render._native")]
pub struct Ordered(Target, String);
