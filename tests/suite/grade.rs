//! The film stage, which turns linear light into display colors: glare, tone mapping, saturation and LUTs.
//!
//! The tone curve and the glare's shape are artistic, so they are held to properties: monotonicity, hue, and the
//! conservation of light. LUTs are compared with an affine map, which interpolation reproduces exactly, and with
//! ffmpeg.

use kerr_render::color::{Display, Linear};
use kerr_render::film::ToneMap;
use kerr_render::shade::Blackbody;

use crate::compare::{Limit, Reference};
use crate::support::*;

/// A color's hue in degrees: 0 is red, 60 yellow and −60 magenta.
fn hue(Display([red, green, blue]): Display) -> f32 {
    (3f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees()
}

#[test]
fn warm_light_runs_through_gold_to_white_and_is_never_pink() {
    let blackbodies =
        [1000.0, 2000.0, 3000.0, 4500.0, 5500.0].map(|kelvin| Blackbody::new(kelvin).color());
    for color in
        blackbodies.into_iter().chain([Linear::rgb(1.0, 0.0, 0.0), Linear::rgb(1.0, 0.3, 0.3)])
    {
        let shown = ToneMap::Filmic.apply(&Vec::from_iter(
            (-8..24).map(|half_stops| color * 2f32.powf(half_stops as f32 / 2.0)),
        ));
        // Pink is a red that is both light and pale.
        let mut pale =
            shown.iter().filter(|Display([red, _, blue])| *red > 0.85 && *blue > 0.6).peekable();
        assert!(
            pale.peek().is_some() && pale.all(|&color| (27.0..60.0).contains(&hue(color))),
            "{color:?} {shown:?}"
        );
        assert!(
            shown
                .windows(2)
                .all(|pair| (0..3).all(|channel| pair[0].0[channel] <= pair[1].0[channel]))
        );
        assert!(shown[31].0.iter().all(|&channel| channel > 0.99));
    }
}

/// The angle between two colors' hues, in degrees.
fn hue_distance(a: Display, b: Display) -> f32 {
    ((hue(a) - hue(b) + 180.0).rem_euclid(360.0) - 180.0).abs()
}

/// A color's greatest channel, and how far its least falls short of that: HSV's value and saturation.
fn value_and_saturation(Display([red, green, blue]): Display) -> (f32, f32) {
    let value = red.max(green).max(blue);
    (value, 1.0 - red.min(green).min(blue) / value)
}

/// A hue that is within this many degrees of another has the same name: the color wheel's twelve are 30° apart.
const SAME_HUE: f32 = 10.0;

/// The fraction of a disk's lit pixels that plainly show the hue of an sRGB color, and the fraction that are white.
fn hued_and_white_fractions(settings: &str, code: [u8; 3]) -> [f64; 2] {
    let view =
        "camera.r=70 camera.theta=50 camera.fov=45 disk.outer=24 sky.texture=none render.width=120";
    let picture = render_picture(&scene(&format!("{view} {settings}")));
    let wanted = Display(code.map(|code| f32::from(code) / 255.0));
    let mut lit = picture.grade.apply(picture.light.values());
    lit.retain(|&color| value_and_saturation(color).0 > 0.25);
    let saturation = |color: Display| value_and_saturation(color).1;
    let hued = lit.iter().filter(|&&color| {
        hue_distance(color, wanted) < SAME_HUE && saturation(color) > 0.6 * saturation(wanted)
    });
    let white = lit.iter().filter(|&&color| saturation(color) < 0.2);
    [hued.count(), white.count()].map(|count| count as f64 / lit.len() as f64)
}

#[test]
fn the_body_of_a_disk_has_its_ramps_hue_at_the_default_exposure() {
    let codes =
        [[255, 0, 0], [128, 0, 255], [0, 48, 255], [0, 200, 80], [255, 128, 0], [255, 80, 160]];
    for (code @ [red, green, blue], gas) in
        codes.into_iter().zip(["", "disk.thickness=0.01"].iter().cycle())
    {
        let ramp =
            format!("disk.colors=['#{red:02x}{green:02x}{blue:02x}'] render.shifts=none {gas}");
        let [hued, white] = hued_and_white_fractions(&ramp, code);
        assert_within(&format!("the part of a disk without the hue of {code:?}"), 1.0 - hued, 0.1);
        assert_within("its white part", white, 0.02);
    }
    // The control is a tone map that runs through gold.
    let control =
        "disk.colors=['#ff0000'] render.shifts=none film.tone_map=filmic film.compensation=2";
    assert!(hued_and_white_fractions(control, [255, 0, 0])[0] < 0.8);
}

#[test]
fn the_hue_preserving_tone_map_pales_to_white_with_no_change_of_hue() {
    for code in [[255, 0, 0], [128, 0, 255], [0, 48, 255], [40, 255, 90], [255, 160, 48]] {
        let wanted = Display(code.map(|code| f32::from(code) / 255.0));
        let shown = ToneMap::HuePreserving
            .apply(&Vec::from_iter((-2..10).map(|stops| Linear::from(code) * 2f32.powi(stops))));
        let turns = shown[..7].iter().map(|&color| hue_distance(color, wanted).into());
        assert_within("the turn of a hue over six stops, in degrees", max_of(turns), 5.0);
        assert!(shown[11].0.iter().all(|&channel| channel > 0.99), "{shown:?}");
    }
}

#[test]
fn gray_stays_gray_and_each_of_seven_stops_over_white_adds_about_a_code_or_more() {
    let shown = ToneMap::Filmic
        .apply(&Vec::from_iter((0..8).map(|stops| Linear::WHITE * 2f32.powi(stops))));
    assert!(
        shown
            .iter()
            .all(|Display([red, green, blue])| (red - green).abs() + (blue - green).abs() < 1e-5)
    );
    assert!(shown.windows(2).all(|pair| pair[1].0[1] - pair[0].0[1] > 0.8 / 255.0), "{shown:?}");
    let [filmic, plain] = [ToneMap::Filmic, ToneMap::None]
        .map(|tone_map| tone_map.apply(&[Linear::WHITE * 0.18])[0].0[1]);
    assert_within("middle gray", (filmic - plain).into(), 2e-3);
}

/// The luminance of a 640 × 640 picture of one small bright spot at its center.
fn spot(folder: &ScratchFolder, settings: &str) -> Vec<f64> {
    let sky = folder.write_gray_png("spot.png", 1440, 720, |x, y| {
        if (719..721).contains(&x) && (359..361).contains(&y) { 255 } else { 0 }
    });
    let view = "render.tracer=flat camera.r=1e9 camera.theta=90 camera.fov=60 render.shifts=none render.width=640 render.height=640";
    luminance(&render_light(&format!("{RAW_LIGHT} sky.texture={sky} {view} {settings}")))
}

#[test]
fn glare_grows_with_its_size_is_stretched_by_streaks_and_conserves_light() {
    let folder = ScratchFolder::new();
    let flux_without_glare: f64 = spot(&folder, "").iter().sum();
    // Checks that the light is conserved, and returns its mean distance from the center along x and along y.
    let distances = |settings: &str| {
        let light = spot(&folder, &format!("film.glare=1 {settings}"));
        assert_within(
            "light that glare makes",
            light.iter().sum::<f64>() / flux_without_glare - 1.0,
            2e-3,
        );
        let mean = |coordinate: fn(usize) -> usize| {
            light
                .iter()
                .enumerate()
                .map(|(at, light)| (coordinate(at) as f64 - 319.5).abs() * light)
                .sum::<f64>()
                / flux_without_glare
        };
        [mean(|at| at % 640), mean(|at| at / 640)]
    };
    let ([_, usual], [across, down]) = (distances(""), distances("film.glare_size=1.5"));
    assert!(
        (across / down - 1.0).abs() < 0.01 && (1.3..1.5).contains(&(down / usual)),
        "{usual} {across} {down}"
    );
    distances("film.glare_size=4 film.streaks=0.5");
    distances("film.glare_size=0.1 film.streaks=0.5");
    let [across, down] = distances("film.streaks=1");
    assert!(across > 60.0 && down < 2.0, "{across} {down}");
}

#[test]
fn a_crop_has_the_streaks_of_light_outside_it() {
    let folder = ScratchFolder::new();
    let view = "retrograde --size 600x200 --set film.streaks=0.8 --set film.glare=0.5";
    folder.run_ok(&format!("{view} -o all.exr"));
    folder.run_ok(&format!("{view} -o crop.exr --region 10,90,40x20"));
    let whole = folder.read_exr("all.exr")["G"]
        .chunks(600)
        .skip(90)
        .take(20)
        .flat_map(|row| row[10..50].to_vec())
        .collect::<Vec<_>>();
    folder.run_ok(&format!("{view} -o no-streaks.exr --region 10,90,40x20 --set film.streaks=0"));
    Reference::new(whole, 40).assert_matches(
        "a crop's streaks",
        &folder.read_exr("crop.exr")["G"],
        Limit::Unseen,
        &folder.read_exr("no-streaks.exr")["G"],
    );
}

/// The display colors that a scene's film settings give to some linear colors.
fn graded(settings: &str, light: &[Linear]) -> Vec<[f32; 3]> {
    render_picture(&scene(&format!("{RAW_LIGHT} render.width=1 {settings}")))
        .grade
        .apply(light)
        .into_iter()
        .map(|color| color.0)
        .collect()
}

#[test]
fn saturation_scales_the_distance_from_gray_and_keeps_luminance() {
    let color = Linear::rgb(0.5, 0.3, 0.2);
    for saturation in [0.0, 0.5, 2.0] {
        let gray = Linear::WHITE * color.luminance();
        let wanted = graded("", &[gray + (color - gray) * saturation])[0];
        let ours = graded(&format!("film.saturation={saturation}"), &[color])[0];
        assert_within(
            "saturation",
            max_of((0..3).map(|channel| f64::from(ours[channel] - wanted[channel]).abs())),
            1e-5,
        );
    }
}

/// The data rows of a `.cube` file that samples `color` on a grid of `size`³ points. Red varies fastest.
fn cube(size: usize, color: impl Fn([f32; 3]) -> [f32; 3]) -> String {
    let row = |index: usize| {
        let [red, green, blue] = color(
            [1, size, size * size].map(|stride| (index / stride % size) as f32 / (size - 1) as f32),
        );
        format!("{red:.6} {green:.6} {blue:.6}\n")
    };
    (0..size.pow(3)).map(row).collect()
}

/// 216 colors, spread over the RGB cube.
fn colors() -> Vec<Linear> {
    (0..216u8)
        .map(|index| Linear::from([index % 6 * 51, index / 6 % 6 * 47, index / 36 * 43 + 40]))
        .collect()
}

#[test]
fn an_affine_lut_is_reproduced_exactly_however_it_was_saved() {
    let mixed = |[red, green, blue]: [f32; 3]| {
        [0.7 * green + 0.2 * blue, 1.0 - red, 0.1 + 0.5 * blue + 0.3 * red]
    };
    let clean = format!("LUT_3D_SIZE 5\n{}", cube(5, mixed));
    let files = [
        clean.clone().into_bytes(),
        format!("\u{feff}# Made by hand\nTITLE \"1 2 3\"\n\nlut_3d_size\t5\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1.0 1.0 1.0\n\n{}\n", cube(5, mixed)).replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("LUT_3D_SIZE 5\n{}", cube(5, mixed).replace(' ', ", ")).into_bytes(),
        // DaVinci Resolve's form: a 1D shaper that doubles each channel, and then a 3D table over twice the range.
        format!("LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 1\nLUT_3D_SIZE 5\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n2 2 2\n{}", cube(5, mixed)).into_bytes(),
    ];
    let folder = ScratchFolder::new();
    for file in files {
        let ours = graded(&format!("film.lut={}", folder.write("look.cube", file)), &colors());
        let wanted = graded("", &colors()).into_iter().flat_map(mixed);
        assert_within(
            "a linear LUT",
            max_of(
                ours.as_flattened()
                    .iter()
                    .zip(wanted)
                    .map(|(ours, wanted)| f64::from(ours - wanted).abs()),
            ),
            1e-5,
        );
    }
}

#[test]
fn a_lut_that_lifts_black_leaves_a_domes_corners_dark() {
    let folder = ScratchFolder::new();
    let lut = folder.write("lift.cube", "LUT_1D_SIZE 2\n0.2 0.2 0.2\n1 1 1");
    let codes = render_picture(&scene(&format!(
        "{RAW_LIGHT} camera.projection=dome render.width=16 film.lut={lut}"
    )))
    .to_srgb(false)
    .unwrap();
    assert_eq!([codes[0], codes[3 * 8 * 17], codes[codes.len() - 1]], [0, 51, 0]);
}

#[test]
fn a_wrong_lut_is_refused_with_its_cause() {
    let folder = ScratchFolder::new();
    let rows = cube(2, |color| color);
    for (file, cause) in [
        (rows.clone(), "no LUT_3D_SIZE"),
        (format!("LUT_3D_SIZE 3\n{rows}"), "calls for 27 rows of colors, and it has 8"),
        (format!("LUT_3D_SIZE 100000\n{rows}"), "from 2 to 256"),
        (
            format!("LUT_3D_SIZE 2\n{}", rows.replace('.', ",")),
            "line 2: it must have three numbers, with a point",
        ),
        (format!("LUT_3D_SIZE 2\n{}", rows.replacen(" 0.000000", " nan", 1)), "line 2"),
        (format!("LUT_3D_SIZE 2\nDOMAIN_MAX 1 0 1\n{rows}"), "domain"),
    ] {
        folder.write("look.cube", file);
        folder.assert_refuses("lens --set film.lut=look.cube -o a.png", &["look.cube", cause]);
    }
    assert_eq!(folder.list(""), ["look.cube"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_nonlinear_lut_gives_the_picture_that_ffmpeg_makes_with_it() {
    let folder = ScratchFolder::new();
    folder.write(
        "look.cube",
        format!(
            "LUT_3D_SIZE 4\n{}",
            cube(4, |[red, green, blue]| [red * green, (green * blue).sqrt(), 1.0 - red * red])
        ),
    );
    let view = "paper-13 --size 96x54 --set film.dither=false --set film.bit_depth=16";
    folder.run_ok(&format!("{view} -o plain.png"));
    folder.run_ok(&format!("{view} -o ours.png --set film.lut=look.cube"));
    folder.run_tool("ffmpeg", "-i plain.png -vf format=rgb48le,lut3d=look.cube:interp=tetrahedral -pix_fmt rgb48be theirs.png");
    let [ours, theirs] = ["ours.png", "theirs.png"]
        .map(|name| image::open(folder.path(name)).unwrap().into_rgb32f());
    assert_within(
        "a LUT against ffmpeg's",
        max_of(ours.iter().zip(theirs.iter()).map(|(a, b)| f64::from(a - b).abs())),
        1e-4,
    );
}
