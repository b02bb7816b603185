//! From settings that are each in range to a scene that is possible as a whole.

use std::path::Path;

use super::settings::{self, Aim, Settings, Tracer};
use super::{Problem, Scene};
use crate::angle::{Degrees, Turn};
use crate::beams::Sampling;
use crate::camera::{Camera, Impossible, Motion, OnFido, Placement, Projection};
use crate::film::{Film, ToneMap};
use crate::kerr::BlackHole;
use crate::lens::Lens;
use crate::raster::Size;
use crate::shade::{Catalog, Disk, DiskTexture, Gas, Look, Plasma, Sky, SkyTexture, Stars};
use crate::trace::{Annulus, Method, Optics};

const MAX_PIXELS: usize = 1 << 29;

pub fn scene(settings: &Settings, folder: &Path) -> Result<Scene, Problem> {
    let hole = BlackHole::new(settings.black_hole.spin).ok_or_else(|| {
        Problem::new(
            "black_hole.spin",
            "`black_hole.spin` cannot reach ±1, where the two horizons meet",
        )
        .help("0.999999 is possible, and Interstellar's pictures have 0.6")
    })?;
    let camera = camera(hole, &settings.camera)?;
    let disk = settings.disk.as_ref().filter(|disk| disk.visible);
    let optics = Optics {
        method: method(settings, &camera)?,
        camera,
        size: size(settings)?,
        disk: disk.map(|disk| annulus(hole, disk)).transpose()?,
        volume: volume(settings, hole)?,
        tolerance: settings.render.tolerance,
        timed: disk.is_some_and(|disk| disk.texture.is_none() && disk.turbulence > 0.0),
    };
    let look = Look {
        sky: sky(settings, folder),
        stars: stars(settings, folder),
        disk: disk.map(|disk| disk_look(disk, folder)),
        plasma: settings.plasma.as_ref().map(|given| plasma(given, &settings.black_hole)),
        shifts: settings.render.shifts,
        azimuth: Degrees(settings.camera.phi),
        time: settings.camera.time,
    };
    let sampling = settings.render.samples.given().map_or(Sampling::Auto, Sampling::Fixed);
    Ok(Scene { optics, sampling, look, film: film(settings)?, line_index: settings.line.index })
}

fn turn(yaw: f64, pitch: f64, roll: f64) -> Turn {
    Turn { yaw: Degrees(yaw), pitch: Degrees(pitch), roll: Degrees(roll) }
}

fn camera(hole: BlackHole, camera: &settings::Camera) -> Result<Camera, Problem> {
    let fov = |default: f64| Degrees(camera.fov.unwrap_or(default));
    let projection = match camera.projection {
        settings::Projection::Perspective if fov(0.0) >= Degrees(180.0) => {
            return Err(Problem::new(
                "camera.fov",
                "in perspective, `camera.fov` must be under 180",
            )
            .help("for a wider view, set projection = \"fisheye\" or \"equirectangular\""));
        }
        settings::Projection::Perspective => Projection::Perspective(fov(45.0)),
        settings::Projection::Equirectangular => Projection::Equirectangular(fov(360.0)),
        settings::Projection::Fisheye | settings::Projection::Dome => {
            Projection::Fisheye(fov(180.0))
        }
        settings::Projection::Distant => Projection::Distant(camera.field),
    };
    let motion = match camera.motion {
        settings::Motion::Fido => Motion::Fido,
        settings::Motion::Static => Motion::Static,
        settings::Motion::Orbit => Motion::Orbit,
        settings::Motion::FreeFall => Motion::FreeFall,
        settings::Motion::Velocity(components) => {
            Motion::Velocity(OnFido::from_spherical(components))
        }
    };
    let placement = Placement {
        r: camera.r,
        theta: Degrees(camera.theta),
        motion,
        aims_at_hole: camera.aim == Aim::Hole,
        turn: turn(camera.yaw, camera.pitch, camera.roll),
        lift: Degrees(if camera.projection == settings::Projection::Dome {
            90.0 - camera.tilt
        } else {
            0.0
        }),
        projection,
    };
    Camera::new(hole, placement).map_err(|reason| impossible(hole, placement, reason))
}

fn impossible(hole: BlackHole, placement: Placement, reason: Impossible) -> Problem {
    let (key, advice) = match (reason, placement.motion) {
        (Impossible::UnderInnerHorizon(limit), _) => {
            ("camera.r", format!("keep r above {limit:.6}"))
        }
        (Impossible::UnderHorizon(limit), _) => (
            "camera.r",
            format!("move out to r > {limit:.6}, or set motion = \"free-fall\" to fall in"),
        ),
        (Impossible::StaticInErgosphere(limit), _) => (
            "camera.motion",
            format!("move out to r > {limit:.6}, or set motion = \"fido\" to be carried along"),
        ),
        (Impossible::FasterThanLight(_), Motion::Orbit) => {
            let radii = (0..).map(|step| placement.r + 1e-3 * f64::from(step)).take(5000);
            let possible = radii
                .into_iter()
                .find(|&r| Camera::new(hole, Placement { r, ..placement }).is_ok());
            let least = possible.unwrap_or(hole.photon_orbits()[0]) + 5e-4;
            (
                "camera.motion",
                format!(
                    "an orbit here needs r = {least:.3} or more; motion = \"fido\" works closer in"
                ),
            )
        }
        (Impossible::FasterThanLight(_), _) => (
            "camera.motion",
            "the velocity is in units of c, and its length must be under 1".into(),
        ),
    };
    Problem::new(key, format!("`{key}` is impossible: {reason}")).help(advice)
}

fn method(settings: &Settings, camera: &Camera) -> Result<Method, Problem> {
    let hole = camera.hole();
    let Placement { r, theta, .. } = *camera.placement();
    let refuse = |tracer: &str, what: &str| {
        Err(Problem::new(
            "render.tracer",
            format!("`render.tracer` \"{tracer}\" cannot serve {what}"),
        )
        .help("tracer = \"kerr\" serves every camera"))
    };
    match settings.render.tracer {
        Tracer::Kerr => Ok(Method::Kerr),
        Tracer::DoubleNegative if camera.is_distant() => {
            refuse("double-negative", "a camera at infinity")
        }
        Tracer::DoubleNegative if r > 1e9 => {
            refuse("double-negative", "a camera beyond r = 1e9, for lack of digits")
        }
        Tracer::DoubleNegative if theta.sin_cos().0 < 1e-6 => {
            refuse("double-negative", "a camera on the axis, where its equations are singular")
        }
        Tracer::DoubleNegative if r <= hole.ergosphere(theta.radians()) => refuse(
            "double-negative",
            "a camera in the ergosphere: it divides by a ray's energy, which can be 0 there",
        ),
        Tracer::DoubleNegative => Ok(Method::DoubleNegative),
        Tracer::Flat if camera.velocity().is_none() => {
            refuse("flat", "a camera inside the horizon")
        }
        Tracer::Flat => Ok(Method::Flat),
        Tracer::Lens => lens(settings, camera).map(Method::Lens),
    }
}

fn lens(settings: &Settings, camera: &Camera) -> Result<Lens, Problem> {
    let lens = Lens { radius: settings.lens.radius };
    let outside = |key: &str, what: &str, remedy: &str| {
        Err(Problem::new(key, format!("{what} is outside the model of `render.tracer` \"lens\""))
            .help(format!("{remedy}, or set tracer = \"kerr\"")))
    };
    let least = lens.shadow_radius().max(camera.hole().outer_horizon());
    if camera.hole().spin() != 0.0 {
        outside("black_hole.spin", "spin", "set `black_hole.spin` to 0")
    } else if settings.disk.as_ref().is_some_and(|disk| disk.visible) {
        outside("disk", "a disk", "remove the [disk] table")
    } else if camera.placement().r <= least {
        outside(
            "camera.r",
            "a camera in the lens's black core",
            &format!("keep `camera.r` above {least:.6}"),
        )
    } else {
        Ok(lens)
    }
}

fn size(settings: &Settings) -> Result<Size, Problem> {
    let width = settings.render.width as usize;
    let natural = match settings.camera.projection {
        settings::Projection::Equirectangular => width.div_ceil(2),
        settings::Projection::Fisheye | settings::Projection::Dome => width,
        _ => (9 * width).div_ceil(16),
    };
    let height = settings.render.height.map_or(natural, |height| height as usize);
    if width * height > MAX_PIXELS {
        let message = format!(
            "`render.width` × `render.height` is {width} × {height}, which is over the limit"
        );
        return Err(Problem::new("render.width", message)
            .help("a picture has at most 32768 × 16384 pixels"));
    }
    if settings.camera.projection == settings::Projection::Dome && width != height {
        let message = format!("a dome master is square, and this picture is {width} × {height}");
        return Err(
            Problem::new("render.height", message).help(format!("{width}x{width} would work"))
        );
    }
    Ok(Size { width, height })
}

fn annulus(hole: BlackHole, disk: &settings::Disk) -> Result<Annulus, Problem> {
    let inner = disk.inner.unwrap_or(hole.isco());
    let outer = disk.outer;
    let horizon = hole.outer_horizon();
    if inner <= horizon {
        let message = format!("`disk.inner` must be outside the horizon, at r = {horizon:.6}");
        Err(Problem::new("disk.inner", message)
            .help(format!("without it the disk starts at the ISCO, r = {:.6}", hole.isco())))
    } else if outer <= inner {
        let edge =
            if disk.inner.is_some() { "`disk.inner`" } else { "the inner edge, which is the ISCO" };
        Err(Problem::new(
            "disk.outer",
            format!("`disk.outer` is {outer}, and must be beyond {edge} at r = {inner:.6}"),
        ))
    } else {
        Ok(Annulus { inner, outer })
    }
}

/// The radius down to which a volume glows.
fn volume(settings: &Settings, hole: BlackHole) -> Result<Option<f64>, Problem> {
    let thick = settings.disk.as_ref().filter(|disk| disk.visible && disk.thickness > 0.0);
    match (thick, &settings.plasma) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => {
            Err(Problem::new("disk.thickness", "a scene has one volume: a thick disk or a plasma")
                .help("a thin disk can go with a plasma"))
        }
        _ if settings.render.tracer != Tracer::Kerr => Err(Problem::new(
            "render.tracer",
            "only `render.tracer` \"kerr\" gathers the light of a thick disk or a plasma",
        )),
        (Some(disk), None) => Ok(Some(annulus(hole, disk)?.inner)),
        (None, Some(_)) => Ok(Some(hole.outer_horizon())),
    }
}

fn plasma(plasma: &settings::Plasma, hole: &settings::BlackHole) -> Plasma {
    let settings::Plasma {
        frequency,
        emissivity,
        absorption,
        spectral_index,
        flattening,
        rotation,
        radius,
        beam,
    } = *plasma;
    let mass = hole.mass;
    let distance = hole.distance;
    let beam = Degrees(beam / 3.6e9).radians();
    Plasma {
        mass,
        distance,
        frequency,
        emissivity,
        absorption,
        spectral_index,
        radius,
        flattening,
        rotation,
        beam,
    }
}

fn sky(settings: &Settings, folder: &Path) -> Sky {
    let sky = &settings.sky;
    let texture = settings.sky_texture();
    Sky {
        texture: match &texture {
            SkyTexture::File(path) => SkyTexture::File(folder.join(path)),
            built_in => built_in.clone(),
        },
        brightness: sky.brightness.unwrap_or(if texture == SkyTexture::MilkyWay {
            0.125
        } else {
            1.0
        }),
        turn: turn(sky.yaw, sky.pitch, sky.roll),
        frame: sky.frame,
    }
}

pub fn stars(settings: &Settings, folder: &Path) -> Stars {
    let stars = &settings.stars;
    let catalog = match &stars.catalog {
        Some(Catalog::File(path)) => Catalog::File(folder.join(path)),
        Some(built_in) => built_in.clone(),
        None if settings.sky_texture() == SkyTexture::MilkyWay => Catalog::Bright,
        None => Catalog::None,
    };
    let faint = stars.faint.unwrap_or(if catalog == Catalog::Bright { 2_000_000 } else { 0 });
    Stars { catalog, faint, seed: stars.seed, brightness: stars.brightness }
}

fn disk_look(disk: &settings::Disk, folder: &Path) -> Disk {
    let settings::Disk {
        temperature,
        profile,
        turbulence,
        seed,
        period,
        brightness,
        opacity,
        thickness,
        ..
    } = *disk;
    let texture = disk.texture.as_ref().map(|texture| match texture {
        DiskTexture::File(path) => DiskTexture::File(folder.join(path)),
        built_in => built_in.clone(),
    });
    Disk {
        texture,
        gas: Gas { temperature, profile, turbulence, seed, period },
        brightness,
        opacity,
        thickness,
    }
}

fn film(settings: &Settings) -> Result<Film, Problem> {
    let settings::Film {
        exposure,
        compensation,
        glare,
        tone_map,
        white_balance,
        tint,
        dither,
        bit_depth,
    } = settings.film;
    if !matches!(bit_depth, 8 | 16) {
        return Err(Problem::new("film.bit_depth", "`film.bit_depth` must be 8 or 16"));
    }
    // A plasma's false colors are shown as they are.
    let plain = settings.plasma.is_some();
    let exposure = exposure.given().or(plain.then_some(0.0));
    let deep = bit_depth == 16;
    let glare = glare.unwrap_or(if plain { 0.0 } else { 0.2 });
    let tone_map = tone_map.unwrap_or(if plain { ToneMap::None } else { ToneMap::Filmic });
    Ok(Film { exposure, compensation, glare, white_balance, tint, tone_map, dither, deep })
}
