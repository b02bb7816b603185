//! Surfaces: the records of where rays and beams hit them, and the compute kernels that shade those hits.
//!
//! The tracer stores a [`Hit`] each time a ray crosses a surface, and shades nothing. A *beam* is a ray with a
//! footprint, which stands for all or part of a pixel, and its hits are [`BeamHit`]s. Those are queued and shaded
//! later, in wavefront style, at one or more [`TimeSample`]s each.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `record!` declares a struct
//! of `V`s, `SoaBuffer` is a structure of arrays, and `Item` is the lanes' work items.

use crate::kernel::{Address, Bundle as _, Index, Item, Kernel, Number, Real, SoaBuffer, record};
use crate::matter::Radiance;

record! {
    /// A point on a surface as one ray sees it. The type also holds differences of such points.
    pub struct SurfacePoint<V> {
        /// The Boyer–Lindquist radius, in units of the hole's mass M.
        r: V,
        /// The azimuth less the camera's, in radians.
        phi: V,
        /// The frequency shift g, observed over emitted.
        shift: V,
        /// How long before the frame's time the light left, in M.
        delay: V,
    }
}

record! {
    /// One crossing of a surface by a ray. Its index among the ray's hits is the order of the lensed image.
    pub struct Hit<V> {
        /// The index of the surface, among the scene's.
        surface: V,
        point: SurfacePoint<V>,
    }
}

record! {
    /// A hit with its beam's footprint.
    pub struct BeamHit<V> {
        hit: Hit<V>,
        /// The fraction of the beam that is on the surface.
        coverage: V,
        /// The footprint's two axes: the changes of the hit's point over one standard deviation.
        axes: [SurfacePoint<V>; 2],
        /// The fraction of a pixel that the beam stands for.
        weight: V,
        /// The most texels that one standard deviation of the footprint may span. A longer ellipse is widened.
        max_anisotropy: V,
        /// An offset of the time samples, from −½ to ½ of their spacing. It differs between subpixel beams, so each of
        /// them needs fewer samples.
        time_jitter: V,
    }
}

/// The work queue of hits that wait to be shaded.
#[derive(Clone, Debug, Default)]
pub struct BeamHitQueue {
    pub hits: SoaBuffer<BeamHit>,
    /// The change of each hit's point over the shutter interval. It is empty if the rays do not move.
    pub motions: SoaBuffer<SurfacePoint>,
}

impl BeamHitQueue {
    /// A hit and its motion, which is zero if there are no motions.
    #[inline(always)]
    fn get<V: Real>(&self, at: impl Address<V>) -> (BeamHit<V>, SurfacePoint<V>) {
        (self.hits.get(at), self.motions.get(at))
    }
}

/// One of several equal parts of the shutter interval.
#[derive(Clone, Copy)]
pub struct TimeSample<V> {
    /// The sample's time from the middle of the interval, from −½ to ½ of it.
    pub offset: V,
    /// The fraction of the interval that the sample stands for.
    pub length: V,
}

impl<V: Number> TimeSample<V> {
    /// Sample `index` of `count`. A fractional index jitters it.
    #[inline(always)]
    pub fn new(index: V, count: V) -> Self {
        let length = count.recip();
        Self { offset: (index + 0.5) * length - 0.5, length }
    }
}

/// Matter that shades hits. `live` masks the lanes that need a result. Mark the methods `#[inline(always)]`.
pub trait Surface: Sync {
    /// How many time samples a hit needs, for their mean to match the mean over its `motion`.
    fn time_sample_count<V: Real>(&self, beam_hit: &BeamHit<V>, motion: SurfacePoint<V>) -> V;

    /// The radiance of each `live` hit at one time sample, as if the surface covered the whole beam.
    fn radiance<V: Real>(
        &self,
        beam_hit: &BeamHit<V>,
        motion: SurfacePoint<V>,
        time_sample: TimeSample<V>,
        live: V::Mask,
    ) -> Radiance<V>;
}

/// The object-safe form of a [`Surface`], which launches its kernels. Each method handles only the hits in the queue
/// that are on the surface with `surface_index`.
pub trait SurfaceShader: Send + Sync {
    /// Writes each hit's number of time samples into `counts`.
    fn count_time_samples(
        &self,
        surface_index: usize,
        queue: &BeamHitQueue,
        counts: &mut SoaBuffer<f64>,
    );

    /// Shades the time sample that each request names, and writes the result at its hit's index in `radiances`.
    fn shade(
        &self,
        surface_index: usize,
        queue: &BeamHitQueue,
        requests: &SoaBuffer<ShadeRequest>,
        radiances: &mut SoaBuffer<Radiance>,
    );
}

record! {
    /// A request to shade one time sample of one hit.
    pub struct ShadeRequest<V> {
        /// The hit's index in the queue.
        beam_hit: V,
        /// The time sample's index.
        sample_index: V,
        /// How many time samples the hit has.
        sample_count: V,
    }
}

impl<S: Surface + Send> SurfaceShader for S {
    fn count_time_samples(
        &self,
        surface_index: usize,
        queue: &BeamHitQueue,
        counts: &mut SoaBuffer<f64>,
    ) {
        CountTimeSamples { surface: self, surface_index: surface_index as f64, queue, counts }
            .launch(queue.hits.len());
    }

    fn shade(
        &self,
        surface_index: usize,
        queue: &BeamHitQueue,
        requests: &SoaBuffer<ShadeRequest>,
        radiances: &mut SoaBuffer<Radiance>,
    ) {
        ShadeHits {
            surface: self,
            surface_index: surface_index as f64,
            queue,
            requests,
            radiances,
        }
        .launch(requests.len());
    }
}

/// The kernel of [`SurfaceShader::count_time_samples`], with one item per hit.
struct CountTimeSamples<'a, S> {
    surface: &'a S,
    surface_index: f64,
    queue: &'a BeamHitQueue,
    counts: &'a mut SoaBuffer<f64>,
}

impl<S: Surface> Kernel for CountTimeSamples<'_, S> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (beam_hit, motion) = self.queue.get(item);
        let is_on_surface = beam_hit.hit.surface.int_eq(item.zero + self.surface_index);
        self.counts.set(
            item,
            V::select(
                is_on_surface,
                self.surface.time_sample_count(&beam_hit, motion),
                self.counts.get(item),
            ),
        );
    }
}

/// The kernel of [`SurfaceShader::shade`], with one item per request.
struct ShadeHits<'a, S> {
    surface: &'a S,
    surface_index: f64,
    queue: &'a BeamHitQueue,
    requests: &'a SoaBuffer<ShadeRequest>,
    radiances: &'a mut SoaBuffer<Radiance>,
}

impl<S: Surface> Kernel for ShadeHits<'_, S> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let request = self.requests.get(item);
        let (beam_hit, motion) = self.queue.get(Index(request.beam_hit));
        // `active` is false in the lanes that only pad the last vector. `int_eq` compares integers held as floats.
        let live = item.active & beam_hit.hit.surface.int_eq(item.zero + self.surface_index);
        let radiance = self.surface.radiance(
            &beam_hit,
            motion,
            TimeSample::new(beam_hit.time_jitter + request.sample_index, request.sample_count),
            live,
        );
        self.radiances.scatter(Index(request.beam_hit), live, radiance.scaled(beam_hit.coverage));
    }
}
