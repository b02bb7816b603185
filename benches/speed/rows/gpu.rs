//! The section `gpu`: frames on the machine's first GPU, and what they cost the host.

use std::time::Instant;

use kerr_render::assets::Assets;
use kerr_render::render::{Adapter, Device, Keep, Movie, Options, Renderer};
use kerr_render::scene::{Animation, Draft};

use super::VIEW;
use crate::bench::Row;
use crate::measure::{self, changed};

const HD: &str = "render.width=1920 render.height=1080";
const UHD: &str = "render.width=3840 render.height=2160";

/// The open GPU.
struct Gpu {
    device: Device,
    is_hardware: bool,
}

pub fn rows() -> Vec<Row> {
    let row = |name: &str, measure: fn(&Gpu) -> String| {
        Row::new(name, move |_| {
            let Some(adapter) = Adapter::all().into_iter().next() else {
                return "there is none".into();
            };
            let gpu = Gpu {
                device: Device::open(&adapter).expect("it opens"),
                is_hardware: adapter.is_hardware(),
            };
            format!("{} ({}, {})", measure(&gpu), adapter.name(), adapter.interface())
        })
    };
    vec![
        row("gpu/gargantua", |gpu| gpu.frames("gargantua", HD)),
        row("gpu/skim", |gpu| gpu.frames("skim", HD)),
        row("gpu/thin-disk-4k", |gpu| gpu.large_frames("gargantua", "disk.thickness=0")),
        row("gpu/skim-4k", |gpu| gpu.large_frames("skim", "")),
        row("gpu/rays", Gpu::ray_rate),
    ]
}

impl Gpu {
    /// How often a job is repeated. In software a frame takes a minute, and its time says nothing.
    fn runs(&self) -> u32 {
        if self.is_hardware { 5 } else { 1 }
    }

    fn large_frames(&self, scene: &str, settings: &str) -> String {
        if self.is_hardware {
            self.frames(scene, &format!("{UHD} {settings}"))
        } else {
            "needs hardware".into()
        }
    }

    /// What each frame after the first takes. The host's own time is what is not spent in the driver.
    fn frames(&self, scene: &str, settings: &str) -> String {
        let film = Animation::new(&changed(Draft::open(scene), settings)).expect("a film");
        let mut on_cpu = warmed(&film, &Device::default());
        let cpu_seconds = measure::cpu(1, || render(&mut on_cpu, 2));

        let (device, mut movie) = (&self.device, warmed(&film, &self.device));
        let (before, started) = (device.usage(), Instant::now());
        (2..2 + self.runs()).for_each(|frame| render(&mut movie, frame));
        let (wall, after, frames) = (started.elapsed(), device.usage(), f64::from(self.runs()));
        assert!(device.is_gpu(), "{:?}", device.notice());
        let [wall, host] = [wall, wall - (after.driver - before.driver)]
            .map(|time| 1e3 * time.as_secs_f64() / frames);
        let [dispatches, waits, bytes] = [
            after.dispatches - before.dispatches,
            after.waits - before.waits,
            after.bytes_read - before.bytes_read,
        ]
        .map(|count| count as f64 / frames);
        format!(
            "{wall:.1} ms a frame, {host:.1} of them the host's own, against {:.0} on the CPU; {dispatches:.0} dispatches, \
             {waits:.0} waits, {:.1} MB read back, {} new shaders",
            1e3 * cpu_seconds,
            bytes / 1e6,
            after.shaders - before.shaders
        )
    }

    /// Bare rays of the benchmark view.
    fn ray_rate(&self) -> String {
        let size = if self.is_hardware { UHD } else { HD };
        let scene = changed(Draft::parse(VIEW), size).check().expect("a scene");
        let renderer = Renderer::new(&scene, &Assets::default()).on(&self.device);
        let rate = |_| {
            let started = Instant::now();
            renderer.trace_on_gpu().expect("it traces") as f64 / started.elapsed().as_secs_f64()
        };
        format!(
            "{:.1} million rays a second",
            (0..=self.runs()).map(rate).fold(0.0, f64::max) / 1e6
        )
    }
}

/// Renders one frame, as far as the 8-bit codes that a file would get.
fn render(movie: &mut Movie, frame: u32) {
    let options = Options { keep: Keep::Codes { deep: false }, ..Options::default() };
    movie.frame(frame, None, options).expect("it renders").to_srgb(false).expect("memory");
}

/// A film whose first frame has been rendered, so that its assets are loaded and its shaders compiled.
fn warmed(film: &Animation, device: &Device) -> Movie {
    let mut movie = Movie::new(film, Assets::default()).on(device);
    render(&mut movie, 1);
    movie
}
