//! Traces one camera ray, for the page's Why panel (which explains the picture) to describe and to draw.

use kerr_render::output::RayDiagnostics;
use kerr_render::raster::Size;
use kerr_render::scene::Scene;
use kerr_render::trace::{self, Method};
use serde_json::{Value, json};

/// The JSON of a `Ray` in `src/types.ts`, or `None` where the projection has no ray, as outside a fisheye's circle.
///
/// `across` and `down` are fractions of the width and the height of a picture of this `size`, from its top left corner.
pub fn describe(scene: &Scene, size: Size, [across, down]: [f64; 2]) -> Option<Value> {
    // A copy of the scene at this size, and at preview quality. Its optics are the camera and the settings of tracing.
    let scene = scene.rough(size);
    let optics = &scene.optics;
    // A pixel's center has whole coordinates, so the picture's edge is at -0.5.
    let pixel = [across * size.width as f64 - 0.5, down * size.height as f64 - 0.5];
    let hole = optics.camera.hole();
    // `trace::path` follows the true geodesic, as the tracers `Kerr` and `DoubleNegative` do, and the others do not.
    let is_exact = matches!(optics.method, Method::Kerr | Method::DoubleNegative);
    optics.camera.placement().projection.covers(size, pixel).then(|| {
        let path = is_exact
            .then(|| Vec::from_iter(trace::path(optics, pixel).into_iter().map(<[f64; 3]>::from)));
        json!({
            "diagnostics": RayDiagnostics::new(&scene, optics, pixel).values(),
            "path": path,
            "horizon": hole.outer_horizon(),
            "photonOrbits": hole.photon_orbits(),
            "disk": optics.disk.map(|disk| [disk.inner, disk.outer]),
        })
    })
}
