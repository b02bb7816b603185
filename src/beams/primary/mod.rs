//! Primary rays: one for each pixel of a tile of the picture. This is the first step in making beams, which are rays
//! with a footprint.
//!
//! A [`lattice`] says where the rays are and how they are stored, and a [`point_set`] picks some of them. A [`grid`]
//! holds the rays. It takes as many as it can from the [`interpolation`] of a coarser grid, and traces the rest.

pub(super) mod grid;
mod interpolation;
pub(super) mod lattice;
pub(super) mod point_set;
