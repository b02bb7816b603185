//! Writes the frames of an animation into one file: an MP4 or QuickTime video, or a GIF.
//!
//! | module | its job |
//! | --- | --- |
//! | [`mp4`] | pipes frames to `ffmpeg` |
//! | [`codec`] | gives each codec's limits, pixel format and options |
//! | [`spherical`], [`hdr10`] | give the metadata of a 360° video, and of one with high dynamic range |
//! | [`boxes`] | adds that metadata to a finished video |
//! | [`gif`] | encodes a GIF, with no other program |
//! | [`palette`] | reduces colors to the 256 that a GIF can have |

mod boxes;
pub(super) mod codec;
pub(super) mod gif;
mod hdr10;
pub(super) mod mp4;
pub(super) mod palette;
mod spherical;
