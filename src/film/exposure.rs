//! Automatic exposure.

use crate::color::Linear;

/// The luminances to which the typical light of the disk and of the sky are exposed.
const DISK_KEY: f64 = 1.9;
const SKY_KEY: f64 = 0.3;

/// The exposure, in stops, for a small picture given as the disk's and the sky's light in each
/// pixel. The brighter of the two decides.
///
/// Most of a picture of space is dark, so a mean would say only how much of it the disk fills.
/// Weighing each pixel by its own light gives the luminance at which the typical photon arrives.
pub fn meter(pixels: impl Iterator<Item = [Linear; 2]>) -> f64 {
    let mut sums = [[0.0; 2]; 2];
    for pixel in pixels {
        for ([first, second], light) in sums.iter_mut().zip(pixel) {
            let luminance = f64::from(light.luminance().max(0.0));
            *first += luminance;
            *second += luminance * luminance;
        }
    }
    let [disk, sky] = sums.map(|[first, second]| if first > 0.0 { second / first } else { 0.0 });
    let level = ((disk / DISK_KEY).powi(4) + (sky / SKY_KEY).powi(4)).powf(0.25);
    if level > 0.0 { -level.log2().clamp(-40.0, 100.0) } else { 0.0 }
}
