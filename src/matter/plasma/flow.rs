//! Hot, magnetized gas that shines by synchrotron light, whether a formula or a simulation says where it is.

use super::Riaf;
use super::pace::{PER_DEPTH, Pacing};
use super::snapshot::Simulation;
use super::synchrotron::{Electrons, Units};
use crate::geodesic::Piece;
use crate::kerr::{BlackHole, FourVector};
use crate::lanes::{Bundle, Real, Vector, record, when};
use crate::matter::sight::Incidence;
use crate::matter::{Coefficients, Polarized};

const PACING: Pacing =
    Pacing { per_ln_r: 10.0, per_ln_gap: 2.0, per_radian: 10.0, least_gap: 0.004 };
/// Light that has struggled out from within this gap over the horizon is so dim that its gas's structure matters less.
const DIM_GAP: f64 = 0.04;

record! {
    /// The gas at a place.
    pub struct Fluid<V> {
        electrons: Electrons<V>,
        velocity: FourVector<V>,
        /// The direction of its field, within the slice.
        field: Vector<V>,
        /// The pieces that its structure needs in a unit of Mino time.
        rate: V,
    }
}

pub enum Flow {
    /// With the radius of the ISCO.
    Riaf(Riaf, f64),
    Simulation(Simulation),
}

pub struct FlowMedium {
    pub flow: Flow,
    pub hole: BlackHole,
    pub units: Units,
    pub outermost: f64,
    pub fineness: f64,
}

impl FlowMedium {
    #[inline(always)]
    pub fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Polarized<V> {
        let (event, zero) = (Incidence::of(piece, self.hole, self.outermost), piece.u.zero());
        let (place, gap) = (&event.place, -piece.u * self.hole.outer_horizon() + 1.0);
        let (is_outside, has_sunk) =
            (piece.u.below(1.0 / self.outermost), PACING.has_sunk(piece, gap));

        let (mut coefficients, mut structure) = (Coefficients::filled(zero), zero);
        when!(live & !is_outside & !has_sunk => [coefficients, structure] {
            let parcel = match &self.flow {
                Flow::Riaf(riaf, isco) => riaf.parcel(piece, place, &self.units, *isco),
                Flow::Simulation(simulation) => simulation.parcel(piece, &event),
            };
            let sight = event.seen_by(parcel.velocity, place.field(parcel.field, parcel.velocity));
            coefficients = self.units.coefficients(parcel.electrons, &sight).times(place.rho_squared);
            structure = parcel.rate;
        });

        // Light that comes in through the horizon has nothing singular about it there.
        let gap = V::select(piece.du.above(0.0), gap.at_least(0.0), zero + 1e3);
        let (course, structure) =
            (PACING.rate(piece, place.r, gap), structure * gap / (gap + DIM_GAP));
        let rate = (Vector([course, structure]).length() + coefficients.absorption[0] * PER_DEPTH)
            * self.fineness;
        let ahead = (-piece.u + 1.0 / self.outermost) / piece.du.max(piece.energy.abs());
        Polarized {
            coefficients: coefficients.times(piece.length),
            pace: PACING.pace(piece, [rate, gap], self.outermost),
            clearance: ahead,
        }
    }
}
