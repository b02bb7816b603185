//! A report on a single ray, as text or as JSON: the camera, the ray's direction, its constants of motion and its end.
//!
//! The sections follow the ray-tracing recipe of James et al. 2015 (the Double Negative paper), and use its symbols.
//! The FIDO is its fiducial observer, the ZAMO (zero-angular-momentum observer). b is the photon's angular momentum
//! over its energy, L/E, and q is the Carter constant over E².
//!
//! The labels are those of the single-ray dump that W. T. Kearney published with
//! blackHoleRaytracer, so that the two can be read side by side.

use serde_json::{Map, Value, json};

use crate::camera::{Camera, OnCamera, Placement};
use crate::geodesic::{Classification, Origin, Photon};
use crate::raster::Pixel;
use crate::scene::Scene;
use crate::trace::{Fate, Optics, Tracer};

/// The values that describe one ray, in sections. Each section is a heading and a JSON object of labeled values. A
/// value that does not exist for this ray is null.
pub struct RayDiagnostics(Vec<(&'static str, Value)>);

impl RayDiagnostics {
    /// Traces the ray through a position in the picture of `optics`, which has the camera and the picture's size, at
    /// high accuracy, and collects its values.
    pub fn new(scene: &Scene, optics: &Optics, pixel: Pixel) -> Self {
        let mut diagnostics = Self(Vec::new());
        let optics = &optics.for_one_ray();
        diagnostics.add_camera(scene);
        diagnostics.add_directions(&optics.camera, optics.camera.look(optics.size, pixel));
        diagnostics.add_photon(&optics.camera.photon_at(optics.size, pixel));
        // The planets and stars. Below, `scene.look` has the shading settings, and `map` traces a list of pixels.
        let spheres = scene.spheres();
        let tracer = Tracer::new(optics).with_travel_times().with_spheres(spheres.as_ref());
        let camera_azimuth = scene.look.azimuth.radians();
        diagnostics.add_fate(Fate::of(&tracer.map(&[pixel]).ray(0), &tracer, camera_azimuth));
        diagnostics
    }

    /// The values of all sections in one JSON object, keyed by their labels.
    pub fn values(&self) -> Map<String, Value> {
        self.0.iter().flat_map(|(_, values)| entries(values)).collect()
    }

    /// The values as text, one to a line, under their headings.
    pub fn text(&self) -> String {
        let section = |(heading, values): &(&str, Value)| {
            let lines = entries(values)
                .map(|(label, value)| format!("  {label}: {}\n", format_value(&value)));
            format!("{heading}\n{}", lines.collect::<String>())
        };
        self.0.iter().map(section).collect::<Vec<_>>().join("\n")
    }

    /// Adds the hole, the camera's position and motion, and the Boyer–Lindquist metric functions at the camera.
    fn add_camera(&mut self, scene: &Scene) {
        let camera = &scene.optics.camera;
        let hole = camera.hole();
        let values = json!({ "r": 2.0, "a": hole.spin(), "horizon": hole.outer_horizon() });
        self.0.push(("Black hole (r is 2M)", values));

        let Placement { r, theta, projection, .. } = *camera.placement();
        let speed = camera.velocity().map(|velocity| velocity.0.norm());
        let heading = camera.velocity().zip(speed).map(|(velocity, speed)| {
            velocity.spherical().map(|component| component / speed.max(f64::MIN_POSITIVE))
        });
        // The fields of view, which a distant camera lacks.
        let [across, upward] = optional_components(projection.spans(scene.optics.size));
        let values = json!({
            "location": [r, theta.radians(), scene.look.azimuth.radians()],
            "speed": speed, "motion components": heading,
            "arcLengthHoriz": across, "arcLengthVert": upward,
        });
        self.0.push(("Camera (angles are in radians)", values));

        let metric = hole.metric(r, theta.radians());
        let values = json!({
            "rho": metric.rho, "delta": metric.delta, "sigma": metric.sigma,
            "alpha": metric.alpha, "omega": metric.omega, "nu": metric.varpi,
        });
        self.0.push(("Metric at the camera (nu is the paper's varpi)", values));
    }

    /// Adds the viewing direction in the camera's rest frame, and the light's direction of travel in the FIDO's. `look`
    /// is a unit vector on the camera's axes, and `local_sky` gives its spherical angles.
    fn add_directions(&mut self, camera: &Camera, look: OnCamera) {
        let (theta, phi) = look.local_sky();
        let n = look.0;
        let values = json!({ "Theta": theta, "Phi": phi, "Nx": n.x, "Ny": n.y, "Nz": n.z });
        self.0.push(("Where the camera looks, on its local sky and its axes", values));

        let travel = camera.travel_on_fido(look);
        let [x, y, z] = optional_components(travel.map(|travel| travel.0.into()));
        let [r, theta, phi] = optional_components(travel.map(|travel| travel.spherical()));
        let values = json!({ "Fx": x, "Fy": y, "Fz": z, "Fr": r, "Ftheta": theta, "Fphi": phi });
        self.0.push(("Which way the light travels, for the FIDO", values));
    }

    /// Adds the photon's momentum and constants of motion, and where those alone say that it came from.
    fn add_photon(&mut self, photon: &Photon) {
        // A trapped ray orbits forever. r1 and r2 are the radii of the prograde and retrograde circular ones, and b1 to
        // b2 is the range of their b. r0 and q0 belong to the trapped ray with this b.
        let Classification { b, q, r1, r2, b1, b2, r0, q0, turning_points, reason } =
            Classification::of(photon);
        let values = json!({
            "E": photon.energy,
            "Pt": -1.0,
            "Pr": photon.radial_momentum() / photon.energy,
            "Ptheta": photon.polar_momentum() / photon.energy,
            "Pphi": b,
        });
        self.0.push(("Momentum, over the energy E at infinity", values));

        let values =
            json!({ "b": b, "q": q, "r1": r1, "r2": r2, "b1": b1, "b2": b2, "r0": r0, "q0": q0 });
        self.0.push(("Constants of motion, and the trapped rays", values));

        let origin = if reason.origin() == Origin::Sky { "sky" } else { "horizon" };
        let values = json!({ "origin": origin, "reason": reason.to_string(), "turning points": turning_points });
        self.0.push(("Verdict for the exact ray, if no disk is in its way", values));
    }

    /// Adds where the numerical tracer found that the ray ends. `shift` is the observed over the emitted frequency,
    /// `order` counts earlier crossings of the equatorial plane, and `delay` is the light's travel time, or 0 if it has
    /// none. `NoRay` is a pixel outside a fisheye's circle.
    fn add_fate(&mut self, fate: Fate) {
        let values = match fate {
            Fate::NoRay | Fate::Horizon => json!({ "end": "horizon" }),
            Fate::Sky { direction, shift } => {
                json!({ "end": "sky", "direction": direction, "shift": shift })
            }
            Fate::Object { index, shift, order, delay, .. } => json!({
                "end": "object",
                "object": index + 1,
                "shift": shift,
                "order": order,
                "delay": (delay != 0.0).then_some(delay),
            }),
            Fate::Disk { r, phi, shift, order, delay } => json!({
                "end": "disk", "disk r": r, "disk phi in degrees": phi,
                "shift": shift, "order": order, "delay": (delay != 0.0).then_some(delay),
            }),
        };
        self.0.push(("Where the tracer followed it to", values));
    }
}

/// Turns a vector that may be missing into components that may be, so that each becomes a number or null.
fn optional_components<const N: usize>(vector: Option<[f64; N]>) -> [Option<f64>; N] {
    vector.map_or([None; N], |parts| parts.map(Some))
}

/// The labels and the values of a JSON object.
fn entries(object: &Value) -> impl Iterator<Item = (String, Value)> {
    object.as_object().cloned().into_iter().flatten()
}

/// Formats a value for the text report. A float has six decimals, and is never printed as −0.
fn format_value(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.6}", number.as_f64().filter(|value| value.abs() >= 5e-7).unwrap_or(0.0))
        }
        Value::String(words) => words.clone(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(format_value).collect::<Vec<_>>().join(", ")
        }
        Value::Array(_) | Value::Null => "none".into(),
        other => other.to_string(),
    }
}
