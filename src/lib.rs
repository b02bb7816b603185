//! A ray tracer for spinning (Kerr) black holes.
//!
//! ```
//! use kerr_render::{render::Renderer, scene::Draft, shade::Assets};
//!
//! let mut draft = Draft::open("gargantua")?;
//! draft.set("render.width", 64)?;
//! let scene = draft.check()?;
//! let assets = Assets::load(&scene.look)?;
//! let picture = Renderer::new(&scene, &assets).render()?;
//! assert_eq!(picture.light.size().height, 36);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For pictures and films, start from [`scene`], [`render`] and [`output`]. For the physics alone,
//! start from [`kerr`], [`camera`] and [`trace`].
//!
//! Units are G = c = M = 1. An angle is in radians unless it is an [`angle::Degrees`].

#![cfg_attr(
    target_family = "wasm",
    allow(clippy::drop_non_drop, reason = "a file has nothing to close there")
)]

// A module uses only those that are declared before it, and a test holds them to that.

mod file_kind;
mod input;
mod kernel;
pub mod numbered;
mod panics;

pub mod angle;
pub mod color;
pub mod raster;
mod spectrum;
mod texture;

pub mod kerr;
pub mod lens;

pub mod geodesic;

pub mod camera;

mod lut;
pub mod matter;

pub mod trace;

mod beams;
pub mod line;
mod polarimetry;

mod stars;

mod look;

pub mod assets;

pub mod shade;

pub mod film;

pub mod scene;

pub mod render;

pub mod output;

#[cfg(feature = "terminal")]
pub mod preview;

#[cfg(feature = "cli")]
pub mod cli;

#[cfg(feature = "gpu")]
#[doc(hidden)]
pub mod test_support;

pub use kernel::InstructionSet;
