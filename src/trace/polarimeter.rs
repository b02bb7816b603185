//! The Stokes parameters that rays bring from a plasma, or from a disk in physical units.
//!
//! A ray is followed from the camera, so it keeps the matrix that takes light from where it has got to back there.

use super::map::RayPlanes;
use super::pieces::{Carried, Progress, Transfer, next_length};
use super::propagator::Propagator;
use super::visitor::{Passing, Visitor};
use crate::geodesic::separated::N_Z;
use crate::geodesic::{Piece, Stride};
use crate::lanes::{Bundle, Index, Number, Real, Vector, inlined, record, unrolled, when};
use crate::matter::{Emitter, PlasmaMedium, Polarized, Stokes};

#[derive(Clone, Copy)]
pub struct Polarimeter<'a> {
    pub emitter: &'a Emitter,
    /// The one image whose light counts, if not all do.
    pub subring: Option<u32>,
}

record! {
    pub struct Gathered<V> {
        light: Stokes<V>,
        /// By rows.
        transmission: [Stokes<V>; 4],
    }
}

impl Polarimeter<'_> {
    /// 1 for light that counts, and otherwise 0.
    #[inline(always)]
    fn weight<V: Number>(&self, order: V) -> V {
        self.subring.map_or(order.one(), |subring| V::flag(order.is(order.splat(subring.into()))))
    }
}

struct Through<'a>(Polarimeter<'a>, &'a PlasmaMedium);

impl Transfer for Through<'_> {
    type Light<V: Number> = Gathered<V>;

    #[inline(always)]
    fn gather<V: Real>(
        &self,
        (progress, mut gathered): Carried<Self, V>,
        piece: &Piece<V>,
        live: V::Mask,
    ) -> (Carried<Self, V>, V) {
        let Polarized { coefficients, pace, clearance } = self.1.polarized(piece, live);
        let is_filled = (coefficients.emission[0]
            + coefficients.rotation[2].abs()
            + coefficients.rotation[0].abs())
        .above(0.0);
        when!(live & is_filled => [gathered] {
            // An image is the part of a ray around one crossing of the plane, up to where it turns back toward that.
            let order = (progress.hits - V::flag((piece.cos * piece.d_cos).above(0.0))).at_least(0.0);
            let propagator = Propagator::new(&coefficients);
            let emerging = propagator.emerging(coefficients.emission) * self.0.weight(order);
            unrolled!(row < 4 => {
                gathered.light[row] = gathered.light[row] + gathered.transmission[row].dot(emerging);
                gathered.transmission[row] = propagator.after(gathered.transmission[row]);
            });
        });
        let (pace, clear) = (next_length(piece, pace, clearance), gathered.transmission[0][0]);
        ((Progress { pace, clear, ..progress }, gathered), pace.one())
    }
}

impl Visitor for Polarimeter<'_> {
    type Memory<V: Number> = (Progress<V>, Gathered<V>);

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> Self::Memory<V> {
        let mut gathered = Gathered::filled(zero);
        unrolled!(row < 4 => { gathered.transmission[row][row] = zero.one() });
        (Progress::begin(zero), gathered)
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        memory: Self::Memory<V>,
        passing: &Passing<V, N>,
        map: &mut RayPlanes,
    ) -> Self::Memory<V> {
        let (crosses, zero) = (passing.crosses(), passing.slot.0.zero());
        let mut cut = memory.0.hits.splat(2.0);
        when!(crosses => [cut] { cut = passing.step.curve(N_Z).solve(0.0) });
        let (cut, stride) = (cut.narrow(), Stride::new(passing.rays, passing.step));
        let mut passage: Self::Memory<V::Single> =
            memory.converted(zero, inlined!(|value: V| value.narrow()));
        match self.emitter {
            Emitter::Plasma(plasma) => {
                let rays = (passing.slot, V::narrow_mask(passing.taken));
                passage = Through(*self, plasma).advance(
                    passage,
                    &stride,
                    [zero, zero.one(), cut],
                    rays,
                    map,
                );
            }
            Emitter::Disk(disk) => {
                when!(V::narrow_mask(crosses) & passage.0.clear.is_set() => [passage] {
                    let (is_on, light) = disk.light(&stride.piece(cut, zero, zero, zero));
                    passage.1.light = (light * self.weight(passage.0.hits)).or_else(is_on, Vector::filled(zero));
                    (passage.0.hits, passage.0.clear) = (passage.0.hits + 1.0, <V::Single as Number>::flag(!is_on));
                })
            }
        }
        passage.converted(memory.0.hits, inlined!(|value| V::widen(value)))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        (_, gathered): Self::Memory<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayPlanes,
    ) -> V {
        let light = gathered.light.converted(slot.0, inlined!(|value: V| value.narrow()));
        map.stokes.scatter(slot, V::narrow_mask(ended), light);
        gathered.light[0].zero()
    }
}
