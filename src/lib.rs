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
//! Data flows one way, and a module uses only those before it:
//!
//! [`kerr`] → [`geodesic`] → [`camera`] → [`trace`] → [`beams`] → [`shade`] → [`film`] →
//! [`scene`] → [`render`] → [`output`]
//!
//! Units are G = c = M = 1. An angle is in radians unless it is an [`angle::Degrees`].

pub mod angle;
pub mod beams;
pub mod camera;
pub mod color;
pub mod film;
pub mod geodesic;
pub mod kerr;
mod lanes;
pub mod lens;
pub mod line;
pub mod output;
#[cfg(feature = "terminal")]
pub mod preview;
pub mod raster;
pub mod render;
pub mod scene;
pub mod shade;
pub mod trace;

pub use lanes::InstructionSet;
