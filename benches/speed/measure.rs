//! Clocks. Every figure is the best of a few runs, since noise only ever adds time.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use kerr_render::scene::{Animation, Draft, Report};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use portable_pty::{CommandBuilder, PtyPair, PtySize};

/// What a process took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub bytes: f64,
}

impl Cost {
    pub fn best(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.min(other.cpu),
            wall: self.wall.min(other.wall),
            bytes: self.bytes.max(other.bytes),
        }
    }
}

fn usage(who: UsageWho) -> (f64, f64) {
    let usage = getrusage(who).expect("the system reports usage");
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    (
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6,
        usage.max_rss() as f64 * unit,
    )
}

/// The CPU seconds that some work takes in this process.
pub fn cpu(runs: usize, mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let (before, _) = usage(UsageWho::RUSAGE_SELF);
        work();
        usage(UsageWho::RUSAGE_SELF).0 - before
    };
    (0..runs).map(once).fold(f64::INFINITY, f64::min)
}

/// The cost of a command, or `None` if it fails.
pub fn process(runs: usize, folder: &Path, program: &str, arguments: &str) -> Option<Cost> {
    let costs = (0..runs).map(|_| watched("--watch", folder, program, arguments));
    costs.collect::<Option<Vec<_>>>()?.into_iter().reduce(Cost::best)
}

/// The cost of the program on one thread.
pub fn program(runs: usize, folder: &Path, arguments: &str) -> Option<Cost> {
    process(runs, folder, env!("CARGO_BIN_EXE_kerr-render"), &format!("{arguments} --threads 1"))
}

/// The text of a scene that has some settings, as `--set` takes them.
pub fn scene_text(settings: &str) -> Result<String, Report> {
    let mut draft = Draft::parse("")?;
    settings.split_whitespace().try_for_each(|setting| draft.apply(setting))?;
    Animation::new(&draft)?;
    Ok(draft.to_text())
}

/// The system keeps only the largest memory of all children, so each run is watched by a new copy of
/// this program, in the `mode` that `main` takes.
pub fn watched(mode: &str, folder: &Path, program: &str, arguments: &str) -> Option<Cost> {
    let mut watcher = Command::new(std::env::current_exe().ok()?);
    watcher
        .args([mode, program])
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env("KERR_RENDER_DEVICE", "cpu");
    let numbers: Vec<f64> = String::from_utf8_lossy(&watcher.output().ok()?.stdout)
        .split_whitespace()
        .filter_map(|word| word.parse().ok())
        .collect();
    <[f64; 3]>::try_from(numbers).ok().map(|[cpu, wall, bytes]| Cost { cpu, wall, bytes })
}

/// Prints the cost of the child that some work runs, if that succeeds.
pub fn watch(work: impl FnOnce() -> bool) {
    let started = Instant::now();
    if work() {
        let (cpu, bytes) = usage(UsageWho::RUSAGE_CHILDREN);
        println!("{cpu} {} {bytes}", started.elapsed().as_secs_f64());
    }
}

pub fn run(program: &str, arguments: &[String]) -> bool {
    let mut command = Command::new(program);
    command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}

/// Runs the preview in a terminal of 200 × 50, and moves its camera up or down after each of some frames.
pub fn steer(program: &str, arguments: &[String], frames: usize) -> Option<bool> {
    let size = PtySize { rows: 50, cols: 200, ..PtySize::default() };
    let PtyPair { master, slave } = portable_pty::native_pty_system().openpty(size).ok()?;
    let mut command = CommandBuilder::new(program);
    command.args(arguments);
    command.cwd(std::env::current_dir().ok()?);
    let mut child = slave.spawn_command(command).ok()?;
    drop(slave);
    let (screen, mut keys) = (master.try_clone_reader().ok()?, master.take_writer().ok()?);
    // Each frame ends with the code that ends a synchronized update.
    let codes = BufReader::new(screen).split(b'l').map_while(Result::ok);
    for (frame, _) in codes.filter(|code| code.ends_with(b"[?2026")).enumerate() {
        let key = if frame >= frames { "q" } else { ["\x1b[A", "\x1b[B"][frame / 4 % 2] };
        let _ = keys.write_all(key.as_bytes());
    }
    Some(child.wait().ok()?.success())
}

/// One core's greatest rate of `f32` operations, from independent fused multiply-adds.
pub fn peak_flops() -> f64 {
    use fearless_simd::{Level, dispatch, prelude::*};

    #[inline(always)]
    fn chains<S: Simd>(simd: S, rounds: usize) -> usize {
        let factor = S::f32s::splat(simd, std::hint::black_box(0.999));
        let mut sums = [factor; 12];
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum += index as f32;
        }
        for _ in 0..rounds {
            for sum in &mut sums {
                *sum = sum.mul_add(factor, factor);
            }
        }
        std::hint::black_box(sums).len() * S::f32s::LEN * 2 * rounds
    }
    let mut operations = 0;
    let seconds = cpu(3, || operations = dispatch!(Level::new(), simd => chains(simd, 50_000_000)));
    operations as f64 / seconds
}
