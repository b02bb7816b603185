//! Automatic exposure, in stills and in animations.
//!
//! No outside reference exists. Most tests assert an invariance that a viewer expects: the exposure must not change
//! with where the camera points, with its distance, with a `brightness` or with the file's format.

use exr::prelude::{AttributeValue, Text};

use crate::compare::{Limit, Reference};
use crate::support::*;

/// The exposure that the meter chooses for a scene, in stops.
fn metered_stops(settings: &str) -> f64 {
    render_picture(&scene(&format!("render.width=16 {settings}"))).exposure
}

#[test]
fn no_pan_zoom_or_lens_changes_the_exposure() {
    for matter in ["disk.outer=20", "disk.thickness=0.05 camera.r=15", ""] {
        let views = [
            "",
            "camera.yaw=70",
            "camera.pitch=-90 camera.phi=40",
            "camera.fov=2",
            "camera.projection=equirectangular",
            "sky.yaw=90",
        ];
        let all = views.map(|view| metered_stops(&format!("{matter} {view}")));
        assert_within(
            "exposure over a pan, in stops",
            max_of(all.map(|stops| (stops - all[0]).abs())),
            0.01,
        );
    }
}

#[test]
fn a_pan_away_from_the_disk_keeps_the_exposure_and_the_sky_dark() {
    let film = animation(
        "keyframe = [{ time = 0, camera.yaw = 70 }, { time = 2, camera.yaw = 70 }, { time = 6, camera.yaw = 0 }]",
        "disk.outer=20 render.width=64",
    );
    let [away, edge, facing] = [1, 110, 144].map(|number| render_frame(&film, number));
    assert_within(
        "exposure in a pan, in stops",
        (away.exposure - facing.exposure).abs().max((edge.exposure - facing.exposure).abs()),
        0.01,
    );
    let mut codes = away.to_srgb(false).unwrap();
    codes.sort();
    assert!(codes[codes.len() / 2] < 32, "{}", codes[codes.len() / 2]);
}

#[test]
fn the_exposure_is_steady_as_the_camera_crosses_the_disks_plane() {
    let [above, in_plane] = [88, 90]
        .map(|theta| metered_stops(&format!("disk.outer=20 camera.r=12 camera.theta={theta}")));
    assert_within("exposure across the plane, in stops", in_plane - above, 0.1);
}

#[test]
fn a_disk_that_fades_out_does_not_change_the_exposure() {
    for key in ["brightness", "opacity"] {
        let film = animation(
            &format!("keyframe = [{{ time = 0, disk.{key} = 1 }}, {{ time = 2, disk.{key} = 0 }}]"),
            "animation.duration=4 render.width=16",
        );
        let [first, last] = [1, 96].map(|number| render_frame(&film, number).exposure);
        assert!((first - last).abs() < 0.01, "{key}: {first} and {last}");
    }
}

#[test]
fn a_disk_is_exposed_alike_whatever_its_size_in_the_frame() {
    // Surface brightness does not change with distance.
    let all = [300.0, 2e3, 1e6, 1e9]
        .map(|r| metered_stops(&format!("disk.outer=20 sky.texture=none camera.r={r}")));
    assert_within(
        "exposure against distance, in stops",
        max_of(all.map(|stops| (stops - all[0]).abs())),
        0.1,
    );
    // Hardly any light comes from beyond r = 100.
    let wide = |outer: f64| {
        metered_stops(&format!("{SMOOTH_DISK} camera.r=1e5 sky.texture=none disk.outer={outer}"))
    };
    assert_within("exposure against the disk's width, in stops", wide(1e4) - wide(100.0), 0.15);
}

#[test]
fn a_sun_in_a_panorama_changes_the_exposure_by_under_a_stop() {
    let folder = ScratchFolder::new();
    let [plain, sunny] = [1.0, 1e5].map(|sun| {
        image::Rgb32FImage::from_fn(512, 256, |x, y| {
            [if (x, y) == (40, 90) { sun } else { 1.0 }; 3].into()
        })
        .save(folder.path("sky.exr"))
        .unwrap();
        metered_stops(&format!("sky.texture={}", folder.path("sky.exr").display()))
    });
    assert_within("a sun's pull on the exposure, in stops", plain - sunny, 1.0);
}

#[test]
fn a_dimmed_disk_is_dimmer_under_the_same_sky() {
    let folder = ScratchFolder::new();
    let passes = |settings: &str| {
        folder.run_ok(&format!("gargantua --size 32x18 --layers disk,sky -o a.exr {settings}"));
        let channels = folder.read_exr("a.exr");
        ["disk_pass.G", "sky_pass.G"].map(|pass| channels[pass].iter().sum::<f64>())
    };
    // The code 0x59 is a tenth of white in linear light.
    let white = "--set disk.colors=['#ffffff']";
    for (full, dimmed) in
        [("", "--set disk.brightness=0.1"), (white, "--set disk.colors=['#595959']")]
    {
        let ([disk, sky], [dimmed_disk, its_sky]) = (passes(full), passes(dimmed));
        assert_within("a dimmed disk's light", dimmed_disk / disk / 0.1 - 1.0, 0.02);
        assert_within("the sky behind a dimmed disk", its_sky / sky - 1.0, 0.02);
    }
}

#[test]
fn the_exposure_undoes_no_brightness_and_no_color() {
    for (matter, change) in [
        ("disk.outer=20", "disk.brightness=8"),
        ("disk.outer=20", "disk.opacity=0.2"),
        ("disk.outer=20", "sky.brightness=5"),
        ("disk.outer=20", "stars.brightness=100"),
        ("disk.texture=swirl", "disk.brightness=0.1"),
        ("jet.length=40", "jet.brightness=0.1"),
        ("jet.length=40", "jet.color=#000080"),
        ("", "sky.brightness=0.01"),
        ("", "stars.brightness=0.1"),
    ] {
        let difference = metered_stops(&format!("{matter} {change}")) - metered_stops(matter);
        assert_within(&format!("exposure under {change}, in stops"), difference, 0.01);
    }
}

#[test]
fn a_dark_texture_stays_dark_and_one_past_white_is_exposed_for() {
    let folder = ScratchFolder::new();
    let [dark, white, past_white] = [0.1, 1.0, 8.0].map(|peak| {
        image::Rgb32FImage::from_fn(64, 64, |x, _| [peak, peak * x as f32 / 64.0, 0.0].into())
            .save(folder.path("disk.exr"))
            .unwrap();
        metered_stops(&format!(
            "sky.texture=none disk.texture={}",
            folder.path("disk.exr").display()
        ))
    });
    assert_within("exposure under a dark texture, in stops", dark - white, 0.01);
    assert_within("exposure under 8 times white, in stops", past_white - (white - 3.0), 0.01);
}

#[test]
fn a_frames_exr_holds_the_light_of_its_png_and_states_its_exposure() {
    let folder = ScratchFolder::new();
    let film = "fly-by --size 48x27 --set animation.fps=0.5 --set film.compensation=0 --set film.tone_map=none";
    folder.run_ok(&format!("{film} -o auto.#.exr"));
    folder.run_ok(&format!("{film} -o fixed.#.exr --set film.exposure=0"));
    folder.run_ok(&format!("{film} -o shown.#.png --set film.bit_depth=16"));
    for frame in 1..=6 {
        let [auto, fixed] = ["auto", "fixed"]
            .map(|name| folder.read_exr(&format!("{name}.{frame}.exr")).remove("G").unwrap());
        // The light as sRGB codes, by IEC 61966-2-1, with a gain in stops.
        let encoded = |stops: f64| {
            Vec::from_iter(auto.iter().map(|light| match (light * stops.exp2()).clamp(0.0, 1.0) {
                dark @ ..=0.003_130_8 => 12.92 * dark,
                light => 1.055 * light.powf(1.0 / 2.4) - 0.055,
            }))
        };
        let shown = image::open(folder.path(&format!("shown.{frame}.png"))).unwrap().into_rgb32f();
        Reference::new(Vec::from_iter(shown.pixels().map(|pixel| pixel[1].into())), 48)
            .assert_matches("an EXR against its PNG", &encoded(0.0), Limit::OneCode, &encoded(0.1));

        let path = folder.path(&format!("auto.{frame}.exr"));
        let header = exr::meta::MetaData::read_from_file(path, false).unwrap().headers.remove(0);
        let AttributeValue::F64(stated) = header.own_attributes.other[&Text::from("exposureStops")]
        else {
            panic!("{header:?}")
        };
        let applied = (auto.iter().sum::<f64>() / fixed.iter().sum::<f64>()).log2();
        assert_within("an EXR's exposure against its header's, in stops", applied - stated, 1e-4);
    }
}

#[test]
fn a_cool_disk_is_metered_on_the_clumps_that_give_its_light() {
    for kelvin in [600, 1000, 2000] {
        let light = luminance(&render_light(&format!(
            "render.width=96 sky.texture=none film.glare=0 disk.temperature={kelvin}"
        )));
        // The mean luminance, weighted by luminance.
        let typical =
            light.iter().map(|light| light * light).sum::<f64>() / light.iter().sum::<f64>();
        assert!((0.1..10.0).contains(&typical), "{typical} at {kelvin} K");
    }
}
