//! AOVs (arbitrary output variables): the images and the geometry that are rendered beside a picture, for compositing
//! and for measurement. Users know the AOVs of an EXR file as its "layers". The *shadow* is the black hole's, and its
//! accretion disk has several lensed *images*.
//!
//! | module | its job |
//! | --- | --- |
//! | [`picks`] | says which layers are wanted |
//! | [`layers`] | holds a picture's layers |
//! | [`fates`] | traces where each pixel's ray ends (its *fate*), and assembles the layers |
//! | [`motion_vectors`] | derives motion vectors from the fates at two times |
//! | [`st_map`] | maps each pixel to the sky's panorama |
//! | [`outlines`] | finds the edges of the shadow and of the disk's images, as line segments |

pub(super) mod fates;
pub(super) mod layers;
mod motion_vectors;
pub(super) mod outlines;
pub(super) mod picks;
pub(super) mod st_map;
