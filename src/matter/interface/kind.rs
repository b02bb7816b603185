//! The traits that the settings of each kind of matter implement: the disk, the jets and the plasma.

use super::bounds::{Annulus, Volume};
use super::context::ShadingContext;
use super::medium::Medium;
use super::surface::SurfaceShader;
use crate::kerr::BlackHole;
use crate::matter::Band;
use crate::texture::TextureSource;

/// What a kind of matter declares to the rest of the renderer. Each default says that it lacks the feature.
pub(crate) trait MatterKind {
    /// The range of radii in the equatorial plane that the matter covers, if it has edges there.
    fn annulus(&self) -> Option<Annulus> {
        None
    }

    /// The width of the zone at each edge of the annulus in which the matter has faded to nothing, as a fraction of
    /// the edge's radius. A faded edge is no discontinuity and needs no supersampling. 0 means a sharp edge.
    fn faded_edge(&self) -> f64 {
        0.0
    }

    /// The bound on the matter's [medium](HasMedium::medium).
    fn volume(&self, _hole: BlackHole) -> Option<Volume> {
        None
    }

    /// Whether the matter's appearance depends on the time of emission, so that rays must track their travel time.
    fn is_time_dependent(&self) -> bool {
        false
    }

    /// Whether the matter shows a texture that is stretched to fit its annulus.
    fn is_textured(&self) -> bool {
        false
    }

    /// A texture that must be loaded: the scene file's key that names it, such as `disk.texture`, and the file or
    /// built-in image.
    fn texture(&self) -> Option<(&'static str, TextureSource)> {
        None
    }

    /// A telescope's frequency and the hole's mass and distance, if the matter emits a physical intensity and not an
    /// RGB color.
    fn band(&self) -> Option<Band> {
        None
    }

    /// Numbers to which the matter's brightness is roughly proportional. Motion blur divides the shutter interval
    /// more finely where they change.
    fn brightness_factors(&self) -> Vec<f64>;

    /// The shader for hits on the annulus, if the matter is a surface.
    fn surface(&self, _context: &ShadingContext) -> Option<Box<dyn SurfaceShader>> {
        None
    }
}

/// A kind of matter that can be a participating medium. SIMD and GPU compute kernels cannot call through a pointer, so
/// the medium's type is named here.
pub(crate) trait HasMedium {
    type Medium: Medium;

    /// The medium for one frame of animation, or `None` if these settings give none, as for a disk with no thickness.
    fn medium(&self, context: &ShadingContext) -> Option<Self::Medium>;
}
