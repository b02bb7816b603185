//! Formats for post-production: EXR color spaces, compressions and layers (AOVs), motion vectors, and video codecs.
//!
//! Files are decoded by the `exr` crate, OpenEXR's tools or ffmpeg, and compared with the linear picture. The color
//! matrices and transfer functions are written out here from their standards. Motion vectors have closed forms.

use nalgebra::{Matrix3, Vector3};

use crate::compare::{Limit, Reference};
use crate::objects::CROWD;
use crate::support::*;

// Color spaces, as the CIE xy chromaticities of red, green, blue and white. AP1 is that of ACEScg.
const SRGB: [[f64; 2]; 4] = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], [0.3127, 0.329]];
const REC2020: [[f64; 2]; 4] = [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], [0.3127, 0.329]];
const AP1: [[f64; 2]; 4] = [[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], [0.32168, 0.33767]];
/// Arguments for a picture of broad, smooth colors, which chroma subsampling hardly changes.
const SMOOTH_SCENE: &str = "retrograde --size 256x144 --set disk.turbulence=0 --set sky.texture=none --set camera.theta=20 --set film.glare=0.9";

/// The matrix from one linear RGB space to another, with Bradford chromatic adaptation between their whites.
fn rgb_conversion(from: [[f64; 2]; 4], to: [[f64; 2]; 4]) -> Matrix3<f64> {
    let cones =
        Matrix3::new(0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389, -0.0685, 1.0296);
    let [from, to] = [from, to].map(|space| {
        let [red, green, blue, white] =
            space.map(|[x, y]| cones * Vector3::new(x, y, 1.0 - x - y) / y);
        let primaries =
            Matrix3::from_columns(&[red, green, blue].map(|primary| primary.component_div(&white)));
        primaries
            * Matrix3::from_diagonal(&(primaries.try_inverse().unwrap() * Vector3::repeat(1.0)))
    });
    to.try_inverse().unwrap() * from
}

fn read_rgb(folder: &ScratchFolder, name: &str) -> Vec<Vector3<f64>> {
    let file = folder.read_exr(name);
    (0..file["R"].len())
        .map(|index| ["R", "G", "B"].map(|channel| file[channel][index]).into())
        .collect()
}

/// Asserts that each channel of the colors `found` is within `limit` of the `expected` picture, which is `width` pixels
/// wide. The `control` is the same picture with a fault.
#[track_caller]
fn assert_colors_match(
    what: &str,
    [found, expected, control]: [&[Vector3<f64>]; 3],
    width: usize,
    limit: Limit,
) {
    // The channels lie side by side, as three pictures.
    let planes = |colors: &[Vector3<f64>]| {
        let rows = colors.chunks(width);
        Vec::from_iter(rows.flat_map(|row| {
            (0..3).flat_map(move |channel| row.iter().map(move |color| color[channel]))
        }))
    };
    Reference::new(planes(expected), 3 * width).assert_matches(
        what,
        &planes(found),
        limit,
        &planes(control),
    );
}

/// Colors with red and blue exchanged, as by channels in the wrong order.
fn swapped(colors: &[Vector3<f64>]) -> Vec<Vector3<f64>> {
    colors.iter().map(|color| color.zyx()).collect()
}

/// A scratch folder with `crowd.toml`: a disk, a sky and several objects, so that every layer has something in it.
fn folder_with_crowd_scene() -> ScratchFolder {
    let folder = ScratchFolder::new();
    folder.write(
        "crowd.toml",
        draft(&format!("{CROWD} render.width=160")).to_toml(|path| path.into()),
    );
    folder
}

/// EXR compressions. The first six keep half floats exactly, and the last four are lossy.
const COMPRESSIONS: [&str; 10] =
    ["none", "rle", "zips", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab"];

/// The layers to write with a compression. DWA is refused for `sky.Y`, which it would compress as a color.
fn layers_for(compression: &str) -> &str {
    if compression.starts_with("dwa") { "disk,alpha,motion" } else { "all" }
}

#[test]
fn acescg_half_floats_and_each_compression_hold_the_same_light() {
    let folder = folder_with_crowd_scene();
    folder.run_ok("crowd.toml -o plain.exr --layers --set output.compression=none");
    let (plain, data) = (read_rgb(&folder, "plain.exr"), folder.read_exr("plain.exr"));
    folder.run_ok("crowd.toml -o a.exr --set output.color_space=ACEScg");
    let converted = Vec::from_iter(plain.iter().map(|color| rgb_conversion(SRGB, AP1) * color));
    assert_colors_match(
        "ACEScg",
        [&read_rgb(&folder, "a.exr"), &converted, &plain],
        160,
        Limit::Rounding,
    );
    for (index, compression) in COMPRESSIONS.into_iter().enumerate() {
        let job = format!(
            "crowd.toml --layers={} --set output.half=true --set output.compression={compression}",
            layers_for(compression)
        );
        folder.run_ok(&format!("{job} -o a.exr"));
        let limit = if index < 6 { Limit::OneCode } else { Limit::SideBySide };
        let found = read_rgb(&folder, "a.exr");
        assert_colors_match(compression, [&found, &plain, &swapped(&plain)], 160, limit);
        // Half floats have 11 bits, down to 2⁻¹⁴.
        let is_rounded = |(found, plain): (&Vector3<f64>, &Vector3<f64>)| {
            (found - plain).amax() <= plain.amax().max(2f64.powi(-14)) / 2048.0
        };
        assert!(index >= 6 || found.iter().zip(&plain).all(is_rounded), "{compression}");
        let file = folder.read_exr("a.exr");
        assert!(
            compression == "pxr24"
                || ["disk.r", "delay", "sky.Y", "motion.V"]
                    .iter()
                    .all(|&name| file.get(name).is_none_or(|found| *found == data[name])),
            "{compression}"
        );
        folder.run_ok(&format!("{job} -o b.exr --threads 3"));
        assert!(folder.read("a.exr") == folder.read("b.exr"));
    }
    folder.run_ok("crowd.toml -o a.exr --set output.half=true --set film.exposure=30");
    assert_eq!(max_of(read_rgb(&folder, "a.exr").iter().map(Vector3::max)), 65504.0);
    folder.assert_refuses("crowd.toml -o a.exr --layers --set output.compression=dwab", &["sky.Y"]);
}

/// Writes a star of this `brightness` with every pass of light, with the further `options`.
fn write_star(folder: &ScratchFolder, brightness: f64, options: &str) {
    folder.write(
        "star.toml",
        format!("object = [{{ kind = 'star', r = 12, phi = 60, radius = 6, brightness = {brightness} }}]\nfilm.exposure = 0\nsky.texture = 'none'"),
    );
    folder.run_ok(&format!("star.toml --size 64x36 --layers=objects,glare,alpha {options}"));
}

#[test]
fn lossy_compressions_keep_the_brightest_light_finite_in_every_layer() {
    let folder = ScratchFolder::new();
    for brightness in [1e3, 1e5, 1e6] {
        write_star(&folder, brightness, "-o plain.exr");
        let plain = folder.read_exr("plain.exr");
        for (compression, is_half) in
            [("b44", true), ("b44a", true), ("dwaa", true), ("dwab", true), ("dwaa", false)]
        {
            write_star(
                &folder,
                brightness,
                &format!(
                    "-o a.exr --set output.compression={compression} --set output.half={is_half}"
                ),
            );
            let most = if is_half { 65504.0 } else { f64::INFINITY };
            for (name, values) in folder.read_exr("a.exr") {
                let what = format!("the peak of {name} in {compression}");
                assert!(values.iter().all(|value| value.is_finite()), "{what}");
                let wanted = max_of(plain[&name].iter().copied()).min(most);
                assert_within(&what, max_of(values) / wanted - 1.0, Limit::SideBySide.value());
            }
        }
    }
}

#[test]
#[ignore = "needs OpenEXR's tools"]
fn openexr_finds_the_brightest_light_finite_too() {
    let folder = ScratchFolder::new();
    for compression in ["b44", "dwaa"] {
        write_star(
            &folder,
            1e5,
            &format!("-o a.exr --set output.compression={compression} --set output.half=true"),
        );
        folder.run_tool("exrmaketiled", "-z none a.exr b.exr");
        let file = folder.read_exr("b.exr");
        assert!(file.values().flatten().all(|value| value.is_finite()), "{compression}");
        assert_eq!(max_of(file["object_pass.R"].iter().copied()), 65504.0);
    }
}

#[test]
#[ignore = "needs OpenEXR's tools"]
fn openexr_reads_each_kind_of_exr_and_its_tags() {
    let folder = folder_with_crowd_scene();
    for compression in COMPRESSIONS {
        folder.run_ok(&format!(
            "crowd.toml -o a.exr --layers={} --region 3,5,151x77 --set output.compression={compression} --set output.half=true --set output.color_space=acescg", layers_for(compression)
        ));
        let header = folder.run_tool("exrheader", "a.exr").stdout;
        let named = match compression {
            "zips" => "zip, individual",
            "zip" => "zip, multi",
            "rle" => "run-length",
            "dwaa" => "dwa, small",
            "dwab" => "dwa, medium",
            other => other,
        };
        for tag in [
            &format!("(type compression): {named}"),
            "R, 16-bit",
            "motion.U, 32-bit",
            "(0.713 0.293)",
            "(0.32168 0.33767)",
            "\"lin_ap1_scene\"",
        ] {
            assert!(header.contains(tag), "no {tag} in {header}");
        }
        folder.run_tool("exrmaketiled", "-z none a.exr b.exr");
        let [theirs, ours] = ["b.exr", "a.exr"].map(|name| read_rgb(&folder, name));
        assert_colors_match(
            "OpenEXR's reading against the crate's",
            [&theirs, &ours, &swapped(&ours)],
            151,
            Limit::OneCode,
        );
    }
}

#[test]
fn the_passes_and_the_glare_add_up_to_the_picture_and_layers_can_be_chosen() {
    let folder = folder_with_crowd_scene();
    folder.run_ok("--layers crowd.toml -o all.exr --set film.glare=0");
    let all = folder.read_exr("all.exr");
    let sum = |passes: &[&str]| {
        let at = |index: usize| {
            passes.iter().map(|pass| all[&format!("{pass}_pass.G")][index]).sum::<f64>()
        };
        Vec::from_iter((0..all["G"].len()).map(at))
    };
    let (sharp, passes) =
        (Reference::new(all["G"].clone(), 160), ["disk", "sky", "star", "object"]);
    sharp.assert_matches("the passes' sum", &sum(&passes), Limit::Rounding, &sum(&passes[..3]));
    assert!(
        all["A"]
            .iter()
            .zip(&all["sky_matte.A"])
            .all(|(alpha, sky)| (alpha + sky - 1.0).abs() < 1e-6)
    );
    // A fate of 3 is a ray that hits an object.
    let on_objects = Vec::from_iter(
        all["fate"]
            .iter()
            .zip(&all["object_matte.A"])
            .filter(|(fate, _)| **fate == 3.0)
            .map(|(_, matte)| *matte),
    );
    assert!(on_objects.len() > 500 && rms(on_objects) > 0.9);

    folder.run_ok("crowd.toml -o some.exr --layers Glare,object_matte");
    let some = folder.read_exr("some.exr");
    let mut names = Vec::from_iter(some.keys());
    names.sort();
    assert_eq!(
        names,
        ["B", "G", "R", "glare_pass.B", "glare_pass.G", "glare_pass.R", "object_matte.A"]
    );
    let without_glare = Vec::from_iter(
        some["G"].iter().zip(&some["glare_pass.G"]).map(|(light, glare)| light - glare),
    );
    sharp.assert_matches("a picture less its glare", &without_glare, Limit::Rounding, &some["G"]);
    folder.assert_refuses("crowd.toml -o a.exr --layers alpha,depth", &["object-matte"]);
}

#[test]
fn motion_vectors_match_closed_forms_for_a_pan_the_gas_and_an_orbiting_object() {
    let folder = ScratchFolder::new();
    // Each pixel's offset from the center (y up) and its motion vector, for the pixels whose rays have this fate:
    // 0 for the horizon, 1 for the sky, 2 for the disk and 3 for an object.
    let vectors = |text: &str, fate: f64| {
        folder.write(
            "a.toml",
            format!("render = {{ width = 201, height = 201, tracer = 'flat' }}\n{text}"),
        );
        folder.run_ok("a.toml -o a.exr --layers=motion,rays");
        let file = folder.read_exr("a.exr");
        let pixels = (0..201 * 201).filter(|&index| file["fate"][index] == fate);
        let all = pixels.map(|index| {
            (
                [(index % 201) as f64 - 100.0, 100.0 - (index / 201) as f64],
                [file["motion.U"][index], file["motion.V"][index]],
            )
        });
        Vec::from_iter(all)
    };
    let check = |what: &str,
                 vectors: Vec<([f64; 2], [f64; 2])>,
                 expected: &dyn Fn([f64; 2]) -> [f64; 2]| {
        let errors = vectors.into_iter().map(|(at, [x, y])| {
            (x - expected(at)[0]).hypot(y - expected(at)[1])
                / expected(at)[0].hypot(expected(at)[1])
        });
        assert_within(what, rms(errors), 0.05);
    };
    // The focal length is 100.5 pixels, and the camera turns right by 0.01 radians a frame.
    let pan = format!(
        "camera = {{ fov = 90, r = 10 }}\nkeyframe = [{{ time = 1, camera.yaw = {} }}]",
        0.24f64.to_degrees()
    );
    for fate in [0.0, 1.0] {
        check("a pan's vectors", vectors(&pan, fate), &|[x, y]| {
            [-0.01 * (100.5 + x * x / 100.5), -0.01 * x * y / 100.5]
        });
    }
    // A view down the axis, at 4 pixels per M and 1 M of time per frame. Orbits have Kepler's rate, r^−1.5.
    let above =
        "camera = { projection = 'distant', theta = 0, field = 50.25 }\nanimation.rate = 24";
    let circling = |r: f64, [x, y]: [f64; 2]| [-y, x].map(|part| part * r.powf(-1.5));
    check("the gas's vectors", vectors(&format!("{above}\n[disk]"), 2.0), &|at| {
        circling(at[0].hypot(at[1]) / 4.0, at)
    });
    let planet = "[[object]]\nkind = 'star'\nr = 16\nradius = 6\nmotion = 'orbit'";
    check("an orbiting object's vectors", vectors(&format!("{above}\n{planet}"), 3.0), &|at| {
        circling(16.0, at)
    });
}

/// What ffprobe reports of a video's streams and frames.
fn tags(folder: &ScratchFolder, name: &str) -> String {
    folder.run_tool("ffprobe", &format!("-v error -show_streams -show_frames {name}")).stdout
}

/// Asserts that a lossy video's frame has the `expected` luminance in each place, and its colors within a relative RMS
/// `limit` over the whole frame. Most codecs keep color at half the resolution.
#[track_caller]
fn assert_video_matches(
    what: &str,
    pictures @ [found, expected, _]: [&[Vector3<f64>]; 3],
    (local_limit, limit): (Limit, f64),
) {
    let errors = found.iter().zip(expected).map(|(a, b)| (a - b).norm());
    assert_within(what, rms(errors) / rms(expected.iter().map(Vector3::norm)), limit);
    let weights = Vector3::new(0.2126, 0.7152, 0.0722);
    let [found, expected, control] =
        pictures.map(|colors| Vec::from_iter(colors.iter().map(|color| color.dot(&weights))));
    let what = format!("{what}, its luminance");
    Reference::new(expected, 256).assert_matches(&what, &found, local_limit, &control);
}

/// A video's first frame as R′G′B′ from 0 to 1. It is converted here from 10-bit limited-range Y′CbCr, by the matrix
/// with these luma weights of red and blue.
fn decode_first_frame(
    folder: &ScratchFolder,
    name: &str,
    [red, blue]: [f64; 2],
) -> Vec<Vector3<f64>> {
    folder.run_tool(
        "ffmpeg",
        &format!("-v error -y -i {name} -frames:v 1 -pix_fmt yuv444p10le -f rawvideo planes"),
    );
    let codes = Vec::from_iter(
        folder
            .read("planes")
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f64::from(u16::from_le_bytes(bytes))),
    );
    let count = codes.len() / 3;
    let color = |index: usize| {
        let (luma, [u, v]) = (
            (codes[index] - 64.0) / 876.0,
            [1, 2].map(|plane| (codes[plane * count + index] - 512.0) / 896.0),
        );
        let [r, b] = [luma + 2.0 * (1.0 - red) * v, luma + 2.0 * (1.0 - blue) * u];
        Vector3::new(r, (luma - red * r - blue * b) / (1.0 - red - blue), b)
    };
    (0..count).map(color).collect()
}

#[test]
#[ignore = "needs ffmpeg"]
fn each_video_codec_is_tagged_correctly_and_decodes_to_the_linear_picture() {
    let folder = ScratchFolder::new();
    let scene = format!(
        "{SMOOTH_SCENE} --frames 1 --set film.tone_map=none --set film.exposure=2 --set animation.duration=1"
    );
    folder.run_ok(&format!("{scene} -o a.exr"));
    let light = read_rgb(&folder, "a.exr");
    assert!(max_of(light.iter().map(Vector3::max)) > 2.0);
    let from_srgb =
        |code: f64| if code < 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) };
    let clipped =
        Vec::from_iter(light.iter().map(|color| color.map(|channel| channel.clamp(0.0, 1.0))));
    for (name, setting, codec_tags, limit) in [
        (
            "a.mov",
            "mov=hq",
            "codec_name=prores profile=HQ pix_fmt=yuv422p10le",
            (Limit::Unseen, 0.01),
        ),
        ("a.MOV", "mov=4444", "profile=4444 codec_tag_string=ap4h", (Limit::Unseen, 0.005)),
        ("a.mov", "mov=proxy", "profile=Proxy", (Limit::SameLook, 0.05)),
        (
            "a.mp4",
            "mp4=hevc",
            "codec_name=hevc codec_tag_string=hvc1 pix_fmt=yuv420p10le",
            (Limit::SideBySide, 0.02),
        ),
    ] {
        folder.run_ok(&format!("{scene} -o {name} --set output.{setting}"));
        let (tags, color_tags) = (
            tags(&folder, name),
            "color_space=bt709 color_primaries=bt709 color_transfer=iec61966-2-1 color_range=tv",
        );
        codec_tags
            .split(' ')
            .chain(color_tags.split(' '))
            .for_each(|tag| assert!(tags.contains(tag), "no {tag} in {tags}"));
        // The control is the file's codes taken for light.
        let codes = decode_first_frame(&folder, name, [0.2126, 0.0722]);
        let found = Vec::from_iter(codes.iter().map(|codes| codes.map(from_srgb)));
        assert_video_matches(setting, [&found, &clipped, &codes], limit);
    }

    folder.run_ok(&format!("{scene} -o a.mp4 --set output.mp4=HDR10 --set output.peak_nits=4000"));
    let tags = tags(&folder, "a.mp4");
    for tag in [
        "Main 10",
        "=bt2020nc",
        "color_primaries=bt2020",
        "=smpte2084",
        "max_luminance=40000000/10000",
        "max_content=4000",
    ] {
        assert!(tags.contains(tag), "no {tag} in {tags}");
    }
    // The PQ curve of SMPTE ST 2084, decoded to units of BT.2408's reference white of 203 nits.
    let from_pq = |code: f64| {
        let root = code.max(0.0).powf(1.0 / 78.84375);
        ((root - 0.8359375).max(0.0) / (18.8515625 - 18.6875 * root)).powf(1.0 / 0.1593017578125)
            * 1e4
            / 203.0
    };
    let wide = decode_first_frame(&folder, "a.mp4", [0.2627, 0.0593])
        .into_iter()
        .map(|codes| codes.map(from_pq));
    let found = Vec::from_iter(wide.map(|color| rgb_conversion(REC2020, SRGB) * color));
    assert_video_matches("HDR10", [&found, &light, &clipped], (Limit::SameLook, 0.04));
}

/// ffprobe lists a stream's side data from the MP4's boxes, and a frame's from the HEVC stream.
#[test]
#[ignore = "needs ffmpeg"]
fn hdr10_has_its_mastering_display_and_light_level_in_the_mp4s_boxes() {
    let folder = ScratchFolder::new();
    for projection in ["perspective", "equirectangular"] {
        folder.run_ok(&format!(
            "lens --size 64x32 --frames 1-2 -o a.mp4 --set output.mp4=hdr10 --set output.peak_nits=4000 --set camera.projection={projection}"
        ));
        let output = folder.run_tool("ffprobe", "-v error -count_frames -show_streams a.mp4");
        // BT.2020's primaries and white, in units of 0.00002.
        let tags = "red_x=35400/ red_y=14600/ green_x=8500/ green_y=39850/ blue_x=6550/ blue_y=2300/ white_point_x=15635/ \
            max_luminance=40000000/10000 min_luminance=1/10000 max_content=4000 nb_read_frames=2";
        for tag in tags.split(' ') {
            assert!(output.stdout.contains(tag), "no {tag} in {}", output.stdout);
        }
        assert_eq!(output.stdout.contains("Spherical"), projection == "equirectangular");
        assert_eq!(output.stderr, "");
    }
}

#[test]
fn hdr10_keeps_the_shadows_of_the_tone_map_and_lifts_its_highlights_to_the_peak() {
    let mut picture =
        render_picture(&scene("render.width=3 render.height=1 film.dither=false sky.texture=none"));
    picture.light.values_mut().copy_from_slice(
        &[0.02, 1e9, 0.0].map(|gray| kerr_render::color::Linear::rgb(gray, gray, gray)),
    );
    let gray = |bytes: Vec<u8>| {
        Vec::from_iter(
            bytes
                .chunks(6)
                .map(|pixel| f64::from(u16::from_be_bytes([pixel[2], pixel[3]])) / 65535.0),
        )
    };
    let (sdr, hdr) = (gray(picture.to_srgb(true).unwrap()), gray(picture.to_hdr10().unwrap()));
    let pq = |nits: f64| {
        ((0.8359375 + 18.8515625 * (nits / 1e4).powf(0.1593017578125))
            / (1.0 + 18.6875 * (nits / 1e4).powf(0.1593017578125)))
        .powf(78.84375)
    };
    assert_within(
        "a shadow in HDR10",
        hdr[0] - pq(203.0 * ((sdr[0] + 0.055) / 1.055).powf(2.4)),
        2e-3,
    );
    assert_within("its peak", hdr[1] - pq(1000.0), 1e-4);
    assert_eq!(hdr[2], 0.0);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_dome_that_is_too_large_for_h264_is_hevc_and_any_codec_is_tagged_as_360() {
    let folder = ScratchFolder::new();
    folder.run_ok("dome --size 6016x6016 --frames 1 -o a.mp4 --set animation.shutter=0 --set disk.visible=false --set sky.texture=none --set film.glare=0");
    let dome_tags = tags(&folder, "a.mp4");
    assert!(
        ["codec_name=hevc", "width=6016", "nb_frames=1"].iter().all(|tag| dome_tags.contains(tag))
    );
    for name in ["a.mov", "a.mp4"] {
        folder.run_ok(&format!("orbit --size 128x64 --frames 1-2 --set camera.projection=equirectangular --set camera.fov=360 --set output.mp4=hevc -o {name}"));
        assert!(
            tags(&folder, name).contains("projection=equirectangular")
                && decode_first_frame(&folder, name, [0.2126, 0.0722]).len() == 128 * 64
        );
    }
}
