//! The NTSC frame rates, which people write rounded.

/// The rates that are 1000/1001 of a whole number.
const NTSC_BASE_RATES: [u32; 5] = [24, 30, 48, 60, 120];

/// The frames in 1001 seconds, if a rate is one of NTSC's to two decimals.
pub fn ntsc_numerator(fps: f64) -> Option<u32> {
    NTSC_BASE_RATES
        .into_iter()
        .map(|whole| 1000 * whole)
        .find(|&frames| (f64::from(frames) / 1001.0 - fps).abs() < 0.005)
}

/// The rate that a written one stands for.
pub fn exact_fps(fps: f64) -> f64 {
    ntsc_numerator(fps).map_or(fps, |frames| f64::from(frames) / 1001.0)
}
