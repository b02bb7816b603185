//! Shading: texture filtering and antialiasing, the disk's radiance and turbulence, and the film's exposure and glare.
//!
//! Filtering is compared with renders of 256 samples per pixel, or with patterns whose mean is known. The disk's color
//! is compared with Planck's law, integrated here over the CIE 1931 table. A pixel's *footprint* is the area of the sky
//! or the disk that it covers, which lensing stretches.

use std::f64::consts::TAU;

use kerr_render::kerr::BlackHole;
use kerr_render::scene::Scene;
use kerr_render::trace::Fate;

use crate::compare::{Limit, Reference};
use crate::physics::chromaticity;
use crate::support::*;

/// The built-in scene `gargantua`, with a thin disk in place of its clouds.
fn thin_gargantua(settings: &str) -> Scene {
    built_in_scene("gargantua", &format!("disk.thickness=0 {settings}"))
}

/// A control for texture filtering, whose footprints are too small: the middle pixel of each 3 × 3 in a picture of three
/// times the size. `render` takes the settings of that picture.
fn aliased(width: usize, height: usize, render: impl Fn(&str) -> Vec<f64>) -> Vec<f64> {
    let large = render(&format!(
        "render.samples=1 render.width={} render.height={}",
        3 * width,
        3 * height
    ));
    let rows = large.chunks(3 * width).skip(1).step_by(3);
    rows.flat_map(|row| row.iter().skip(1).step_by(3)).copied().collect()
}

#[test]
fn checks_finer_than_the_pixels_are_even_gray_up_to_the_shadow() {
    let folder = ScratchFolder::new();
    let view = format!(
        "{RAW_LIGHT} render.shifts=none black_hole.spin=0.9 camera.r=15 camera.fov=90 render.width=320 render.height=240"
    );
    let check = |x: u32, y: u32| if (x + y).is_multiple_of(2) { 255 } else { 0 };
    let [checks, large_checks] = [4096, 256]
        .map(|width| folder.write_gray_png(&format!("{width}.png"), width, width / 2, check));
    let white = folder.write_gray_png("white.png", 2, 1, |_, _| 255);
    let picture = |sky: &str, more: &str| {
        luminance(&render_light(&format!("{view} sky.texture={sky} {more}")))
    };
    let gray = Vec::from_iter(picture(&white, "").iter().map(|white| white / 2.0));
    let (ours, control) = (picture(&checks, ""), aliased(320, 240, |more| picture(&checks, more)));
    let rms_error = |picture: &[f64]| {
        let sky = picture.iter().zip(&gray).filter(|(_, gray)| **gray > 0.05);
        rms(sky.map(|(light, gray)| light / gray - 1.0))
    };
    Limit::Unseen.assert_separates(
        "one-texel checks, over the whole sky",
        rms_error(&ours),
        rms_error(&control),
    );
    // A known miss: where lensing enlarges the checks to about a pixel, they leave a moiré.
    let control = picture(&large_checks, "");
    Reference::new(gray, 320).assert_matches_scaled_down(
        8,
        "one-texel checks",
        &ours,
        Limit::Unseen,
        &control,
    );
}

#[test]
fn stripes_four_pixels_apart_keep_over_half_their_contrast() {
    let folder = ScratchFolder::new();
    let stripes =
        folder.write_gray_png("stripes.png", 2880, 1440, |x, _| if x % 8 < 4 { 255 } else { 0 });
    let view = "render.shifts=none camera.r=1e9 camera.theta=90 camera.yaw=90 camera.projection=equirectangular camera.fov=16 render.width=64 render.height=4";
    let light = luminance(&render_light(&format!("{RAW_LIGHT} {view} sky.texture={stripes}")));
    let contrast =
        light.iter().copied().fold(0.0, f64::max) - light.iter().copied().fold(1.0, f64::min);
    assert_within("contrast that stripes lose", 1.0 - contrast, 0.5);
}

#[test]
fn a_striped_sky_is_close_to_its_render_with_256_samples_up_to_the_shadow() {
    let folder = ScratchFolder::new();
    let stripes =
        folder.write_gray_png(
            "stripes.png",
            1024,
            512,
            |x, y| if (x + y / 2) % 16 < 8 { 255 } else { 0 },
        );
    let view = format!(
        "{RAW_LIGHT} sky.texture={stripes} render.shifts=none black_hole.spin=0.9 camera.r=20 camera.fov=70 render.width=128 render.height=96"
    );
    let picture = |more: &str| luminance(&render_light(&format!("{view} {more}")));
    let (reference, ours) = (Reference::new(picture("render.samples=256"), 128), picture(""));
    // At full size this is a known miss, beside the shadow.
    reference.assert_matches_scaled_down(
        2,
        "a striped sky",
        &ours,
        Limit::SideBySide,
        &aliased(128, 96, picture),
    );
    reference.assert_same_total("a striped sky", &ours, Limit::OneCode);
}

#[test]
fn thin_gas_at_a_grazing_angle_is_close_to_its_render_with_256_samples() {
    let view = format!("{RAW_LIGHT} camera.fov=30 render.width=192 render.height=96");
    let picture =
        |more: &str| luminance(&render_picture(&thin_gargantua(&format!("{view} {more}"))).light);
    let (reference, ours) = (Reference::new(picture("render.samples=256"), 192), picture(""));
    // That the disk's far tips do not meet `Limit::SideBySide` is a known miss.
    reference.assert_matches("thin gas", &ours, Limit::SameLook, &aliased(192, 96, picture));
    reference.assert_same_total("thin gas", &ours, Limit::Unseen);
}

#[test]
fn the_photon_ring_has_its_flux_in_every_sector() {
    // From near the axis, the photon ring is seen alone inside the disk's inner edge. It is a fifth of a pixel wide.
    let view = format!(
        "{RAW_LIGHT} {SMOOTH_DISK} black_hole.spin=0.6 disk.inner=12 disk.profile=uniform camera.projection=distant camera.theta=25 camera.field=18 render.width=72 render.height=72"
    );
    let sectors = |samples: &str| {
        let mut flux = [0.0; 72];
        for (i, light) in luminance(&render_light(&format!("{view} render.samples={samples}")))
            .into_iter()
            .enumerate()
        {
            let x = (i % 72) as f64 - 35.5;
            let y = (i / 72) as f64 - 35.5;
            flux[(y.atan2(x) / TAU * 72.0 + 72.0) as usize % 72] +=
                if x.hypot(y) < 34.0 { light } else { 0.0 };
        }
        flux
    };
    let supersampled = sectors("256");
    let [ours, one_ray] = ["auto", "1"].map(|samples| {
        let pairs = sectors(samples).into_iter().zip(supersampled);
        max_of(pairs.map(|(flux, expected)| (flux / expected - 1.0).abs()))
    });
    Limit::SideBySide.assert_separates("photon ring's worst sector", ours, one_ray);
}

/// The CIE XYZ of a blackbody, in arbitrary units: Planck's law summed over each nanometer of the CIE 1931 table.
fn planck(kelvin: f64) -> [f64; 3] {
    include_str!("../../data/cie-1931.csv").lines().skip(1).fold([0.0; 3], |sum, line| {
        let row: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let radiance = row[0].powi(-5) / (1.438777e7 / (row[0] * kelvin)).exp_m1();
        [0, 1, 2].map(|i| sum[i] + radiance * row[i + 1])
    })
}

#[test]
fn a_smooth_disks_pixel_is_a_blackbody_at_the_shifted_temperature() {
    let hole = BlackHole::new(0.9).unwrap();
    for shifts in ["all", "color", "none"] {
        let view = scene(&format!(
            "{RAW_LIGHT} {SMOOTH_DISK} black_hole.spin=0.9 disk.temperature=6000 camera.theta=65 render.width=48 render.samples=1 render.shifts={shifts}"
        ));
        let (mut color_error, mut luminance_error, mut count) = (0f64, 0f64, 0);
        for (fate, light) in
            fates_of(&view).values().iter().zip(render_picture(&view).light.values())
        {
            let &Fate::Disk { r, shift, .. } = fate else { continue };
            // `disk.temperature` is that of the peak flux, which is 3.39229e-4 at this spin (see `physics.rs`).
            let kelvin = 6000.0 * (hole.page_thorne_flux(r.into()) / 3.39229e-4).powf(0.25);
            let seen = planck(kelvin * if shifts == "none" { 1.0 } else { shift.into() });
            let emitted = planck(kelvin);
            let [x, y] = chromaticity(*light);
            let sum = seen.iter().sum::<f64>();
            color_error = color_error.max((x - seen[0] / sum).hypot(y - seen[1] / sum));
            let wanted = if shifts == "color" { emitted[1] } else { seen[1] } / planck(6000.0)[1];
            (luminance_error, count) = (
                luminance_error.max((f64::from(light.luminance()) / wanted - 1.0).abs()),
                count + 1,
            );
        }
        assert!(count > 300);
        assert_within("disk's chromaticity", color_error, 0.002);
        assert_within("disk's luminance", luminance_error, 0.01);
    }
}

#[test]
fn a_textures_alpha_lets_the_higher_order_images_and_the_sky_through() {
    let folder = ScratchFolder::new();
    image::RgbaImage::from_pixel(4, 4, [255, 0, 0, 51].into())
        .save(folder.path("red.png"))
        .unwrap();
    image::RgbImage::from_pixel(4, 2, [0, 255, 0].into()).save(folder.path("green.png")).unwrap();
    let [red, green] = ["red.png", "green.png"].map(|name| folder.path(name).display().to_string());
    let light = render_light(&format!(
        "{RAW_LIGHT} disk.texture={red} sky.texture={green} render.shifts=none render.samples=1 render.width=128"
    ));
    // Each crossing of the disk has an opacity of 1/5. This counts the pixels that are blended from so many crossings.
    let count = |layers: i32| {
        let transmittance = 0.8f32.powi(layers);
        light
            .values()
            .iter()
            .filter(|pixel| {
                (pixel.0[0] - 1.0 + transmittance).abs() < 1e-3
                    && (pixel.0[1] - transmittance).abs() < 1e-3
            })
            .count()
    };
    assert!(
        count(0) > 1000 && count(1) > 500 && count(2) > 20,
        "{} {} {}",
        count(0),
        count(1),
        count(2)
    );
}

/// Settings for an unlensed, face-on view of the disk, at 10 pixels per M.
const FACE_ON: &str = "render.tracer=flat render.shifts=none camera.projection=distant camera.theta=0 camera.field=40 disk.inner=6 \
                       disk.profile=uniform render.width=400 render.height=400 render.samples=1";

/// The logarithm of the gas's luminance on a polar grid, by bilinear interpolation: 40 circles from r = 8 in steps of
/// 0.1 M, each with 628 points in steps of 0.01 radians.
fn gas_pattern(settings: &str) -> Vec<Vec<f64>> {
    let light = luminance(&render_light(&format!("{RAW_LIGHT} {FACE_ON} {settings}")));
    let at = |r: f64, phi: f64| {
        let [x, y] = [phi.cos(), phi.sin()].map(|part| 199.5 + r * part);
        let corner = |dx: usize, dy: usize| {
            light[(y as usize + dy) * 400 + x as usize + dx]
                * (1.0 - dx as f64 - x.fract()).abs()
                * (1.0 - dy as f64 - y.fract()).abs()
        };
        (corner(0, 0) + corner(1, 0) + corner(0, 1) + corner(1, 1)).ln()
    };
    (80..120)
        .map(|r| (0..628).map(|step| at(f64::from(r), f64::from(step) * 0.01)).collect())
        .collect()
}

/// Pearson's correlation coefficient.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let center = |values: &[f64]| {
        values
            .iter()
            .map(|value| value - values.iter().sum::<f64>() / values.len() as f64)
            .collect::<Vec<_>>()
    };
    let (a, b) = (center(a), center(b));
    a.iter().zip(&b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64 / (rms(a.clone()) * rms(b))
}

#[test]
fn filaments_are_at_least_ten_times_longer_than_wide() {
    // The pattern must change less over 2 M along a filament, at its best pitch angle, than over 0.2 M across it.
    let patterns = &[0, 1, 2, 3].map(|seed| gas_pattern(&format!("disk.seed={seed}")));
    // The RMS change over an offset of `rings - 4` circles outward and `steps` points around.
    let change = |rings: usize, steps: usize| {
        let places = (5..35).flat_map(|ring| (0..600).map(move |step| (ring, step)));
        rms(places.flat_map(|(ring, step)| {
            patterns
                .iter()
                .map(move |pattern| pattern[ring + rings - 4][step + steps] - pattern[ring][step])
        }))
    };
    let along = (0..=8).map(|rings| change(rings, 20)).fold(f64::INFINITY, f64::min);
    assert_within(
        "change along ten widths of a filament, over that across one",
        along / change(6, 0),
        1.0,
    );
}

#[test]
fn turbulence_orbits_with_the_gas_decorrelates_in_about_one_orbit_and_keeps_its_contrast() {
    let orbit = BlackHole::new(0.0).unwrap().orbital_period(10.0);
    // One pattern has too few spiral arms for a steady contrast, so the circles of three seeds are pooled.
    let rings = |time: f64| {
        [0, 1, 2].map(|seed| gas_pattern(&format!("camera.time={time} disk.seed={seed}"))).concat()
    };
    let start = rings(0.0);
    // Returns the mean correlation with the start, after each circle is rotated by its own Keplerian angle, and the
    // contrast. The picture's angle is φ, rotated and mirrored.
    let correlation_and_contrast = |time: f64| {
        let later = rings(time);
        let followed = |ring: usize| {
            let mut values = later[ring].clone();
            values.rotate_right(
                (time / ((80 + ring % 40) as f64 / 10.0).powf(1.5) * 100.0).round() as usize % 628,
            );
            correlation(&start[ring], &values)
        };
        let mean = later.concat().iter().sum::<f64>() / (120.0 * 628.0);
        (
            (0..120).map(followed).sum::<f64>() / 120.0,
            rms(later.concat().iter().map(|value| value - mean)),
        )
    };
    let found = [0.05, 0.3, 0.55, 0.8, 1.3].map(|orbits| correlation_and_contrast(orbits * orbit));
    assert!(found[0].0 > 0.9 && found[4].0.abs() < 0.2, "{found:?}");
    assert!(
        found.iter().all(|(_, contrast)| (contrast / found[0].1 - 1.0).abs() < 0.3),
        "{found:?}"
    );
}

#[test]
fn automatic_exposure_suits_a_cold_disk_a_hot_one_and_none() {
    for settings in ["disk.temperature=300", "disk.temperature=1200", "disk.temperature=1e7", ""] {
        let mut codes =
            render_picture(&scene(&format!("{settings} render.width=160"))).to_srgb(false).unwrap();
        codes.sort();
        let median = codes[codes.len() / 2];
        let bright = codes[codes.len() - 30];
        assert!(median < 128 && bright > 150, "{settings}: {median} and {bright}");
    }
}

#[test]
fn glare_conserves_light_and_wraps_around_a_360_picture() {
    let sum = |light: &[f64]| light.iter().sum::<f64>();
    let picture =
        |settings: &str| luminance(&render_light(&format!("{RAW_LIGHT} {SMOOTH_DISK} {settings}")));
    for size in
        ["render.width=301 render.height=173", "render.width=40 render.height=200 camera.yaw=20"]
    {
        assert_within(
            "light that glare makes",
            sum(&picture(&format!("{size} film.glare=1"))) / sum(&picture(size)) - 1.0,
            2e-3,
        );
    }
    let panorama = |more: &str| {
        picture(&format!(
            "camera.projection=equirectangular render.width=256 film.glare=0.5 {more}"
        ))
    };
    // Glare does not wrap around the control, which is just short of a full turn.
    let [turned, control] = [360.0, 359.9].map(|fov| {
        let behind = panorama(&format!("camera.yaw=180 camera.fov={fov}"));
        Vec::from_iter(behind.chunks(256).flat_map(|row| [&row[128..], &row[..128]].concat()))
    });
    let ahead = Reference::new(panorama(""), 256);
    ahead.assert_matches("glare across a panorama's seam", &turned, Limit::Rounding, &control);
}

#[test]
fn a_picture_four_times_the_size_has_the_same_exposure_glare_and_starlight() {
    let render = |settings: &str, width: u32| {
        render_picture(&thin_gargantua(&format!(
            "{settings} render.width={width} render.height={}",
            width / 2
        )))
    };
    let pair = |settings: &str| [160, 640].map(|width| render(settings, width));
    let [small, large] = pair("");
    assert_within("exposure, in stops", small.exposure - large.exposure, 0.02);

    // In the shadow and far from the disk, all light is glare.
    let [small, large] = pair("sky.texture=none");
    let without_glare = render("sky.texture=none film.glare=0", 160);
    let small = luminance(&small.light);
    let large = box_downsample(&luminance(&large.light), 640, 4);
    let without_glare = luminance(&without_glare.light);
    // Whether all 7 × 7 pixels around one are black without glare. 483 is the offset of 3 rows and 3 columns.
    let is_only_glare = |i: usize| {
        (0..49).all(|neighbor| {
            without_glare
                .get((i + neighbor / 7 * 160 + neighbor % 7).wrapping_sub(483))
                .is_none_or(|&light| light == 0.0)
        })
    };
    let glare = |light: &[f64]| {
        (0..without_glare.len()).filter(|&i| is_only_glare(i)).map(|i| light[i]).sum::<f64>()
    };
    assert_within("glare", glare(&small) / glare(&large) - 1.0, 0.02);

    let [small, large] = pair("film.exposure=0 sky.brightness=0 disk.visible=false")
        .map(|picture| luminance(&picture.light).iter().sum::<f64>());
    assert_within("total starlight", 16.0 * small / large - 1.0, 0.02);
}

#[test]
fn white_balance_makes_its_blackbody_white() {
    let light = render_light(&format!(
        "{RAW_LIGHT} {SMOOTH_DISK} {FACE_ON} render.width=8 render.height=8 disk.temperature=3200 film.white_balance=3200"
    ));
    assert!(
        light.row(3)[1].0[..3].iter().all(|channel| (channel - 1.0).abs() < 1e-4),
        "{:?}",
        light.row(3)[1]
    );
}

#[test]
fn dither_keeps_the_mean_between_two_codes() {
    // The linear value of the sRGB code 2.3.
    let light = 2.3 / 255.0 / 12.92;
    let folder = ScratchFolder::new();
    let view = format!(
        "{RAW_LIGHT} sky.texture={} sky.brightness={light} render.shifts=none camera.yaw=180 render.width=64",
        folder.write_gray_png("white.png", 2, 1, |_, _| 255)
    );
    let mean = |dither: bool| {
        let codes =
            render_picture(&scene(&format!("{view} film.dither={dither}"))).to_srgb(false).unwrap();
        codes.iter().map(|&code| f64::from(code)).sum::<f64>() / codes.len() as f64
    };
    assert!((mean(true) - 2.3).abs() < 0.02 && mean(false) == 2.0);
}
