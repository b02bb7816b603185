//! A property test of the renderer's shortcuts: adaptive sampling, filtering, interpolation and motion blur.
//!
//! A window of each random scene is compared with a brute-force render of itself, which has many rays per pixel, a
//! tight integration tolerance, and many time samples. Errors are relative to the light around each pixel.

use kerr_render::render::{Movie, Options};
use kerr_render::shade::Assets;
use proptest::prelude::*;
use proptest::sample::select;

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

/// Three relative errors: of the worst pixel, of the worst sum of 3 × 3 pixels, and of the sum over the window.
/// `brightest` is the brightest value in the whole picture.
fn errors(ours: &[f64], reference: &[f64], brightest: f64) -> [f64; 3] {
    // Errors in darker places are measured against this floor, so that black pixels do not dominate.
    let floor = 0.05 * max_of(reference.iter().copied()).max(brightest).max(1e-3);
    let inner = (1..HEIGHT - 1).flat_map(|row| (1..WIDTH - 1).map(move |col| row * WIDTH + col));
    let neighborhood = |light: &[f64], at: usize| {
        std::array::from_fn::<_, 9, _>(|neighbor| {
            light[at + neighbor / 3 * WIDTH + neighbor % 3 - WIDTH - 1]
        })
    };
    let sum = |values: &[f64]| values.iter().sum::<f64>();
    let pixels = inner.clone().map(|at| {
        (ours[at] - reference[at]).abs() / max_of(neighborhood(reference, at)).max(floor)
    });
    let blocks = inner.map(|at| {
        (sum(&neighborhood(ours, at)) - sum(&neighborhood(reference, at))).abs()
            / sum(&neighborhood(reference, at)).max(9.0 * floor)
    });
    [max_of(pixels), max_of(blocks), (sum(ours) - sum(reference)).abs() / sum(reference).max(floor)]
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded_config(40) })]

    #[test]
    fn a_random_scene_matches_its_brute_force_render_everywhere(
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
    ) {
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
        let (text, time_samples, samples) = match animated_key {
            "" => (String::new(), 1, 233),
            key => (format!("animation = {{ fps = 1, duration = 1, shutter = 1, rate = {length} }}\nkeyframe = [{{ time = 1, {key} = {end} }}]"), 16, 21),
        };
        let [left, top] = [(width - WIDTH, place.0), (height - HEIGHT, place.1)].map(|(slack, fraction)| (slack as f64 * fraction) as usize);
        let window = Some(region(left, top, WIDTH, HEIGHT));

        let reference = animation(&text, &format!("{settings} render.samples={samples} render.tolerance=1e-8"));
        let fast = animation(&text, &settings);
        let options = Options { region: window, ..Options::default() };
        let ours = Movie::new(&fast, Assets::default()).frame(1, None, options).unwrap();

        // The window may hold only a sliver of the picture's light.
        let all = render_picture(&scene(&format!("{settings} render.width={WIDTH} render.height={HEIGHT}")));
        let mean = reference_motion_blur(&reference, 1, time_samples, window);
        let [pixel, block, whole] = errors(&absolute_luminance(&ours), &mean, max_of(absolute_luminance(&all)));
        // A pattern is prefiltered over a pixel's footprint, which is right only on average where it has sharp detail.
        let is_patterned = ["texture", "turbulence=0.7"].iter().any(|word| matter.contains(word));
        let limits = if is_patterned { [0.4, 0.3, 0.04] } else { [0.2, 0.15, 0.01] };
        println!("a random scene, patterned: {is_patterned}; a pixel: {pixel:.3}; nine: {block:.3}; all: {whole:.4}");
        prop_assert!( [pixel, block, whole].iter().zip(limits).all(|(error, limit)| *error < limit), "{pixel} {block} {whole} for {text} {settings}");
    }
}
