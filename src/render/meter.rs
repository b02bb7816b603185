//! The light meter. It reads the disk and the sky as they are from the camera's place, wherever the camera
//! looks and whatever its lens, so no pan or zoom changes the exposure.

use rayon::prelude::*;

use super::tiles::tile_renderer::TileRenderer;
use super::{RenderError, Renderer, cpu_tiles};
use crate::angle::{Degrees, Turn};
use crate::assets::Resources;
use crate::camera::{Camera, Placement, Projection};
use crate::color::Linear;
use crate::film;
use crate::raster::{BorderMode, CropWindow, Pixel, Region, Size};
use crate::scene::{Animation, Sampling, Scene};
use crate::shade::typical_luminance::{self, TypicalLuminance};
use crate::shade::{Aov, Assets};
use crate::trace::{Method, Optics, Tracer};

/// The disk is read on pictures of this size, each of which shows the middle of the last this much larger,
/// until a pixel is no more than this many M.
const DISK_PROBE_SIZE: Size = Size { width: 56, height: 56 };
const PROBE_ZOOM: f64 = 4.0;
const FINEST_PROBE_PIXEL: f64 = 1.5;
/// Gas is read from this many sides.
const PROBE_AZIMUTHS: usize = 7;
/// The sky's shifts are read on one of this size. Its middle is the zenith, where the last of the sky is.
const SKY_PROBE_SIZE: Size = Size { width: 31, height: 31 };
const FULL_SPHERE: Degrees = Degrees(360.0);
/// An edge-on disk has no area, so it is read from at least this many degrees out of its plane. It takes more
/// just over a sheet, where one filament would fill the view, and where no lensed image stands in for it.
const MIN_ELEVATION: f64 = 1.0;
const MIN_ELEVATION_OVER_THIN_DISK: f64 = 5.0;
const MIN_ELEVATION_IN_FLAT_SPACE: f64 = 10.0;

/// A film is read about this often, in seconds, and at least at this many places.
const READING_INTERVAL: f64 = 1.0;
const MIN_READING_INTERVALS: f64 = 4.0;
/// A film with one exposure gets the mean of this many readings.
const WHOLE_FILM_READINGS: u32 = 8;
/// The moments of an intensity are compared on pictures of this many pixels.
const PEAK_SEARCH_PIXELS: usize = 1 << 10;

/// A scene's exposure in stops, before its compensation: its own, or else a reading.
pub fn meter(scene: &Scene, assets: &Assets) -> Result<f64, RenderError> {
    if let Some(stops) = scene.film.exposure {
        return Ok(stops);
    }
    let props = assets.without_sky().resources(&scene.optics)?;
    let (disk, sky) =
        rayon::join(|| matter_luminance(scene, &props), || sky_luminance(scene, assets));
    Ok(film::auto_exposure(disk, sky))
}

/// A camera at the scene's place that faces the hole, and sees its disk if nothing else.
fn facing_hole(scene: &Scene, change: impl Fn(Placement) -> Placement) -> Option<Optics> {
    let optics = &scene.optics;
    let unturned = Placement {
        aims_at_hole: true,
        turn: Turn::default(),
        lift: Degrees(0.0),
        ..*optics.camera.placement()
    };
    let camera = Camera::new(optics.camera.hole(), change(unturned)).ok()?;
    let method = optics.method.fastest();
    Some(Optics { camera, method, ..*optics })
}

/// The part of the sphere, or of a distant camera's screen, that a pixel takes in.
fn solid_angle(optics: &Optics, pixel: Pixel) -> f64 {
    let projection = optics.camera.placement().projection;
    let stretch = projection.stretch(optics.size, pixel).map_or(1.0, |(_, stretch)| stretch);
    optics.camera.pixel_width(optics.size).powi(2) / stretch
        * f64::from(projection.covers(optics.size, pixel))
}

/// The typical luminance of the whole disk, or of any other matter that has a color. No object counts, or one that
/// passed by would change it.
fn matter_luminance(scene: &Scene, props: &Resources) -> f64 {
    let scene = &scene.modified(|scene| scene.look.matter.objects.clear());
    if !scene.look.matter.has_color() {
        return 0.0;
    }
    let Optics { camera, method, .. } = &scene.optics;
    let (radius, r) = (scene.optics.image_radius(), camera.placement().r);
    let angle = if r > radius {
        2.0 * (radius / r).asin() * camera.max_aberration_scale()
    } else {
        f64::INFINITY
    };
    let opening = match scene.optics.thin_disk() {
        _ if *method == Method::Flat => MIN_ELEVATION_IN_FLAT_SPACE,
        Some(sheet) if sheet.contains(r) => MIN_ELEVATION_OVER_THIN_DISK,
        _ => MIN_ELEVATION,
    };
    let off_plane = |theta: Degrees| {
        if (theta.0 - 90.0).abs() < opening { Degrees(90.0 - opening) } else { theta }
    };
    let mut level = TypicalLuminance::default();
    for zoom in (0..).map(|step| PROBE_ZOOM.powi(step)) {
        let projection = match camera.is_distant() {
            true => Projection::Distant(2.0 * radius / zoom),
            false => Projection::Fisheye(Degrees(angle.to_degrees().min(FULL_SPHERE.0) / zoom)),
        };
        let Some(optics) =
            facing_hole(scene, |at| Placement { projection, theta: off_plane(at.theta), ..at })
        else {
            break;
        };
        let optics = Optics { size: DISK_PROBE_SIZE, ..optics };
        let is_last = optics.pixel_length() < FINEST_PROBE_PIXEL;
        let probe =
            scene.modified(|probe| (probe.optics, probe.sampling) = (optics, Sampling::Quick));
        for (pixel, luminance) in matter_luminance_by_pixel(&probe, props) {
            let [x, y] = DISK_PROBE_SIZE.screen_from_pixel(pixel);
            if x.hypot(y) <= 1.0 && (is_last || x.hypot(y) > 1.0 / PROBE_ZOOM) {
                level.add(luminance.into(), solid_angle(&probe.optics, pixel));
            }
        }
        if is_last {
            break;
        }
    }
    level.luminance()
}

/// The matter's luminance in each pixel. It is read as it is at one time, so that its weather does not flicker.
/// Neighboring tiles see gas from different sides, so that no one cloud under the camera decides.
fn matter_luminance_by_pixel(probe: &Scene, props: &Resources) -> Vec<(Pixel, f32)> {
    let sides = if probe.look.matter.is_textured() { 1 } else { PROBE_AZIMUTHS };
    let from_side = |side: usize| {
        let azimuth = Degrees(360.0 * side as f64 / sides as f64);
        let probe = probe.modified(|probe| (probe.look.azimuth, probe.look.time) = (azimuth, 0.0));
        TileRenderer::new(&probe, None, props.clone(), false)
    };
    let lightings: Vec<_> = (0..sides).map(from_side).collect();
    let tiles = cpu_tiles(CropWindow::whole(probe.optics.size, BorderMode::Mirror));
    let light = |(index, tile): (usize, Region)| {
        let lighting = &lightings[index % sides];
        let light = lighting
            .render(tile, &[], || false)
            .map(|tally| tally.read(Aov::Total, Linear::WHITE, Linear::NONE));
        tile.pixels().zip(light.into_iter().flatten().map(Linear::luminance))
    };
    tiles.into_par_iter().enumerate().with_max_len(1).flat_map_iter(light).collect()
}

/// The typical luminance of the whole sky.
fn sky_luminance(scene: &Scene, assets: &Assets) -> f64 {
    let outward = |at: Placement| Placement {
        // A distant camera sees no shift, and neither does one that is only very far.
        r: at.r.min(1e6),
        turn: Turn { yaw: Degrees(180.0), ..Turn::default() },
        projection: Projection::Fisheye(FULL_SPHERE),
        ..at
    };
    let Some(optics) = facing_hole(scene, outward) else { return 0.0 };
    let optics = Optics { size: SKY_PROBE_SIZE, disk: None, volume: None, timed: false, ..optics };
    let pixels: Vec<_> = Region::whole(SKY_PROBE_SIZE).pixels().collect();
    let map = Tracer::new(&optics).map(&pixels);
    let shifts = map
        .rays()
        .zip(pixels.iter())
        .filter_map(|(ray, &pixel)| Some((ray.sky?.shift, solid_angle(&optics, pixel))));
    typical_luminance::sky_luminance(&scene.look, assets, shifts)
}

/// The greatest intensity in a film, on a picture of at most this many pixels. Its brightest moment
/// is sought among even ones, and those at which a key is at an extreme, and then beside the best of them.
pub fn peak_film_intensity(
    animation: &Animation,
    assets: &Assets,
    pixels: usize,
) -> Result<f64, RenderError> {
    let peak_at = |seconds: f64, pixels: usize| -> Result<f64, RenderError> {
        let scene = animation.metering_scene_at(seconds)?;
        let assets = assets.reload(&scene.look)?.without_sky();
        let mut peak = Renderer::new(&scene, &assets).peak_intensity(pixels)?;
        // A camera that pans may be looking away.
        let turned = facing_hole(&scene, |at| at).filter(|optics| *optics != scene.optics);
        if let Some(optics) = turned.filter(|optics| !optics.camera.is_distant()) {
            peak = peak.max(
                Renderer::new(&scene.modified(|turned| turned.optics = optics), &assets)
                    .peak_intensity(pixels)?,
            );
        }
        Ok(peak)
    };
    let brighter = |known: (f64, f64), seconds: f64| -> Result<_, RenderError> {
        let peak = peak_at(seconds, PEAK_SEARCH_PIXELS)?;
        Ok(if peak > known.1 { (seconds, peak) } else { known })
    };
    let even = whole_film_readings(animation).into_iter().map(|(seconds, _)| seconds);
    let mut brightest = (0.0, 0.0);
    for seconds in
        [0.0, animation.duration()].into_iter().chain(even).chain(animation.extreme_times())
    {
        brightest = brighter(brightest, seconds)?;
    }
    let mut step = animation.duration() / f64::from(WHOLE_FILM_READINGS);
    while step * animation.fps() > 0.5 {
        step /= 2.0;
        for seconds in
            [-step, step].map(|step| (brightest.0 + step).clamp(0.0, animation.duration()))
        {
            brightest = brighter(brightest, seconds)?;
        }
    }
    peak_at(brightest.0, pixels)
}

/// The times of the readings that make up the one exposure of a whole film, and their weights.
pub fn whole_film_readings(animation: &Animation) -> Vec<(f64, f64)> {
    let part = 1.0 / f64::from(WHOLE_FILM_READINGS);
    let time = |index: u32| (f64::from(index) + 0.5) * part * animation.duration();
    (0..WHOLE_FILM_READINGS).map(|index| (time(index), part)).collect()
}

/// The same for an exposure that follows the light, at a moment. The weights are a cubic B-spline's, so
/// it cannot flicker.
pub fn readings_around(animation: &Animation, seconds: f64) -> Vec<(f64, f64)> {
    let duration = animation.duration();
    let spans = (duration / READING_INTERVAL).round().max(MIN_READING_INTERVALS);
    let place = seconds / duration * spans;
    let t = place.fract();
    let s = 1.0 - t;
    let weights =
        [s * s * s, 4.0 + 3.0 * t * t * (t - 2.0), 4.0 + 3.0 * s * s * (s - 2.0), t * t * t];
    let time =
        |offset: i32| (place.floor() + f64::from(offset)).clamp(0.0, spans) / spans * duration;
    (-1..).zip(weights).map(|(offset, weight)| (time(offset), weight / 6.0)).collect()
}
