//! Footprints: turns rays into beams. This is the last step before shading.
//!
//! A beam is a ray with a *footprint*: the area that it covers on the sky, on the disk or on an object. Shading filters
//! textures, noise and stars over it. It comes from ray [`differentials`], which are finite differences between
//! neighboring rays.
//!
//! [`pixel`] makes the beam of each pixel with no edge. An edge is crossed by *scan lines* of extra rays, and
//! [`subpixel`] makes a beam of each interval between two of those rays, which [`clip`] clips to the disk. Both write
//! through a [`builder`]. [`sphere_hits`] finds where either kind meets an object, such as a planet.

pub(super) mod builder;
mod clip;
pub(super) mod differentials;
pub(super) mod pixel;
pub(super) mod sphere_hits;
pub(super) mod subpixel;
