//! Renders a frame (one image) tile by tile. This comes after the exposure is metered, and before glare and tone
//! mapping.
//!
//! | module | its job |
//! | --- | --- |
//! | [`tiling`] | cuts the frame into tiles, for the CPU or for a GPU |
//! | [`job`] | holds the queue of tiles, and runs it on threads, on a GPU or one tile at a time |
//! | [`helper`] | renders tiles for a job that is in another address space |
//! | [`tile_renderer`] | traces and shades one tile, with its motion blur |
//! | [`culling`] | finds the tiles whose rays need not be tested against planets and nearby stars |
//! | [`beam_cache`] | keeps traced tiles for later frames that have the same rays |
//! | [`canvas`] | is the frame buffer that finished tiles are copied to |

pub(super) mod beam_cache;
pub(super) mod canvas;
mod culling;
pub(super) mod helper;
pub(super) mod job;
pub(super) mod tile_renderer;
pub(super) mod tiling;
