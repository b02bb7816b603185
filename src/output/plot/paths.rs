//! The paths of rays past the hole, from above and from the side.

use std::f64::consts::TAU;

use nalgebra::Vector3;

use super::{BLUE, Figure, GREEN, INK, ORANGE, Panel};
use crate::output::Fate;
use crate::raster::Pixel;
use crate::trace::{self, Optics, RayMap, Tracer};

const HORIZON: &str = "stroke='#000' stroke-width='16'";
const ERGOSPHERE: &str = "stroke='#d9d0ec' stroke-width='16'";
const DISK: &str = "stroke='#fbd9a0' stroke-width='16'";
const PHOTON_ORBIT: &str = "stroke='#555' stroke-width='1.8' stroke-dasharray='7 6'";

/// The rays of one panel, and its heading.
#[derive(Clone, Debug)]
pub struct Fan {
    /// What the panel shows.
    pub heading: &'static str,
    /// The places in the picture whose rays it shows.
    pub pixels: Vec<Pixel>,
}

/// The figure of two fans of rays, one seen from above and one from the side.
pub fn paths(optics: &Optics, above: &Fan, side: &Fan) -> String {
    let (hole, camera) = (optics.camera.hole(), optics.camera.placement());
    let place =
        if camera.r.is_finite() { format!("r = {} M", camera.r) } else { "infinity".into() };
    let mut figure = Figure::new(&format!(
        "Light near a black hole of spin {}, to a camera at {place}, θ = {}°",
        hole.spin(),
        camera.theta.0
    ));
    // The camera is in the figure if that leaves the hole large enough to see.
    let disk = optics.disk.map_or(0.0, |disk| disk.outer.min(30.0));
    let reach = 1.15 * disk.max(if camera.r < 25.0 { camera.r } else { 12.0 }).max(5.0);
    let (sin, cos) = camera.theta.sin_cos();
    let colors = [BLUE, ORANGE, GREEN].map(|color| format!("stroke='{color}' stroke-width='3'"));

    for (fan, left, upward) in [(above, 115.0, 1), (side, 890.0, 2)] {
        let panel =
            Panel { place: [left, 115.0, 650.0, 650.0], x: [-reach, reach], y: [-reach, reach] };
        let flat = |point: &Vector3<f64>| [point.x, point[upward]];
        if upward == 1 {
            draw_from_above(&mut figure, &panel, optics)
        } else {
            draw_from_the_side(&mut figure, &panel, optics)
        }

        let tracer = Tracer::new(optics);
        let mut map = RayMap::default();
        tracer.trace(&fan.pixels, &mut map);
        for (&pixel, ray) in fan.pixels.iter().zip(map.rays()) {
            let stroke = match Fate::of(&ray, &tracer, 0.0) {
                Fate::Sky { .. } => &colors[0],
                Fate::Disk { .. } => &colors[1],
                _ => &colors[2],
            };
            let stroke =
                if fan.pixels.len() > 5 { stroke.replace("'3'", "'2'") } else { stroke.clone() };
            figure.line(&panel, trace::path(optics, pixel).iter().map(flat), &stroke);
        }
        if camera.r < reach {
            let [x, y] = flat(&(Vector3::new(sin, 0.0, cos) * camera.r));
            let dot = outline(|_| reach / 45.0).map(|[dx, dy]| [x + dx, y + dy]);
            figure.line(&panel, dot, &format!("fill='#fff' stroke='{INK}' stroke-width='3'"));
            let [x, y] = panel.point([x, y]);
            for outline in ["stroke='#fff' stroke-width='6'", ""] {
                figure.text(
                    [x.clamp(left + 45.0, left + 605.0), y + 34.0],
                    &format!("text-anchor='middle' font-size='21' {outline}"),
                    "camera",
                );
            }
        }
        figure.axes(&panel, "x / M", if upward == 1 { "y / M" } else { "z / M" });
        figure.text([left + 325.0, 102.0], "text-anchor='middle'", fan.heading);
    }

    let mut legend =
        vec![(HORIZON, "horizon"), (ERGOSPHERE, "ergosphere"), (PHOTON_ORBIT, "photon orbits")];
    legend.extend(optics.disk.map(|_| (DISK, "disk")));
    legend.extend([(&*colors[0], "from the sky"), (&*colors[2], "from the horizon")]);
    legend.extend(optics.disk.map(|_| (&*colors[1], "from the disk")));
    figure.legend(&legend);
    figure.finish()
}

/// The closed curve whose radius at each angle from the upward axis is given.
fn outline(radius: impl Fn(f64) -> f64) -> impl Iterator<Item = [f64; 2]> {
    (0..=240)
        .map(|step| f64::from(step) * TAU / 240.0)
        .map(move |angle| [radius(angle) * angle.sin(), radius(angle) * angle.cos()])
}

/// A stroke's color as a fill.
fn filled(stroke: &str) -> String {
    stroke.replacen("stroke=", "fill=", 1)
}

fn draw_from_above(figure: &mut Figure, panel: &Panel, optics: &Optics) {
    let hole = optics.camera.hole();
    if let Some(disk) = optics.disk {
        figure.line(
            panel,
            outline(|_| disk.outer),
            &format!("{} fill-opacity='0.6'", filled(DISK)),
        );
        figure.line(panel, outline(|_| disk.inner), "fill='#fff'");
    }
    figure.line(panel, outline(|_| hole.ergosphere(TAU / 4.0)), &filled(ERGOSPHERE));
    figure.line(panel, outline(|_| hole.outer_horizon()), &filled(HORIZON));
    let [prograde, retrograde] = hole.photon_orbits();
    figure.line(panel, outline(|_| prograde), PHOTON_ORBIT);
    if hole.spin() != 0.0 {
        figure.line(panel, outline(|_| retrograde), PHOTON_ORBIT);
    }
}

fn draw_from_the_side(figure: &mut Figure, panel: &Panel, optics: &Optics) {
    let hole = optics.camera.hole();
    figure.line(panel, outline(|theta| hole.ergosphere(theta)), &filled(ERGOSPHERE));
    figure.line(panel, outline(|_| hole.outer_horizon()), &filled(HORIZON));
    for side in [-1.0, 1.0] {
        if let Some(disk) = optics.disk {
            figure.line(
                panel,
                [[side * disk.inner, 0.0], [side * disk.outer, 0.0]],
                &DISK.replace("16", "9"),
            );
        }
    }
    // The edges of the photon shell, between which light can orbit at each latitude.
    for edge in 0..if hole.spin() == 0.0 { 1 } else { 2 } {
        figure.line(panel, outline(|theta| hole.photon_shell(theta)[edge]), PHOTON_ORBIT);
    }
}
