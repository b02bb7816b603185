//! What a scene traces, if its hole, camera, disk and tracer are possible together.

use super::camera::camera;
use super::look::plasma;
use crate::camera::{Camera, Placement};
use crate::kerr::BlackHole;
use crate::lens::Lens;
use crate::raster::Size;
use crate::scene::Problem;
use crate::scene::settings::{self, Settings, Tracer};
use crate::trace::{Annulus, Method, Optics, Volume};

pub fn optics(settings: &Settings) -> Result<Optics, Problem> {
    let hole = BlackHole::new(settings.black_hole.spin).ok_or_else(|| {
        let message = "`black_hole.spin` cannot reach ±1, where the two horizons meet";
        Problem::new("black_hole.spin", message)
            .help("0.999999 is possible, and Interstellar's pictures have 0.6")
    })?;
    let camera = camera(hole, &settings.camera)?;
    let disk = settings.visible_disk();
    Ok(Optics {
        method: method(settings, &camera)?,
        camera,
        size: size(settings)?,
        disk: disk.map(|disk| annulus(hole, disk)).transpose()?,
        volume: volume(settings, hole)?,
        tolerance: settings.render.tolerance,
        timed: disk.is_some_and(|disk| {
            if disk.texture.is_some() { disk.turning } else { disk.turbulence > 0.0 }
        }),
    })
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
    } else if settings.visible_disk().is_some() {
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
    if width * height > Size::LARGEST.area() {
        let message = format!(
            "`render.width` × `render.height` is {width} × {height}, which is over the limit"
        );
        return Err(Problem::new("render.width", message)
            .help(format!("a picture has at most {} pixels", Size::LARGEST)));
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

fn volume(settings: &Settings, hole: BlackHole) -> Result<Option<Volume>, Problem> {
    let thick = settings.visible_disk().filter(|disk| disk.thickness > 0.0);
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
        (Some(disk), None) => {
            let thickness = disk.thickness.max(Volume::THINNEST);
            Ok(Some(Volume { extent: annulus(hole, disk)?, thickness }))
        }
        (None, Some(given)) => Ok(Some(plasma(given, &settings.black_hole).volume(hole))),
    }
}
