//! The inner disk's light on the dust, and the shadows that clouds cast in it.

use super::super::octaves::OCTAVES;
use super::super::turbulence::{Parcel, Sum, Weather};
use super::tops::{self, Aloft, Tops};
use crate::lanes::{Real, Vector, math};

/// It comes down at this slope, since the far side's image stands over the hole.
const SLOPE: f64 = 0.15;
/// What shades a parcel is looked for this many thicknesses toward the light, with the weather filtered over this part
/// of the way.
const DISTANCE: f64 = 0.45;
const SOFTENING: f64 = 0.28;
/// The parts of the optical depth that dim the light: there, and over the parcel itself.
const SHADOW: f64 = 0.8;
const OWN_SHADOW: f64 = 0.6;
/// The light in a shadow and what is added out of one, over that on a thin disk's dust.
const AMBIENT: f64 = 0.22;
const DIRECT: f64 = 3.3;
/// Dust scatters forward with this mean cosine.
const FORWARD: f64 = 0.42;

pub struct Sunlight {
    /// How many octaves a parcel has in common with the place that shades it, which need not find them again.
    common: usize,
}

impl Sunlight {
    pub fn new(tops: &Tops, thickness: f64) -> Self {
        Self { common: tops.turbulence.linear_over(DISTANCE * thickness) }
    }

    /// Those octaves of a parcel's weather, as far as they can make any gas at a `height` there.
    #[inline(always)]
    pub fn shared<V: Real>(&self, tops: &Tops, at: &Aloft<V>, height: V, live: V::Mask) -> Sum<V> {
        tops.add(Sum::new(&at.parcel), 0..self.common, at, height, live)
    }

    /// The weather with all the rest.
    #[inline(always)]
    pub fn finished<V: Real>(
        &self,
        tops: &Tops,
        shared: Sum<V>,
        at: &Aloft<V>,
        height: V,
        live: V::Mask,
    ) -> Weather<V> {
        tops.add(shared, self.common..OCTAVES, at, height, live).weather
    }

    /// The light on a parcel that has some optical depth above it, and scatters by some [`phase`].
    #[inline(always)]
    pub fn on<V: Real>(
        &self,
        tops: &Tops,
        at: &Aloft<V>,
        shared: Sum<V>,
        [above, phase]: [V; 2],
        live: V::Mask,
    ) -> V {
        let Parcel { height, blur, .. } = at.parcel;
        let (distance, zero) = (at.thickness * DISTANCE, height.zero());
        let step = Vector([-distance, zero, distance * SLOPE * tops::side(height / at.thickness)]);
        let round = (distance * SOFTENING).square();
        let parcel = Parcel { blur: blur + Vector([round, zero, round]), ..at.parcel };
        let there = Aloft { parcel, height: at.height + DISTANCE * SLOPE, ..*at };
        let weather = self.finished(tops, shared.moved(step), &there, there.height, live);
        let depth = tops.depth_beyond(&there, &weather, there.height) * SHADOW + above * OWN_SHADOW;
        math::exp(-depth) * phase * DIRECT + AMBIENT
    }
}

/// Henyey and Greenstein's (1941) phase function, over its mean, for the cosine of the angle of scattering.
#[inline(always)]
pub fn phase<V: Real>(cos: V) -> V {
    let base = cos * (-2.0 * FORWARD) + (1.0 + FORWARD * FORWARD);
    (base * base.sqrt()).recip() * (1.0 - FORWARD * FORWARD)
}
