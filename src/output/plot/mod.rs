//! Scientific figures, as the text of SVG files. They have the proportions and the type sizes of a lecture slide.
//!
//! ```
//! use kerr_render::{output::plot, scene::Draft};
//!
//! // The camera and the geometry of a built-in scene. `check` validates the draft that `open` reads.
//! let optics = Draft::open("gargantua")?.check()?.optics;
//! let (pixel, fan) = ([1100.0, 400.0], None);
//! let svg = plot::paths(&optics, pixel, fan);
//! assert!(svg.contains("photon orbits"));
//! # Ok::<(), kerr_render::scene::Report>(())
//! ```

mod deflection;
mod figure;
mod image;
mod line;
mod paths;
mod photometry;

pub use deflection::deflection;
pub use image::image;
pub use line::line_profile;
pub use paths::paths;
pub use photometry::{light_curve, spectrum};
