//! The compiled half of Python's `Picture`: a rendered picture as numpy arrays and as files.
//!
//! A *radio picture* is a distant view of matter that has a physical intensity, and so a flux in janskys. An `Order` is
//! a request for output, with its crop and its layers (AOVs), and a `Target` is an order that has been validated. An
//! `Animation` gives the scene at any time. `work::run` runs a closure with the GIL released.

use std::num::NonZeroU32;
use std::path::PathBuf;

use kerr_render::output::{self, DeliveryError, Format, FrameList, Order, Target};
use kerr_render::render;
use kerr_render::scene::Animation;
use numpy::{Complex64, IntoPyArray, PyArray1, PyReadonlyArray2, PyReadwriteArray3};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{Result, scene_error};
use crate::files::OverlayFiles;
use crate::work::{self, Progress};

/// An array in row-major order, which Python reshapes.
type FlatArray<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "kerr_render._native")]
pub struct Picture {
    pub picture: render::Picture,
    /// This field and those below say what the picture was made from, which a saved file records.
    pub animation: Animation,
    pub files: OverlayFiles,
    pub order: Order,
    pub frame: Option<u32>,
}

#[pymethods]
impl Picture {
    /// The crop's left, top, width and height, and then the uncropped picture's width and height, in pixels.
    fn region(&self) -> [usize; 6] {
        let render::Picture { region, frame, .. } = self.picture;
        [region.left, region.top, region.size.width, region.size.height, frame.width, frame.height]
    }

    /// The exposure that was applied, in stops.
    fn exposure(&self) -> f64 {
        self.picture.exposure
    }

    /// Copies the linear RGB into `light`, which must be shaped (height, width, 3).
    fn read_light(&self, py: Python, mut light: PyReadwriteArray3<f32>) -> Result<()> {
        let (pixels, _) = light.as_slice_mut().map_err(scene_error)?.as_chunks_mut::<3>();
        work::run_without_progress(py, || {
            let pairs = pixels.par_iter_mut().zip(self.picture.light.values());
            pairs.for_each(|(pixel, light)| pixel.copy_from_slice(&light.0[..3]));
            Ok(())
        })
    }

    /// The 8-bit sRGB values, three to a pixel.
    fn srgb<'py>(&self, py: Python<'py>) -> Result<FlatArray<'py, u8>> {
        let is_16_bit = false;
        Ok(work::run_without_progress(py, || Ok(self.picture.to_srgb(is_16_bit)?))?
            .into_pyarray(py))
    }

    /// Each channel of the AOVs, with its name in an EXR.
    fn layers<'py>(&self, py: Python<'py>) -> Result<Vec<(String, FlatArray<'py, f32>)>> {
        let channels = work::run_without_progress(py, || Ok(output::channels(&self.picture)?))?;
        Ok(channels
            .into_iter()
            .map(|(name, plane)| (name, plane.into_values().into_pyarray(py)))
            .collect())
    }

    /// A radio picture's Stokes I, and its Q, U and V if it is polarized. Any other picture gives an empty list.
    fn stokes<'py>(&self, py: Python<'py>) -> Vec<FlatArray<'py, f32>> {
        let planes = self.picture.radio.iter().flat_map(render::Radio::planes);
        planes.map(|plane| PyArray1::from_slice(py, plane.values())).collect()
    }

    /// A radio picture's pixel size in radians, its frequency in hertz, any mass unit in grams, which scales a GRMHD
    /// snapshot's density, and its modified Julian date.
    fn telescope(&self) -> Option<(f64, f64, Option<f64>, f64)> {
        self.picture
            .radio
            .as_ref()
            .map(|radio| (radio.pixel, radio.band.frequency, radio.mass_unit, radio.mjd()))
    }

    /// The complex visibility, in janskys, on each baseline (u, v) in wavelengths. `parameter` is 0 to 3 for I, Q, U
    /// and V.
    fn visibilities<'py>(
        &self,
        py: Python<'py>,
        parameter: usize,
        baselines: PyReadonlyArray2<f64>,
        progress: Progress,
    ) -> Result<FlatArray<'py, Complex64>> {
        let (baselines, _) = baselines.as_slice().map_err(scene_error)?.as_chunks::<2>();
        let visibilities: Option<Vec<_>> = work::run(py, &progress, |task| {
            let measure = |&baseline: &[f64; 2]| {
                task.advance(1.0 / baselines.len() as f64);
                (!task.is_stopped()).then(|| self.picture.visibility(parameter, baseline))?
            };
            Ok(baselines.par_iter().map(measure).collect())
        })?;
        Ok(visibilities.unwrap_or_default().into_pyarray(py))
    }

    /// A PNG for a notebook to display, with no scene stored in it.
    fn png(&self, py: Python) -> Result<Vec<u8>> {
        work::run_without_progress(py, || {
            let (mut bytes, scene_text) = (Vec::new(), "");
            output::write(&self.picture, scene_text, Format::Png, &mut bytes)?;
            Ok(bytes)
        })
    }

    /// Writes the same file as the `kerr-render` command would.
    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        let advice = "a picture's name must end in .png, .jpg, .ppm, .exr, .fits or .svg; a Scene saves films";
        let format = Format::of(&path).ok_or_else(|| DeliveryError::refused(&path, advice))?;
        let order = Order {
            output: Some(path),
            layers: self.order.layers.filter(|_| format == Format::Exr),
            frames: Some(FrameList::of(NonZeroU32::new(self.frame.unwrap_or(1)))),
            ..self.order.clone()
        };
        work::run_without_progress(py, || {
            let target = Target::new(&self.animation, &self.animation.scene_at(0.0)?, &order)?;
            target.prepare()?;
            // The text that is embedded in the file: the scene, its files' checksums and the order's options.
            let mut provenance = self.animation.draft().provenance_from(&self.files);
            if let Some(frame) = self.frame {
                let exposure = (self.picture.exposure, self.picture.peak);
                provenance =
                    self.animation.frame_provenance(&provenance, frame, exposure, &self.files);
            }
            let stamp = order.stamp(&provenance, self.frame);
            output::save(
                &self.picture,
                &stamp,
                format,
                &target.destination(self.frame.unwrap_or(1))?,
            )?;
            Ok(())
        })
    }
}
