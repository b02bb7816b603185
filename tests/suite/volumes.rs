//! Unpolarized radiative transfer through volumes (the Gaussian plasma and the thick disk), the emission line's
//! profile, and plots of rays.
//!
//! Expected values come from the Event Horizon Telescope's code comparison, from closed forms, from a separate
//! computation of line profiles, and from the thin disk as the thick one's limit.

use kerr_render::scene::Draft;

use crate::compare::{Limit, Reference};
use crate::support::*;

/// The total flux of a scene in `scenes/`, in janskys.
fn flux(name: &str, settings: &str) -> f64 {
    let scene =
        with_settings(Draft::open(repo_path(&format!("scenes/{name}.toml"))).unwrap(), settings)
            .check()
            .unwrap();
    render_picture(&scene).radio.unwrap().total_flux()
}

/// The five analytic tests of Gold et al. 2020. The fluxes are from a separate fixed-step integration with the same
/// conventions.
#[test]
fn the_five_fluxes_of_the_code_comparison_match() {
    for (test, janskys) in (1..).zip([1.6591, 1.4476, 0.4449, 0.2724, 0.02566]) {
        assert_within(
            &format!("flux of test {test}"),
            flux(&format!("eht-test-{test}"), "") / janskys - 1.0,
            2e-3,
        );
    }
}

#[test]
fn flux_goes_as_the_mass_cubed_over_the_distance_squared() {
    let base = flux("eht-test-3", "render.width=32 render.height=32");
    let scaled = flux(
        "eht-test-3",
        "render.width=32 render.height=32 black_hole.mass=8.126e6 black_hole.distance=23334 ",
    );
    assert_within("scaling of the flux", scaled / base / (8.0 / 9.0) - 1.0, 1e-4);
}

#[test]
fn far_from_the_hole_an_opaque_plasma_has_its_source_function() {
    // The source function S is 1/A in cgs units, where A is `plasma.absorption`. The photosphere is at r ≈ 4000, where
    // the observed g³ S = g^0.5/A is within 2e-4 of that.
    let scene = scene(
        "plasma.radius=1000 plasma.absorption=1e6 plasma.emissivity=1e-17 camera.projection=distant camera.field=1 render.width=1 render.samples=1",
    );
    let radio = render_picture(&scene).radio.unwrap();
    assert_within("source function", radio.total_flux() / radio.pixel.powi(2) / 1e17 - 1.0, 1e-3);
}

#[test]
fn a_plasma_and_a_thick_disk_overlap_along_a_ray() {
    let view =
        format!("{RAW_LIGHT} {SMOOTH_DISK} camera.theta=60 render.width=48 render.height=48");
    let with_plasma = |disk: &str| flux("eht-test-2", &format!("{view} {disk}"));
    // A very thin volume hides a plasma as the thin disk does, and a transparent volume hides none of it.
    let (thin, alone) = (with_plasma("disk.outer=30"), with_plasma("disk.opacity=0"));
    assert!(thin < 0.9 * alone);
    assert_within(
        "a plasma behind a thick disk",
        with_plasma("disk.outer=30 disk.thickness=1e-3") / thin - 1.0,
        0.01,
    );
    assert_within(
        "a plasma in a clear one",
        with_plasma("disk.opacity=1e-6 disk.thickness=0.1") / alone - 1.0,
        2e-3,
    );
}

#[test]
fn an_opaque_disk_hides_the_plasma_behind_it_and_an_opaque_plasma_the_sky() {
    // Seen face-on, a disk hides the far half of a round plasma, less what the hole bends around.
    let view = "camera.theta=0 plasma.spectral_index=-2 render.width=32 render.height=32";
    let hidden =
        flux("eht-test-2", &format!("{view} {SMOOTH_DISK} disk.inner=2.01 disk.outer=200"))
            / flux("eht-test-2", view);
    assert!((0.35..0.55).contains(&hidden), "{hidden}");

    let matte = |absorption: &str| {
        let folder = ScratchFolder::new();
        folder.run_ok(&format!("eht-test-2 -o a.exr --layers --size 8x8 --set sky.texture=grid --set plasma.absorption={absorption}"));
        folder.read_exr("a.exr")["sky_matte.A"][0]
    };
    assert!(matte("0") > 0.999 && matte("1e7") < 0.001);
}

#[test]
fn a_thick_disk_tends_to_the_thin_one() {
    // Turbulent gas at full size is a known miss.
    for (gas, factor) in [(SMOOTH_DISK, 1), ("disk.turbulence=0.7", 4)] {
        let picture = |thickness: f64| {
            luminance(&render_light(&format!(
                "{RAW_LIGHT} {gas} black_hole.spin=0.6 camera.theta=70 render.width=400 disk.thickness={thickness}"
            )))
        };
        let thin = Reference::new(picture(0.0), 400);
        thin.assert_matches_scaled_down(
            factor,
            &format!("thickness 0.001 against the thin disk, {gas}"),
            &picture(0.001),
            Limit::SideBySide,
            &picture(0.01),
        );
    }
}

#[test]
fn a_thick_disk_is_seen_edge_on_and_from_inside_without_a_jump() {
    let picture = |camera: &str| {
        luminance(&render_light(&format!(
            "{RAW_LIGHT} disk.thickness=0.08 render.shifts=none render.width=48 render.height=27 {camera}"
        )))
    };
    assert!(picture("camera.theta=90")[13 * 48 + 24] > 0.02);
    for (before, after, jumped) in [
        ("r=20.001 camera.theta=89", "r=19.999 camera.theta=89", "r=19.5 camera.theta=89"),
        ("r=12 camera.theta=89.999", "r=12 camera.theta=90.001", "r=12 camera.theta=91"),
    ] {
        let [before, after, jumped] =
            [before, after, jumped].map(|place| picture(&format!("camera.{place}")));
        Reference::new(before, 48).assert_matches(
            "a step into a thick disk",
            &after,
            Limit::Unseen,
            &jumped,
        );
    }
}

/// Each row is the spin, θ and the outer radius, and then the mean, the standard deviation and the highest value of
/// the shift g. They are from a separate computation.
#[test]
fn emission_line_profiles_match_a_separate_computation() {
    let folder = ScratchFolder::new();
    for [a, theta, outer, mean, deviation, highest] in
        [[0.0, 30.0, 20.0, 0.8950, 0.1069, 1.0446], [0.998, 40.0, 50.0, 0.8696, 0.1751, 1.0869]]
    {
        folder.write("line.toml", format!("black_hole.spin = {a}\ncamera.theta = {theta}\ndisk.outer = {outer}\nline.index = 3"));
        folder.run_ok("line line.toml -o line.csv");
        let table = String::from_utf8(folder.read("line.csv")).unwrap();
        let rows: Vec<(f64, f64)> = table
            .strip_prefix("g,flux\n")
            .unwrap()
            .lines()
            .map(|line| line.split_once(',').unwrap())
            .map(|(g, flux)| (g.parse().unwrap(), flux.parse().unwrap()))
            .collect();
        // The bins are 0.001 wide in g.
        let moment =
            |power: i32| rows.iter().map(|(g, flux)| g.powi(power) * flux * 0.001).sum::<f64>();
        assert_within("line's area", moment(0) - 1.0, 1e-5);
        assert_within("line's mean", moment(1) - mean, 1e-3);
        assert_within("line's deviation", (moment(2) - moment(1).powi(2)).sqrt() - deviation, 1e-3);
        assert_within(
            "line's highest g",
            rows.iter().rfind(|(_, flux)| *flux > 0.0).unwrap().0 - highest,
            1e-3,
        );
    }
    folder.assert_refuses("line star-field -o line.csv", &["[disk]"]);
}

#[test]
fn a_face_on_line_is_smooth() {
    let scene = scene("disk.outer=20");
    let profile = kerr_render::line::LineProfile::new(
        scene.optics.camera.hole(),
        scene.optics.disk.unwrap(),
        kerr_render::angle::Degrees(0.0),
        3.0,
    )
    .unwrap();
    // Face-on, g = √(1 − 3/r) runs from 0.707 to 0.922.
    let middle: Vec<f64> = profile
        .bins
        .iter()
        .filter(|[g, _]| (0.72..0.9).contains(g))
        .map(|[_, flux]| *flux)
        .collect();
    assert!(
        middle.len() == 180 && middle.windows(2).all(|pair| (pair[1] / pair[0] - 1.0).abs() < 0.02)
    );
}

#[test]
fn a_plotted_ray_turns_at_the_root_of_its_potential() {
    // Without spin, b² = r³/(r − 2): the ray with b = √54 turns at r = 6.
    let scene = scene(
        "camera.projection=distant camera.theta=90 camera.field=1 render.width=1 render.height=1",
    );
    let path = kerr_render::trace::path(&scene.optics, [54f64.sqrt(), 0.0]);
    assert_within(
        "plotted turning point",
        path.iter().map(|point| point.norm()).fold(1e9, f64::min) - 6.0,
        1e-3,
    );

    let folder = ScratchFolder::new();
    folder.run_ok("ray gargantua --plot paths.svg --fan 9");
    let svg = String::from_utf8(folder.read("paths.svg")).unwrap();
    assert!(
        ["horizon", "ergosphere", "photon orbits", "disk"].iter().all(|label| svg.contains(label))
    );
    assert!(svg.matches("<polyline").count() > 18 && !svg.contains("NaN"));
}

#[test]
#[ignore = "needs Python with astropy and Pillow"]
fn astropy_reads_the_fits_file_with_the_right_field_and_the_pngs_orientation() {
    let folder = ScratchFolder::new();
    let summary = folder.run_ok("eht-test-3 -o a.fits --set camera.roll=30 --size 128x96").stderr;
    folder.run_ok("eht-test-3 -o a.png --set camera.roll=30 --size 128x96");
    folder.write("check.py", include_str!("../check_fits.py"));
    let report = folder.run_tool("python3", "-W error check.py a.fits a.png").stdout;
    let [field, frequency, flux, correlation] =
        report.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<f64>>()[..]
    else {
        panic!("{report}")
    };
    // 30 GM/c² at 7778 pc, where an astronomical unit subtends 1/7778 of an arcsecond.
    assert_within(
        "FITS field",
        field / (30.0 * 4.063e6 * 1476.625 / 1.495978707e11 / 7778.0 * 1e6) - 1.0,
        1e-6,
    );
    assert!(
        frequency == 230e9 && correlation > 0.97 && summary.contains(&format!("{flux:.5} Jy")),
        "{report}{summary}"
    );
}
