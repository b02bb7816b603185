//! The coefficients of polarized transfer for thermal synchrotron radiation.
//!
//! Emission is Dexter's fit (2016, MNRAS 462, 115), and absorption follows by Kirchhoff's law. Faraday conversion and
//! rotation are Shcherbakov's (2008, ApJ 688, 695), with Dexter's tail for the first. These are the defaults of the ray
//! tracer ipole, against which they are tested.
//!
//! Θ = kT/mc² is the electrons' temperature, ϑ is the angle between the photon and the field, and g is the observed
//! over the emitted frequency. In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane,
//! and `record!` declares a struct of `V`s.

use std::f64::consts::{PI, SQRT_2, TAU};
use std::sync::LazyLock;

use crate::kernel::{Number, Real, TabulatedFunction, Vector, math, record};
use crate::matter::TransferCoefficients;
use crate::matter::cgs::{
    self, ELECTRON_CHARGE, ELECTRON_MASS, ELECTRON_REST_ENERGY, JANSKYS_PER_CGS, LIGHT_SPEED,
    PLANCK,
};
use crate::matter::fluid_frame::FluidFrameRay;

/// The least Θ.
pub const MIN_ELECTRON_TEMPERATURE: f64 = 1e-3;
/// The greatest degree of polarization.
const MAX_POLARIZATION: f64 = 0.99;
/// Emission is taken as 0 where its exponential factor is under e to minus this power.
const MAX_EXPONENT: f64 = 70.0;

/// The ratio K₀/K₁ of modified Bessel functions at 1/Θ, tabulated against ln Θ.
static BESSEL_RATIO: LazyLock<TabulatedFunction> = LazyLock::new(|| {
    TabulatedFunction::new([MIN_ELECTRON_TEMPERATURE.ln(), 10.0], 68, |ln_theta| {
        // K_n(z) e^z is the integral of e^(z − z cosh t) cosh nt over t > 0, for which the midpoint rule converges
        // fast.
        let z = (-ln_theta).exp();
        let cosines =
            (0..80).map(|step| ((f64::from(step) + 0.5) * 0.25 / z.max(1.0).sqrt()).cosh());
        let weighted = cosines.map(|cosh| Vector([1.0, cosh]) * (z - z * cosh).exp());
        let Vector([k0, k1]) = weighted.fold(Vector([0.0; 2]), |sum, term| sum + term);
        k0 / k1
    })
});

record! {
    /// Thermal electrons in a magnetic field, in [scaled units](SynchrotronUnits) that suit `f32`.
    pub struct Electrons<V> {
        /// The number density n, as e²nM/mcν, where M is the gravitational radius.
        density: V,
        /// Θ = kT/mc².
        temperature: V,
        /// The field's strength, as its cyclotron frequency over the observed frequency ν.
        field: V,
    }
}

/// The factors from cgs to the units of [`Electrons`], for one hole's mass and one observed frequency ν.
#[derive(Clone, Copy)]
pub struct SynchrotronUnits {
    /// The scaled density of one electron per cm³.
    pub per_electron: f64,
    /// The scaled field of one gauss.
    pub per_gauss: f64,
    /// hν/mc².
    photon_energy: f64,
    /// Janskys per steradian in the unit of intensity, which is the Rayleigh–Jeans intensity at Θ = 1.
    pub intensity_unit: f64,
}

impl SynchrotronUnits {
    /// The units for a hole of `mass` solar masses, at a frequency in hertz.
    pub fn new(mass: f64, frequency: f64) -> Self {
        let m_c_nu = ELECTRON_MASS * LIGHT_SPEED * frequency;
        Self {
            per_electron: ELECTRON_CHARGE * ELECTRON_CHARGE * cgs::gravitational_radius(mass)
                / m_c_nu,
            per_gauss: ELECTRON_CHARGE / (TAU * m_c_nu),
            photon_energy: PLANCK * frequency / ELECTRON_REST_ENERGY,
            intensity_unit: 2.0 * frequency * frequency * ELECTRON_MASS * JANSKYS_PER_CGS,
        }
    }

    /// The coefficients per M of affine length, which is 1/g M in the gas's rest frame. The `ray` has g as `shift`, the
    /// sine and cosine of ϑ, and as `unit_qu` the Q and U of light that is fully polarized perpendicular to the field.
    #[inline(always)]
    pub fn coefficients<V: Real>(
        &self,
        electrons: Electrons<V>,
        ray: &FluidFrameRay<V>,
    ) -> TransferCoefficients<V> {
        let (density, theta) = (
            electrons.density.clamped(0.0, 1e18),
            electrons.temperature.clamped(MIN_ELECTRON_TEMPERATURE, 1e6),
        );
        let (shift, sin) = (ray.shift.clamped(1e-6, 1e4), ray.sin.at_least(1e-4));
        // The cyclotron frequency over the photon's, in the gas's frame.
        let cyclotron = (electrons.field * shift).clamped(1e-24, 1e3);

        let (strength, [linear, circular]) =
            emission(cyclotron * sin * theta.square() * 1.5, ray.cos / (sin * theta));
        let per_intensity =
            Vector([theta.one(), ray.unit_qu[0] * linear, ray.unit_qu[1] * linear, circular]);
        let intensity = (density * shift / theta.square() * strength).at_most(1e24);
        let h_nu_over_kt = ((shift * theta).recip() * self.photon_energy).at_most(30.0);
        // The Planck function as observed, in the unit of intensity. `planck_factor` is x/(eˣ − 1).
        let planck = shift * theta * math::planck_factor(h_nu_over_kt);

        let k0_over_k1 = BESSEL_RATIO.eval(math::ln(theta));
        // The recurrence K₂ = K₀ + 2Θ K₁ gives the other ratio. x is Shcherbakov's X.
        let (faraday, k1_over_k2) = (density * cyclotron, (k0_over_k1 + theta * 2.0).recip());
        let x = (theta * (sin * cyclotron * (1000.0 * SQRT_2)).sqrt()).at_most(1e4);
        let conversion =
            faraday * cyclotron * sin.square() * (k1_over_k2 + theta * 6.0) * conversion_factor(x);
        let rotation =
            faraday * ray.cos * k0_over_k1 * k1_over_k2 * (math::ln(x * 0.035 + 1.0) * -0.22 + 2.0);
        TransferCoefficients {
            emission: per_intensity * intensity,
            absorption: per_intensity * (intensity / planck).at_most(1e24),
            rotation: Vector([ray.unit_qu[0] * conversion, ray.unit_qu[1] * conversion, rotation]),
        }
    }
}

/// Dexter's fits. Returns the emissivity of I without its prefactor, and the fractions Q/I and V/I, given the critical
/// frequency over the photon's and cot ϑ/Θ.
#[inline(always)]
fn emission<V: Number>(critical_ratio: V, cot_over_theta: V) -> (V, [V; 2]) {
    let w = math::pow(critical_ratio, 1.0 / 3.0).clamped(1e-4, 1e3);
    let total = math::polynomial(w, &[1.0, 1.92, 0.9977]);
    let linear = math::polynomial(w, &[1.0, 0.93193, 0.499_873]);
    let circular = math::polynomial(w, &[2.03773, 3.42319, 1.81384]) + w.sqrt() * 0.029_254_5;
    let fractions =
        Vector([linear, circular * w * cot_over_theta * (4.0 / 3.0 / 2.5651)]) * total.recip();
    let exponent = w.recip() * 1.8899;
    let strength = total * math::exp(-exponent) * (2.5651 / 48f64.sqrt());
    (
        strength.zero_unless(exponent.below(MAX_EXPONENT)),
        (fractions * (fractions.length().recip() * MAX_POLARIZATION).at_most(1.0)).0,
    )
}

/// Shcherbakov's f(X), which blends into Dexter's power-law tail at X = 120.
#[inline(always)]
fn conversion_factor<V: Number>(x: V) -> V {
    let ln_x = math::ln(x.at_least(1e-9));
    let fast_decay = math::exp(math::exp(ln_x * 1.035) * (-1.0 / 4.7)) * 2.011;
    let oscillation = math::sin_cos(x * 0.5).1 * math::exp(math::exp(ln_x * 1.2) * (-1.0 / 2.73));
    let slow_decay = math::exp(x * (-1.0 / 47.2)) * 0.011;
    let tail = math::exp(ln_x.at_least(0.0) * (-8.0 / 3.0))
        * (1e4 * PI * 2f64.powf(-1.0 / 3.0) * 3f64.powf(-23.0 / 6.0));
    let blend = (math::exp(((ln_x - 120f64.ln()) * -20.0).at_most(40.0)) + 1.0).recip();
    fast_decay - oscillation - slow_decay + (slow_decay - tail) * blend
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A bound on the emissivities that [`MAX_EXPONENT`] drops, in cgs. Gas that is seen has some 10⁻¹⁸.
    const NEGLIGIBLE: f64 = 1e-40;

    /// From ipole 1.5's own functions, for 10⁵ electrons per cm³ at 230 GHz. Each row has Θ, the field in gauss and ϑ
    /// in degrees; then j_I, j_Q, j_V, ρ_Q, ρ_V and the Planck function, in cgs.
    #[rustfmt::skip]
    const IPOLE: &[[f64; 9]] = &[
        [0.001, 0.3, 2.0, 0.0, 0.0, 0.0, 5.99971e-23, 2.68056e-14, 9.63772e-08],
        [0.001, 0.3, 30.0, 0.0, 0.0, 0.0, 1.23148e-20, 2.32285e-14, 9.63772e-08],
        [0.001, 0.3, 89.0, 0.0, 0.0, 0.0, 4.92440e-20, 4.68107e-16, 9.63772e-08],
        [0.001, 0.3, 120.0, 0.0, 0.0, 0.0, 3.69443e-20, -1.34110e-14, 9.63772e-08],
        [0.001, 10.0, 2.0, 0.0, 0.0, 0.0, 6.66624e-20, 8.93520e-13, 9.63772e-08],
        [0.001, 10.0, 30.0, 0.0, 0.0, 0.0, 1.36823e-17, 7.74282e-13, 9.63772e-08],
        [0.001, 10.0, 89.0, 0.0, 0.0, 0.0, 5.47109e-17, 1.56036e-14, 9.63772e-08],
        [0.001, 10.0, 120.0, 0.0, 0.0, 0.0, 4.10460e-17, -4.47032e-13, 9.63772e-08],
        [0.001, 300.0, 2.0, 0.0, 0.0, 0.0, 5.99910e-17, 2.68056e-11, 9.63772e-08],
        [0.001, 300.0, 30.0, 0.0, 0.0, 0.0, 1.23102e-14, 2.32283e-11, 9.63772e-08],
        [0.001, 300.0, 89.0, 0.0, 0.0, 0.0, 4.92184e-14, 4.68103e-13, 9.63772e-08],
        [0.001, 300.0, 120.0, 0.0, 0.0, 0.0, 3.69264e-14, -1.34109e-11, 9.63772e-08],
        [0.05, 0.3, 2.0, 0.0, 0.0, 0.0, 7.33122e-23, 2.43141e-14, 4.81886e-06],
        [0.05, 0.3, 30.0, 0.0, 0.0, 0.0, 1.50415e-20, 2.10693e-14, 4.81886e-06],
        [0.05, 0.3, 89.0, 0.0, 0.0, 0.0, 6.01334e-20, 4.24593e-16, 4.81886e-06],
        [0.05, 0.3, 120.0, 0.0, 0.0, 0.0, 4.51163e-20, -1.21643e-14, 4.81886e-06],
        [0.05, 10.0, 2.0, 0.0, 0.0, 0.0, 8.13986e-20, 8.10459e-13, 4.81886e-06],
        [0.05, 10.0, 30.0, 0.0, 0.0, 0.0, 1.66714e-17, 7.02277e-13, 4.81886e-06],
        [0.05, 10.0, 89.0, 0.0, 0.0, 0.0, 6.65909e-17, 1.41522e-14, 4.81886e-06],
        [0.05, 10.0, 120.0, 0.0, 0.0, 0.0, 4.99713e-17, -4.05452e-13, 4.81886e-06],
        [0.05, 300.0, 2.0, 0.0, 0.0, 0.0, 7.30114e-17, 2.43121e-11, 4.81886e-06],
        [0.05, 300.0, 30.0, 3.23093e-54, 2.61071e-54, 1.84807e-54, 1.48578e-14, 2.10630e-11, 4.81886e-06],
        [0.05, 300.0, 89.0, 2.68599e-45, 2.62459e-45, 2.36781e-47, 5.91981e-14, 4.24413e-13, 4.81886e-06],
        [0.05, 300.0, 120.0, 5.55740e-47, 5.29224e-47, -1.50408e-47, 4.44474e-14, -1.21595e-11, 4.81886e-06],
        [0.5, 0.3, 2.0, 0.0, 0.0, 0.0, 2.11473e-22, 1.20307e-14, 4.81886e-05],
        [0.5, 0.3, 30.0, 0.0, 0.0, 0.0, 4.32546e-20, 1.04245e-14, 4.81886e-05],
        [0.5, 0.3, 89.0, 6.45338e-87, 6.38367e-87, 2.64661e-90, 1.72665e-19, 2.10070e-16, 4.81886e-05],
        [0.5, 0.3, 120.0, 1.52326e-90, 1.50756e-90, -1.96984e-92, 1.29590e-19, -6.01841e-15, 4.81886e-05],
        [0.5, 10.0, 2.0, 2.81040e-83, 2.26252e-83, 1.61930e-83, 2.33636e-19, 4.00975e-13, 4.81886e-05],
        [0.5, 10.0, 30.0, 6.39802e-42, 6.22567e-42, 6.63043e-43, 4.73712e-17, 3.47322e-13, 4.81886e-05],
        [0.5, 10.0, 89.0, 6.03274e-36, 5.83006e-36, 7.92677e-39, 1.88673e-16, 6.99772e-15, 4.81886e-05],
        [0.5, 10.0, 120.0, 4.49048e-37, 4.34635e-37, -1.86092e-38, 1.41660e-16, -2.00491e-13, 4.81886e-05],
        [0.5, 300.0, 2.0, 1.35195e-35, 5.40373e-36, 1.22450e-35, 2.06831e-16, 1.20212e-11, 4.81886e-05],
        [0.5, 300.0, 30.0, 3.00306e-22, 2.77100e-22, 9.56506e-23, 4.31226e-14, 1.03937e-11, 4.81886e-05],
        [0.5, 300.0, 89.0, 2.60585e-20, 2.35951e-20, 1.04966e-22, 1.76736e-13, 2.09197e-13, 4.81886e-05],
        [0.5, 300.0, 120.0, 1.12031e-20, 1.01869e-20, -1.42408e-21, 1.31817e-13, -5.99513e-12, 4.81886e-05],
        [3.0, 0.3, 2.0, 4.70689e-83, 4.62529e-83, 5.66200e-84, 1.07471e-21, 1.95202e-15, 2.89132e-04],
        [3.0, 0.3, 30.0, 9.62140e-43, 9.35576e-43, 1.70477e-44, 2.17858e-19, 1.69080e-15, 2.89132e-04],
        [3.0, 0.3, 89.0, 6.40754e-37, 6.18696e-37, 1.43942e-40, 8.67736e-19, 3.40653e-17, 2.89132e-04],
        [3.0, 0.3, 120.0, 5.09304e-38, 4.92551e-38, -3.60852e-40, 6.51504e-19, -9.76006e-16, 2.89132e-04],
        [3.0, 10.0, 2.0, 8.13133e-36, 7.46907e-36, 3.00262e-36, 1.17377e-18, 6.50195e-14, 2.89132e-04],
        [3.0, 10.0, 30.0, 2.98290e-23, 2.73970e-23, 1.68107e-24, 2.46296e-16, 5.62049e-14, 2.89132e-04],
        [3.0, 10.0, 89.0, 1.99879e-21, 1.79976e-21, 1.42431e-24, 1.01175e-15, 1.13112e-15, 2.89132e-04],
        [3.0, 10.0, 120.0, 9.02231e-22, 8.15992e-22, -2.02895e-23, 7.54388e-16, -3.24163e-14, 2.89132e-04],
        [3.0, 300.0, 2.0, 2.55943e-21, 1.53012e-21, 2.01966e-21, 1.11162e-15, 1.94296e-12, 2.89132e-04],
        [3.0, 300.0, 30.0, 3.61864e-17, 2.89259e-17, 6.16072e-18, 1.63742e-13, 1.66278e-12, 2.89132e-04],
        [3.0, 300.0, 89.0, 1.54502e-16, 1.18426e-16, 3.31286e-19, 3.92382e-13, 3.32911e-14, 2.89132e-04],
        [3.0, 300.0, 120.0, 1.17030e-16, 9.05199e-17, -7.92551e-18, 3.34359e-13, -9.55213e-13, 2.89132e-04],
        [10.0, 0.3, 2.0, 2.76486e-46, 2.69450e-46, 2.23342e-47, 3.51595e-21, 3.25936e-16, 9.63773e-04],
        [10.0, 0.3, 30.0, 3.39466e-28, 3.19541e-28, 3.99987e-30, 7.17407e-19, 2.82039e-16, 9.63773e-04],
        [10.0, 0.3, 89.0, 1.41575e-25, 1.31336e-25, 2.11155e-29, 2.89944e-18, 5.67921e-18, 9.63773e-04],
        [10.0, 0.3, 120.0, 4.52692e-26, 4.21326e-26, -2.13024e-28, 2.16866e-18, -1.62736e-16, 9.63773e-04],
        [10.0, 10.0, 2.0, 4.44732e-25, 4.11088e-25, 1.14367e-25, 3.93959e-18, 1.08381e-14, 9.63773e-04],
        [10.0, 10.0, 30.0, 2.23855e-19, 1.88492e-19, 8.29588e-21, 8.28274e-16, 9.31828e-15, 9.63773e-04],
        [10.0, 10.0, 89.0, 1.57541e-18, 1.28061e-18, 7.36074e-22, 2.77360e-15, 1.86995e-16, 9.63773e-04],
        [10.0, 10.0, 120.0, 1.08670e-18, 8.90185e-19, -1.60331e-20, 2.19298e-15, -5.36256e-15, 9.63773e-04],
        [10.0, 300.0, 2.0, 1.76864e-18, 1.26343e-18, 1.21226e-18, 2.98445e-15, 3.21135e-13, 9.63773e-04],
        [10.0, 300.0, 30.0, 1.90397e-16, 1.29616e-16, 2.10698e-17, 2.84091e-14, 2.68716e-13, 9.63773e-04],
        [10.0, 300.0, 89.0, 4.21312e-16, 2.72803e-16, 5.87009e-19, 6.90976e-15, 5.32822e-15, 9.63773e-04],
        [10.0, 300.0, 120.0, 3.60551e-16, 2.35881e-16, -1.58658e-17, 1.41932e-14, -1.53210e-13, 9.63773e-04],
        [100.0, 0.3, 2.0, 3.99951e-24, 3.58384e-24, 1.47382e-25, 3.69068e-20, 6.29599e-18, 9.63773e-03],
        [100.0, 0.3, 30.0, 4.13972e-20, 3.28902e-20, 2.18734e-22, 5.09151e-18, 5.38477e-18, 9.63773e-03],
        [100.0, 0.3, 89.0, 1.69281e-19, 1.28881e-19, 1.12641e-23, 1.17353e-17, 1.07778e-19, 9.63773e-03],
        [100.0, 0.3, 120.0, 1.29262e-19, 9.93214e-20, -2.71663e-22, 1.00756e-17, -3.09267e-18, 9.63773e-03],
        [100.0, 10.0, 2.0, 2.22395e-19, 1.67657e-19, 2.54875e-20, 1.36377e-17, 2.05363e-16, 9.63773e-03],
        [100.0, 10.0, 30.0, 7.10064e-18, 4.43523e-18, 1.15729e-19, -3.36259e-17, 1.68580e-16, 9.63773e-03],
        [100.0, 10.0, 89.0, 1.35028e-17, 8.05581e-18, 2.77455e-21, -1.46244e-16, 3.32011e-18, 9.63773e-03],
        [100.0, 10.0, 120.0, 1.18800e-17, 7.15290e-18, -7.70726e-20, -1.14510e-16, -9.56054e-17, 9.63773e-03],
        [100.0, 300.0, 2.0, 1.40614e-17, 8.36482e-18, 4.81142e-18, -1.57710e-16, 5.69412e-15, 9.63773e-03],
        [100.0, 300.0, 30.0, 1.10980e-16, 5.84634e-17, 5.48804e-18, -3.55600e-15, 4.34308e-15, 9.63773e-03],
        [100.0, 300.0, 89.0, 1.80697e-16, 9.36004e-17, 1.13243e-19, -5.64825e-15, 8.38609e-17, 9.63773e-03],
        [100.0, 300.0, 120.0, 1.63468e-16, 8.49358e-17, -3.23107e-18, -5.13227e-15, -2.42469e-15, 9.63773e-03],
    ];

    #[test]
    fn the_coefficients_are_ipoles() {
        let (units, length) = (SynchrotronUnits::new(1e9, 230e9), cgs::gravitational_radius(1e9));
        for &[temperature, gauss, degrees, ref expected @ ..] in IPOLE {
            let electrons = Electrons {
                density: 1e5 * units.per_electron,
                temperature,
                field: gauss * units.per_gauss,
            };
            let (sin, cos) = degrees.to_radians().sin_cos();
            let ours = units.coefficients(
                electrons,
                &FluidFrameRay {
                    shift: 1.0,
                    cos,
                    sin,
                    unit_qu: Vector([1.0, 0.0]),
                    kappa_phase: Vector([0.0, 1.0]),
                },
            );
            let (j, rho) = (
                ours.emission * (units.intensity_unit / JANSKYS_PER_CGS / length),
                ours.rotation * (1.0 / length),
            );
            let planck = if j[0] > 0.0 { j[0] * length / ours.absorption[0] } else { expected[5] };
            for (found, expected) in
                [j[0], j[1], j[3], rho[0], rho[2], planck].into_iter().zip(expected)
            {
                // ipole takes both ratios of Bessel functions as 1 in the coldest gas.
                let limit = if temperature == MIN_ELECTRON_TEMPERATURE { 3e-3 } else { 1e-4 };
                let is_close = (found - expected).abs() <= limit * expected.abs() + NEGLIGIBLE;
                assert!(
                    is_close,
                    "{found:e} for {expected:e} at {temperature}, {gauss} and {degrees}"
                );
            }
        }
    }
}
