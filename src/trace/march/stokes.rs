//! The step visitor of polarized rays: the integrator calls it at each step that it attempts. It gathers the Stokes
//! parameters from a plasma, or from a thermal disk in physical units.
//!
//! Light flows toward the camera, but a ray is followed away from it. So each ray keeps the Mueller matrix that takes
//! light from the point that it has reached back to the camera. A *hit* is a crossing of the equatorial plane. `V` has
//! one ray per SIMD lane (see [`crate::kernel`]), and `when!` is a masked `if`. `narrow` rounds lanes to the `f32`
//! lanes `V::Single`, and `widen` goes back. `map_into` maps each component, and takes its first argument only as a
//! sample of the new type.

use super::propagator::Propagator;
use super::{MarchProgress, Marched, RadiativeTransfer, next_step_size};
use crate::geodesic::separated::N_Z;
use crate::geodesic::{DenseStep, RaySegment};
use crate::kernel::{Bundle as _, Index, Number, Real, Vector, inlined, record, unrolled, when};
use crate::matter::{Emitter, PlasmaMedium, PolarizedSample, Stokes};
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::tracers::visitor::{NO_CROSSING, StepAttempt, StepVisitor};

/// Stores each ray's Stokes parameters in the ray map (the results of all rays), at the ray's index, or *slot*. It
/// stores no hits.
#[derive(Clone, Copy)]
pub struct StokesMarcher<'a> {
    pub emitter: &'a Emitter,
    /// The order of the one lensed image whose light counts, with 0 for the direct image, or `None` for all of them.
    pub subring: Option<u32>,
}

record! {
    /// The light that a ray has gathered so far.
    pub struct StokesState<V> {
        /// I, Q, U and V at the camera.
        stokes: Stokes<V>,
        /// The rows of the Mueller matrix from the point that the ray has reached to the camera.
        mueller: [Stokes<V>; 4],
    }
}

impl StokesMarcher<'_> {
    /// A *flag*: 1 if light of this image `order` counts, and otherwise 0.
    #[inline(always)]
    fn subring_weight<V: Number>(&self, order: V) -> V {
        self.subring
            .map_or(order.one(), |subring| V::flag(order.int_eq(order.splat(subring.into()))))
    }
}

/// Polarized transfer through a plasma.
struct PlasmaTransfer<'a> {
    marcher: StokesMarcher<'a>,
    plasma: &'a PlasmaMedium,
}

impl RadiativeTransfer for PlasmaTransfer<'_> {
    type Light<V: Number> = StokesState<V>;

    #[inline(always)]
    fn add_segment<V: Real>(
        &self,
        (progress, mut gathered): Marched<Self, V>,
        segment: &RaySegment<V>,
        active: V::Mask,
    ) -> (Marched<Self, V>, V) {
        // `clearance` is the distance to the plasma. `rotation` has Faraday conversion at 0, and Faraday rotation at 2.
        let PolarizedSample { coefficients, step_size, clearance } =
            self.plasma.sample_polarized(segment, active);
        let has_plasma = (coefficients.emission[0]
            + coefficients.rotation[2].abs()
            + coefficients.rotation[0].abs())
        .above(0.0);
        when!(active & has_plasma => [gathered] {
            // An image is the part of a ray around one crossing of the plane, between two polar turning points. So
            // while the ray moves away from the plane, it is still in the image of its last hit.
            let leaves_plane = (segment.cos_theta * segment.d_cos_theta).above(0.0);
            let order = (progress.hit_count - V::flag(leaves_plane)).at_least(0.0);
            // The exact solution across this segment, one step of the ray march, taken as uniform.
            let propagator = Propagator::new(&coefficients);
            let emerging = propagator.emerging(coefficients.emission) * self.marcher.subring_weight(order);
            unrolled!(row < 4 => {
                gathered.stokes[row] = gathered.stokes[row] + gathered.mueller[row].dot(emerging);
                gathered.mueller[row] = propagator.multiply_row(gathered.mueller[row]);
            });
        });
        let step_size = next_step_size(segment, step_size, clearance);
        let transmittance = gathered.mueller[0][0];
        let used_fraction = step_size.one();
        ((MarchProgress { step_size, transmittance, ..progress }, gathered), used_fraction)
    }
}

impl StepVisitor for StokesMarcher<'_> {
    type State<V: Number> = (MarchProgress<V>, StokesState<V>);

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> Self::State<V> {
        let mut gathered = StokesState::filled(zero);
        unrolled!(row < 4 => { gathered.mueller[row][row] = zero.one() });
        (MarchProgress::begin(zero), gathered)
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        state: Self::State<V>,
        attempt: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> Self::State<V> {
        let (crosses, zero) = (attempt.crosses_plane(), attempt.slot.0.zero());
        // The fraction of the step at which `N_Z`, which is cosθ, is 0. `NO_CROSSING` lies past the step's end.
        let mut hit_at = state.0.hit_count.splat(NO_CROSSING);
        when!(crosses => [hit_at] { hit_at = attempt.step.interpolant(N_Z).solve(0.0) });
        let (hit_at, step) = (hit_at.narrow(), DenseStep::new(attempt.equations, attempt.step));
        let mut marched: Self::State<V::Single> =
            state.map_into(zero, inlined!(|value: V| value.narrow()));
        match self.emitter {
            Emitter::Plasma(plasma) => {
                let rays = (attempt.slot, V::narrow_mask(attempt.accepted));
                marched = PlasmaTransfer { marcher: *self, plasma }.march(
                    marched,
                    &step,
                    [zero, zero.one(), hit_at],
                    rays,
                    map,
                );
            }
            Emitter::Disk(disk) => {
                // The disk is opaque, so the transmittance is 1 until the first hit on it, and then 0.
                when!(V::narrow_mask(crosses) & marched.0.transmittance.is_set() => [marched] {
                    // The segment has no length, and stands for the point of the hit.
                    let (is_on_disk, light) = disk.stokes(&step.segment(hit_at, zero, zero, zero));
                    let weighted = light * self.subring_weight(marched.0.hit_count);
                    marched.1.stokes = weighted.if_else(is_on_disk, Vector::filled(zero));
                    marched.0.hit_count = marched.0.hit_count + 1.0;
                    marched.0.transmittance = <V::Single as Number>::flag(!is_on_disk);
                })
            }
        }
        marched.map_into(state.0.hit_count, inlined!(|value| V::widen(value)))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        (_, gathered): Self::State<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayMapBuffers,
    ) -> V {
        let light = gathered.stokes.map_into(slot.0, inlined!(|value: V| value.narrow()));
        map.stokes.scatter(slot, V::narrow_mask(ended), light);
        gathered.stokes[0].zero()
    }
}
