//! The exact solution of polarized radiative transfer through a uniform slab, which is stable at any optical or Faraday
//! depth.
//!
//! The slab's Mueller matrix is exp(−τ − G), where τ is the optical depth in I. G holds the dichroic absorption α and
//! the Faraday rotation and conversion ρ, both vectors in (Q, U, V), and is a generator of the Lorentz group. So it is
//! the sum of a *boost* and a *rotation* that commute, and any function of it is a sum of four terms: the identity, the
//! unit boost, its square, and the unit rotation (compare Landi Degl'Innocenti 1985, Solar Physics 97, 239).
//!
//! Complex numbers are `Vector<V, 2>`. `V` has one slab per SIMD lane (see [`crate::kernel`]). `a.if_else(mask, b)` is
//! `a` where the mask holds and otherwise `b`, and `flag` turns a mask into 1 or 0.

use crate::kernel::{Bundle as _, Number, Vector, math};
use crate::matter::{Stokes, TransferCoefficients};

/// Where |(α + iρ)²| is less than this fraction of α² + ρ², `f32` cannot separate the boost from the rotation. ρ is
/// then enlarged by three times this fraction, which lifts the degeneracy.
const DEGENERACY_THRESHOLD: f64 = 1e-3;
/// The sine and cosine of the rotation take at most this many radians, beyond which `f32` has lost its phase.
const MAX_ROTATION: f64 = 1e5;

/// The transfer of Stokes parameters (I, Q, U, V) through one uniform slab.
pub struct Propagator<V> {
    /// The real and the imaginary part of the unit complex vector along α + iρ.
    axis: [Vector<V>; 2],
    /// The [`expansion_coefficients`] of the slab's Mueller matrix.
    transmission: [V; 4],
    /// The coefficients of that matrix's mean over the depth in the slab, which applies to the slab's own emission.
    mean_transmission: [V; 4],
}

impl<V: Number> Propagator<V> {
    /// The propagator for these coefficients, each of which is already multiplied by the slab's length.
    #[inline(always)]
    pub fn new(
        &TransferCoefficients { absorption, rotation, .. }: &TransferCoefficients<V>,
    ) -> Self {
        // `depth` is τ, and (q, u, v) is α.
        let (Vector([depth, q, u, v]), zero) = (absorption, absorption[0].zero());
        // α and ρ are normalized, so that their squares cannot overflow.
        let norm = (q.abs()
            + u.abs()
            + v.abs()
            + rotation[0].abs()
            + rotation[1].abs()
            + rotation[2].abs())
        .at_least(1e-15);
        let [alpha, mut rho] = [Vector([q, u, v]), rotation].scaled(norm.recip());
        let is_degenerate = complex_square(alpha, rho)
            .length()
            .lt((alpha.length_squared() + rho.length_squared()) * DEGENERACY_THRESHOLD);
        rho = rho * (V::flag(is_degenerate) * (3.0 * DEGENERACY_THRESHOLD) + 1.0);

        // The complex square root of (α + iρ)² is the boost's depth plus i times the rotation's angle.
        let Vector([real, imaginary]) = complex_square(alpha, rho);
        let modulus = Vector([real, imaginary]).length().at_least(1e-18);
        let larger = ((modulus + real.abs()) * 0.5).sqrt();
        let smaller = imaginary.abs() * 0.5 / larger;
        let [boost, angle] = [larger, smaller].if_else(real.above(0.0), [smaller, larger]);
        let angle = math::copy_sign(angle, imaginary);
        let axis =
            [alpha * boost + rho * angle, rho * boost - alpha * angle].scaled(modulus.recip());

        // The eigenvalues of the Mueller matrix are exp(−τ ∓ boost), and the complex pair exp(−τ ∓ i angle).
        let (boost, angle) = (boost * norm, angle * norm);
        let [decay_plus, decay_minus] = [math::exp(-depth - boost), math::exp(boost - depth)];
        let ((sin, cos), decay) =
            (math::sin_cos(angle.clamped(-MAX_ROTATION, MAX_ROTATION)), math::exp(-depth));
        let (rotated_decay, exponent) = (Vector([cos, -sin]) * decay, Vector([depth, angle]));
        // The mean of exp(−z) over the slab is (1 − exp(−z))/z. A small z takes the series 1 − z/2 + z²/6.
        let one = Vector([zero.one(), zero]);
        let series = (exponent * zero.constant(1.0 / 6.0) - one * zero.constant(0.5))
            .complex_mul(exponent)
            + one;
        // The exponent's own square could overflow, so 1/z is found from a scaled conjugate.
        let scale = (depth + angle.abs()).at_least(1e-9).recip();
        let inverse = Vector([depth, -angle]) * scale;
        let direct = (one - rotated_decay)
            .complex_mul(inverse * (scale / inverse.length_squared().at_least(1e-9)));
        let means = [
            math::mean_transmittance(depth + boost, decay_plus),
            math::mean_transmittance(depth - boost, decay_minus),
        ];
        let mean = series.if_else(scale.above(25.0), direct);
        Self {
            axis,
            transmission: expansion_coefficients([decay_plus, decay_minus], rotated_decay),
            mean_transmission: expansion_coefficients(means, mean),
        }
    }

    /// The light that leaves the slab, given the total `emission` within it before any absorption.
    #[inline(always)]
    pub fn emerging(&self, emission: Stokes<V>) -> Stokes<V> {
        self.apply(self.mean_transmission, emission, emission[0].one())
    }

    /// A row vector times the slab's Mueller matrix. For each row of the matrix accumulated from the camera, this
    /// adds the slab on the far side.
    #[inline(always)]
    pub fn multiply_row(&self, row: Stokes<V>) -> Stokes<V> {
        self.apply(self.transmission, row, -row[0].one())
    }

    /// Multiplies `light` by the matrix that has these [`expansion_coefficients`]. `sense` is 1, or −1 for the
    /// transpose.
    #[inline(always)]
    fn apply(&self, coefficients: [V; 4], light: Stokes<V>, sense: V) -> Stokes<V> {
        let [of_identity, of_boost, of_boost_squared, of_rotation] = coefficients;
        let [real, imaginary] = self.axis;
        let boosted = apply_generator(real, imaginary * sense, light);
        let rotated = apply_generator(-imaginary, real * sense, light);
        (light * of_identity)
            .add_scaled(boosted, of_boost)
            .add_scaled(apply_generator(real, imaginary * sense, boosted), of_boost_squared)
            .add_scaled(rotated, of_rotation)
    }
}

/// The complex number (α + iρ) · (α + iρ).
#[inline(always)]
fn complex_square<V: Number>(alpha: Vector<V>, rho: Vector<V>) -> Vector<V, 2> {
    Vector([alpha.length_squared() - rho.length_squared(), alpha.dot(rho) * 2.0])
}

/// The coefficients of the identity, the unit boost, its square and the unit rotation in a function of the generator,
/// given that function's values at the two real eigenvalues and at the eigenvalue +i × the angle.
#[inline(always)]
fn expansion_coefficients<V: Number>(
    [decay_plus, decay_minus]: [V; 2],
    Vector([real, imaginary]): Vector<V, 2>,
) -> [V; 4] {
    [real, (decay_plus - decay_minus) * 0.5, (decay_plus + decay_minus) * 0.5 - real, imaginary]
}

/// The generator times a Stokes vector: what dichroic absorption by α and Faraday rotation by ρ take from that light.
#[inline(always)]
fn apply_generator<V: Number>(
    alpha: Vector<V>,
    rho: Vector<V>,
    Vector([i, q, u, v]): Stokes<V>,
) -> Stokes<V> {
    let polarized = Vector([q, u, v]);
    let Vector([q, u, v]) = alpha * i - rho.cross(polarized);
    Vector([alpha.dot(polarized), q, u, v])
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix5, Vector5};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// The light that leaves a uniform medium of this `length`, summed over equal slabs from the near end on.
    fn through(all: TransferCoefficients, length: f64, slabs: u32) -> [f64; 4] {
        let per_slab = all.scaled(length / f64::from(slabs));
        let slab = Propagator::new(&per_slab);
        std::array::from_fn(|parameter| {
            let (mut row, mut light) = (Vector([0.0; 4]), 0.0);
            row[parameter] = 1.0;
            for _ in 0..slabs {
                (light, row) =
                    (light + row.dot(slab.emerging(per_slab.emission)), slab.multiply_row(row));
            }
            light
        })
    }

    fn given(emission: [f64; 4], absorption: [f64; 4], rotation: [f64; 3]) -> TransferCoefficients {
        TransferCoefficients {
            emission: Vector(emission),
            absorption: Vector(absorption),
            rotation: Vector(rotation),
        }
    }

    /// Prather et al. 2023, ApJ 950, 35, section 3.1. The expected values are from its closed forms.
    #[test]
    fn the_constant_coefficient_tests_match() {
        let absorbing = given([2.0, 1.0, 0.0, 0.0], [1.0, 1.2, 0.0, 0.0], [0.0; 3]);
        let rotating = given([0.0, 0.1, 0.1, 0.1], [0.0; 4], [10.0, 0.0, -4.0]);
        for (all, expected) in [
            (absorbing, [2.736_187_66, -1.374_406_34, 0.0, 0.0]),
            (rotating, [0.0, 0.159_961_2, 0.002_724_23, -0.050_096_99]),
        ] {
            for slabs in [1, 7, 300] {
                assert!((Vector(through(all, 3.0, slabs)) - Vector(expected)).length() < 2e-6);
            }
        }
    }

    #[test]
    fn any_depth_gives_the_source_function_and_any_rotation_leaves_the_light_along_its_axis() {
        for depth in [1e3, 1e12, 1e24] {
            let fractions = [1.0, 0.7, -0.5, 0.1];
            let opaque = through(
                given(fractions.map(|part| 3.0 * part), fractions, [4.0, 0.0, 9.0]),
                depth,
                2,
            );
            assert!((Vector(opaque) - Vector([3.0, 0.0, 0.0, 0.0])).length() < 1e-3, "{opaque:?}");
            let turned = through(given(fractions, [0.0; 4], [0.0, 0.0, depth]), 1.0, 2);
            assert!((Vector(turned) - Vector([1.0, 0.0, 0.0, 0.1])).length() < 2e-3, "{turned:?}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1985), failure_persistence: None, ..Config::default() })]

        #[test]
        fn slabs_add_up_to_the_matrix_exponential(
            j in prop::array::uniform4(-1.0..1.0f64), [q, u, v] in prop::array::uniform3(-0.5..0.5f64),
            [x, y, z] in prop::array::uniform3(-9.0..9.0f64), depth in 0.0..1.0f64, length in -4.0..1.0f64, is_degenerate: bool
        ) {
            let [x, y, z] = if is_degenerate { [-u, q, v * 1e-9] } else { [x, y, z] };
            let (v, length) = (if is_degenerate { 0.0 } else { v }, 10f64.powf(length));
            #[rustfmt::skip]
            let rates = Matrix5::new(
                -depth, -q, -u, -v, j[0],
                -q, -depth, -z, y, j[1],
                -u, z, -depth, -x, j[2],
                -v, -y, x, -depth, j[3],
                0.0, 0.0, 0.0, 0.0, 0.0,
            );
            let expected = ((rates * length).exp() * Vector5::ith(4, 1.0)).remove_row(4);
            let found = nalgebra::Vector4::from(through(given(j, [depth, q, u, v], [x, y, z]), length, 3));
            let limit = if is_degenerate { 0.01 + 0.01 * length * length } else { 1e-4 };
            prop_assert!((found - expected).norm() < limit * expected.norm(), "{found} {expected}");
        }
    }
}
