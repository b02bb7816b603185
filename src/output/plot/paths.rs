//! The figure of rays' paths near the hole, projected from above and from the side.
//!
//! Boyer–Lindquist coordinates are drawn as if they were spherical ones, in units of the hole's mass M. The spin axis
//! is z, and the camera is in the x–z plane.
//! [`Optics`] holds the camera, the hole, the picture's size and the disk's radii. A camera's `placement` has its
//! radius r and its polar angle θ.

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

/// The side of each square panel, in a figure of 1600 × 900 units.
const PANEL_SIDE: f64 = 650.0;

/// Returns an SVG figure of the ray through a position in the picture. With a `fan`, it shows that many rays spread
/// along the position's row (from above), and that many along its column (from the side).
pub fn paths(optics: &Optics, pixel: Pixel, fan: Option<u16>) -> String {
    // Tighten the integrator's tolerance, as a few rays can afford.
    let optics = &optics.for_one_ray();
    let camera = optics.camera.placement();
    let position =
        if camera.r.is_finite() { format!("r = {} M", camera.r) } else { "infinity".into() };
    let mut figure = Figure::new(&format!(
        "Light near a black hole of spin {}, to a camera at {position}, θ = {}°",
        optics.camera.hole().spin(),
        camera.theta.0
    ));
    // The panels include the disk out to 30 M, and the camera if that leaves the hole large enough to see.
    let disk_radius = optics.disk.map_or(0.0, |disk| disk.outer.min(30.0));
    let half_extent =
        1.15 * disk_radius.max(if camera.r < 25.0 { camera.r } else { 12.0 }).max(5.0);
    let panel = |left| Panel {
        rect: [left, 115.0, PANEL_SIDE, PANEL_SIDE],
        x: [-half_extent, half_extent],
        y: [-half_extent, half_extent],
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

/// Returns `pixel` alone, or `count` positions that share one of its coordinates and are spread evenly along the other.
/// `axis` is 0 for a row and 1 for a column, and `length` is the picture's size along that axis.
fn fan_pixels(pixel: Pixel, axis: usize, length: usize, count: Option<u16>) -> Vec<Pixel> {
    let Some(count) = count else { return vec![pixel] };
    let position = |index: u16| {
        let mut position = pixel;
        position[axis] = (f64::from(index) + 0.5) / f64::from(count) * length as f64 - 0.5;
        position
    };
    (0..count).map(position).collect()
}

/// One panel that is being drawn: an orthographic projection with x to the right.
struct PathPanel<'a> {
    figure: &'a mut Figure,
    optics: &'a Optics,
    panel: Panel,
    /// The coordinate that points up: 1 for y, or 2 for z.
    up_axis: usize,
}

impl PathPanel<'_> {
    fn project(&self, point: &Vector3<f64>) -> [f64; 2] {
        [point.x, point[self.up_axis]]
    }

    /// Draws a closed curve around a center, given its radius as a function of the angle from the upward axis.
    fn polar_curve(&mut self, [x, y]: [f64; 2], radius: impl Fn(f64) -> f64, style: Style) {
        let angles = (0..=240).map(|step| f64::from(step) * TAU / 240.0);
        let points =
            angles.map(|angle| [x + radius(angle) * angle.sin(), y + radius(angle) * angle.cos()]);
        self.figure.curve(&self.panel, points, style);
    }

    fn circle(&mut self, radius: f64, style: Style) {
        self.polar_curve([0.0; 2], |_| radius, style);
    }

    /// Draws the disk, the ergosphere, the horizon and the circular photon orbits, as they lie in the equatorial plane.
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

    /// Draws the sections of the ergosphere, the horizon, the disk and the photon shell in the x–z plane.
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

    /// The indices of the distinct edges of the photon shell, where light can orbit. It has an inner and an outer one,
    /// which coincide without spin.
    fn photon_shell_edges(&self) -> std::ops::Range<usize> {
        0..if self.optics.camera.hole().spin() == 0.0 { 1 } else { 2 }
    }

    /// Draws the ray through each pixel, colored by its `Fate`, which is where its light came from: the sky, matter (the
    /// disk, a planet or a star), or nowhere. `Tracer::map` gives the fates, and `trace::path` the points.
    fn draw_rays(&mut self, pixels: &[Pixel]) {
        let tracer = Tracer::new(self.optics);
        let camera_azimuth = 0.0;
        let width = if pixels.len() > 5 { 2.0 } else { 3.0 };
        for (&pixel, ray) in pixels.iter().zip(tracer.map(pixels).rays()) {
            let color = match Fate::of(&ray, &tracer, camera_azimuth) {
                Fate::Sky { .. } => BLUE,
                Fate::Disk { .. } | Fate::Object { .. } => ORANGE,
                Fate::Horizon | Fate::NoRay => GREEN,
            };
            let path = trace::path(self.optics, pixel);
            let points: Vec<_> = path.iter().map(|point| self.project(point)).collect();
            self.figure.curve(&self.panel, points, Style::line(color, width));
        }
    }

    /// Marks the camera if it is within the panel, and draws the axes and the heading.
    fn finish(mut self, heading: &str, y_name: &str) {
        let camera = self.optics.camera.placement();
        let [left, top, ..] = self.panel.rect;
        let [_, half_extent] = self.panel.x;
        if camera.r < half_extent {
            let (sin, cos) = camera.theta.sin_cos();
            let position = self.project(&(Vector3::new(sin, 0.0, cos) * camera.r));
            self.polar_curve(position, |_| half_extent / 45.0, Style::area(PAPER));
            self.polar_curve(position, |_| half_extent / 45.0, Style::line(INK, 3.0));
            let [x, y] = self.panel.to_figure(position);
            let name =
                label([x.clamp(left + 45.0, left + PANEL_SIDE - 45.0), y + 34.0], 21, "camera");
            // A white outline keeps the label legible over the rays.
            self.figure.add_text(name.clone().set("stroke", PAPER).set("stroke-width", 6));
            self.figure.add_text(name);
        }
        self.figure.axes(&self.panel, "x / M", y_name);
        self.figure.add_text(label([left + PANEL_SIDE / 2.0, top - 13.0], 24, heading));
    }
}
