//! Decoding textures as other programs really write them: formats, bit depths, color spaces, orientations and damage.
//!
//! Each test writes a picture of known colors, by another encoder or byte by byte, and renders it as the sky. The
//! expected linear colors come from the standards' transfer functions and matrices. "`image`" is the crate of that
//! name.

use image::{DynamicImage, ImageEncoder, codecs::png::PngEncoder};

use crate::compare::{Limit, Reference};
use crate::files::srgb_encoded;
use crate::support::*;

/// Renders a file as the sky, and returns the linear RGB at 45° above the equator and at 45° below it.
fn upper_and_lower_colors(folder: &ScratchFolder, name: &str) -> [[f32; 3]; 2] {
    let view = "render.tracer=flat camera.theta=90 camera.yaw=90 camera.projection=equirectangular camera.fov=1 render.width=1 render.height=91";
    let light =
        render_light(&format!("{RAW_LIGHT} {view} sky.texture={}", folder.path(name).display()));
    [0, 90].map(|row| [0, 1, 2].map(|channel| light.row(row)[0].0[channel]))
}

#[track_caller]
fn assert_colors(found: [[f32; 3]; 2], wanted: [[f32; 3]; 2], what: &str) {
    // Lossy and 8-bit encodings round a color by a code or two, and a code of a dark color is less light.
    let [codes, wanted_codes] = [found, wanted].map(|colors| {
        Vec::from_iter(
            colors.as_flattened().iter().map(|&light| 255.0 * srgb_encoded(light.into())),
        )
    });
    assert!(
        codes.iter().zip(wanted_codes).all(|(code, wanted)| (code - wanted).abs() < 2.5),
        "{what}: {found:?}"
    );
}

/// The linear colors of [`gray_over_black`]. The sRGB code 188 is about half of white.
const GRAY_OVER_BLACK: [[f32; 3]; 2] = [[0.5029; 3], [0.0; 3]];

fn gray_over_black(width: u32) -> DynamicImage {
    image::GrayImage::from_fn(width, 32, |_, y| [if y < 16 { 188 } else { 0 }].into()).into()
}

#[test]
fn a_texture_gives_the_same_light_in_every_format_and_shape() {
    let folder = ScratchFolder::new();
    let image = gray_over_black(64);
    let linear: DynamicImage =
        image::Rgb32FImage::from_fn(64, 32, |_, y| GRAY_OVER_BLACK[y as usize / 16].into()).into();
    for (name, image) in [
        ("gray.png", image.clone()),
        ("gray-alpha.png", image.to_luma_alpha16().into()),
        ("deep.png", image.to_rgba16().into()),
        ("a.jpg", image.to_rgb8().into()),
        ("a.ppm", image.to_rgb8().into()),
        ("a.tiff", image.to_rgb16().into()),
        ("square.png", gray_over_black(32)),
        ("a.hdr", linear.clone()),
        ("a.exr", linear),
    ] {
        image.save(folder.path(name)).unwrap();
        assert_colors(upper_and_lower_colors(&folder, name), GRAY_OVER_BLACK, name);
    }
}

#[test]
fn a_half_float_exr_is_read_in_each_compression() {
    use exr::prelude::*;
    let folder = ScratchFolder::new();
    let all = [
        Compression::Uncompressed,
        Compression::RLE,
        Compression::ZIP1,
        Compression::ZIP16,
        Compression::PIZ,
        Compression::PXR24,
        Compression::B44,
        Compression::B44A,
    ];
    for compression in all {
        let pixels = SpecificChannels::rgb(|at: Vec2<usize>| {
            <(f16, f16, f16)>::from(GRAY_OVER_BLACK[at.y() / 16].map(f16::from_f32))
        });
        Image::from_encoded_channels(
            (64, 32),
            Encoding { compression, ..Encoding::default() },
            pixels,
        )
        .write()
        .to_file(folder.path("a.exr"))
        .unwrap();
        assert_colors(
            upper_and_lower_colors(&folder, "a.exr"),
            GRAY_OVER_BLACK,
            &compression.to_string(),
        );
    }
}

#[test]
#[ignore = "needs OpenEXR's tools"]
fn a_tiled_exr_with_mipmaps_is_read_in_dreamworks_compressions() {
    use exr::prelude::*;
    let folder = ScratchFolder::new();
    let color = |_, y: usize| <(f16, f16, f16)>::from(GRAY_OVER_BLACK[y / 16].map(f16::from_f32));
    write_rgb_file(folder.path("a.exr"), 64, 32, color).unwrap();
    for options in ["-z dwaa", "-z dwab -m"] {
        folder.run_tool("exrmaketiled", &format!("{options} a.exr b.exr"));
        assert_colors(upper_and_lower_colors(&folder, "b.exr"), GRAY_OVER_BLACK, options);
    }
}

#[test]
fn an_exr_may_be_gray_or_cropped_or_have_other_primaries() {
    use exr::prelude::*;
    let folder = ScratchFolder::new();
    let gray =
        |name| SpecificChannels::build().with_channel::<f32>(name).with_pixel_fn(|_| (0.5029,));
    let mut upper_half = Image::from_channels((64, 16), gray("Y"));
    upper_half.attributes.display_window = IntegerBounds::from_dimensions((64, 32));
    upper_half.write().to_file(folder.path("a.exr")).unwrap();
    assert_colors(upper_and_lower_colors(&folder, "a.exr"), GRAY_OVER_BLACK, "gray");

    // sRGB's red is (0.6131, 0.0702, 0.0206) in ACEScg.
    let mut red =
        Image::from_channels((8, 4), SpecificChannels::rgb(|_| (0.6131f32, 0.0702f32, 0.0206f32)));
    red.attributes.chromaticities = Some(attribute::Chromaticities {
        red: Vec2(0.713, 0.293),
        green: Vec2(0.165, 0.830),
        blue: Vec2(0.128, 0.044),
        white: Vec2(0.32168, 0.33767),
    });
    red.write().to_file(folder.path("a.exr")).unwrap();
    assert_colors(upper_and_lower_colors(&folder, "a.exr"), [[1.0, 0.0, 0.0]; 2], "ACEScg");

    Image::from_channels((8, 4), gray("Z")).write().to_file(folder.path("a.exr")).unwrap();
    folder.assert_refuses("check paper-13 --set sky.texture=a.exr", &["a.exr", "R, G and B"]);
}

#[test]
#[ignore = "needs 4 GB of memory"]
fn a_panorama_of_the_largest_size_is_read() {
    use std::io::{Seek, SeekFrom, Write};
    const ROW: u64 = 3 * 32768;
    let folder = ScratchFolder::new();
    let mut file = std::fs::File::create(folder.path("a.ppm")).unwrap();
    let header = b"P6 32768 16384 255\n";
    file.write_all(header).unwrap();
    file.set_len(header.len() as u64 + 16384 * ROW).unwrap();
    // Only the rows around latitude 45° are written, since only they are seen. The rest of the file is zeros.
    file.seek(SeekFrom::Current(3700 * ROW as i64)).unwrap();
    file.write_all(&vec![188; 800 * ROW as usize]).unwrap();
    assert_colors(upper_and_lower_colors(&folder, "a.ppm"), GRAY_OVER_BLACK, "32768 × 16384");
}

#[test]
fn a_textures_color_profile_is_applied() {
    let folder = ScratchFolder::new();
    let save = |image: DynamicImage, tag: &dyn Fn(&mut PngEncoder<&mut Vec<u8>>)| {
        let mut bytes = Vec::new();
        let mut encoder = PngEncoder::new(&mut bytes);
        tag(&mut encoder);
        image.write_with_encoder(encoder).unwrap();
        folder.write("a.png", bytes);
        upper_and_lower_colors(&folder, "a.png")
    };
    // sRGB's red is (234, 51, 35) in Display P3.
    let red = image::RgbImage::from_pixel(8, 4, [234, 51, 35].into());
    let p3 = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    assert_colors(
        save(red.into(), &|encoder| encoder.set_icc_profile(p3.clone()).unwrap()),
        [[1.0, 0.0, 0.0]; 2],
        "P3",
    );
    let linear = moxcms::ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    assert_colors(
        save(gray_over_black(64), &|encoder| encoder.set_icc_profile(linear.clone()).unwrap()),
        [[188.0 / 255.0; 3], [0.0; 3]],
        "gray",
    );
}

#[test]
#[ignore = "needs ImageMagick"]
fn every_kind_of_png_jpeg_and_tiff_gives_the_same_light() {
    let folder = ScratchFolder::new();
    gray_over_black(64).to_rgb8().save(folder.path("a.png")).unwrap();
    for (options, name) in [
        ("-type Palette PNG8:", "b.png"),
        ("-colorspace RGB -depth 16 PNG48:", "linear.png"),
        ("-type TrueColor -interlace Plane ", "b.jpg"),
        ("-colorspace CMYK ", "c.jpg"),
        ("-compress LZW ", "b.tif"),
        ("-colorspace CMYK ", "c.tif"),
        ("-depth 32 TIFF64:", "big.tif"),
        (
            "-colorspace RGB -depth 16 -define quantum:format=floating-point -compress Zip ",
            "half.tif",
        ),
        // Debian 12's libtiff swaps the byte planes of its floating-point predictor in a big-endian file.
        // `-type` converts to sRGB, so the linear values are first labelled as that.
        (
            "-colorspace RGB -set colorspace sRGB -depth 16 -define quantum:format=floating-point -compress Zip \
             -define tiff:predictor=1 -define tiff:endian=msb -type TrueColor -interlace Plane TIFF64:",
            "big-half.tif",
        ),
        (
            "-type TrueColor -resize 70x35 -interlace Plane -define tiff:tile-geometry=32x32 ",
            "planes.tif",
        ),
    ] {
        folder.run_tool("convert", &format!("a.png {options}{name}"));
        assert_colors(upper_and_lower_colors(&folder, name), GRAY_OVER_BLACK, options);
    }
    for kind in ["associated", "unassociated"] {
        let half_alpha = "-alpha set -channel A -evaluate set 50% +channel";
        folder
            .run_tool("convert", &format!("a.png {half_alpha} -define tiff:alpha={kind} veil.tif"));
        assert_colors(upper_and_lower_colors(&folder, "veil.tif"), [[0.2515; 3], [0.0; 3]], kind);
    }
}

#[test]
#[ignore = "needs ImageMagick, and Ghostscript's color profiles"]
fn a_cmyk_jpeg_is_converted_by_its_profile() {
    let folder = ScratchFolder::new();
    // A brick red that inks can print: sRGB (188, 89, 63).
    let profiles = "/usr/share/color/icc/ghostscript";
    let inks = format!(
        "-profile {profiles}/srgb.icc -intent Relative -profile {profiles}/default_cmyk.icc"
    );
    folder.run_tool("convert", &format!("-size 16x8 xc:#bc593f {inks} a.jpg"));
    let brick = upper_and_lower_colors(&folder, "a.jpg")[0];
    for (found, wanted) in brick.into_iter().zip([0.503, 0.1, 0.05]) {
        assert_within("a printed color", f64::from(found) - wanted, 0.03);
    }
}

#[test]
fn each_exif_orientation_is_undone() {
    let folder = ScratchFolder::new();
    let upright: DynamicImage =
        image::RgbImage::from_fn(8, 4, |x, y| [30 * x as u8, 60 * y as u8, 9].into()).into();
    let picture = |orientation: u8, stored: &DynamicImage| {
        let mut bytes = Vec::new();
        let mut encoder = PngEncoder::new(&mut bytes);
        let exif =
            [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation][..], &[0; 6]];
        encoder.set_exif_metadata(exif.concat()).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        let view = "camera.projection=equirectangular render.width=16";
        luminance(&render_light(&format!(
            "{RAW_LIGHT} {view} sky.texture={}",
            folder.write("a.png", bytes)
        )))
    };
    // Each orientation is its own inverse, except for the two quarter turns.
    let wanted = Reference::new(picture(1, &upright), 16);
    for (orientation, inverse) in [(2, 2), (3, 3), (4, 4), (5, 5), (6, 8), (7, 7), (8, 6)] {
        let mut stored = upright.clone();
        stored.apply_orientation(image::metadata::Orientation::from_exif(inverse).unwrap());
        let (tagged, untagged) = (picture(orientation, &stored), picture(1, &stored));
        wanted.assert_matches(
            &format!("orientation {orientation}"),
            &tagged,
            Limit::OneCode,
            &untagged,
        );
    }
}

#[test]
fn nan_infinite_and_negative_texels_do_not_spread() {
    let folder = ScratchFolder::new();
    let texel = |x: u32, y: u32| {
        if y == 100 {
            [f32::NAN, f32::INFINITY, -1e9].get(x as usize).copied().unwrap_or(1.0)
        } else {
            1.0
        }
    };
    image::Rgb32FImage::from_fn(512, 256, |x, y| [texel(x, y); 3].into())
        .save(folder.path("a.exr"))
        .unwrap();
    let view = "render.tracer=flat camera.r=1e6 camera.projection=equirectangular render.width=16 render.samples=1";
    let light = luminance(&render_light(&format!(
        "{RAW_LIGHT} {view} sky.texture={}",
        folder.path("a.exr").display()
    )));
    assert!(light.iter().all(|value| (0.98..1.001).contains(value)), "{light:?}");
}

#[test]
fn a_truncated_texture_is_an_error_that_names_the_file() {
    let folder = ScratchFolder::new();
    let noise: DynamicImage =
        image::RgbImage::from_fn(128, 64, |x, y| [(x * x * 31 + y * y * y * 17) as u8; 3].into())
            .into();
    for name in ["a.png", "a.jpg", "a.ppm", "a.tiff", "a.hdr", "a.exr"] {
        if name == "a.hdr" || name == "a.exr" {
            noise.to_rgb32f().save(folder.path(name))
        } else {
            noise.save(folder.path(name))
        }
        .unwrap();
        let bytes = folder.read(name);
        for length in [0, 40, bytes.len() / 3, bytes.len() * 2 / 3, bytes.len() - 30] {
            folder.write(name, &bytes[..length]);
            folder.assert_refuses(
                &format!("check paper-13 --set sky.texture={name}"),
                &[&format!("cannot read {name}")],
            );
        }
    }
}

/// The linear color of the sRGB codes (200, 120, 60).
const ORANGE: [f32; 3] = [0.578, 0.188, 0.045];

fn orange_over_black() -> image::RgbImage {
    image::RgbImage::from_fn(64, 32, |_, y| if y < 16 { [200, 120, 60] } else { [0; 3] }.into())
}

/// A TIFF of 4 × 2 pixels in one strip, with these further or other tags. One with no values is left out. The tests use
/// NewSubfileType (254), BitsPerSample (258), Compression (259), PhotometricInterpretation (262), SamplesPerPixel (277),
/// Predictor (317), ColorMap (320), SubIFDs (330), ExtraSamples (338), SampleFormat (339) and YCbCrSubSampling (530).
fn tiff(tags: &[(u16, &[u16])], strip: &[u8]) -> Vec<u8> {
    let length = [strip.len() as u16];
    // The width, the height, and the strip's offset, rows and bytes.
    let usual = [(256, &[4][..]), (257, &[2]), (273, &[8]), (278, &[2]), (279, &length)];
    let mut tags = std::collections::BTreeMap::from_iter([&usual, tags].concat());
    tags.retain(|_, values| !values.is_empty());
    let (mut data, mut entries) = (strip.to_vec(), Vec::new());
    for (tag, values) in &tags {
        let mut bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        if values.len() > 2 {
            let offset = (8 + data.len() as u32).to_le_bytes().to_vec();
            data.extend(std::mem::replace(&mut bytes, offset));
        }
        bytes.resize(4, 0);
        entries.extend(
            [&tag.to_le_bytes()[..], &[3, 0], &(values.len() as u32).to_le_bytes(), &bytes]
                .concat(),
        );
    }
    [
        &b"II*\0"[..],
        &(8 + data.len() as u32).to_le_bytes(),
        &data,
        &(tags.len() as u16).to_le_bytes(),
        &entries,
        &[0; 4],
    ]
    .concat()
}

/// This is why TIFFs are not decoded by `image`. The last assertion fails once that crate reads one of them correctly.
#[test]
fn tiffs_that_the_image_crate_misreads_or_refuses_give_their_colors() {
    let folder = ScratchFolder::new();
    let palette: Vec<u16> = [200, 120, 60].iter().flat_map(|code| [code * 257; 256]).collect();
    let rgb_and = |extra: &'static [u16], predictor: &'static [u16]| {
        [(258, &[8; 4][..]), (262, &[2]), (277, &[4]), (317, predictor), (338, extra)]
    };
    let differences = [[200, 120, 60, 77], [0; 4], [0; 4], [0; 4]].concat().repeat(2);
    for (what, bytes, wanted) in [
        (
            "an unspecified fourth sample, with a predictor",
            tiff(&rgb_and(&[0], &[2]), &differences),
            ORANGE,
        ),
        (
            "premultiplied alpha",
            tiff(&rgb_and(&[1], &[1]), &[100, 60, 30, 128].repeat(8)),
            ORANGE.map(|light| light / 2.0),
        ),
        (
            "a palette",
            tiff(&[(258, &[8]), (262, &[3]), (277, &[1]), (320, &palette)], &[7; 8]),
            ORANGE,
        ),
        // JPEG's matrix gives (137, 85, 173). Each block has four lumas and one pair of chromas.
        (
            "subsampled YCbCr",
            tiff(
                &[(258, &[8; 3]), (262, &[6]), (277, &[3]), (530, &[2, 2])],
                &[137, 137, 137, 137, 85, 173].repeat(2),
            ),
            ORANGE,
        ),
    ] {
        folder.write("a.tif", &bytes);
        assert_colors(upper_and_lower_colors(&folder, "a.tif"), [wanted; 2], what);
        let by_image =
            image::load_from_memory(&bytes).map(|image| image.to_rgba8().get_pixel(3, 0).0);
        assert!(
            !by_image.is_ok_and(|pixel| pixel[0].abs_diff(200) < 3),
            "`image` now reads {what}"
        );
    }
}

/// The tags of a TIFF with 8-bit RGB in this compression, and then `others`.
fn rgb_tags<'a>(compression: &'a [u16], others: &[(u16, &'a [u16])]) -> Vec<(u16, &'a [u16])> {
    [&[(258, &[8; 3][..]), (259, compression), (262, &[2]), (277, &[3])], others].concat()
}

/// LZW codes of 9 bits: Clear, one literal for each byte, and perhaps EndOfInformation (TIFF 6.0, section 13). Early
/// versions of libtiff packed them from the least significant bit.
fn lzw(bytes: &[u8], is_old_style: bool, has_end: bool) -> Vec<u8> {
    let codes = [256]
        .into_iter()
        .chain(bytes.iter().map(|&byte| byte.into()))
        .chain(has_end.then_some(257u16));
    let place = |bit: usize, width: usize| if is_old_style { bit } else { width - 1 - bit };
    let bits = Vec::from_iter(
        codes.flat_map(|code| (0..9).map(move |bit| (code >> place(bit, 9)) as u8 & 1)),
    );
    bits.chunks(8).map(|bits| (0..bits.len()).map(|bit| bits[bit] << place(bit, 8)).sum()).collect()
}

#[test]
fn tiffs_that_libtiff_reads_are_not_taken_for_damaged() {
    use std::io::Write;
    let folder = ScratchFolder::new();
    let (pixels, padded) = ([200, 120, 60].repeat(8), [200, 120, 60].repeat(16));
    let mut deflated = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    deflated.write_all(&padded).unwrap();
    let pack_bits = |padding: &[u8]| [&[23], &pixels[..], padding].concat();
    let mut dangling = tiff(&rgb_tags(&[1], &[]), &pixels);
    *dangling.last_mut().unwrap() = 9;
    // A layer's tag of 2³¹ values, past the end of the file.
    let mut layered = tiff(&rgb_tags(&[1], &[(37724, &[0; 3])]), &pixels);
    *layered.iter_mut().nth_back(8).unwrap() = 128;
    // An 8-bit gray preview comes first, and its link leads to a copy of the main image's directory.
    let main = tiff(&rgb_tags(&[1], &[]), &pixels);
    let mut previewed =
        tiff(&rgb_tags(&[1], &[(254, &[1]), (256, &[1]), (262, &[1]), (277, &[1])]), &pixels);
    let end = previewed.len();
    previewed[end - 4..].copy_from_slice(&(end as u32).to_le_bytes());
    previewed.extend(&main[main[4].into()..]);
    for (what, bytes) in [
        ("old-style LZW", tiff(&rgb_tags(&[5], &[]), &lzw(&pixels, true, true))),
        ("LZW with no end code", tiff(&rgb_tags(&[5], &[]), &lzw(&pixels, false, false))),
        ("LZW with more rows", tiff(&rgb_tags(&[5], &[(278, &[4])]), &lzw(&padded, false, true))),
        (
            "Deflate with more rows",
            tiff(&rgb_tags(&[8], &[(278, &[4])]), &deflated.finish().unwrap()),
        ),
        ("PackBits and a byte of padding", tiff(&rgb_tags(&[32773], &[]), &pack_bits(&[0]))),
        ("PackBits and another run", tiff(&rgb_tags(&[32773], &[]), &pack_bits(&[250, 0]))),
        ("no strip lengths", tiff(&rgb_tags(&[1], &[(279, &[])]), &pixels)),
        ("a length past the end", tiff(&rgb_tags(&[1], &[(279, &[9999])]), &pixels)),
        ("a link to no second page", dangling),
        ("a large private tag", layered),
        ("a preview first", previewed),
    ] {
        folder.write("a.tif", bytes);
        assert_colors(upper_and_lower_colors(&folder, "a.tif"), [ORANGE; 2], what);
    }
    for is_old_style in [false, true] {
        folder.write("a.tif", tiff(&rgb_tags(&[5], &[]), &lzw(&pixels[..20], is_old_style, false)));
        folder.assert_refuses("check paper-13 --set sky.texture=a.tif", &["cut short"]);
    }
}

#[test]
fn a_sound_file_that_cannot_be_read_is_refused_for_its_true_cause() {
    let folder = ScratchFolder::new();
    orange_over_black().save(folder.path("a.jpg")).unwrap();
    // A JPEG with other bytes in its frame header: its marker's code at 1, its precision at 4 and its height at 5.
    let jpeg = |changes: &[(usize, u8)]| {
        let mut bytes = folder.read("a.jpg");
        let frame = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        changes.iter().for_each(|&(at, byte)| bytes[frame + at] = byte);
        bytes
    };
    let with_tags = |compression, others| tiff(&rgb_tags(compression, others), &[0; 48]);
    for (bytes, cause) in [
        (jpeg(&[(1, 0xc1), (4, 12)]), "12-bit"),
        (jpeg(&[(1, 0xc9)]), "arithmetic"),
        (jpeg(&[(6, 0)]), "DNL"),
        (with_tags(&[34925], &[]), "LZMA"),
        (with_tags(&[1], &[(258, &[5, 6, 5])]), "mixed BitsPerSample"),
        (with_tags(&[1], &[(262, &[32803])]), "photometric"),
        (with_tags(&[1], &[(339, &[2; 3])]), "signed"),
        (with_tags(&[1], &[(254, &[1]), (330, &[8])]), "raw"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\x04CgBI\x50\0\x20\x06".into(), "iOS"),
        (b"\0\0\0\x18ftypheic".into(), "HEIC"),
        (b"version https://git-lfs.github.com/spec/v1\n".into(), "git lfs pull"),
        (Vec::new(), "empty"),
    ] {
        folder.write("sky", bytes);
        let ProcessOutput { status, stderr, .. } =
            folder.run("check paper-13 --set sky.texture=sky");
        assert!(
            status == Some(2) && stderr.contains(cause) && !stderr.contains("damaged"),
            "{stderr}"
        );
    }
}

#[test]
fn another_picture_in_place_of_the_downloaded_milky_way_is_an_error() {
    use kerr_render::{assets::FileSystem, render::Renderer, shade::Assets};
    let scene = scene("camera.fov=1 render.width=4 stars.catalog=none");
    for image in [gray_over_black(64), orange_over_black().into()] {
        let mut jpeg = std::io::Cursor::new(Vec::new());
        image.write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
        let jpegs = [&*jpeg.into_inner().leak(); 2];
        let assets = Assets::from_downloads(FileSystem, Some(jpegs)).reload(&scene.look).unwrap();
        let error = Renderer::new(&scene, &assets).render().err().unwrap();
        assert!(error.to_string().contains("another picture"), "{error}");
    }
}

/// This is why JPEGs and EXRs are not decoded by `image`. It tests that crate, and not ours.
#[test]
fn the_image_crate_accepts_a_truncated_jpeg_and_cannot_read_a_gray_exr() {
    use exr::prelude::*;
    let folder = ScratchFolder::new();
    let noise =
        image::RgbImage::from_fn(128, 64, |x, y| [(x * x * 31 + y * y * y * 17) as u8; 3].into());
    noise.save(folder.path("a.jpg")).unwrap();
    let bytes = folder.read("a.jpg");
    assert!(image::load_from_memory(&bytes[..bytes.len() / 2]).is_ok());
    let gray = SpecificChannels::build().with_channel::<f32>("Y").with_pixel_fn(|_| (0.5,));
    Image::from_channels((8, 4), gray).write().to_file(folder.path("a.exr")).unwrap();
    assert!(image::open(folder.path("a.exr")).is_err());
}

#[test]
fn webp_bmp_tga_gif_and_qoi_are_read() {
    let folder = ScratchFolder::new();
    for name in ["a.webp", "a.bmp", "a.TGA", "a.gif", "a.qoi"] {
        orange_over_black().save(folder.path(name)).unwrap();
        assert_colors(upper_and_lower_colors(&folder, name), [ORANGE, [0.0; 3]], name);
        let bytes = folder.read(name);
        folder.write(name, &bytes[..bytes.len() / 2]);
        folder.assert_refuses(&format!("check paper-13 --set sky.texture={name}"), &[name]);
    }
}

#[test]
#[ignore = "needs ffmpeg and ImageMagick"]
fn what_ffmpeg_and_imagemagick_write_is_read() {
    let folder = ScratchFolder::new();
    orange_over_black().save(folder.path("a.png")).unwrap();
    for (options, name) in [
        ("-pix_fmt yuv420p", "420.tif"),
        ("-pix_fmt yuv422p -compression_algo lzw", "422.tif"),
        ("-pix_fmt yuv444p", "444.tif"),
        ("-pix_fmt rgba", "b.tga"),
        ("-pix_fmt bgra", "b.bmp"),
        ("-quality 100", "b.webp"),
    ] {
        folder.run_tool("ffmpeg", &format!("-v error -i a.png {options} {name}"));
        assert_colors(upper_and_lower_colors(&folder, name), [ORANGE, [0.0; 3]], name);
    }
    for options in [
        "-type Palette",
        "-type Palette -compress LZW",
        "-compress JPEG -quality 100",
        "-compress Zstd",
        "-colorspace YCbCr",
    ] {
        folder.run_tool("convert", &format!("a.png -type TrueColor {options} c.tif"));
        assert_colors(upper_and_lower_colors(&folder, "c.tif"), [ORANGE, [0.0; 3]], options);
    }
}

#[test]
fn a_narrow_range_png_has_its_black_at_16_and_its_white_at_235() {
    let folder = ScratchFolder::new();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 64, 32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(png::chunk::cICP, &[1, 13, 0, 0]).unwrap();
    let codes = orange_over_black()
        .iter()
        .map(|&code| (16.0 + f32::from(code) * 219.0 / 255.0).round() as u8)
        .collect::<Vec<_>>();
    writer.write_image_data(&codes).unwrap();
    writer.finish().unwrap();
    folder.write("a.png", bytes);
    let found = upper_and_lower_colors(&folder, "a.png");
    assert_colors(found, [ORANGE, [0.0; 3]], "narrow range");
    assert_eq!(found[1], [0.0; 3]);
}

/// A linear sRGB color, and its CIE XYZ by the matrix of IEC 61966-2-1.
const BROWN: [f32; 3] = [0.5, 0.25, 0.125];
const BROWN_XYZ: [f32; 3] = [0.3182, 0.2941, 0.1583];

#[test]
fn an_exrs_color_space_may_be_named_or_be_xyz() {
    use exr::prelude::*;
    let folder = ScratchFolder::new();
    let save = |color: [f32; 3], id: Option<&str>, white: Option<Vec2<f32>>| {
        let mut image = Image::from_channels(
            (8, 4),
            SpecificChannels::rgb(move |_| <(f32, f32, f32)>::from(color)),
        );
        image
            .layer_data
            .attributes
            .other
            .extend(id.map(|id| ("colorInteropID".into(), AttributeValue::Text(id.into()))));
        image.attributes.chromaticities = white.map(|white| attribute::Chromaticities {
            red: Vec2(1.0, 0.0),
            green: Vec2(0.0, 1.0),
            blue: Vec2(0.0, 0.0),
            white,
        });
        image.write().to_file(folder.path("a.exr")).unwrap();
    };
    // sRGB's red in ACEScg, in ACES 2065-1 and in BT.2020 (ITU-R BT.2087).
    for (id, red) in [
        ("lin_ap1_scene", [0.6131, 0.0702, 0.0206]),
        ("lin_ap0_scene", [0.4396, 0.0898, 0.0175]),
        ("lin_rec2020_scene", [0.6274, 0.0691, 0.0164]),
    ] {
        save(red, Some(id), None);
        assert_colors(upper_and_lower_colors(&folder, "a.exr"), [[1.0, 0.0, 0.0]; 2], id);
    }
    for white in [Vec2(0.3127, 0.329), Vec2(1.0 / 3.0, 1.0 / 3.0)] {
        save(BROWN_XYZ, None, Some(white));
        assert_colors(upper_and_lower_colors(&folder, "a.exr"), [BROWN; 2], "XYZ");
    }
    save(BROWN, Some("acescct"), None);
    folder.assert_refuses("check paper-13 --set sky.texture=a.exr", &["acescct"]);
}

#[test]
fn an_exr_of_luminance_and_chroma_is_refused_for_that_reason() {
    use exr::prelude::*;
    let folder = ScratchFolder::new();
    let channels = SpecificChannels::build()
        .with_channel::<f32>("BY")
        .with_channel::<f32>("RY")
        .with_channel::<f32>("Y");
    Image::from_channels((8, 4), channels.with_pixel_fn(|_| (-0.5, 0.7, 0.3)))
        .write()
        .to_file(folder.path("a.exr"))
        .unwrap();
    folder.assert_refuses("check paper-13 --set sky.texture=a.exr", &["luminance and chroma"]);
}

#[test]
fn a_radiance_file_may_have_either_signature_any_orientation_or_xyz() {
    let folder = ScratchFolder::new();
    // An RGBE pixel's value is its byte over 256, times 2^(exponent − 128).
    let pixel = |color: [f32; 3]| {
        [color.map(|light| (light * 256.0).round() as u8).as_slice(), &[128]].concat()
    };
    let upper_first = [pixel(BROWN).repeat(7 * 8), vec![0; 4 * 7 * 8]];
    let lower_first = [upper_first[1].clone(), upper_first[0].clone()];
    let columns = [pixel(BROWN).repeat(3), vec![0; 12]].concat().repeat(4);
    for (header, pixels) in [
        ("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16 +X 7\n", upper_first.concat()),
        ("#?RADIANCE\n\n+Y 16 +X 7\n", lower_first.concat()),
        ("#?RADIANCE\n\n+X 4 -Y 6\n", columns),
        (
            "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 16 +X 7\n",
            [pixel(BROWN_XYZ).repeat(56), vec![0; 224]].concat(),
        ),
    ] {
        folder.write("a.hdr", [header.as_bytes(), &pixels].concat());
        assert_colors(upper_and_lower_colors(&folder, "a.hdr"), [BROWN, [0.0; 3]], header);
    }
}

#[test]
fn an_exr_cube_map_has_its_faces_where_openexr_says() {
    use exr::prelude::*;
    let folder = ScratchFolder::new();
    // The faces are +X, −X, +Y, −Y, +Z and −Z, where +Y is up, +Z is the center and +X is to its left.
    let mut cube = Image::from_channels(
        (8, 48),
        SpecificChannels::rgb(|at: Vec2<usize>| {
            <(f32, f32, f32)>::from([(at.y() / 8) as f32 + 1.0; 3])
        }),
    );
    cube.layer_data.attributes.environment_map = Some(attribute::EnvironmentMap::Cube);
    cube.write().to_file(folder.path("a.exr")).unwrap();
    for (face, turn) in
        (1..).zip(["yaw=-90", "yaw=90", "pitch=90", "pitch=-90", "yaw=5", "yaw=180"])
    {
        let view = format!(
            "render.tracer=flat camera.r=1e9 camera.theta=90 camera.fov=1 render.width=1 camera.{turn}"
        );
        let light = luminance(&render_light(&format!(
            "{RAW_LIGHT} {view} sky.texture={}",
            folder.path("a.exr").display()
        )));
        assert!((light[0] - f64::from(face)).abs() < 0.01, "{turn}: {light:?}");
    }
}

#[test]
#[ignore = "needs OpenEXR's tools and ffmpeg"]
fn a_cube_map_from_exrenvmap_is_the_panorama_that_it_was_made_from() {
    let folder = ScratchFolder::new();
    let smooth = |x: usize, y: usize| {
        let (horizontal, up) = (y as f32 / 127.0 * std::f32::consts::PI).sin_cos();
        let (sin, cos) = (x as f32 / 255.0 * std::f32::consts::TAU).sin_cos();
        (1.0 + horizontal * sin, 1.0 + up, 1.0 + horizontal * cos)
    };
    exr::prelude::write_rgb_file(folder.path("a.exr"), 256, 128, smooth).unwrap();
    // ffmpeg rewrites the file first. `exrenvmap` would copy the `exr` crate's count of chunks, which is wrong for the
    // cube.
    folder.run_tool("ffmpeg", "-v error -i a.exr plain.exr");
    folder.run_tool("exrenvmap", "-li -c -w 64 plain.exr cube.exr");
    exr::prelude::write_rgb_file(folder.path("mirrored.exr"), 256, 128, |x, y| smooth(255 - x, y))
        .unwrap();
    let [flat, cube, mirrored] = ["a.exr", "cube.exr", "mirrored.exr"].map(|name| {
        let view =
            "render.tracer=flat camera.r=1e9 camera.projection=equirectangular render.width=48";
        let light = render_light(&format!(
            "{RAW_LIGHT} {view} sky.texture={}",
            folder.path(name).display()
        ));
        light
            .values()
            .iter()
            .flat_map(|pixel| &pixel.0[..3])
            .map(|&light| f64::from(light))
            .collect::<Vec<_>>()
    });
    Reference::new(flat, 3 * 48).assert_matches(
        "a cube map against its panorama",
        &cube,
        Limit::Unseen,
        &mirrored,
    );
}

#[test]
fn a_panorama_that_is_not_two_to_one_and_has_no_tags_gets_a_message() {
    let folder = ScratchFolder::new();
    let stderr_for = |width: u32, height: u32| {
        folder.write_gray_png("a.png", width, height, |_, _| 9);
        folder.run_ok("check paper-13 --set sky.texture=a.png").stderr
    };
    assert!(
        [stderr_for(48, 32), stderr_for(96, 16), stderr_for(16, 96)]
            .iter()
            .all(|text| text.contains("warning: a.png") && text.contains("cube map"))
    );
    assert!(stderr_for(96, 24).contains("GPano") && !stderr_for(129, 64).contains("warning"));
}

#[test]
fn a_planets_map_that_is_not_twice_as_wide_as_high_gets_a_warning() {
    let folder = ScratchFolder::new();
    folder.write("a.toml", "[[object]]\ntexture = 'map.ppm'\n");
    folder.write("map.ppm", "P3 1 1 255  0 0 255\n");
    assert!(folder.run_ok("check a.toml").stderr.contains("map.ppm: it is 1 × 1 and not 2:1"));
    folder.write("map.ppm", "P3 2 1 255  0 0 255  255 0 0\n");
    assert!(!folder.run_ok("check a.toml").stderr.contains("2:1"));
}

#[test]
fn a_map_that_several_planets_share_gets_one_warning() {
    let folder = ScratchFolder::new();
    let planet = |(phi, map): (u8, &str)| {
        folder.write(map, "P3 1 1 255  0 0 255\n");
        format!("[[object]]\nphi = {phi}\ntexture = '{map}'\n")
    };
    folder.write("a.toml", [(0, "a.ppm"), (90, "b.ppm"), (180, "a.ppm")].map(planet).concat());
    assert_eq!(folder.run_ok("check a.toml").stderr.matches("a.ppm: it is 1 × 1").count(), 1);
}
