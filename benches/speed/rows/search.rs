//! The section `search`: a seeded search for the costliest valid scenes.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::bench::{Bench, Row};
use crate::measure::{self, Mode};

/// How many valid scenes are timed, and how many of the costliest are shown.
const SCENES: usize = 60;
const SHOWN: usize = 6;
const SIZE: &str = "render.width=64 render.height=36";

/// A scene takes one choice from each row. They are far apart, and many are extreme.
const CHOICES: [&[&str]; 9] = [
    &["black_hole.spin=0", "black_hole.spin=0.9", "black_hole.spin=-0.7", "black_hole.spin=0.9999"],
    &["camera.theta=90", "camera.theta=86", "camera.theta=60", "camera.theta=0"],
    &[
        "camera.r=60",
        "camera.r=15",
        "camera.r=5 camera.motion=orbit",
        "camera.r=1.2 camera.motion=free-fall",
        "camera.r=5000",
    ],
    &[
        "camera.fov=50",
        "camera.fov=2",
        "camera.fov=150",
        "camera.projection=equirectangular camera.fov=360",
        "camera.projection=distant",
        "camera.projection=distant camera.field=3000",
    ],
    &[
        "",
        "disk.outer=20",
        "disk.outer=2000 disk.opacity=0.3",
        "disk.thickness=0.01",
        "disk.thickness=0.4 disk.outer=300 disk.opacity=0.2",
        "disk.thickness=0.002 disk.turbulence=2",
        "disk.thickness=0.1 disk.texture=swatches",
        "disk.accretion_rate=0.1 disk.outer=1000",
    ],
    &[
        "",
        "",
        "",
        "",
        "jet.length=5000 jet.opening=25",
        "plasma.radius=300 plasma.flattening=100",
        "plasma.absorption=1e8",
        "plasma.model=riaf plasma.radius=200",
        "plasma.model=hot-spot plasma.radius=0.3 plasma.field=radial",
    ],
    &[
        "",
        "",
        "object.1.r=12 object.1.radius=3 object.1.clouds=0.5",
        "object.1.kind=star object.1.r=8 object.1.motion=orbit",
    ],
    &["", "", "stars.faint=2000000000", "sky.texture=grid"],
    &[
        "",
        "",
        "",
        "",
        "",
        "",
        "animation.shutter=0.5 keyframe=[{time=1,ease='linear',camera={phi=90}}]",
        "animation.shutter=0.5 keyframe=[{time=1,ease='linear',camera={roll=60}}]",
        "animation.shutter=1 animation.rate=100 keyframe=[{time=1,ease='linear',camera={theta=70}}]",
    ],
];

pub fn rows() -> Vec<Row> {
    vec![Row::new("search/costliest", search)]
}

fn search(bench: &Bench) -> String {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
    let cost = |settings: &str| {
        bench.write("found.toml", measure::scene_text(&format!("{settings} {SIZE}")).ok()?);
        Some(bench.try_program(Mode::Run, 1, "found.toml -o a.png --threads 1")?.cpu)
    };
    let drawn = std::iter::repeat_with(|| {
        CHOICES.map(|row| row[random.next_u32() as usize % row.len()]).join(" ")
    });
    let mut costs = Vec::from_iter(
        drawn.filter_map(|settings| Some((cost(&settings)?, settings))).take(SCENES),
    );
    costs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let usual = cost("disk.outer=20").expect("a plain disk renders");
    let mut text = format!(
        "a plain disk takes {usual:.2} s; the median {:.2} s, and nine in ten under {:.2} s",
        costs[SCENES / 2].0,
        costs[SCENES / 10].0
    );
    for (seconds, settings) in &costs[..SHOWN] {
        let settings = Vec::from_iter(settings.split_whitespace()).join(" ");
        text += &format!("\n  {seconds:6.2} s  {settings}");
    }
    text
}
