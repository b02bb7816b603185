//! A scene that has been checked, and all that Python's `Scene` can make from it: pictures, files, light curves,
//! spectra and line profiles. Also the cache that keeps its assets (textures, stars and the like) between calls.
//!
//! In the library, a `Draft` is a scene's unchecked TOML, an `Animation` (a film) gives the `Scene` at any time, and a
//! `Movie` renders its frames. A scene's `optics` decide the rays' paths, and its `look` their shading. An `Order` is a
//! request for output, a `Target` is an order that has been validated, and a `Delivery` renders and writes a target's
//! files. *Layers* are AOVs, and `Picks` is a set of them. `work::run` runs a closure with the GIL released.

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
use crate::draft::Draft;
use crate::errors::{Error, Result, report_text, scene_error};
use crate::files::{FileVersion, OverlayFiles, file_version};
use crate::frames::FrameRenderer;
use crate::work::{self, Progress, Task};

/// The assets that a scene and its copies have loaded, with the version of each file when it was read.
///
/// The mutex is locked only under the GIL, so it is never held while a process forks.
#[pyclass(frozen, module = "kerr_render._native")]
#[derive(Default)]
pub struct AssetCache(Mutex<(Assets, HashMap<PathBuf, FileVersion>)>);

#[pymethods]
impl AssetCache {
    #[new]
    fn new() -> Self {
        Self::default()
    }
}

/// Python's tuple of the layers' names joined by commas, the crop (left, top, width, height), and the device's name.
#[derive(FromPyObject)]
struct RenderOptions(Option<String>, Option<[usize; 4]>, String);

impl RenderOptions {
    fn device(&self) -> &str {
        &self.2
    }

    /// An order with these layers and this crop, and with no file.
    fn order(&self) -> Result<Order> {
        let Self(layers, region, _) = self;
        let layers = layers.as_deref().map(str::parse::<Picks>).transpose().map_err(scene_error)?;
        let region = region.map(|[left, top, width, height]| Region {
            left,
            top,
            size: Size { width, height },
        });
        Ok(Order { layers, region, ..Order::default() })
    }
}

/// A point of a light curve or a spectrum: its time or frequency, Stokes I, Q, U and V, and the centroid's x and y.
type PhotometryRow = [f64; 7];

/// A valid scene. Its `assets` are empty until [`with_assets`](Self::with_assets) loads them.
#[pyclass(frozen, module = "kerr_render._native")]
#[derive(Clone)]
pub struct CheckedScene {
    pub animation: Animation,
    /// The scene at the film's time 0.
    pub scene: Scene,
    pub files: OverlayFiles,
    pub assets: Assets,
}

#[pymethods]
impl CheckedScene {
    /// Checks a draft, given its in-memory files by name.
    #[new]
    fn new(py: Python, draft: &Draft, files: HashMap<OsString, PyBackedBytes>) -> Result<Self> {
        let files = OverlayFiles::new(files);
        work::run_without_progress(py, || {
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
        let asset_warnings = self.assets.warning().unwrap_or_default().lines().map(String::from);
        self.animation.warnings().iter().map(report_text).chain(asset_warnings).collect()
    }

    fn frame_count(&self) -> u32 {
        self.animation.frames()
    }

    /// The observing frequency in hertz, if the scene's matter has a physical intensity in some band.
    fn frequency(&self) -> Option<f64> {
        self.scene.look.matter.band().map(|band| band.frequency)
    }

    /// A copy with its assets loaded. Those in `cache` are reused, unless a file has changed since it was read.
    fn with_assets(&self, py: Python, cache: &AssetCache) -> Result<Self> {
        let draft = self.animation.draft();
        let lock = || cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let inputs =
            self.animation.inputs().into_iter().filter(|path| Some(&**path) != draft.file());
        let versions: HashMap<_, _> =
            inputs.map(|path| (path.clone(), file_version(&path))).collect();
        let (cached, cached_versions) = lock().clone();
        let is_stale = versions
            .iter()
            .any(|(path, now)| cached_versions.get(path).is_some_and(|then| then != now));
        let cached =
            if is_stale { self.assets.clone() } else { cached.with_files(self.files.clone()) };
        let assets = work::run_without_progress(py, || {
            // Where it can, the error points at the line of the scene that names the file.
            let locate = |error| {
                draft.locate(&error).map_or_else(|| RenderError::from(error).into(), Error::from)
            };
            cached.reload(&self.scene.look).map_err(locate)
        })?;
        *lock() = (assets.clone(), versions);
        Ok(Self { assets, ..self.clone() })
    }

    /// Checks these `frames` and the options, chooses a device, and returns a renderer for them. With `one_exposure`,
    /// an automatic exposure is the same for the whole film.
    fn frame_renderer(
        &self,
        py: Python,
        frames: Vec<u32>,
        options: RenderOptions,
        one_exposure: bool,
    ) -> Result<FrameRenderer> {
        let (order, count) = (options.order()?, self.frame_count());
        // A picture in memory has no `Target` to check its crop, and a renderer would only clip it.
        let whole = Region::whole(self.scene.optics.size);
        if order.region.is_some_and(|region| !whole.holds(region)) {
            return Err(scene_error(format!("`region` must be within the {} picture", whole.size)));
        }
        if let Some(frame) = frames.iter().find(|frame| !(1..=count).contains(frame)) {
            return Err(scene_error(format!(
                "there is no frame {frame}; the film has 1 to {count}"
            )));
        }
        // For several frames the device is chosen as for the whole film, so that a film made in parts uses only one.
        let pictures = if frames.len() > 1 { count } else { 1 };
        let device = work::run_without_progress(py, || {
            self.animation.check_frames(&frames).map_err(Error::from).and_then(|()| {
                device::choose(&self.scene, &self.assets, options.device(), pictures)
            })
        })?;
        let movie = Movie::new(&self.animation, self.assets.clone()).on(&device);
        Ok(FrameRenderer {
            movie: if one_exposure { movie.with_one_exposure() } else { movie },
            animation: self.animation.clone(),
            files: self.files.clone(),
            order,
            device,
        })
    }

    /// Checks a request for files before any rendering, and creates any folder that it needs. The strings are warnings.
    ///
    /// `st_map` asks for the lens's UV map of the sky in place of the picture. `resume` skips files that are complete.
    fn plan_output(
        &self,
        py: Python,
        path: PathBuf,
        frames: Option<Vec<NonZeroU32>>,
        options: RenderOptions,
        st_map: bool,
        resume: bool,
    ) -> Result<(OutputPlan, Vec<String>)> {
        let order = Order {
            output: Some(path),
            frames: frames.map(FrameList::of),
            st_map,
            resume,
            ..options.order()?
        };
        work::run_without_progress(py, || {
            let target = Target::new(&self.animation, &self.scene, &order)?;
            target.prepare()?;
            let warnings = target.warnings.clone();
            Ok((OutputPlan { target, device: options.device().into() }, warnings))
        })
    }

    /// Renders and writes the planned files. The string is a warning that the CPU has taken over from a GPU.
    fn write_output(
        &self,
        py: Python,
        plan: &OutputPlan,
        progress: Progress,
    ) -> Result<Option<String>> {
        let OutputPlan { target, device } = plan;
        work::run(py, &progress, |task| {
            let pictures = target.pictures(&self.animation);
            let device = device::choose(&self.scene, &self.assets, device, pictures)?;
            // The scene's text and its files' checksums, which each output file records.
            let provenance = self.animation.draft().provenance_from(&self.files);
            let delivery =
                Delivery::new(target, &self.animation, self.assets.clone(), &device, provenance);
            let frames = delivery.frames() as f64;
            delivery.run(Watch {
                progress: &|fraction| task.advance(fraction / frames),
                stop: Some(&task.stop),
                ..Watch::default()
            })?;
            Ok(device.notice())
        })
    }

    /// The camera's move in the format that `path` names, or `None` if that is no format for cameras. Nothing is
    /// written.
    fn camera_file(&self, py: Python, path: PathBuf) -> Result<Option<Vec<u8>>> {
        work::run_without_progress(py, || {
            Ok(MoveFormat::of(&path)
                .map(|format| self.animation.camera_move(format))
                .transpose()?)
        })
    }

    fn light_curve(&self, py: Python, progress: Progress) -> Result<Vec<PhotometryRow>> {
        let mut movie = Movie::new(&self.animation, self.assets.clone());
        self.series(py, &progress, self.frame_count() as usize, |index, _| {
            movie.totals(index as u32 + 1)
        })
    }

    /// The photometry at the film's start, at each frequency in hertz.
    fn spectrum(
        &self,
        py: Python,
        frequencies: Vec<f64>,
        progress: Progress,
    ) -> Result<Vec<PhotometryRow>> {
        self.series(py, &progress, frequencies.len(), |index, task| {
            let renderer = Renderer::new(&self.scene, &self.assets)
                .with(Options { stop: Some(&task.stop), ..Options::default() });
            Ok((frequencies[index], renderer.totals_at(frequencies[index])?))
        })
    }

    /// The profile of the disk's emission line: pairs of the frequency shift g and the flux per unit g.
    fn line(&self, py: Python) -> Result<Vec<[f64; 2]>> {
        work::run_without_progress(py, || Ok(self.scene.line_profile().map_err(scene_error)?.bins))
    }
}

impl CheckedScene {
    /// Computes `count` rows. Given a row's index, `totals_at` returns its time or frequency and its integrated light.
    fn series(
        &self,
        py: Python,
        progress: &Progress,
        count: usize,
        mut totals_at: impl FnMut(usize, &Task) -> std::result::Result<(f64, Totals), RenderError>
        + Send,
    ) -> Result<Vec<PhotometryRow>> {
        // Refuse a scene that has no flux in janskys.
        Unobservable::of(&self.scene).map_or(Ok(()), |reason| Err(scene_error(reason)))?;
        work::run(py, progress, |task| {
            let row = |index: usize| {
                let (time_or_frequency, Totals { stokes: [i, q, u, v], centroid: [x, y] }) =
                    totals_at(index, task)?;
                task.advance(1.0 / count as f64);
                Ok([time_or_frequency, i, q, u, v, x, y])
            };
            (0..count).take_while(|_| !task.is_stopped()).map(row).collect()
        })
    }
}

/// Output files that have been checked, and are ready to be rendered.
#[pyclass(frozen, module = "kerr_render._native")]
pub struct OutputPlan {
    target: Target,
    /// "cpu", "gpu" or "auto".
    device: String,
}
