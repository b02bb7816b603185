//! Derives the deflection lens's coefficients by a minimax fit to exact deflections, and prints them.
//!
//! The lens's deflection is x (P(x) − L(x) ln(1 − x)), where x = b_c/b is the critical impact parameter over the ray's,
//! P is a quartic and L is linear.
//!
//!     cargo run --release --example fit_lens

use std::f64::consts::PI;

use kerr_render::lens::{CRITICAL_IMPACT, exact_deflection};
use nalgebra::{Matrix4, Vector4};

fn main() {
    // The weak-field and strong-field limits fix P(0) = 4/b_c, P(1) = Darwin's constant and L(1) = 1.
    // That leaves four unknowns: the coefficients of x, x² and x³ in P, and L(0).
    let far = 4.0 / CRITICAL_IMPACT;
    let near = (216.0 * (7.0 - 4.0 * 3f64.sqrt())).ln() - PI;
    // One linear equation in the unknowns for each b, from 1.0001 b_c to 2000 b_c. Its residual is the relative error.
    let equation = |step: u32| {
        let b = CRITICAL_IMPACT * (1.0 + 1e-4 * 2e7f64.powf(f64::from(step) / 2000.0));
        let x = CRITICAL_IMPACT / b;
        let log = (1.0 - x).ln();
        let exact = exact_deflection(b) / x;
        let known = far + (near - far) * x.powi(4) - x * log;
        let terms =
            Vector4::new(x - x.powi(4), x * x - x.powi(4), x.powi(3) - x.powi(4), (x - 1.0) * log);
        (terms / exact, 1.0 - known / exact)
    };
    let equations: Vec<_> = (0..=2000).map(equation).collect();

    // Lawson's iteration: least squares, with more and more weight where the error is largest.
    let mut weights = vec![1.0; equations.len()];
    let mut unknowns = Vector4::zeros();
    let mut worst = 0.0;
    for _ in 0..2000 {
        let weighted = || equations.iter().zip(&weights);
        let normal: Matrix4<f64> =
            weighted().map(|((terms, _), weight)| terms * terms.transpose() * *weight).sum();
        let right: Vector4<f64> =
            weighted().map(|((terms, rest), weight)| terms * (rest * weight)).sum();
        unknowns = normal.lu().solve(&right).expect("the four terms are independent");
        let errors = equations.iter().map(|(terms, rest)| (terms.dot(&unknowns) - rest).abs());
        worst = errors.clone().fold(0.0, f64::max);
        weights.iter_mut().zip(errors).for_each(|(weight, error)| *weight *= error / worst);
    }

    let [p1, p2, p3, l0] = unknowns.into();
    println!("POLYNOMIAL = {:.7?}", [far, p1, p2, p3, near - far - p1 - p2 - p3]);
    println!("LOGARITHM = {:.7?}", [l0, 1.0 - l0]);
    println!("largest relative error: {worst:.1e}");
}
