//! Validates the choice of tracer (the method that follows rays) and the image size, and builds the [`Optics`], which
//! is all that ray tracing depends on.

use crate::camera::{Camera, Placement};
use crate::lens::Lens;
use crate::matter::Matter;
use crate::raster::Size;
use crate::scene::Problem;
use crate::scene::settings::{self, Settings, Tracer};
use crate::trace::{Method, Optics};

/// Builds the optics for an already checked camera and matter. It fails if the tracer cannot handle them.
pub fn optics(settings: &Settings, camera: Camera, matter: &Matter) -> Result<Optics, Problem> {
    let optics = Optics {
        method: method(settings, &camera)?,
        camera,
        size: size(settings)?,
        // The inner and outer radii of any disk.
        disk: matter.annulus(),
        // A bound on all participating media.
        volume: matter.volume(camera.hole()),
        // The error that is allowed in one integrator step.
        tolerance: settings.render.tolerance,
        // Whether rays must track their travel time, to see moving matter as it was when its light left.
        timed: matter.is_time_dependent(),
    };
    if optics.volume.is_some() && optics.method != Method::Kerr {
        let message = "only `render.tracer` \"kerr\" gathers the light of a volume, such as a jet or a plasma";
        return Err(Problem::new("render.tracer", message));
    }
    Ok(optics)
}

/// The tracing method for `render.tracer`, if it can serve this camera. `"double-negative"` is the reference tracer,
/// with the equations as James et al. 2015 give them. `"kerr"` is the fast one, and `"flat"` has straight rays.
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
        // A camera has no velocity inside the horizon, where there is no local observer to measure one against.
        Tracer::Flat if camera.velocity().is_none() => {
            refuse("flat", "a camera inside the horizon")
        }
        Tracer::Flat => Ok(Method::Flat),
        Tracer::Lens => lens(settings, camera).map(Method::Lens),
    }
}

/// The deflection lens: a sphere around the hole, in which each straight ray bends once. It models neither spin nor a
/// disk.
fn lens(settings: &Settings, camera: &Camera) -> Result<Lens, Problem> {
    let lens = Lens { radius: settings.lens.radius };
    let unsupported = |key: &str, what: &str, remedy: &str| {
        Err(Problem::new(key, format!("{what} is outside the model of `render.tracer` \"lens\""))
            .help(format!("{remedy}, or set tracer = \"kerr\"")))
    };
    let min_r = lens.shadow_radius().max(camera.hole().outer_horizon());
    if camera.hole().spin() != 0.0 {
        unsupported("black_hole.spin", "spin", "set `black_hole.spin` to 0")
    } else if settings.visible_disk().is_some() {
        unsupported("disk", "a disk", "remove the [disk] table")
    } else if camera.placement().r <= min_r {
        unsupported(
            "camera.r",
            "a camera in the lens's black core",
            &format!("keep `camera.r` above {min_r:.6}"),
        )
    } else {
        Ok(lens)
    }
}

/// The image size in pixels. The default height follows the projection: 2:1 for a panorama, square for a fisheye or a
/// planetarium dome, and otherwise 16:9.
pub fn size(settings: &Settings) -> Result<Size, Problem> {
    let width = settings.render.width as usize;
    let default_height = match settings.camera.projection {
        settings::Projection::Equirectangular | settings::Projection::Environment => {
            width.div_ceil(2)
        }
        settings::Projection::Fisheye | settings::Projection::Dome => width,
        _ => (9 * width).div_ceil(16),
    };
    let height = settings.render.height.map_or(default_height, |height| height as usize);
    if width * height > Size::MAX.area() {
        let message = format!(
            "`render.width` × `render.height` is {width} × {height}, which is over the limit"
        );
        return Err(Problem::new("render.width", message)
            .help(format!("a picture has at most {} pixels", Size::MAX)));
    }
    if settings.camera.projection == settings::Projection::Dome && width != height {
        let message = format!("a dome master is square, and this picture is {width} × {height}");
        return Err(
            Problem::new("render.height", message).help(format!("{width}x{width} would work"))
        );
    }
    Ok(Size { width, height })
}
