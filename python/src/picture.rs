//! A developed picture, as arrays and as files.

use std::num::NonZeroU32;
use std::path::PathBuf;

use kerr_render::output::{self, DeliveryError, Format, FrameList, Order, Target};
use kerr_render::render;
use kerr_render::scene::Animation;
use numpy::{Complex64, IntoPyArray, PyArray1, PyReadonlyArray2, PyReadwriteArray3};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{Result, refusal};
use crate::files::Files;
use crate::work::{self, Progress};

type Flat<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "kerr_render._native")]
pub struct Picture {
    pub picture: render::Picture,
    /// What it was made from.
    pub animation: Animation,
    pub files: Files,
    pub order: Order,
    pub frame: Option<u32>,
}

#[pymethods]
impl Picture {
    /// Its left, its top, its width and its height; and the width and the height of its frame.
    fn place(&self) -> [usize; 6] {
        let render::Picture { region, frame, .. } = self.picture;
        [region.left, region.top, region.size.width, region.size.height, frame.width, frame.height]
    }

    fn exposure(&self) -> f64 {
        self.picture.exposure
    }

    fn read_light(&self, py: Python, mut light: PyReadwriteArray3<f32>) -> Result<()> {
        let (pixels, _) = light.as_slice_mut().map_err(refusal)?.as_chunks_mut::<3>();
        work::briefly(py, || {
            let pairs = pixels.par_iter_mut().zip(self.picture.light.values());
            pairs.for_each(|(pixel, light)| pixel.copy_from_slice(&light.0[..3]));
            Ok(())
        })
    }

    fn srgb<'py>(&self, py: Python<'py>) -> Result<Flat<'py, u8>> {
        Ok(work::briefly(py, || Ok(self.picture.to_srgb(false)?))?.into_pyarray(py))
    }

    fn layers<'py>(&self, py: Python<'py>) -> Result<Vec<(String, Flat<'py, f32>)>> {
        let channels = work::briefly(py, || Ok(output::channels(&self.picture)?))?;
        Ok(channels
            .into_iter()
            .map(|(name, plane)| (name, plane.into_values().into_pyarray(py)))
            .collect())
    }

    /// I, and any Q, U and V.
    fn stokes<'py>(&self, py: Python<'py>) -> Vec<Flat<'py, f32>> {
        let planes = self.picture.radio.iter().flat_map(render::Radio::planes);
        planes.map(|plane| PyArray1::from_slice(py, plane.values())).collect()
    }

    /// The angle across a pixel in radians, the frequency, and any mass unit.
    fn telescope(&self) -> Option<(f64, f64, Option<f64>)> {
        self.picture
            .radio
            .as_ref()
            .map(|radio| (radio.pixel, radio.band.frequency, radio.mass_unit))
    }

    fn visibilities<'py>(
        &self,
        py: Python<'py>,
        parameter: usize,
        baselines: PyReadonlyArray2<f64>,
        progress: Progress,
    ) -> Result<Flat<'py, Complex64>> {
        let (baselines, _) = baselines.as_slice().map_err(refusal)?.as_chunks::<2>();
        let found: Option<Vec<_>> = work::run(py, &progress, |task| {
            let measure = |&baseline: &[f64; 2]| {
                task.advance(1.0 / baselines.len() as f64);
                (!task.is_stopped()).then(|| self.picture.visibility(parameter, baseline))?
            };
            Ok(baselines.par_iter().map(measure).collect())
        })?;
        Ok(found.unwrap_or_default().into_pyarray(py))
    }

    fn png(&self, py: Python) -> Result<Vec<u8>> {
        work::briefly(py, || {
            let mut bytes = Vec::new();
            output::write(&self.picture, "", Format::Png, &mut bytes)?;
            Ok(bytes)
        })
    }

    /// Writes the file that the program would.
    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        let advice = "a picture's name must end in .png, .jpg, .ppm, .exr, .fits or .svg; a Scene saves films";
        let format = Format::of(&path).ok_or_else(|| DeliveryError::refused(&path, advice))?;
        let order = Order {
            output: Some(path),
            layers: self.order.layers.filter(|_| format == Format::Exr),
            frames: Some(FrameList::of(NonZeroU32::new(self.frame.unwrap_or(1)))),
            ..self.order.clone()
        };
        work::briefly(py, || {
            let target = Target::new(&self.animation, &self.animation.scene_at(0.0)?, &order)?;
            target.prepare()?;
            let stamp =
                order.stamp(&self.animation.draft().provenance_from(&self.files), self.frame);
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
