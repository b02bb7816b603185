//! Every kernel that a render launches is recorded as a GPU shader, and naga validates it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::{Movie, Options};
use crate::assets::Assets;
use crate::lanes::recorder::{Shader, record};
use crate::lanes::{Item, Kernel, Planes, Real, when};
use crate::scene::{Animation, Draft};

/// Built-in scenes and changes to them, which between them launch every kernel.
const SCENES: [(&str, &[&str]); 15] = [
    ("gargantua", &[]),
    (
        "gargantua-true",
        &["disk.thickness=0", "disk.texture=picture.ppm", "sky.texture=picture.ppm"],
    ),
    ("star-field", &["camera.yaw=150", "camera.fov=0.5"]),
    ("retrograde", &["sky.texture=grid", "render.tracer=flat"]),
    ("paper-13", &[]),
    ("lens", &["camera.projection=equirectangular", "sky.texture=nebula"]),
    ("dome", &[]),
    ("fly-by", &[]),
    ("inside", &[]),
    ("thick-disk", &["disk.turbulence=0", "film.lut=look.cube"]),
    ("nasa", &[]),
    ("quasar", &["disk.opacity=0.5"]),
    ("m87", &[]),
    ("sgr-a", &[]),
    ("eht-test-5", &[]),
];

/// The shaders of one small frame.
fn shaders(name: &str, settings: &[&str], frame: u32) -> BTreeSet<Shader> {
    let mut draft = Draft::open(name).unwrap();
    for setting in ["render.width=40", "render.height=40"].iter().chain(settings) {
        draft.apply(setting).unwrap();
    }
    let picture = [b"P6 64 32 255\n".as_slice(), &[200; 64 * 32 * 3]].concat();
    let cube = format!("LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n{}", "0 0 0\n".repeat(10)).into_bytes();
    let files = [("picture.ppm", picture), ("look.cube", cube)]
        .map(|(name, bytes)| (PathBuf::from(name), bytes));
    let assets = Assets::from_files(HashMap::from(files));
    let mut movie = Movie::new(&Animation::new(&draft).unwrap(), assets);
    let render = || {
        let picture = movie.frame(frame, None, Options::default()).unwrap();
        drop((picture.to_srgb(false), picture.grade.apply(picture.light.row(0))));
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| record(render))
}

fn validate(text: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    outcome.map(drop).map_err(|error| error.emit_to_string(text))
}

/// The name of each type in a folder of the source that is a kernel.
fn kernels_in(path: &Path) -> Vec<String> {
    if let Ok(folder) = path.read_dir() {
        let paths = folder.map(|entry| entry.unwrap().path());
        return paths
            .filter(|path| !path.ends_with("lanes") && !path.ends_with(file!()))
            .flat_map(|path| kernels_in(&path))
            .collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let names = text.split("Kernel for ").skip(1);
    names.map(|rest| rest.chars().take_while(char::is_ascii_alphanumeric).collect()).collect()
}

#[test]
fn every_kernel_records_as_a_valid_shader() {
    let all: BTreeSet<_> =
        SCENES.iter().flat_map(|(name, settings)| shaders(name, settings, 1)).collect();
    for (kernel, text) in &all {
        validate(text).unwrap_or_else(|error| panic!("{kernel}: {error}"));
    }

    let recorded: BTreeSet<_> =
        all.iter().flat_map(|(kernel, _)| kernel.split([':', '<', '>'])).collect();
    let mut kernels = kernels_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(kernels.len() > 30);
    kernels.retain(|kernel| !recorded.contains(kernel.as_str()));
    assert!(kernels.is_empty(), "no scene launched {kernels:?}");
}

#[test]
fn the_frames_of_a_film_share_their_shaders() {
    let [first, later] = [20, 40].map(|frame| shaders("fly-by", &[], frame));
    let is_known = |kernel: &str| first.iter().any(|(known, _)| *known == kernel);
    let changed: Vec<_> =
        later.difference(&first).map(|new| new.0).filter(|new| is_known(new)).collect();
    assert!(first.intersection(&later).count() > 20 && changed.is_empty(), "{changed:?}");
}

#[test]
fn a_value_that_leaves_a_block_unlisted_is_caught() {
    struct Leaky(Planes<f64>);

    impl Kernel for Leaky {
        fn run<V: Real>(&mut self, item: Item<V>) {
            let mut value = item.index();
            when!(value.above(1.0) => { value = value.sqrt(); });
            self.0.set(item, value);
        }
    }

    let (_, text) = record(|| Leaky(Planes::new(4)).launch(4)).pop_first().unwrap();
    assert!(validate(&text).unwrap_err().contains("no definition in scope"));
}
