//! Rays that are waiting to be traced.

use std::ops::Range;

use crate::kernel::{Bundle, Number, SoaBuffer, Vector, inlined, record};
use crate::raster::Pixel;

/// The steps to a pixel in the coarse part of a place.
const COARSE_STEPS_PER_PIXEL: f64 = 4096.0;

record! {
    /// A place in a picture, in pixels from some origin. One `f32` could not tell the rays around a far hole
    /// apart, so it is the sum of two.
    pub struct ImagePoint<V> {
        coarse: Vector<V, 2>,
        fine: Vector<V, 2>,
    }
}

impl<V: Number> ImagePoint<V> {
    #[inline(always)]
    pub fn from_coarse(pixels: Vector<V, 2>) -> Self {
        Self { coarse: pixels, fine: Vector::filled(pixels[0].zero()) }
    }

    /// The place that is a step from it. It keeps its digits while it is within 4096 pixels of the origin.
    #[inline(always)]
    pub fn offset_by(self, step: Vector<V, 2>) -> Self {
        let fine = self.fine + step;
        let carried = fine.map_each(inlined!(
            |fine: V| (fine * COARSE_STEPS_PER_PIXEL).round() * (1.0 / COARSE_STEPS_PER_PIXEL)
        ));
        Self { coarse: self.coarse + carried, fine: fine - carried }
    }

    #[inline(always)]
    pub fn to_f32(self) -> Vector<V, 2> {
        self.coarse + self.fine
    }

    /// The same with all its digits, on lanes that can hold them.
    #[inline(always)]
    pub fn to_full_precision<W: Number<Single = V>>(self) -> Vector<W, 2> {
        let sum = inlined!(|axis: usize| W::widen(self.coarse[axis]) + W::widen(self.fine[axis]));
        Vector([sum(0), sum(1)])
    }
}

record! {
    pub struct RayRequest<V> {
        point: ImagePoint<V>,
        /// Where in the map the ray goes.
        slot: V,
    }
}

/// A queue of rays.
#[derive(Default)]
pub struct RayRequests {
    /// The place in the picture that theirs are counted from.
    pub origin: Pixel,
    pub queue: SoaBuffer<RayRequest>,
}

impl RayRequests {
    pub fn new(origin: Pixel) -> Self {
        Self { origin, queue: SoaBuffer::default() }
    }

    /// The rays through some places, for the first slots of a map.
    pub fn from_pixels(pixels: &[Pixel], origin: Pixel) -> Self {
        let queue = SoaBuffer::from_slice_with(
            pixels,
            inlined!(|slot: usize, pixel: &Pixel| {
                let whole = Vector(*pixel) - Vector(origin);
                let coarse = whole.map_each(|part| (part as f32).into());
                RayRequest {
                    point: ImagePoint { coarse, fine: whole - coarse },
                    slot: (slot as i32).into(),
                }
            }),
        );
        Self { origin, queue }
    }

    /// A copy that the host can read, of a queue that is on the GPU.
    pub fn to_host(&self) -> Self {
        Self { origin: self.origin, queue: self.queue.to_host() }
    }

    /// Some of them, for the first slots of a map.
    pub fn renumbered(&self, some: Range<usize>) -> Self {
        let mut queue = SoaBuffer::new(some.len());
        for (slot, index) in some.enumerate() {
            queue.host_set(slot, RayRequest { slot: slot as f64, ..self.queue.host_get(index) });
        }
        Self { origin: self.origin, queue }
    }

    /// The view (forward, right, up) through a place.
    #[inline(always)]
    pub fn view<V: Number>(
        &self,
        optics: &crate::trace::Optics,
        place: ImagePoint<V::Single>,
    ) -> [V; 3] {
        let center = optics.size.center();
        let offset = inlined!(|axis: usize| {
            V::widen(place.coarse[axis])
                + (self.origin[axis] - center[axis])
                + V::widen(place.fine[axis])
        });
        let [across, upward] = optics.size.screen_from_offset([offset(0), offset(1)]);
        optics.camera.view(across, upward)
    }
}
