//! The layers of a picture.

use super::picks::Picks;
use crate::raster::Raster;
use crate::shade::Passes;
use crate::trace::Fate;

/// A picture taken apart.
#[derive(Clone, Debug)]
pub struct Layers {
    /// Which were asked for. A raster that none of those needs is empty.
    pub picks: Picks,
    /// Its light before the glare, by where it came from.
    pub passes: Raster<Passes>,
    /// The fate of the ray through each pixel's center.
    pub fates: Raster<Fate>,
    /// The pixels by which what that ray shows moves in a frame, to the right and upward. They are 0 unless the picture is a
    /// [`Movie`](crate::render::Movie)'s.
    pub motion: Raster<[f32; 2]>,
    /// The travel time that all their delays leave out: 0, or r + 2 ln r for a camera beyond r = 10⁵.
    pub shared_delay: f64,
}
