//! Polarized radiative transfer, in Stokes I, Q, U and V: GRMHD snapshots ("dumps"), the analytic RIAF (radiatively
//! inefficient accretion flow), the orbiting hot spot, and the thin disk in physical units.
//!
//! Expected values come from ipole 1.5, from independent solvers and from closed forms, as each table or test says.

use std::f64::consts::PI;

use kerr_render::assets::Assets;
use kerr_render::render::{Movie, Radio, Renderer};

use crate::compare::{Limit, Reference};
use crate::dump::{self, Dump};
use crate::support::*;

/// The view of the comparison with ipole. The mass is 6.2e9 of ipole's Sun, whose GM is 0.028% more than ours.
const IPOLES_VIEW: &str = "black_hole.mass=6.20174e9 black_hole.distance=16.9e6 camera.projection=distant camera.theta=163 \
                           camera.field=30 render.width=48 render.height=48 render.samples=1 plasma.model=snapshot";
/// The settings of the thin-disk test of Prather et al. 2023.
const X_RAY_DISK: &str = "black_hole.spin=0.99 black_hole.mass=10 black_hole.distance=0.05 camera.projection=distant \
                          camera.theta=75 disk.outer=100 disk.accretion_rate=0.01 disk.frequency=2.417989e17";

/// ipole 1.5's fluxes of I, Q, U and V for `mks.h5`, in janskys, in each of 3 × 3 blocks by rows from the top. Its
/// steps were made 3 to 25 times as fine as its default, and its camera was at r = 10⁶.
#[rustfmt::skip]
const MKS_STOKES: [[f64; 9]; 4] = [
    [5.0782e-3, 3.5458e-2, 2.5654e-3, 2.7847e-2, 8.4821e-2, 2.0304e-2, 1.6256e-3, 2.3212e-2, 1.4986e-3],
    [3.3353e-3, 1.4930e-2, -1.2133e-3, -9.2414e-3, -2.5747e-3, -6.8971e-3, -6.4808e-4, 8.4274e-3, 8.7911e-4],
    [2.1704e-3, -1.1727e-2, -1.5577e-3, 1.2151e-2, -2.6372e-3, 3.8118e-3, -1.1507e-3, -6.2098e-3, 8.3152e-4],
    [-1.1767e-5, 2.1580e-4, 5.6872e-6, -4.4605e-5, 1.1077e-3, 1.1516e-4, -2.6467e-6, 8.3239e-5, 6.4304e-8],
];
/// Like [`MKS_STOKES`], for `fmks.h5`.
#[rustfmt::skip]
const FMKS_STOKES: [[f64; 9]; 4] = [
    [7.4875e-3, 8.2372e-2, 1.4641e-2, 6.7435e-2, 6.6508e-2, 6.1168e-2, 5.1002e-3, 6.3104e-2, 5.5862e-3],
    [2.5894e-3, -2.8744e-3, 1.3960e-4, -1.1496e-3, 1.6377e-3, 8.6202e-3, -6.0315e-4, 6.6493e-3, 1.4821e-3],
    [2.6950e-4, -2.0042e-3, 2.2710e-3, -4.6571e-3, -3.5575e-4, -5.5384e-4, 4.0188e-4, -9.5447e-3, 1.0952e-3],
    [-8.8969e-5, 2.2935e-4, 5.9170e-5, -7.2963e-4, 3.0716e-4, -3.4253e-6, -1.2557e-4, 1.6466e-5, 2.4868e-5],
];
/// The fluxes of I, Q, U and V in each quarter of the thin-disk test's picture, in janskys, from an independent solver.
#[rustfmt::skip]
const THIN_DISK_STOKES: [[f64; 4]; 4] = [
    [4.3045e6, 9.3718e5, 1.2580e6, 3.4671e5],
    [-7.0761e4, -1.7377e4, -5.1711e4, -1.8987e4],
    [9.1284e3, -1.0508e4, 1.1095e4, 1.3016e3],
    [0.0000e0, 0.0000e0, 0.0000e0, 0.0000e0],
];
/// A hot spot's flux in janskys and its centroid in M, at 16 times in one orbit. They are from a separate, direct
/// integration that is good to 0.4% and 0.02 M.
#[rustfmt::skip]
const HOT_SPOT_TRACK: [[f64; 3]; 16] = [
    [0.0077156, 3.5252, -3.9893], [0.0061495, 5.9021, -2.9893], [0.0052394, 7.439, -1.8975], [0.0047067, 8.5236, -0.74755],
    [0.0045635, 8.8198, 0.5794], [0.0048042, 8.2776, 1.9356], [0.0056156, 6.8025, 3.1959], [0.0076654, 4.3818, 4.189],
    [0.012805, 1.2376, 4.9503], [0.022833, -2.9026, 5.7162], [0.033958, -7.3734, 4.4406], [0.04204, -9.672, 1.7734],
    [0.038341, -9.3599, -0.96356], [0.026106, -6.8439, -3.0492], [0.016303, -3.279, -4.168], [0.010711, 0.3514, -4.4151],
];

fn radio(settings: &str) -> Radio {
    render_picture(&scene(settings)).radio.unwrap()
}

/// Renders the images of I, Q, U and V, in janskys per pixel.
fn stokes(settings: &str) -> [Vec<f64>; 4] {
    stokes_images(radio(settings))
}

fn stokes_images(Radio { flux, polarization, .. }: Radio) -> [Vec<f64>; 4] {
    let [q, u, v] = polarization.unwrap();
    [flux, q, u, v].map(|plane| plane.values().iter().map(|&flux| flux.into()).collect())
}

/// The RMS difference of two lists of fluxes, as a fraction of the RMS of `expected`.
fn relative_rms_error(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    rms(found.iter().zip(expected).map(|(a, b)| a - b)) / rms(expected.iter().copied())
}

/// The sums over an image's blocks of `side` × `side` pixels.
fn block_sums(plane: &[f64], width: usize, side: usize) -> Vec<f64> {
    box_downsample(plane, width, side).iter().map(|mean| mean * (side * side) as f64).collect()
}

/// The setting that names a file in `tests/dumps`.
fn dump_setting(name: &str) -> String {
    format!("plasma.file={}", repo_path("tests/dumps").join(name).display())
}

/// Settings as `--set` arguments, each with a space before it.
pub fn set_flags(settings: &str) -> String {
    settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect()
}

/// The numbers in the rows of a CSV, without its header.
pub fn parse_csv(text: &str) -> Vec<Vec<f64>> {
    text.lines()
        .skip(1)
        .map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect()
}

#[test]
fn snapshots_have_ipoles_stokes_parameters() {
    for (name, settings, expected, limit) in [
        ("mks.h5", "plasma.mass_unit=3e25 plasma.r_high=10", MKS_STOKES, 0.003),
        ("fmks.h5", "plasma.mass_unit=1.3e26 plasma.r_high=60", FMKS_STOKES, 0.04),
    ] {
        let ours = stokes(&format!("{IPOLES_VIEW} {} {settings}", dump_setting(name)));
        for ((ours, expected), parameter) in ours.iter().zip(expected).zip("IQUV".chars()) {
            assert_within(
                &format!("{name}, {parameter}"),
                relative_rms_error(&block_sums(ours, 48, 16), &expected),
                limit,
            );
        }
    }
}

#[test]
fn the_thin_disk_test_matches_an_independent_solver() {
    let ours = stokes(&format!(
        "{X_RAY_DISK} camera.field=40 render.width=80 render.height=80 render.samples=1"
    ));
    let errors = (0..3).map(|parameter| {
        relative_rms_error(&block_sums(&ours[parameter], 80, 40), &THIN_DISK_STOKES[parameter])
    });
    assert_within("the polarized thin disk", max_of(errors), 0.003);
    assert!(ours[3].iter().all(|&circular| circular == 0.0));
}

/// At a low frequency the light comes from far out, where nothing is lensed or shifted. The temperature scale,
/// 1.86634e7 K, is the T₀ of Prather et al. 2023.
#[test]
fn a_disk_with_no_outer_edge_has_the_spectrum_of_all_its_blackbodies() {
    let folder = ScratchFolder::new();
    let settings = format!("{X_RAY_DISK} camera.theta=60 disk.limb=none disk.hardening=1")
        .replace("disk.outer=100", "");
    folder.write("a.toml", "");
    let text = folder
        .run_ok(&format!(
            "spectrum a.toml --from 5e14 --to 1e15 --points 2{}",
            set_flags(&settings)
        ))
        .stdout;
    assert!(text.starts_with("frequency,flux,x,y,q,u,v\n"));
    for row in parse_csv(&text) {
        let (h, k, c) = (6.62607e-27, 1.380649e-16, 2.997925e10f64);
        // Planck's law times a ring's area per unit of ln r, in cgs units.
        let ring = |r: f64| {
            let kelvin = 1.86634e7
                * (8.0 * PI / 3.0
                    * kerr_render::kerr::BlackHole::new(0.99).unwrap().page_thorne_flux(r))
                .powf(0.25);
            2.0 * h * row[0].powi(3) / c.powi(2) / (h * row[0] / (k * kelvin)).exp_m1()
                * 2.0
                * PI
                * r
                * r
        };
        let sum: f64 =
            (0..1300).map(|step| 0.01 * ring(2.0 * (0.01 * (f64::from(step) + 0.5)).exp())).sum();
        // The factors are cos 60°, the square of GM/c² over the distance, and the janskys in a cgs unit.
        let expected = sum * 0.5 * (1.476625e6 / (0.05 * 3.085678e18f64)).powi(2) * 1e23;
        assert_within("a wide disk's spectrum", row[1] / expected - 1.0, 0.01);
    }
}

/// A disk that ends at r = 20 has 8.3 mJy at 1 keV, and one that ends at r = 10⁴ has 26.3.
#[test]
fn a_physical_disks_flux_is_the_whole_disks_in_a_spectrum_and_beside_a_picture() {
    let disk = "black_hole.mass=10 black_hole.distance=2000 camera.projection=distant camera.theta=60 \
                disk.accretion_rate=0.1 disk.frequency=2.418e17 render.width=16";
    let renderer = Renderer::new(&scene(disk), &Assets::default()).on(&DEVICE);
    let picture = renderer.render().unwrap();
    let inside = picture.radio.unwrap().total_flux();
    for flux in [
        renderer.totals().unwrap().stokes[0],
        renderer.whole_flux().unwrap().unwrap(),
        renderer.whole_flux_around(picture.region, inside).unwrap().unwrap(),
    ] {
        assert_within("a disk's flux at 1 keV", flux / 26.3e-3 - 1.0, 0.005);
    }
}

/// Far out, a ring's line has the variance sin²θ/2r. With an emissivity of r⁻³ the rings' fluxes go as r⁻² dr, so the
/// mean of 1/r is half of that at the inner edge.
#[test]
fn a_physical_disks_line_is_the_whole_disks() {
    let disk =
        scene("camera.projection=distant camera.theta=60 disk.accretion_rate=0.1 disk.inner=500");
    let (_, deviation) = disk.line_profile().unwrap().moments();
    assert_within("a whole disk's line width", deviation / (0.75f64 / 2000.0).sqrt() - 1.0, 0.01);
}

#[test]
fn a_hot_spots_light_curve_and_centroid_match_a_direct_integration() {
    let folder = ScratchFolder::new();
    folder.write(
        "spot.toml",
        "black_hole.spin = 0.5\ncamera = { projection = 'distant', theta = 60 }\nanimation = { fps = 16, duration = 1 }\n\
         plasma = { model = 'hot-spot', orbit = 9, radius = 1, spectral_index = 0.5, emissivity = 3e-17 }",
    );
    folder.run_ok("curve spot.toml -o spot.csv --threads 1");
    let text = String::from_utf8(folder.read("spot.csv")).unwrap();
    let rows = parse_csv(&text);
    assert!(text.starts_with("time,flux,x,y\n") && rows.len() == 16);
    assert_within("half of its orbit", rows[8][0] / (PI * 27.5) - 1.0, 1e-8);
    assert_within(
        "a hot spot's flux",
        max_of(
            rows.iter().zip(HOT_SPOT_TRACK).map(|(row, [flux, ..])| (row[1] / flux - 1.0).abs()),
        ),
        0.01,
    );
    assert_within(
        "its centroid",
        max_of(
            rows.iter().zip(HOT_SPOT_TRACK).map(|(row, [_, x, y])| (row[2] - x).hypot(row[3] - y)),
        ),
        0.04,
    );
    folder.assert_refuses(
        "check spot.toml --set animation.loop=true --set animation.rate=100",
        &["hot spot", "cannot loop"],
    );
    folder.assert_refuses("curve spot.toml --set plasma.orbit=2", &["orbit of light"]);
    folder.assert_refuses("curve gargantua", &["[plasma]"]);
}

/// Far from the hole and face-on, the electric vector is perpendicular to the magnetic field, and the degree of
/// polarization is (α + 1)/(α + 5/3) for the spectral index α.
#[test]
fn a_far_hot_spot_is_polarized_across_its_field_however_the_camera_is_rolled() {
    for (field, angle_to_radius) in [("toroidal", 0.0), ("radial", 90.0)] {
        for (theta, roll) in [(0, 0), (0, 25), (180, -70)] {
            let film = animation(
                "camera.projection = 'distant'\nplasma = { model = 'hot-spot', orbit = 1000, radius = 20, spectral_index = 1 }",
                &format!(
                    "plasma.field={field} camera.theta={theta} camera.roll={roll} render.subring=0"
                ),
            );
            let (_, totals) = Movie::new(&film, Assets::default()).on(&DEVICE).totals(40).unwrap();
            let ((degree, angle), [x, y]) = (totals.linear(), totals.centroid);
            assert_within("a hot spot's degree of polarization", degree / 0.75 - 1.0, 0.005);
            assert_within(
                "its angle, in degrees",
                (angle - (-x).atan2(y).to_degrees() - angle_to_radius + 90.0).rem_euclid(180.0)
                    - 90.0,
                0.3,
            );
        }
    }
}

#[test]
fn the_riaf_matches_the_same_flow_in_a_dump() {
    let folder = ScratchFolder::new();
    let view =
        format!("{} render.width=32 render.height=32 render.samples=1", dump::COMMON_SETTINGS);
    let path = folder.write("riaf.h5", Dump::from_riaf([256, 128, 2]).bytes());
    let sampled = stokes(&format!("{view} {} plasma.file={path}", dump::snapshot_settings()));
    let analytic = stokes(&format!("{view} {}", dump::RIAF_SETTINGS));
    let other_field = stokes(&format!("{view} {} plasma.field=radial", dump::RIAF_SETTINGS));
    for (at, parameter) in "IQUV".chars().enumerate() {
        Reference::new(&*analytic[at], 32).assert_matches(
            &format!("a RIAF against its dump, {parameter}"),
            &sampled[at],
            Limit::OneCode,
            &other_field[at],
        );
    }
}

#[test]
fn a_large_pictures_interpolated_pixels_match_traced_ones() {
    let view = "black_hole.spin=0.9 camera.projection=distant camera.theta=60 camera.field=40 plasma.model=riaf \
                render.width=1280 render.height=24";
    let [found, traced] = ["auto", "1"].map(|samples| format!("{view} render.samples={samples}"));
    let interpolated = render_picture(&scene(&found));
    assert!(interpolated.rays < 1280 * 24 / 2);
    let (found, traced) = (stokes_images(interpolated.radio.unwrap()), stokes(&traced));
    // Only pixels over 8 M from the center count. Nearer the photon ring, a pixel's mean differs from its center's
    // value.
    let outer = (0..1280 * 24).filter(|at: &usize| (at % 1280).abs_diff(640) > 8 * 32);
    let worst_error = |columns_off: usize| {
        let places = outer.clone().flat_map(|at| [0, 1, 2, 3].map(|parameter| (parameter, at)));
        max_of(places.filter(|(_, at)| at % 1280 >= columns_off).map(|(parameter, at)| {
            (found[parameter][at - columns_off] - traced[parameter][at]).abs() / traced[0][at]
        }))
    };
    assert_within("an interpolated pixel", worst_error(0), 3e-3);
    assert!(worst_error(1) > 6e-3, "an interpolation that is a pixel off would pass");
}

#[test]
fn subrings_add_up_to_the_image_and_each_is_fainter_and_nearer_the_critical_curve() {
    let view = "camera.projection=distant camera.theta=17 camera.field=20 render.width=96 render.height=96 render.samples=3";
    for matter in ["plasma.model=riaf", "disk.accretion_rate=0.1 disk.outer=8"] {
        let whole = stokes(&format!("{view} {matter}"));
        let rings = [0, 1, 2, 3, 4, 5]
            .map(|order| stokes(&format!("{view} {matter} render.subring={order}")));
        for parameter in 0..3 {
            let sum_of_first = |count: usize| {
                let sum = |at: usize| rings[..count].iter().map(|ring| ring[parameter][at]).sum();
                Vec::from_iter((0..96 * 96).map(sum))
            };
            Reference::new(&*whole[parameter], 96).assert_matches(
                "the sum of the subrings",
                &sum_of_first(6),
                Limit::Rounding,
                &sum_of_first(2),
            );
        }
        // Without spin, the images of the plane outside r = 2 have b from 5.02 to 6.17 in the first subring, and from
        // 5.19 to 5.23 in the second (Gralla et al. 2019). The margins around the critical b = √27 are wider, since a
        // thick flow also shines off the plane, and a pixel is 0.21 M wide.
        for (order, margin) in [(1, 2.5), (2, 0.3)] {
            let offset = |at: usize| {
                (((at % 96) as f64 - 47.5).hypot((at / 96) as f64 - 47.5) * 20.0 / 96.0
                    - 27f64.sqrt())
                .abs()
            };
            let [flux, previous_flux] =
                [order, order - 1].map(|order| rings[order][0].iter().sum::<f64>());
            let near: f64 =
                (0..96 * 96).filter(|&at| offset(at) < margin).map(|at| rings[order][0][at]).sum();
            assert!(
                flux > 0.0 && flux < 0.5 * previous_flux && near > 0.97 * flux,
                "{matter} {order}: {flux} {previous_flux} {near}"
            );
        }
    }
}

#[test]
fn a_snapshot_has_its_fitted_flux_in_any_picture() {
    let base =
        format!("{IPOLES_VIEW} {} plasma.flux=0.5 render.samples=auto", dump_setting("mks.h5"));
    let fitted = radio(&format!("{base} camera.field=100"));
    assert_within("a fitted flux", fitted.total_flux() / 0.5 - 1.0, 0.005);
    let given = format!(
        "{IPOLES_VIEW} {} plasma.mass_unit={:e} render.samples=auto",
        dump_setting("mks.h5"),
        fitted.mass_unit.unwrap()
    );
    let blurred = radio(&format!("{given} camera.field=100 plasma.beam=20")).total_stokes();
    assert_within(
        "I, Q, U and V through a beam",
        relative_rms_error(&blurred, &fitted.total_stokes()),
        0.005,
    );
    assert_within(
        "a snapshot within a pixel",
        radio(&format!("{given} camera.field=1e5 render.width=3 render.height=3")).total_flux()
            / 0.5
            - 1.0,
        0.01,
    );

    // A perspective camera carries only an intensity, and takes the unpolarized pipeline.
    let fov = 2.0 * (15.0f64 / 1e4).atan().to_degrees();
    let perspective = format!("camera.projection=perspective camera.r=1e4 camera.fov={fov}");
    let [distant, near, from_another_side] =
        [String::new(), perspective.clone(), format!("{perspective} camera.phi=90")]
            .map(|view| absolute_luminance(&render_picture(&scene(&format!("{given} {view}")))));
    Reference::new(distant, 48).assert_matches(
        "a snapshot from a camera that is not distant",
        &near,
        Limit::SideBySide,
        &from_another_side,
    );
}

#[test]
fn a_flux_that_no_mass_unit_gives_is_refused() {
    let report = Assets::load(
        &scene(&format!("{IPOLES_VIEW} {} plasma.flux=1e12", dump_setting("mks.h5"))).look,
    )
    .unwrap_err();
    assert!(report.to_string().contains("no mass unit"), "{report}");
}

/// In the Rayleigh–Jeans limit, opaque gas of one temperature has the intensity 2ν²kT/c², and no polarization.
#[test]
fn an_opaque_flow_is_a_blackbody() {
    let flow = "plasma.model=riaf plasma.density=1e13 plasma.density_index=0 plasma.temperature_index=0 plasma.temperature=1e11 \
                plasma.flattening=0 plasma.radius=1000 plasma.frequency=1e9 plasma.rotation=0";
    let seen = radio(&format!(
        "{flow} camera.projection=distant camera.field=1 render.width=1 render.samples=1"
    ));
    let [i, q, u, v] = seen.total_stokes();
    assert_within(
        "an opaque flow",
        i / seen.pixel.powi(2) / (2e18 * 1.380649e-5 / 8.987552e20 * 1e23) - 1.0,
        0.003,
    );
    assert_within("its polarization", q.hypot(u).hypot(v) / i, 0.003);
}

#[test]
fn an_emission_line_can_count_photons_and_follow_a_limb_law() {
    let folder = ScratchFolder::new();
    folder.write("a.toml", "camera.theta = 60\ndisk = { inner = 2000, outer = 3000 }");
    let line = |settings: &str| {
        parse_csv(&folder.run_ok(&format!("line a.toml --threads 1{}", set_flags(settings))).stdout)
    };
    // How much the ratio of two profiles, divided by the `expected` function of the shift g, varies between bins.
    let ratios = |rows: Vec<Vec<f64>>, plain: &[Vec<f64>], expected: fn(f64) -> f64| {
        let pairs = rows.iter().zip(plain).filter(|(_, plain)| plain[1] > 5.0);
        relative_spread(&Vec::from_iter(
            pairs.map(|(row, plain)| row[1] / plain[1] / expected(row[0])),
        ))
    };
    let plain = line("");
    assert_within("a line in photons", ratios(line("line.flux=photon"), &plain, |g| 1.0 / g), 1e-3);
    // Far from the hole, only aberration changes the cosine of the emission angle: μ = g cos θ.
    assert_within(
        "a darkened line",
        ratios(line("line.limb=laor"), &plain, |g| 1.0 + 2.06 * 0.5 * g),
        2e-3,
    );
    assert_within(
        "a brightened line",
        ratios(line("line.limb=haardt"), &plain, |g| (2.0 / g).ln_1p()),
        2e-3,
    );
}

#[test]
fn svg_figures_have_ticks_and_units_and_escape_the_sources_name() {
    let folder = ScratchFolder::new();
    let figure = |command: &str| {
        folder.run_ok(&format!("{command} -o a.svg --set black_hole.name=<b>&"));
        let text = String::from_utf8(folder.read("a.svg")).unwrap();
        assert!(text.contains("&lt;b&gt;&amp;") && !text.contains("NaN"));
        text
    };
    let image = figure("m87 --size 64x64");
    assert!(
        image.matches("<polyline").count() > 100
            && ["east (μas)", "5 M", "Jy/μas²", "data:image/png"]
                .iter()
                .all(|part| image.contains(part))
    );
    assert!(figure("curve m87 --set animation.duration=0.1").contains("U (mJy)"));
    assert!(figure("spectrum m87 --points 3").contains("polarization (%)"));
    figure("m87 --size 1x1 --set plasma.density=0");
    folder.assert_refuses("gargantua -o a.svg", &["distant"]);
}

#[test]
fn the_spectra_of_m87_and_sgr_a_peak_near_a_millimeter() {
    for name in ["m87", "sgr-a"] {
        let renderer = Renderer::new(&built_in_scene(name, ""), &Assets::default()).on(&DEVICE);
        let [low, middle, high] =
            [1e10, 1.5e11, 1e13].map(|hertz| renderer.totals_at(hertz).unwrap().stokes[0]);
        assert!(low < 0.5 * middle && high < 0.1 * middle, "{name}: {low} {middle} {high}");
    }
}

/// Seen face-on, a toroidal field makes an electric vector that points at the hole.
#[test]
#[ignore = "needs Python with eht-imaging"]
fn ehtim_reads_the_cube_with_the_right_sign_of_the_electric_vectors_angle() {
    let (folder, settings) = (
        ScratchFolder::new(),
        "camera.projection=distant camera.theta=0 camera.field=600 camera.time=3700 render.width=64 render.height=64 \
         plasma.model=hot-spot plasma.orbit=200 plasma.radius=10 plasma.field=toroidal",
    );
    folder.write("a.toml", "");
    folder.write("check.py", include_str!("../check_ehtim.py"));
    let read = |settings: &str| {
        folder.run_ok(&format!("a.toml -o a.fits{}", set_flags(settings)));
        let report = folder.run_tool("python3", "check.py a.fits").stdout;
        let numbers = Vec::from_iter(
            report.lines().last().unwrap().split(' ').map(|word| word.parse::<f64>().unwrap()),
        );
        assert_within(
            "the totals that ehtim reads",
            relative_rms_error(&numbers[..4], &radio(settings).total_stokes()),
            1e-5,
        );
        numbers
    };
    let [_, _, _, _, angle, position_angle, hertz] = read(settings)[..] else { panic!() };
    assert!(
        (2.0 * position_angle).to_radians().sin().abs() > 0.4 && hertz == 230e9,
        "{position_angle}"
    );
    assert_within(
        "the angle that ehtim reads, in degrees",
        (angle - position_angle + 90.0).rem_euclid(180.0) - 90.0,
        2.0,
    );
    read(&format!(
        "{} {} render.width=16 render.height=16",
        dump::COMMON_SETTINGS,
        dump::RIAF_SETTINGS
    ));
}
