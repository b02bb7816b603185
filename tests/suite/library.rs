//! The library's API as Python or a browser uses it: with no file system, and perhaps with no threads.
//!
//! What is made from bytes in memory, or tile by tile, must equal what is made from files or all at once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use kerr_render::assets::{Assets, LoadError};
use kerr_render::output::{self, Destination, Format, Gif};
use kerr_render::render::{Options, RenderError, Renderer};
use kerr_render::scene::{Draft, Position};

use crate::support::*;

#[test]
fn files_that_are_given_as_bytes_make_the_same_picture() {
    let folder = ScratchFolder::new();
    let files =
        [("sky.ppm", "P3 2 1 255  0 0 255  255 0 0"), ("stars.csv", "ra,dec,mag\n200,10,1\n")];
    let [sky, stars] = files.map(|(name, text)| folder.write(name, text));
    let view = "render.width=48 camera.projection=equirectangular";
    let on_disk = draft(&format!("{view} sky.texture={sky} stars.catalog={stars}"));

    let given = HashMap::from(files.map(|(name, text)| (PathBuf::from(name), text)));
    let in_memory = draft(&format!("{view} sky.texture=sky.ppm stars.catalog=stars.csv"));
    assert_eq!(in_memory.provenance_from(&given), on_disk.provenance());
    let scene = in_memory.check().unwrap();
    let assets = Assets::from_files(given).reload(&scene.look).unwrap();
    let mut renderer = Renderer::new(&scene, &assets);
    let light = renderer.render().unwrap().light;
    assert_eq!(light, render_picture(&on_disk.check().unwrap()).light);
    for one_file in
        [format!("sky.texture={sky}"), format!("sky.texture=none stars.catalog={stars}")]
    {
        assert!(light != render_light(&format!("{view} {one_file}")), "{one_file}");
    }

    // A renderer with in-memory assets cannot reach the file system, and keeps its old scene.
    let refusal = renderer.set_scene(&on_disk.check().unwrap()).unwrap_err();
    assert!(matches!(refusal, LoadError::File { key: "sky.texture", .. }));
    assert_eq!(renderer.scene(), &scene);
}

#[test]
fn each_format_has_the_same_bytes_in_a_writer_as_in_a_file() {
    let picture =
        render_picture(&scene("plasma.radius=5 camera.projection=distant render.width=24"));
    let folder = ScratchFolder::new();
    let destination = Destination::replacing(&folder.path("out"), &[]).unwrap();
    for format in [Format::Ppm, Format::Png, Format::Jpeg, Format::Exr, Format::Fits] {
        let mut bytes = Vec::new();
        output::write(&picture, "scene", format, &mut bytes).unwrap();
        output::save(&picture, "scene", format, &destination).unwrap();
        assert!(bytes.len() > 100 && bytes == folder.read("out"), "{format:?}");
        assert!(output::write(&picture, "scene", format, &mut [0; 50][..]).is_err(), "{format:?}");
    }

    let mut bytes = Vec::new();
    let mut gif =
        Gif::new(&mut bytes, picture.frame, 10.0, std::slice::from_ref(&picture)).unwrap();
    gif.add(&picture).unwrap();
    gif.finish().unwrap();
    assert_eq!(image::load_from_memory(&bytes).unwrap().width(), 24);
}

#[test]
fn a_stopped_render_is_cancelled_and_its_job_can_be_resumed() {
    let (scene, stop) =
        (scene(&format!("{RAW_LIGHT} sky.texture=grid render.width=200")), AtomicBool::new(false));
    let progress = |_| stop.store(true, Ordering::Relaxed);
    let options = Options { stop: Some(&stop), progress: &progress, ..Options::default() };
    let renderer = Renderer::new(&scene, &Assets::load(&scene.look).unwrap()).with(options);
    let mut job = renderer.start().unwrap();
    assert!(job.step().unwrap().is_some());
    assert!(matches!(job.step(), Err(RenderError::Cancelled)));
    assert!(matches!(renderer.render(), Err(RenderError::Cancelled)));

    while stop.swap(false, Ordering::Relaxed) && job.step().unwrap().is_some() {}
    assert!(job.finish().unwrap().light == render_picture(&scene).light);
}

#[test]
fn an_error_has_its_key_and_its_span_in_the_text() {
    let report = Draft::parse("# größe\r\n[disk]\r\n  inner = 1\r\n").unwrap().check().unwrap_err();
    let at = |column| Position { line: 3, column };
    assert_eq!((report.key(), report.span()), (Some("disk.inner"), Some(at(3)..at(12))));
    assert!(report.help().unwrap().contains("ISCO"));

    let report = draft("disk.inner=1").check().unwrap_err();
    assert_eq!((report.key(), report.span()), (Some("disk.inner"), None));
}
