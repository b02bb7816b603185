//! How a ray sets out toward the hole, which is known without tracing it.
//!
//! Something that is smaller than a pixel can lie between two rays and touch neither. But all that
//! glows is gathered toward the center or toward the plane, and two bearings show when either of those
//! is between their rays.

use super::Sampling;
use crate::lanes::{
    Bundle, Index, InstructionSet, Item, Kernel, Number, Planes, Precision, RayKernel, Real,
    Vector, gpu, inlined, record,
};
use crate::trace::{Aims, Optics};

/// About the radius of the shadow, in M. Nothing is gathered more tightly toward the center than that.
const CORE: f64 = 5.0;
/// The largest change of a bearing across which the light counts as linear. Rays that miss the center
/// by b are then at most an eighth of b apart.
const BEARING_STEP: f64 = 0.125;
/// The same where it is enough that the center is not missed.
pub const ROUGH_BEARING_STEP: f64 = 0.5;

/// Within this many thicknesses of a layer its light is smooth, and rays can be evenly spaced.
const EVEN_THICKNESSES: f64 = 4.0;

/// A thin disk whose opening is under this part of a pixel is a layer too.
const SLIVER: f64 = 0.25;
/// Beyond this radius `f32` cannot tell where a ray will pass the hole.
const FAR: f64 = 1e3;

record! {
    pub struct Bearing<V> {
        /// The unit vector along (the impact parameter toward θ, the same toward φ, [`CORE`]). It turns
        /// through half a circle between rays that pass the hole on opposite sides.
        impact: Vector<V>,
        /// A flag.
        inward: V,
    }
}

impl Bearing {
    /// Writes the bearings of some rays into their slots.
    pub fn take(optics: &Optics, aims: &Aims, bearings: &mut Planes<Self>) {
        let is_far = !optics.camera.is_distant() && optics.camera.placement().r > FAR;
        if is_far && gpu::lacks_doubles() {
            let (count, fetched) = (aims.queue.len(), aims.fetched());
            let taken = gpu::on_host(|| {
                let mut taken = Planes::new(count);
                Self::take(optics, &fetched.renumbered(0..count), &mut taken);
                taken
            });
            return AdoptBearings { taken: &taken, aims, bearings }.launch_on_gpu(count);
        }
        let precision = if is_far { Precision::Double } else { Precision::Single };
        TakeBearings { optics, aims, bearings }.launch_in(
            precision,
            aims.queue.len(),
            InstructionSet::chosen(),
        );
    }

    /// Whether the center may lie unseen between rays that are this many pixels apart.
    pub fn may_be_missed(optics: &Optics, pixels: f64) -> bool {
        // A camera inside the horizon has no speed to speak of, and the hole is all around it.
        let aberration = optics.camera.velocity().map_or(1.0, |_| optics.camera.aberration());
        pixels * optics.pixel_length() * aberration > ROUGH_BEARING_STEP * CORE
    }
}

struct TakeBearings<'a> {
    optics: &'a Optics,
    aims: &'a Aims,
    bearings: &'a mut Planes<Bearing>,
}

impl RayKernel for TakeBearings<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let aim = self.aims.queue.get(item);
        let arrival =
            self.optics.camera.photon(self.aims.view::<V>(self.optics, aim.place)).arrival;
        let impact = Vector([arrival.p_theta, arrival.ell, arrival.energy * CORE]).unit();
        let bearing = Bearing { impact, inward: V::flag(arrival.du.above(0.0)) };
        self.bearings.scatter(
            Index(aim.slot),
            item.exists,
            bearing.converted(item.zero, inlined!(|value: V| value.narrow())),
        );
    }
}

/// Copies those that the CPU has taken for a GPU into their slots.
struct AdoptBearings<'a> {
    taken: &'a Planes<Bearing>,
    aims: &'a Aims,
    bearings: &'a mut Planes<Bearing>,
}

impl Kernel for AdoptBearings<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.bearings.scatter(
            Index(self.aims.queue.get(item).slot),
            item.exists,
            self.taken.get(item),
        );
    }
}

/// What a picture's bearings must look out for.
#[derive(Clone, Copy, Debug)]
pub struct Lookout {
    /// The largest change of bearing across a cell, if neighboring pixels' may differ by more.
    pub step: Option<f64>,
    /// Something flat that may be seen nearly edge-on, as a line that is thinner than a pixel.
    pub layer: Option<Stratum>,
    image_radius: f64,
    /// Whether the camera is among things that glow.
    is_within: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Stratum {
    sin_theta: f64,
    /// The tilt to the plane under which the orbits of rays need not be told apart.
    flattest: f64,
}

impl Lookout {
    pub fn new(optics: &Optics, sampling: Sampling) -> Self {
        let step = if sampling == Sampling::Quick { ROUGH_BEARING_STEP } else { BEARING_STEP };
        let is_coarse = optics.pixel_length() * optics.camera.aberration() > step * CORE;
        let (sin_theta, cos) = optics.camera.placement().theta.sin_cos();
        let opening = optics.outermost() * cos.abs();
        let is_sliver = opening > 0.0 && opening < SLIVER * optics.pixel_length();
        let thickness = optics.volume.map(|volume| volume.thickness).or(is_sliver.then_some(0.0));
        let layer = |thickness: f64| Stratum {
            sin_theta,
            flattest: cos.abs().max(EVEN_THICKNESSES * thickness),
        };
        Self {
            step: (is_coarse && sampling.is_adaptive()).then_some(step),
            layer: thickness
                .filter(|thickness| sampling == Sampling::Auto && thickness.is_finite())
                .map(layer),
            image_radius: optics.image_radius(),
            is_within: optics.camera.placement().r < optics.outermost(),
        }
    }

    pub fn is_needed(&self) -> bool {
        self.step.is_some() || self.layer.is_some()
    }

    /// Whether a ray may come near anything that glows.
    #[inline(always)]
    pub fn may_meet<V: Real>(
        &self,
        Bearing { impact: Vector([x, y, z]), inward }: Bearing<V>,
    ) -> V::Mask {
        let is_aimed = ((x * x + y * y) * CORE.powi(2)).lt((z * self.image_radius).square());
        x.splat(self.is_within.into()).is_set() | inward.is_set() & is_aimed
    }

    /// Whether two rays are more than a step apart, for how near they pass the center.
    #[inline(always)]
    pub fn straddle_core<V: Real>(&self, a: Bearing<V>, b: Bearing<V>, step: f64) -> V::Mask {
        let squared = (a.impact - b.impact).squared();
        squared.above(step * step)
            & (a.inward + b.inward).is_set()
            & (squared.above(ROUGH_BEARING_STEP.powi(2)) | self.may_meet(a) | self.may_meet(b))
    }

    /// Whether two rays' orbits differ too much in their tilt to the plane, for how flat both lie. The
    /// tilt is about the length of (cosθ, sinθ × the impact toward θ).
    #[inline(always)]
    pub fn straddle_layer<V: Real>(&self, layer: Stratum, a: Bearing<V>, b: Bearing<V>) -> V::Mask {
        let (from, to) = (a.impact[0] * layer.sin_theta, b.impact[0] * layer.sin_theta);
        let flattest = from.abs().min(to.abs()).at_least(layer.flattest);
        (flattest * BEARING_STEP).lt((to - from).abs()) & (self.may_meet(a) | self.may_meet(b))
    }
}
