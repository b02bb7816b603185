//! Scenes: from the TOML text of a scene file to the checked settings that the renderer takes.
//!
//! ```text
//! TOML text ──parse──▶ Draft ──check──▶ Scene
//!                        └──plan──▶ Animation ──scene_at(seconds)──▶ Scene
//! ```
//!
//! A [`Draft`] is the editable document, in which each key (a setting, such as `camera.r`) is known and each value is
//! in range. A [`Scene`] is one still whose values are also valid together. An [`Animation`] gives a `Scene` for each
//! time. An invalid value is found here, and is returned as a [`Report`], a diagnostic that quotes its line.
//!
//! | module | its job |
//! | --- | --- |
//! | `document` | parses and edits the TOML of a [`Draft`] |
//! | `settings` | declares each key, with its default, range and help text |
//! | `keys` | offers those declarations as data ([`Key`]) and as a JSON [`schema`] |
//! | `check` | validates the settings together, and builds the [`Scene`] |
//! | `animation` | keyframes, free fall and timing: the settings as a function of time |
//! | `camera_files` | reads and writes camera animation as `.chan` and glTF |
//! | `view` | the scene of an interactive [`View`], which a user steers |
//! | `provenance` | the text in a rendered file that says what it was made from |
//! | `report`, `spelling` | errors and warnings, with "did you mean" suggestions |

mod animation;
mod camera_files;
mod check;
mod document;
mod keys;
mod provenance;
mod report;
mod settings;
mod spelling;
mod view;

pub use animation::Animation;
pub(crate) use animation::ntsc_numerator;
pub use camera_files::MoveFormat;
pub use document::{BUILT_IN, BuiltIn, Draft};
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
use crate::matter::{Band, Model, Plasma};
use crate::raster::Size;
use crate::trace::{Optics, Spheres};

/// A checked scene at one time, ready to render.
///
/// It dereferences to its [`Parts`]. These were validated together, so they are read-only: to change one, edit the
/// [`Draft`] and check it again, or ask the [`Animation`] for another time.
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

/// The contents of a [`Scene`]: the settings of each stage of the pipeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// What the tracer needs: the black hole, the camera, the image size and the bounds of the matter.
    pub optics: Optics,
    /// How many rays are traced for each pixel.
    pub sampling: Sampling,
    /// What shading needs: the sky, the stars, the matter and the time.
    pub look: Look,
    /// How radiance becomes a displayed image: exposure, glare and tone mapping.
    pub film: Film,
    /// The emission model of [`Scene::line_profile`].
    pub line: Emission,
    /// The only lensed image that a telescope image (an intensity at one frequency) keeps: 0 is the direct image, and n
    /// the nth photon subring. `None` keeps all of them.
    pub subring: Option<u32>,
    /// The astronomical source that the scene represents.
    pub source: Source,
    /// How videos and EXR files are encoded.
    pub output: Output,
}

/// The name and sky position of an astronomical source, for a FITS header.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The source's name, in printable ASCII.
    pub name: Option<String>,
    /// The ICRS right ascension.
    pub right_ascension: Degrees,
    /// The ICRS declination.
    pub declination: Degrees,
}

impl Scene {
    /// A copy of the scene that is resized to about `pixels` pixels, with its aspect ratio kept.
    pub(crate) fn with_pixel_count(&self, pixels: usize) -> Self {
        let aspect = self.optics.size.width as f64 / self.optics.size.height as f64;
        let [width, height] =
            [aspect, 1.0 / aspect].map(|ratio| (pixels as f64 * ratio).sqrt().ceil() as usize);
        self.with_size(Size { width, height })
    }

    /// A copy of the scene with `change` applied, and not checked again. The change may only be to what the matter
    /// does not depend on, such as the camera, the image size or the time.
    pub(crate) fn modified(&self, change: impl FnOnce(&mut Parts)) -> Self {
        let mut scene = self.clone();
        change(&mut scene.0);
        scene
    }

    pub(crate) fn with_size(&self, size: Size) -> Self {
        self.modified(|scene| scene.optics.size = size)
    }

    /// A copy of the scene at preview quality ([`Sampling::Quick`]) and at another size, for an interactive view that
    /// is in motion.
    pub fn rough(&self, size: Size) -> Self {
        self.modified(|scene| (scene.optics.size, scene.sampling) = (size, Sampling::Quick))
    }

    /// A copy of the scene with another size, sampling and field of view. `projection` must be of the same kind as the
    /// camera's.
    pub(crate) fn with_view(&self, size: Size, projection: Projection, sampling: Sampling) -> Self {
        self.modified(|scene| {
            (scene.optics.size, scene.sampling) = (size, sampling);
            scene.optics.camera.zoom(projection);
        })
    }

    /// Whether `other` has the same beams (rays with their footprints) and differs only in shading, so that the beams
    /// traced for one scene can be reused for the other.
    pub(crate) fn shares_beams_with(&self, other: &Self) -> bool {
        // The width over which a disk's edge fades, as a fraction of its radius, decides whether that edge is
        // supersampled.
        self.optics == other.optics
            && self.sampling == other.sampling
            && self.look.matter.faded_edge() == other.look.matter.faded_edge()
    }

    /// Whether the two scenes surely have the same image of intensity, though their times or azimuths may differ.
    pub(crate) fn has_intensity_of(&self, other: &Self) -> bool {
        let (look, matter) = (&self.look, &self.look.matter);
        // Matter with a color may move, and hide some of the intensity.
        let is_steady = !matter.has_color() && !matter.is_time_dependent();
        let is_axisymmetric =
            is_steady && matter.plasma.as_ref().is_none_or(Plasma::is_axisymmetric);
        (self.optics, self.sampling, self.subring) == (other.optics, other.sampling, other.subring)
            && *matter == other.look.matter
            && (is_steady || look.time == other.look.time)
            && (is_axisymmetric || look.azimuth == other.look.azimuth)
    }

    /// The profile of the disk's emission line, as a distant observer at the camera's inclination sees it. The error
    /// says why no line is seen.
    pub fn line_profile(&self) -> Result<LineProfile, Unseen> {
        let Optics { camera, disk, .. } = self.optics;
        LineProfile::new(
            camera.hole(),
            disk.ok_or(Unseen::NoDisk)?,
            camera.placement().theta,
            self.line,
        )
    }

    /// The objects (planets and nearby stars) as the spheres that a [`Tracer`](crate::trace::Tracer) intersects. `None`
    /// if there are no objects.
    pub fn spheres(&self) -> Option<Spheres> {
        let Look { matter, azimuth, time, .. } = &self.look;
        (!matter.objects.is_empty())
            .then(|| Spheres::new(&self.optics, &matter.objects, *azimuth, *time))
    }

    /// Whether a telescope image's intensity is computed by a
    /// [`PolarizedObserver`](crate::polarimetry::PolarizedObserver), which handles polarization and subrings, and not
    /// by the ordinary beams.
    ///
    /// That observer cannot be used beside matter that has an RGB color, since it does not see what such matter hides.
    /// The unpolarized Gaussian plasma needs it only for a subring.
    pub(crate) fn uses_polarized_observer(&self) -> bool {
        let matter = &self.look.matter;
        let is_gaussian =
            matter.plasma.as_ref().is_some_and(|plasma| matches!(plasma.model, Model::Gaussian(_)));
        self.telescope().is_some()
            && !matter.has_color()
            && (!is_gaussian || self.subring.is_some())
    }

    /// The observing band (the frequency, with the hole's mass and distance), and the angular width of a pixel on the
    /// observer's sky in radians. `None` unless the camera is distant (at infinity) and some matter emits a physical
    /// intensity (a plasma, or a disk with an accretion rate).
    pub fn telescope(&self) -> Option<(Band, f64)> {
        let (Optics { camera, size, .. }, band) = (&self.optics, self.look.matter.band()?);
        camera.is_distant().then(|| (band, camera.pixel_width(*size) * band.angular_scale()))
    }
}
