//! The *look* of a scene: the settings that shading depends on, as opposed to the [`Optics`], which decide where rays
//! go.
//!
//! Rays are traced from φ = 0 at time 0, so the camera's azimuth and the animation frame's time belong to the look.
//! Times are in units of the hole's mass M.

use std::path::PathBuf;

use nalgebra::{Rotation3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::angle::{Degrees, Turn};
use crate::matter::{Matter, ScaledSnapshot, ViewContext};
use crate::spectrum::{ShiftModel, Shifts};
use crate::stars::Frame;
use crate::stars::catalog::Columns;
use crate::trace::Optics;

/// A panorama for the sky.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SkyTexture {
    /// The Milky Way, from NASA's Deep Star Maps.
    MilkyWay,
    /// Colored checks of 10°, a test pattern.
    Grid,
    /// Stars on deep purple and blue clouds.
    Nebula,
    /// Black.
    None,
    /// An image file.
    #[serde(untagged)]
    File(PathBuf),
}

impl SkyTexture {
    /// Whether the panorama is known to have no sharp detail, so that a less anisotropic filter will do.
    pub(crate) fn is_soft(&self) -> bool {
        *self == Self::MilkyWay
    }

    /// The [`Sky::brightness`] of a scene that gives none.
    pub(crate) fn default_brightness(&self) -> f64 {
        if *self == Self::MilkyWay { 0.125 } else { 1.0 }
    }
}

/// A list of stars.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Catalog {
    /// The 9,095 stars of the Bright Star Catalogue.
    Bright,
    /// No stars.
    None,
    /// A CSV file.
    #[serde(untagged)]
    File(PathBuf),
}

/// The settings of the celestial sphere.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// The equirectangular panorama.
    pub texture: SkyTexture,
    /// A factor on the panorama's radiance.
    pub brightness: f64,
    /// The rotation of the whole sky, stars included.
    pub turn: Turn,
    /// The celestial coordinate frame of the panorama, in which stars are placed on it.
    pub frame: Frame,
}

/// The settings of the point stars.
#[derive(Clone, Debug, PartialEq)]
pub struct Stars {
    /// The catalog of stars.
    pub catalog: Catalog,
    /// Which columns of a CSV catalog are read.
    pub columns: Columns,
    /// How many random faint stars are added.
    pub faint: u32,
    /// The seed of the faint stars.
    pub seed: u32,
    /// A factor on the flux of all stars.
    pub brightness: f64,
}

/// The settings that shading depends on. They can change without a new trace, unless the scene has a volume (a
/// participating medium), whose radiance is gathered as rays are traced.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// The panorama behind everything.
    pub sky: Sky,
    /// The point stars.
    pub stars: Stars,
    /// What emits and absorbs light around the hole.
    pub matter: Matter,
    /// Which effects of the Doppler and gravitational frequency shifts are shown.
    pub shifts: Shifts,
    /// How strongly the shifts are shown, from 0 to 1.
    pub shift_strength: f64,
    /// The file of a color lookup table for the finished image. It is here so that it is loaded with the textures.
    pub lut: Option<PathBuf>,
    /// The camera's azimuth φ.
    pub azimuth: Degrees,
    /// The frame's time, in M.
    pub time: f64,
}

impl Look {
    /// What matter is told about the view, given the loaded snapshot of a plasma simulation if there is one.
    /// `step_refinement` is a factor on the number of ray-marching steps.
    pub(crate) fn view_context(
        &self,
        optics: &Optics,
        snapshot: Option<ScaledSnapshot>,
    ) -> ViewContext {
        ViewContext {
            hole: optics.camera.hole(),
            azimuth: self.azimuth,
            time: self.time,
            step_refinement: optics.step_refinement(),
            snapshot,
        }
    }

    /// The look that the light meter reads. It has none of the scene's changes of brightness, so that the exposure does
    /// not undo them. The exception is a sky that is dimmed behind matter, which then leaves the exposure to the matter.
    pub(crate) fn as_metered(&self) -> Self {
        let mut metered = Self { matter: self.matter.as_metered(), ..self.clone() };
        let has_matter = metered.matter.has_color();
        let neutral =
            |given: f64, default: f64| if has_matter { given.min(default) } else { default };
        metered.sky.brightness =
            neutral(self.sky.brightness, self.sky.texture.default_brightness());
        metered.stars.brightness = neutral(self.stars.brightness, 1.0);
        metered
    }

    /// Which effects of the frequency shifts are shown, and how strongly.
    pub(crate) fn shift_model(&self) -> ShiftModel {
        ShiftModel::new(self.shifts, self.shift_strength)
    }

    /// The rotation to the panorama's axes from a direction in a ray map: the stored ends of rays traced from φ = 0.
    pub(crate) fn panorama_from_map(&self) -> Rotation3<f64> {
        self.sky.turn.rotation().inverse()
            * Rotation3::from_axis_angle(&Vector3::z_axis(), self.azimuth.radians())
    }

    /// The angle in radians by which the sky turns from this look to another, if that angle is small. The matrices of
    /// two rotations that are θ apart differ by √8 sin(θ/2) in the Frobenius norm.
    pub(crate) fn sky_rotation_to(&self, other: &Self) -> f64 {
        (self.panorama_from_map().matrix() - other.panorama_from_map().matrix()).norm()
            / 2f64.sqrt()
    }

    /// The greatest relative change of any number that a brightness is roughly proportional to, from this look to
    /// another.
    pub(crate) fn brightness_change_to(&self, other: &Self) -> f64 {
        let factors = |look: &Self| {
            Vec::from_iter(
                [look.sky.brightness, look.stars.brightness]
                    .into_iter()
                    .chain(look.matter.brightness_factors()),
            )
        };
        let pairs = factors(self).into_iter().zip(factors(other));
        pairs.map(|(a, b)| (a - b).abs() / a.max(b)).fold(0.0, f64::max)
    }
}
