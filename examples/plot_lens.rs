//! Draws the exact deflection, its two limits, the lens's blend and its error.
//!
//!     cargo run --release --example plot_lens > docs/pictures/deflection.svg

fn main() {
    print!("{}", kerr_render::output::plot::deflection());
}
