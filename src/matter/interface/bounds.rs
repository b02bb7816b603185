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
        self.contains_lanes(r)
    }

    #[inline(always)]
    pub(crate) fn contains_lanes<V: crate::kernel::Number>(&self, r: V) -> V::Mask {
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
    pub(crate) max_thickness: f64,
    /// The thickness of the one that fills the ring, and has walls at its edges.
    pub(crate) disk_thickness: Option<f64>,
    /// The radii of those that fade out, and are so flat that they have images of their own.
    pub(crate) flat_extent: Option<Annulus>,
    /// Whether none has a pattern, so that their light is as smooth as it seems to be from a few rays.
    pub(crate) is_smooth: bool,
}

impl Volume {
    /// The thinnest layer that `f32` can place a piece of a ray in. It is far under a pixel.
    const MIN_THICKNESS: f64 = 1e-4;
    /// The thickest that has images of its own, as a disk has.
    const MAX_FLAT_THICKNESS: f64 = 0.2;

    pub(crate) fn disk_thickness(extent: Annulus, thickness: f64) -> Self {
        let thickness = thickness.max(Self::MIN_THICKNESS);
        Self {
            extent,
            thickness,
            max_thickness: thickness,
            disk_thickness: Some(thickness),
            flat_extent: None,
            is_smooth: false,
        }
    }

    pub(crate) fn fading(extent: Annulus, thickness: f64) -> Self {
        let flat_extent = (thickness < Self::MAX_FLAT_THICKNESS).then_some(extent);
        Self {
            extent,
            thickness,
            max_thickness: thickness,
            disk_thickness: None,
            flat_extent,
            is_smooth: false,
        }
    }

    pub(crate) fn smooth(self) -> Self {
        Self { is_smooth: true, ..self }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            extent: self.extent.union(other.extent),
            thickness: self.thickness.min(other.thickness),
            max_thickness: self.max_thickness.max(other.max_thickness),
            disk_thickness: self.disk_thickness.or(other.disk_thickness),
            flat_extent: self
                .flat_extent
                .into_iter()
                .chain(other.flat_extent)
                .reduce(Annulus::union),
            is_smooth: self.is_smooth && other.is_smooth,
        }
    }
}
