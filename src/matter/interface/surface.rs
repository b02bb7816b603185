//! Matter that rays hit. Hits are queued, and shaded one to a lane.

use crate::kernel::{Address, Bundle, Index, Item, Kernel, Number, Real, SoaBuffer, record};
use crate::matter::Radiance;

record! {
    /// Where a ray meets a surface, or a change of that.
    pub struct SurfacePoint<V> {
        /// The place on the surface: in the equatorial plane, the Boyer–Lindquist radius, and the azimuth
        /// less the camera's.
        r: V,
        phi: V,
        /// The frequency ratio g, seen over emitted.
        shift: V,
        /// How long before the picture's time the light left.
        delay: V,
    }
}

record! {
    /// One of a ray's hits. Its place in the ray's list is the order of its image.
    pub struct Hit<V> {
        /// Which of the scene's surfaces it is on.
        surface: V,
        point: SurfacePoint<V>,
    }
}

record! {
    /// Where a beam meets one image of a surface.
    pub struct BeamHit<V> {
        hit: Hit<V>,
        /// The part of the beam that is on the surface.
        coverage: V,
        /// Its changes along the two axes of the footprint, over one standard deviation.
        axes: [SurfacePoint<V>; 2],
        /// The part of a pixel that the beam stands for.
        weight: V,
        /// The most texels that one standard deviation may span.
        max_anisotropy: V,
        /// Where within each tap it is looked at, from −½ to ½. Small beams take turns, and so need fewer.
        time_jitter: V,
    }
}

/// A queue of patches.
#[derive(Clone, Debug, Default)]
pub struct BeamHitQueue {
    pub hits: SoaBuffer<BeamHit>,
    /// The change of each while the shutter is open. It is empty if the rays stand still.
    pub motions: SoaBuffer<SurfacePoint>,
}

impl BeamHitQueue {
    #[inline(always)]
    fn get<V: Real>(&self, at: impl Address<V>) -> (BeamHit<V>, SurfacePoint<V>) {
        (self.hits.get(at), self.motions.get(at))
    }
}

/// One of several equal parts of a moment.
#[derive(Clone, Copy)]
pub struct TimeSample<V> {
    /// How far it is from the moment's middle, and its length, both in moments.
    pub offset: V,
    pub length: V,
}

impl<V: Number> TimeSample<V> {
    #[inline(always)]
    pub fn new(index: V, count: V) -> Self {
        let length = count.recip();
        Self { offset: (index + 0.5) * length - 0.5, length }
    }
}

/// Mark its methods `#[inline(always)]`.
pub trait Surface: Sync {
    /// How many taps a patch needs, for their mean to be the mean over its `drift`.
    fn time_sample_count<V: Real>(&self, patch: &BeamHit<V>, drift: SurfacePoint<V>) -> V;

    /// The glow of each `live` patch at one tap.
    fn radiance<V: Real>(
        &self,
        patch: &BeamHit<V>,
        drift: SurfacePoint<V>,
        tap: TimeSample<V>,
        live: V::Mask,
    ) -> Radiance<V>;
}

/// Any [`Surface`], at work on those patches of a queue that have its `number`.
pub trait SurfaceShader: Send + Sync {
    fn count_time_samples(&self, number: usize, queue: &BeamHitQueue, taps: &mut SoaBuffer<f64>);

    /// Shades one tap of each patch that is `due` for it.
    fn shade(
        &self,
        number: usize,
        queue: &BeamHitQueue,
        due: &SoaBuffer<ShadeRequest>,
        glows: &mut SoaBuffer<Radiance>,
    );
}

record! {
    /// A patch that has a tap with some index.
    pub struct ShadeRequest<V> {
        beam_hit: V,
        /// That index, and how many taps it has.
        sample_index: V,
        sample_count: V,
    }
}

impl<S: Surface + Send> SurfaceShader for S {
    fn count_time_samples(&self, number: usize, queue: &BeamHitQueue, counts: &mut SoaBuffer<f64>) {
        CountTimeSamples { surface: self, surface_index: number as f64, queue, counts }
            .launch(queue.hits.len());
    }

    fn shade(
        &self,
        number: usize,
        queue: &BeamHitQueue,
        requests: &SoaBuffer<ShadeRequest>,
        radiances: &mut SoaBuffer<Radiance>,
    ) {
        ShadeHits { surface: self, surface_index: number as f64, queue, requests, radiances }
            .launch(requests.len());
    }
}

struct CountTimeSamples<'a, S> {
    surface: &'a S,
    surface_index: f64,
    queue: &'a BeamHitQueue,
    counts: &'a mut SoaBuffer<f64>,
}

impl<S: Surface> Kernel for CountTimeSamples<'_, S> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (patch, drift) = self.queue.get(item);
        let is_own = patch.hit.surface.int_eq(item.zero + self.surface_index);
        self.counts.set(
            item,
            V::select(is_own, self.surface.time_sample_count(&patch, drift), self.counts.get(item)),
        );
    }
}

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
        let due = self.requests.get(item);
        let (patch, drift) = self.queue.get(Index(due.beam_hit));
        let live = item.active & patch.hit.surface.int_eq(item.zero + self.surface_index);
        let glow = self.surface.radiance(
            &patch,
            drift,
            TimeSample::new(patch.time_jitter + due.sample_index, due.sample_count),
            live,
        );
        self.radiances.scatter(Index(due.beam_hit), live, glow.scaled(patch.coverage));
    }
}
