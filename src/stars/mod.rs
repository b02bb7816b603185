//! Stars as points with a flux.
//!
//! Each beam weighs the stars around it with a Gaussian in its own footprint, as Double Negative's
//! did. So a lensed star stays a point, brightens by its magnification and has all its images.
//! Stars come in tiers of falling brightness and growing number. Where a footprint would hold too
//! many of one tier, that tier's summed light takes their place.

mod accumulate;
pub mod catalog;
mod catalog_tier;
mod cube_grid;
mod density;
mod faint;
mod filter;
mod frame;
mod gaussian;
mod gpu_search;
mod search;
mod star;
mod starfield;
mod tier;

pub use catalog_tier::{CatalogTier, catalog_tiers};
pub use faint::FaintStars;
pub use frame::Frame;
pub use search::StarfieldShader;
pub use starfield::Starfield;
