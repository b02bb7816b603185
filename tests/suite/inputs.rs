//! Scenes, textures and catalogs as people really have them.

use image::{DynamicImage, ImageEncoder, codecs::png::PngEncoder};
use kerr_render::scene::Draft;

use crate::support::*;

#[test]
fn a_scene_is_the_same_however_it_is_saved_or_spelled() {
    let folder = Folder::new();
    let clean = "[black_hole]\nspin = 0.5\n[camera]\nr = 10.0\nmotion = \"free-fall\"\n[render]\nwidth = 100\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace("10.0", "10").replace("100", "1e2").into_bytes(),
        clean
            .replace("free-fall", "Free_Fall")
            .replace("black_hole", "Black-Hole")
            .replace("spin", "SPIN")
            .into_bytes(),
        [b"# caf\xe9\n\n", clean.as_bytes()].concat(),
        utf16,
    ] {
        assert_eq!(
            Draft::open(folder.write("Scène 1.TOML", bytes)).unwrap().check().unwrap(),
            Draft::parse(clean).unwrap().check().unwrap()
        );
    }
}

#[test]
fn a_path_is_relative_to_the_scene_and_may_have_spaces_and_accents() {
    let folder = Folder::new();
    folder.write("scenes/a.toml", "sky.texture = \"Voie lactée.PNG\"");
    folder.gray("scenes/Voie lactée.PNG", 2, 1, |_, _| 1);
    assert!(folder.ok("check scenes/a.toml").stderr.contains("ready"));
}

/// The light of a panorama's upper and lower halves.
fn halves(folder: &Folder, name: &str) -> [[f32; 3]; 2] {
    let view = "render.tracer=flat camera.theta=90 camera.yaw=90 camera.projection=equirectangular camera.fov=1 render.width=1 render.height=91";
    let light = render(&format!("{PLAIN} {view} sky.texture={}", folder.path(name).display()));
    [0, 90].map(|row| [0, 1, 2].map(|channel| light.row(row)[0].0[channel]))
}

#[track_caller]
fn assert_colors(found: [[f32; 3]; 2], wanted: [[f32; 3]; 2], what: &str) {
    assert!(
        found.as_flattened().iter().zip(wanted.as_flattened()).all(|(a, b)| (a - b).abs() < 0.012),
        "{what}: {found:?}"
    );
}

/// sRGB's code 188 is half of white's light.
const GRAY_OVER_BLACK: [[f32; 3]; 2] = [[0.5029; 3], [0.0; 3]];

fn gray_over_black(width: u32) -> DynamicImage {
    image::GrayImage::from_fn(width, 32, |_, y| [if y < 16 { 188 } else { 0 }].into()).into()
}

#[test]
fn a_texture_gives_the_same_light_in_every_format_and_shape() {
    let folder = Folder::new();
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
        assert_colors(halves(&folder, name), GRAY_OVER_BLACK, name);
    }
}

#[test]
fn a_half_float_exr_is_read_in_each_compression() {
    use exr::prelude::*;
    let folder = Folder::new();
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
        assert_colors(halves(&folder, "a.exr"), GRAY_OVER_BLACK, &compression.to_string());
    }
}

#[test]
#[ignore = "needs OpenEXR's tools"]
fn a_tiled_exr_with_mipmaps_is_read_in_dreamworks_compressions() {
    use exr::prelude::*;
    let folder = Folder::new();
    let color = |_, y: usize| <(f16, f16, f16)>::from(GRAY_OVER_BLACK[y / 16].map(f16::from_f32));
    write_rgb_file(folder.path("a.exr"), 64, 32, color).unwrap();
    for options in ["-z dwaa", "-z dwab -m"] {
        folder.tool("exrmaketiled", &format!("{options} a.exr b.exr"));
        assert_colors(halves(&folder, "b.exr"), GRAY_OVER_BLACK, options);
    }
}

#[test]
fn an_exr_may_be_gray_or_cropped_or_have_other_primaries() {
    use exr::prelude::*;
    let folder = Folder::new();
    let gray =
        |name| SpecificChannels::build().with_channel::<f32>(name).with_pixel_fn(|_| (0.5029,));
    let mut upper_half = Image::from_channels((64, 16), gray("Y"));
    upper_half.attributes.display_window = IntegerBounds::from_dimensions((64, 32));
    upper_half.write().to_file(folder.path("a.exr")).unwrap();
    assert_colors(halves(&folder, "a.exr"), GRAY_OVER_BLACK, "gray");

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
    assert_colors(halves(&folder, "a.exr"), [[1.0, 0.0, 0.0]; 2], "ACEScg");

    Image::from_channels((8, 4), gray("Z")).write().to_file(folder.path("a.exr")).unwrap();
    folder.refuses("check paper-13 --set sky.texture=a.exr", &["a.exr", "R, G and B"]);
}

#[test]
#[ignore = "needs 4 GB of memory"]
fn a_panorama_of_the_largest_size_is_read() {
    use std::io::{Seek, SeekFrom, Write};
    const ROW: u64 = 3 * 32768;
    let folder = Folder::new();
    let mut file = std::fs::File::create(folder.path("a.ppm")).unwrap();
    let header = b"P6 32768 16384 255\n";
    file.write_all(header).unwrap();
    file.set_len(header.len() as u64 + 16384 * ROW).unwrap();
    // Only the rows around latitude 45° are looked at.
    file.seek(SeekFrom::Current(3700 * ROW as i64)).unwrap();
    file.write_all(&vec![188; 800 * ROW as usize]).unwrap();
    assert_colors(halves(&folder, "a.ppm"), GRAY_OVER_BLACK, "32768 × 16384");
}

#[test]
fn a_textures_color_profile_is_applied() {
    let folder = Folder::new();
    let save = |image: DynamicImage, tag: &dyn Fn(&mut PngEncoder<&mut Vec<u8>>)| {
        let mut bytes = Vec::new();
        let mut encoder = PngEncoder::new(&mut bytes);
        tag(&mut encoder);
        image.write_with_encoder(encoder).unwrap();
        folder.write("a.png", bytes);
        halves(&folder, "a.png")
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
    let folder = Folder::new();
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
        (
            "-type TrueColor -resize 70x35 -interlace Plane -define tiff:tile-geometry=32x32 ",
            "planes.tif",
        ),
    ] {
        folder.tool("convert", &format!("a.png {options}{name}"));
        assert_colors(halves(&folder, name), GRAY_OVER_BLACK, options);
    }
    for kind in ["associated", "unassociated"] {
        let veil = "-alpha set -channel A -evaluate set 50% +channel";
        folder.tool("convert", &format!("a.png {veil} -define tiff:alpha={kind} veil.tif"));
        assert_colors(halves(&folder, "veil.tif"), [[0.2515; 3], [0.0; 3]], kind);
    }
}

#[test]
#[ignore = "needs ImageMagick, and Ghostscript's color profiles"]
fn a_cmyk_jpeg_is_converted_by_its_profile() {
    let folder = Folder::new();
    // A brick red that inks can print: sRGB (188, 89, 63).
    let profiles = "/usr/share/color/icc/ghostscript";
    let inks = format!(
        "-profile {profiles}/srgb.icc -intent Relative -profile {profiles}/default_cmyk.icc"
    );
    folder.tool("convert", &format!("-size 16x8 xc:#bc593f {inks} a.jpg"));
    let brick = halves(&folder, "a.jpg")[0];
    for (found, wanted) in brick.into_iter().zip([0.503, 0.1, 0.05]) {
        within("a printed color", f64::from(found) - wanted, 0.03);
    }
}

#[test]
fn each_exif_orientation_is_undone() {
    let folder = Folder::new();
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
        luminance(&render(&format!("{PLAIN} {view} sky.texture={}", folder.write("a.png", bytes))))
    };
    // Each is its own inverse, but for the two quarter turns.
    for (orientation, inverse) in [(2, 2), (3, 3), (4, 4), (5, 5), (6, 8), (7, 7), (8, 6)] {
        let mut stored = upright.clone();
        stored.apply_orientation(image::metadata::Orientation::from_exif(inverse).unwrap());
        assert!(
            difference(&picture(orientation, &stored), &picture(1, &upright)) < 1e-3,
            "{orientation}"
        );
    }
}

#[test]
fn texels_that_are_not_light_do_not_spread() {
    let folder = Folder::new();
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
    let light = luminance(&render(&format!(
        "{PLAIN} {view} sky.texture={}",
        folder.path("a.exr").display()
    )));
    assert!(light.iter().all(|value| (0.98..1.001).contains(value)), "{light:?}");
}

#[test]
fn a_texture_that_is_cut_short_is_an_error_that_names_it() {
    let folder = Folder::new();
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
            folder.refuses(
                &format!("check paper-13 --set sky.texture={name}"),
                &[&format!("cannot read {name}")],
            );
        }
    }
}

#[test]
fn a_catalog_is_the_same_however_it_is_exported() {
    let folder = Folder::new();
    let picture = |text: &str| {
        let view = "sky.frame=equatorial render.tracer=flat camera.theta=90 render.width=48";
        render(&format!("{PLAIN} {view} stars.catalog={}", folder.write("stars.csv", text)))
    };
    let clean = picture("ra_deg,dec_deg,vmag,b_v\n10.5,-3.25,1.5,1.2\n350,4,2,0.65\n");
    assert!((2..20).contains(&luminance(&clean).iter().filter(|&&light| light > 3e-4).count()));
    for text in [
        "\u{feff}My stars;;;\r\n\r\nRA_DEG;Dec_Deg;Vmag;B-V\r\n10,5;-3,25;1,5;1,2\r\n;;;\r\n350;4;2;\r\n",
        "# exported\nname\tvmag\tra deg\tdec deg\tb_v\n\"A, b\"\t1.5\t10.5\t-3.25\t1.2\n# more\nB\t2\t350\t+4\tNaN",
        "name,ra,dec,Vmag (mag),B-V (mag)\n#N/A,10.5,-3.25,1.5,1.2\n#12,350,4,2,\n",
        "# %ECSV 1.0\nra_deg dec_deg vmag b_v\n10.5 -3.25 1.5 1.2\n350 4 2 \"\"\n",
        "RAJ2000;_RAJ2000;_DEJ2000;Vmag;B-V\n00 42 00;10.5;-3.25;1.5;1.2\n23 20 00;350;4;2;99.99\n",
        "_RAJ2000|_DEJ2000|Vmag|B-V\ndeg|deg|mag|mag\n---|---|---|---\n10.5| -3.25|1.5|1.2\n350|4|2| \n",
    ] {
        assert!(picture(text) == clean, "{text}");
    }
    for (text, word) in [
        ("ra_deg,dec_deg,vmag\n1,2,3\n\n1,95,3", "line 4: dec_deg"),
        ("ra_deg,dec_deg,vmag\n1,5,2,3", "decimal commas"),
        ("ra,dec\n1,2", "ra_deg"),
        ("ra,dec,vmag\n23.5,2,3", "hours"),
        ("ra_deg,dec_deg,vmag,name\n1,2,3,\"A\n4,5,6,B\n", "line 2: a quotation mark"),
        ("ra_deg,dec_deg,vmag\n1,2,3\n#DIV/0!,2,3", "line 3: ra_deg"),
    ] {
        folder.write("stars.csv", text);
        folder.refuses("check gargantua --set stars.catalog=stars.csv", &["stars.csv", word]);
    }
}

#[test]
fn a_row_without_a_magnitude_is_left_out_with_a_warning_unless_it_is_cut_short() {
    let folder = Folder::new();
    let check = "check paper-13 --set stars.catalog=stars.csv";
    folder.write("stars.csv", "name,ra_deg,dec_deg,vmag\nA,1,2,3\nnova,,,\nB,4,5,NaN\n");
    assert!(
        folder
            .ok(check)
            .stderr
            .contains("stars.csv: rows with no place or vmag are left out: 2, from line 3")
    );
    folder.write("stars.csv", "name,ra_deg,dec_deg,vmag\nA,1,2,3\nB,4,5");
    folder.refuses(check, &["line 3: vmag"]);
}

#[test]
fn a_catalog_of_ten_million_stars_gives_its_summed_light() {
    use std::io::Write;
    let folder = Folder::new();
    let count = 10_000_000;
    let mut text = b"ra_deg,dec_deg,vmag\n".to_vec();
    for index in 0..count {
        let ra = (f64::from(index) * 137.507_764) % 360.0;
        let dec = (2.0 * (f64::from(index) + 0.5) / f64::from(count) - 1.0).asin().to_degrees();
        writeln!(text, "{}e-3,{}e-3,10", (ra * 1e3) as i32, (dec * 1e3) as i32).unwrap();
    }
    let view = "render.tracer=flat camera.yaw=90 render.width=32";
    let light = luminance(&render(&format!(
        "{PLAIN} {view} stars.catalog={}",
        folder.write("many.csv", text)
    )));
    within(
        "ten million stars",
        light.iter().sum::<f64>()
            / light.len() as f64
            / (1e7 * 2e-9 / (4.0 * std::f64::consts::PI))
            - 1.0,
        0.02,
    );
}
