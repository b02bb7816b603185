//! A property test of the renderer's shortcuts: adaptive sampling, filtering, interpolation and motion blur.
//!
//! A window of each random scene is compared with a brute-force render of itself, which has many rays per pixel, a
//! tight integration tolerance, and many time samples. Errors are relative to the light around each pixel.

use std::cell::Cell;

use kerr_render::raster::Region;
use kerr_render::render::{Movie, Options};
use kerr_render::shade::Assets;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use crate::compare::{Limit, Reference};
use crate::support::*;

// The size of the window that is compared, in pixels.
const WIDTH: usize = 36;
const HEIGHT: usize = 24;

/// Random settings for what a scene shows: a bare sky, a disk of any kind, or a plasma.
fn matter() -> impl Strategy<Value = String> {
    let disk = (2.1..9.0, 12.0..40.0, select(&["page-thorne", "power", "uniform"][..])).prop_map(
        |(inner, outer, profile): (f64, f64, _)| {
            format!("disk.inner={inner} disk.outer={outer} disk.profile={profile}")
        },
    );
    let surface = prop_oneof![
        Just("disk.turbulence=0".to_owned()),
        Just("disk.turbulence=0.7".to_owned()),
        Just("disk.texture=swatches".to_owned()),
        (-4.0..-0.7f64, select(&[0.0, 0.7][..])).prop_map(|(power, turbulence)| format!(
            "disk.thickness={} disk.turbulence={turbulence}",
            10f64.powf(power)
        )),
    ];
    let plasma = (-0.5..2.0f64, 2.0..8.0, 0.0..1.0, select(&[0.0, 1e4][..])).prop_map(|(power, radius, rotation, absorption): (_, f64, f64, _)| {
        format!("plasma.flattening={} plasma.radius={radius} plasma.rotation={rotation} plasma.absorption={absorption}", 10f64.powf(power))
    });
    prop_oneof![
        1 => Just("sky.texture=grid".to_owned()),
        5 => (disk, surface, select(&["", "sky.texture=grid sky.brightness=0.2"][..])).prop_map(|(disk, surface, sky)| format!("{disk} {surface} {sky}")),
        2 => plasma,
    ]
}

/// A random scene, and the window of it that is compared.
#[derive(Debug)]
struct Case {
    /// The TOML of its animation, which is empty for a still.
    text: String,
    settings: String,
    window: Region,
}

prop_compose! {
    fn any_case()(
        a in -0.99..0.99f64,
        r in prop_oneof![8.0..30.0f64, 30.0..300.0f64],
        theta in prop_oneof![5.0..175.0f64, 85.0..95.0, Just(90.0)],
        motion in select(&["fido", "orbit", "free-fall"][..]),
        projection in select(&["perspective", "perspective", "equirectangular", "fisheye", "distant"][..]),
        // The whole picture is `zoom` times the size of the window, and `field` M wide at the hole.
        zoom in select(&[1, 3, 12usize][..]),
        field in 20.0..70.0f64,
        place in (0.3..0.7, 0.3..0.7f64),
        roll in 0.0..360.0f64,
        matter in matter(),
        shifts in select(&["all", "none"][..]),
        animated_key in select(&["", "", "", "camera.yaw", "camera.theta", "camera.r", "camera.phi"][..]),
        pixels in 1.0..8.0f64,
    ) -> Case {
        // A crop of a plasma is scaled by the whole picture's peak, which is too slow to find with so many rays.
        let zoom = if matter.starts_with("plasma") { 1 } else { zoom };
        let (width, height) = (WIDTH * zoom, HEIGHT * zoom);
        let fov = f64::to_degrees(field / r).min(150.0);
        let camera = format!("camera.r={r} camera.theta={theta} camera.motion={motion} camera.projection={projection} camera.fov={fov} camera.field={field} camera.roll={roll}");
        let settings = format!("{RAW_LIGHT} black_hole.spin={a} {camera} {matter} render.shifts={shifts} render.width={width} render.height={height}");
        // While the shutter is open, the image moves by about `pixels` pixels, which is `length` M.
        let length = pixels * field / width as f64;
        let end = match animated_key {
            "camera.yaw" => pixels * fov / width as f64,
            "camera.theta" => theta - (length / 20.0).to_degrees().copysign(theta - 45.0),
            "camera.r" => r * (1.0 + length / field),
            _ => (length / 20.0).to_degrees(),
        };
        let text = match animated_key {
            "" => String::new(),
            key => format!("animation = {{ fps = 1, duration = 1, shutter = 1, rate = {length} }}\nkeyframe = [{{ time = 1, {key} = {end} }}]"),
        };
        let [left, top] = [(width - WIDTH, place.0), (height - HEIGHT, place.1)].map(|(slack, fraction)| (slack as f64 * fraction) as usize);
        Case { text, settings, window: region(left, top, WIDTH, HEIGHT) }
    }
}

/// The limits on a scene's worst window and on its total light. A pattern is filtered over a pixel's footprint, which is
/// right only on average where it has sharp detail.
fn limits(Case { text, settings, .. }: &Case) -> [Limit; 2] {
    let has = |words: &str| settings.contains(words);
    let is_patterned = has("grid") || has("swatches") || has("turbulence=0.7");
    // A pattern that moves is a known miss, and so is the light of clouds.
    let local = if is_patterned && !text.is_empty() { Limit::SameLook } else { Limit::SideBySide };
    match (is_patterned, has("thickness") && has("turbulence=0.7")) {
        (false, _) => [local, Limit::OneCode],
        (true, false) => [local, Limit::Unseen],
        (true, true) => [local, Limit::Fraction(0.04)],
    }
}

/// Each scene's control has one ray per pixel and no motion blur. A window may show nothing that needs more, so the
/// controls must fail in most scenes, and not in all.
fn assert_random_scenes_match(count: u32) {
    let failed_controls = Cell::new(0);
    let mut runner =
        TestRunner::new(ProptestConfig { max_shrink_iters: 0, ..seeded_config(count) });
    let outcome = runner.run(&any_case(), |case| {
        let Case { text, settings, window } = &case;
        let sharp_mean = |time_samples: u32, more: &str| {
            let film = animation(text, &format!("{settings} {more}"));
            reference_motion_blur(&film, 1, time_samples, Some(*window))
        };
        let (time_samples, samples) = if text.is_empty() { (1, 233) } else { (16, 21) };
        let mean =
            sharp_mean(time_samples, &format!("render.samples={samples} render.tolerance=1e-8"));
        let whole = scene(&format!("{settings} render.width={WIDTH} render.height={HEIGHT}"));
        let reference =
            Reference::crop_of(&absolute_luminance(&render_picture(&whole)), mean, WIDTH);

        let options = Options { region: Some(*window), ..Options::default() };
        let ours =
            Movie::new(&animation(text, settings), Assets::default()).frame(1, None, options);
        let (ours, [local, total]) = (absolute_luminance(&ours.unwrap()), limits(&case));
        assert_within("a random scene", reference.local_difference(&ours), local.value());
        reference.assert_same_total("a random scene", &ours, total);
        let control_error = reference.local_difference(&sharp_mean(1, "render.samples=1"));
        failed_controls.set(failed_controls.get() + u32::from(control_error > local.value()));
        Ok(())
    });
    outcome.unwrap();
    println!("controls that fail: {} of {count}", failed_controls.get());
    assert!(failed_controls.get() > count / 2, "this test could hardly fail");
}

#[test]
fn a_random_scene_matches_its_brute_force_render_everywhere() {
    assert_random_scenes_match(12);
}

#[test]
#[ignore = "is slow"]
fn slow_forty_random_scenes_match_their_brute_force_renders() {
    assert_random_scenes_match(40);
}
