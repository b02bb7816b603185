//! `disk.thickness`: the thin disk's gas, spread into a Gaussian layer of height h r.
//!
//! A vertical column glows and hides just as the thin disk does at that place, with turbulence that
//! changes with height. The thin disk is as opaque at any slant, and real gas is not. So a slanting
//! path counts in full from a thickness of 0.1 on, and less and less below that, which makes the
//! thin disk the limit.

use std::f64::consts::{PI, TAU};

use super::DiskShader;
use super::turbulence::{LEAN, Spot, smoothstep};
use crate::beams::{DiskPatch, PIXEL_SPREAD};
use crate::color::Linear;
use crate::geodesic::separated::{DN_Z, DU, N_Z, U};
use crate::kerr::GasFlow;
use crate::lanes::{MAX_LANES, Mask, Real, math};
use crate::shade::tap::Tap;
use crate::trace::{Annulus, Crossing, Optics, Piece, Sample, Substance, Volume};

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

pub struct ThickDisk<'a> {
    surface: DiskShader<'a>,
    gas: GasFlow,
    edges: Annulus,
    thickness: f64,
    camera_r: f64,
    pixel_length: f64,
}

impl<'a> ThickDisk<'a> {
    pub fn new(surface: DiskShader<'a>, volume: Volume, optics: &Optics) -> Self {
        Self {
            surface,
            gas: GasFlow::new(optics.camera.hole()),
            edges: volume.extent,
            thickness: volume.thickness,
            camera_r: optics.camera.placement().r,
            pixel_length: optics.pixel_length(),
        }
    }

    pub fn surface_mut(&mut self) -> &mut DiskShader<'a> {
        &mut self.surface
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
        let slope = math::rough_atan2(piece.y[DU] * r, piece.frequency);
        let bent = (piece.angle - (first - slope)).at_least(0.0).at_most(20.0);
        let parting = bent.square() * 0.25 * (math::exp(bent) * WINDING + 1.0);
        [straight, (parting * r).mul_add(r.splat(self.pixel_length), straight)]
    }

    /// The length that a piece may have within the gas.
    #[inline(always)]
    fn piece_within<V: Real>(&self, piece: &Piece<V>, r: V) -> V {
        let rates = [
            piece.y[DN_Z] * (1.0 / (self.thickness * VERTICAL_STEP)),
            piece.y[DU] * r * (1.0 / RADIAL_STEP),
            piece.frequency * (1.0 / ANGULAR_STEP),
        ];
        math::dot(rates, rates).sqrt().recip()
    }

    /// About the soonest that a ray could reach the gas, which is negative within it. Each speed has a
    /// term for a ray that is turning and has none yet.
    #[inline(always)]
    fn time_to_gas<V: Real>(&self, piece: &Piece<V>, u: V) -> V {
        let y = &piece.y;
        let above = y[N_Z].abs() - TOP * self.thickness;
        let beside = (u - 1.0 / self.edges.inner).max(-u + 1.0 / self.edges.outer);
        (above / piece.rising()).max(beside / (y[DU].abs() + u * piece.frequency * 0.3))
    }

    /// The changes of (r, φ) over which the turbulence is filtered: along the ray, for a piece that is
    /// `fine` long or for the beam's slanting track through the layer; and across it, for the beam's width.
    #[inline(always)]
    fn footprint<V: Real>(&self, piece: &Piece<V>, r: V, fine: V) -> [[V; 2]; 2] {
        let [width, fanned] = self.beam_widths(piece, r);
        let (width, fanned) = (width * f64::from(PIXEL_SPREAD), fanned * f64::from(PIXEL_SPREAD));
        let track = (fanned / (r * (self.thickness * VERTICAL_STEP))).at_least(PIECE_BLUR) * fine;
        let (outward, around) = (piece.y[DU] * r * r, piece.momentum * r + 1e-9);
        let speed = (outward.square() + around.square()).sqrt();
        let (cos, sin) = (outward / speed, around / speed);
        let squared = (speed * track).square() + fanned.square();
        // The pattern leans, so a piece that climbs also crosses it.
        let leaning = (piece.y[DN_Z] * r * fine * (PIECE_BLUR * f64::from(LEAN))).square();
        let sideways = (width.square() + leaning).sqrt();
        let length = (squared + leaning).sqrt();
        [[cos * length, sin * length / r], [-sin * sideways, cos * sideways / r]]
    }

    /// The light and the opacity of a part of the column at a patch, which is at a height in cosθ.
    #[inline]
    fn column(&self, patch: &DiskPatch, height: f32, part: f32) -> Linear {
        let Crossing { r, shift, .. } = patch.crossing;
        let whole = Tap::mean(self.surface.taps(patch, 1.0), |tap| {
            self.surface.light_at(&Spot { height, ..self.surface.spot(patch, tap) }, shift, 4.0)
        });
        let alpha = whole.alpha().clamp(1e-6, 0.9995);
        // Even a smooth disk's walls are soft, or they would fall between the pieces.
        let wall = (2.0 * self.thickness).min(0.12) as f32 * r;
        let inset = (r - self.edges.inner as f32).min(self.edges.outer as f32 - r);
        let hidden = -((-alpha).ln_1p() * part * smoothstep(inset / wall)).exp_m1();
        (whole * (hidden / alpha)).with_alpha(hidden)
    }
}

impl Substance for ThickDisk<'_> {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V> {
        let y = &piece.y;
        let h = self.thickness;
        let zero = piece.length.zero();
        let u = y[U].at_least(1e-9);
        let rising = y[DN_Z];
        let r = u.recip();
        let height = y[N_Z] * (1.0 / h);
        let fine = self.piece_within(piece, r);
        let clearance = self.time_to_gas(piece, u);
        let inside = live & clearance.below(0.0) & height.abs().below(TOP);
        if !inside.any() {
            return Sample::empty(fine, clearance);
        }

        let g = self.gas.shift(piece.energy, piece.momentum, u, y[DU]).at_least(1e-3).at_most(1e3);
        let slant = (h / SOLID_FROM).min(1.0).powi(2);
        let path =
            (rising.square() * (1.0 - slant) + (r / g).square() * slant).sqrt() * piece.length;
        let density = math::exp(height * height * -0.5) - (-0.5 * TOP * TOP).exp();
        let part = density * path * (1.0 / (KEPT * TAU.sqrt() * h));

        let [along, across] = self.footprint(piece, r, fine);
        let (phi, delay) = (piece.chart.azimuth(y), piece.chart.delay(y));

        let mut columns = [Linear::NONE; MAX_LANES];
        for lane in inside.lanes() {
            let of = |values: &V| values.lane(lane) as f32;

            let patch = DiskPatch {
                crossing: Crossing { r: of(&r), phi: of(&phi), shift: of(&g), delay: of(&delay) },
                coverage: 1.0,
                axes: [along, across].map(|[r, phi]| Crossing {
                    r: of(&r),
                    phi: of(&phi),
                    ..Crossing::default()
                }),
                drift: Crossing::default(),
            };
            columns[lane] = self.column(&patch, of(&y[N_Z]), of(&part));
        }
        let mut channels = [zero; 4];
        for (index, channel) in channels.iter_mut().enumerate() {
            *channel = zero.fill(|lane| columns[lane].0[index].into());
        }
        Sample {
            light: [channels[0], channels[1], channels[2]],
            transmission: -channels[3] + 1.0,
            pace: fine,
            clearance,
        }
    }
}
