//! How time and memory grow with ten times the usual input.

use std::fmt::Write;
use std::path::Path;

use crate::dump::{self, Dump};
use crate::measure;

/// Writes any file that a job of some size needs into a folder, and returns the settings of its scene and its output.
type Job = fn(&Path, usize) -> (String, &'static str);

const SMALL: &str = "render.width=640 render.height=360 disk.outer=17";

/// Each job's name, and its usual size.
const JOBS: [(&str, usize, Job); 6] = [
    ("pixels", 2_000_000, picture),
    ("stars in a catalog", 200_000, catalog),
    ("texels in a panorama", 8_000_000, panorama),
    ("cells in a dump", 500_000, snapshot),
    ("frames", 12, film),
    ("objects", 10, objects),
];

pub fn run(folder: &Path) {
    for (name, usual, job) in JOBS {
        let [once, tenfold] = [usual, 10 * usual].map(|size| {
            let (settings, output) = job(folder, size);
            let text = measure::scene_text(&settings.replace('@', &folder.to_string_lossy()))
                .expect("a valid scene");
            std::fs::write(folder.join("job.toml"), text).expect("room for a scene");
            measure::program(2, folder, &format!("job.toml -o {output}")).expect("it renders")
        });
        println!(
            "  {usual:>9} {name:<22} {:5.2} s and {:4.0} MB; ten times as many take {:4.1} × the time and {:4.1} × the memory",
            once.cpu,
            once.bytes / 1e6,
            tenfold.cpu / once.cpu,
            tenfold.bytes / once.bytes,
        );
    }
}

fn picture(_: &Path, pixels: usize) -> (String, &'static str) {
    (format!("disk.thickness=0.02 render.width={}", (pixels * 16 / 9).isqrt()), "a.png")
}

/// The stars lie on a spiral that covers the sphere evenly, and grow fainter along it.
fn catalog(folder: &Path, stars: usize) -> (String, &'static str) {
    let mut text = String::from("ra,dec,mag,b-v\n");
    for rank in (1..=stars).map(|rank| rank as f64) {
        let (ra, dec) = (
            rank * 137.507_764 % 360.0,
            (2.0 * (rank * 0.754_877_666).fract() - 1.0).asin().to_degrees(),
        );
        let _ = writeln!(text, "{ra:.5},{dec:.5},{:.2},0.6", 2.2 * rank.log10() - 2.0);
    }
    std::fs::write(folder.join("stars.csv"), text).expect("room for a catalog");
    (format!("{SMALL} stars.catalog=@/stars.csv"), "a.png")
}

fn panorama(folder: &Path, texels: usize) -> (String, &'static str) {
    let height = (texels / 2).isqrt() as u32;
    let sky = image::RgbImage::from_fn(2 * height, height, |x, y| {
        image::Rgb([x, y, x ^ y].map(|code| code as u8))
    });
    sky.save(folder.join("sky.png")).expect("room for a panorama");
    (format!("{SMALL} sky.texture=@/sky.png"), "a.png")
}

fn snapshot(folder: &Path, cells: usize) -> (String, &'static str) {
    let side = (cells as f64 / 2.0).cbrt().round() as u64;
    std::fs::write(folder.join("dump.h5"), Dump::from_riaf([2 * side, side, side]).bytes())
        .expect("room for a dump");
    (
        format!(
            "{} {} plasma.file=@/dump.h5 render.width=128 render.height=128",
            dump::COMMON_SETTINGS,
            dump::snapshot_settings()
        ),
        "a.fits",
    )
}

fn film(_: &Path, frames: usize) -> (String, &'static str) {
    let seconds = frames as f64 / 24.0;
    (
        format!(
            "{SMALL} animation.duration={seconds} keyframe=[{{time={seconds},camera={{r=50}}}}]"
        ),
        "f/#.png",
    )
}

/// They stand around the disk, in a ring.
fn objects(_: &Path, count: usize) -> (String, &'static str) {
    let object = |number: usize| {
        format!(
            " object.{number}.r=22 object.{number}.radius=0.4 object.{number}.phi={}",
            360 * number / count
        )
    };
    (SMALL.to_owned() + &String::from_iter((1..=count).map(object)), "a.png")
}
