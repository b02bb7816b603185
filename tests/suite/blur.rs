//! Motion blur, and camera moves that another program has baked to one keyframe per frame.
//!
//! The reference for blur is brute force: the mean of many unblurred ("sharp") renders across the shutter interval.
//! A baked move is compared with the same move written another way, or with its count of keyframes.

use kerr_render::raster::Region;
use kerr_render::render::{Movie, Options};
use kerr_render::scene::Animation;
use kerr_render::shade::Assets;

use crate::support::*;

/// Luminance under this is black on a display, at the exposure that these films normally get.
const DARK: f64 = 2e-4;

/// Each pixel's signed relative error in a motion-blurred frame, against the mean of `time_samples` sharp renders.
fn errors(film: &Animation, frame: u32, region: Region, time_samples: u32) -> Vec<f64> {
    let options = Options { region: Some(region), ..Options::default() };
    let blurred = Movie::new(film, Assets::default()).frame(frame, None, options).unwrap();
    let mean = reference_motion_blur(film, frame, time_samples, Some(region));
    luminance(&blurred.light)
        .iter()
        .zip(mean)
        .map(|(ours, mean)| (ours - mean) / mean.max(DARK))
        .collect()
}

#[test]
fn in_every_built_in_film_99_percent_of_pixels_are_within_5_percent_of_the_mean_of_sharp_pictures()
{
    for (name, height, frames, time_samples) in [
        ("plunge", 180, &[60, 250, 350][..], 24),
        ("fly-by", 180, &[40, 150], 24),
        // A star passes behind the hole, and its images swing around the whole Einstein ring.
        ("orbit", 180, &[100], 96),
        ("dome", 320, &[100], 24),
    ] {
        let film = built_in_animation(
            name,
            &format!(
                "film.exposure=0 film.compensation=0 film.glare=0 render.width=320 render.height={height}"
            ),
        );
        for &frame in frames {
            let mut errors = errors(&film, frame, region(0, 0, 320, height), time_samples);
            errors.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
            assert_within(
                &format!("{name}, frame {frame}, 99th percentile"),
                errors[errors.len() * 99 / 100],
                0.05,
            );
        }
    }
}

#[test]
fn the_plunges_fast_gas_has_no_seam_where_tiles_meet() {
    let film = built_in_animation(
        "plunge",
        "film.exposure=0 film.glare=0 render.width=1280 render.height=720",
    );
    let errors = errors(&film, 350, region(384, 512, 256, 192), 48);
    // Tiles are 64 pixels wide. A seam is a jump in the error along a tile's whole edge, beyond the jumps one pixel
    // to either side. `first` is the edge's first pixel, and `along` and `across` are index strides.
    let mean_jump = |first: usize, along: usize, across: usize| {
        (0..64)
            .map(|place| first + place * along)
            .map(|at| (errors[at] - errors[at - across]).abs())
            .sum::<f64>()
            / 64.0
    };
    let seam = |first: usize, along: usize, across: usize| {
        let [before, on, after] =
            [first - across, first, first + across].map(|at| mean_jump(at, along, across));
        on - (before + after) / 2.0
    };
    let corners = (0..3).flat_map(|row| (0..4).map(move |col| (col * 64, row * 64)));
    let seams = corners.flat_map(|(col, row)| {
        [
            (col > 0).then(|| seam(row * 256 + col, 256, 1)),
            (row > 0).then(|| seam(row * 256 + col, 1, 256)),
        ]
    });
    assert_within("the step at a tile's side", max_of(seams.flatten()), 0.005);
    let wrong = errors.iter().filter(|error| error.abs() > 0.05).count();
    assert_within("pixels that are off by over 5%", wrong as f64 / errors.len() as f64, 0.01);
}

/// Such a frame is made by warping a few renders, which softens it by under half a pixel. That shows only beside the
/// photon ring.
#[test]
fn a_fast_pan_roll_or_zoom_over_clouds_is_the_mean_of_sharp_pictures_and_so_is_its_crop() {
    let timing = "animation = { duration = 0.25, shutter = 0.5 }";
    for change in ["yaw = 20", "roll = 60", "fov = 25"] {
        let film = animation(
            &format!("{timing}\nkeyframe = [{{ time = 0.25, camera.{change} }}]"),
            "film.exposure=0 film.glare=0 disk.thickness=0.1 render.width=320",
        );
        let whole = luminance(&render_frame(&film, 3).light);
        let mean = reference_motion_blur(&film, 3, 24, None);
        assert_within(&format!("a frame with {change}"), rms_difference(&whole, &mean), 2e-3);
        assert_within(
            "its light",
            whole.iter().sum::<f64>() / mean.iter().sum::<f64>() - 1.0,
            1e-3,
        );

        let options = Options { region: Some(region(150, 60, 40, 20)), ..Options::default() };
        let crop = Movie::new(&film, Assets::default()).on(&DEVICE).frame(3, None, options);
        let same_region =
            Vec::from_iter((0..800).map(|at| whole[(60 + at / 40) * 320 + 150 + at % 40]));
        assert_within(
            "its crop",
            rms_difference(&luminance(&crop.unwrap().light), &same_region),
            1e-5,
        );
    }
}

/// The TOML of a baked move: one keyframe for each of these values of a key, at 24 frames per second.
fn baked(key: &str, values: &[f64]) -> String {
    let keyframe = |(frame, value): (usize, &f64)| {
        format!("[[keyframe]]\ntime = {:.4}\n{key} = {value}\n", frame as f64 / 24.0)
    };
    values.iter().enumerate().map(keyframe).collect()
}

#[test]
fn a_baked_angle_goes_the_short_way_where_it_wraps() {
    let settings = format!("{RAW_LIGHT} sky.texture=grid animation.shutter=0.5 render.width=48");
    for key in ["camera.phi", "camera.yaw", "camera.roll", "sky.pitch"] {
        for (wrapped, plain) in [
            ([177.0, 179.0, -179.0, -177.0], [177.0, 179.0, 181.0, 183.0]),
            ([3.0, 1.0, 359.0, 357.0], [3.0, 1.0, -1.0, -3.0]),
        ] {
            let [wrapped, plain] = [wrapped, plain].map(|values| {
                luminance(&render_frame(&animation(&baked(key, &values), &settings), 2).light)
            });
            assert!(rms_difference(&wrapped, &plain) < 1e-4, "{key}");
        }
    }
    // Keyframes that are far apart in time were set by hand, and are interpolated as written: the long way around.
    let film = animation(
        "keyframe = [{ time = 0, camera.phi = 179 }, { time = 2, camera.phi = -179 }]",
        "",
    );
    assert_eq!(film.scene_at(1.0).unwrap().look.azimuth.0, 0.0);
}

#[test]
fn n_baked_keyframes_give_n_frames() {
    let steps: Vec<f64> = (0..12).map(|step| f64::from(step) * 30.0).collect();
    for looping in ["", "animation.loop=true"] {
        let film = animation(&baked("camera.phi", &steps), looping);
        assert_eq!(film.frames(), 12);
        assert!((film.scene_at(film.shutter(12)[0]).unwrap().look.azimuth.0 - 330.0).abs() < 0.1);
    }
    let sparse = "keyframe = [{ time = 0, camera.phi = 0 }, { time = 0.96, camera.phi = 9 }, { time = 1, camera.phi = 10 }]";
    assert_eq!(animation(sparse, "").frames(), 24);
    // A loop's last keyframe may repeat its first, and then adds no frame.
    assert_eq!(
        animation(&baked("camera.phi", &[&steps[..], &[360.0]].concat()), "animation.loop=true")
            .frames(),
        12
    );
}

#[test]
fn animated_keys_of_the_hole_and_the_disk_are_motion_blurred_too() {
    let timing = "animation = { fps = 1, duration = 1, shutter = 1, rate = 0 }";
    for (settings, keyframes) in [
        ("sky.texture=grid camera.r=20", "{ time = 1, black_hole.spin = 0.5 }"),
        ("disk.texture=swatches disk.outer=16 camera.theta=50", "{ time = 1, disk.outer = 17 }"),
        ("disk.inner=6 camera.theta=50", "{ time = 1, disk.inner = 8 }"),
        ("disk.temperature=2500 camera.theta=60", "{ time = 1, disk.temperature = 7000 }"),
        (
            "disk.brightness=1",
            "{ time = 0.6, disk.brightness = 1 }, { time = 0.8, disk.brightness = 10 }, { time = 1, disk.brightness = 1 }",
        ),
    ] {
        let film = animation(
            &format!("{timing}\nkeyframe = [{keyframes}]"),
            &format!("{RAW_LIGHT} render.width=128 {settings}"),
        );
        let errors = errors(&film, 1, region(0, 0, 128, 72), 48);
        let wrong = errors.iter().filter(|error| error.abs() > 0.05).count();
        assert_within(
            &format!("pixels off by over 5%, with {settings}"),
            wrong as f64 / errors.len() as f64,
            0.02,
        );
    }
}
