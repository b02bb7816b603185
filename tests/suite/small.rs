//! Features that are thinner or smaller than a pixel keep their flux, although they can fall between the rays.
//!
//! Expected values are the same scene at a higher resolution or with more samples, areas in flat space, and the
//! inverse-square law.

use crate::compare::{Limit, Reference};
use crate::support::*;

/// The sum of a picture's luminance.
fn total(settings: &str) -> f64 {
    luminance(&render_light(&format!("{RAW_LIGHT} {settings}"))).iter().sum()
}

#[test]
fn a_volume_has_the_thin_disks_flux_as_its_thickness_goes_to_0() {
    let picture = |thickness: f64| {
        luminance(&render_light(&format!(
            "{RAW_LIGHT} camera.theta=40 render.width=160 disk.thickness={thickness:e}"
        )))
    };
    let (thin, clouds) = (Reference::new(picture(0.0), 160), picture(0.03));
    for thickness in [1e-9, 1e-4, 3e-4, 1e-3] {
        let thick = picture(thickness);
        thin.assert_same_total("a very thin volume", &thick, Limit::OneCode);
        // At full size this is a known miss.
        thin.assert_matches_scaled_down(
            4,
            "a very thin volume",
            &thick,
            Limit::SideBySide,
            &clouds,
        );
    }
}

#[test]
fn a_flat_plasma_seen_edge_on_has_the_same_flux_at_any_resolution() {
    let flux = |side: u32, more: &str| {
        let view = format!(
            "camera.projection=distant camera.theta=90 render.width={side} render.height={side}"
        );
        render_picture(&scene(&format!("{view} {more}"))).radio.unwrap().total_flux()
    };
    // 0.0327 Jy is the flux that the picture converges to.
    for side in [16, 64, 65] {
        assert_within(
            "a flat plasma's flux",
            flux(side, "plasma.flattening=100") / 0.0327 - 1.0,
            0.01,
        );
    }
    let fluxes = [(256, 0), (32, 0), (33, 35)].map(|(side, roll)| {
        flux(side, &format!("plasma.radius=4 plasma.flattening=1000 camera.roll={roll}"))
    });
    assert_within("the thinnest layer, at any size and roll", relative_spread(&fluxes), 0.01);
}

#[test]
fn a_plasma_that_is_smaller_than_a_pixel_keeps_its_flux() {
    let fluxes = [(50.0, 128), (2e3, 16), (2e3, 17), (1e7, 2)].map(|(field, side)| {
        let view = format!("camera.projection=distant camera.field={field} render.width={side} render.height={side}");
        render_picture(&scene(&format!("{view} plasma.radius=4 plasma.rotation=1"))).radio.unwrap().total_flux()
    });
    assert_within("a small plasma's flux", relative_spread(&fluxes), 0.01);
}

#[test]
fn the_core_of_a_wide_disk_is_steady_as_the_camera_turns() {
    // A pixel is 13 M, or 0.025°.
    let view = "black_hole.spin=0.9 camera.r=30000 camera.theta=60 disk.outer=10000 camera.fov=1 render.width=40 render.height=40";
    let mut totals =
        [0.0, 0.006, 0.012, 0.018].map(|yaw| total(&format!("{view} camera.yaw={yaw}"))).to_vec();
    totals.push(total(&format!("{view} render.width=640 render.height=640")) / 256.0);
    assert_within("a wide disk's core", relative_spread(&totals), 0.02);
}

#[test]
fn a_whole_disk_smaller_than_a_pixel_dims_as_the_square_of_its_distance() {
    for matter in [SMOOTH_DISK, "disk.turbulence=0 disk.thickness=0.05"] {
        let view =
            format!("{matter} camera.theta=70 camera.fov=1 render.width=64 render.height=64");
        let totals = [4e3, 2e5, 1e7f64].map(|r| total(&format!("{view} camera.r={r}")) * r * r);
        assert_within("a far disk's light", relative_spread(&totals), 0.02);
    }
}

#[test]
fn an_edge_on_sliver_and_a_narrow_thick_ring_keep_their_area() {
    // In flat space a disk's projected area is its own times cosθ, less the small part that the horizon hides.
    let flat = format!(
        "{SMOOTH_DISK} disk.profile=uniform render.shifts=none camera.projection=distant render.width=50 render.height=50"
    );
    let area = total(&format!("{flat} render.tracer=flat disk.inner=15 camera.theta=89.995"));
    let hidden = 4.0 * 5.0;
    assert_within(
        "a sliver's area",
        area / ((std::f64::consts::PI * 175.0 - hidden) * 89.995f64.to_radians().cos()) - 1.0,
        0.05,
    );
    let ring = |thickness: f64| {
        total(&format!(
            "{flat} camera.theta=30 disk.inner=15 disk.outer=15.05 disk.thickness={thickness}"
        ))
    };
    assert_within("a narrow ring's light", ring(1e-4) / ring(0.0) - 1.0, 0.1);
}

#[test]
fn a_narrow_ring_of_gas_is_an_unbroken_line() {
    let view = format!("{RAW_LIGHT} disk.inner=19.9 disk.outer=20 render.width=160");
    let [ours, supersampled, one_ray] = ["auto", "4096", "1"]
        .map(|samples| luminance(&render_light(&format!("{view} render.samples={samples}"))));
    let reference = Reference::new(supersampled, 160);
    // At full size this is a known miss.
    reference.assert_matches_scaled_down(4, "a narrow ring", &ours, Limit::SideBySide, &one_ray);
    reference.assert_same_total("a narrow ring", &ours, Limit::Unseen);
}

#[test]
fn a_narrow_thick_ring_has_the_same_flux_at_any_resolution() {
    let ring =
        "disk.inner=10 disk.outer=10.1 disk.thickness=0.01 disk.turbulence=0 camera.theta=60";
    let fluxes = [64, 128, 480].map(|width| {
        let light = luminance(&render_light(&format!("{RAW_LIGHT} {ring} render.width={width}")));
        light.iter().sum::<f64>() / light.len() as f64
    });
    assert_within("a narrow thick ring's flux", relative_spread(&fluxes), 0.05);
}
