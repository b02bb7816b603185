//! `kerr-render ray`: one ray's whole story.
//!
//! The labels are those of the single-ray dump that W. T. Kearney published with
//! blackHoleRaytracer, so that the two can be read side by side.

use std::io::Write;

use kerr_render::angle::{Degrees, Turn};
use kerr_render::camera::{Camera, Placement, Projection};
use kerr_render::geodesic::{Classification, Origin};
use kerr_render::output::Fate;
use kerr_render::output::plot::{self, Fan};
use kerr_render::raster::{Pixel, Size};
use kerr_render::scene::Scene;
use kerr_render::trace::{Method, Optics, RayMap, Tracer};
use serde_json::{Map, Value, json};

use super::args::RayArguments;
use super::{Failure, destination, print};

/// A heading, and labelled values. A value that does not exist is null.
type Section = (&'static str, Vec<(&'static str, Value)>);

pub fn run(arguments: &RayArguments) -> Result<(), Failure> {
    let (animation, scene) = arguments.scene.open()?;
    let (optics, pixel) = choose(&scene, arguments)?;
    if let Some(path) = &arguments.plot {
        if matches!(optics.method, Method::Flat | Method::Lens(_)) {
            return Err(Failure::Argument(
                "--plot draws exact rays; add --set render.tracer=kerr".into(),
            ));
        }
        let (destination, _) = destination(path, &["svg"], animation.draft())?;
        let [above, side] = fans(optics.size, pixel, arguments.fan);
        destination.write(|file| file.write_all(plot::paths(&optics, &above, &side).as_bytes()))?;
    }
    let sections = story(&scene, &optics, pixel);
    if arguments.json {
        let entries = sections.into_iter().flat_map(|(_, entries)| entries);
        let object: Map<_, _> = entries.map(|(label, value)| (label.into(), value)).collect();
        return print(&format!("{:#}\n", Value::Object(object)));
    }
    let section = |(heading, entries): &Section| {
        let lines = entries.iter().map(|(label, value)| format!("  {label}: {}\n", text(value)));
        format!("{heading}\n{}", lines.collect::<String>())
    };
    print(&sections.iter().map(section).collect::<Vec<_>>().join("\n"))
}

/// The one ray for both panels of a plot, or else rays all along its row and its column.
fn fans(size: Size, pixel: Pixel, count: Option<u16>) -> [Fan; 2] {
    let Some(count) = count else {
        return ["From above", "From the side"].map(|heading| Fan { heading, pixels: vec![pixel] });
    };
    let fan = |heading, axis: usize, length: usize| {
        let place = |index: u16| {
            let mut place = pixel;
            place[axis] = (f64::from(index) + 0.5) / f64::from(count) * length as f64 - 0.5;
            place
        };
        Fan { heading, pixels: (0..count).map(place).collect() }
    };
    [
        fan("A row of the picture, from above", 0, size.width),
        fan("A column of it, from the side", 1, size.height),
    ]
}

/// The optics that trace the ray, and its place in their picture.
fn choose(scene: &Scene, arguments: &RayArguments) -> Result<(Optics, Pixel), Failure> {
    let mut optics = Optics {
        timed: true,
        tolerance: scene.optics.tolerance.min(1e-10),
        ..scene.optics.clone()
    };
    let size = optics.size;
    let placement = *optics.camera.placement();
    let Some([theta, phi]) = arguments.local_sky else {
        let [col, row] = arguments.pixel.unwrap_or(size.center());
        let within = |at: f64, length: usize| (-0.5..=length as f64 - 0.5).contains(&at);
        if !(within(col, size.width)
            && within(row, size.height)
            && placement.projection.covers(size, [col, row]))
        {
            let Size { width, height } = size;
            return Err(Failure::Argument(format!(
                "no ray leaves pixel {col},{row} of this {width} × {height} picture"
            )));
        }
        return Ok((optics, [col, row]));
    };
    if placement.r.is_infinite() || !(0.0..=180.0).contains(&theta) {
        return Err(Failure::Argument(
            "--local-sky needs a camera that is not distant, and a THETA from 0 to 180".into(),
        ));
    }
    // An unturned 360° picture with a pixel to a degree is a map of the local sky.
    let projection = Projection::Equirectangular(Degrees(360.0));
    let unturned = Placement {
        aims_at_hole: false,
        turn: Turn::default(),
        lift: Degrees(0.0),
        projection,
        ..placement
    };
    optics.camera = Camera::new(optics.camera.hole(), unturned)
        .map_err(|reason| Failure::Argument(reason.to_string()))?;
    optics.size = Size { width: 360, height: 180 };
    Ok((optics, [359.5 - phi.rem_euclid(360.0), theta - 0.5]))
}

fn story(scene: &Scene, optics: &Optics, pixel: Pixel) -> Vec<Section> {
    let camera = &optics.camera;
    let hole = optics.camera.hole();
    let Placement { r, theta, .. } = *camera.placement();
    let (look, photon) = (camera.look(optics.size, pixel), camera.photon_at(optics.size, pixel));
    let metric = hole.metric(r, theta.radians());
    let class = Classification::of(&photon);
    let travel = camera.travel_on_fido(look);
    let velocity = camera.velocity();
    let heading =
        velocity.map(|v| v.spherical().map(|part| part / v.0.norm().max(f64::MIN_POSITIVE)));
    let [horizontal, vertical] = window(&scene.optics);
    let origin = match class.reason.origin() {
        Origin::Sky => "sky",
        Origin::Horizon => "horizon",
    };
    let p_r =
        if r.is_finite() { photon.radial_momentum() / metric.delta / photon.energy } else { 1.0 };

    let vector = |labels: [&'static str; 3], parts: Option<[f64; 3]>| {
        labels
            .into_iter()
            .enumerate()
            .map(move |(axis, label)| (label, json!(parts.map(|parts| parts[axis]))))
    };
    vec![
        (
            "Black hole (r is 2M)",
            vec![
                ("r", json!(2.0)),
                ("a", json!(hole.spin())),
                ("horizon", json!(hole.outer_horizon())),
            ],
        ),
        (
            "Camera (angles are in radians)",
            vec![
                ("location", json!([r, theta.radians(), scene.look.azimuth.radians()])),
                ("speed", json!(velocity.map(|velocity| velocity.0.norm()))),
                ("motion components", json!(heading)),
                ("arcLengthHoriz", json!(horizontal)),
                ("arcLengthVert", json!(vertical)),
            ],
        ),
        (
            "Metric at the camera (nu is the paper's varpi)",
            vec![
                ("rho", json!(metric.rho)),
                ("delta", json!(metric.delta)),
                ("sigma", json!(metric.sigma)),
                ("alpha", json!(metric.alpha)),
                ("omega", json!(metric.omega)),
                ("nu", json!(metric.varpi)),
            ],
        ),
        ("Where the camera looks, on its local sky and its axes", {
            let angles = [("Theta", json!(look.local_sky().0)), ("Phi", json!(look.local_sky().1))];
            angles.into_iter().chain(vector(["Nx", "Ny", "Nz"], Some(look.0.into()))).collect()
        }),
        ("Which way the light travels, for the FIDO", {
            let spherical =
                vector(["Fr", "Ftheta", "Fphi"], travel.map(|travel| travel.spherical()));
            vector(["Fx", "Fy", "Fz"], travel.map(|travel| travel.0.into()))
                .chain(spherical)
                .collect()
        }),
        (
            "Momentum, over the energy E at infinity",
            vec![
                ("E", json!(photon.energy)),
                ("Pt", json!(-1.0)),
                ("Pr", json!(p_r)),
                ("Ptheta", json!(photon.polar_momentum() / photon.energy)),
                ("Pphi", json!(class.b)),
            ],
        ),
        (
            "Constants of motion, and the trapped rays",
            vec![
                ("b", json!(class.b)),
                ("q", json!(class.q)),
                ("r1", json!(class.r1)),
                ("r2", json!(class.r2)),
                ("b1", json!(class.b1)),
                ("b2", json!(class.b2)),
                ("r0", json!(class.trapped.map(|(r0, _)| r0))),
                ("q0", json!(class.trapped.map(|(_, q0)| q0))),
            ],
        ),
        (
            "Verdict for the exact ray, if no disk is in its way",
            vec![
                ("origin", json!(origin)),
                ("reason", json!(class.reason.to_string())),
                ("turning points", json!(class.turning_points)),
            ],
        ),
        ("Where the tracer followed it to", ending(scene, optics, pixel)),
    ]
}

/// The angles that the picture spans, across its middle.
fn window(optics: &Optics) -> [Option<f64>; 2] {
    let aspect = optics.size.height as f64 / optics.size.width as f64;
    match optics.camera.placement().projection {
        Projection::Perspective(fov) => {
            [fov.radians(), 2.0 * ((fov.radians() / 2.0).tan() * aspect).atan()].map(Some)
        }
        Projection::Equirectangular(fov) | Projection::Fisheye(fov) => {
            [fov.radians(), fov.radians() * aspect].map(Some)
        }
        Projection::Distant(_) => [None; 2],
    }
}

fn ending(scene: &Scene, optics: &Optics, pixel: Pixel) -> Vec<(&'static str, Value)> {
    let tracer = Tracer::new(optics);
    let mut map = RayMap::default();
    tracer.trace(&[pixel], &mut map);
    match Fate::of(&map.ray(0), &tracer, scene.look.azimuth.radians()) {
        Fate::NoRay | Fate::Horizon => vec![("end", json!("horizon"))],
        Fate::Sky { direction, shift } => {
            vec![("end", json!("sky")), ("direction", json!(direction)), ("shift", json!(shift))]
        }
        Fate::Disk { r, phi, shift, order, delay } => vec![
            ("end", json!("disk")),
            ("disk r", json!(r)),
            ("disk phi in degrees", json!(phi)),
            ("shift", json!(shift)),
            ("order", json!(order)),
            ("delay", json!(Some(delay).filter(|&delay| delay != 0.0))),
        ],
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.6}", number.as_f64().filter(|value| value.abs() >= 5e-7).unwrap_or(0.0))
        }
        Value::String(words) => words.clone(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(text).collect::<Vec<_>>().join(", ")
        }
        Value::Array(_) | Value::Null => "none".into(),
        other => other.to_string(),
    }
}
