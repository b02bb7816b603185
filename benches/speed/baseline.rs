//! This program against the first release, on that release's own scenes: whole processes on one thread.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{self, Cost};

const COMMIT: &str = "032f591";
const RUNS: usize = 5;

/// Each job, how many times as fast it must be, and its arguments.
const JOBS: [(&str, f64, &str); 10] = [
    ("gargantua, 3840 × 2160", 3.0, "scenes/gargantua.toml --size 3840x2160 -o a.png"),
    ("star-field", 3.0, "scenes/star-field.toml -o a.png"),
    ("fly-by, frame 60", 3.0, "scenes/fly-by.toml --frames 60 -o a#.png"),
    ("fly-by, frame 150", 3.0, "scenes/fly-by.toml --frames 150 -o a#.png"),
    ("fly-by, frame 240", 3.0, "scenes/fly-by.toml --frames 240 -o a#.png"),
    ("gargantua", 2.5, "scenes/gargantua.toml -o a.png"),
    ("retrograde", 2.5, "scenes/retrograde.toml -o a.png"),
    ("dome", 2.5, "scenes/dome.toml --frames 1 -o a#.png"),
    ("gargantua, 64 × 64", 2.0, "scenes/gargantua.toml --size 64x64 -o a.png"),
    (
        "the bare view, to a PPM",
        1.7,
        "benches/speed/thin-disk.toml -o a.ppm --set render.samples=1 --set disk.turbulence=0 \
         --set stars.catalog=none --set film.glare=0",
    ),
];

/// The jobs that were that release's slowest. Each must be this many times as fast. The first three are small, or that release
/// would take ten minutes.
const SLOW_TARGET: f64 = 4.0;
/// Each has its number of runs, which is 1 if it is long.
const SLOW_JOBS: [(&str, usize, &str); 6] = [
    ("a wide, thick disk", 1, "slow-thick.toml --size 960x540 -o a.png"),
    ("a plasma of radius 1000", 1, "slow-plasma.toml --size 960x540 -o a.png"),
    ("a fast pan over a thick disk", 1, "slow-pan.toml --frames 6 --size 960x540 -o a#.png"),
    (
        "orbit, a 400 × 224 GIF",
        1,
        "scenes/orbit.toml -o a.gif --size 400x224 --set animation.fps=12",
    ),
    ("plunge, frame 350", 3, "scenes/plunge.toml --frames 350 -o a#.png"),
    ("gargantua --layers", 3, "scenes/gargantua.toml --layers -o a.exr"),
];
const SLOW_SCENES: [(&str, &str); 3] = [
    ("slow-thick.toml", "disk = { thickness = 0.1, outer = 100 }"),
    ("slow-plasma.toml", "camera.projection = 'distant'\nplasma.radius = 1000"),
    (
        "slow-pan.toml",
        "disk.thickness = 0.1\ncamera.yaw = -20\nanimation = { duration = 0.5, shutter = 0.5 }\nkeyframe = [{ time = 0.5, camera.yaw = 20 }]",
    ),
];

/// Which jobs are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Jobs {
    Usual,
    Slowest,
    /// A frame of each of that release's scenes.
    Scenes,
}

/// The first release's source, built.
fn build() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(COMMIT);
    let archive = folder.with_extension("tar");
    std::fs::create_dir_all(&folder).ok()?;
    let run = |command: &mut Command| command.status().ok().filter(|status| status.success());
    run(Command::new("git").args(["archive", COMMIT, "-o"]).arg(&archive))?;
    run(Command::new("tar").arg("-xf").arg(&archive).current_dir(&folder))?;
    let build = ["build", "--quiet", "--release", "--locked", "--target-dir", "target"];
    run(Command::new(env!("CARGO")).args(build).current_dir(&folder))?;
    Some(folder)
}

pub fn compare(jobs: Jobs) {
    let Some(folder) = build() else {
        return println!(
            "  {COMMIT} could not be built: this needs git, and a clone with its history"
        );
    };
    let old = folder.join("target/release/kerr-render");
    let programs = [&*old.to_string_lossy(), env!("CARGO_BIN_EXE_kerr-render")];
    // The two take turns, so that they meet the same noise.
    let costs = |runs: usize, mode: &str, arguments: &str| {
        let arguments = format!("{arguments} --threads 1");
        let once = |program| measure::watched(mode, &folder, program, &arguments).expect("it runs");
        let rounds = (0..runs).map(|_| programs.map(once));
        rounds.reduce(|a, b| [a[0].best(b[0]), a[1].best(b[1])]).expect("a run")
    };
    if jobs == Jobs::Slowest {
        SLOW_SCENES.iter().for_each(|(name, text)| {
            std::fs::write(folder.join(name), text).expect("room for a scene")
        });
        return SLOW_JOBS.iter().for_each(|&(job, runs, arguments)| {
            report(job, Some(SLOW_TARGET), costs(runs, "--watch", arguments))
        });
    }
    if jobs == Jobs::Scenes {
        let scenes = folder.join("scenes").read_dir().expect("scenes");
        let mut names: Vec<_> = scenes.map(|entry| entry.expect("a scene").file_name()).collect();
        names.sort();
        for name in names.iter().map(|name| name.to_string_lossy()) {
            report(&name, None, costs(2, "--watch", &format!("scenes/{name} -o a.png")));
        }
        return;
    }
    for (job, target, arguments) in JOBS {
        report(job, Some(target), costs(RUNS, "--watch", arguments));
    }
    // A frame's cost is what a hundred more of them add.
    let preview = "scenes/terminal.toml --preview-mode truecolor";
    let [few, more] = ["--steer=10", "--steer=110"].map(|mode| costs(2, mode, preview));
    let frame = |side: usize| Cost { cpu: (more[side].cpu - few[side].cpu) / 100.0, ..more[side] };
    report("a new 200 × 50 preview frame", Some(2.0), [0, 1].map(frame));
}

fn report(job: &str, target: Option<f64>, [old, new]: [Cost; 2]) {
    println!(
        "  {job:<30} {:5.2} × as fast{:<9} {:7.4} s against {:7.4}; {:3.0} MB against {:3.0}",
        old.cpu / new.cpu,
        target.map_or(String::new(), |target| format!(" (≥ {target})")),
        new.cpu,
        old.cpu,
        new.bytes / 1e6,
        old.bytes / 1e6,
    );
}
