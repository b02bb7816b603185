//! Polarized light through a uniform slab, solved exactly, and so at any optical or Faraday depth.
//!
//! What absorbs and rotates Q, U and V is a generator of the Lorentz group. It is the sum of a boost and a rotation that
//! commute, and any function of it follows from those two (compare Landi Degl'Innocenti 1985, Solar Physics 97, 239).

use crate::kernel::{Bundle, Number, Vector, math};
use crate::matter::{Stokes, TransferCoefficients};

/// Where absorption and rotation are this near to cancelling, the parts cannot be told apart in `f32`. The rotation is then
/// made greater by three times as much.
const DEGENERACY_THRESHOLD: f64 = 1e-3;
/// More radians of rotation than this leave no trace of their phase.
const MAX_ROTATION: f64 = 1e5;

pub struct Propagator<V> {
    /// The real and the imaginary part of the unit complex vector along α + iρ.
    axis: [Vector<V>; 2],
    /// The coefficients of the transmission, and of its mean through the slab.
    transmission: [V; 4],
    mean_transmission: [V; 4],
}

impl<V: Number> Propagator<V> {
    #[inline(always)]
    pub fn new(
        &TransferCoefficients { absorption, rotation, .. }: &TransferCoefficients<V>,
    ) -> Self {
        let (Vector([depth, q, u, v]), zero) = (absorption, absorption[0].zero());
        let size = (q.abs()
            + u.abs()
            + v.abs()
            + rotation[0].abs()
            + rotation[1].abs()
            + rotation[2].abs())
        .at_least(1e-15);
        let [alpha, mut rho] = [Vector([q, u, v]), rotation].scaled(size.recip());
        let is_degenerate = complex_square(alpha, rho)
            .length()
            .lt((alpha.length_squared() + rho.length_squared()) * DEGENERACY_THRESHOLD);
        rho = rho * (V::flag(is_degenerate) * (3.0 * DEGENERACY_THRESHOLD) + 1.0);

        // The square root of (α + iρ)² has the boost's depth and the rotation's angle.
        let Vector([real, imaginary]) = complex_square(alpha, rho);
        let modulus = Vector([real, imaginary]).length().at_least(1e-18);
        let greater = ((modulus + real.abs()) * 0.5).sqrt();
        let lesser = imaginary.abs() * 0.5 / greater;
        let [boost, turn] = [greater, lesser].if_else(real.above(0.0), [lesser, greater]);
        let turn = math::copy_sign(turn, imaginary);
        let axis = [alpha * boost + rho * turn, rho * boost - alpha * turn].scaled(modulus.recip());

        let (boost, turn) = (boost * size, turn * size);
        let [dimmed, spared] = [math::exp(-depth - boost), math::exp(boost - depth)];
        let ((sin, cos), left) =
            (math::sin_cos(turn.clamped(-MAX_ROTATION, MAX_ROTATION)), math::exp(-depth));
        let (turned, exponent) = (Vector([cos, -sin]) * left, Vector([depth, turn]));
        let one = Vector([zero.one(), zero]);
        let series = (exponent * zero.constant(1.0 / 6.0) - one * zero.constant(0.5))
            .complex_mul(exponent)
            + one;
        // The exponent's own square could overflow.
        let scale = (depth + turn.abs()).at_least(1e-9).recip();
        let inverse = Vector([depth, -turn]) * scale;
        let direct =
            (one - turned).complex_mul(inverse * (scale / inverse.length_squared().at_least(1e-9)));
        let means = [
            math::mean_transmittance(depth + boost, dimmed),
            math::mean_transmittance(depth - boost, spared),
        ];
        let mean = series.if_else(scale.above(25.0), direct);
        Self {
            axis,
            transmission: expansion_coefficients([dimmed, spared], turned),
            mean_transmission: expansion_coefficients(means, mean),
        }
    }

    /// What leaves it, of the light that all of it gives off.
    #[inline(always)]
    pub fn emerging(&self, emission: Stokes<V>) -> Stokes<V> {
        self.apply(self.mean_transmission, emission, emission[0].one())
    }

    /// A row of a matrix, once that has been multiplied by the slab's from the right.
    #[inline(always)]
    pub fn multiply_row(&self, row: Stokes<V>) -> Stokes<V> {
        self.apply(self.transmission, row, -row[0].one())
    }

    /// A `sense` of −1 transposes the function.
    #[inline(always)]
    fn apply(&self, [plain, odd, even, turning]: [V; 4], light: Stokes<V>, sense: V) -> Stokes<V> {
        let [real, imaginary] = self.axis;
        let (boosted, turned) = (
            apply_generator(real, imaginary * sense, light),
            apply_generator(-imaginary, real * sense, light),
        );
        (light * plain)
            .add_scaled(boosted, odd)
            .add_scaled(apply_generator(real, imaginary * sense, boosted), even)
            .add_scaled(turned, turning)
    }
}

#[inline(always)]
fn complex_square<V: Number>(alpha: Vector<V>, rho: Vector<V>) -> Vector<V, 2> {
    Vector([alpha.length_squared() - rho.length_squared(), alpha.dot(rho) * 2.0])
}

/// Those of 1, of the boost, of its square and of the rotation, in a function with these values at the eigenvalues.
#[inline(always)]
fn expansion_coefficients<V: Number>(
    [dimmed, spared]: [V; 2],
    Vector([real, imaginary]): Vector<V, 2>,
) -> [V; 4] {
    [real, (dimmed - spared) * 0.5, (dimmed + spared) * 0.5 - real, imaginary]
}

/// What absorption by α and rotation by ρ take from some light.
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

    /// The light from a length of some coefficients, which is taken in equal slabs from the near end on.
    fn through(all: TransferCoefficients, length: f64, slabs: u32) -> [f64; 4] {
        let own = all.scaled(length / f64::from(slabs));
        let slab = Propagator::new(&own);
        std::array::from_fn(|parameter| {
            let (mut row, mut light) = (Vector([0.0; 4]), 0.0);
            row[parameter] = 1.0;
            for _ in 0..slabs {
                (light, row) =
                    (light + row.dot(slab.emerging(own.emission)), slab.multiply_row(row));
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

    /// Prather et al. 2023, ApJ 950, 35, section 3.1. The values are its closed forms.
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
            let degrees = [1.0, 0.7, -0.5, 0.1];
            let opaque =
                through(given(degrees.map(|part| 3.0 * part), degrees, [4.0, 0.0, 9.0]), depth, 2);
            assert!((Vector(opaque) - Vector([3.0, 0.0, 0.0, 0.0])).length() < 1e-3, "{opaque:?}");
            let turned = through(given(degrees, [0.0; 4], [0.0, 0.0, depth]), 1.0, 2);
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
