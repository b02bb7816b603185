//! Stars as point sources: their flux, position, shape and color under lensing, and the faint procedural stars.
//!
//! Expected values are lensed positions and magnifications by quadrature, SIMBAD's coordinates, and the manual's flux
//! for magnitude 0.

use std::f64::consts::TAU;

use crate::compare::Limit;
use crate::support::*;

/// The flux of a star of magnitude 0, as `docs/scene.md` gives it.
const UNIT_FLUX: f64 = 2e-5;

/// Writes a catalog of one star of magnitude 0, at a longitude and a latitude in degrees. Returns settings that show
/// it.
pub fn one_star(folder: &ScratchFolder, longitude: f64, latitude: f64) -> String {
    let path = folder
        .write("star.csv", format!("ra_deg,dec_deg,vmag,b_v\n{longitude},{latitude},0,0.6\n"));
    format!(
        "{RAW_LIGHT} stars.catalog={path} sky.frame=equatorial camera.theta=90 render.shifts=none"
    )
}

/// Measures a star's image in a view of 21 × 21 pixels, each `pixel` degrees wide, that is centered at `yaw`.
/// Returns its flux, its centroid in degrees to the right and up, and its greater standard deviation in pixels.
fn measure_star(settings: &str, yaw: f64, pixel: f64) -> [f64; 4] {
    let light = luminance(&render_light(&format!(
        "{settings} camera.yaw={yaw} camera.fov={} render.width=21 render.height=21",
        21.0 * pixel
    )));
    let moment = |f: &dyn Fn(f64, f64) -> f64| {
        light
            .iter()
            .enumerate()
            .map(|(i, value)| value * f((i % 21) as f64 - 10.0, 10.0 - (i / 21) as f64))
            .sum::<f64>()
    };
    let total = moment(&|_, _| 1.0);
    let (x, y) = (moment(&|x, _| x) / total, moment(&|_, y| y) / total);
    let variance =
        moment(&|col, _| (col - x).powi(2)).max(moment(&|_, row| (row - y).powi(2))) / total;
    [total * pixel.to_radians().powi(2), yaw + x * pixel, y * pixel, variance.sqrt()]
}

#[test]
fn a_stars_flux_is_steady_as_it_crosses_a_pixel() {
    let folder = ScratchFolder::new();
    let star = format!("{} camera.r=30", one_star(&folder, -10.0, 0.0));
    let fluxes: Vec<f64> = (0..25)
        .map(|step| {
            measure_star(
                &format!("{star} camera.pitch={}", 0.02 * f64::from(step / 5)),
                28.5 + 0.02 * f64::from(step % 5),
                0.1,
            )[0]
        })
        .collect();
    assert_within(
        "a star's flux across a pixel",
        fluxes.iter().copied().fold(0.0, f64::max) / fluxes.iter().copied().fold(1.0, f64::min)
            - 1.0,
        0.01,
    );
}

/// Each row is a star's true angle from the hole in degrees, and then the angle and the magnification of its two
/// images. They are by quadrature, for a static camera at r = 30 and no spin.
#[test]
fn both_images_of_a_star_have_the_positions_and_magnifications_of_a_quadrature() {
    let folder = ScratchFolder::new();
    for (star, images) in [
        (10.0, [[28.52972, 1.49249], [-20.05655, 0.615211]]),
        (40.0, [[49.32143, 0.954299], [-14.12381, 0.0441852]]),
    ] {
        for [angle, magnification] in images {
            let [flux, x, y, _] = measure_star(
                &format!("{} camera.r=30", one_star(&folder, -star, 0.0)),
                angle + 0.037,
                0.1,
            );
            assert_within("an image's place, in pixels", (x - angle).hypot(y) / 0.1, 0.2);
            assert_within("an image's flux", flux / UNIT_FLUX / magnification - 1.0, 0.02);
        }
    }
}

#[test]
fn a_star_that_is_magnified_ten_times_is_still_a_point() {
    let folder = ScratchFolder::new();
    let unlensed =
        measure_star(&format!("{} render.tracer=flat", one_star(&folder, -25.0, 0.0)), 25.0, 0.1);
    let lensed = measure_star(&format!("{} camera.r=30", one_star(&folder, -1.0, 0.0)), 24.2, 0.1);
    assert!(
        (unlensed[0] / UNIT_FLUX - 1.0).abs() < 0.01 && lensed[0] > 10.0 * UNIT_FLUX,
        "{unlensed:?} {lensed:?}"
    );
    assert_within(
        "a magnified star's width",
        lensed[3] / unlensed[3] - 1.0,
        Limit::SideBySide.value(),
    );
}

#[test]
fn a_star_right_behind_the_hole_is_a_finite_unbroken_einstein_ring() {
    let folder = ScratchFolder::new();
    let light = luminance(&render_light(&format!(
        "{} camera.r=30 camera.fov=60 render.width=300 render.height=300",
        one_star(&folder, 0.0, 0.0)
    )));
    let mut sectors = [0.0; 36];
    for (i, value) in light.iter().enumerate() {
        sectors[(((i / 300) as f64 - 149.5).atan2((i % 300) as f64 - 149.5) / TAU * 36.0 + 36.0)
            as usize
            % 36] += value;
    }
    let mean = sectors.iter().sum::<f64>() / 36.0;
    assert_within(
        "an Einstein ring's worst sector",
        max_of(sectors.map(|sector| (sector / mean - 1.0).abs())),
        Limit::SideBySide.value(),
    );
}

#[test]
fn a_star_at_the_panoramas_pole_is_as_round_as_any() {
    let folder = ScratchFolder::new();
    let [[flux, .., width], [.., usual_width]] = [90.0, 30.0].map(|latitude| {
        let star = one_star(&folder, 0.0, latitude);
        measure_star(&format!("{star} render.tracer=flat camera.pitch={latitude}"), 0.0, 0.1)
    });
    assert_within("a polar star's flux", flux / UNIT_FLUX - 1.0, 0.01);
    assert_within("its width", width / usual_width - 1.0, Limit::Unseen.value());
}

#[test]
fn a_stars_color_follows_its_color_index_and_its_doppler_shift() {
    let folder = ScratchFolder::new();
    let blueness = |index: f64, speed: f64| {
        let star = one_star(&folder, 180.0, 0.0);
        folder.write("star.csv", format!("ra_deg,dec_deg,vmag,b_v\n180,0,0,{index}\n"));
        let view = "render.shifts=all camera.r=1e9 camera.yaw=180 camera.fov=1 render.width=1";
        let [red, _, blue, _] =
            render_light(&format!("{star} {view} camera.motion={{velocity=[{speed},0,0]}}"))
                .values()[0]
                .0;
        blue / red
    };
    assert!(
        blueness(1.5, 0.0) < 0.5
            && blueness(-0.2, 0.0) > 1.5
            && blueness(1.5, 0.8) > 1.3
            && blueness(5.7, 0.0) > 0.1
    );
}

/// Sirius, Canopus, Arcturus and Vega, with their galactic coordinates from SIMBAD.
#[test]
fn the_brightest_stars_sit_where_they_belong_on_the_milky_way() {
    for (l, b, magnitude) in [
        (227.23, -8.89, -1.46),
        (261.21, -25.29, -0.72),
        (15.05, 69.11, -0.04),
        (67.45, 19.24, 0.03),
    ] {
        let view = format!(
            "{RAW_LIGHT} stars.catalog=bright stars.faint=0 render.tracer=flat camera.theta=90 camera.pitch={b}"
        );
        let [flux, x, y, _] = measure_star(&view, -l, 0.02);
        assert!(
            (x + l).hypot(y) < 0.015
                && (flux / UNIT_FLUX / 10f64.powf(-0.4 * magnitude) - 1.0).abs() < 0.02,
            "l = {l}"
        );
    }
}

#[test]
fn faint_stars_thin_out_in_a_dust_lane_as_the_milky_ways_own_light_does() {
    let view = format!(
        "{RAW_LIGHT} render.tracer=flat camera.r=1e9 camera.theta=90 camera.fov=30 camera.yaw=-15 render.width=600 render.height=200"
    );
    let [stars, milky_way] = ["stars.faint=100000000", "sky.texture=milky-way stars.catalog=none"]
        .map(|source| {
            box_downsample(&luminance(&render_light(&format!("{view} {source}"))), 600, 10)
        });
    // Each block is half a degree. A dust lane is a block with under 60% of the mean of the 5 × 5 blocks around it.
    let local_mean = |light: &[f64], at: usize| {
        (0..25).map(|neighbor| light[at + neighbor / 5 * 60 + neighbor % 5 - 122]).sum::<f64>()
            / 25.0
    };
    let lanes: Vec<_> = (122..1078)
        .filter(|&at| {
            (2..58).contains(&(at % 60)) && milky_way[at] < 0.6 * local_mean(&milky_way, at)
        })
        .collect();
    let thinning = lanes.iter().map(|&at| stars[at] / local_mean(&stars, at)).sum::<f64>()
        / lanes.len() as f64;
    assert!(lanes.len() > 10 && thinning < 0.8, "{} lanes have {thinning}", lanes.len());
}

#[test]
fn faint_stars_crowd_the_galactic_plane_and_sum_to_the_same_light_in_a_small_picture() {
    let light = |pitch: f64, width: f64| {
        let view = format!(
            "{RAW_LIGHT} stars.faint=3000000 render.tracer=flat camera.theta=90 camera.yaw=70 camera.fov=40"
        );
        luminance(&render_light(&format!(
            "{view} camera.pitch={pitch} render.width={width} render.height={}",
            width / 4.0
        )))
        .iter()
        .sum::<f64>()
            / width
            / width
    };
    let in_plane = light(0.0, 800.0);
    assert!(in_plane > 3.0 * light(80.0, 800.0));
    assert_within("summed light against points", light(0.0, 12.0) / in_plane - 1.0, 0.05);
}
