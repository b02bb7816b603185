//! Shading: from beams to light. It integrates no geodesic.
//!
//! One scale serves all light. At a brightness of 1, a white texel has luminance 1, and so has the
//! disk's peak temperature, unshifted.

mod credits;
mod eclipse;
mod foreground;
mod shader;
mod sky;
mod smear;
mod tally;
pub(crate) mod typical;

pub use credits::CREDITS;
pub(crate) use credits::credits;
pub(crate) use shader::Shader;
pub(crate) use smear::Slide;
pub use tally::Passes;
pub(crate) use tally::{Sheet, Tally};

pub use crate::assets::{Assets, LoadError};
pub use crate::look::{Catalog, Look, Sky, SkyTexture, Stars};
pub use crate::spectrum::{Blackbody, Shifts};
pub use crate::stars::Frame;
pub use crate::stars::catalog::{AngleUnit, Columns};
