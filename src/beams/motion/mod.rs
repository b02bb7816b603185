//! The geometry of motion blur, for rays that move while the shutter is open.
//!
//! Each pixel's ray is found at the start, the middle and the end of a shutter interval. If its beam (the ray with its
//! footprint) moves *steadily*, along a nearly straight line, it is shaded once with that motion, which
//! [`shutter_rays`] measures. [`steadiness`] decides that, from lengths that [`pixel_metric`] converts to pixels. For
//! any other pixel, the renderer halves the interval and tries again.

mod pixel_metric;
mod shutter_rays;
mod steadiness;

pub use shutter_rays::ShutterRays;
pub use steadiness::MAX_STRAIGHT_SKY_MOTION;
