//! Plots the exact deflection of light without spin, its weak-field and strong-field limits, and the lens's fitted
//! formula with its error, as SVG.
//!
//!     cargo run --release --example plot_lens > docs/pictures/deflection.svg

fn main() {
    print!("{}", kerr_render::output::plot::deflection());
}
