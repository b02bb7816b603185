//! Motion blur: the scene over the time that a frame's shutter is open, and a shortcut for fast pans.
//!
//! [`shutter`] subdivides that time into intervals, and [`pan`] blurs a camera's rotation or zoom in image space.
//! [`super::tiles::tile_renderer`] chooses between those two methods, and runs them.

pub(super) mod pan;
pub(super) mod shutter;
