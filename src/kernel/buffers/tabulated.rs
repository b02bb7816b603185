//! A function of one variable that is too slow to evaluate in a [compute kernel](crate::kernel), tabulated by the host
//! as a piecewise cubic.

use crate::kernel::{Index, LookupTable, Real, Vector};

/// A function over a range, as one cubic on each of some equal intervals.
#[derive(Debug)]
pub struct TabulatedFunction {
    /// The lower end of the range.
    start: f64,
    intervals_per_unit: f64,
    /// Each interval's coefficients, lowest power first, in a parameter that runs from 0 to 1 across it.
    cubics: LookupTable<[f32; 4]>,
}

impl TabulatedFunction {
    /// Cuts a range into `count` intervals, and interpolates `function` at 0, 1/3, 2/3 and 1 of each.
    pub fn new([start, end]: [f64; 2], count: usize, function: impl Fn(f64) -> f64) -> Self {
        let intervals_per_unit = count as f64 / (end - start);
        let cubic = |interval: usize| {
            let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|third| {
                function(start + (interval as f64 + third / 3.0) / intervals_per_unit)
            });
            [
                a,
                d - 5.5 * a + 9.0 * b - 4.5 * c,
                9.0 * a - 22.5 * b + 18.0 * c - 4.5 * d,
                4.5 * (d - a) + 13.5 * (b - c),
            ]
            .map(|coefficient| coefficient as f32)
        };
        Self { start, intervals_per_unit, cubics: Vec::from_iter((0..count).map(cubic)).into() }
    }

    /// Evaluates the function, with the argument clamped to its range. `V` has one argument per SIMD lane.
    #[inline(always)]
    pub fn eval<V: Real>(&self, argument: V) -> V {
        let count = self.cubics.len() as f64;
        let position = ((argument - self.start) * self.intervals_per_unit).clamped(0.0, count);
        let interval = position.floor().at_most(count - 1.0);
        // `gather_vec4` reads the entry at each lane's own index.
        let (t, Vector([a, b, c, d])) =
            (position - interval, Index(interval).gather_vec4(&self.cubics));
        d.mul_add(t, c).mul_add(t, b).mul_add(t, a)
    }
}
