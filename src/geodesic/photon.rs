//! A photon's constants of motion, and the closed-form test that tells from them whether it came from the sky or the
//! horizon.
//!
//! Lengths are in units of the hole's mass, and a is its spin. The constants E, L and Q are not divided by E, which can
//! be zero or negative in the ergosphere. Radial motion is in u = 1/r and backward Mino time s (ds = −dζ/ρ² for the
//! affine parameter ζ), where (du/ds)² = U(u) = u⁴ R(r) and R is the usual radial potential. A range of u in which U <
//! 0 is a *barrier*, which the ray cannot enter. `docs/physics.md` derives the test. `V` is one number, or one per SIMD
//! lane (see [`crate::kernel`]).

use crate::kernel::{Number, math};
use crate::kerr::BlackHole;

/// Where a ray came from, if no disk is in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The celestial sphere.
    Sky,
    /// The horizon: the ray is part of the shadow.
    Horizon,
}

/// The camera's position, and a photon's momentum there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PhotonAtCamera<V> {
    /// 1/r of the camera, which is 0 for one at infinity.
    pub u: f64,
    pub sin_theta: f64,
    pub cos_theta: f64,
    /// The energy at infinity, E.
    pub energy: V,
    /// du/ds = u² Δ p_r: positive if the ray, followed backward, goes inward.
    pub du: V,
    /// The covariant momentum p_θ.
    pub p_theta: V,
    /// L/sinθ, which is regular on the axis.
    pub ell: V,
}

/// A photon that arrives at the camera, which measures its energy as 1.
#[derive(Clone, Copy, Debug)]
pub struct Photon<V = f64> {
    pub(crate) hole: BlackHole,
    pub(crate) at_camera: PhotonAtCamera<V>,
    /// The energy at infinity, E = −p_t.
    pub energy: V,
    /// The angular momentum about the axis, L = p_φ.
    pub momentum: V,
    /// The Carter constant Q.
    pub carter: V,
}

/// Where a photon came from, as its radial potential tells without any integration.
#[derive(Clone, Copy)]
pub(crate) struct OriginTest<V: Number> {
    /// Whether the ray, followed backward, reaches the celestial sphere.
    pub from_sky: V::Mask,
    /// False for a ray that never was outside the horizon, which only a camera inside it sees.
    pub from_outside: V::Mask,
    /// How far the ray stays from being trapped on the photon shell, from 0 on the critical curve (the shadow's edge)
    /// to at most 1. Without spin it is |1 − b²/27|, where b is the total impact parameter. Errors along the ray grow
    /// as its inverse.
    pub critical_margin: V,
}

impl<V: Number> Photon<V> {
    #[inline(always)]
    pub(crate) fn new(hole: BlackHole, at_camera: PhotonAtCamera<V>) -> Self {
        let PhotonAtCamera { sin_theta, cos_theta, energy, p_theta, ell, .. } = at_camera;
        let carter =
            p_theta.square() + (ell.square() - (energy * hole.spin()).square()) * cos_theta.powi(2);
        Self { hole, at_camera, energy, momentum: ell * sin_theta, carter }
    }

    /// J = Q + L².
    #[inline(always)]
    pub(crate) fn j(&self) -> V {
        self.momentum.mul_add(self.momentum, self.carter)
    }

    /// K = Q + (L − aE)², written as a sum of squares so that rounding cannot make it negative.
    #[inline(always)]
    pub(crate) fn k(&self) -> V {
        let PhotonAtCamera { sin_theta, p_theta, ell, .. } = self.at_camera;
        p_theta.square() + (ell - self.energy * (self.hole.spin() * sin_theta)).square()
    }

    /// a (aE − L): the coefficient of u² in p = E + a (aE − L) u², which is u² times the usual P = E (r² + a²) − aL.
    #[inline(always)]
    pub(crate) fn p_coefficient(&self) -> V {
        (self.energy * self.hole.spin() - self.momentum) * self.hole.spin()
    }

    /// The coefficients of u, u² and u³ in d²u/ds² = U′(u)/2.
    #[inline(always)]
    pub(crate) fn radial_force(&self) -> [V; 3] {
        let a = self.hole.spin();
        [(self.energy * a).square() - self.j(), self.k() * 3.0, self.carter * (-2.0 * a * a)]
    }

    /// The radial potential U(u) = (du/ds)² = p² − K u² Δ/r². The hole's `scaled_delta` is Δ/r².
    #[inline(always)]
    pub(crate) fn radial_potential(&self, u: V) -> V {
        let p = self.p_coefficient().mul_add(u * u, self.energy);
        p * p - self.k() * u * u * self.hole.scaled_delta(u)
    }

    /// The u outside the horizon at which U is least: the top of the barrier, if there is one. It is the horizon's u if
    /// U has no minimum outside. U′/u is a quadratic, so this takes no iteration.
    #[inline(always)]
    pub(crate) fn barrier_top(&self) -> V {
        let [c1, c2, c3] = self.radial_force();
        let discriminant = c2 * c2 - c1 * c3 * 4.0;
        let root = c1 * -2.0 / (c2 + discriminant.at_least(0.0).sqrt());
        let horizon_u = c1.splat(1.0 / self.hole.outer_horizon());
        V::select(root.above(0.0) & !discriminant.below(0.0), root.min(horizon_u), horizon_u)
    }

    /// Finds where the ray came from. If there is a barrier, it came from the sky just when the camera is above that.
    /// Otherwise it came from the sky just when, followed backward, it goes outward.
    #[inline(always)]
    pub(crate) fn classify(&self) -> OriginTest<V> {
        let PhotonAtCamera { u, du, energy, .. } = self.at_camera;
        let horizon_u = 1.0 / self.hole.outer_horizon();
        let top = self.barrier_top();
        let margin = self.radial_potential(top) / energy.square();
        let has_barrier = margin.below(0.0) & top.below(horizon_u);
        let camera_above = top.above(u);
        let outward = du.below(0.0);
        let crosses_horizon = (self.p_coefficient() * horizon_u.powi(2) + energy).above(0.0);
        let from_outside = crosses_horizon | du.splat(u).below(horizon_u);
        let from_sky = (has_barrier & camera_above | !has_barrier & outward) & energy.above(0.0);
        let nears_barrier = camera_above & !outward | !camera_above & !du.above(0.0);
        // A ray that starts beside the photon shell has lingered there even if it moves away, so its margin is small
        // until it has some radial speed.
        let leaving_margin = (du / energy).square();
        OriginTest {
            from_sky: from_sky & from_outside,
            from_outside,
            critical_margin: V::select(
                nears_barrier,
                margin.abs(),
                margin.abs().max(leaving_margin),
            )
            .at_most(1.0),
        }
    }
}

impl Photon {
    /// Where the photon came from, if no disk is in the way. This is the test that the renderer
    /// uses, and it holds for every camera.
    pub fn origin(&self) -> Origin {
        if self.classify().from_sky { Origin::Sky } else { Origin::Horizon }
    }

    /// The momentum p_r as it arrives. Outside the horizon it is positive if the photon is rising.
    pub fn radial_momentum(&self) -> f64 {
        self.at_camera.du / self.hole.scaled_delta(self.at_camera.u)
    }

    /// The momentum p_θ as it arrives.
    pub fn polar_momentum(&self) -> f64 {
        self.at_camera.p_theta
    }

    /// The radial turning points: the radii outside the horizon at which the radial potential vanishes, lowest first.
    /// There are two or none, and the photon cannot be between them.
    pub fn turning_points(&self) -> Vec<f64> {
        let top = self.barrier_top();
        let horizon_u = 1.0 / self.hole.outer_horizon();
        if self.radial_potential(top) >= 0.0 || top >= horizon_u {
            return Vec::new();
        }
        let root =
            |allowed: f64| 1.0 / math::bisect(top, allowed, |u| self.radial_potential(u) < 0.0);
        vec![root(horizon_u), root(0.0)]
    }
}
