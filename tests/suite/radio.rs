//! What a radio astronomer measures in a plasma's picture: fluxes, spectra, the telescope's beam and FITS headers. Also
//! the light travel times (delays) in a ray map.
//!
//! Expected values come from closed forms, from convolving or binning a sharper picture in the test, from SIMBAD, and
//! from the fluxes that the built-in scenes state. The fluxes of 0.526, 1.33 and 1.69 Jy have no recorded source, so
//! they only guard against change. A "beam" here is a telescope's Gaussian point spread function.

use std::collections::HashMap;

use kerr_render::scene::Draft;
use kerr_render::trace::Fate;

use crate::support::*;

/// Settings that make the scene `m87` a Gaussian cloud of plasma.
const CLOUD: &str = "plasma.model=gaussian plasma.emissivity=2.1e-19 plasma.spectral_index=0.5 plasma.flattening=3 \
                     plasma.rotation=1 plasma.radius=3";

/// A square picture of a built-in scene, in janskys per pixel. The name `"cloud"` stands for `m87` with [`CLOUD`].
fn image(name: &str, side: usize, settings: &str) -> Vec<f64> {
    let (name, model) = if name == "cloud" { ("m87", CLOUD) } else { (name, "") };
    let settings = format!("{model} render.width={side} render.height={side} {settings}");
    let radio =
        render_picture(&with_settings(Draft::open(name).unwrap(), &settings).check().unwrap())
            .radio
            .unwrap();
    radio.flux.values().iter().map(|&flux| flux.into()).collect()
}

fn flux(name: &str, settings: &str) -> f64 {
    image(name, 64, settings).iter().sum()
}

/// The values in a FITS file's header, without any quotes.
fn header(bytes: &[u8]) -> HashMap<String, String> {
    let cards =
        bytes.chunks(80).map(String::from_utf8_lossy).take_while(|card| !card.starts_with("END "));
    let value =
        |text: &str| text.split(" /").next().unwrap().trim().trim_matches('\'').trim().to_owned();
    cards
        .filter_map(|card| card.split_once('=').map(|(key, rest)| (key.trim().into(), value(rest))))
        .collect()
}

#[test]
fn a_thin_plasmas_spectrum_is_its_power_law_and_an_opaque_ones_goes_as_the_frequency_to_the_2_5() {
    assert_within("a cloud at 86 GHz", flux("cloud", "plasma.frequency=86e9") / 0.99 - 1.0, 0.01);
    let moved = flux("cloud", "plasma.frequency=86e9 plasma.reference_frequency=86e9");
    assert_within("the same, given at 86 GHz", moved / flux("cloud", "") - 1.0, 1e-6);

    // The photosphere is at r ≈ 4000, where the source function j/α = (ν/ν_p)^2.5/A is unshifted. A is
    // `plasma.absorption`, and ν_p the reference frequency.
    let view = "plasma.radius=1000 plasma.absorption=1e7 plasma.emissivity=1e-17 plasma.spectral_index=1 camera.projection=distant camera.field=1 render.width=1 render.samples=1";
    let radio = render_picture(&scene(&format!("{view} plasma.frequency=460e9"))).radio.unwrap();
    assert_within(
        "an opaque plasma's spectrum",
        radio.total_flux() / radio.pixel.powi(2) / (1e16 * 2f64.powf(2.5)) - 1.0,
        2e-3,
    );
}

#[test]
fn a_beam_takes_light_out_of_the_frame_and_brings_light_in() {
    assert_within(
        "a cloud through a beam of 50 μas",
        flux("cloud", "plasma.beam=50") / 0.526 - 1.0,
        0.005,
    );
    // The reference is the middle of an unblurred picture three times as wide, convolved here with a Gaussian. A beam
    // is its FWHM in μas, which is 2.35482 standard deviations, and M subtends 3.819 μas.
    for (field, beam) in [(8.0, 6.0), (26.0, 50.0)] {
        let sharp = image("cloud", 96, &format!("camera.field={}", 3.0 * field));
        let deviation = beam / 2.35482 / (3.819 * field / 32.0);
        let weight = |offset: f64| {
            (-0.5 * (offset / deviation).powi(2)).exp() / (deviation * std::f64::consts::TAU.sqrt())
        };
        let wanted = (0..32 * 32).map(|at| {
            let [col, row] = [at % 32 + 32, at / 32 + 32].map(f64::from);
            (0..)
                .zip(&sharp)
                .map(|(from, flux)| {
                    flux * weight(f64::from(from % 96) - col) * weight(f64::from(from / 96) - row)
                })
                .sum()
        });
        let ours = image("cloud", 32, &format!("camera.field={field} plasma.beam={beam}"));
        assert_within(
            "a beam's picture",
            rms_difference(&ours, &wanted.collect::<Vec<_>>()),
            0.003,
        );
    }
}

#[test]
fn the_summary_says_how_much_flux_is_outside_the_frame() {
    let folder = ScratchFolder::new();
    folder.write("round.toml", "camera.projection = 'distant'\n[plasma]");
    let summary = folder.run_ok("round.toml --size 96x54 -o a.fits").stderr;
    let fluxes: Vec<f64> =
        summary.split(" Jy").filter_map(|text| text.rsplit(' ').next()?.parse().ok()).collect();
    assert!(summary.contains("outside") && fluxes.len() == 2, "{summary}");
    assert_within("the flux in the frame", fluxes[0] / 1.33 - 1.0, 0.005);
    assert_within("all of the flux", (fluxes[0] + fluxes[1]) / 1.69 - 1.0, 0.005);
    assert!(
        folder
            .run_ok("round.toml --size 96x96 --set camera.field=120 -o a.fits")
            .stderr
            .contains("total flux")
    );
}

#[test]
fn a_plasmas_exr_is_linear_and_all_frames_of_its_film_share_one_scale() {
    let folder = ScratchFolder::new();
    folder.write("flare.toml", "camera.projection = 'distant'\nplasma.emissivity = 1e-18\nkeyframe = [{ time = 1, plasma.emissivity = 1e-17 }]");
    for name in ["a.##.exr", "a.##.png"] {
        folder.run_ok(&format!("flare.toml --size 16x16 --frames 1,24 -o {name}"));
    }
    let [first, last] = ["a.01.exr", "a.24.exr"].map(|name| folder.read_exr(name)["G"].clone());
    assert_within(
        "a flare's rise",
        last.iter().sum::<f64>() / first.iter().sum::<f64>() / 9.625 - 1.0,
        1e-4,
    );
    let [dim, bright] = ["a.01.png", "a.24.png"]
        .map(|name| *image::open(folder.path(name)).unwrap().to_luma8().iter().max().unwrap());
    assert!(dim < 40 && bright > 240, "{dim} {bright}");

    folder.run_ok("m87 --size 32x32 -o m87.exr");
    let janskys = image("m87", 32, "");
    let peak = max_of(janskys.iter().copied());
    let scaled: Vec<_> = janskys.iter().map(|flux| flux / peak).collect();
    assert!(
        ["R", "G", "B"]
            .iter()
            .all(|channel| rms_difference(&folder.read_exr("m87.exr")[*channel], &scaled) < 1e-6)
    );
}

#[test]
fn a_fits_pixel_is_the_mean_over_its_square() {
    let binned: Vec<_> = box_downsample(&image("cloud", 384, "render.samples=1"), 384, 6)
        .iter()
        .map(|mean| 36.0 * mean)
        .collect();
    for samples in ["auto", "36"] {
        assert_within(
            "a pixel against its square",
            rms_difference(&image("cloud", 64, &format!("render.samples={samples}")), &binned),
            0.004,
        );
    }
}

/// The coordinates are SIMBAD's. M87's jet is at a position angle of 288°, and the spin points the other way.
#[test]
fn the_fits_headers_of_m87_and_sgr_a_have_their_names_coordinates_and_spin_axes() {
    let folder = ScratchFolder::new();
    for (scene, name, numbers) in [
        ("m87", "M87", [187.70593, 12.39112, 0.94, 163.0, 108.0]),
        ("sgr-a", "SgrA*", [266.41684, -29.00781, 0.5, 150.0, -40.0]),
    ] {
        folder.run_ok(&format!("{scene} --size 8x8 -o a.fits"));
        let header = header(&folder.read("a.fits"));
        assert_eq!(header["OBJECT"], name);
        for (key, wanted) in
            ["CRVAL1", "CRVAL2", "SPIN", "INCL", "POSANGLE"].into_iter().zip(numbers)
        {
            assert!((header[key].parse::<f64>().unwrap() - wanted).abs() < 1e-5, "{key}");
        }
    }
    folder.assert_refuses("m87 -o a.fits --set black_hole.name=Pōwehi", &["ASCII"]);
}

#[test]
fn m87s_axis_is_at_its_position_angle_and_both_sources_have_their_stated_fluxes() {
    // A plasma that does not rotate around a hole that does not spin is symmetric about its axis.
    let light = image("cloud", 65, "black_hole.spin=0 plasma.rotation=0 camera.theta=110");
    let moment = |term: fn(f64, f64) -> f64| {
        (0..)
            .zip(&light)
            .map(|(at, flux)| flux * term(32.0 - f64::from(at % 65), 32.0 - f64::from(at / 65)))
            .sum::<f64>()
    };
    // The major axis of the second moments is at right angles to the spin axis. East is to the left.
    let major_axis = 0.5
        * moment(|east, north| 2.0 * east * north)
            .atan2(moment(|east, north| north * north - east * east));
    assert_within(
        "the axis's position angle",
        (major_axis.to_degrees() + 90.0).rem_euclid(180.0) - 108.0,
        1.0,
    );
    assert_within("M87*'s flux", flux("m87", "") / 0.6 - 1.0, 0.01);
    assert_within("Sgr A*'s flux", flux("sgr-a", "") / 2.4 - 1.0, 0.01);
}

/// The delays, in M, of the primary images of the disk in a row of 9 pixels.
fn delays(settings: &str) -> Vec<f64> {
    let fates =
        fates_of(&scene(&format!("render.width=9 render.height=1 disk.inner=3 {settings}")));
    fates
        .values()
        .iter()
        .filter_map(|fate| {
            if let Fate::Disk { delay, order: 0, .. } = *fate { Some(delay.into()) } else { None }
        })
        .collect()
}

#[test]
fn delays_keep_their_differences_at_any_distance() {
    // From 10⁴ M the rays are parallel to about a part in a thousand, and `f32` still holds the whole travel time.
    // A farther camera's delays leave out r + 2 ln r.
    let view = |r: f64| {
        format!(
            "camera.theta=50 camera.roll=80 camera.r={r} camera.fov={}",
            (24.0 / r).to_degrees()
        )
    };
    let near = delays(&view(1e4));
    assert!(max_of(near.iter().map(|delay| (delay - near[0]).abs())) > 10.0);
    for far in [
        view(1e6),
        view(1e9),
        "camera.theta=50 camera.roll=80 camera.projection=distant camera.field=24".into(),
    ] {
        let far = delays(&far);
        assert_eq!(far.len(), near.len());
        assert_within(
            "a far delay, in M",
            max_of(
                near.iter()
                    .zip(far)
                    .map(|(near, far)| (near - 1e4 - 2.0 * 1e4f64.ln() - far).abs()),
            ),
            0.06,
        );
    }
}

#[test]
fn the_delay_to_a_camera_a_hair_above_the_disk_is_its_height_over_the_lapse() {
    for angle in [1e-2, 1e-3, 1e-4f64] {
        let found = delays(&format!(
            "camera.r=10 camera.theta={} camera.pitch=-90 camera.fov=1e-3 render.width=1",
            90.0 - angle
        ));
        assert_within(
            "a short delay",
            found[0] / (10.0 * angle.to_radians() / 0.8f64.sqrt()) - 1.0,
            2e-6,
        );
    }
}

#[test]
fn a_plasmas_film_is_scaled_to_a_peak_that_only_a_few_frames_have() {
    let pan = "camera.r=200 camera.fov=10 camera.yaw=-170 plasma.radius=3";
    let tilt = "camera.projection=distant camera.theta=20 plasma.flattening=50 plasma.rotation=1 plasma.radius=5";
    for (settings, keyframe, number) in
        [(pan, "time = 8, camera.yaw = 170", 97), (tilt, "time = 7, camera.theta = 150", 91)]
    {
        let film = animation(
            &format!("keyframe = [{{ {keyframe} }}]"),
            &format!("{settings} animation.shutter=0 render.width=48 render.height=48"),
        );
        let peak = max_of(luminance(&render_frame(&film, number).light));
        assert!((0.8..1.05).contains(&peak), "{peak} for {settings}");
    }
}
