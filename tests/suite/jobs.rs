//! Batch jobs as studios and clusters run them: file name patterns, frame rates, crops, memory limits, resuming, Slurm
//! arrays, credits and messages.
//!
//! Most tests run the built program. Expected values come from the manual, and from the standards that a test names.

use kerr_render::render::{Options, Renderer};
use kerr_render::shade::Assets;

use crate::support::*;

/// Arguments for a film of 12 tiny frames.
const FILM: &str = "--size 16x8 --set sky.texture=none --set animation.duration=0.5";

#[test]
fn a_hash_in_a_name_is_one_file_and_a_printf_pattern_is_frames() {
    let folder = ScratchFolder::new();
    folder.write("C# demo.toml", "");
    folder.write("take #.toml", "");
    let run = |arguments: &[&str]| {
        assert_eq!(run_command(folder.command(PROGRAM, FILM).args(arguments)).status, Some(0))
    };
    run(&["C# demo.toml"]);
    run(&["take #.toml"]);
    for name in ["poster #final.png", "poster #2.png", "in C#.png", "100%done.png"] {
        run(&["C# demo.toml", "-o", name]);
        assert!(folder.path(name).exists());
    }
    assert!(
        folder.list(".").len() == 8
            && folder.path("C# demo.png").exists()
            && folder.path("take #.png").exists()
    );
    for (pattern, last) in [
        ("a/name.%04d.exr", "a/name.0012.exr"),
        ("b/%d.png", "b/12.png"),
        ("d/cam_A#.png", "d/cam_A12.png"),
        ("c/#1 take_#.png", "c/#1 take_12.png"),
    ] {
        run(&["C# demo.toml", "-o", pattern]);
        assert!(folder.list(&pattern[..1]).len() == 12 && folder.path(last).exists());
    }
}

#[test]
fn the_ntsc_rates_are_exact_however_they_are_written() {
    for (written, frames) in
        [("23.976", 24e3), ("23.98", 24e3), ("24000/1001", 24e3), ("29.97", 30e3), ("59.94", 60e3)]
    {
        assert_eq!(animation("", &format!("animation.fps={written}")).fps(), frames / 1001.0);
    }
    assert_eq!(animation("animation.fps = '25/2'", "").fps(), 12.5);
    let folder = ScratchFolder::new();
    folder.write("a.toml", "[animation]\nfps = 24000/1001");
    folder.assert_refuses("check a.toml", &["fps = \"24000/1001\""]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_has_its_ntsc_rate_and_its_credits() {
    let folder = ScratchFolder::new();
    folder.run_ok("orbit --size 32x18 --frames 1-4 --set animation.fps=23.976 -o a.mp4");
    let found = folder.run_tool("ffprobe", "-v error -show_streams -show_format a.mp4").stdout;
    assert!(found.contains("r_frame_rate=24000/1001") && found.contains("NASA/Goddard"), "{found}");
    folder.run_ok("orbit --size 32x18 --frames 1-4 --set animation.fps=119.88 -o a.mp4");
    assert!(
        folder
            .run_tool("ffprobe", "-v error -show_streams a.mp4")
            .stdout
            .contains("r_frame_rate=120000/1001")
    );
}

#[test]
fn a_video_past_h264s_highest_level_is_refused_and_another_codec_is_suggested() {
    let folder = ScratchFolder::new();
    for job in ["dome --size 8192x8192", "orbit --size 7680x4320 --set animation.fps=240"] {
        let output = run_command(
            folder
                .command(PROGRAM, &format!("{job} --frames 1 -o a.mp4 --set output.mp4=h264"))
                .env("PATH", ""),
        );
        assert!(output.status == Some(2) && output.stderr.contains("ProRes"), "{}", output.stderr);
    }
}

#[test]
fn a_jpegs_profile_is_d50_and_aligned() {
    let folder = ScratchFolder::new();
    folder.run_ok("terminal --size 8x8 -o a.jpg");
    let mut decoder =
        image::ImageReader::open(folder.path("a.jpg")).unwrap().into_decoder().unwrap();
    let profile = image::ImageDecoder::icc_profile(&mut decoder).unwrap().unwrap();
    let number = |at: usize| u32::from_be_bytes(profile[at..at + 4].try_into().unwrap()) as usize;
    // The illuminant in the header is D50, and every tag starts on a multiple of 4 bytes: ICC.1:2022, sections 7.2.16
    // and 7.3.4.
    assert_eq!([number(68), number(72), number(76)], [0xf6d6, 0x10000, 0xd32d]);
    assert!(
        profile.len().is_multiple_of(4)
            && (0..number(128)).all(|tag| number(136 + 12 * tag).is_multiple_of(4))
    );
}

#[test]
#[ignore = "needs ImageMagick"]
fn imagemagick_takes_a_jpeg_without_a_warning() {
    let folder = ScratchFolder::new();
    folder.run_ok("gargantua --size 16x9 -o a.jpg");
    assert_eq!(folder.run_tool("convert", "-regard-warnings a.jpg a.png").stderr, "");
}

#[test]
fn an_st_map_has_the_alpha_that_blender_looks_for_in_its_third_channel() {
    let folder = ScratchFolder::new();
    folder.run_ok("star-field --size 32x18 --st-map -o a.exr");
    let map = folder.read_exr("a.exr");
    assert!(map["B"] == map["A"] && map["A"].contains(&0.0) && map["A"].contains(&1.0));
}

#[test]
#[cfg(target_os = "linux")]
fn a_small_crop_of_a_huge_picture_needs_little_memory_and_few_rays() {
    let folder = ScratchFolder::new();
    for job in [
        "gargantua",
        "gargantua --set camera.projection=equirectangular --set camera.fov=360",
        "m87",
    ] {
        let arguments =
            format!("{job} --size 16384x8192 --region 9000,4000,64x64 --threads 2 -o a.exr");
        let output = crate::files::run_with_limits(&folder, "ulimit -v 524288", &arguments);
        assert_eq!(output.status, Some(0), "{}", output.stderr);
    }
    let scene = scene("disk.outer=20 sky.texture=none render.width=16384 render.height=8192");

    let options = Options { region: Some(region(9000, 4000, 64, 64)), ..Options::default() };
    let rays = Renderer::new(&scene, &Assets::default()).with(options).render().unwrap().rays;
    assert!(rays < 200_000, "{rays}");
}

#[test]
#[cfg(target_os = "linux")]
fn under_any_memory_cap_a_job_ends_with_its_file_or_a_message() {
    let folder = ScratchFolder::new();
    let statuses = (56..200).step_by(8).map(|mebibytes| {
        let limit = format!("ulimit -v {}", mebibytes << 10);
        let ProcessOutput { status, stderr, .. } = crate::files::run_with_limits(
            &folder,
            &limit,
            "gargantua --layers --size 200x100 --threads 2 -o a.exr",
        );
        assert!(
            status == Some(0) || status == Some(1) && stderr.contains("memory"),
            "{mebibytes} MiB: {stderr}"
        );
        status
    });
    let statuses: Vec<_> = statuses.collect();
    assert!(statuses.contains(&Some(0)) && statuses.contains(&Some(1)));
}

#[test]
fn resume_compares_what_a_scene_means_and_names_the_frames_past_its_end() {
    let folder = ScratchFolder::new();
    let keyframes =
        ["[[keyframe]]\ntime = 0.2\ncamera.phi = 9\n", "[[keyframe]]\ncamera.r = 50\ntime = 0.5\n"];
    folder.write(
        "a.toml",
        format!("[black_hole]\nspin = 0.5\n[disk]\nouter = 15\nseed = 2\n{}", keyframes.concat()),
    );
    folder.write(
        "b.toml",
        format!(
            "{}{}[disk]\nSeed = 2.0\nouter = 15\nopacity = 1\n[black_hole]\nspin = 0.5",
            keyframes[1], keyframes[0]
        ),
    );
    for extension in ["png", "exr", "jpg"] {
        let job = format!("{FILM} --resume -o {extension}/f.##.{extension}");
        folder.run_ok(&format!("a.toml {job}"));
        assert!(
            folder
                .run_ok(&format!("b.toml {job}"))
                .stderr
                .contains("0 frames rendered and 12 already finished")
        );
        let shorter = folder.run_ok(&format!("b.toml {job} --set animation.duration=0.25")).stderr;
        assert!(
            [format!("f.07.{extension}"), format!("f.12.{extension}"), "6 files".into()]
                .iter()
                .all(|word| shorter.contains(word)),
            "{shorter}"
        );
    }
}

/// The default of `disk.inner` is the ISCO, which moves as the spin is animated. Setting it to its first value, 6,
/// therefore makes another film.
#[test]
fn resume_distinguishes_an_animated_default_from_a_constant() {
    let folder = ScratchFolder::new();
    folder.write("a.toml", "[disk]\n[[keyframe]]\ntime = 0.5\nblack_hole.spin = 0.9");
    let job = format!("a.toml {FILM} --set animation.shutter=0 --resume -o f.##.png");
    folder.run_ok(&job);
    assert!(!folder.run_ok(&format!("{job} --set disk.inner=6")).stderr.contains("12 already"));
}

/// Runs the example Slurm script as one task of an array. `numbers` are the task's id, and the array's minimum,
/// maximum, step and count.
#[cfg(unix)]
fn run_slurm_task(folder: &ScratchFolder, output: &str, numbers: [u32; 5]) -> ProcessOutput {
    let programs = std::path::Path::new(PROGRAM).parent().unwrap().display();
    let names =
        ["ID", "MIN", "MAX", "STEP", "COUNT"].map(|name| format!("SLURM_ARRAY_TASK_{name}"));
    let mut script = folder.command("bash", "");
    script
        .arg(repo_path("examples/slurm-frames.sh"))
        .args(["fly-by", output])
        .args(FILM.split(' '));
    script.envs(names.into_iter().zip(numbers.map(|number| number.to_string())));
    run_command(script.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap())))
}

#[test]
#[cfg(unix)]
fn a_slurm_task_always_has_the_same_frames() {
    for (extension, first) in [("png", 0), ("jpg", 1), ("ppm", 1)] {
        let folder = ScratchFolder::new();
        let output = format!("f/a.##.{extension}");
        let frames = || folder.list("f").iter().filter(|name| name.starts_with("a.")).count();
        assert_eq!(run_slurm_task(&folder, &output, [4, 4, 8, 1, 2]).status, Some(2));
        for id in (first..first + 10).filter(|id| ![4, 8].contains(id)) {
            assert_eq!(
                run_slurm_task(&folder, &output, [id, first, first + 9, 1, 10]).status,
                Some(0)
            );
        }
        assert_eq!(frames(), 10);
        for id in [4, 8] {
            assert!(
                run_slurm_task(&folder, &output, [id, 4, 8, 4, 2]).stderr.contains(", 1 frame,")
            );
        }
        assert_eq!(frames(), 12);
    }
}

#[test]
fn the_program_and_its_pictures_give_the_datas_credits() {
    let folder = ScratchFolder::new();
    for page in ["--help", "man"] {
        let text = folder.run_ok(page).stdout.replace('\\', "");
        assert!(
            ["NASA/Goddard", "Bright Star", "creativecommons.org/licenses/by-sa/4.0"]
                .iter()
                .all(|word| text.contains(word)),
            "{text}"
        );
    }
    for name in ["a.png", "a.jpg", "a.exr", "a.gif"] {
        let credited = |sky: &str| {
            folder.run_ok(&format!(
                "gargantua --size 16x8 --frames 1 --set sky.texture={sky} -o {name}"
            ));
            ["NASA/Goddard", "Hoffleit"].map(|word| contains_text(&folder.read(name), word))
        };
        assert_eq!([credited("milky-way"), credited("grid")], [[true; 2], [false; 2]], "{name}");
    }
}

#[test]
fn the_game_engine_shaders_support_stereo_and_a_rotated_sky() {
    let folder = ScratchFolder::new();
    folder.run_ok("lens -o shaders");
    let has = |name: &str, words: &[&str]| {
        words.iter().all(|word| contains_text(&folder.read(&format!("shaders/{name}")), word))
    };
    // These are the macros in Unity's manual, "Single-pass instanced rendering and custom shaders".
    assert!(has(
        "BlackHoleLens.shader",
        &[
            "UNITY_VERTEX_INPUT_INSTANCE_ID",
            "UNITY_VERTEX_OUTPUT_STEREO",
            "UNITY_SETUP_INSTANCE_ID",
            "UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO",
            "UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX",
            "radians(_Rotation)",
        ]
    ));
    assert!(
        has("black_hole_lens.gdshader", &["radians(sky_rotation)"])
            && has("README.md", &["Godot 4.2"])
    );
}

#[test]
fn windows_terminal_gets_true_color_and_its_sixel_cells_and_a_dumb_one_plain_text() {
    let folder = ScratchFolder::new();
    let printed = |name: &str, value: &str, options: &str| {
        run_command(
            folder.command(PROGRAM, &format!("terminal --size 20x6 {options}")).env(name, value),
        )
        .stdout
    };
    assert!(printed("WT_SESSION", "1", "").contains("8;2;"));
    assert!(printed("WT_SESSION", "1", "--preview-mode sixel").contains("\"1;1;200;120"));
    let plain = printed("TERM", "dumb", "");
    assert!(plain.lines().count() == 6 && !plain.contains('\x1b'));
}

#[test]
fn a_new_scene_in_another_folder_finds_its_schema() {
    let folder = ScratchFolder::new();
    folder.write("sub/a.toml", "");
    let file = std::fs::File::create(folder.path("sub/a.toml")).unwrap();
    assert!(folder.command(PROGRAM, "new gargantua").stdout(file).status().unwrap().success());
    let text = String::from_utf8(folder.read("sub/a.toml")).unwrap();
    let address = text.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    assert!(folder.path("sub").join(address.trim_start_matches("file:///")).is_file(), "{address}");
}

/// `lens` is also the name of a subcommand.
#[test]
fn the_scene_named_lens_renders_by_its_name() {
    let folder = ScratchFolder::new();
    folder.run_ok("lens --size 16x9");
    folder.run_ok("lens -o other.png --size 16x9");
    assert!(folder.read("lens.png") == folder.read("other.png"));
    assert!(folder.run_ok("lens --help").stdout.contains("shaders"));
}

#[test]
fn check_points_at_the_keyframe_that_is_impossible() {
    let folder = ScratchFolder::new();
    let moves = |key: &str, values: [f64; 4]| {
        (1..)
            .zip(values)
            .map(|(time, value)| format!("[[keyframe]]\ntime = {time}\n{key} = {value}\n"))
            .collect::<String>()
    };
    folder.write("in.toml", moves("camera.r", [30.0, 20.0, 1.0, 20.0]));
    folder.assert_refuses("check in.toml", &["in.toml:9", "horizon"]);
    // A lower spin has a larger horizon, which then encloses the camera.
    folder.write(
        "spin.toml",
        format!(
            "black_hole.spin = 0.99\ncamera.r = 1.7\n{}",
            moves("black_hole.spin", [0.95, 0.9, 0.1, 0.9])
        ),
    );
    folder.assert_refuses("check spin.toml", &["spin.toml:11", "horizon"]);
}

#[test]
fn a_dome_with_a_narrow_field_of_view_gets_a_warning_with_the_fix() {
    let folder = ScratchFolder::new();
    let stderr_with = |fix: &str| {
        folder.run_ok(&format!("check gargantua --set camera.projection=dome {fix}")).stderr
    };
    let stderr = stderr_with("--set camera.fov=44");
    assert!(stderr.contains("warning") && stderr.contains("--set camera.fov=180"));
    assert!(!stderr_with("--set camera.fov=180").contains("warning"));
}
