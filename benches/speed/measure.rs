//! Measures the time and the memory of work in this process, and of other processes.
//!
//! Every figure is the best of a few runs, since noise only ever adds time.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use kerr_render::scene::{Animation, Draft, Report, Scene};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use portable_pty::{CommandBuilder, PtyPair, PtySize};

/// The first argument of a copy of this program that only watches another process.
const WATCHER_FLAG: &str = "--watch";

/// What a process took.
#[derive(Clone, Copy)]
pub struct Cost {
    /// Seconds of all its threads, in the program and in the system.
    pub cpu: f64,
    /// Seconds by the clock.
    pub wall: f64,
    /// Its peak resident memory.
    pub bytes: f64,
}

impl Cost {
    /// The shorter times of two runs, and the larger memory.
    pub fn best(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.min(other.cpu),
            wall: self.wall.min(other.wall),
            bytes: self.bytes.max(other.bytes),
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.3} s, {:.0} MB", self.cpu, self.bytes / 1e6)
    }
}

/// How a process is run.
#[derive(Clone, Copy)]
pub enum Mode {
    /// To its end, with its output thrown away.
    Run,
    /// As a live preview, whose camera is steered for this many frames.
    Steer(usize),
}

/// The CPU seconds and the peak bytes of this process, or of its children that have ended.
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

/// The least cost of a command over some runs, or `None` if it fails.
///
/// The system keeps only the largest memory of all children, so each run is watched by a new copy of this program.
pub fn process(
    mode: Mode,
    runs: usize,
    folder: &Path,
    program: &str,
    arguments: &str,
) -> Option<Cost> {
    let frames = match mode {
        Mode::Run => String::new(),
        Mode::Steer(frames) => frames.to_string(),
    };
    let mut watcher = Command::new(std::env::current_exe().ok()?);
    watcher.args([WATCHER_FLAG, &frames, program]).args(arguments.split_whitespace());
    watcher.current_dir(folder).env("KERR_RENDER_DEVICE", "cpu");
    let once = |_| {
        let printed = String::from_utf8(watcher.output().ok()?.stdout).ok()?;
        let numbers = Vec::from_iter(printed.split_whitespace().flat_map(str::parse));
        <[f64; 3]>::try_from(numbers).ok().map(|[cpu, wall, bytes]| Cost { cpu, wall, bytes })
    };
    (0..runs).map(once).collect::<Option<Vec<_>>>()?.into_iter().reduce(Cost::best)
}

/// If [`process`] started this copy of the benchmark, runs its command, prints the cost if it succeeds, and returns true.
pub fn serve_as_watcher() -> bool {
    let words = Vec::from_iter(std::env::args());
    let [_, flag, frames, program, arguments @ ..] = &words[..] else { return false };
    if flag != WATCHER_FLAG {
        return false;
    }
    let started = Instant::now();
    let succeeded = match frames.parse() {
        Ok(frames) => steer(program, arguments, frames) == Some(true),
        Err(_) => run(program, arguments),
    };
    if succeeded {
        let (cpu, bytes) = usage(UsageWho::RUSAGE_CHILDREN);
        println!("{cpu} {} {bytes}", started.elapsed().as_secs_f64());
    }
    true
}

/// The one number that a script prints, or `None` if it cannot run.
pub fn printed_number(script: &mut Command) -> Option<f64> {
    String::from_utf8(script.output().ok()?.stdout).ok()?.trim().parse().ok()
}

/// A draft with some settings, as `--set` takes them.
pub fn changed(draft: Result<Draft, Report>, settings: &str) -> Draft {
    let mut draft = draft.expect("a scene");
    settings.split_whitespace().for_each(|setting| draft.apply(setting).expect("a valid setting"));
    draft
}

/// A built-in scene with some settings.
pub fn built_in(name: &str, settings: &str) -> Scene {
    changed(Draft::open(name), settings).check().expect("a valid scene")
}

/// The text of a scene that has some settings, as `--set` takes them.
pub fn scene_text(settings: &str) -> Result<String, Report> {
    let mut draft = Draft::parse("")?;
    settings.split_whitespace().try_for_each(|setting| draft.apply(setting))?;
    Animation::new(&draft)?;
    Ok(draft.to_text())
}

fn run(program: &str, arguments: &[String]) -> bool {
    let mut command = Command::new(program);
    command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}

/// Runs the preview in a terminal of 200 × 50, and moves its camera up or down after each of some frames.
fn steer(program: &str, arguments: &[String], frames: usize) -> Option<bool> {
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
