//! The input of a tracer: a work queue of rays to trace, each with a point in the picture and a *slot*, the index of
//! its result in the ray map (the buffers of results). A `Pixel` is a continuous `[column, row]`.
//!
//! `V` has one request per SIMD lane (see [`crate::kernel`]). Its `Single` is the same lanes in `f32`. `inlined!`
//! forces a closure inline.

use std::ops::Range;

use crate::kernel::{Bundle as _, Number, SoaBuffer, Vector, inlined, record};
use crate::raster::Pixel;
use crate::trace::Optics;

/// [`ImagePoint::offset_by`] moves the coarse part in whole steps, this many to a pixel, so that its sums are exact.
const COARSE_STEPS_PER_PIXEL: f64 = 4096.0;

record! {
    /// A point in a picture, in pixels right and down from some origin. One `f32` could not tell the rays around a far
    /// hole apart, so each coordinate is the sum of a coarse and a fine one.
    pub struct ImagePoint<V> {
        coarse: Vector<V, 2>,
        fine: Vector<V, 2>,
    }
}

impl<V: Number> ImagePoint<V> {
    /// A point whose coordinates one `f32` each can hold.
    #[inline(always)]
    pub fn from_coarse(pixels: Vector<V, 2>) -> Self {
        Self { coarse: pixels, fine: Vector::filled(pixels[0].zero()) }
    }

    /// This point, moved by `step` pixels. It keeps its precision while it is within 4096 pixels of the origin.
    #[inline(always)]
    pub fn offset_by(self, step: Vector<V, 2>) -> Self {
        let fine = self.fine + step;
        let carry = fine.map_each(inlined!(
            |fine: V| (fine * COARSE_STEPS_PER_PIXEL).round() * (1.0 / COARSE_STEPS_PER_PIXEL)
        ));
        Self { coarse: self.coarse + carry, fine: fine - carry }
    }

    /// The coordinates, rounded to the precision of one `f32`.
    #[inline(always)]
    pub fn to_f32(self) -> Vector<V, 2> {
        self.coarse + self.fine
    }

    /// The coordinates on wider lanes, which keep the precision of both parts if they are `f64`.
    #[inline(always)]
    pub fn to_full_precision<W: Number<Single = V>>(self) -> Vector<W, 2> {
        let sum = inlined!(|axis: usize| W::widen(self.coarse[axis]) + W::widen(self.fine[axis]));
        Vector([sum(0), sum(1)])
    }
}

record! {
    /// One ray to trace.
    pub struct RayRequest<V> {
        point: ImagePoint<V>,
        /// The index in the ray map at which the result is stored.
        slot: V,
    }
}

/// A work queue of rays to trace.
#[derive(Default)]
pub struct RayRequests {
    /// The point in the picture from which the requests' points are measured.
    pub origin: Pixel,
    pub queue: SoaBuffer<RayRequest>,
}

impl RayRequests {
    pub fn new(origin: Pixel) -> Self {
        Self { origin, queue: SoaBuffer::default() }
    }

    /// Requests for the rays through `pixels`, with the slots 0, 1, 2 and so on.
    pub fn from_pixels(pixels: &[Pixel], origin: Pixel) -> Self {
        let queue = SoaBuffer::from_slice_with(
            pixels,
            inlined!(|slot: usize, pixel: &Pixel| {
                let offset = Vector(*pixel) - Vector(origin);
                let coarse = offset.map_each(|part| (part as f32).into());
                RayRequest {
                    point: ImagePoint { coarse, fine: offset - coarse },
                    slot: (slot as i32).into(),
                }
            }),
        );
        Self { origin, queue }
    }

    /// A copy that the CPU can read, of a queue that may be on the GPU.
    pub fn to_host(&self) -> Self {
        Self { origin: self.origin, queue: self.queue.to_host() }
    }

    /// The requests in a `range` of the queue, with their slots renumbered from 0.
    pub fn renumbered(&self, range: Range<usize>) -> Self {
        let mut queue = SoaBuffer::new(range.len());
        for (slot, index) in range.enumerate() {
            queue.host_set(slot, RayRequest { slot: slot as f64, ..self.queue.host_get(index) });
        }
        Self { origin: self.origin, queue }
    }

    /// The camera's direction of view (forward, right, up) through a request's point.
    #[inline(always)]
    pub fn view<V: Number>(&self, optics: &Optics, point: ImagePoint<V::Single>) -> [V; 3] {
        let center = optics.size.center();
        let offset = inlined!(|axis: usize| {
            V::widen(point.coarse[axis])
                + (self.origin[axis] - center[axis])
                + V::widen(point.fine[axis])
        });
        // Screen coordinates are from the picture's center, in halves of its width.
        let [across, upward] = optics.size.screen_from_offset([offset(0), offset(1)]);
        optics.camera.view(across, upward)
    }
}
