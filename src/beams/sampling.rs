//! How many rays a pixel gets.

/// How many rays a pixel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// As few as a smooth part of the picture needs, and as many as edges and the photon ring do.
    Auto,
    /// As `Auto`, but with few rays on edges and less detail in clouds: for a picture that is moving.
    Quick,
    /// Exactly this many.
    Fixed(u32),
}

impl Sampling {
    /// How many tiles of beams add up to one tile of pixels.
    pub(crate) fn pass_count(self) -> u32 {
        if let Self::Fixed(count) = self { count } else { 1 }
    }

    /// The width in pixels of the detail that a volume shows. Finer detail takes more steps along each ray, and the
    /// tent would hide most of it.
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
