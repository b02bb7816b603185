//! The program's arguments, messages and exit statuses.
//!
//! Each test runs the built program in a scratch folder. A message is checked for the words that a user needs, such as
//! the file, the line and the fix, and not for its whole text.

use kerr_render::scene::BUILT_IN;

use crate::support::*;

#[test]
fn an_empty_scene_renders_to_its_own_name_and_never_over_a_file() {
    let folder = ScratchFolder::new();
    folder.write("empty.toml", "");
    folder.write("empty.png", "precious");
    let output = folder.run_ok("empty.toml --size 16x9");
    assert!(
        output.stdout.is_empty()
            && output.stderr.lines().count() == 1
            && output.stderr.starts_with("empty-2.png: 16 × 9")
    );
    assert_eq!(folder.read("empty.png"), b"precious");
    assert_eq!(folder.run_ok("empty.toml --size 16x9 --quiet").stderr, "");
}

#[test]
fn every_scene_in_the_project_is_built_in_and_checks_without_a_warning() {
    let folder = ScratchFolder::new();
    assert_eq!(std::fs::read_dir(repo_path("scenes")).unwrap().count(), BUILT_IN.len());
    let list = folder.run_ok("new").stdout;
    for scene in BUILT_IN {
        folder.write("mine.toml", folder.run_ok(&format!("new {}", scene.name)).stdout);
        let stderr = folder.run_ok("check mine.toml").stderr;
        assert!(stderr.lines().count() == 1 && list.contains(scene.name), "{stderr}");
    }
}

#[test]
fn a_wrong_scene_is_refused_with_its_file_line_and_key() {
    let folder = ScratchFolder::new();
    for (text, words) in [
        ("[black_hole]\nspin = nan", &["bad.toml:2", "black_hole.spin"][..]),
        ("[black_hole]\nspin = 1.5", &["bad.toml:2", "from -1 to 1"]),
        ("[black_hole]\n\nspin = 1", &["bad.toml:3", "0.999999"]),
        ("[black_hole]\nspinn = 0.5", &["bad.toml:2", "did you mean `spin`"]),
        ("[camrea]\nr = 5", &["bad.toml:1", "did you mean `camera`"]),
        ("[camera]\nspin = 0.5", &["black_hole.spin"]),
        ("[camera]\nmotion = \"orbt\"", &["did you mean \"orbit\""]),
        ("[sky]\ntexture = \"milkyweg\"", &["bad.toml:2", "did you mean \"milky-way\""]),
        ("[black_hole]\nspin = 0,6", &["bad.toml:2", "spin = 0.6"]),
        ("[sky]\ntexture = \"C:\\Users\\sky.png\"", &["\"C:/Users/sky.png\""]),
        ("[sky]\ntexture = \"my\\textures\\new.png\"", &["\"my/textures/new.png\""]),
        ("[camera]\nr = 1.5", &["bad.toml:2", "horizon", "free-fall"]),
        (
            "black_hole.spin = 0.9\n[camera]\nr = 1.8\nmotion = \"static\"",
            &["bad.toml:4", "ergosphere", "fido"],
        ),
        ("[camera]\nr = 2.5\ntheta = 90\nmotion = \"orbit\"", &["speed of light", "r = 3.00"]),
        ("[disk]\ninner = 1.9", &["bad.toml:2", "outside the horizon"]),
        ("[render]\nwidth = 60000\nheight = 60000", &["limit"]),
        ("[render]\nsamples = 100000", &["4096"]),
        ("[stars]\nfaint = 1e12", &["2e9"]),
    ] {
        folder.write("bad.toml", text);
        folder.assert_refuses("bad.toml -o out.png", words);
    }
    folder.write("bad.toml", format!("a = {}", "[".repeat(100_000)));
    folder.assert_refuses("bad.toml", &["bad.toml"]);
    folder.write("bad.toml", "#\n".repeat(9 << 20));
    folder.assert_refuses("bad.toml", &["limit"]);
    folder.assert_refuses("gargantua --set camera.thet=3", &["did you mean `theta`"]);
    folder.assert_refuses("gargantuan", &["`gargantua`"]);
    assert_eq!(folder.list("."), ["bad.toml"]);
}

#[test]
fn a_key_that_people_expect_gets_advice_and_not_a_namesake_from_another_table() {
    let folder = ScratchFolder::new();
    for (key, advice) in [
        ("disk.tilt", "`camera.theta` is the inclination"),
        ("disk.radius", "`inner` and `outer`"),
        ("disk.color", "did you mean `colors`?"),
        ("camera.distance", "is `r`"),
        ("jet.temperature", "the keys here are"),
        ("spin", "did you mean `black_hole.spin`?"),
    ] {
        folder.assert_refuses(&format!("gargantua --set {key}=1"), &[advice]);
    }
}

#[test]
fn a_stray_word_is_not_taken_for_a_subcommand() {
    let folder = ScratchFolder::new();
    for (arguments, words) in [
        ("gargantua --layers depth -o a.exr", ["\"depth\" is unknown", "sky-matte"]),
        ("--layers depth gargantua -o a.exr", ["\"depth\" is unknown", "sky-matte"]),
        ("lens --layers depth -o a.exr", ["\"depth\" is unknown", "sky-matte"]),
        ("gargantua --layers disk sky -o a.exr", ["'sky'", "commas"]),
        ("gargantua out.png", ["'out.png'", "after -o"]),
    ] {
        folder.assert_refuses(arguments, &words);
    }
}

#[test]
fn an_image_given_as_the_scene_is_refused_as_not_text() {
    let folder = ScratchFolder::new();
    folder.write_gray_png("a.png", 4, 4, |_, _| 9);
    folder.assert_refuses("a.png", &["a.png is not text", "-o"]);
}

#[test]
fn a_key_that_only_a_set_flag_makes_ineffective_gets_no_warning() {
    let folder = ScratchFolder::new();
    folder.write("a.toml", "disk.temperature = 3000");
    assert!(
        !folder.run_ok("check a.toml --set disk.texture=swatches").stderr.contains("no effect")
    );
    folder.write("a.toml", "disk = { temperature = 3000, texture = 'swatches' }");
    assert!(folder.run_ok("check a.toml --set camera.r=50").stderr.contains("no effect"));
}

#[test]
fn a_key_that_has_no_effect_gets_a_warning() {
    let stderr = ScratchFolder::new()
        .run_ok("check paper-13 --set disk.temperature=3000 --set camera.field=9")
        .stderr;
    assert!(
        stderr.contains("`disk.temperature` has no effect")
            && stderr.contains("`camera.field` has no effect"),
        "{stderr}"
    );
}

#[test]
fn invisible_matter_does_not_make_other_keys_ineffective() {
    for job in [
        "m87 --set render.subring=1 --set disk.visible=false --set jet.visible=false",
        "star-field --set sky.texture=nebula --set disk.accretion_rate=0.1 --set disk.visible=false",
    ] {
        let stderr = ScratchFolder::new().run_ok(&format!("check {job}")).stderr;
        assert!(
            !stderr.contains("`render.subring`") && !stderr.contains("`sky.texture`"),
            "{stderr}"
        );
    }
}

#[test]
fn control_characters_in_a_scene_do_not_reach_the_terminal() {
    let folder = ScratchFolder::new();
    folder.write("bad.toml", "\"\\u001b]0;title\\u0007\" = 1 # \u{9b}2J");
    let stderr = folder.run("bad.toml").stderr;
    assert!(
        stderr.contains("unknown key") && !stderr.contains(|c: char| c.is_control() && c != '\n'),
        "{stderr:?}"
    );
}

#[test]
fn a_bad_output_path_is_refused_before_rendering() {
    // This picture would take hours.
    let folder = ScratchFolder::new();
    let huge = "gargantua --size 8000x8000 --set render.samples=4096";
    std::fs::create_dir(folder.path("folder.png")).unwrap();
    folder.assert_refuses(&format!("{huge} -o missing/out.png"), &["no folder missing"]);
    folder.assert_refuses(&format!("{huge} -o out.bmp"), &[".png"]);
    folder.assert_refuses(&format!("{huge} -o folder.png"), &["folder"]);
    folder.assert_refuses(&format!("{huge} -o out.png --layers"), &[".exr"]);
    folder.assert_refuses(&format!("{huge} -o out.fits"), &["[plasma]"]);
}

#[test]
fn the_schema_completions_manual_and_help_are_printed() {
    let folder = ScratchFolder::new();
    let schema: serde_json::Value = serde_json::from_str(&folder.run_ok("schema").stdout).unwrap();
    assert_eq!(schema["properties"]["black_hole"]["properties"]["spin"]["maximum"], 1);
    assert!(folder.run_ok("completions bash").stdout.contains("--resume"));
    assert!(folder.run_ok("man").stdout.contains(".TH kerr-render"));
    let help = folder.run_ok("--help").stdout;
    assert!(help.contains("Examples:") && help.lines().count() < 60);

    // A new scene's first line points an editor to a schema file, which must exist.
    let scene = folder.run_ok("new gargantua").stdout;
    let address = scene.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&folder.read(address)).unwrap(), schema);
}
