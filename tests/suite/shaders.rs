//! Every kernel that a render launches is recorded as a GPU shader, which naga validates and translates for Metal and
//! for Direct3D. That needs no GPU.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use kerr_render::angle::Degrees;
use kerr_render::assets::Assets;
use kerr_render::kerr::BlackHole;
use kerr_render::render::{Device, Keep, Movie, Options};
use kerr_render::scene::{Animation, Draft};
use kerr_render::test_support::{Shader, capture_shaders, shaders_on_null_gpu};
use kerr_render::trace::Fan;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Built-in scenes and changes to them, which between them launch every kernel.
const SCENES: [(&str, &[&str]); 21] = [
    ("gargantua", &[]),
    (
        "gargantua-true",
        &["disk.thickness=0", "disk.texture=picture.ppm", "sky.texture=picture.ppm"],
    ),
    ("star-field", &["camera.yaw=150", "camera.fov=0.5"]),
    ("retrograde", &["sky.texture=grid", "render.tracer=flat"]),
    ("paper-13", &[]),
    ("lens", &["camera.projection=equirectangular", "sky.texture=nebula"]),
    ("dome", &["camera.r=2000"]),
    ("fly-by", &[]),
    ("inside", &[]),
    ("thick-disk", &["disk.turbulence=0", "film.lut=look.cube"]),
    ("nasa", &[]),
    (
        "thick-disk",
        &["animation.shutter=0.5", "keyframe=[{time=0.1,ease='linear',camera={yaw=40}}]"],
    ),
    (
        "planet",
        &[
            "object.1.texture=picture.ppm",
            "disk.thickness=0",
            "disk.outer=60",
            "object.1.r=20",
            "object.1.theta=95",
        ],
    ),
    (
        "retrograde",
        &["object.1.kind=star", "object.1.r=10", "object.1.radius=7", "render.tracer=flat"],
    ),
    ("quasar", &["disk.opacity=0.5"]),
    ("m87", &["render.samples=1"]),
    (
        "sgr-a",
        &["plasma.model=hot-spot", "plasma.field=radial", "render.subring=1", "render.samples=1"],
    ),
    (
        "sgr-a",
        &[
            "plasma.model=snapshot",
            "plasma.file=tests/dumps/fmks.h5",
            "plasma.mass_unit=1e19",
            "render.samples=1",
        ],
    ),
    ("sgr-a", &["camera.projection=perspective", "render.samples=1"]),
    ("retrograde", &["camera.projection=distant", "disk.accretion_rate=0.1", "render.samples=1"]),
    ("eht-test-5", &[]),
];

const DUMP: &str = "tests/dumps/fmks.h5";

/// The shaders of one small frame, on the CPU and on a GPU that runs nothing.
fn record_shaders(name: &str, settings: &[&str], frame: u32) -> BTreeSet<Shader> {
    let mut draft = Draft::open(name).unwrap();
    for setting in ["render.width=40", "render.height=40"].iter().chain(settings) {
        draft.apply(setting).unwrap();
    }
    let picture = [b"P6 64 32 255\n".as_slice(), &[200; 64 * 32 * 3]].concat();
    let cube = format!("LUT_1D_SIZE 2\nLUT_3D_SIZE 2\n{}", "0 0 0\n".repeat(10)).into_bytes();
    let files =
        [("picture.ppm", picture), ("look.cube", cube), (DUMP, std::fs::read(DUMP).unwrap())]
            .map(|(name, bytes)| (PathBuf::from(name), bytes));
    let assets = Assets::from_files(HashMap::from(files));
    let animation = Animation::new(&draft).unwrap();
    let render = |device: &Device, keep: Keep| {
        let mut movie = Movie::new(&animation, assets.clone()).on(device);
        movie.frame(frame, None, Options { keep, ..Options::default() }).unwrap()
    };
    let on_cpu = || {
        let picture = render(&Device::default(), Keep::Light);
        drop((picture.to_srgb(false), picture.grade.apply(picture.light.row(0))));
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut all = pool.install(|| capture_shaders(on_cpu));
    all.extend(shaders_on_null_gpu(&animation.scene_at(0.0).unwrap(), |gpu| {
        for keep in [Keep::Light, Keep::Codes { deep: true }] {
            render(gpu, keep);
        }
    }));
    all
}

/// Neither Metal nor wgpu's Direct3D has `f64`, so shaders with that are only validated.
fn validate_and_translate(text: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?;
    let has_f64 = text.contains("f64(");
    let capabilities = if has_f64 { Capabilities::FLOAT64 } else { Capabilities::empty() };
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    let info = info.map_err(|error| error.emit_to_string(text))?;
    if has_f64 {
        return Ok(());
    }
    let (metal, _) = msl::write_string(&module, &info, &Default::default(), &Default::default())
        .map_err(|error| error.to_string())?;
    let (mut direct3d, options) = (String::new(), Default::default());
    hlsl::Writer::new(&mut direct3d, &options, &Default::default())
        .write(&module, &info, None)
        .map_err(|error| error.to_string())?;
    assert!(metal.contains("kernel void") && direct3d.contains("[numthreads(64, 1, 1)]"));
    Ok(())
}

/// The name of each type in a folder of the source that is a kernel.
fn kernel_names_in(path: &Path) -> Vec<String> {
    if let Ok(folder) = path.read_dir() {
        let paths = folder.map(|entry| entry.unwrap().path());
        return paths
            .filter(|path| !path.ends_with("src/kernel"))
            .flat_map(|path| kernel_names_in(&path))
            .collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let names = text.split("Kernel for ").skip(1);
    names.map(|rest| rest.chars().take_while(char::is_ascii_alphanumeric).collect()).collect()
}

#[test]
fn every_kernel_records_as_a_valid_shader() {
    let mut all: BTreeSet<_> =
        SCENES.iter().flat_map(|(name, settings)| record_shaders(name, settings, 1)).collect();
    let fan = Fan::distant(BlackHole::new(0.5).unwrap(), Degrees(60.0), 1e-9).unwrap();
    all.extend(capture_shaders(|| drop(fan.trace(&[[6.0, 1.0]], 1))));
    for (kernel, text) in &all {
        validate_and_translate(text).unwrap_or_else(|error| panic!("{kernel}: {error}"));
    }

    let recorded: BTreeSet<_> =
        all.iter().flat_map(|(kernel, _)| kernel.split([':', '<', '>'])).collect();
    let mut kernels = kernel_names_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(kernels.len() > 30);
    kernels.retain(|kernel| !recorded.contains(kernel.as_str()));
    assert!(kernels.is_empty(), "no scene launched {kernels:?}");
}

#[test]
fn the_frames_of_a_film_share_their_shaders() {
    let [first, later] = [20, 40].map(|frame| record_shaders("fly-by", &[], frame));
    let is_known = |kernel: &str| first.iter().any(|(known, _)| *known == kernel);
    let changed: Vec<_> =
        later.difference(&first).map(|new| new.0).filter(|new| is_known(new)).collect();
    assert!(first.intersection(&later).count() > 20 && changed.is_empty(), "{changed:?}");
}
