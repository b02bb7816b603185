//! Automatic exposure.

/// The luminances to which the typical light of the disk and of the sky are exposed.
const DISK_KEY: f64 = 1.15;
const SKY_KEY: f64 = 0.2;

/// The exposure, in stops, for the typical luminances of the disk and of the sky. The disk decides,
/// unless that would burn out the sky.
pub fn stops_for(disk: f64, sky: f64) -> f64 {
    let level = ((disk / DISK_KEY).powi(4) + (sky / SKY_KEY).powi(4)).powf(0.25);
    if level > 0.0 { -level.log2().clamp(-40.0, 100.0) } else { 0.0 }
}
