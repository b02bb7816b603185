//! What a scene looks like, apart from where its rays go.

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

/// How the sky looks.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// Its panorama.
    pub texture: SkyTexture,
    /// A factor on the panorama's light.
    pub brightness: f64,
    /// How it is turned, stars included.
    pub turn: Turn,
    /// Where stars belong on the panorama.
    pub frame: Frame,
}

/// Which stars there are.
#[derive(Clone, Debug, PartialEq)]
pub struct Stars {
    /// The stars that are listed.
    pub catalog: Catalog,
    /// Which of its columns are read.
    pub columns: Columns,
    /// How many seeded faint stars are added.
    pub faint: u32,
    /// Which those are.
    pub seed: u32,
    /// A factor on the light of all.
    pub brightness: f64,
}

/// All that shading depends on. It can change without a new trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// The sky.
    pub sky: Sky,
    /// The stars.
    pub stars: Stars,
    /// What glows around the hole.
    pub matter: Matter,
    /// Which effects of the shifts are shown.
    pub shifts: Shifts,
    /// How strongly, from 0 to 1.
    pub shift_strength: f64,
    /// The file of any LUT for its pictures, which is loaded with its textures.
    pub lut: Option<PathBuf>,
    /// The camera's azimuth φ.
    pub azimuth: Degrees,
    /// The time of the picture, in M.
    pub time: f64,
}

impl Look {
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

    pub(crate) fn shift_model(&self) -> ShiftModel {
        ShiftModel::new(self.shifts, self.shift_strength)
    }

    /// Takes a direction in a ray map to the panorama's frame.
    pub(crate) fn panorama_from_map(&self) -> Rotation3<f64> {
        self.sky.turn.rotation().inverse()
            * Rotation3::from_axis_angle(&Vector3::z_axis(), self.azimuth.radians())
    }

    /// The angle by which the sky turns from this look to another, if that is small. The matrices of two rotations that
    /// are θ apart differ by √8 sin(θ/2).
    pub(crate) fn sky_rotation_to(&self, other: &Self) -> f64 {
        (self.panorama_from_map().matrix() - other.panorama_from_map().matrix()).norm()
            / 2f64.sqrt()
    }

    /// The greatest relative change of any brightness, from this look to another.
    pub(crate) fn brightness_change_to(&self, other: &Self) -> f64 {
        let levels = |look: &Self| {
            Vec::from_iter(
                [look.sky.brightness, look.stars.brightness]
                    .into_iter()
                    .chain(look.matter.brightness_factors()),
            )
        };
        let pairs = levels(self).into_iter().zip(levels(other));
        pairs.map(|(a, b)| (a - b).abs() / a.max(b)).fold(0.0, f64::max)
    }
}
