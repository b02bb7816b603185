//! How a ray sets out toward the hole, which is known without tracing it.
//!
//! Something that is smaller than a pixel can lie between two rays and touch neither. But all that
//! glows is gathered toward the center or toward the plane, and two bearings show when either of those
//! is between their rays.

use crate::beams::Sampling;
use crate::kernel::{
    Bundle, Index, InstructionSet, Item, Kernel, Number, Precision, RayKernel, Real, SoaBuffer,
    Vector, gpu, inlined, record,
};
use crate::trace::{Optics, RayRequests};

/// About the radius of the shadow, in M. Nothing is gathered more tightly toward the center than that.
const CORE_RADIUS: f64 = 5.0;
/// The largest change of a bearing across which the light counts as linear. Rays that miss the center
/// by b are then at most an eighth of b apart.
const MAX_IMPACT_STEP: f64 = 0.125;
/// The same where it is enough that the center is not missed.
pub const MAX_ROUGH_IMPACT_STEP: f64 = 0.5;

/// Within this many thicknesses of a layer its light is smooth, and rays can be evenly spaced.
const SMOOTH_LAYER_THICKNESSES: f64 = 4.0;

/// A thin disk whose opening is under this part of a pixel is a layer too.
const SLIVER_PIXELS: f64 = 0.25;
/// Beyond this radius `f32` cannot tell where a ray will pass the hole.
const MAX_F32_RADIUS: f64 = 1e3;

record! {
    pub struct ImpactParameters<V> {
        /// The unit vector along (the impact parameter toward θ, the same toward φ, [`CORE_RADIUS`]). It turns
        /// through half a circle between rays that pass the hole on opposite sides.
        impact: Vector<V>,
        /// A flag.
        is_inward: V,
    }
}

impl ImpactParameters {
    /// Writes the bearings of some rays into their slots.
    pub fn compute(optics: &Optics, requests: &RayRequests, parameters: &mut SoaBuffer<Self>) {
        let is_far = !optics.camera.is_distant() && optics.camera.placement().r > MAX_F32_RADIUS;
        if is_far && gpu::lacks_f64() {
            let (count, fetched) = (requests.queue.len(), requests.to_host());
            let taken = gpu::on_host(|| {
                let mut taken = SoaBuffer::new(count);
                Self::compute(optics, &fetched.renumbered(0..count), &mut taken);
                taken
            });
            return ScatterImpactParameters { computed: &taken, requests, parameters }
                .launch_on_gpu(count);
        }
        let precision = if is_far { Precision::Double } else { Precision::Single };
        ComputeImpactParameters { optics, requests, parameters }.launch_in(
            precision,
            requests.queue.len(),
            InstructionSet::chosen(),
        );
    }

    /// Whether the center may lie unseen between rays that are this many pixels apart.
    pub fn may_miss_hole(optics: &Optics, pixels: f64) -> bool {
        // A camera inside the horizon has no speed to speak of, and the hole is all around it.
        let aberration =
            optics.camera.velocity().map_or(1.0, |_| optics.camera.max_aberration_scale());
        pixels * optics.pixel_length() * aberration > MAX_ROUGH_IMPACT_STEP * CORE_RADIUS
    }
}

struct ComputeImpactParameters<'a> {
    optics: &'a Optics,
    requests: &'a RayRequests,
    parameters: &'a mut SoaBuffer<ImpactParameters>,
}

impl RayKernel for ComputeImpactParameters<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let aim = self.requests.queue.get(item);
        let arrival =
            self.optics.camera.photon(self.requests.view::<V>(self.optics, aim.point)).at_camera;
        let impact =
            Vector([arrival.p_theta, arrival.ell, arrival.energy * CORE_RADIUS]).normalized();
        let bearing = ImpactParameters { impact, is_inward: V::flag(arrival.du.above(0.0)) };
        self.parameters.scatter(
            Index(aim.slot),
            item.active,
            bearing.map_into(item.zero, inlined!(|value: V| value.narrow())),
        );
    }
}

/// Copies those that the CPU has taken for a GPU into their slots.
struct ScatterImpactParameters<'a> {
    computed: &'a SoaBuffer<ImpactParameters>,
    requests: &'a RayRequests,
    parameters: &'a mut SoaBuffer<ImpactParameters>,
}

impl Kernel for ScatterImpactParameters<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.parameters.scatter(
            Index(self.requests.queue.get(item).slot),
            item.active,
            self.computed.get(item),
        );
    }
}

/// What a picture's bearings must look out for.
#[derive(Clone, Copy, Debug)]
pub struct ThinFeatureTests {
    /// The largest change of bearing across a cell, if neighboring pixels' may differ by more.
    pub max_impact_step: Option<f64>,
    /// Something flat that may be seen nearly edge-on, as a line that is thinner than a pixel.
    pub layer: Option<EdgeOnLayer>,
    image_radius: f64,
    /// Whether the camera is among things that glow.
    is_inside_matter: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct EdgeOnLayer {
    sin_theta: f64,
    /// The tilt to the plane under which the orbits of rays need not be told apart.
    min_tilt: f64,
}

impl ThinFeatureTests {
    pub fn new(optics: &Optics, sampling: Sampling) -> Self {
        let step =
            if sampling == Sampling::Quick { MAX_ROUGH_IMPACT_STEP } else { MAX_IMPACT_STEP };
        let is_coarse =
            optics.pixel_length() * optics.camera.max_aberration_scale() > step * CORE_RADIUS;
        let (sin_theta, cos) = optics.camera.placement().theta.sin_cos();
        let opening = optics.outer_radius() * cos.abs();
        let is_sliver = opening > 0.0 && opening < SLIVER_PIXELS * optics.pixel_length();
        let thickness = optics.volume.map(|volume| volume.thickness).or(is_sliver.then_some(0.0));
        let layer = |thickness: f64| EdgeOnLayer {
            sin_theta,
            min_tilt: cos.abs().max(SMOOTH_LAYER_THICKNESSES * thickness),
        };
        Self {
            max_impact_step: (is_coarse && sampling.is_adaptive()).then_some(step),
            layer: thickness
                .filter(|thickness| sampling == Sampling::Auto && thickness.is_finite())
                .map(layer),
            image_radius: optics.image_radius(),
            is_inside_matter: optics.camera.placement().r < optics.outer_radius(),
        }
    }

    pub fn is_needed(&self) -> bool {
        self.max_impact_step.is_some() || self.layer.is_some()
    }

    /// Whether a ray may come near anything that glows.
    #[inline(always)]
    pub fn may_hit_matter<V: Real>(
        &self,
        ImpactParameters { impact: Vector([x, y, z]), is_inward }: ImpactParameters<V>,
    ) -> V::Mask {
        let is_aimed = ((x * x + y * y) * CORE_RADIUS.powi(2)).lt((z * self.image_radius).square());
        x.splat(self.is_inside_matter.into()).is_set() | is_inward.is_set() & is_aimed
    }

    /// Whether two rays are more than a step apart, for how near they pass the center.
    #[inline(always)]
    pub fn straddle_core<V: Real>(
        &self,
        a: ImpactParameters<V>,
        b: ImpactParameters<V>,
        step: f64,
    ) -> V::Mask {
        let squared = (a.impact - b.impact).length_squared();
        squared.above(step * step)
            & (a.is_inward + b.is_inward).is_set()
            & (squared.above(MAX_ROUGH_IMPACT_STEP.powi(2))
                | self.may_hit_matter(a)
                | self.may_hit_matter(b))
    }

    /// Whether two rays' orbits differ too much in their tilt to the plane, for how flat both lie. The
    /// tilt is about the length of (cosθ, sinθ × the impact toward θ).
    #[inline(always)]
    pub fn straddle_layer<V: Real>(
        &self,
        layer: EdgeOnLayer,
        a: ImpactParameters<V>,
        b: ImpactParameters<V>,
    ) -> V::Mask {
        let (from, to) = (a.impact[0] * layer.sin_theta, b.impact[0] * layer.sin_theta);
        let flattest = from.abs().min(to.abs()).at_least(layer.min_tilt);
        (flattest * MAX_IMPACT_STEP).lt((to - from).abs())
            & (self.may_hit_matter(a) | self.may_hit_matter(b))
    }
}
