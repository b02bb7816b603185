//! The NTSC frame rates. People write them rounded, as 23.976 or 29.97, but they are exactly 24000/1001 and 30000/1001.

/// Each NTSC rate is 1000/1001 of one of these.
const NTSC_BASE_RATES: [u32; 5] = [24, 30, 48, 60, 120];

/// The numerator n of the NTSC rate n/1001 that `fps` equals to two decimals, if there is one.
pub fn ntsc_numerator(fps: f64) -> Option<u32> {
    NTSC_BASE_RATES
        .into_iter()
        .map(|whole| 1000 * whole)
        .find(|&frames| (f64::from(frames) / 1001.0 - fps).abs() < 0.005)
}

/// The exact NTSC rate that `fps` stands for, or else `fps` itself.
pub fn exact_fps(fps: f64) -> f64 {
    ntsc_numerator(fps).map_or(fps, |frames| f64::from(frames) / 1001.0)
}
