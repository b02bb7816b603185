//! The stars of the sky, drawn as point sources and not as a texture.
//!
//! Each beam, a bundle of rays at most a pixel wide, weights the stars around it with a Gaussian in its own footprint
//! on the sky, as Double Negative's renderer for *Interstellar* did (James et al. 2015). So a lensed star stays a
//! point, brightens by its magnification, and appears in all of its images.
//!
//! Stars are grouped in *tiers* of falling brightness and growing number. Where a footprint would hold too many stars
//! of a tier, the tier is *unresolved*, and its mean radiance takes their place: a level of detail.
//!
//! | modules | what they do |
//! | --- | --- |
//! | [`catalog`], [`mod@catalog_tier`] | read a catalog, and sort its stars into tiers |
//! | [`faint`], [`density`] | make procedural stars that are fainter than those |
//! | [`starfield`], [`tier`], [`star`], [`cube_grid`], [`frame`] | hold both kinds, on grids over the sky |
//! | [`filter`], [`gaussian`] | give each beam its Gaussian |
//! | [`search`], [`gpu_search`], [`accumulate`] | find the stars under each Gaussian, and sum them |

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
