//! Automatic exposure.

/// The luminances to which the typical light of the disk and of the sky are exposed.
const DISK_KEY: f64 = 1.15;
const SKY_KEY: f64 = 0.2;
/// The two levels are joined as a norm with this power, which is their maximum with its corner rounded.
const NORM: f64 = 4.0;
/// The stops stay in a range whose gains `f32` can hold.
const STOP_RANGE: [f64; 2] = [-100.0, 40.0];

/// The exposure, in stops, for the typical luminances of the disk and of the sky. The disk decides,
/// unless that would burn out the sky.
pub fn auto_exposure(disk: f64, sky: f64) -> f64 {
    let level = ((disk / DISK_KEY).powf(NORM) + (sky / SKY_KEY).powf(NORM)).powf(NORM.recip());
    if level > 0.0 { (-level.log2()).clamp(STOP_RANGE[0], STOP_RANGE[1]) } else { 0.0 }
}
