//! The Dormand–Prince 5(4) Runge–Kutta method, with Shampine's dense output, for any system of ODEs.
//!
//! See Hairer, Nørsett and Wanner, *Solving Ordinary Differential Equations I*, II.5 and II.6. `V` is one number, or
//! one per SIMD lane (see [`crate::kernel`]), and each lane has its own step size. This module knows nothing of rays.
//! `unrolled!` is a loop that is expanded at compile time, and `constant` broadcasts a number to every lane.

use crate::kernel::{Number, unrolled};

/// An autonomous system y′ = f(y).
pub trait OdeSystem<V: Number, const N: usize> {
    /// f(y). Mark it `#[inline(always)]`.
    fn derivative(&self, y: &[V; N]) -> [V; N];
}

/// The Butcher tableau, with one column for each of the seven derivatives. Rows 0 to 5 are the stages, of which the
/// last gives the fifth-order solution. [`ERROR_ROW`] and [`QUARTIC_ROW`] follow.
#[rustfmt::skip]
const WEIGHTS: [[f64; 7]; 8] = [
    [1. / 5., 0., 0., 0., 0., 0., 0.],
    [3. / 40., 9. / 40., 0., 0., 0., 0., 0.],
    [44. / 45., -56. / 15., 32. / 9., 0., 0., 0., 0.],
    [19372. / 6561., -25360. / 2187., 64448. / 6561., -212. / 729., 0., 0., 0.],
    [9017. / 3168., -355. / 33., 46732. / 5247., 49. / 176., -5103. / 18656., 0., 0.],
    [35. / 384., 0., 500. / 1113., 125. / 192., -2187. / 6784., 11. / 84., 0.],
    [71. / 57600., 0., -71. / 16695., 71. / 1920., -17253. / 339200., 22. / 525., -1. / 40.],
    [
        -12715105075. / 11282082432., 0., 87487479700. / 32700410799., -10690763975. / 1880347072.,
        701980252875. / 199316789632., -1453857185. / 822651844., 69997945. / 29380423.,
    ],
];
/// The row of the error estimate: the fifth-order weights less the fourth-order ones.
const ERROR_ROW: usize = 6;
/// The row of the dense output's quartic term.
const QUARTIC_ROW: usize = 7;

/// [`WEIGHTS`] in Nyström's form, for a position, whose derivative is a velocity in the same state. Each row has the
/// weight of the initial velocity, and those of the accelerations. The stages' own velocities are then never needed.
const POSITION_WEIGHTS: [(f64, [f64; 7]); 8] = {
    let mut rows = [(0.0, [0.0; 7]); 8];
    let mut entry = 0;
    while entry < 8 * 7 {
        let row = entry / 7;
        let column = entry % 7;
        rows[row].0 += WEIGHTS[row][column];
        let mut stage = 1;
        while stage < 7 {
            rows[row].1[column] += WEIGHTS[row][stage] * WEIGHTS[stage - 1][column];
            stage += 1;
        }
        entry += 1;
    }
    rows
};

/// One attempted step of a system of `N` variables, which the caller accepts or rejects by its error.
///
/// The first `POSITIONS` variables must have the next `POSITIONS` as their derivatives.
pub struct RkStep<V, const N: usize, const POSITIONS: usize = 0> {
    pub start: [V; N],
    pub end: [V; N],
    /// The step size.
    pub size: V,
    /// f(y) at the start, and at each of the six stages.
    derivatives: [[V; N]; 7],
}

impl<V: Number, const N: usize, const POSITIONS: usize> RkStep<V, N, POSITIONS> {
    /// Steps from `start` by `size`. `derivative` is f(`start`).
    #[inline(always)]
    pub fn attempt(
        system: &impl OdeSystem<V, N>,
        start: &[V; N],
        derivative: &[V; N],
        size: V,
    ) -> Self {
        let mut step = Self { start: *start, end: *start, size, derivatives: [*derivative; 7] };
        step.stage::<0>(system);
        step.stage::<1>(system);
        step.stage::<2>(system);
        step.stage::<3>(system);
        step.stage::<4>(system);
        step.stage::<5>(system);
        step
    }

    /// Leaves the state of stage `ROW` in `end`, and evaluates the derivative there.
    #[inline(always)]
    fn stage<const ROW: usize>(&mut self, system: &impl OdeSystem<V, N>) {
        let (velocity_weight, acceleration_weights) = &POSITION_WEIGHTS[ROW];
        let coasting_time = self.size * *velocity_weight;
        let size_squared = self.size.square();
        unrolled!(i < N => {
            self.end[i] = if i < POSITIONS {
                let coasting = self.start[i + POSITIONS].mul_add(coasting_time, self.start[i]);
                if ROW == 0 {
                    coasting
                } else {
                    self.weighted_sum(acceleration_weights, i + POSITIONS).mul_add(size_squared, coasting)
                }
            } else {
                self.weighted_sum(&WEIGHTS[ROW], i).mul_add(self.size, self.start[i])
            };
        });
        self.derivatives[ROW + 1] = system.derivative(&self.end);
    }

    /// The derivatives of variable `i`, combined by a row whose weights add up to 0. In Nyström's form the initial
    /// velocity then drops out.
    #[inline(always)]
    fn zero_sum_combination<const ROW: usize>(&self, i: usize) -> V {
        if i < POSITIONS {
            self.weighted_sum(&POSITION_WEIGHTS[ROW].1, i + POSITIONS) * self.size
        } else {
            self.weighted_sum(&WEIGHTS[ROW], i)
        }
    }

    /// The seven stages' derivatives of variable `i`, each multiplied by its weight, and added up.
    #[inline(always)]
    fn weighted_sum(&self, weights: &[f64; 7], i: usize) -> V {
        let mut sum = self.derivatives[0][i] * self.size.constant(weights[0]);
        #[expect(
            clippy::needless_range_loop,
            reason = "`zip` is inlined late, which slows the build"
        )]
        for stage in 1..7 {
            let (derivative, weight) = (&self.derivatives[stage], weights[stage]);
            // Skip weights that are zero but for rounding. They are constants, so the test costs nothing at run time.
            if weight.abs() > 1e-14 {
                sum = derivative[i].mul_add(sum.constant(weight), sum);
            }
        }
        sum
    }

    /// The derivative at the end, with which the next step can start ("first same as last").
    #[inline(always)]
    pub fn end_derivative(&self) -> &[V; N] {
        &self.derivatives[6]
    }

    /// The sum of the squares of the estimated errors of the first `M` variables, each multiplied by its weight. With
    /// weights of 1/tolerance, accept the step where this is at most 1.
    #[inline(always)]
    pub fn squared_error<const M: usize>(&self, weights: &[V; M]) -> V {
        self.squared_error_of(std::array::from_fn(|i| i), weights)
    }

    /// [`Self::squared_error`] for the `variables` with these indices.
    #[inline(always)]
    pub fn squared_error_of<const M: usize>(&self, variables: [usize; M], weights: &[V; M]) -> V {
        let mut sum = self.size.zero();
        unrolled!(i < M => {
            let error = self.zero_sum_combination::<ERROR_ROW>(variables[i]) * weights[i];
            sum = error.mul_add(error, sum);
        });
        sum * self.size.square()
    }

    /// The step size to try next, given this step's [`Self::squared_error`].
    ///
    /// The size scales as the squared error to the power −1/10, with a safety factor of 0.85. It grows at most fourfold
    /// and shrinks at most about sixfold, which is also what an error of NaN gives.
    #[inline(always)]
    pub fn next_size(&self, error: V) -> V {
        self.size * (error.at_most(1e7).approx_inverse_tenth_root() * 0.85).at_most(4.0)
    }

    /// The dense output of variable `i`: its value as a function of the fraction of the step, from 0 to 1.
    #[inline(always)]
    pub fn interpolant(&self, i: usize) -> Quartic<V> {
        // A cubic Hermite curve through both ends, plus `quartic` x²(1 − x)².
        let change = self.end[i] - self.start[i];
        let (start_slope, end_slope) =
            (self.derivatives[0][i] * self.size, self.derivatives[6][i] * self.size);
        let quartic = self.zero_sum_combination::<QUARTIC_ROW>(i) * self.size;
        let cubic = start_slope + end_slope - change * 2.0;
        Quartic([
            self.start[i],
            start_slope,
            change - start_slope - cubic + quartic,
            cubic - quartic * 2.0,
            quartic,
        ])
    }

    /// The state at a fraction of the step.
    #[inline(always)]
    pub fn at(&self, fraction: V) -> [V; N] {
        let mut state = self.start;
        unrolled!(i < N => {
            state[i] = self.interpolant(i).at(fraction);
        });
        state
    }
}

/// The coefficients of a quartic polynomial on [0, 1], lowest power first.
#[derive(Clone, Copy)]
pub struct Quartic<V>(pub [V; 5]);

impl<V: Number> Quartic<V> {
    #[inline(always)]
    pub fn at(&self, x: V) -> V {
        let [c0, c1, c2, c3, c4] = self.0;
        c4.mul_add(x, c3).mul_add(x, c2).mul_add(x, c1).mul_add(x, c0)
    }

    /// A lower and an upper bound on [0, 1]: the least and the greatest of its five Bézier control points.
    #[inline(always)]
    pub fn bounds(&self) -> [V; 2] {
        let [c0, c1, c2, c3, c4] = self.0;
        // The control points less the first, which is c0.
        let (p1, p2) = (c1 * 0.25, c1 * 0.5 + c2 * (1.0 / 6.0));
        let (p3, p4) = (c1 * 0.75 + c2 * 0.5 + c3 * 0.25, c1 + c2 + c3 + c4);
        let least = p1.min(p2).min(p3.min(p4)).at_most(0.0);
        [c0 + least, c0 + p1.max(p2).max(p3.max(p4)).at_least(0.0)]
    }

    /// The x in [0, 1] at which the polynomial equals `value`, given that its ends are on opposite sides of that. An
    /// accepted step is nearly straight, so Newton's method converges at once from the chord.
    #[inline(always)]
    pub fn solve(&self, value: f64) -> V {
        let [c0, c1, c2, c3, c4] = self.0;
        let mut x = (-c0 + value) / (c1 + c2 + c3 + c4);
        for _ in 0..if V::IS_F32 { 2 } else { 4 } {
            let slope = (c4 * 4.0).mul_add(x, c3 * 3.0).mul_add(x, c2 * 2.0).mul_add(x, c1);
            x = (x - (self.at(x) - value) / slope).at_least(0.0).at_most(1.0);
        }
        x
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Oscillator;

    impl OdeSystem<f64, 2> for Oscillator {
        fn derivative(&self, y: &[f64; 2]) -> [f64; 2] {
            [y[1], -y[0]]
        }
    }

    fn step(size: f64) -> RkStep<f64, 2, 1> {
        RkStep::attempt(&Oscillator, &[0.6, 0.8], &[0.8, -0.6], size)
    }

    fn miss(state: [f64; 2], time: f64) -> f64 {
        let (sin, cos) = (time + 0.6f64.asin()).sin_cos();
        (state[0] - sin).hypot(state[1] - cos)
    }

    #[test]
    fn a_step_is_of_fifth_order_and_its_interpolant_of_fourth() {
        let order = |error: &dyn Fn(f64) -> f64| (error(0.1) / error(0.05)).log2() - 1.0;
        assert!((order(&|h| miss(step(h).end, h)) - 5.0).abs() < 0.1);
        assert!((order(&|h| miss(step(h).at(0.4), 0.4 * h)) - 4.0).abs() < 0.1);
    }

    #[test]
    fn nystroms_form_is_the_same_method() {
        let plain: RkStep<f64, 2> = RkStep::attempt(&Oscillator, &[0.6, 0.8], &[0.8, -0.6], 0.3);
        assert!((plain.at(0.4)[0] - step(0.3).at(0.4)[0]).abs() < 1e-14);
        assert!(
            (plain.squared_error(&[1.0; 2]) / step(0.3).squared_error(&[1.0; 2]) - 1.0).abs()
                < 1e-8
        );
    }

    #[test]
    fn an_event_is_found_where_the_closed_form_has_it() {
        let time = step(0.2).interpolant(0).solve(0.7) * 0.2;
        assert!((time - (0.7f64.asin() - 0.6f64.asin())).abs() < 1e-6);
    }
}
