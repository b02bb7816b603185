//! What happens when a GPU fails. None of these tests needs a GPU.
//!
//! A *null GPU* runs no shader, so its pictures are black, but it counts its workgroups as a real one does.

use std::sync::Mutex;

use kerr_render::assets::Assets;
use kerr_render::render::{Device, FaultInjection, Options, Picture, RenderError, Renderer};
use kerr_render::scene::Scene;
use kerr_render::test_support::null_gpu;

use crate::support::*;

fn tiny_scene() -> Scene {
    scene(&format!("{RAW_LIGHT} {SMOOTH_DISK} render.width=16 render.height=8"))
}

fn render_on(device: &Device, scene: &Scene, options: Options) -> Result<Picture, RenderError> {
    Renderer::new(scene, &Assets::default()).on(device).with(options).render()
}

fn killed_dispatch(number: usize) -> FaultInjection {
    FaultInjection { killed_dispatch: Some(number), ..FaultInjection::default() }
}

fn killed_submission(number: usize) -> FaultInjection {
    FaultInjection { killed_submission: Some(number), ..FaultInjection::default() }
}

/// With layers, the host also reads back several buffers in a row, with no kernel between them.
#[test]
fn a_picture_fails_whichever_of_its_dispatches_or_submissions_is_killed() {
    let scene = tiny_scene();
    for layers in [false, true] {
        let render =
            |device: &Device| render_on(device, &scene, Options { layers, ..Options::default() });
        let sound = null_gpu(FaultInjection::default());
        render(&sound).unwrap();
        let usage = sound.usage();
        for (kill, at_least) in
            [(killed_dispatch as fn(_) -> _, usage.dispatches), (killed_submission, usage.waits)]
        {
            let is_noticed = |number: usize| match render(&null_gpu(kill(number))) {
                Ok(_) => false,
                Err(error) => error.to_string().contains("work unfinished"),
            };
            // A number past the picture's last dispatch or submission kills nothing.
            let noticed = Vec::from_iter((1..2 * (usage.dispatches + usage.waits)).map(is_noticed));
            let count = noticed.iter().take_while(|&&is_noticed| is_noticed).count();
            assert!(at_least > 3 && count >= at_least, "{usage:?}: {noticed:?}");
            assert!(count < noticed.len() && !noticed[count..].contains(&true), "{noticed:?}");
        }
    }
}

/// A browser maps a buffer at once unless some command uses it. The null GPU does likewise: it shows the host a stale
/// count of workgroups, and so fails the picture, unless each wait is for a buffer that the work has written.
#[test]
fn the_waits_that_time_slow_rays_are_for_a_buffer_that_the_work_writes() {
    let [few, many] = [8, 200].map(|side| {
        let device = null_gpu(FaultInjection::default());
        let settings = format!("render.samples=1 render.width={side} render.height={side}");
        render_on(&device, &built_in_scene("m87", &settings), Options::default()).unwrap();
        device.usage().waits
    });
    assert!(many > few, "no launch was timed");
}

#[test]
fn after_killed_work_the_cpu_makes_the_picture_and_its_progress_is_counted_once() {
    let (scene, sound) = (tiny_scene(), null_gpu(FaultInjection::default()));
    render_on(&sound, &scene, Options::default()).unwrap();
    // This is late in the second picture, when its tile has been reported as finished.
    let device = null_gpu(killed_dispatch(2 * sound.usage().dispatches));
    let done = Mutex::new(0.0);
    let options =
        Options { progress: &|fraction| *done.lock().unwrap() += fraction, ..Options::default() };
    let [first, second, on_cpu] = [&device, &device, &Device::default()].map(|device| {
        let light = render_on(device, &scene, options).unwrap().light;
        assert_within("progress", std::mem::take(&mut *done.lock().unwrap()) - 1.0, 1e-9);
        light
    });
    assert!(second == on_cpu && first != on_cpu && !device.is_gpu());
    let notice = device.notice().unwrap();
    assert!(notice.contains("was lost") && notice.contains("going on with the CPU"), "{notice}");
}

#[test]
fn a_gpu_that_has_finished_nothing_gives_an_error_even_after_work_that_did_not_need_it() {
    let device = null_gpu(FaultInjection { lost_at: Some(1), ..FaultInjection::default() });
    let renderer = Renderer::new(&tiny_scene(), &Assets::default()).on(&device);
    // The scene has no flux, so no ray is traced for it.
    renderer.totals().unwrap();
    assert!(matches!(renderer.render(), Err(RenderError::Device(_))));
}

#[test]
fn to_trace_on_a_gpu_with_none_says_so() {
    let error = Renderer::new(&tiny_scene(), &Assets::default()).trace_on_gpu().unwrap_err();
    assert!(error.to_string().contains("no GPU"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a C compiler and Vulkan's loader"]
fn a_driver_that_crashes_leaves_its_own_words_and_a_message_that_names_the_cpu() {
    let folder = ScratchFolder::new();
    let driver = r#"{"file_format_version": "1.0.0", "ICD": {"library_path": "./driver.so", "api_version": "1.3.0"}}"#;
    let manifest = folder.write("driver.json", driver);
    let mut jobs = vec!["devices", "skim -o a.png --device gpu"];
    if Device::may_repay_gpu(&built_in_scene("skim", ""), 2400) {
        jobs.push("skim -o a.#.png --frames 1 --set animation.duration=100 --device auto");
    }
    for crash in ["*(volatile int *)0 = 0", "abort()"] {
        let on_load = format!(
            r#"__attribute__((constructor)) void load(void) {{ fputs("last words\n", stderr); {crash}; }}"#
        );
        folder.write("driver.c", format!("#include <stdio.h>\n#include <stdlib.h>\n{on_load}"));
        folder.run_tool("cc", "-shared -fPIC driver.c -o driver.so");
        for job in &jobs {
            let mut command = folder.command(PROGRAM, job);
            command.env("VK_ICD_FILENAMES", &manifest).env("XDG_RUNTIME_DIR", folder.path(""));
            let ProcessOutput { status, stderr, .. } = run_command(&mut command);
            assert!(
                status != Some(0)
                    && stderr.contains("last words")
                    && stderr.contains("--device cpu"),
                "{job}, {crash}: {stderr}"
            );
        }
    }
}
