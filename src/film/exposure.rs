//! Automatic exposure, from the typical luminances of the accretion disk and of the sky, which the renderer's light
//! meter reads. The numbers are chosen by eye.

/// The luminance to which the disk's typical light is exposed.
const DISK_KEY: f64 = 1.15;
/// The luminance to which the sky's typical light is exposed.
const SKY_KEY: f64 = 0.2;
/// The exponent of the p-norm that combines the two readings, as a smooth maximum.
const NORM: f64 = 4.0;
/// The range of stops, which keeps the product of a gain and a pixel within the range of `f32`.
const STOP_RANGE: [f64; 2] = [-100.0, 40.0];

/// The exposure in stops, for the typical luminances of the disk and of the sky. Whichever is brighter for its target
/// (its *key*) decides: usually the disk, unless that would overexpose the sky. A black scene gets 0.
pub fn auto_exposure(disk: f64, sky: f64) -> f64 {
    let overexposure =
        ((disk / DISK_KEY).powf(NORM) + (sky / SKY_KEY).powf(NORM)).powf(NORM.recip());
    if overexposure > 0.0 {
        (-overexposure.log2()).clamp(STOP_RANGE[0], STOP_RANGE[1])
    } else {
        0.0
    }
}
