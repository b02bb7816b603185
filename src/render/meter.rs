//! The light meter, which chooses the automatic exposure before a picture is rendered.
//!
//! It renders small *probes* of the matter and of the sky from the camera's position. They ignore the camera's
//! orientation and its lens, so no pan or zoom changes the exposure. Each is reduced to a [`TypicalLuminance`]: the
//! mean of luminance weighted by luminance, which ignores how much of the view is black. The probes show the scene
//! without its changes of brightness, so that the exposure does not undo them. For an animation, readings at a few
//! times are blended. The method is our own, and its numbers are empirical.
//!
//! The monochromatic *intensity* of a radio source (matter seen at one radio frequency) is not metered. It is
//! normalized by its peak, which [`peak_film_intensity`] finds for an animation.
//!
//! A scene's [`Optics`] are all that its rays depend on: the camera, the picture's size, the bounds of the disk and of
//! any volume of gas, the `method` of tracing, and whether rays are `timed` (carry their travel times). Its `look` is
//! what shading depends on, and its `film` holds the exposure settings. In a function's name, "film" means an
//! animation. Lengths are in M, the hole's mass, and a *distant* camera is at infinity.

use rayon::prelude::*;

use super::tiles::tile_renderer::TileRenderer;
use super::tiles::tiling::cpu_tiles;
use super::{RenderError, Renderer};
use crate::angle::{Degrees, Turn};
use crate::assets::{Assets, Resources};
use crate::camera::{Camera, Placement, Projection};
use crate::color::Linear;
use crate::film;
use crate::raster::{BorderMode, CropWindow, Pixel, Region, Size};
use crate::scene::{Animation, Sampling, Scene};
use crate::shade::Aov;
use crate::shade::typical_luminance::{self, TypicalLuminance};
use crate::trace::{Method, Optics, Tracer};

/// The size of each probe of the matter.
const MATTER_PROBE_SIZE: Size = Size { width: 56, height: 56 };
/// The probes are nested: each shows the middle of the one before, magnified by this factor.
const PROBE_ZOOM: f64 = 4.0;
/// The last probe is the first whose pixels are narrower than this at the hole, in M.
const FINEST_PROBE_PIXEL: f64 = 1.5;
/// The number of camera azimuths from which procedural gas is metered.
const PROBE_AZIMUTHS: usize = 7;
/// The size of the fisheye probe of the sky's frequency shifts. The probe looks away from the hole and its sides are
/// odd, so one ray goes straight outward. That is where a camera near the event horizon sees the last of the sky.
const SKY_PROBE_SIZE: Size = Size { width: 31, height: 31 };
/// The field of view of a fisheye that sees all directions.
const FULL_SPHERE: Degrees = Degrees(360.0);
/// The least angle between a probe's camera and the equatorial plane, in degrees. An edge-on disk has no area to meter.
const MIN_ELEVATION: f64 = 1.0;
/// The least elevation for a camera between the inner and outer edges of a disk with no thickness, where one filament
/// of gas would fill a lower view.
const MIN_ELEVATION_OVER_THIN_DISK: f64 = 5.0;
/// The least elevation with straight rays, where no lensed image shows the face of an edge-on disk.
const MIN_ELEVATION_IN_FLAT_SPACE: f64 = 10.0;

/// About how many seconds apart the readings of an animation are.
const READING_INTERVAL: f64 = 1.0;
/// The least number of intervals between readings, however short the animation is.
const MIN_READING_INTERVALS: f64 = 4.0;
/// An animation with a single exposure gets the mean of this many evenly spaced readings.
const WHOLE_FILM_READINGS: u32 = 8;
/// About the most pixels in each probe of the search for an animation's brightest time.
const PEAK_SEARCH_PIXELS: usize = 1 << 10;

/// Returns a scene's exposure in stops, before compensation: the one that it sets, or else the meter's reading.
pub fn meter(scene: &Scene, assets: &Assets) -> Result<f64, RenderError> {
    if let Some(stops) = scene.film.exposure {
        return Ok(stops);
    }
    let resources = assets.without_sky().resources(&scene.optics)?;
    let mut look = scene.look.as_metered();
    if let Some(disk) = &mut look.matter.disk {
        // A dark texture stays dark, as a dark ramp does.
        disk.brightness = disk.gain_to_white(&resources.textures);
    }
    let scene = &scene.modified(|metered| metered.look = look);
    let (matter, sky) =
        rayon::join(|| matter_luminance(scene, &resources), || sky_luminance(scene, assets));
    Ok(film::auto_exposure(matter, sky))
}

/// Returns the scene's optics with the camera aimed at the hole, with no `turn` (yaw, pitch and roll) or `lift` (a
/// dome's extra pitch), and then with `change` applied to its placement (position, orientation and projection). They
/// use the fastest tracer that gives the same rays. Returns `None` if that placement is invalid.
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

/// The solid angle of a pixel, or for a distant camera its area on the screen. It is 0 outside a fisheye's circle.
fn solid_angle(optics: &Optics, pixel: Pixel) -> f64 {
    let projection = optics.camera.placement().projection;
    // The stretch is how much the projection magnifies areas there, relative to the picture's center.
    let stretch = projection.stretch(optics.size, pixel).map_or(1.0, |(_axis, stretch)| stretch);
    optics.camera.pixel_width(optics.size).powi(2) / stretch
        * f64::from(projection.covers(optics.size, pixel))
}

/// Returns the typical luminance of all matter that has a color, or 0 if there is none.
fn matter_luminance(scene: &Scene, resources: &Resources) -> f64 {
    if !scene.look.matter.has_color() {
        return 0.0;
    }
    let Optics { camera, method, .. } = &scene.optics;
    // The image radius is the impact parameter, in M, beyond which a ray meets no matter.
    let (image_radius, r) = (scene.optics.image_radius(), camera.placement().r);
    // The full angle that the matter's image subtends, in radians. From within the matter, it is all around.
    let subtended_angle = if r > image_radius {
        2.0 * (image_radius / r).asin() * camera.max_aberration_scale()
    } else {
        f64::INFINITY
    };
    let min_elevation = match scene.optics.thin_disk() {
        _ if *method == Method::Flat => MIN_ELEVATION_IN_FLAT_SPACE,
        Some(disk) if disk.contains(r) => MIN_ELEVATION_OVER_THIN_DISK,
        _ => MIN_ELEVATION,
    };
    let off_plane = |theta: Degrees| {
        if (theta.0 - 90.0).abs() < min_elevation { Degrees(90.0 - min_elevation) } else { theta }
    };
    let mut typical = TypicalLuminance::default();
    for zoom in (0..).map(|step| PROBE_ZOOM.powi(step)) {
        let projection = match camera.is_distant() {
            true => Projection::Distant(2.0 * image_radius / zoom),
            false => {
                Projection::Fisheye(Degrees(subtended_angle.to_degrees().min(FULL_SPHERE.0) / zoom))
            }
        };
        let Some(optics) = facing_hole(scene, |placement| Placement {
            projection,
            theta: off_plane(placement.theta),
            ..placement
        }) else {
            break;
        };
        let optics = Optics { size: MATTER_PROBE_SIZE, ..optics };
        let is_last = optics.pixel_length() < FINEST_PROBE_PIXEL;
        let probe =
            scene.modified(|probe| (probe.optics, probe.sampling) = (optics, Sampling::Quick));
        for (pixel, luminance) in matter_luminance_by_pixel(&probe, resources) {
            // Each probe counts an annulus: its inscribed circle, which has a radius of 1 in screen coordinates, less
            // the circle that the next probe covers.
            let [x, y] = MATTER_PROBE_SIZE.screen_from_pixel(pixel);
            let screen_radius = x.hypot(y);
            if screen_radius <= 1.0 && (is_last || screen_radius > 1.0 / PROBE_ZOOM) {
                typical.add(luminance.into(), solid_angle(&probe.optics, pixel));
            }
        }
        if is_last {
            break;
        }
    }
    typical.luminance()
}

/// Renders a probe, and returns the luminance of each pixel. `resources`, the loaded textures, must have no sky.
///
/// The gas is always rendered at time 0, so that its turbulence cannot make the exposure flicker. Neighboring tiles
/// (rectangles of pixels) see it from different azimuths, so that no single cloud near the camera decides the reading.
fn matter_luminance_by_pixel(probe: &Scene, resources: &Resources) -> Vec<(Pixel, f32)> {
    let azimuths = if probe.look.matter.is_textured() { 1 } else { PROBE_AZIMUTHS };
    let renderer_at_azimuth = |index: usize| {
        let azimuth = Degrees(360.0 * index as f64 / azimuths as f64);
        let probe = probe.modified(|probe| (probe.look.azimuth, probe.look.time) = (azimuth, 0.0));
        let (shutter, has_aovs) = (None, false);
        TileRenderer::new(&probe, shutter, resources.clone(), has_aovs)
    };
    let renderers: Vec<_> = (0..azimuths).map(renderer_at_azimuth).collect();
    let tiles = cpu_tiles(CropWindow::whole(probe.optics.size, BorderMode::Mirror));
    // A saturated color has little luminance, and would be exposed until it was white. So chosen colors are metered by
    // their greatest channel, which is what their tone map compresses.
    let luminance = |light: Linear| match probe.look.matter.has_chosen_colors() {
        true => light.greatest_channel(),
        false => light.luminance(),
    };
    let tile_luminances = |(index, tile): (usize, Region)| {
        // No traced rays are reused, and the tile's total light is read unscaled: times 1, plus 0.
        let (cached_beams, is_cancelled) = (&[], || false);
        let (gain, offset) = (Linear::WHITE, Linear::NONE);
        let light = renderers[index % azimuths]
            .render(tile, cached_beams, is_cancelled)
            .map(|film_tile| film_tile.read(Aov::Total, gain, offset));
        tile.pixels().zip(light.into_iter().flatten().map(luminance))
    };
    tiles.into_par_iter().enumerate().with_max_len(1).flat_map_iter(tile_luminances).collect()
}

/// Returns the typical luminance of the sky, with the frequency shifts that the camera sees over all directions.
fn sky_luminance(scene: &Scene, assets: &Assets) -> f64 {
    let outward = |placement: Placement| Placement {
        // A fisheye needs a finite r. From 10⁶ M it sees no gravitational shift, as a distant camera sees none.
        r: placement.r.min(1e6),
        turn: Turn { yaw: Degrees(180.0), ..Turn::default() },
        projection: Projection::Fisheye(FULL_SPHERE),
        ..placement
    };
    let Some(optics) = facing_hole(scene, outward) else { return 0.0 };
    let optics = Optics { size: SKY_PROBE_SIZE, disk: None, volume: None, timed: false, ..optics };
    let pixels: Vec<_> = Region::whole(SKY_PROBE_SIZE).pixels().collect();
    let map = Tracer::new(&optics).map(&pixels);
    // For each ray that reaches the sky: its frequency ratio, seen over emitted, and its solid angle.
    let shifts = map
        .rays()
        .zip(pixels.iter())
        .filter_map(|(ray, &pixel)| Some((ray.sky?.shift, solid_angle(&optics, pixel))));
    typical_luminance::sky_luminance(&scene.look, assets, shifts)
}

/// Returns the greatest intensity in an animation, in janskys per steradian, measured on at most about `pixels` pixels.
///
/// The brightest time is found on small probes. The candidates are the two ends, evenly spaced times, and the times at
/// which an animated setting is at an extreme. The best of those is then refined by a search whose step is halved.
pub fn peak_film_intensity(
    animation: &Animation,
    assets: &Assets,
    pixels: usize,
) -> Result<f64, RenderError> {
    let peak_at = |seconds: f64, pixels: usize| -> Result<f64, RenderError> {
        // In a metering scene each animated brightness is at its maximum, so that the meter does not undo a fade.
        let scene = animation.metering_scene_at(seconds)?;
        let assets = assets.reload(&scene.look)?.without_sky();
        let mut peak = Renderer::new(&scene, &assets).peak_intensity(pixels)?;
        // A panning camera may be looking away from the source, so measure it facing the hole as well.
        let turned =
            facing_hole(&scene, |placement| placement).filter(|optics| *optics != scene.optics);
        if let Some(optics) = turned.filter(|optics| !optics.camera.is_distant()) {
            peak = peak.max(
                Renderer::new(&scene.modified(|turned| turned.optics = optics), &assets)
                    .peak_intensity(pixels)?,
            );
        }
        Ok(peak)
    };
    // The better of the best (time, peak) so far and another time.
    let brighter = |(best_time, best_peak): (f64, f64), seconds: f64| -> Result<_, RenderError> {
        let peak = peak_at(seconds, PEAK_SEARCH_PIXELS)?;
        Ok(if peak > best_peak { (seconds, peak) } else { (best_time, best_peak) })
    };
    let evenly_spaced = whole_film_readings(animation).into_iter().map(|(seconds, _)| seconds);
    let candidates = [0.0, animation.duration()]
        .into_iter()
        .chain(evenly_spaced)
        .chain(animation.extreme_times());
    let mut brightest = (0.0, 0.0);
    for seconds in candidates {
        brightest = brighter(brightest, seconds)?;
    }
    // Refine until the step is half a frame or less.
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

/// Returns the (time in seconds, weight) of each reading whose weighted sum is a whole animation's single exposure.
pub fn whole_film_readings(animation: &Animation) -> Vec<(f64, f64)> {
    let weight = 1.0 / f64::from(WHOLE_FILM_READINGS);
    let time = |index: u32| (f64::from(index) + 0.5) * weight * animation.duration();
    (0..WHOLE_FILM_READINGS).map(|index| (time(index), weight)).collect()
}

/// Returns the (time in seconds, weight) of the four readings whose weighted sum is the exposure at `seconds`. The
/// readings are on a uniform grid and the weights are a cubic B-spline's, so the exposure cannot flicker.
pub fn readings_around(animation: &Animation, seconds: f64) -> Vec<(f64, f64)> {
    let duration = animation.duration();
    let intervals = (duration / READING_INTERVAL).round().max(MIN_READING_INTERVALS);
    let position = seconds / duration * intervals;
    let t = position.fract();
    let s = 1.0 - t;
    let weights =
        [s * s * s, 4.0 + 3.0 * t * t * (t - 2.0), 4.0 + 3.0 * s * s * (s - 2.0), t * t * t];
    let time = |offset: i32| {
        (position.floor() + f64::from(offset)).clamp(0.0, intervals) / intervals * duration
    };
    (-1..).zip(weights).map(|(offset, weight)| (time(offset), weight / 6.0)).collect()
}
