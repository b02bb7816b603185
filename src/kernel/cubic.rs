//! Cubic Lagrange interpolation through four evenly spaced samples, for [compute kernels](crate::kernel). A `Number`
//! has one float per SIMD lane or GPU thread.

use super::{Bundle, Number, inlined};

/// The number of samples that determine the cubic.
pub const NODES: usize = 4;

/// The Lagrange weights of the samples at −1, 0, 1 and 2, for a position `t` from 0 to 1.
#[inline(always)]
pub fn weights<V: Number>(t: V) -> [V; NODES] {
    let (inner, outer) = (t * (t - 1.0) * (1.0 / 6.0), (t + 1.0) * (t - 2.0) * 0.5);
    [inner * (-t + 2.0), outer * (t - 1.0), outer * -t, inner * (t + 1.0)]
}

/// The squares of the first and the third finite difference, c − b and d − 3c + 3b − a, for each component of a
/// [`Bundle`], a struct of numbers. They measure the slope and the roughness between the two middle samples. `one` is 1
/// in every lane.
#[inline(always)]
pub fn squared_differences<B: Bundle>([a, b, c, d]: [B; NODES], one: B::V) -> [B; 2] {
    // `x.add_scaled(y, k)` is x + k y. `map_each` maps every component, and `inlined!` forces its closure inline.
    let first = c.add_scaled(b, -one);
    [first, d.add_scaled(a, -one).add_scaled(first, one * -3.0)]
        .map_each(inlined!(|value: B::V| value.square()))
}
