//! Matter that rays hit. Hits are queued, and shaded one to a lane.

use super::Glow;
use crate::lanes::{Address, Bundle, Index, Item, Kernel, Number, Planes, Real, record};

record! {
    /// Where a ray meets a surface, or a change of that.
    pub struct Contact<V> {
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
        at: Contact<V>,
    }
}

record! {
    /// Where a beam meets one image of a surface.
    pub struct Patch<V> {
        hit: Hit<V>,
        /// The part of the beam that is on the surface.
        coverage: V,
        /// Its changes along the two axes of the footprint, over one standard deviation.
        axes: [Contact<V>; 2],
        /// The part of a pixel that the beam stands for.
        share: V,
        /// The most texels that one standard deviation may span.
        longest: V,
        /// Where within each tap it is looked at, from −½ to ½. Small beams take turns, and so need fewer.
        stagger: V,
    }
}

/// A queue of patches.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    pub patches: Planes<Patch>,
    /// The change of each while the shutter is open. It is empty if the rays stand still.
    pub drifts: Planes<Contact>,
}

impl Patches {
    #[inline(always)]
    fn get<V: Real>(&self, at: impl Address<V>) -> (Patch<V>, Contact<V>) {
        (self.patches.get(at), self.drifts.get(at))
    }
}

/// One of several equal parts of a moment.
#[derive(Clone, Copy)]
pub struct Tap<V> {
    /// How far it is from the moment's middle, and its length, both in moments.
    pub offset: V,
    pub length: V,
}

impl<V: Number> Tap<V> {
    #[inline(always)]
    pub fn new(index: V, count: V) -> Self {
        let length = count.recip();
        Self { offset: (index + 0.5) * length - 0.5, length }
    }
}

/// Mark its methods `#[inline(always)]`.
pub trait Surface: Sync {
    /// How many taps a patch needs, for their mean to be the mean over its `drift`.
    fn taps<V: Real>(&self, patch: &Patch<V>, drift: Contact<V>) -> V;

    /// The glow of each `live` patch at one tap.
    fn glow<V: Real>(
        &self,
        patch: &Patch<V>,
        drift: Contact<V>,
        tap: Tap<V>,
        live: V::Mask,
    ) -> Glow<V>;
}

/// Any [`Surface`], at work on those patches of a queue that have its `number`.
pub trait Surfaces: Send + Sync {
    fn count_taps(&self, number: usize, queue: &Patches, taps: &mut Planes<f64>);

    /// Shades one tap of each patch that is `due` for it.
    fn shade(&self, number: usize, queue: &Patches, due: &Planes<Due>, glows: &mut Planes<Glow>);
}

record! {
    /// A patch that has a tap with some index.
    pub struct Due<V> {
        patch: V,
        /// That index, and how many taps it has.
        tap: V,
        taps: V,
    }
}

impl<S: Surface + Send> Surfaces for S {
    fn count_taps(&self, number: usize, queue: &Patches, taps: &mut Planes<f64>) {
        CountTaps { surface: self, number: number as f64, queue, taps }.launch(queue.patches.len());
    }

    fn shade(&self, number: usize, queue: &Patches, due: &Planes<Due>, glows: &mut Planes<Glow>) {
        ShadeHits { surface: self, number: number as f64, queue, due, glows }.launch(due.len());
    }
}

struct CountTaps<'a, S> {
    surface: &'a S,
    number: f64,
    queue: &'a Patches,
    taps: &'a mut Planes<f64>,
}

impl<S: Surface> Kernel for CountTaps<'_, S> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (patch, drift) = self.queue.get(item);
        let is_own = patch.hit.surface.is(item.zero + self.number);
        self.taps
            .set(item, V::select(is_own, self.surface.taps(&patch, drift), self.taps.get(item)));
    }
}

struct ShadeHits<'a, S> {
    surface: &'a S,
    number: f64,
    queue: &'a Patches,
    due: &'a Planes<Due>,
    glows: &'a mut Planes<Glow>,
}

impl<S: Surface> Kernel for ShadeHits<'_, S> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let due = self.due.get(item);
        let (patch, drift) = self.queue.get(Index(due.patch));
        let live = item.exists & patch.hit.surface.is(item.zero + self.number);
        let glow =
            self.surface.glow(&patch, drift, Tap::new(patch.stagger + due.tap, due.taps), live);
        self.glows.scatter(Index(due.patch), live, glow.times(patch.coverage));
    }
}
