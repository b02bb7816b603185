//! `[plasma]`: the analytic accretion flow of the Event Horizon Telescope's code comparison
//! (Gold et al. 2020, ApJ 897, 148).

use super::band::centimeters;
use super::{Annulus, AnyMedium, Band, Glow, Kind, Medium, Sample, Stage, Volume};
use crate::geodesic::Piece;
use crate::kerr::BlackHole;
use crate::lanes::{Bundle, Real, Vector, math};

/// Janskys in an erg/s/cm²/Hz.
const JANSKYS: f64 = 1e23;

/// Nothing of the plasma is left beyond this many of its radii, or of its scale heights.
const EDGE: f64 = 6.5;
/// The path ends this near the horizon, in parts of its radius.
const CLEARANCE: f64 = 1e-5;

/// The pieces of a ray to a unit of ln r, of the logarithm of its height over the horizon, of its angle
/// about the hole, and of optical depth.
const PER_LN_R: f64 = 16.0;
const PER_LN_GAP: f64 = 8.0;
const PER_RADIAN: f64 = 14.0;
const PER_DEPTH: f64 = 3.0;
/// The same for a scale height.
const PER_HEIGHT: f64 = 3.3;
/// The greatest opacity that is marched through. One that is greater has its surface in the same place.
const MOST_OPAQUE: f64 = 1e10;

/// A glowing, absorbing plasma around a hole of known mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plasma {
    /// The hole's mass, in solar masses.
    pub mass: f64,
    /// Its distance, in parsecs.
    pub distance: f64,
    /// The observed frequency, in hertz.
    pub frequency: f64,
    /// The frequency ν_p at which its emissivity and its absorption are given.
    pub reference_frequency: f64,
    /// The emissivity C at the center, in erg/s/cm³/Hz/sr.
    pub emissivity: f64,
    /// The absorption A.
    pub absorption: f64,
    /// The spectral index α.
    pub spectral_index: f64,
    /// The standard deviation of its density in radius, in M.
    pub radius: f64,
    /// The flattening h.
    pub flattening: f64,
    /// The rotation l₀.
    pub rotation: f64,
    /// The full width at half maximum of a telescope's beam, in radians.
    pub beam: f64,
}

impl Kind for Plasma {
    fn volume(&self, hole: BlackHole) -> Option<Volume> {
        let extent = Annulus { inner: hole.outer_horizon(), outer: EDGE * self.radius };
        Some(Volume::fading(extent, 1.0 / self.flattening).plain())
    }

    fn band(&self) -> Option<Band> {
        let Self { mass, distance, frequency, beam, .. } = *self;
        // An opacity that is held down takes the emissivity with it, which keeps the source function.
        let unit = self.column() * JANSKYS * (MOST_OPAQUE / self.opacity()).min(1.0);
        Some(Band { mass, distance, frequency, beam, unit })
    }

    fn levels(&self) -> Vec<f64> {
        vec![self.emissivity, self.absorption, self.radius.powi(2), self.flattening, self.frequency]
    }

    fn medium(&self, stage: &Stage) -> Option<AnyMedium> {
        let opacity = self.opacity().min(MOST_OPAQUE);
        Some(AnyMedium::Plasma(PlasmaMedium { plasma: *self, hole: stage.hole, opacity }.into()))
    }
}

impl Plasma {
    /// The intensity, in cgs, from one M of the densest plasma at rest, at the observed frequency.
    fn column(&self) -> f64 {
        let spectrum = (self.frequency / self.reference_frequency).powf(-self.spectral_index);
        self.emissivity * spectrum * centimeters(self.mass)
    }

    /// The optical depth of the same.
    fn opacity(&self) -> f64 {
        self.absorption * self.column() * (self.frequency / self.reference_frequency).powf(-2.5)
    }
}

pub struct PlasmaMedium {
    plasma: Plasma,
    hole: BlackHole,
    opacity: f64,
}

impl PlasmaMedium {
    /// 1/g for gas with u_μ ∝ (−1, 0, 0, l), and whether any gas can move so.
    #[inline(always)]
    fn redshift<V: Real>(
        &self,
        piece: &Piece<V>,
        r: V,
        sin_squared: V,
        rho_squared: V,
    ) -> (V, V::Mask) {
        let cylinder = r * sin_squared.sqrt();
        let l = cylinder * cylinder.sqrt() * self.plasma.rotation / (cylinder + 1.0);
        let delta = self.hole.scaled_delta(piece.u) * r * r;
        let [tt, t_phi, phi_phi] = self.hole.scaled_inverse_metric(r, delta, sin_squared);
        let time = tt - t_phi * l;
        let around = t_phi + phi_phi * l;
        let norm = (time - around * l) * rho_squared * delta;
        let redshift = (piece.energy * time - piece.momentum * around) / norm.sqrt();
        (redshift, norm.above(0.0) & delta.above(0.0))
    }

    /// How many pieces a unit of Mino time needs for the ray's course, at a `gap` over the horizon that is
    /// in parts of r. Then the scale heights that it may rise or fall by in that time.
    #[inline(always)]
    fn rates<V: Real>(&self, piece: &Piece<V>, r: V, gap: V) -> (V, V) {
        let radial = piece.du.abs() * (r * PER_LN_R + gap.at_least(CLEARANCE).recip() * PER_LN_GAP);

        let course = (radial.square() + (piece.frequency * PER_RADIAN).square()).sqrt();
        (course, piece.rising() * self.plasma.flattening)
    }
}

impl Medium for PlasmaMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, _: V::Mask) -> Sample<V> {
        let plasma = &self.plasma;
        let zero = piece.length.zero();
        let u = piece.u.at_least(0.5 / (EDGE * plasma.radius));
        let cos = piece.cos;
        let r = u.recip();
        let height = cos * plasma.flattening;
        let rho_squared = r * r + (cos * self.hole.spin()).square();
        let (redshift, possible) =
            self.redshift(piece, r, (-cos * cos + 1.0).at_least(1e-7), rho_squared);
        let gap = (-u * self.hole.outer_horizon() + 1.0).abs();
        let present =
            possible & redshift.above(0.0) & r.below(EDGE * plasma.radius) & gap.above(CLEARANCE);

        // Per unit of Mino time: g³ j_ν and α_ν, each times the length ρ²/g in the gas's frame.
        let ln_density = ((r * (1.0 / plasma.radius)).square() + height * height) * -0.5;
        let ln_glow = ln_density - math::ln(redshift) * (2.0 + plasma.spectral_index);
        let glow = V::select(present, math::exp(ln_glow.at_most(60.0)) * rho_squared, zero);

        let dimming = V::select(present, glow * redshift.sqrt() * self.opacity, zero);

        let sunk = gap.below(CLEARANCE) | u.above(1.0 / self.hole.outer_horizon());
        let (course, rising) = self.rates(piece, r, gap);
        let rate = (course.square() + (rising * PER_HEIGHT).square()).sqrt() + dimming * PER_DEPTH;
        Sample {
            source: Glow { color: Vector::filled(zero), intensity: glow, cover: dimming }
                .times(piece.length),
            pace: V::select(sunk & piece.du.above(0.0), piece.frequency.recip(), rate.recip()),
            clearance: (height.abs() - EDGE) / rising.at_least(1e-20),
            overshoot: zero,
        }
    }
}
