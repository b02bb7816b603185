//! Where matter is: all that the tracer and the beams need to know of it.

/// A part of the equatorial plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Annulus {
    /// The inner radius, which is outside the horizon.
    pub inner: f64,
    /// The outer radius.
    pub outer: f64,
}

impl Annulus {
    /// Whether a radius is on it.
    pub fn contains(&self, r: f64) -> bool {
        self.holds(r)
    }

    #[inline(always)]
    pub(crate) fn holds<V: crate::lanes::Number>(&self, r: V) -> V::Mask {
        r.splat(self.inner).le(r) & r.le(r.splat(self.outer))
    }

    pub(crate) fn width(&self) -> f64 {
        self.outer - self.inner
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { inner: self.inner.min(other.inner), outer: self.outer.max(other.outer) }
    }
}

/// A bound on one or more glowing volumes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    /// The radii between which they lie.
    pub extent: Annulus,
    /// The least standard deviation of a density in cosθ, which is infinite if all are round.
    pub thickness: f64,
    /// The greatest.
    pub(crate) tallest: f64,
    /// The thickness of the one that fills the ring, and has walls at its edges.
    pub(crate) walled: Option<f64>,
    /// The radii of those that fade out, and are so flat that they have images of their own.
    pub(crate) haze: Option<Annulus>,
    /// Whether none has a pattern, so that their light is as smooth as it seems to be from a few rays.
    pub(crate) is_plain: bool,
}

impl Volume {
    /// The thinnest layer that `f32` can place a piece of a ray in. It is far under a pixel.
    const THINNEST: f64 = 1e-4;
    /// The thickest that has images of its own, as a disk has.
    const FLAT: f64 = 0.2;

    pub(crate) fn walled(extent: Annulus, thickness: f64) -> Self {
        let thickness = thickness.max(Self::THINNEST);
        Self {
            extent,
            thickness,
            tallest: thickness,
            walled: Some(thickness),
            haze: None,
            is_plain: false,
        }
    }

    pub(crate) fn fading(extent: Annulus, thickness: f64) -> Self {
        let haze = (thickness < Self::FLAT).then_some(extent);
        Self { extent, thickness, tallest: thickness, walled: None, haze, is_plain: false }
    }

    pub(crate) fn plain(self) -> Self {
        Self { is_plain: true, ..self }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            extent: self.extent.union(other.extent),
            thickness: self.thickness.min(other.thickness),
            tallest: self.tallest.max(other.tallest),
            walled: self.walled.or(other.walled),
            haze: self.haze.into_iter().chain(other.haze).reduce(Annulus::union),
            is_plain: self.is_plain && other.is_plain,
        }
    }
}
