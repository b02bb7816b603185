//! Output files of stills: their formats, their metadata, and what a failure leaves behind.
//!
//! Files are read back by third-party decoders, and compared with each other, with the sRGB transfer function, or with
//! a picture that the test computes.

use crate::compare::{Limit, Reference};
use crate::support::*;

/// Arguments for a picture that is quick to render.
const SMALL: &str = "gargantua --size 96x54";

/// The sRGB transfer function of IEC 61966-2-1, from linear light to a code from 0 to 1.
pub fn srgb_encoded(light: f64) -> f64 {
    if light < 0.0031308 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

#[test]
fn every_format_holds_the_same_picture_and_declares_its_color_space() {
    let folder = ScratchFolder::new();
    for name in ["a.ppm", "a.PNG", "a.jpg", "a.exr", "deep.png --set film.bit_depth=16"] {
        folder
            .run_ok(&format!("{SMALL} --set film.tone_map=none --set film.saturation=1 -o {name}"));
    }
    let open = |name: &str| image::open(folder.path(name)).unwrap();
    let codes = |name: &str| {
        open(name).to_rgb32f().into_raw().into_iter().map(f64::from).collect::<Vec<_>>()
    };
    assert!(
        folder.read("a.ppm").starts_with(b"P6\n96 54\n255\n")
            && open("deep.png").color() == image::ColorType::Rgb16
    );
    assert_eq!(codes("a.ppm"), codes("a.PNG"));
    let light = Vec::from_iter(codes("a.exr").iter().map(|light| light.clamp(0.0, 1.0)));
    let encoded = Vec::from_iter(light.iter().copied().map(srgb_encoded));
    // A lossless file is off by its rounding and its dither, which are under a code and a half together.
    for (name, white) in [("deep.png", 65535.0), ("a.PNG", 255.0)] {
        let errors =
            codes(name).into_iter().zip(&encoded).map(|(code, wanted)| (code - wanted).abs());
        assert_within(&format!("{name}, in codes"), max_of(errors) * white, 1.5);
    }
    // The control is a file whose light was never encoded.
    let errors = codes("a.jpg").into_iter().zip(&encoded).map(|(code, wanted)| code - wanted);
    assert_within("a JPEG, in RMS codes", 255.0 * rms(errors), 5.0);
    Reference::new(encoded, 3 * 96).assert_matches(
        "a JPEG",
        &codes("a.jpg"),
        Limit::SameLook,
        &light,
    );
    assert!(
        contains_text(&folder.read("a.PNG"), "sRGB")
            && contains_text(&folder.read("a.jpg"), "ICC_PROFILE")
            && contains_text(&folder.read("a.exr"), "chromaticities")
    );
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let folder = ScratchFolder::new();
    for (scene, extension) in
        [("gargantua", "exr --layers"), ("gargantua", "jpg"), ("thick-disk", "png")]
    {
        let bytes = [1, 2, 5].map(|threads| {
            folder.run_ok(&format!("{scene} --size 130x70 --threads {threads} -o a.{extension}"));
            folder.read(&format!("a.{}", &extension[..3]))
        });
        assert!(bytes[0] == bytes[1] && bytes[0] == bytes[2], "{extension}");
    }
}

#[test]
fn a_picture_embeds_the_scene_that_made_it_without_the_paths_of_its_files() {
    let folder = ScratchFolder::new();
    let sky = folder.write_gray_png("private-sky.png", 4, 2, |x, _| 60 * x as u8);
    for name in ["a.png", "a.exr"] {
        folder.run_ok(&format!("{SMALL} --set sky.texture={sky} -o {name}"));
        assert!(
            contains_text(&folder.read(name), "\"private-sky.png\"")
                && !contains_text(&folder.read(name), folder.path("").to_str().unwrap())
        );
    }
    let png = png::Decoder::new(std::io::Cursor::new(folder.read("a.png"))).read_info().unwrap();
    folder.write("again.toml", png.info().utf8_text[0].get_text().unwrap());
    folder.run_ok("again.toml -o again.png");
    assert!(folder.read("again.png") == folder.read("a.png"));
}

#[test]
fn a_360_picture_has_its_gpano_metadata() {
    let folder = ScratchFolder::new();
    for name in ["a.jpg", "a.png"] {
        folder.run_ok(&format!("star-field --set camera.projection=equirectangular --set camera.fov=360 --size 64x32 -o {name}"));
        let mut decoder =
            image::ImageReader::open(folder.path(name)).unwrap().into_decoder().unwrap();
        let xmp = image::ImageDecoder::xmp_metadata(&mut decoder).unwrap().unwrap();
        assert!(
            contains_text(&xmp, "GPano:ProjectionType=\"equirectangular\"")
                && contains_text(&xmp, "FullPanoWidthPixels=\"64\"")
        );
    }
}

#[test]
fn the_passes_add_up_to_the_picture() {
    let folder = ScratchFolder::new();
    folder.run_ok(&format!("{SMALL} --set film.glare=0 --layers -o a.exr"));
    let file = folder.read_exr("a.exr");
    let passes = ["disk_pass.G", "sky_pass.G", "star_pass.G"].map(|name| &file[name]);
    let sum = |passes: &[&Vec<f64>]| {
        Vec::from_iter((0..96 * 54).map(|i| passes.iter().map(|pass| pass[i]).sum::<f64>()))
    };
    for left_out in 0..3 {
        let others = [1, 2].map(|step| passes[(left_out + step) % 3]);
        Reference::new(file["G"].clone(), 96).assert_matches(
            "the passes' sum",
            &sum(&passes),
            Limit::Rounding,
            &sum(&others),
        );
    }
    let matte = &file["sky_matte.A"];
    assert!(
        matte[0] == 1.0
            && matte[23 * 96 + 49] == 0.0
            && matte.iter().any(|part| (0.2..0.8).contains(part))
    );
}

#[test]
fn the_st_map_applied_to_the_panorama_is_the_render() {
    let folder = ScratchFolder::new();
    let color = |s: f64, t: f64| {
        0.5 + 0.4 * (std::f64::consts::TAU * s + 1.0).sin() * (std::f64::consts::PI * t).sin() * t
    };
    let sky = image::Rgb32FImage::from_fn(512, 256, |x, y| {
        [color((f64::from(x) + 0.5) / 512.0, 1.0 - (f64::from(y) + 0.5) / 256.0) as f32; 3].into()
    });
    sky.save(folder.path("sky.exr")).unwrap();
    let view = "star-field --size 192x108 --set sky.texture=sky.exr --set camera.phi=40 --set film.exposure=0 --set film.compensation=0 --set film.glare=0 --set render.samples=1";
    folder.run_ok(&format!("{view} -o picture.exr"));
    folder.run_ok(&format!("{view} -o map.exr --st-map"));
    let map = folder.read_exr("map.exr");
    let applied = |t: fn(f64) -> f64| {
        Vec::from_iter((0..192 * 108).map(|i| color(map["R"][i], t(map["G"][i])) * map["A"][i]))
    };
    // Beside the shadow the render filters the sky, and the map takes one point of it. The control counts T from the top.
    Reference::new(folder.read_exr("picture.exr")["G"].clone(), 192).assert_matches(
        "ST-map against the render",
        &applied(|t| t),
        Limit::SideBySide,
        &applied(|t| 1.0 - t),
    );
}

#[test]
fn a_region_equals_the_same_crop_of_the_whole_picture_glare_included() {
    let folder = ScratchFolder::new();
    let [[sharp_whole, sharp_part], [whole, part]] = [0.0, 0.2].map(|glare| {
        let view = format!("gargantua --size 1100x500 --set film.glare={glare}");
        folder.run_ok(&format!("{view} -o whole.exr"));
        folder.run_ok(&format!("{view} --region 500,150,70x40 -o part.exr"));
        let whole = &folder.read_exr("whole.exr")["R"];
        let cropped = whole.chunks(1100).skip(150).take(40).flat_map(|row| row[500..570].to_vec());
        [cropped.collect(), folder.read_exr("part.exr")["R"].clone()]
    });
    assert!(sharp_part == sharp_whole);
    // That the shadow, which has only glare, does not meet `Limit::OneCode` is a known miss.
    let whole = Reference::new(whole, 70);
    whole.assert_matches("a region against the whole", &part, Limit::Unseen, &sharp_part);
    whole.assert_same_total("a region against the whole", &part, Limit::OneCode);
    folder.assert_refuses(&format!("{SMALL} --region 90,0,10x10"), &["96 × 54"]);
}

#[test]
fn an_automatic_file_name_that_is_taken_during_the_render_falls_back_to_the_next() {
    use std::io::Write;
    let folder = ScratchFolder::new();
    let destination =
        kerr_render::output::Destination::unused(folder.path("a").to_str().unwrap(), "png")
            .unwrap();
    folder.write("a.png", "theirs");
    assert_eq!(destination.write(|file| file.write_all(b"ours")).unwrap(), folder.path("a-2.png"));
    assert!(folder.read("a.png") == b"theirs" && folder.read("a-2.png") == b"ours");
}

#[test]
fn an_output_never_replaces_an_input_or_a_read_only_file() {
    let folder = ScratchFolder::new();
    folder.write_gray_png("sky.png", 4, 2, |_, _| 9);
    folder
        .assert_refuses(&format!("{SMALL} --set sky.texture=sky.png -o ./sky.png"), &["made from"]);
    folder.write("scene.png", "");
    folder.assert_refuses("scene.png -o scene.png", &["made from"]);
    let mut permissions = std::fs::metadata(folder.path("sky.png")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("sky.png"), permissions).unwrap();
    folder.assert_refuses(&format!("{SMALL} -o sky.png"), &["read-only"]);
}

#[test]
#[cfg(unix)]
fn a_read_only_folder_is_refused_and_keeps_its_earlier_file() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let folder = ScratchFolder::new();
    let allow = |name: &str, mode| {
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
    };
    folder.write("out/a.png", "earlier");
    run_command(folder.command("cp", "").args([PROGRAM, "program"]));
    allow("out/a.png", 0o666);
    allow("out", 0o555);
    allow(".", 0o755);
    for name in ["out/a.png", "out/a.gif", "out/frames/a.##.png"] {
        let mut command = folder.command("./program", &format!("{SMALL} -o {name}"));
        // Root ignores permissions, so the program then runs as the user `nobody`.
        if folder.path(".").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        let ProcessOutput { status, stderr, .. } = run_command(&mut command);
        assert!(
            status == Some(2) && stderr.contains(name) && stderr.contains("denied"),
            "{stderr}"
        );
    }
    assert!(folder.list("out") == ["a.png"] && folder.read("out/a.png") == b"earlier");
    allow("out", 0o755);
}

/// Runs the program from a shell, after the commands in `limits`, such as `ulimit`.
#[cfg(unix)]
pub fn run_with_limits(folder: &ScratchFolder, limits: &str, arguments: &str) -> ProcessOutput {
    run_command(
        folder.command("sh", "-c").arg(format!("{limits}; exec \"$0\" {arguments}")).arg(PROGRAM),
    )
}

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_space_leaves_the_earlier_file_and_no_temporary_one() {
    let folder = ScratchFolder::new();
    for name in ["a.exr", "a.gif", "a.png"] {
        folder.write(name, "earlier");
        let output = run_with_limits(
            &folder,
            "trap '' XFSZ; ulimit -f 2",
            &format!("{SMALL} --frames 1 -o {name}"),
        );
        assert!(output.status == Some(1) && output.stderr.contains(name), "{}", output.stderr);
        assert_eq!(folder.read(name), b"earlier");
    }
    assert_eq!(folder.list("."), ["a.exr", "a.gif", "a.png"]);
}

#[test]
#[cfg(target_os = "linux")]
fn under_a_memory_cap_a_job_that_is_too_large_says_so() {
    let folder = ScratchFolder::new();
    folder.write("large.ppm", "P6 32768 16384 255\n");
    folder.write("larger.ppm", "P6 60000 60000 255\n");
    // A progressive JPEG whose header claims 10000 × 7000 pixels, in 8 bits and three channels.
    let mut jpeg = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, 95);
    encoder.set_progressive(true);
    encoder.encode(&[0; 3], 1, 1, jpeg_encoder::ColorType::Rgb).unwrap();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc2]).unwrap();
    jpeg[frame + 5..][..4].copy_from_slice([7000, 10000].map(u16::to_be_bytes).as_flattened());
    folder.write("large.jpg", jpeg);
    for (arguments, status, word) in [
        ("--size 16384x16384", 1, "memory"),
        ("--size 60000x60000", 2, "limit"),
        ("--set sky.texture=large.ppm", 1, "memory"),
        ("--set sky.texture=large.jpg", 1, "memory"),
        ("--set sky.texture=larger.ppm", 2, "limit"),
        ("--size 64x36", 0, "a.png"),
    ] {
        let output = run_with_limits(
            &folder,
            "ulimit -v 1048576",
            &format!("gargantua --threads 2 -o a.png {arguments}"),
        );
        assert!(
            output.status == Some(status) && output.stderr.contains(word),
            "{arguments}: {}",
            output.stderr
        );
    }
}
