//! Motion blur.

mod pixel_metric;
mod shutter_rays;
mod steadiness;

pub use shutter_rays::ShutterRays;
pub use steadiness::MAX_STRAIGHT_SKY_MOTION;
