//! One ray of the view, for the page to tell and to draw.

use kerr_render::output::RayDiagnostics;
use kerr_render::raster::Size;
use kerr_render::scene::Scene;
use kerr_render::trace::{self, Method};
use serde_json::{Value, json};

/// The ray through a place, which is in parts of the width and the height of a picture of this size. There is none outside a
/// fisheye's circle.
pub fn describe(scene: &Scene, size: Size, [across, down]: [f64; 2]) -> Option<Value> {
    let scene = scene.rough(size);
    let (optics, pixel) =
        (&scene.optics, [across * size.width as f64 - 0.5, down * size.height as f64 - 0.5]);
    let (hole, is_exact) =
        (optics.camera.hole(), matches!(optics.method, Method::Kerr | Method::DoubleNegative));
    optics.camera.placement().projection.covers(size, pixel).then(|| {
        let path = is_exact
            .then(|| Vec::from_iter(trace::path(optics, pixel).into_iter().map(<[f64; 3]>::from)));
        json!({
            "story": RayDiagnostics::new(&scene, optics, pixel).values(),
            "path": path,
            "horizon": hole.outer_horizon(),
            "photonOrbits": hole.photon_orbits(),
            "disk": optics.disk.map(|disk| [disk.inner, disk.outer]),
        })
    })
}
