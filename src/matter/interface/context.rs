//! What matter is told about a frame of animation, when it builds its surface shaders and media for that frame.

use std::sync::Arc;

use super::ray_cone::RayCone;
use crate::angle::Degrees;
use crate::kerr::BlackHole;
use crate::matter::ScaledSnapshot;
use crate::spectrum::ShiftModel;
use crate::texture::Texture;

/// From where and when matter is seen. Polarized rendering needs no more than this.
///
/// Rays are traced as if the camera were at φ = 0 at time 0, so matter adds `azimuth` and `time` to what rays report.
/// M, the hole's mass, is the unit of length and of time.
pub struct ViewContext {
    pub hole: BlackHole,
    /// The camera's azimuth φ.
    pub azimuth: Degrees,
    /// The frame's time, in M.
    pub time: f64,
    /// A factor on the number of ray-marching steps in any plasma but the Gaussian cloud. It is 1 by default.
    pub step_refinement: f64,
    /// The loaded snapshot of a plasma simulation (GRMHD) with the mass unit that scales its density, if the scene has
    /// one.
    pub snapshot: Option<ScaledSnapshot>,
}

/// What matter needs to shade one frame: the view, the pixels' footprints, the shutter and the loaded textures.
pub struct ShadingContext {
    pub view: ViewContext,
    /// An estimate of a pixel's width along a ray, for the level of detail in media.
    pub ray_cone: RayCone,
    /// Which effects of the Doppler and gravitational shifts are shown, and how strongly.
    pub shift_model: ShiftModel,
    /// The changes of the camera's azimuth, in radians, and of the time, in M, over the shutter interval.
    /// It is `None` without motion blur.
    pub shutter_motion: Option<[f64; 2]>,
    /// The textures that [`Matter::textures`](crate::matter::Matter::textures) lists, each with its scene key.
    pub textures: Vec<(&'static str, Arc<Texture>)>,
}

impl ShadingContext {
    /// The loaded texture that a scene key names: a setting's path in the scene file, such as `disk.texture`.
    pub fn texture(&self, key: &str) -> Option<&Arc<Texture>> {
        self.textures.iter().find_map(|(name, texture)| (*name == key).then_some(texture))
    }
}
