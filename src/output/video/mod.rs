//! Writes the frames of an animation into one file: an MP4 or QuickTime video, or a GIF.
//!
//! | module | its job |
//! | --- | --- |
//! | [`mp4`] | pipes frames to `ffmpeg` |
//! | [`codec`] | gives each codec's limits, pixel format and options |
//! | [`spherical`] | tags a finished video for 360° players |
//! | [`gif`] | encodes a GIF, with no other program |
//! | [`palette`] | reduces colors to the 256 that a GIF can have |

pub(super) mod codec;
pub(super) mod gif;
pub(super) mod mp4;
pub(super) mod palette;
mod spherical;
