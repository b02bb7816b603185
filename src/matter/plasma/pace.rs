//! How long the pieces of a ray are in a plasma.

use crate::geodesic::Piece;
use crate::lanes::{Number, Vector};

/// The pieces to a unit of optical depth.
pub const PER_DEPTH: f64 = 3.0;

/// The pieces to a unit of ln r, of the logarithm of the height over the horizon, and of the angle about the hole.
pub struct Pacing {
    pub per_ln_r: f64,
    pub per_ln_gap: f64,
    pub per_radian: f64,
    /// The path ends this near the horizon. A gap is in parts of r.
    pub least_gap: f64,
}

impl Pacing {
    /// How many pieces a unit of Mino time needs for the ray's course.
    #[inline(always)]
    pub fn rate<V: Number>(&self, piece: &Piece<V>, r: V, gap: V) -> V {
        let radial = r * self.per_ln_r + gap.at_least(self.least_gap).recip() * self.per_ln_gap;
        Vector([piece.du * radial, piece.frequency * self.per_radian]).length()
    }

    #[inline(always)]
    pub fn has_sunk<V: Number>(&self, piece: &Piece<V>, gap: V) -> V::Mask {
        gap.below(self.least_gap) & piece.du.above(0.0)
    }

    /// The length of the next piece, given their `rate`. A ray that has sunk, or that has left the `outermost` radius
    /// behind, meets no more plasma and goes on a radian at a time.
    #[inline(always)]
    pub fn pace<V: Number>(&self, piece: &Piece<V>, [rate, gap]: [V; 2], outermost: f64) -> V {
        let has_left = piece.u.below(1.0 / outermost) & piece.du.below(0.0);
        V::select(self.has_sunk(piece, gap) | has_left, piece.frequency, rate).recip()
    }
}
