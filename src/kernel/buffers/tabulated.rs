//! A function that is too slow for a kernel, as cubics that the host has laid through it.

use crate::kernel::{Index, LookupTable, Real, Vector};

#[derive(Debug)]
pub struct TabulatedFunction {
    start: f64,
    /// The cubics to a unit of the argument, and their coefficients.
    intervals_per_unit: f64,
    cubics: LookupTable<[f32; 4]>,
}

impl TabulatedFunction {
    /// Each of `count` equal parts of a range gets the cubic through its ends and its thirds.
    pub fn new([start, end]: [f64; 2], count: usize, function: impl Fn(f64) -> f64) -> Self {
        let intervals_per_unit = count as f64 / (end - start);
        let cubic = |part: usize| {
            let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0]
                .map(|third| function(start + (part as f64 + third / 3.0) / intervals_per_unit));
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

    /// Beyond its range it keeps the value that it has at that end.
    #[inline(always)]
    pub fn eval<V: Real>(&self, argument: V) -> V {
        let count = self.cubics.len() as f64;
        let place = ((argument - self.start) * self.intervals_per_unit).clamped(0.0, count);
        let part = place.floor().at_most(count - 1.0);
        let (t, Vector([a, b, c, d])) = (place - part, Index(part).gather_vec4(&self.cubics));
        d.mul_add(t, c).mul_add(t, b).mul_add(t, a)
    }
}
