//! A GPU's frames, and what they cost the host.

use std::time::Instant;

use kerr_render::assets::Assets;
use kerr_render::render::{Adapter, Device, Keep, Movie, Options, Renderer};
use kerr_render::scene::{Animation, Draft};

use crate::measure;

const HD: [&str; 2] = ["render.width=1920", "render.height=1080"];
const UHD: [&str; 2] = ["render.width=3840", "render.height=2160"];

pub fn run(view: &str) {
    let Some(adapter) = Adapter::all().into_iter().next() else {
        return println!("  there is none");
    };
    let device = &Device::open(&adapter).expect("it opens");
    println!("  {}, {}", adapter.name(), adapter.interface());
    // In software a frame takes a minute, and its time says nothing.
    let frames = if adapter.is_hardware() { 5 } else { 1 };
    for name in ["gargantua", "skim"] {
        let film = film(name, &HD);
        let mut movie = warmed(&film, &Device::default());
        let on_cpu = measure::cpu(1, || render(&mut movie, 2));
        let own = time(name, &film, device, frames);
        println!(
            "    the CPU takes {on_cpu:.2} s, of which that is 1/{:.0} (at most 1/20)",
            on_cpu / own
        );
    }
    if adapter.is_hardware() {
        let thin = film("gargantua", &[&UHD[..], &["disk.thickness=0"]].concat());
        time("a thin disk at 3840 × 2160 (16 ms on an H100)", &thin, device, frames);
        time("skim at 3840 × 2160 (100 ms on an H100)", &film("skim", &UHD), device, frames);
    }
    let scene = changed(Draft::parse(view), if adapter.is_hardware() { &UHD } else { &HD })
        .check()
        .expect("a scene");
    let renderer = Renderer::new(&scene, &Assets::default()).on(device);
    let rate = |_| {
        let started = Instant::now();
        renderer.trace_on_gpu().expect("it traces") as f64 / started.elapsed().as_secs_f64()
    };
    let best = (0..=frames).map(rate).fold(0.0, f64::max);
    println!("  the view: {:.0} million rays a second (3,000 on an H100)", best / 1e6);
}

fn changed(draft: Result<Draft, kerr_render::scene::Report>, settings: &[&str]) -> Draft {
    let mut draft = draft.expect("a scene");
    settings.iter().for_each(|setting| draft.apply(setting).expect("a setting"));
    draft
}

fn film(name: &str, settings: &[&str]) -> Animation {
    Animation::new(&changed(Draft::open(name), settings)).expect("a film")
}

fn render(movie: &mut Movie, frame: u32) {
    let options = Options { keep: Keep::Codes { deep: false }, ..Options::default() };
    movie.frame(frame, None, options).expect("it renders").to_srgb(false).expect("memory");
}

/// A film whose first frame has been rendered.
fn warmed(film: &Animation, device: &Device) -> Movie {
    let mut movie = Movie::new(film, Assets::default()).on(device);
    render(&mut movie, 1);
    movie
}

/// Prints what each of some later frames takes. Returns the seconds of it that were not spent in the driver.
fn time(job: &str, film: &Animation, device: &Device, frames: u32) -> f64 {
    let mut movie = warmed(film, device);
    let (before, started) = (device.usage(), Instant::now());
    (2..2 + frames).for_each(|frame| render(&mut movie, frame));
    let (wall, after, frames) = (started.elapsed(), device.usage(), f64::from(frames));
    assert!(device.is_gpu(), "{:?}", device.notice());
    let [wall, own] =
        [wall, wall - (after.driver - before.driver)].map(|time| time.as_secs_f64() / frames);
    let [dispatches, waits, bytes] = [
        after.dispatches - before.dispatches,
        after.waits - before.waits,
        after.bytes_read - before.bytes_read,
    ]
    .map(|count| count as f64 / frames);
    println!(
        "  {job}: {:.1} ms a frame, with {} new shaders",
        wall * 1e3,
        after.shaders - before.shaders
    );
    println!(
        "    {dispatches:.0} dispatches, {waits:.0} waits, {:.1} MB read back, and {:.1} ms of the host's own",
        bytes / 1e6,
        own * 1e3
    );
    own
}
