//! The AOVs (arbitrary output variables) of a rendered picture, which users know as its "layers". This is only the
//! data: [`super::fates`](mod@super::fates) assembles it, and the EXR writer names its channels.

use super::picks::Picks;
use crate::raster::Raster;
use crate::shade::Passes;
use crate::trace::Fate;

/// A picture's AOVs: its light split by source (disk, sky, stars and objects), where each pixel's ray ended, and motion
/// vectors.
#[derive(Clone, Debug)]
pub struct Layers {
    /// The layers that were asked for. A raster that none of them needs is empty.
    pub picks: Picks,
    /// The exposed light before glare (bloom), split by source, with the mattes of the sky and of planets and stars.
    pub passes: Raster<Passes>,
    /// Where the ray through each pixel's center ended.
    pub fates: Raster<Fate>,
    /// Motion vectors: the velocity of what that ray shows, in pixels per frame, to the right and upward. They are 0
    /// unless a [`Movie`](crate::render::Movie) rendered the picture.
    pub motion: Raster<[f32; 2]>,
    /// The light travel time, in units of the hole's mass M, that all delays in `fates` omit so as to keep their
    /// precision. It is r + 2 ln r for a camera beyond r = 10⁵, and otherwise 0.
    pub shared_delay: f64,
}
