//! Single rays: the tracers against the tables in `tests/rays`, and the `ray` command against published values.
//!
//! The tables come from an independent solver (see their README). Each has a row for every pixel of a small scene. It
//! gives the ray's fate, its direction on the sky or its hit on the disk, its frequency shift and its delay.

use kerr_render::InstructionSet;
use kerr_render::raster::Region;
use kerr_render::render::{Device, fates, fates_on};
use kerr_render::scene::Draft;
use kerr_render::trace::Fate;

use crate::support::*;

/// What traces the rays.
#[derive(Clone, Copy)]
pub enum Backend<'a> {
    Cpu(InstructionSet),
    Gpu(&'a Device),
}

impl Backend<'_> {
    fn name(self) -> String {
        match self {
            Self::Cpu(instructions) => instructions.name().into(),
            Self::Gpu(device) => device.name(),
        }
    }
}

fn table_names() -> Vec<String> {
    let files =
        std::fs::read_dir(repo_path("tests/rays")).unwrap().map(|entry| entry.unwrap().path());
    let tables = files.filter(|path| path.extension().unwrap() == "csv");
    let names: Vec<_> =
        tables.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    assert!(names.len() >= 12);
    names
}

/// Traces a table's scene, and asserts that every fate and image order matches. Of five quantities (the sky direction,
/// r, φ, the shift and the delay), returns the greatest median error and the greatest error.
fn errors(name: &str, settings: &str, backend: Backend) -> [f64; 2] {
    let scene = with_settings(
        Draft::open(repo_path(&format!("tests/rays/{name}.toml"))).unwrap(),
        settings,
    )
    .check()
    .unwrap();
    let whole = Region::whole(scene.optics.size);
    let fates = match backend {
        Backend::Cpu(instructions) => fates(&scene, whole, instructions).unwrap(),
        Backend::Gpu(device) => fates_on(device, &scene, whole).unwrap(),
    };
    let table = std::fs::read_to_string(repo_path(&format!("tests/rays/{name}.csv"))).unwrap();
    let mut errors = vec![Vec::new(); 5];
    for line in table.lines().skip(1) {
        // An empty cell is not defined for this ray. It becomes NaN, and is left out of the errors.
        let cells: Vec<f64> =
            line.split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect();
        let [col, row, fate, x, y, z, r, phi, shift, order, delay] = cells[..] else {
            panic!("{line}")
        };
        let got = fates.row(row as usize)[col as usize].channels().map(f64::from);
        assert!(got.iter().all(|value| value.is_finite()));
        assert!(
            got[0] == fate && (fate != 2.0 || got[7] == order),
            "{name} on {}: {got:?} for {line}",
            backend.name()
        );
        let found = [
            (got[1] - x).hypot(got[2] - y).hypot(got[3] - z),
            got[4] / r - 1.0,
            ((got[5] - phi + 540.0) % 360.0 - 180.0).to_radians(),
            got[6] / shift - 1.0,
            got[8] / delay - 1.0,
        ];
        errors
            .iter_mut()
            .zip(found)
            .filter(|(_, error)| !error.is_nan())
            .for_each(|(list, error)| list.push(error.abs()));
    }
    assert_eq!(
        fates.values().iter().filter(|&&fate| fate != Fate::NoRay).count(),
        table.lines().count() - 1
    );
    errors.retain(|list| !list.is_empty());
    errors.iter_mut().for_each(|list| list.sort_by(f64::total_cmp));
    [0.5, 1.0].map(|quantile| {
        errors
            .iter()
            .map(|list| list[((list.len() - 1) as f64 * quantile) as usize])
            .fold(0.0, f64::max)
    })
}

/// Asserts that the tables' median errors are within 3e-5, and their worst within `limit`.
fn check(what: &str, names: &[String], settings: &str, backend: Backend, limit: f64) {
    let all: Vec<_> = names.iter().map(|name| errors(name, settings, backend)).collect();
    assert_within(
        &format!("{what}, {}, median", backend.name()),
        all.iter().map(|pair| pair[0]).fold(0.0, f64::max),
        3e-5,
    );
    assert_within(
        &format!("{what}, {}, worst", backend.name()),
        all.iter().map(|pair| pair[1]).fold(0.0, f64::max),
        limit,
    );
}

pub fn check_every_table(backend: Backend) {
    check("default tolerance", &table_names(), "", backend, 1e-3);
    check("tight tolerance", &table_names(), "render.tolerance=1e-10", backend, 2e-6);
}

#[test]
fn every_table_matches_on_every_instruction_set() {
    InstructionSet::available().into_iter().map(Backend::Cpu).for_each(check_every_table);
}

/// `double-negative` is the tracer that follows the equations of James et al. 2015 as they are printed.
#[test]
fn the_double_negative_tracer_matches_the_tables_of_the_cameras_that_it_supports() {
    let names = [
        "gargantua",
        "orbit-sphere",
        "retrograde",
        "schwarzschild",
        "over-the-pole",
        "plunging",
        "fast-flyby",
    ]
    .map(String::from);
    let tracer = "render.tracer=double-negative";
    check("double-negative", &names, tracer, Backend::Cpu(InstructionSet::SCALAR), 1e-3);
    check(
        "double-negative, tight",
        &names,
        &format!("{tracer} render.tolerance=1e-10"),
        Backend::Cpu(InstructionSet::SCALAR),
        2e-6,
    );
}

#[test]
fn the_double_negative_tracer_refuses_the_cameras_that_it_cannot_support() {
    for (name, reason) in [
        ("distant", "infinity"),
        ("ergosphere", "ergosphere"),
        ("inside-horizon", "ergosphere"),
        ("on-axis", "axis"),
    ] {
        let draft = with_settings(
            Draft::open(repo_path(&format!("tests/rays/{name}.toml"))).unwrap(),
            "render.tracer=double-negative",
        );
        assert!(draft.check().unwrap_err().message().contains(reason), "{name}");
    }
}

#[test]
fn the_layers_of_an_exr_file_are_the_ray_map() {
    let folder = ScratchFolder::new();
    let path = repo_path("tests/rays/fast-flyby.toml");
    folder.write("scene.toml", std::fs::read(&path).unwrap());
    folder.run_ok("scene.toml -o layers.exr --layers");
    let file = folder.read_exr("layers.exr");
    let fates = fates_of(&Draft::open(path).unwrap().check().unwrap());
    for (index, name) in Fate::CHANNELS.into_iter().enumerate() {
        assert_eq!(
            file[name],
            fates.values().iter().map(|fate| f64::from(fate.channels()[index])).collect::<Vec<_>>()
        );
    }
}

/// Runs `kerr-render ray` on `scenes/single-ray.toml`, and returns a function that looks up its values by label.
fn single_ray_values() -> impl Fn(&str) -> String {
    let text = run_command(
        std::process::Command::new(PROGRAM).arg("ray").arg(repo_path("scenes/single-ray.toml")),
    )
    .stdout;
    move |label| {
        text.lines()
            .find_map(|line| line.trim().strip_prefix(&format!("{label}: ")))
            .expect(label)
            .to_owned()
    }
}

/// The values are from the write-up of github.com/wtkearney/blackHoleRaytracer.
#[test]
fn the_single_ray_has_every_published_value_to_six_decimals() {
    #[rustfmt::skip]
    let published: &[(&str, &[f64])] = &[
        ("arcLengthHoriz", &[30f64.to_radians()]), ("arcLengthVert", &[22.5f64.to_radians()]),
        ("Theta", &[90f64.to_radians()]), ("Phi", &[180f64.to_radians()]),
        ("Nx", &[-1.0]), ("Ny", &[0.0]), ("Nz", &[0.0]),
        ("Fx", &[0.942466]), ("Fy", &[0.334301]), ("Fz", &[0.0]),
        ("Fr", &[0.942466]), ("Ftheta", &[0.0]), ("Fphi", &[0.334301]),
        ("Pt", &[-1.0]), ("Pr", &[1.170099]), ("Ptheta", &[0.0]), ("Pphi", &[3.728645]),
        ("b", &[3.728645]), ("q", &[0.0]), ("r1", &[2.188914]), ("r2", &[3.629850]),
        ("b1", &[-6.315649]), ("b2", &[3.838494]), ("r", &[2.0]), ("a", &[0.6]),
        ("location", &[10.0, 90f64.to_radians(), 0.0]), ("speed", &[0.334301]), ("motion components", &[0.0, 0.0, 1.0]),
        ("rho", &[10.0]), ("delta", &[80.36]), ("sigma", &[100.215767]),
        ("alpha", &[0.894507]), ("omega", &[0.001195]), ("nu", &[10.021577]),
    ];
    let value = single_ray_values();
    for (label, numbers) in published {
        assert_eq!(
            value(label),
            numbers.iter().map(|number| format!("{number:.6}")).collect::<Vec<_>>().join(", "),
            "{label}"
        );
    }
    assert_eq!([value("arcLengthHoriz"), value("arcLengthVert")], ["0.523599", "0.392699"]);
    assert_eq!([value("origin"), value("end")], ["horizon"; 2]);
}

/// r0 is the radius of the spherical photon orbit with the ray's b, and q0 is that orbit's Carter constant. The
/// write-up's values, 2.846423 and 11.812165, differ from ours, so this test traces both.
#[test]
fn our_r0_and_q0_belong_to_a_trapped_ray_and_the_published_ones_do_not() {
    let json: serde_json::Value =
        serde_json::from_str(&ScratchFolder::new().run_ok("ray single-ray --json").stdout).unwrap();
    let [a, b, r0, q0] = ["a", "b", "r0", "q0"].map(|label| json[label].as_f64().unwrap());
    let value = single_ray_values();
    assert_eq!([value("r0"), value("q0")], ["2.208957", "1.182958"]);

    // Seen from infinity in the equatorial plane, the ray with b and q is at (−b, √q) on Bardeen's screen.
    let telescope = scene(&format!(
        "black_hole.spin={a} camera.projection=distant camera.theta=90 camera.field=1 render.width=1 render.height=1 render.tolerance=1e-12"
    ));
    let least_radius = |q: f64| {
        let path = kerr_render::trace::path(&telescope.optics, [-b, -q.sqrt()]);
        -max_of(path.iter().map(|point| -point.norm()))
    };
    // Just outside the critical curve a ray turns at r0, and just inside it falls to the horizon at 1.8.
    assert_within("the trapped ray's radius", least_radius(q0 * (1.0 + 1e-8)) - r0, 1e-3);
    assert!(least_radius(q0 * (1.0 - 1e-8)) < 1.9);
    assert!(least_radius(11.812165) > 2.846423 + 0.5);
}

#[test]
fn a_ray_is_the_same_by_its_pixel_and_by_its_direction_on_the_local_sky() {
    let folder = ScratchFolder::new();
    let json = |arguments: &str| {
        serde_json::from_str::<serde_json::Value>(
            &folder.run_ok(&format!("ray fly-by --json {arguments}")).stdout,
        )
        .unwrap()
    };
    let by_pixel = json("--pixel 300,200");
    let [theta, phi] = ["Theta", "Phi"].map(|label| by_pixel[label].as_f64().unwrap().to_degrees());
    let by_sky = json(&format!("--local-sky {theta},{phi}"));
    for label in ["b", "q", "Pr", "shift"] {
        assert!(
            (by_pixel[label].as_f64().unwrap() / by_sky[label].as_f64().unwrap() - 1.0).abs()
                < 1e-6,
            "{label}"
        );
    }
    folder.assert_refuses("ray fly-by --pixel 5000,1", &["1920 × 1080"]);
}
