//! Bounds on where matter is. They are all that is known of its shape to the tracer, and to the antialiasing, which
//! looks for edges between neighboring rays.

/// A range of Boyer–Lindquist radii, in units of the hole's mass M: an annulus of the equatorial plane, or the radial
/// extent of a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Annulus {
    /// The inner radius, which is outside the horizon.
    pub inner: f64,
    /// The outer radius.
    pub outer: f64,
}

impl Annulus {
    /// Whether a radius is in the annulus, edges included.
    pub fn contains(&self, r: f64) -> bool {
        self.contains_lanes(r)
    }

    /// [`Self::contains`] for each SIMD lane.
    #[inline(always)]
    pub(crate) fn contains_lanes<V: crate::kernel::Number>(&self, r: V) -> V::Mask {
        r.splat(self.inner).le(r) & r.le(r.splat(self.outer))
    }

    pub(crate) fn width(&self) -> f64 {
        self.outer - self.inner
    }

    /// The smallest annulus that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self { inner: self.inner.min(other.inner), outer: self.outer.max(other.outer) }
    }
}

/// A bound on one or more participating media.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    /// The radii between which the media lie.
    pub extent: Annulus,
    /// The least thickness of any medium, as the standard deviation of its density in cosθ. It is infinite if none is
    /// flattened.
    pub thickness: f64,
    /// The greatest thickness of any medium.
    pub(crate) max_thickness: f64,
    /// The thickness of the thick disk, if there is one. That fills its annulus and ends in a wall at each edge.
    pub(crate) disk_thickness: Option<f64>,
    /// The radii of the media that fade out with no walls, but are so flat that they have distinct lensed images.
    pub(crate) flat_extent: Option<Annulus>,
    /// Whether no medium has fine structure, so that their radiance may be interpolated between a few rays.
    pub(crate) is_smooth: bool,
}

impl Volume {
    /// The least thickness within which `f32` can place a ray-marching step. It is far under a pixel.
    const MIN_THICKNESS: f64 = 1e-4;
    /// The greatest thickness at which a medium has distinct lensed images, as a disk does.
    const MAX_FLAT_THICKNESS: f64 = 0.2;

    /// The bound on a disk that has a thickness.
    pub(crate) fn thick_disk(extent: Annulus, thickness: f64) -> Self {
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

    /// The bound on a medium that fades out in every direction.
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

    /// Marks the media as having no fine structure.
    pub(crate) fn smooth(self) -> Self {
        Self { is_smooth: true, ..self }
    }

    /// A bound on both.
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
