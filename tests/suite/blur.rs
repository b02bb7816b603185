//! Motion blur against the mean of many sharp pictures, and moves that were baked by another program.

use kerr_render::raster::Region;
use kerr_render::render::{Movie, Options};
use kerr_render::scene::Animation;
use kerr_render::shade::Assets;

use crate::support::*;

/// Light under this is black on a display, after the exposure that each film gets.
const DARK: f64 = 2e-4;

/// How much brighter each pixel of a blurred frame is than the mean of sharp ones, as a part of that.
fn errors(film: &Animation, frame: u32, region: Region, moments: u32) -> Vec<f64> {
    let options = Options { region: Some(region), ..Options::default() };
    let blurred = Movie::new(film, Assets::default()).frame(frame, None, options).unwrap();
    let mean = reference_motion_blur(film, frame, moments, Some(region));
    luminance(&blurred.light)
        .iter()
        .zip(mean)
        .map(|(ours, mean)| (ours - mean) / mean.max(DARK))
        .collect()
}

#[test]
fn in_every_built_in_film_99_percent_of_pixels_are_within_5_percent_of_the_mean_of_sharp_pictures()
{
    for (name, height, frames, moments) in [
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
            let mut errors = errors(&film, frame, region(0, 0, 320, height), moments);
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
    // The tiles are 64 pixels wide. A seam is a step in the error along the whole side of one, over
    // what the steps are a pixel to either side.
    let step = |first: usize, along: usize, across: usize| {
        (0..64)
            .map(|place| first + place * along)
            .map(|at| (errors[at] - errors[at - across]).abs())
            .sum::<f64>()
            / 64.0
    };
    let step = |first: usize, along: usize, across: usize| {
        let [before, on, after] =
            [first - across, first, first + across].map(|at| step(at, along, across));
        on - (before + after) / 2.0
    };
    let corners = (0..3).flat_map(|row| (0..4).map(move |col| (col * 64, row * 64)));
    let steps = corners.flat_map(|(col, row)| {
        [
            (col > 0).then(|| step(row * 256 + col, 256, 1)),
            (row > 0).then(|| step(row * 256 + col, 1, 256)),
        ]
    });
    assert_within("the step at a tile's side", max_of(steps.flatten()), 0.005);
    let wrong = errors.iter().filter(|error| error.abs() > 0.05).count();
    assert_within("pixels that are off by over 5%", wrong as f64 / errors.len() as f64, 0.01);
}

/// Such a frame is resampled, which softens it by under half a pixel. That shows only beside the photon ring.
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
        let part = Vec::from_iter((0..800).map(|at| whole[(60 + at / 40) * 320 + 150 + at % 40]));
        assert_within("its crop", rms_difference(&luminance(&crop.unwrap().light), &part), 1e-5);
    }
}

/// A move with a keyframe for each of these values of a key, at 24 frames a second.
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
    // Keyframes that a person has set far apart mean the long way.
    let film = animation(
        "keyframe = [{ time = 0, camera.phi = 179 }, { time = 2, camera.phi = -179 }]",
        "",
    );
    assert_eq!(film.scene_at(1.0).unwrap().look.azimuth.0, 0.0);
}

#[test]
fn n_baked_frames_give_n_frames() {
    let steps: Vec<f64> = (0..12).map(|step| f64::from(step) * 30.0).collect();
    for looping in ["", "animation.loop=true"] {
        let film = animation(&baked("camera.phi", &steps), looping);
        assert_eq!(film.frames(), 12);
        assert!((film.scene_at(film.shutter(12)[0]).unwrap().look.azimuth.0 - 330.0).abs() < 0.1);
    }
    let sparse = "keyframe = [{ time = 0, camera.phi = 0 }, { time = 0.96, camera.phi = 9 }, { time = 1, camera.phi = 10 }]";
    assert_eq!(animation(sparse, "").frames(), 24);
    // A loop's last keyframe may be its first again.
    assert_eq!(
        animation(&baked("camera.phi", &[&steps[..], &[360.0]].concat()), "animation.loop=true")
            .frames(),
        12
    );
}

#[test]
fn a_key_that_is_not_the_cameras_is_blurred_too() {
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
