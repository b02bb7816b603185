//! Random scenes against slow renders of themselves: many rays, a tight tolerance and many sharp moments.

use kerr_render::render::{Movie, Options};
use kerr_render::shade::Assets;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

const WIDTH: usize = 36;
const HEIGHT: usize = 24;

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

/// The worst error of a pixel, and of the sum over three by three, each over the light around it. Last is
/// the error of the whole.
fn errors(ours: &[f64], slow: &[f64], brightest: f64) -> [f64; 3] {
    // Light that is this far under the brightest is judged as if it were that bright.
    let floor = 0.05 * max_of(slow.iter().copied()).max(brightest).max(1e-3);
    let inner = (1..HEIGHT - 1).flat_map(|row| (1..WIDTH - 1).map(move |col| row * WIDTH + col));
    let around = |light: &[f64], at: usize| {
        std::array::from_fn::<_, 9, _>(|near| light[at + near / 3 * WIDTH + near % 3 - WIDTH - 1])
    };
    let sum = |values: &[f64]| values.iter().sum::<f64>();
    let pixels =
        inner.clone().map(|at| (ours[at] - slow[at]).abs() / max_of(around(slow, at)).max(floor));
    let blocks = inner.map(|at| {
        (sum(&around(ours, at)) - sum(&around(slow, at))).abs()
            / sum(&around(slow, at)).max(9.0 * floor)
    });
    [max_of(pixels), max_of(blocks), (sum(ours) - sum(slow)).abs() / sum(slow).max(floor)]
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded_config(40) })]

    #[test]
    fn a_random_scene_matches_its_slow_render_everywhere(
        a in -0.99..0.99f64,
        r in prop_oneof![8.0..30.0f64, 30.0..300.0f64],
        theta in prop_oneof![5.0..175.0f64, 85.0..95.0, Just(90.0)],
        motion in select(&["fido", "orbit", "free-fall"][..]),
        projection in select(&["perspective", "perspective", "equirectangular", "fisheye", "distant"][..]),
        // The window is a part of a picture this many times its size, which is this many M wide.
        zoom in select(&[1, 3, 12usize][..]),
        field in 20.0..70.0f64,
        place in (0.3..0.7, 0.3..0.7f64),
        roll in 0.0..360.0f64,
        matter in matter(),
        shifts in select(&["all", "none"][..]),
        moving in select(&["", "", "", "camera.yaw", "camera.theta", "camera.r", "camera.phi"][..]),
        pixels in 1.0..8.0f64,
    ) {
        // A crop of a plasma is scaled by the whole picture, which is too slow with so many rays.
        let zoom = if matter.starts_with("plasma") { 1 } else { zoom };
        let (width, height) = (WIDTH * zoom, HEIGHT * zoom);
        let fov = f64::to_degrees(field / r).min(150.0);
        let camera = format!("camera.r={r} camera.theta={theta} camera.motion={motion} camera.projection={projection} camera.fov={fov} camera.field={field} camera.roll={roll}");
        let settings = format!("{RAW_LIGHT} black_hole.spin={a} {camera} {matter} render.shifts={shifts} render.width={width} render.height={height}");
        // While the shutter is open, things move by about this many pixels.
        let length = pixels * field / width as f64;
        let end = match moving {
            "camera.yaw" => pixels * fov / width as f64,
            "camera.theta" => theta - (length / 20.0).to_degrees().copysign(theta - 45.0),
            "camera.r" => r * (1.0 + length / field),
            _ => (length / 20.0).to_degrees(),
        };
        let (text, moments, samples) = match moving {
            "" => (String::new(), 1, 233),
            key => (format!("animation = {{ fps = 1, duration = 1, shutter = 1, rate = {length} }}\nkeyframe = [{{ time = 1, {key} = {end} }}]"), 16, 21),
        };
        let [left, top] = [(width - WIDTH, place.0), (height - HEIGHT, place.1)].map(|(room, part)| (room as f64 * part) as usize);
        let window = Some(region(left, top, WIDTH, HEIGHT));

        let slow = animation(&text, &format!("{settings} render.samples={samples} render.tolerance=1e-8"));
        let fast = animation(&text, &settings);
        let options = Options { region: window, ..Options::default() };
        let ours = Movie::new(&fast, Assets::default()).frame(1, None, options).unwrap();

        // The window may hold only a sliver of the picture's light.
        let all = render_picture(&scene(&format!("{settings} render.width={WIDTH} render.height={HEIGHT}")));
        let mean = reference_motion_blur(&slow, 1, moments, window);
        let [pixel, block, whole] = errors(&absolute_luminance(&ours), &mean, max_of(absolute_luminance(&all)));
        // A pattern is filtered over a footprint, which is right only on average where it has sharp detail.
        let is_patterned = ["texture", "turbulence=0.7"].iter().any(|word| matter.contains(word));
        let limits = if is_patterned { [0.4, 0.3, 0.04] } else { [0.2, 0.15, 0.01] };
        println!("a random scene, patterned: {is_patterned}; a pixel: {pixel:.3}; nine: {block:.3}; all: {whole:.4}");
        prop_assert!( [pixel, block, whole].iter().zip(limits).all(|(error, limit)| *error < limit), "{pixel} {block} {whole} for {text} {settings}");
    }
}
