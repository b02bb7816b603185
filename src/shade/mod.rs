//! Shading: turns the beams of a tile (a rectangle of the picture) into radiance, and sums that into pixels. It
//! integrates no geodesic.
//!
//! A *beam* is a bundle of rays at most a pixel wide. Its hits on the accretion disk, its volumes and its objects
//! (planets and nearby stars) are composited from front to back, with premultiplied alpha, over the sky's panorama and
//! the stars. The [`film`](crate::film) module, as a camera's film, then exposes the sums.
//!
//! One scale serves all light. At a brightness of 1, a white texel has luminance 1, and so has the disk at its peak
//! temperature, with no frequency shift.

mod credits;
mod film_tile;
mod foreground;
mod shader;
mod sky;
mod smear;
mod spheres;
pub(crate) mod typical_luminance;

pub use credits::CREDITS;
pub(crate) use credits::credits;
pub use film_tile::Passes;
pub(crate) use film_tile::{Aov, FilmTile};
pub(crate) use shader::TileShader;
pub(crate) use smear::PanWarp;

pub use crate::assets::Assets;
pub use crate::look::{Catalog, Look, Sky, SkyTexture, Stars};
pub use crate::spectrum::{Blackbody, Shifts};
pub use crate::stars::Frame;
pub use crate::stars::catalog::{AngleUnit, Columns, Coordinates};
