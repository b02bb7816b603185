//! Scenes: a [`Draft`] is TOML as it is written, and a [`Scene`] is what the rest of the program
//! takes. Every mistake is found here, before any long work.

mod animation;
mod camera_files;
mod check;
mod document;
mod keys;
mod provenance;
mod report;
mod settings;
mod view;

pub use animation::Animation;
pub(crate) use animation::frame_rate::ntsc_numerator;
pub use camera_files::MoveFormat;
pub use document::built_in::{BUILT_IN, BuiltIn};
pub use document::draft::Draft;
pub use keys::{Key, schema};
pub use provenance::same_meaning;
use report::Problem;
pub use report::{Position, Report, printable};
pub use settings::{ColorSpace, Compression, Mp4Codec, Output, ProRes};
pub use view::{Change, View};

use std::ops::Deref;

use crate::angle::Degrees;
pub use crate::beams::Sampling;
use crate::camera::Projection;
use crate::film::Film;
use crate::line::{Emission, LineProfile, Unseen};
use crate::look::Look;
use crate::matter::{Band, Model};
use crate::raster::Size;
use crate::trace::{Optics, Spheres};

/// A scene that is possible. It reads as its [`Parts`], which were checked together and cannot be changed one by
/// one: change the [`Draft`], or take another moment of the [`Animation`].
///
/// ```compile_fail
/// let mut scene = kerr_render::scene::Draft::open("gargantua").unwrap().check().unwrap();
/// scene.optics.disk = None;
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scene(Parts);

impl Deref for Scene {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

/// The settings of each stage of the pipeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// What is traced.
    pub optics: Optics,
    /// With how many rays.
    pub sampling: Sampling,
    /// How it is shaded.
    pub look: Look,
    /// How it is developed.
    pub film: Film,
    /// How its disk gives off an emission line.
    pub line: Emission,
    /// The one image that a telescope keeps, if it does not keep all.
    pub subring: Option<u32>,
    /// Which source on our sky it stands for.
    pub source: Source,
    /// How its videos and EXR files are encoded.
    pub output: Output,
}

/// A source on our sky, for a FITS header.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// Its name, in printable ASCII.
    pub name: Option<String>,
    /// Its ICRS right ascension.
    pub right_ascension: Degrees,
    /// Its ICRS declination.
    pub declination: Degrees,
}

impl Scene {
    /// The same scene in a picture of the same shape, with about this many pixels.
    pub(crate) fn with_pixel_count(&self, pixels: usize) -> Self {
        let aspect = self.optics.size.width as f64 / self.optics.size.height as f64;
        let [width, height] =
            [aspect, 1.0 / aspect].map(|ratio| (pixels as f64 * ratio).sqrt().ceil() as usize);
        self.with_size(Size { width, height })
    }

    /// The same with a change to its camera, its picture or its time, none of which its matter depends on.
    pub(crate) fn modified(&self, change: impl FnOnce(&mut Parts)) -> Self {
        let mut scene = self.clone();
        change(&mut scene.0);
        scene
    }

    pub(crate) fn with_size(&self, size: Size) -> Self {
        self.modified(|scene| scene.optics.size = size)
    }

    /// The same in a picture of another size, with few enough rays for one that is moving.
    pub fn rough(&self, size: Size) -> Self {
        self.modified(|scene| (scene.optics.size, scene.sampling) = (size, Sampling::Quick))
    }

    /// The same scene in another picture, through a wider or a narrower lens of the same kind.
    pub(crate) fn with_view(&self, size: Size, projection: Projection, sampling: Sampling) -> Self {
        self.modified(|scene| {
            (scene.optics.size, scene.sampling) = (size, sampling);
            scene.optics.camera.zoom(projection);
        })
    }

    /// Whether another scene has the same beams, and differs only in how they are shaded.
    pub(crate) fn shares_beams_with(&self, other: &Self) -> bool {
        self.optics == other.optics
            && self.sampling == other.sampling
            && self.look.matter.faded_edge() == other.look.matter.faded_edge()
    }

    /// The profile of its disk's emission line.
    pub fn line_profile(&self) -> Result<LineProfile, Unseen> {
        let Optics { camera, disk, .. } = self.optics;
        LineProfile::new(
            camera.hole(),
            disk.ok_or(Unseen::NoDisk)?,
            camera.placement().theta,
            self.line,
        )
    }

    /// Its objects as a [`Tracer`](crate::trace::Tracer) takes them, if it has any.
    pub fn spheres(&self) -> Option<Spheres> {
        let Look { matter, azimuth, time, .. } = &self.look;
        (!matter.objects.is_empty())
            .then(|| Spheres::new(&self.optics, &matter.objects, *azimuth, *time))
    }

    /// Whether its intensity is an [`PolarizedObserver`](crate::polarimetry::PolarizedObserver)'s, who knows of polarization and of subrings.
    /// That one cannot see what a matter with a color hides.
    pub(crate) fn uses_polarized_observer(&self) -> bool {
        let matter = &self.look.matter;
        let is_cloud =
            matter.plasma.as_ref().is_some_and(|plasma| matches!(plasma.model, Model::Gaussian(_)));
        self.telescope().is_some() && !matter.has_color() && (!is_cloud || self.subring.is_some())
    }

    /// For a distant camera on matter that has an intensity: its band, and the angle across a pixel on our sky.
    pub fn telescope(&self) -> Option<(Band, f64)> {
        let (Optics { camera, size, .. }, band) = (&self.optics, self.look.matter.band()?);
        camera.is_distant().then(|| (band, camera.pixel_width(*size) * band.angular_scale()))
    }
}
