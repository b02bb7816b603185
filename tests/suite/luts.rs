//! Reading `.cube` files: Resolve's video range, and the causes for which a file is refused.
//!
//! Resolve's specification has the video range run from 64 to 940, on a scale of 1023.

use kerr_render::color::Linear;

use crate::support::*;

const IDENTITY: &str = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";

#[test]
fn a_video_range_lut_is_given_video_levels_and_its_output_is_expanded() {
    let folder = ScratchFolder::new();
    let colors = [[0; 3], [255; 3], [200, 120, 60], [10, 250, 128]].map(Linear::from);
    let graded = |settings: &str| {
        let grade = render_picture(&scene(&format!("{RAW_LIGHT} render.width=1 {settings}"))).grade;
        Vec::from_iter(grade.apply(&colors).into_iter().flat_map(|color| color.0).map(f64::from))
    };
    let to_video = |level: f64| (64.0 + 876.0 * level) / 1023.0;
    let to_full = |level: f64| (1023.0 * level - 64.0) / 876.0;
    // Each table is given with the gain that it applies.
    for (sizes, rows, gain) in [
        ("LUT_3D_SIZE 2", IDENTITY.into(), 1.0),
        ("LUT_1D_SIZE 2", "0 0 0\n0.5 0.5 0.5".into(), 0.5),
        (
            "LUT_1D_SIZE 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 4",
            format!("0 0 0\n3 3 3\n{IDENTITY}"),
            0.75,
        ),
    ] {
        for (input, output) in [(true, true), (true, false), (false, true)] {
            let flags = [(input, "LUT_IN_VIDEO_RANGE\n"), (output, "LUT_OUT_VIDEO_RANGE\n")];
            let flags = String::from_iter(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
            let lut = folder.write("a.cube", format!("{sizes}\n{flags}{rows}"));
            let errors = graded(&format!("film.lut={lut}")).into_iter().zip(graded("")).map(
                |(ours, level)| {
                    let level = gain * if input { to_video(level) } else { level };
                    (ours - if output { to_full(level) } else { level }.clamp(0.0, 1.0)).abs()
                },
            );
            assert_within("a video-range LUT", max_of(errors), 1e-5);
        }
    }
}

#[test]
fn a_file_that_is_no_sound_lut_is_refused_for_its_true_cause() {
    let folder = ScratchFolder::new();
    for (text, cause) in [
        // A Lustre .3dl file begins with its mesh.
        ("0 256 512 768 1023\n0 0 0\n".into(), "export the LUT as a .cube"),
        ("<?xml version='1.0'?>\n<ProcessList>".into(), "XML"),
        (format!("LUT_3D_SIZE 2\n{}", IDENTITY.replace("0 1 0", "O 1 0")), "line 4"),
        (format!("LUT_3D_SIZE 2\nDOMAIN_MAXIMUM 2 2 2\n{IDENTITY}"), "line 2: DOMAIN_MAXIMUM"),
        (format!("LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE 0\n{IDENTITY}"), "takes no value"),
    ] {
        folder.write("a.cube", text);
        folder.assert_refuses("check lens --set film.lut=a.cube", &["a.cube", cause]);
    }
}
