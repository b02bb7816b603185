//! Motion blur, and camera moves that another program has baked to one keyframe per frame.
//!
//! The reference for blur is brute force: the mean of many unblurred ("sharp") renders across the shutter interval.
//! A baked move is compared with the same move written another way, or with its count of keyframes.

use kerr_render::raster::Region;
use kerr_render::render::{Movie, Options};
use kerr_render::scene::Animation;
use kerr_render::shade::Assets;

use crate::compare::{Limit, Reference};
use crate::support::*;

/// The luminance of a region of a frame, rendered in three ways.
struct Exposures {
    /// With the renderer's motion blur.
    blurred: Vec<f64>,
    /// The mean of many sharp renders, which is the reference.
    mean: Vec<f64>,
    /// With no blur, in the middle of the shutter interval, which is the control.
    sharp: Vec<f64>,
    width: usize,
}

impl Exposures {
    fn new(film: &Animation, frame: u32, region: Region, time_samples: u32) -> Self {
        let [mean, sharp] =
            [time_samples, 1].map(|count| reference_motion_blur(film, frame, count, Some(region)));
        Self { blurred: blurred_region(film, frame, region), mean, sharp, width: region.size.width }
    }

    #[track_caller]
    fn assert_blurred(&self, what: &str, limit: Limit) {
        let mean = Reference::new(&*self.mean, self.width);
        mean.assert_matches(what, &self.blurred, limit, &self.sharp);
        mean.assert_same_total(what, &self.blurred, Limit::OneCode);
    }
}

fn blurred_region(film: &Animation, frame: u32, region: Region) -> Vec<f64> {
    let options = Options { region: Some(region), ..Options::default() };
    let mut movie = Movie::new(film, Assets::default()).on(&DEVICE);
    luminance(&movie.frame(frame, None, options).unwrap().light)
}

#[test]
fn a_frame_of_each_built_in_film_is_the_mean_of_sharp_pictures() {
    for (name, settings, frame, time_samples, limit) in [
        ("plunge", "", 60, 24, Limit::SideBySide),
        ("plunge", "", 250, 24, Limit::SideBySide),
        ("fly-by", "", 40, 24, Limit::SideBySide),
        // A known miss: a star's streak behind moving gas.
        ("fly-by", "", 150, 24, Limit::SameLook),
        // A star passes behind the hole, and its images swing around the whole Einstein ring.
        ("orbit", "", 100, 96, Limit::SideBySide),
        // At so small a size, these need a longer exposure to be blurred at all.
        ("plunge", "animation.fps=3 animation.shutter=1", 44, 24, Limit::SideBySide),
        ("dome", "animation.fps=10 render.height=320", 34, 24, Limit::SideBySide),
    ] {
        let film = built_in_animation(
            name,
            &format!(
                "film.exposure=0 film.compensation=0 film.glare=0 render.width=320 render.height=180 {settings}"
            ),
        );
        let whole = Region::whole(film.scene_at(0.0).unwrap().optics.size);
        Exposures::new(&film, frame, whole, time_samples)
            .assert_blurred(&format!("{name}, frame {frame}"), limit);
    }
}

#[test]
fn the_plunges_fast_gas_has_no_seam_where_tiles_meet() {
    let film = built_in_animation(
        "plunge",
        "film.exposure=0 film.glare=0 render.width=1280 render.height=720",
    );
    let exposures = Exposures::new(&film, 350, region(384, 512, 256, 192), 48);
    exposures.assert_blurred("the plunge's fast gas", Limit::SideBySide);

    // Tiles are 64 pixels wide. A seam is a jump in the relative error along a tile's whole edge, beyond the jumps one
    // pixel to either side. `first` is the edge's first pixel, and `along` and `across` are index strides.
    let worst_seam = |picture: &[f64]| {
        let error = |at: usize| (picture[at] - exposures.mean[at]) / exposures.mean[at].max(2e-4);
        let mean_jump = |first: usize, along: usize, across: usize| {
            let edge = (0..64).map(|place| first + place * along);
            edge.map(|at| (error(at) - error(at - across)).abs()).sum::<f64>() / 64.0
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
        max_of(seams.flatten())
    };
    // In the control, every other column of tiles is 2% too bright.
    let blurred = &exposures.blurred;
    let patchwork =
        Vec::from_iter((0..blurred.len()).map(|at| blurred[at] * [1.0, 1.02][at / 64 % 2]));
    // A straight edge shows at less contrast than anything else.
    Limit::Fraction(0.005).assert_separates(
        "the step at a tile's side",
        worst_seam(blurred),
        worst_seam(&patchwork),
    );
}

/// Such a frame is made by warping a few renders, which softens it by under half a pixel. That shows only beside the
/// photon ring, and is a known miss.
#[test]
fn a_fast_pan_roll_or_zoom_over_clouds_is_the_mean_of_sharp_pictures_and_so_is_its_crop() {
    let timing = "animation = { duration = 0.25, shutter = 0.5 }";
    for change in ["yaw = 20", "roll = 60", "fov = 25"] {
        let film = animation(
            &format!("{timing}\nkeyframe = [{{ time = 0.25, camera.{change} }}]"),
            "film.exposure=0 film.glare=0 disk.thickness=0.1 render.width=320",
        );
        let exposures = Exposures::new(&film, 3, region(0, 0, 320, 180), 24);
        let what = format!("a frame with {change}");
        exposures.assert_blurred(&what, Limit::SameLook);
        let Exposures { blurred, mean, sharp, .. } = exposures;
        let mean = Reference::new(mean, 320);
        mean.assert_matches_scaled_down(4, &what, &blurred, Limit::Unseen, &sharp);
        // A warp only moves light.
        mean.assert_same_total(&what, &blurred, Limit::Fraction(1e-3));

        let cut = |whole: &[f64]| {
            Vec::from_iter((0..800).map(|at| whole[(60 + at / 40) * 320 + 150 + at % 40]))
        };
        let crop = blurred_region(&film, 3, region(150, 60, 40, 20));
        Reference::new(cut(&blurred), 40).assert_matches(
            "its crop",
            &crop,
            Limit::Rounding,
            &cut(&sharp),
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
            // The control is where the long way around would be, in the middle of the shutter interval.
            let long_way = wrapped[1] + (wrapped[2] - wrapped[1]) / 4.0;
            let control = luminance(&render_light(&format!("{settings} {key}={long_way}")));
            let [wrapped, plain] = [wrapped, plain].map(|values| {
                luminance(&render_frame(&animation(&baked(key, &values), &settings), 2).light)
            });
            Reference::new(plain, 48).assert_matches(key, &wrapped, Limit::Rounding, &control);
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
        // A changing spin moves the sky's fine lines, whose edges depend on the filter.
        let limit = if keyframes.contains("spin") { Limit::SideBySide } else { Limit::Unseen };
        Exposures::new(&film, 1, region(0, 0, 128, 72), 48)
            .assert_blurred(&format!("an animated key, with {settings}"), limit);
    }
}
