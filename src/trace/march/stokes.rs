//! The Stokes parameters that rays bring from a plasma, or from a disk in physical units.
//!
//! A ray is followed from the camera, so it keeps the matrix that takes light from where it has got to back there.

use super::propagator::Propagator;
use super::{MarchProgress, Marched, RadiativeTransfer, next_step_size};
use crate::geodesic::separated::N_Z;
use crate::geodesic::{DenseStep, RaySegment};
use crate::kernel::{Bundle, Index, Number, Real, Vector, inlined, record, unrolled, when};
use crate::matter::{Emitter, PlasmaMedium, PolarizedSample, Stokes};
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::tracers::visitor::{StepAttempt, StepVisitor};

#[derive(Clone, Copy)]
pub struct StokesMarcher<'a> {
    pub emitter: &'a Emitter,
    /// The one image whose light counts, if not all do.
    pub subring: Option<u32>,
}

record! {
    pub struct StokesState<V> {
        stokes: Stokes<V>,
        /// By rows.
        mueller: [Stokes<V>; 4],
    }
}

impl StokesMarcher<'_> {
    /// 1 for light that counts, and otherwise 0.
    #[inline(always)]
    fn subring_weight<V: Number>(&self, order: V) -> V {
        self.subring
            .map_or(order.one(), |subring| V::flag(order.int_eq(order.splat(subring.into()))))
    }
}

struct PlasmaTransfer<'a>(StokesMarcher<'a>, &'a PlasmaMedium);

impl RadiativeTransfer for PlasmaTransfer<'_> {
    type Light<V: Number> = StokesState<V>;

    #[inline(always)]
    fn add_segment<V: Real>(
        &self,
        (progress, mut gathered): Marched<Self, V>,
        piece: &RaySegment<V>,
        live: V::Mask,
    ) -> (Marched<Self, V>, V) {
        let PolarizedSample { coefficients, step_size, clearance } =
            self.1.sample_polarized(piece, live);
        let is_filled = (coefficients.emission[0]
            + coefficients.rotation[2].abs()
            + coefficients.rotation[0].abs())
        .above(0.0);
        when!(live & is_filled => [gathered] {
            // An image is the part of a ray around one crossing of the plane, up to where it turns back toward that.
            let order = (progress.hit_count - V::flag((piece.cos_theta * piece.d_cos_theta).above(0.0))).at_least(0.0);
            let propagator = Propagator::new(&coefficients);
            let emerging = propagator.emerging(coefficients.emission) * self.0.subring_weight(order);
            unrolled!(row < 4 => {
                gathered.stokes[row] = gathered.stokes[row] + gathered.mueller[row].dot(emerging);
                gathered.mueller[row] = propagator.multiply_row(gathered.mueller[row]);
            });
        });
        let (pace, transmittance) =
            (next_step_size(piece, step_size, clearance), gathered.mueller[0][0]);
        ((MarchProgress { step_size: pace, transmittance, ..progress }, gathered), pace.one())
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
        memory: Self::State<V>,
        passing: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> Self::State<V> {
        let (crosses, zero) = (passing.crosses_plane(), passing.slot.0.zero());
        let mut cut = memory.0.hit_count.splat(2.0);
        when!(crosses => [cut] { cut = passing.step.interpolant(N_Z).solve(0.0) });
        let (cut, stride) = (cut.narrow(), DenseStep::new(passing.equations, passing.step));
        let mut passage: Self::State<V::Single> =
            memory.map_into(zero, inlined!(|value: V| value.narrow()));
        match self.emitter {
            Emitter::Plasma(plasma) => {
                let rays = (passing.slot, V::narrow_mask(passing.accepted));
                passage = PlasmaTransfer(*self, plasma).march(
                    passage,
                    &stride,
                    [zero, zero.one(), cut],
                    rays,
                    map,
                );
            }
            Emitter::Disk(disk) => {
                when!(V::narrow_mask(crosses) & passage.0.transmittance.is_set() => [passage] {
                    let (is_on, light) = disk.stokes(&stride.segment(cut, zero, zero, zero));
                    passage.1.stokes = (light * self.subring_weight(passage.0.hit_count)).if_else(is_on, Vector::filled(zero));
                    (passage.0.hit_count, passage.0.transmittance) = (passage.0.hit_count + 1.0, <V::Single as Number>::flag(!is_on));
                })
            }
        }
        passage.map_into(memory.0.hit_count, inlined!(|value| V::widen(value)))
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
