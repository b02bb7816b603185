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
/// The angle about the hole at which neighboring rays have parted to twice their straight distance.
const PARTING: f64 = 3.6;
/// What one piece of a ray may span: in scale heights, in ln r, and in radians about the hole.
const VERTICAL_STEP: f64 = 0.45;
const RADIAL_STEP: f64 = 0.025;
const ANGULAR_STEP: f64 = 0.1;
/// The thickness from which a slanting path counts in full.
const SOLID_FROM: f64 = 0.1;

pub struct ThickDisk<'a> {
    surface: DiskShader<'a>,
    gas: GasFlow,
    edges: Annulus,
    thickness: f64,
    camera_r: f64,
    pixel_width: f64,
}

impl<'a> ThickDisk<'a> {
    pub fn new(surface: DiskShader<'a>, volume: Volume, optics: &Optics) -> Self {
        Self {
            surface,
            gas: GasFlow::new(optics.camera.hole()),
            edges: volume.extent,
            thickness: volume.thickness,
            camera_r: optics.camera.placement().r,
            pixel_width: optics.camera.pixel_width(optics.size),
        }
    }

    pub fn surface_mut(&mut self) -> &mut DiskShader<'a> {
        &mut self.surface
    }

    /// About how wide a pixel's beam is here. Once rays have gone around the hole they part
    /// exponentially.
    #[inline(always)]
    fn beam_width<V: Real>(&self, r: V, angle: V) -> V {
        let spreading = (math::exp(angle - PARTING) + 1.0) * self.pixel_width;
        if self.camera_r.is_infinite() {
            return spreading;
        }
        let (_, cos) = math::sin_cos(angle.at_most(PI));
        spreading
            * (r * (r - cos * (2.0 * self.camera_r)) + self.camera_r.powi(2)).at_least(0.0).sqrt()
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
    fn time_to_gas<V: Real>(&self, Piece { y, frequency, .. }: &Piece<V>, u: V) -> V {
        let above = y[N_Z].abs() - TOP * self.thickness;
        let rising = (y[DN_Z].square() + (y[N_Z] * *frequency).square()).sqrt();
        let beside = (u - 1.0 / self.edges.inner).max(-u + 1.0 / self.edges.outer);
        (above / rising).max(beside / (y[DU].abs() + u * *frequency * 0.3))
    }

    /// The light and the opacity of a part of the column at a patch, which is at a height in cosθ.
    #[inline]
    fn column(&self, patch: &DiskPatch, height: f32, part: f32) -> Linear {
        let Crossing { r, shift, .. } = patch.crossing;
        let whole = Tap::mean(self.surface.taps(patch), |tap| {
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

        // The turbulence is filtered over a piece, and over the beam's slanting track through the layer.
        let width = self.beam_width(r, piece.angle) * f64::from(PIXEL_SPREAD);
        let track = (width * u * (1.0 / (h * VERTICAL_STEP))).at_least(0.6) * fine;
        let radial = (y[DU].abs() * r + rising.abs() * f64::from(LEAN)) * r;
        let along = [radial * track, piece.momentum.abs() * track];
        let (phi, delay) = (piece.chart.azimuth(y), piece.chart.delay(y));

        let mut columns = [Linear::NONE; MAX_LANES];
        for lane in inside.lanes() {
            let of = |values: &V| values.lane(lane) as f32;
            let change = |r: f32, phi: f32| Crossing { r, phi, ..Crossing::default() };
            let patch = DiskPatch {
                crossing: Crossing { r: of(&r), phi: of(&phi), shift: of(&g), delay: of(&delay) },
                coverage: 1.0,
                axes: [change(of(&along[0]), of(&along[1])), change(of(&width), 0.0)],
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
