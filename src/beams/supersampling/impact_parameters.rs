//! Finds features that are thinner than a pixel from the rays' impact parameters, which are known without tracing.
//!
//! A small hole or an edge-on disk can lie between two rays and touch neither. But all emitting matter is concentrated
//! toward the hole's center or toward the equatorial plane, and two rays' impact parameters show when either lies
//! between them. Adaptive supersampling then traces more rays there. The tests and their thresholds are this project's
//! own. Lengths are in units of the hole's mass M.
//!
//! [`Optics`] is the geometry of a picture: its camera and size, and the bounds of its disk and volumes. Its
//! `pixel_length` is a pixel's width at the hole. A *distant* camera is at infinity. A ray's *slot* is its index in the
//! buffers of rays. A *request* is a ray to be traced: a point of the picture, and its slot.
//!
//! The code over `V` handles one item per SIMD lane; see [`crate::kernel`]. A `RayKernel` can also compute in `f64`,
//! and `V::Single` is then the `f32` type that buffers hold.

use crate::beams::Sampling;
use crate::kernel::{
    Bundle as _, Index, InstructionSet, Item, Kernel, Number, Precision, RayKernel, Real,
    SoaBuffer, Vector, gpu, inlined, record,
};
use crate::trace::{Optics, RayRequests};

/// The radius of the *core*, which is about that of the shadow. No matter is concentrated more tightly than this.
const CORE_RADIUS: f64 = 5.0;
/// The largest change of [`ImpactParameters::impact`] across which radiance counts as linear. Rays with an impact
/// parameter b are then at most b/8 apart.
const MAX_IMPACT_STEP: f64 = 0.125;
/// A looser limit on that change, for when it is enough that the hole is not missed altogether.
pub const MAX_ROUGH_IMPACT_STEP: f64 = 0.5;

/// Within this many thicknesses of the equatorial plane a layer's radiance is smooth, so rays can be evenly spaced. A
/// *thickness* is the standard deviation of a volume's density in cosθ.
const SMOOTH_LAYER_THICKNESSES: f64 = 4.0;

/// A disk that is a surface counts as an edge-on layer if half its height in the picture is under this many pixels.
const SLIVER_PIXELS: f64 = 0.25;
/// From a camera beyond this radius, `f32` cannot resolve where a ray will pass the hole.
const MAX_F32_RADIUS: f64 = 1e3;

record! {
    /// Where a ray is aimed relative to the hole, as it leaves the camera.
    pub struct ImpactParameters<V> {
        /// The unit vector along (b_θ, b_φ, [`CORE_RADIUS`]), where b_θ = p_θ/E and b_φ = L/(E sinθ) are the impact
        /// parameters. It turns through nearly half a circle between rays that pass far from the hole on opposite
        /// sides.
        impact: Vector<V>,
        /// 1 if the ray is traced from the camera toward smaller r, and otherwise 0.
        is_inward: V,
    }
}

impl ImpactParameters {
    /// Computes the impact parameters of the requested rays, and writes them into those rays' slots of `parameters`.
    pub fn compute(optics: &Optics, requests: &RayRequests, parameters: &mut SoaBuffer<Self>) {
        let is_far = !optics.camera.is_distant() && optics.camera.placement().r > MAX_F32_RADIUS;
        if is_far && gpu::lacks_f64() {
            // The CPU fallback for `f64`. Its copy of the requests has slots from 0 on, so its results are packed.
            let (count, host_requests) = (requests.queue.len(), requests.to_host());
            let computed = gpu::on_host(|| {
                let mut computed = SoaBuffer::new(count);
                Self::compute(optics, &host_requests.renumbered(0..count), &mut computed);
                computed
            });
            return ScatterImpactParameters { computed: &computed, requests, parameters }
                .launch_on_gpu(count);
        }
        let precision = if is_far { Precision::Double } else { Precision::Single };
        ComputeImpactParameters { optics, requests, parameters }.launch_in(
            precision,
            requests.queue.len(),
            InstructionSet::chosen(),
        );
    }

    /// Whether the hole may lie unseen between rays that are this many pixels apart.
    pub fn may_miss_hole(optics: &Optics, pixels: f64) -> bool {
        // A camera inside the horizon has no velocity relative to a FIDO (ZAMO), and the hole is all around it.
        let aberration =
            optics.camera.velocity().map_or(1.0, |_| optics.camera.max_aberration_scale());
        pixels * optics.pixel_length() * aberration > MAX_ROUGH_IMPACT_STEP * CORE_RADIUS
    }
}

/// Computes each request's impact parameters from its photon's momentum at the camera.
struct ComputeImpactParameters<'a> {
    optics: &'a Optics,
    requests: &'a RayRequests,
    parameters: &'a mut SoaBuffer<ImpactParameters>,
}

impl RayKernel for ComputeImpactParameters<'_> {
    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let request = self.requests.queue.get(item);
        let photon = self
            .optics
            .camera
            .photon(self.requests.view::<V>(self.optics, request.point))
            .at_camera;
        // `ell` is L/sinθ, and `du` is the rate at which 1/r grows as the ray is traced away from the camera.
        let impact = Vector([photon.p_theta, photon.ell, photon.energy * CORE_RADIUS]).normalized();
        let parameters = ImpactParameters { impact, is_inward: V::flag(photon.du.above(0.0)) };
        // `map_into` narrows each field to `f32`. Its `item.zero` only selects that type.
        self.parameters.scatter(
            Index(request.slot),
            item.active,
            parameters.map_into(item.zero, inlined!(|value: V| value.narrow())),
        );
    }
}

/// Copies impact parameters that the CPU computed for a GPU, in the order of `requests`, into their rays' slots.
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

/// The tests on impact parameters that a picture needs, for features that may be thinner than its pixels.
#[derive(Clone, Copy, Debug)]
pub struct ThinFeatureTests {
    /// The `step` for [`Self::straddle_core`]. It is `None` if sampling is fixed, or if pixels resolve the core anyway.
    pub max_impact_step: Option<f64>,
    /// The `layer` for [`Self::straddle_layer`], if some flat matter may be seen edge-on as a line thinner than a
    /// pixel.
    pub layer: Option<EdgeOnLayer>,
    /// The impact parameter beyond which a ray meets no matter.
    image_radius: f64,
    /// Whether the camera is within the matter's outer radius, so that any ray may meet it.
    is_inside_matter: bool,
}

/// Matter that is concentrated toward the equatorial plane, as seen from the camera.
#[derive(Clone, Copy, Debug)]
pub struct EdgeOnLayer {
    /// The sine of the camera's polar angle θ.
    sin_theta: f64,
    /// The tilt of a ray's orbit to the equatorial plane below which rays need not be told apart.
    min_tilt: f64,
}

impl ThinFeatureTests {
    pub fn new(optics: &Optics, sampling: Sampling) -> Self {
        let step =
            if sampling == Sampling::Quick { MAX_ROUGH_IMPACT_STEP } else { MAX_IMPACT_STEP };
        let is_coarse =
            optics.pixel_length() * optics.camera.max_aberration_scale() > step * CORE_RADIUS;
        let (sin_theta, cos_theta) = optics.camera.placement().theta.sin_cos();
        let apparent_half_height = optics.outer_radius() * cos_theta.abs();
        let is_sliver = apparent_half_height > 0.0
            && apparent_half_height < SLIVER_PIXELS * optics.pixel_length();
        let thickness = optics.volume.map(|volume| volume.thickness).or(is_sliver.then_some(0.0));
        let layer = |thickness: f64| EdgeOnLayer {
            sin_theta,
            min_tilt: cos_theta.abs().max(SMOOTH_LAYER_THICKNESSES * thickness),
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

    /// Whether either test applies, so that rays need impact parameters.
    pub fn is_needed(&self) -> bool {
        self.max_impact_step.is_some() || self.layer.is_some()
    }

    /// Whether a ray may come near any emitting matter.
    #[inline(always)]
    pub fn may_hit_matter<V: Real>(
        &self,
        ImpactParameters { impact: Vector([x, y, z]), is_inward }: ImpactParameters<V>,
    ) -> V::Mask {
        // The impact parameter is CORE_RADIUS × √(x² + y²) / z.
        let is_aimed = ((x * x + y * y) * CORE_RADIUS.powi(2)).lt((z * self.image_radius).square());
        x.splat(self.is_inside_matter.into()).is_set() | is_inward.is_set() & is_aimed
    }

    /// Whether two rays are too far apart for how closely they pass the hole: their `impact`s differ by more than
    /// `step`, and at least one goes inward. If neither can meet matter, [`MAX_ROUGH_IMPACT_STEP`] is close enough.
    #[inline(always)]
    pub fn straddle_core<V: Real>(
        &self,
        a: ImpactParameters<V>,
        b: ImpactParameters<V>,
        step: f64,
    ) -> V::Mask {
        let distance_squared = (a.impact - b.impact).length_squared();
        distance_squared.above(step * step)
            & (a.is_inward + b.is_inward).is_set()
            & (distance_squared.above(MAX_ROUGH_IMPACT_STEP.powi(2))
                | self.may_hit_matter(a)
                | self.may_hit_matter(b))
    }

    /// Whether the tilts of two rays' orbits to the equatorial plane differ too much, relative to the smaller tilt.
    /// A tilt is about the length of (cosθ, sinθ × `impact[0]`), with the camera's θ.
    #[inline(always)]
    pub fn straddle_layer<V: Real>(
        &self,
        layer: EdgeOnLayer,
        a: ImpactParameters<V>,
        b: ImpactParameters<V>,
    ) -> V::Mask {
        let (from, to) = (a.impact[0] * layer.sin_theta, b.impact[0] * layer.sin_theta);
        let smaller_tilt = from.abs().min(to.abs()).at_least(layer.min_tilt);
        (smaller_tilt * MAX_IMPACT_STEP).lt((to - from).abs())
            & (self.may_hit_matter(a) | self.may_hit_matter(b))
    }
}
