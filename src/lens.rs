//! The deflection lens: an approximation of a hole without spin by one bend of each straight ray, cheap enough for a
//! game.
//!
//! The bend is a fit to the exact Schwarzschild deflection, and is our own (see `docs/lens.md`). It applies inside a
//! sphere of radius S. `shaders/lens.glsl` is the same model for a GPU, and takes its coefficients from here. Lengths
//! are in units of the hole's mass M, and `V` is one number, or one per SIMD lane.

use std::f64::consts::PI;

use crate::kernel::{Number, math};

/// The critical impact parameter b_c = 3√3, under which a ray is captured.
pub const CRITICAL_IMPACT: f64 = 5.196_152_422_706_632;

/// The coefficients of P, lowest power first, in the fitted deflection x (P(x) − L(x) ln(1 − x)), where x = b_c/b.
///
/// They come from `examples/fit_lens.rs`, and keep both limits exactly: 4/b far away, and Darwin's (1959) logarithm at
/// b_c. The factor x keeps the logarithm's rounding small in `f32`.
pub const POLYNOMIAL: [f64; 5] = [0.769_800_4, -1.728_780_1, 0.444_852, -0.075_991_1, 0.189_888_7];
/// The coefficients of L, lowest power first. See [`POLYNOMIAL`].
pub const LOGARITHM: [f64; 2] = [2.158_700_5, -1.158_700_5];

/// The fitted deflection, in radians, for an impact parameter b above [`CRITICAL_IMPACT`].
///
/// ```
/// use kerr_render::lens::{deflection, exact_deflection};
///
/// assert!((deflection(6.0) / exact_deflection(6.0) - 1.0).abs() < 1e-3);
/// assert!((deflection(1e6) / 4e-6 - 1.0).abs() < 1e-3); // Einstein's 4/b
/// ```
pub fn deflection(b: f64) -> f64 {
    fitted_deflection(CRITICAL_IMPACT / b)
}

/// The fitted deflection in radians, at x = b_c/b.
#[inline(always)]
fn fitted_deflection<V: Number>(x: V) -> V {
    let logarithm = math::ln((-x + 1.0).at_least(1e-7));
    x * (math::polynomial(x, &POLYNOMIAL) - math::polynomial(x, &LOGARITHM) * logarithm)
}

/// The exact deflection in radians for the impact parameter `b`, by quadrature of (du/dφ)² = 1/b² − u² + 2u³, where
/// u = 1/r.
pub fn exact_deflection(b: f64) -> f64 {
    // The cubic's roots, in rising order. The ray's turning point is u2.
    let angle = 2.0 / 3.0 * (CRITICAL_IMPACT / b).asin();
    let [u1, u2, u3] = [-2.0, 2.0, 0.0].map(|k| 1.0 / 6.0 + (k * PI / 3.0 - angle).cos() / 3.0);
    // With u = u2 − (u3 − u2) sinh² w the integrand is smooth, and Simpson's rule is enough.
    let steps = 512;
    let end = (u2 / (u3 - u2)).sqrt().asinh();
    let term = |step: i32| {
        let weight = if step == 0 || step == steps { 1 } else { 2 + 2 * (step % 2) };
        let w = end * f64::from(step) / f64::from(steps);
        f64::from(weight) / (2.0 * (u2 - u1 - (u3 - u2) * w.sinh().powi(2))).sqrt()
    };
    4.0 * (0..=steps).map(term).sum::<f64>() * end / f64::from(3 * steps) - PI
}

/// A sphere around the hole, in which rays bend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The sphere's radius S, in M.
    pub radius: f64,
}

impl Lens {
    /// The radius of the shadow that the lens shows, in M. It is b_c/(1 + b_c/S), since a ray that passes the center at
    /// the distance d is given b = d/(1 − d/S).
    pub fn shadow_radius(self) -> f64 {
        CRITICAL_IMPACT / (1.0 + CRITICAL_IMPACT / self.radius)
    }

    /// x = b_c/b, held within 0 to 1, for a line that passes the center at this `distance` d. The remap b = d/(1 − d/S)
    /// takes the bending to zero at the sphere's edge.
    #[inline(always)]
    fn critical_ratio<V: Number>(self, distance: V) -> V {
        ((distance.recip() - 1.0 / self.radius) * CRITICAL_IMPACT).at_least(0.0).at_most(1.0)
    }

    /// The angle in radians by which a line of sight is bent, and whether the hole captures it (a boolean per lane).
    ///
    /// The line's nearest point is at the distance `miss` from the center. `start` is the camera's position along the
    /// line from that point, which is negative if the hole is ahead. `camera_r` is its distance from the center.
    ///
    /// For a camera inside the sphere, some of the bending lies on the side of the camera that is away from the nearest
    /// point. That part, `outer_part`, has the weak-field form, scaled by the deflection at the camera's own radius,
    /// which is 0 at the sphere's edge.
    #[inline(always)]
    pub(crate) fn deflect<V: Number>(self, miss: V, start: V, camera_r: f64) -> (V, V::Mask) {
        let x = self.critical_ratio(miss);
        let approaches = start.below(0.0);
        let outer_part = miss * (0.5 * fitted_deflection(self.critical_ratio(camera_r)))
            / (start.abs() + camera_r.min(self.radius));
        (
            V::select(approaches, fitted_deflection(x) - outer_part, outer_part),
            approaches & !x.below(1.0),
        )
    }
}
