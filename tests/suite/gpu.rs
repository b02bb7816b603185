//! The GPU backend: it renders the same pictures as the CPU, and the CPU takes over when it fails.
//!
//! The reference is the CPU's render, or the independent solver's tables of `rays.rs`. A test that needs a GPU takes
//! the machine's first adapter, which may be lavapipe, a Vulkan driver that runs in software.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use kerr_render::assets::Assets;
use kerr_render::render::{
    Adapter, Device, FaultInjection, Keep, Layers, Movie, Options, Picture, RenderError, Renderer,
};
use kerr_render::scene::{Animation, BUILT_IN, Scene};

use crate::compare::{Limit, Reference};
use crate::objects::CROWD;
use crate::rays::{Backend, check_every_table};
use crate::support::*;

static GPU: LazyLock<Device> = LazyLock::new(|| Device::gpu().unwrap());

/// The name filters of the tests of stars, the photon ring and fluxes, which are run again on the GPU.
const ACCURACY_TESTS: &str = "stars:: light::the_photon_ring light::checks_finer light::a_smooth_disks light::glare \
                        volumes::the_five_fluxes volumes::far_from small::a_plasma_that small::a_whole_disk \
                        polarized::snapshots_have polarized::the_thin_disk_test polarized::a_far_hot_spot";

/// The control for a whole scene: its rays leave the camera a little askew.
const MISAIMED: &str = "camera.roll=3";

/// The machine's first adapter, made to lack features or to fail as `faults` says.
fn adapter(faults: FaultInjection) -> Adapter {
    Adapter::all().remove(0).with_faults(faults)
}

fn gpu_without_f64() -> Device {
    Device::open(&adapter(FaultInjection { no_f64: true, ..FaultInjection::default() })).unwrap()
}

/// A picture's 8-bit sRGB values.
fn codes(picture: &Picture) -> Vec<u8> {
    picture.to_srgb(false).unwrap()
}

/// Asserts that a picture matches the CPU's: in its luminance everywhere, in the RMS of its sRGB values, and in the mean
/// sRGB error of every block of 3 × 3 pixels. A film may change its device between two frames, which must not show.
#[track_caller]
fn assert_alike(what: &str, found: &Picture, expected: &Picture, control: &Picture) {
    Reference::new(absolute_luminance(expected), expected.region.size.width).assert_matches(
        &format!("{what}, light"),
        &absolute_luminance(found),
        // A picture whose pixels are very fine is a known miss.
        if expected.region.size.width > 8000 { Limit::SideBySide } else { Limit::Unseen },
        &absolute_luminance(control),
    );
    let pairs = codes(found).into_iter().zip(codes(expected));
    let errors: Vec<_> = pairs.map(|(a, b)| (f64::from(a) - f64::from(b)) / 255.0).collect();
    assert_within(&format!("{what}, codes"), rms(errors.iter().copied()), 5e-3);
    let row_stride = 3 * expected.region.size.width;
    let block_error = |first: usize| {
        (0..9).map(|step| errors[first + step / 3 * row_stride + step % 3 * 3]).sum::<f64>().abs()
            / 9.0
    };
    assert_within(
        &format!("{what}, worst place"),
        max_of((0..errors.len() - 2 * row_stride - 6).map(block_error)),
        0.03,
    );
}

/// Renders a scene on `device` and on the CPU, and a `control` scene on the CPU. Asserts that the first two match, and
/// returns the three in that order.
#[track_caller]
fn compare(
    what: &str,
    device: &Device,
    [scene, control]: [&Scene; 2],
    assets: &Assets,
    options: Options,
) -> [Picture; 3] {
    let cpu = &Device::default();
    let [found, expected, control] =
        [(scene, device), (scene, cpu), (control, cpu)].map(|(scene, device)| {
            Renderer::new(scene, &assets.reload(&scene.look).unwrap())
                .with(options)
                .on(device)
                .render()
                .unwrap()
        });
    assert!(device.is_gpu(), "{:?}", device.notice());
    assert_alike(what, &found, &expected, &control);
    [found, expected, control]
}

/// Compares a built-in scene with `settings`. The control has the settings of `broken` too.
#[track_caller]
fn compare_still(device: &Device, name: &str, settings: &str, broken: &str) {
    let [scene, control] = ["", broken].map(|more| {
        built_in_scene(name, &format!("render.width=240 render.height=136 {settings} {more}"))
    });
    compare(
        &format!("{name} {settings}"),
        device,
        [&scene, &control],
        &Assets::default(),
        Options::default(),
    );
}

/// Compares a frame with motion blur. The control is that of the film with no blur.
#[track_caller]
fn compare_blurred(what: &str, film: impl Fn(&str) -> Animation, number: u32) {
    let cpu = &Device::default();
    let [found, expected, control] = [(&*GPU, ""), (cpu, ""), (cpu, "animation.shutter=0")]
        .map(|(device, more)| frame_on(device, &film(more), number).unwrap());
    assert!(GPU.is_gpu(), "{:?}", GPU.notice());
    assert_alike(&format!("{what}, frame {number}"), &found, &expected, &control);
}

fn frame_on(device: &Device, film: &Animation, number: u32) -> Result<Picture, RenderError> {
    Movie::new(film, Assets::default()).on(device).frame(number, None, Options::default())
}

#[test]
#[ignore = "needs a GPU"]
fn every_ray_table_matches_with_f64_and_without() {
    for device in [&GPU, &gpu_without_f64()] {
        check_every_table(Backend::Gpu(device));
        assert!(device.is_gpu() && device.usage().dispatches > 0);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn slow_every_built_in_scene_matches_the_cpu() {
    for scene in BUILT_IN {
        compare_still(
            &GPU,
            scene.name,
            if scene.name == "dome" { "render.height=240" } else { "" },
            // These sources may be round, and look the same however the camera is turned.
            if scene.name.starts_with("eht-test") { "camera.field=20" } else { MISAIMED },
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn slow_motion_blurred_frames_match_the_cpu() {
    for (name, number, pace) in [
        ("fly-by", 150, ""),
        ("plunge", 350, ""),
        ("orbit", 100, ""),
        ("dome", 50, ""),
        ("skim", 20, "animation.rate=300 animation.shutter=1"),
    ] {
        let film = |more: &str| {
            built_in_animation(name, &format!("render.width=160 render.height=160 {pace} {more}"))
        };
        compare_blurred(name, film, number);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn slow_other_projections_tracers_and_image_sizes_match_the_cpu() {
    for (settings, broken) in [
        ("camera.projection=equirectangular camera.fov=360 render.height=120", MISAIMED),
        ("film.streaks=0.5 film.glare_size=3", "film.streaks=0"),
        ("render.samples=3", "render.samples=1"),
        ("render.tracer=flat", MISAIMED),
        ("render.tracer=double-negative render.width=40 render.height=24", "render.tracer=flat"),
        ("camera.r=1e5", MISAIMED),
        // Several tiles in a row, and several strips.
        ("render.width=8200 render.height=70", MISAIMED),
        (
            "camera.projection=fisheye camera.fov=180 render.width=800 render.height=800 stars.faint=0",
            MISAIMED,
        ),
    ] {
        compare_still(&GPU, "retrograde", settings, broken);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn slow_a_crop_at_a_panoramas_seam_and_its_layers_match_the_cpu() {
    let view =
        "camera.projection=equirectangular camera.fov=360 render.width=600 render.height=300";
    let [scene, unlensed] = ["", "render.tracer=flat"]
        .map(|more| built_in_scene("retrograde", &format!("{view} {more}")));
    let options =
        Options { region: Some(region(3, 110, 330, 70)), layers: true, ..Options::default() };
    let pictures = compare("a crop", &GPU, [&scene, &unlensed], &Assets::default(), options);
    let [found, expected, control] = pictures.map(|picture| picture.layers.unwrap());
    let matte = |layers: &Layers| {
        Vec::from_iter(layers.passes.values().iter().map(|passes| f64::from(passes.sky_matte())))
    };
    Reference::new(matte(&expected), 330).assert_matches(
        "a crop's matte",
        &matte(&found),
        Limit::OneCode,
        &matte(&control),
    );
    assert!(
        found
            .fates
            .values()
            .iter()
            .zip(expected.fates.values())
            .all(|(a, b)| a.channels()[0] == b.channels()[0])
    );
}

#[test]
#[ignore = "needs a GPU"]
fn slow_without_f64_the_cpu_traces_the_rays_that_need_it() {
    let device = gpu_without_f64();
    for (name, settings) in [
        ("inside", ""),
        ("retrograde", ""),
        ("retrograde", "camera.r=1e5"),
        ("thick-disk", "camera.r=3.9"),
    ] {
        compare_still(&device, name, settings, "camera.r=12");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn slow_objects_match_the_cpu_with_f64_and_without() {
    let crowd = format!("{CROWD} render.width=240");
    for (device, more) in [
        (&*GPU, ""),
        (&GPU, "render.tracer=flat"),
        (&GPU, "disk.thickness=0.02"),
        (&gpu_without_f64(), "camera.r=3.5 camera.fov=140"),
    ] {
        let [scene, empty] =
            ["", "object=[]"].map(|objects| scene(&format!("{crowd} {more} {objects}")));
        compare("objects", device, [&scene, &empty], &Assets::default(), Options::default());
    }
    let film = |more: &str| {
        animation("", &format!("{crowd} animation.shutter=1 animation.rate=200 {more}"))
    };
    compare_blurred("moving objects", film, 2);
}

#[test]
#[ignore = "needs a GPU"]
fn slow_a_sky_that_is_too_large_to_upload_whole_is_paged() {
    // 120 MB, with detail at every MIP level.
    let (width, height) = (8960, 4480);
    let mut file = format!("P6 {width} {height} 255\n").into_bytes();
    file.extend((0..width * height).flat_map(|index: usize| {
        let (col, row) = (index % width, index / width);
        [(col / 3 + row / 5) * 90, col ^ row, col / 40 * 31 + row / 40 * 57].map(|code| code as u8)
    }));
    let mut assets = Assets::from_files(HashMap::from([(PathBuf::from("sky.ppm"), file)]));
    for view in [
        "camera.yaw=100 camera.fov=12",
        "camera.yaw=30 camera.fov=9 camera.roll=70",
        "camera.fov=60",
    ] {
        let [scene, turned] = ["", "sky.yaw=1"]
            .map(|more| scene(&format!("sky.texture=sky.ppm render.width=320 {view} {more}")));
        assets = assets.reload(&scene.look).unwrap();
        compare(view, &GPU, [&scene, &turned], &assets, Options::default());
    }
}

#[test]
#[ignore = "needs a GPU"]
fn slow_the_accuracy_tests_of_stars_the_photon_ring_and_fluxes_pass_on_the_gpu() {
    let mut suite = Command::new(std::env::current_exe().unwrap());
    let ProcessOutput { status, stdout, .. } =
        run_command(suite.args(ACCURACY_TESTS.split_whitespace()).env(DEVICE_VARIABLE, "gpu"));
    assert!(status == Some(0) && stdout.matches("... ok").count() > 15, "{stdout}");
}

#[test]
#[ignore = "needs a GPU"]
fn slow_a_frame_is_reproducible_and_a_film_compiles_its_shaders_once() {
    let (film, device) = (built_in_animation("fly-by", "render.width=200"), Device::gpu().unwrap());
    let alone = frame_on(&device, &film, 151).unwrap();
    let mut movie = Movie::new(&film, Assets::default()).on(&device);
    let mut next = |number: u32| {
        (movie.frame(number, None, Options::default()).unwrap(), device.usage().shaders)
    };
    let [(_, first), (again, _), _, (_, last)] = [150, 151, 152, 153].map(&mut next);
    assert!(
        again.light == alone.light && first == last && device.is_gpu(),
        "{first} and {last} shaders"
    );
}

#[test]
#[ignore = "needs a GPU"]
fn only_quantized_pixels_are_read_back_unless_linear_light_is_asked_for() {
    let (scene, device) =
        (built_in_scene("retrograde", "render.width=640"), Device::gpu().unwrap());
    let renderer = Renderer::new(&scene, &Assets::load(&scene.look).unwrap()).on(&device);
    let render = |keep: Keep| {
        renderer.clone().with(Options { keep, ..Options::default() }).render().unwrap()
    };
    let eight_bit = render(Keep::Codes { deep: false });
    assert!(device.usage().bytes_read < 5 * scene.optics.size.area(), "{:?}", device.usage());
    let (deep, light) = (render(Keep::Codes { deep: true }), render(Keep::Light));
    assert!(codes(&eight_bit).into_iter().zip(codes(&light)).all(|(a, b)| a.abs_diff(b) <= 1));
    let [deep, light] = [deep, light].map(|picture| picture.to_srgb(true).unwrap());
    let words =
        |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes));
    assert!(words(&deep).into_iter().zip(words(&light)).all(|(a, b)| a.abs_diff(b) <= 1));
}

#[test]
#[ignore = "needs a GPU"]
fn slow_after_a_lost_device_or_a_failed_allocation_the_cpu_goes_on_with_one_message() {
    let film = built_in_animation("retrograde", "render.width=640");
    let (scene, expected) = (film.scene_at(0.0).unwrap(), render_frame(&film, 1));
    let assets = Assets::load(&scene.look).unwrap();
    // The probe render of `open_verified` is too small to trigger either fault.
    let lost = FaultInjection { lost_at: Some(400), ..FaultInjection::default() };
    let small_buffers =
        FaultInjection { largest_buffer: Some(16 << 20), ..FaultInjection::default() };
    for faults in [lost, small_buffers] {
        let device = Device::open_verified(&adapter(faults), &scene, &assets).unwrap();
        let mut notices = Vec::new();
        let pictures = (0..20)
            .map(|_| (frame_on(&device, &film, 1).unwrap(), notices.extend(device.notice())).0);
        let mut after = pictures.skip_while(|_| device.is_gpu());
        assert!(
            [after.next(), after.next()]
                .into_iter()
                .all(|picture| picture.unwrap().light == expected.light)
        );
        assert!(
            matches!(&notices[..], [one] if one.contains("going on with the CPU")),
            "{notices:?}"
        );
        assert!(device.name().contains("and then the CPU"));
        println!("{notices:?}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn work_that_is_killed_in_silence_is_a_lost_device_and_the_cpu_makes_the_picture() {
    let [scene, unlensed] = ["", "render.tracer=flat"].map(|more| {
        scene(&format!("{RAW_LIGHT} {SMOOTH_DISK} render.width=32 render.height=18 {more}"))
    });
    let (sound, assets) = (Device::gpu().unwrap(), Assets::default());
    let [_, expected, _] =
        compare("no fault", &sound, [&scene, &unlensed], &assets, Options::default());
    // Both fall within the second picture.
    let [killed_dispatch, killed_submission] =
        [sound.usage().dispatches, sound.usage().waits].map(|count| Some(count * 7 / 4));
    for faults in [
        FaultInjection { killed_dispatch, ..FaultInjection::default() },
        FaultInjection { killed_submission, ..FaultInjection::default() },
    ] {
        let device = Device::open(&adapter(faults)).unwrap();
        let renderer = Renderer::new(&scene, &assets).on(&device);
        renderer.render().unwrap();
        assert!(device.is_gpu() && renderer.render().unwrap().light == expected.light);
        assert!(device.notice().unwrap().contains("work unfinished"));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_that_fails_at_once_is_an_error_if_it_was_asked_for_and_is_otherwise_skipped() {
    let film = built_in_animation("retrograde", "render.width=64");
    let (scene, adapter) = (
        film.scene_at(0.0).unwrap(),
        adapter(FaultInjection { lost_at: Some(3), ..FaultInjection::default() }),
    );
    let failure = frame_on(&Device::open(&adapter).unwrap(), &film, 1).unwrap_err();
    assert!(
        matches!(&failure, RenderError::Device(reason) if reason.contains(adapter.name())),
        "{failure}"
    );
    assert!(Device::open_verified(&adapter, &scene, &Assets::load(&scene.look).unwrap()).is_none());
}

#[test]
#[ignore = "needs a GPU and ffmpeg"]
fn slow_the_program_lists_a_gpu_and_renders_stills_films_and_the_preview_on_it() {
    let (folder, adapter) = (ScratchFolder::new(), adapter(FaultInjection::default()));
    let listed = run_command(folder.command(PROGRAM, "devices").env_remove("XDG_RUNTIME_DIR"));
    assert!(
        listed.stdout.contains(adapter.name()) && listed.stderr.is_empty(),
        "{}",
        listed.stderr
    );
    for job in [
        "-o a.png",
        "-o a.exr --st-map",
        "-o a.mp4 --frames 1-3",
        "-o a.gif --frames 1-3",
        "-o f.#.png --frames 1-3",
    ] {
        let stderr = folder.run_ok(&format!("orbit --size 96x54 --device GPU {job}")).stderr;
        assert!(
            stderr.lines().count() == 1
                && stderr.contains(&format!("rays on {}, ", adapter.name())),
            "{stderr}"
        );
    }
    folder.run_ok("orbit --size 96x54 --device gpu -o g.#.png --frames 3");
    assert!(
        folder.read("f.3.png") == folder.read("g.3.png")
            && folder.read("f.2.png") != folder.read("f.3.png")
    );
    let [gpu, cpu] = ["gpu", "cpu"].map(|device| {
        folder.run_ok(&format!("terminal --preview-mode ascii --device {device}")).stdout
    });
    assert!(
        gpu.len() == cpu.len() && gpu.chars().zip(cpu.chars()).filter(|(a, b)| a != b).count() < 10
    );
    if !adapter.is_hardware() {
        let stderr = folder.run_ok("orbit -o long.#.ppm --frames 1 --device auto").stderr;
        assert!(stderr.lines().count() == 1 && stderr.contains("on the CPU"), "{stderr}");
    }
}

#[test]
fn with_no_gpu_auto_says_nothing_and_gpu_says_why_it_cannot() {
    let folder = ScratchFolder::new();
    let run = |arguments: &str, device: &str| {
        let mut command = folder.command(PROGRAM, arguments);
        run_command(
            command.env("WGPU_ADAPTER_NAME", "no such adapter").env(DEVICE_VARIABLE, device),
        )
    };
    // The film is long enough that `auto` would choose a GPU if there were one.
    for device in ["auto", "", "CPU"] {
        let ProcessOutput { status, stderr, .. } =
            run("orbit --size 640x360 --set animation.duration=100 -o a.#.ppm --frames 1", device);
        assert!(
            status == Some(0) && stderr.lines().count() == 1 && stderr.contains("on the CPU"),
            "{stderr}"
        );
    }
    let ProcessOutput { status, stderr, .. } = run("orbit -o b.png", "gpu");
    assert!(
        status == Some(1) && stderr.contains("no GPU") && !folder.path("b.png").exists(),
        "{stderr}"
    );
    assert_eq!(run("orbit --size 16x9 -o b.png --device cpu", "gpu").status, Some(0));
    assert_eq!(run("orbit -o c.png", "tpu").status, Some(2));
    let listed = run("devices", "");
    assert!(
        listed.status == Some(0)
            && listed.stdout.starts_with("cpu")
            && listed.stderr.contains("no GPU")
    );
}
