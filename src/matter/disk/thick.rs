//! `disk.thickness`: the thin disk's gas, spread into a Gaussian layer of height h r.
//!
//! A vertical column glows and hides just as the thin disk does at that place, with turbulence that
//! changes with height. The thin disk is as opaque at any slant, and real gas is not. So a slanting
//! path counts in full from a thickness of 0.1 on, and less and less below that, which makes the
//! thin disk the limit.

use std::f64::consts::{PI, TAU};

use super::Disk;
use super::spot::Spot;
use super::thin::ThinDisk;
use super::turbulence::LEAN;
use crate::geodesic::Piece;
use crate::kerr::GasFlow;
use crate::lanes::{Bundle, Real, Vector, math, repeat, when};
use crate::matter::{
    Annulus, Contact, Glow, Hit, Medium, Patch, Sample, Stage, Surface, Tap, Volume,
};
use crate::raster::PIXEL_SPREAD;

/// The layer ends at this many scale heights.
const TOP: f64 = 3.6;
/// The part of the Gaussian's integral that is left, once it is lowered to reach 0 there.
const KEPT: f64 = 0.9953;
/// Rays that are bent by α part by α²/4 for each M between them, and once they go around the hole by this
/// part of e^α times more.
const WINDING: f64 = 1.0 / 18.0;
/// What one piece of a ray may span: in scale heights, in ln r, and in radians about the hole.
const VERTICAL_STEP: f64 = 0.45;
const RADIAL_STEP: f64 = 0.025;
const ANGULAR_STEP: f64 = 0.1;
/// The standard deviation of the blur that hides the pieces, in their lengths.
const PIECE_BLUR: f64 = 0.6;
/// The thickness from which a slanting path counts in full.
const SOLID_FROM: f64 = 0.1;
/// The most texels that one standard deviation of a piece's footprint may span.
const LONGEST: f64 = 4.0;
/// Even a smooth disk's walls are soft, or they would fall between the pieces: over two scale heights, and
/// at most this part of the radius.
const WIDEST_WALL: f64 = 0.12;

pub struct ThickDisk {
    surface: ThinDisk,
    gas: GasFlow,
    edges: Annulus,
    thickness: f64,
    camera_r: f64,
    pixel_length: f64,
}

impl ThickDisk {
    pub fn new(volume: Volume, disk: &Disk, stage: &Stage) -> Self {
        Self {
            surface: ThinDisk::new(disk, stage),
            gas: GasFlow::new(stage.hole),
            edges: volume.extent,
            thickness: volume.thickness,
            camera_r: stage.camera_r,
            pixel_length: stage.pixel_length,
        }
    }

    /// About how wide a pixel's beam is here: across the plane of its orbit, and in that plane, where
    /// lensing has fanned it out.
    #[inline(always)]
    fn beam_widths<V: Real>(&self, piece: &Piece<V>, r: V) -> [V; 2] {
        let straight = if self.camera_r.is_infinite() {
            r.splat(self.pixel_length)
        } else {
            let (_, cos) = math::sin_cos(piece.angle.at_most(PI));
            let squared = r * (r - cos * (2.0 * self.camera_r)) + self.camera_r.powi(2);
            squared.at_least(0.0).sqrt() * (self.pixel_length / self.camera_r)
        };
        // A straight ray's slope to the circles around the hole changes by just the angle that it sweeps.
        let sideways = (piece.frequency / piece.energy.abs() * (1.0 / self.camera_r)).at_most(1.0);
        let first = math::rough_atan2((-sideways.square() + 1.0).sqrt(), sideways);
        let slope = math::rough_atan2(piece.du * r, piece.frequency);
        let bent = (piece.angle - (first - slope)).at_least(0.0).at_most(20.0);
        let parting = bent.square() * 0.25 * (math::exp(bent) * WINDING + 1.0);
        [straight, (parting * r).mul_add(r.splat(self.pixel_length), straight)]
    }

    /// The length that a piece may have within the gas.
    #[inline(always)]
    fn piece_within<V: Real>(&self, piece: &Piece<V>, r: V) -> V {
        let rates = [
            piece.d_cos * (1.0 / (self.thickness * VERTICAL_STEP)),
            piece.du * r * (1.0 / RADIAL_STEP),
            piece.frequency * (1.0 / ANGULAR_STEP),
        ];
        Vector(rates).length().recip()
    }

    /// About the soonest that a ray could reach the gas, which is negative within it. Each speed has a
    /// term for a ray that is turning and has none yet.
    #[inline(always)]
    fn time_to_gas<V: Real>(&self, piece: &Piece<V>, u: V) -> V {
        let above = piece.cos.abs() - TOP * self.thickness;
        let beside = (u - 1.0 / self.edges.inner).max(-u + 1.0 / self.edges.outer);
        (above / piece.rising()).max(beside / (piece.du.abs() + u * piece.frequency * 0.3))
    }

    /// The changes of (r, φ) over which the turbulence is filtered: along the ray, for a piece that is
    /// `fine` long or for the beam's slanting track through the layer; and across it, for the beam's width.
    #[inline(always)]
    fn footprint<V: Real>(&self, piece: &Piece<V>, r: V, fine: V) -> [[V; 2]; 2] {
        let [width, fanned] = self.beam_widths(piece, r);
        let (width, fanned) = (width * PIXEL_SPREAD, fanned * PIXEL_SPREAD);
        let track = (fanned / (r * (self.thickness * VERTICAL_STEP))).at_least(PIECE_BLUR) * fine;
        let (outward, around) = (piece.du * r * r, piece.momentum * r + 1e-9);
        let speed = (outward.square() + around.square()).sqrt();
        let (cos, sin) = (outward / speed, around / speed);
        let squared = (speed * track).square() + fanned.square();
        // The pattern leans, so a piece that climbs also crosses it.
        let leaning = (piece.d_cos * r * fine * (PIECE_BLUR * LEAN)).square();
        let sideways = (width.square() + leaning).sqrt();
        let length = (squared + leaning).sqrt();
        [[cos * length, sin * length / r], [-sin * sideways, cos * sideways / r]]
    }

    /// The light and the opacity of the whole column through a piece.
    #[inline(always)]
    fn column<V: Real>(
        &self,
        piece: &Piece<V>,
        at: Contact<V>,
        fine: V,
        live: V::Mask,
    ) -> Vector<V, 4> {
        let (zero, one) = (fine.zero(), fine.one());
        let still = Contact::filled(zero);
        let [along, across] = self.footprint(piece, at.r, fine);
        let patch = Patch {
            hit: Hit { surface: zero, at },
            coverage: one,
            axes: [
                Contact { r: along[0], phi: along[1], ..still },
                Contact { r: across[0], phi: across[1], ..still },
            ],
            share: one,
            longest: zero + LONGEST,
            stagger: zero,
        };
        let taps = self.surface.taps(&patch, still).only(live);
        let mut sum = Vector::filled(zero);
        repeat!(for index in taps => [sum] {
            let tap = Tap::new(index, taps);
            let spot = Spot { height: piece.cos, ..self.surface.spot(&patch, still, tap) };
            sum = sum.plus(self.surface.light(&spot, at.shift, patch.longest, index.lt(taps)), tap.length);
        });
        sum
    }
}

impl Medium for ThickDisk {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
        let h = self.thickness;
        let u = piece.u.at_least(1e-9);
        let r = u.recip();
        let height = piece.cos * (1.0 / h);
        let fine = self.piece_within(piece, r);
        let mut sample = Sample::empty(fine, self.time_to_gas(piece, u));
        let inside = live & sample.clearance.below(0.0) & height.abs().below(TOP);
        when!(inside => [sample] {
            let g = self.gas.shift(piece.energy, piece.momentum, u, piece.du).within(1e-3, 1e3);
            let slant = (h / SOLID_FROM).min(1.0).powi(2);
            let path = (piece.d_cos.square() * (1.0 - slant) + (r / g).square() * slant).sqrt() * piece.length;
            let density = math::exp(height * height * -0.5) - (-0.5 * TOP * TOP).exp();
            let inset = (r - self.edges.inner).min(-r + self.edges.outer);
            let wall = math::smoothstep(inset * u * (1.0 / (2.0 * h).min(WIDEST_WALL)));
            let part = density * path * wall * (1.0 / (KEPT * TAU.sqrt() * h));

            let at = Contact { r, phi: piece.azimuth(), shift: g, delay: piece.delay() };
            let column = Glow::of(self.column(piece, at, fine, inside));
            // The column's optical depth, over how much it hides.
            let cover = column.cover.within(0.0, 0.9995);
            let depth = V::select(cover.below(1e-3), cover * 0.5 + 1.0, -math::ln(-cover + 1.0) / cover);
            sample.source = Glow { cover, ..column }.times(depth * part);
        });
        sample
    }
}
