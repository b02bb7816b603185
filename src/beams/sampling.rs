//! The sampling strategy of a picture: adaptive supersampling, or a fixed number of rays in each pixel.

/// How many rays a pixel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// Adaptive supersampling: few rays where the picture is smooth, and as many as edges and the photon ring need.
    Auto,
    /// Adaptive like `Auto`, but with few rays on edges and less detail in volumes: for a preview that is moving.
    Quick,
    /// Exactly this many rays in each pixel, on as many shifted grids.
    Fixed(u32),
}

impl Sampling {
    /// How many passes render a tile (a rectangle of the picture). Each is a grid of one ray per pixel, at its own
    /// subpixel offset.
    pub(crate) fn pass_count(self) -> u32 {
        if let Self::Fixed(count) = self { count } else { 1 }
    }

    /// The width, in pixels, of the finest detail that a volume shows. Finer detail would take more steps of ray
    /// marching, and the pixel filter would hide most of it.
    pub(crate) fn volume_detail_width(self) -> f64 {
        match self {
            Self::Auto => 1.0,
            Self::Quick => 1.5,
            Self::Fixed(count) => f64::from(count).powf(-0.25).max(0.7),
        }
    }

    pub(crate) fn is_adaptive(self) -> bool {
        !matches!(self, Self::Fixed(_))
    }
}
