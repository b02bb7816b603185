//! What a radio astronomer measures in a plasma's picture: fluxes, spectra, the telescope's beam and FITS headers. Also
//! the light travel times (delays) in a ray map.
//!
//! Expected values come from closed forms and quadratures, from convolving or binning a sharper picture in the test,
//! from SIMBAD, and from the fluxes that the built-in scenes state. A "beam" here is a telescope's Gaussian point
//! spread function.

use std::collections::HashMap;
use std::f64::consts::TAU;

use kerr_render::assets::Assets;
use kerr_render::render::{Movie, Options};
use kerr_render::scene::Draft;
use kerr_render::trace::Fate;

use crate::compare::{Limit, Reference};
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
pub fn fits_header(bytes: &[u8]) -> HashMap<String, String> {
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
    let (at_230, at_86) = (flux("cloud", ""), flux("cloud", "plasma.frequency=86e9"));
    assert_within("a cloud at 86 GHz", at_86 / at_230 / (230.0f64 / 86.0).sqrt() - 1.0, 1e-5);
    let moved = flux("cloud", "plasma.frequency=86e9 plasma.reference_frequency=86e9");
    assert_within("the same, given at 86 GHz", moved / at_230 - 1.0, 1e-6);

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
    // The reference is the middle of an unblurred picture three times as wide, convolved here with a Gaussian. A beam
    // is its FWHM in μas, which is 2.35482 standard deviations, and M subtends 3.819 μas.
    for (field, beam) in [(8.0, 6.0), (26.0, 50.0)] {
        let sharp = image("cloud", 96, &format!("camera.field={}", 3.0 * field));
        let deviation = beam / 2.35482 / (3.819 * field / 32.0);
        let weight =
            |offset: f64| (-0.5 * (offset / deviation).powi(2)).exp() / (deviation * TAU.sqrt());
        // The convolution of the sharp picture's pixels whose columns and rows are both in `sources`.
        let convolved = |sources: std::ops::Range<u32>| {
            let pixel = |at: u32| {
                let along = |to: u32| {
                    sources.clone().map(move |from| (from, weight(f64::from(from) - f64::from(to))))
                };
                let columns = Vec::from_iter(along(at % 32 + 32));
                let row_sum = |row: u32| -> f64 {
                    columns
                        .iter()
                        .map(|(col, weight)| sharp[(row * 96 + col) as usize] * weight)
                        .sum()
                };
                along(at / 32 + 32).map(|(row, weight)| row_sum(row) * weight).sum()
            };
            Vec::from_iter((0..32 * 32).map(pixel))
        };
        let ours = image("cloud", 32, &format!("camera.field={field} plasma.beam={beam}"));
        // The control has only the light that is in the frame. The wider frame has all of it, so there the control is
        // the picture with no beam.
        let control = if field < 10.0 { convolved(32..64) } else { image("cloud", 32, "") };
        Reference::new(convolved(0..96), 32).assert_matches(
            "a beam's picture",
            &ours,
            Limit::OneCode,
            &control,
        );
    }
}

/// The default plasma's flux in janskys, within each ring of the screen whose radius b has the weight `share(b)`.
///
/// That plasma is at rest around a hole without spin, so with f = 1 − 2/r a ray gathers the emissivity times g³ = f^1.5
/// along the proper length dr/√(f (1 − f b²/r²)). Each ray with b > √27 passes twice through every radius that it reaches.
fn static_cloud_flux(share: impl Fn(f64) -> f64) -> f64 {
    let midpoints = |count: u32| (0..count).map(move |at| (f64::from(at) + 0.5) / f64::from(count));
    let intensity = |b: f64| {
        let (nearest, passes) = match 27f64.sqrt() / b {
            ratio @ ..1.0 => (2.0 * b / 3f64.sqrt() * ((-ratio).acos() / 3.0).cos(), 2.0),
            _ => (2.0, 1.0),
        };
        // With r = nearest + s², the integrand is finite at the turning point.
        let term = |s: f64| {
            let (r, dr) = (nearest + s * s, 2.0 * s * 8.0 / 400.0);
            let f = 1.0 - 2.0 / r;
            (-r * r / 200.0).exp() * f / (1.0 - f * (b / r).powi(2)).sqrt() * dr
        };
        passes * midpoints(400).map(|at| term(8.0 * at)).sum::<f64>()
    };
    let rings =
        midpoints(3000).map(|at| 60.0 * at).map(|b| share(b) * intensity(b) * TAU * b * 0.02);
    // The defaults: the emissivity, GM/c² and the distance, in cgs units.
    let (emissivity, length, distance) = (3e-18, 4.063e6 * 1.476625e5f64, 7778.0 * 3.085678e18f64);
    rings.sum::<f64>() * emissivity * length.powi(3) / distance.powi(2) * 1e23
}

#[test]
fn the_summary_says_how_much_flux_is_outside_the_frame() {
    let folder = ScratchFolder::new();
    folder.write("round.toml", "camera = { projection = 'distant', field = 48 }\n[plasma]");
    let summary = folder.run_ok("round.toml --size 96x54 -o a.fits").stderr;
    let fluxes: Vec<f64> =
        summary.split(" Jy").filter_map(|text| text.rsplit(' ').next()?.parse().ok()).collect();
    assert!(summary.contains("outside") && fluxes.len() == 2, "{summary}");
    // The frame is 48 by 27 M. This is the fraction of a circle that is in it.
    let in_frame = |b: f64| {
        let angle_cut = |half_side: f64| (half_side / b).min(1.0).acos();
        (1.0 - (angle_cut(24.0) + angle_cut(13.5)) / (TAU / 4.0)).max(0.0)
    };
    assert_within("the flux in the frame", fluxes[0] / static_cloud_flux(in_frame) - 1.0, 0.005);
    let whole = static_cloud_flux(|_| 1.0);
    assert_within("all of the flux", (fluxes[0] + fluxes[1]) / whole - 1.0, 0.005);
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
    let gamma_encoded = Vec::from_iter(scaled.iter().map(|light: &f64| light.powf(1.0 / 2.2)));
    let (reference, channels) = (Reference::new(scaled, 32), folder.read_exr("m87.exr"));
    for channel in ["R", "G", "B"] {
        reference.assert_matches("an EXR", &channels[channel], Limit::Rounding, &gamma_encoded);
    }
}

#[test]
fn a_fits_pixel_is_the_mean_over_its_square() {
    let binned: Vec<_> = box_downsample(&image("cloud", 384, "render.samples=1"), 384, 6)
        .iter()
        .map(|mean| 36.0 * mean)
        .collect();
    let (reference, centers) = (Reference::new(binned, 64), image("cloud", 64, "render.samples=1"));
    // A fixed number of samples spends no more on the photon ring, which is thinner than their spacing.
    for (samples, limit) in [("auto", Limit::Unseen), ("36", Limit::Fraction(0.05))] {
        let ours = image("cloud", 64, &format!("render.samples={samples}"));
        reference.assert_matches("a pixel against its square", &ours, limit, &centers);
    }
}

/// For the default mass GM/c³ is 20.012 s, and half a second of these films is 4320 M.
#[test]
fn fits_frames_have_their_times_and_name_their_model() {
    let folder = ScratchFolder::new();
    folder.write(
        "a.toml",
        "camera.projection = 'distant'\nrender = { width = 2, samples = 1 }\n\
         animation = { duration = 1, fps = 2, rate = 8640, shutter = 0 }",
    );
    for (setting, model, key, value) in [
        ("plasma.model=gaussian", "gaussian", "RADIUS", "10.0"),
        ("plasma.model=hot-spot", "hot-spot", "ORBIT", "9.0"),
        ("plasma.model=riaf", "riaf", "BFIELD", "spiral"),
        ("disk.accretion_rate=0.1", "thin-disk", "MDOT", "0.1"),
    ] {
        folder.run_ok(&format!("a.toml -o #.fits --set {setting}"));
        let [first, second] = ["1.fits", "2.fits"].map(|name| fits_header(&folder.read(name)));
        assert_eq!([&first["MODEL"], &first[key], &first["MJD"]], [model, value, "51544.0"]);
        let days = second["MJD"].parse::<f64>().unwrap() - 51544.0;
        assert_within("a frame's time, in days", days - 4320.0 * 20.012 / 86400.0, 1e-4);
    }
}

#[test]
fn a_frame_of_a_steady_plasma_is_its_still_and_takes_no_more_rays() {
    let settings = "render.width=16 render.height=16 animation.duration=10 animation.shutter=0.5";
    let still = render_picture(&built_in_scene("m87", settings));
    for keyframes in ["", "keyframe=[{time=10,camera.phi=90}]"] {
        let film = built_in_animation("m87", &format!("{settings} {keyframes}"));
        let mut movie = Movie::new(&film, Assets::default()).on(&DEVICE);
        assert!(
            movie.exposure_of(24).unwrap().peak.is_none(),
            "the film was searched for its peak"
        );
        let frame = movie.frame(24, None, Options::default()).unwrap();
        assert!(frame.rays == still.rays && frame.light == still.light);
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
        let header = fits_header(&folder.read("a.fits"));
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
