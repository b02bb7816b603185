//! The light meter. It reads small pictures of a fixed size, and for a film at fixed times, so an
//! exposure depends neither on the picture's size nor on which frames are rendered.

use rayon::prelude::*;

use super::{Lighting, tiles};
use crate::film;
use crate::scene::{Animation, Sampling, Scene};
use crate::shade::Assets;

/// About how many pixels a reading is taken on.
const PROBE_PIXELS: usize = 4096;

/// A film is read about this often, in seconds, and at least at this many places.
const INTERVAL: f64 = 1.0;
const LEAST_READINGS: f64 = 4.0;
/// A loop gets one exposure, the mean of this many readings.
const LOOP_READINGS: u32 = 6;

/// A scene's exposure in stops, before its compensation: its own, or else a reading.
pub fn meter(scene: &Scene, assets: &Assets) -> f64 {
    scene.film.exposure.unwrap_or_else(|| {
        let probe = Scene { sampling: Sampling::Quick, ..scene.with_pixels(PROBE_PIXELS) };
        let lighting = Lighting::new(&probe, None, assets);
        let light = |region| lighting.light(region, &[], || false).0.passes;
        let tiles: Vec<_> =
            tiles(probe.optics.size).into_par_iter().with_max_len(1).map(light).collect();
        film::meter(tiles.iter().flatten().map(|pixel| [pixel.disk, pixel.sky + pixel.stars]))
    })
}

/// The times of the readings that make up a film's exposure at a moment, and their weights. They are
/// a cubic B-spline's, so it cannot flicker.
pub fn readings(animation: &Animation, seconds: f64) -> Vec<(f64, f64)> {
    let duration = animation.duration();
    if animation.loops() {
        let part = 1.0 / f64::from(LOOP_READINGS);
        return (0..LOOP_READINGS)
            .map(|index| (f64::from(index) * part * duration, part))
            .collect();
    }
    let spans = (duration / INTERVAL).round().max(LEAST_READINGS);
    let place = seconds / duration * spans;
    let t = place.fract();
    let s = 1.0 - t;
    let weights =
        [s * s * s, 4.0 + 3.0 * t * t * (t - 2.0), 4.0 + 3.0 * s * s * (s - 2.0), t * t * t];
    let time =
        |offset: i32| (place.floor() + f64::from(offset)).clamp(0.0, spans) / spans * duration;
    (-1..).zip(weights).map(|(offset, weight)| (time(offset), weight / 6.0)).collect()
}
