//! The cubic through four values that are evenly spaced.

use super::{Bundle, Number, inlined};

pub const NODES: usize = 4;

/// Lagrange's weights for nodes at −1, 0, 1 and 2, at a place from 0 to 1.
#[inline(always)]
pub fn weights<V: Number>(t: V) -> [V; NODES] {
    let (inner, outer) = (t * (t - 1.0) * (1.0 / 6.0), (t + 1.0) * (t - 2.0) * 0.5);
    [inner * (-t + 2.0), outer * (t - 1.0), outer * -t, inner * (t + 1.0)]
}

/// The squares of the first and of the third difference, in the middle of the nodes.
#[inline(always)]
pub fn squared_differences<B: Bundle>([a, b, c, d]: [B; NODES], one: B::V) -> [B; 2] {
    let first = c.add_scaled(b, -one);
    [first, d.add_scaled(a, -one).add_scaled(first, one * -3.0)]
        .map_each(inlined!(|value: B::V| value.square()))
}
