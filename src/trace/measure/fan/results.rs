//! What the rays of a [`Fan`](super::Fan) found: their passages through the equatorial plane, and their ends on the
//! celestial sphere.
//!
//! The *origin* of a fan is the observer or source that all its rays share. `record!` declares a struct whose numbers
//! are `f64`s for callers, and SIMD lanes inside a [compute kernel](crate::kernel). `host_get` reads one for a caller.

use super::two_float::TwoFloatBuffer;
use crate::kernel::{Vector, record};

record! {
    /// A crossing of the equatorial plane by a ray of a fan. The gas there is taken to be on a circular orbit, or to
    /// plunge from the ISCO.
    pub struct Passage<V> {
        /// The Boyer–Lindquist radius.
        r: V,
        /// The Boyer–Lindquist azimuth, in degrees from 0 to 360.
        phi: V,
        /// The frequency ratio g between the gas and the fan's origin: received over emitted.
        shift: V,
        /// The light's travel time in Boyer–Lindquist time, less r + 2 ln r if the fan's origin is beyond r = 10⁵.
        delay: V,
        /// The cosine of the angle between the light and the plane's normal, in the frame of the gas.
        cos: V,
        /// The electric vector position angle on a distant sky, in degrees from north through east, of light whose
        /// electric vector lay in the plane.
        evpa: V,
        /// The real and the imaginary part of the Walker–Penrose constant of light that is polarized in the plane.
        walker_penrose: [V; 2],
    }
}

impl Passage<usize> {
    /// The column in which each field is stored: the `number` to give to [`FanRays::read_passages`].
    pub const COLUMNS: Self =
        Self { r: 0, phi: 1, shift: 2, delay: 3, cos: 4, evpa: 5, walker_penrose: [6, 7] };
}

record! {
    /// Where a ray of a fan meets the celestial sphere. [`FanRays::read_endings`] describes the numbers.
    pub struct FanSkyEnd<V> {
        shift: V,
        delay: V,
        direction: Vector<V>,
    }
}

/// The results of [`Fan::trace`](super::Fan::trace).
pub struct FanRays {
    pub(super) ray_count: usize,
    /// How many passages are stored for each ray, at most.
    pub(super) max_passages: usize,
    /// Indexed by `order * ray_count + ray`. Each number is held as the sum of two `f32`s. An absent passage has r = 0.
    pub(super) passages: TwoFloatBuffer<Passage>,
    /// One for each ray. Absent for a ray that ends on the horizon.
    pub(super) sky_ends: TwoFloatBuffer<FanSkyEnd>,
}

impl FanRays {
    /// Storage for rays that have not been traced yet.
    pub(super) fn new(ray_count: usize, max_passages: usize) -> Self {
        Self {
            ray_count,
            max_passages,
            passages: TwoFloatBuffer::new(ray_count * max_passages),
            sky_ends: TwoFloatBuffer::new(ray_count),
        }
    }

    /// One passage of one ray, if the ray has it. `order` counts from 0 at the fan's origin.
    pub fn passage(&self, ray: usize, order: usize) -> Option<Passage> {
        let passage = (ray < self.ray_count && order < self.max_passages)
            .then(|| self.passages.host_get(order * self.ray_count + ray));
        passage.filter(|passage| passage.r > 0.0)
    }

    /// Fills `values` with one number of each ray's passage of some `order`, or NaN for a ray that has none. `number`
    /// is one of [`Passage::COLUMNS`].
    pub fn read_passages(&self, order: usize, number: usize, values: &mut [f64]) {
        let first_index = order * self.ray_count;
        self.passages.read_column(number, first_index, values);
    }

    /// Fills `values` with one number of each ray's end on the celestial sphere, or NaN for a ray that ends on the
    /// horizon.
    ///
    /// | `number` | value |
    /// | --- | --- |
    /// | 0 | the frequency ratio g, received over emitted |
    /// | 1 | the light's travel time, less r + 2 ln r for each end of the ray that is distant |
    /// | 2, 3, 4 | the x, y and z of the unit direction |
    pub fn read_endings(&self, number: usize, values: &mut [f64]) {
        let first_index = 0;
        self.sky_ends.read_column(number, first_index, values);
    }
}
