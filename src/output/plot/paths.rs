//! The paths of rays past the hole, from above and from the side.

use std::f64::consts::{FRAC_PI_2, TAU};

use nalgebra::Vector3;

use super::figure::{BLUE, Figure, GREEN, INK, ORANGE, PAPER, Panel, Style, label};
use crate::raster::Pixel;
use crate::trace::{self, Fate, Optics, Tracer};

const HORIZON: Style = Style::area("#000");
const ERGOSPHERE: Style = Style::area("#d9d0ec");
const DISK_COLOR: &str = "#fbd9a0";
const DISK: Style = Style::area(DISK_COLOR).filled(0.6);
const PHOTON_ORBIT: Style = Style::line("#555", 1.8).dashed();

/// The side of each panel.
const PANEL_SIDE: f64 = 650.0;

/// The figure of the ray through a place in the picture, or else of a `fan` of this many along that
/// place's row and along its column.
pub fn paths(optics: &Optics, pixel: Pixel, fan: Option<u16>) -> String {
    let optics = &optics.for_one_ray();
    let camera = optics.camera.placement();
    let place =
        if camera.r.is_finite() { format!("r = {} M", camera.r) } else { "infinity".into() };
    let mut figure = Figure::new(&format!(
        "Light near a black hole of spin {}, to a camera at {place}, θ = {}°",
        optics.camera.hole().spin(),
        camera.theta.0
    ));
    // The camera is in the figure if that leaves the hole large enough to see.
    let disk = optics.disk.map_or(0.0, |disk| disk.outer.min(30.0));
    let reach = 1.15 * disk.max(if camera.r < 25.0 { camera.r } else { 12.0 }).max(5.0);
    let panel = |left| Panel {
        rect: [left, 115.0, PANEL_SIDE, PANEL_SIDE],
        x: [-reach, reach],
        y: [-reach, reach],
    };

    let mut above = PathPanel { figure: &mut figure, optics, panel: panel(115.0), up_axis: 1 };
    above.draw_equatorial_plane();
    above.draw_rays(&fan_pixels(pixel, 0, optics.size.width, fan));
    above.finish(
        if fan.is_some() { "A row of the picture, from above" } else { "From above" },
        "y / M",
    );

    let mut side = PathPanel { figure: &mut figure, optics, panel: panel(890.0), up_axis: 2 };
    side.draw_meridional_plane();
    side.draw_rays(&fan_pixels(pixel, 1, optics.size.height, fan));
    side.finish(
        if fan.is_some() { "A column of it, from the side" } else { "From the side" },
        "z / M",
    );

    let mut legend =
        vec![(HORIZON, "horizon"), (ERGOSPHERE, "ergosphere"), (PHOTON_ORBIT, "photon orbits")];
    legend.extend(optics.disk.map(|_| (DISK, "disk")));
    legend.push((Style::line(BLUE, 3.0), "from the sky"));
    legend.push((Style::line(GREEN, 3.0), "from the horizon"));
    legend.extend(optics.disk.map(|_| (Style::line(ORANGE, 3.0), "from the disk")));
    figure.legend(&legend);
    figure.finish()
}

/// A place alone, or `count` places that are spread evenly along one axis of the picture.
fn fan_pixels(pixel: Pixel, axis: usize, length: usize, count: Option<u16>) -> Vec<Pixel> {
    let Some(count) = count else { return vec![pixel] };
    let place = |index: u16| {
        let mut place = pixel;
        place[axis] = (f64::from(index) + 0.5) / f64::from(count) * length as f64 - 0.5;
        place
    };
    (0..count).map(place).collect()
}

/// One panel, which has x to the right and the axis with the index `upward` up.
struct PathPanel<'a> {
    figure: &'a mut Figure,
    optics: &'a Optics,
    panel: Panel,
    up_axis: usize,
}

impl PathPanel<'_> {
    fn project(&self, point: &Vector3<f64>) -> [f64; 2] {
        [point.x, point[self.up_axis]]
    }

    /// Draws the closed curve whose radius at each angle from the upward axis is given.
    fn polar_curve(&mut self, [x, y]: [f64; 2], radius: impl Fn(f64) -> f64, style: Style) {
        let angles = (0..=240).map(|step| f64::from(step) * TAU / 240.0);
        let points = angles.map(|at| [x + radius(at) * at.sin(), y + radius(at) * at.cos()]);
        self.figure.curve(&self.panel, points, style);
    }

    fn circle(&mut self, radius: f64, style: Style) {
        self.polar_curve([0.0; 2], |_| radius, style);
    }

    fn draw_equatorial_plane(&mut self) {
        let hole = self.optics.camera.hole();
        if let Some(disk) = self.optics.disk {
            self.circle(disk.outer, DISK);
            self.circle(disk.inner, Style::area(PAPER));
        }
        self.circle(hole.ergosphere(FRAC_PI_2), ERGOSPHERE);
        self.circle(hole.outer_horizon(), HORIZON);
        for edge in self.photon_shell_edges() {
            self.circle(hole.photon_orbits()[edge], PHOTON_ORBIT);
        }
    }

    fn draw_meridional_plane(&mut self) {
        let hole = self.optics.camera.hole();
        self.polar_curve([0.0; 2], |theta| hole.ergosphere(theta), ERGOSPHERE);
        self.circle(hole.outer_horizon(), HORIZON);
        if let Some(disk) = self.optics.disk {
            for side in [-1.0, 1.0] {
                let ends = [[side * disk.inner, 0.0], [side * disk.outer, 0.0]];
                self.figure.curve(&self.panel, ends, Style::line(DISK_COLOR, 9.0));
            }
        }
        for edge in self.photon_shell_edges() {
            self.polar_curve([0.0; 2], |theta| hole.photon_shell(theta)[edge], PHOTON_ORBIT);
        }
    }

    /// The photon shell has two edges, which are the same without spin.
    fn photon_shell_edges(&self) -> std::ops::Range<usize> {
        0..if self.optics.camera.hole().spin() == 0.0 { 1 } else { 2 }
    }

    fn draw_rays(&mut self, pixels: &[Pixel]) {
        let tracer = Tracer::new(self.optics);
        let width = if pixels.len() > 5 { 2.0 } else { 3.0 };
        for (&pixel, ray) in pixels.iter().zip(tracer.map(pixels).rays()) {
            let color = match Fate::of(&ray, &tracer, 0.0) {
                Fate::Sky { .. } => BLUE,
                Fate::Disk { .. } | Fate::Object { .. } => ORANGE,
                Fate::Horizon | Fate::NoRay => GREEN,
            };
            let path = trace::path(self.optics, pixel);
            let points: Vec<_> = path.iter().map(|point| self.project(point)).collect();
            self.figure.curve(&self.panel, points, Style::line(color, width));
        }
    }

    /// Marks the camera if it is in sight, and labels the panel.
    fn finish(mut self, heading: &str, y_name: &str) {
        let camera = self.optics.camera.placement();
        let [left, top, ..] = self.panel.rect;
        let [_, reach] = self.panel.x;
        if camera.r < reach {
            let (sin, cos) = camera.theta.sin_cos();
            let place = self.project(&(Vector3::new(sin, 0.0, cos) * camera.r));
            self.polar_curve(place, |_| reach / 45.0, Style::area(PAPER));
            self.polar_curve(place, |_| reach / 45.0, Style::line(INK, 3.0));
            let [x, y] = self.panel.to_figure(place);
            let name =
                label([x.clamp(left + 45.0, left + PANEL_SIDE - 45.0), y + 34.0], 21, "camera");
            self.figure.add_text(name.clone().set("stroke", PAPER).set("stroke-width", 6));
            self.figure.add_text(name);
        }
        self.figure.axes(&self.panel, "x / M", y_name);
        self.figure.add_text(label([left + PANEL_SIDE / 2.0, top - 13.0], 24, heading));
    }
}
