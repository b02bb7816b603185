//! Mistakes of geometry that other black-hole renderers have shipped: mirrored pictures, artifacts at the poles, seams,
//! missed crossings of the disk, and jumps at special radii.
//!
//! Expected values come from symmetry, from continuity, and from closed forms for the shadow.

use std::f64::consts::PI;

use kerr_render::raster::Raster;
use kerr_render::trace::Fate;

use crate::compare::{Limit, Reference};
use crate::support::*;

fn sky_direction(fate: Fate) -> Option<nalgebra::Vector3<f32>> {
    if let Fate::Sky { direction, .. } = fate { Some(direction.into()) } else { None }
}

/// The column and row of each pixel whose ray ends at the horizon.
fn shadow_pixels(fates: &Raster<Fate>) -> Vec<[f64; 2]> {
    let width = fates.size().width;
    (0..fates.values().len())
        .filter(|&i| fates.values()[i] == Fate::Horizon)
        .map(|i| [(i % width) as f64, (i / width) as f64])
        .collect()
}

#[test]
fn the_bright_side_of_the_disk_and_the_flat_edge_of_the_shadow_are_on_the_left() {
    let light = luminance(&render_light(&format!(
        "{RAW_LIGHT} {SMOOTH_DISK} black_hole.spin=0.9 render.width=96"
    )));
    let side = |left: bool| {
        light
            .iter()
            .enumerate()
            .filter(|(i, _)| (i % 96 < 48) == left)
            .map(|(_, value)| value)
            .sum::<f64>()
    };
    assert!(side(true) > 2.0 * side(false));

    // Bardeen 1973: edge-on, an extreme hole's shadow runs from −2 M to 7 M. A pixel is 0.05 M.
    let shadow = shadow_pixels(&fates_of(&scene(
        "black_hole.spin=0.999999 camera.projection=distant camera.theta=90 camera.field=20 render.width=400 render.height=1",
    )));
    assert_eq!([shadow[0][0], shadow[shadow.len() - 1][0]], [160.0, 339.0]);
}

#[test]
fn the_middle_column_of_an_odd_picture_passes_over_the_pole_like_its_neighbors() {
    let fates = fates_of(&scene(
        "black_hole.spin=0.8 camera.r=15 camera.theta=30 camera.fov=0.03 camera.pitch=33 render.width=3 render.height=999",
    ));
    for row in 0..999 {
        let [left, middle, right] =
            [0, 1, 2].map(|col| sky_direction(fates.row(row)[col]).unwrap());
        assert!(((left + right) / 2.0 - middle).norm() < 2e-5, "row {row}");
    }
}

#[test]
fn a_camera_on_the_axis_sees_circular_symmetry() {
    let light = luminance(&render_light(&format!(
        "{RAW_LIGHT} {SMOOTH_DISK} black_hole.spin=0.95 camera.theta=0 render.width=101 render.height=101"
    )));
    // Pixels at the same distance from the center: 25² = 7² + 24² = 15² + 20².
    let ring = [(25, 0), (0, -25), (7, 24), (-24, 7), (-15, -20), (20, -15)]
        .map(|(x, y): (i32, i32)| light[((50 + y) * 101 + 50 + x) as usize]);
    assert!(
        ring[0] > 0.0 && ring.iter().all(|value| (value / ring[0] - 1.0).abs() < 1e-3),
        "{ring:?}"
    );
}

#[test]
fn an_edge_on_view_is_mirrored_top_to_bottom_and_rays_in_the_plane_miss_the_disk() {
    let fates = fates_of(&scene(
        "black_hole.spin=0.9 camera.theta=90 disk.outer=20 render.width=61 render.height=41",
    ));
    for row in 0..20 {
        for (upper, lower) in fates.row(row).iter().zip(fates.row(40 - row)) {
            let mut mirrored = lower.channels();
            // Channel 3 is the z of the direction on the sky.
            mirrored[3] = -mirrored[3];
            assert_eq!(upper.channels(), mirrored);
        }
    }
    assert!(
        fates.row(20).iter().all(|fate| fate.channels()[0] < 2.0
            && fate.channels().iter().all(|value| value.is_finite()))
    );
}

#[test]
fn the_picture_is_continuous_through_no_spin_and_negative_spin_is_a_mirror_image() {
    let picture = |spin: f64| {
        luminance(&render_light(&format!(
            "{RAW_LIGHT} {SMOOTH_DISK} black_hole.spin={spin} render.width=64"
        )))
    };
    let (without_spin, slow_spin) = (Reference::new(picture(0.0), 64), picture(0.05));
    for spin in [-1e-6, 1e-6] {
        without_spin.assert_matches("a tiny spin", &picture(spin), Limit::Rounding, &slow_spin);
    }
    let [plus, minus] = [0.9, -0.9].map(|spin| {
        fates_of(&scene(&format!(
            "black_hole.spin={spin} camera.r=12 camera.fov=90 render.width=40"
        )))
    });
    for row in 0..plus.size().height {
        for (&a, &b) in plus.row(row).iter().zip(minus.row(row).iter().rev()) {
            assert_eq!(sky_direction(a).is_some(), sky_direction(b).is_some());
            assert!(sky_direction(a).zip(sky_direction(b)).is_none_or(|(a, b)| {
                (a - b.component_mul(&nalgebra::Vector3::new(1.0, -1.0, 1.0))).norm() < 1e-5
            }));
        }
    }
}

#[test]
fn rays_that_circle_many_times_still_get_their_true_fate() {
    // The whole picture is within a millionth of a degree of the shadow's edge, where sin(angle) = √(27 (r − 2)/r³).
    let edge = (27.0 * 8.0 / 1000f64).sqrt().asin().to_degrees();
    let fates = fates_of(&scene(&format!(
        "camera.r=10 camera.yaw={edge} camera.fov=1e-6 render.width=16 render.height=1"
    )));
    let sky: Vec<_> = fates.values().iter().map(|&fate| sky_direction(fate).is_some()).collect();
    assert_eq!(sky, [[false; 8], [true; 8]].concat());
}

#[test]
fn no_ray_steps_over_a_narrow_ring_of_disk() {
    // The count of primary images (order 0, in channel 7) whose radius (channel 4) is in the ring.
    let hits_in_ring = |disk: &str| {
        let fates = fates_of(&scene(&format!(
            "camera.projection=distant camera.theta=0 camera.field=30 render.width=20000 render.height=1 {disk}"
        )));
        fates
            .values()
            .iter()
            .map(|fate| fate.channels())
            .filter(|ray| ray[7] == 0.0 && (10.0..=10.01).contains(&ray[4]))
            .count()
    };
    // Seen face-on, b is about r + 1, so each side of the ring is 0.01 wide: 6.7 pixels.
    let narrow = hits_in_ring("disk.inner=10 disk.outer=10.01");
    assert!(narrow == hits_in_ring("disk.outer=20") && (12..=14).contains(&narrow), "{narrow}");
}

#[test]
fn a_falling_cameras_view_has_no_jump_at_the_photon_shell_the_ergosphere_or_the_horizon() {
    let hole = kerr_render::kerr::BlackHole::new(0.8).unwrap();
    let [inner, outer] = hole.photon_shell(70f64.to_radians());
    for r in [4.0, outer, inner, hole.ergosphere(70f64.to_radians()), hole.outer_horizon()] {
        let view = "black_hole.spin=0.8 camera.theta=70 camera.motion=free-fall camera.projection=equirectangular disk.outer=10 render.width=48";
        let picture = |r: f64| {
            luminance(&render_light(&format!(
                "{RAW_LIGHT} sky.texture=grid render.shifts=none {view} camera.r={r}"
            )))
        };
        let (at, jumped) = (Reference::new(picture(r), 48), picture(r + 0.1));
        for step in [-1e-6, 1e-6] {
            at.assert_matches(
                &format!("a fall past r = {r}"),
                &picture(r + step),
                Limit::OneCode,
                &jumped,
            );
        }
    }
}

#[test]
fn the_shadow_is_round_in_a_wide_picture_and_in_a_tall_one() {
    for (width, height) in [(400, 80), (80, 400)] {
        let shadow = shadow_pixels(&fates_of(&scene(&format!(
            "camera.projection=distant camera.field={} render.width={width} render.height={height}",
            width / 5
        ))));
        let span = |axis: usize| {
            shadow.iter().map(|at| at[axis]).fold(0.0, f64::max)
                - shadow.iter().map(|at| at[axis]).fold(1e9, f64::min)
        };
        assert_eq!(span(0), span(1));
        // The shadow's area is 27π M², and there are 25 pixels to the M².
        assert!((shadow.len() as f64 / 25.0 / (27.0 * PI) - 1.0).abs() < 0.01);
    }
}

#[test]
fn there_is_no_seam_between_tiles_or_at_the_panoramas_edge() {
    // The sky is a sine wave in longitude, so each pixel's value is known. The view spans the panorama's seam.
    let folder = ScratchFolder::new();
    let wave = |longitude: f64| 0.5 + 0.4 * (4.0 * longitude).sin();
    let sky = image::Rgb32FImage::from_fn(512, 256, |x, _| {
        [wave((f64::from(x) + 0.5) * PI / 256.0) as f32; 3].into()
    });
    sky.save(folder.path("wave.exr")).unwrap();
    let view = "render.tracer=flat camera.r=1e6 camera.theta=90 camera.yaw=180 camera.projection=equirectangular camera.fov=60 render.width=300 render.height=70";
    let light = luminance(&render_light(&format!(
        "{RAW_LIGHT} {view} sky.texture={}",
        folder.path("wave.exr").display()
    )));
    let expected = Vec::from_iter(
        (0..light.len()).map(|i| wave((((i % 300) as f64 - 149.5) * 0.2).to_radians())),
    );
    // In the control, a tile's first column lacks the eighth of its pixel filter that lies in the tile before.
    let share = |i: usize| if i % 300 == 64 { 7.0 / 8.0 } else { 1.0 };
    let seamed = Vec::from_iter(light.iter().enumerate().map(|(i, light)| light * share(i)));
    let worst_pixel =
        |picture: &[f64]| max_of(picture.iter().zip(&expected).map(|(a, b)| (a - b).abs()));
    // A straight line shows on a smooth sky, so each pixel is held to half an 8-bit code at the wave's mean.
    Limit::Fraction(2e-3).assert_separates(
        "a sine wave",
        worst_pixel(&light),
        worst_pixel(&seamed),
    );
}

#[test]
fn the_sky_is_not_mirrored_and_a_disk_texture_is_seen_from_above() {
    let folder = ScratchFolder::new();
    let upper_right =
        folder.write_gray_png("corner.png", 64, 64, |x, y| if x >= 32 && y < 32 { 255 } else { 0 });
    let brightest_quarter = |settings: String| {
        let quarters = box_downsample(
            &luminance(&render_light(&format!(
                "{RAW_LIGHT} render.tracer=flat render.shifts=none render.width=64 render.height=64 {settings}"
            ))),
            64,
            32,
        );
        quarters.iter().position(|&light| light > 0.9 * quarters.iter().sum::<f64>())
    };
    assert_eq!(brightest_quarter(format!("camera.theta=90 sky.texture={upper_right}")), Some(1));
    // From the axis at phi = −90°, the camera has +x on its right and +y above.
    assert_eq!(
        brightest_quarter(format!("camera.theta=0 camera.phi=-90 disk.texture={upper_right}")),
        Some(1)
    );
}

#[test]
fn a_moving_cameras_sky_is_doppler_shifted() {
    let folder = ScratchFolder::new();
    let white = folder.write_gray_png("white.png", 2, 1, |_, _| 255);
    // At 0.809 c the Doppler factor ahead is 20000/6500, so white, at 6500 K, looks like 20000 K. The luminance of that
    // is from `physics::BLACKBODIES`.
    let speed = (20000f64.powi(2) - 6500f64.powi(2)) / (20000f64.powi(2) + 6500f64.powi(2));
    let ahead = render_light(&format!(
        "{RAW_LIGHT} sky.texture={white} camera.r=1e9 camera.motion={{velocity=[{speed},0,0]}} camera.yaw=180 camera.fov=1 render.width=1"
    ));
    assert_within("Doppler shift of the sky", luminance(&ahead)[0] / 20.3566 - 1.0, 0.01);
    assert!(ahead.values()[0].0[2] > 1.5 * ahead.values()[0].0[0]);
}
