//! The section `tenfold`: how time and memory grow with ten times the usual input.

use std::fmt::Write;
use std::path::Path;

use crate::bench::{Bench, Row};
use crate::dump::{self, Dump};
use crate::measure;

/// Writes any file that a job of some size needs into a folder, and returns the settings of its scene and its output.
/// An `@` in the settings stands for the folder.
type Job = fn(&Path, usize) -> (String, &'static str);

const SMALL: &str = "render.width=640 render.height=360 disk.outer=17";

/// What grows in each job, how many of those a usual one has, and the job.
const JOBS: [(&str, usize, Job); 6] = [
    ("pixels", 2_000_000, picture),
    ("stars", 200_000, catalog),
    ("texels", 8_000_000, panorama),
    ("cells", 500_000, snapshot),
    ("frames", 12, film),
    ("objects", 10, objects),
];

pub fn rows() -> Vec<Row> {
    let row = |(name, usual, job): (&str, usize, Job)| {
        Row::new(format!("tenfold/{name}"), move |bench| growth(bench, usual, job))
    };
    JOBS.map(row).into()
}

fn growth(bench: &Bench, usual: usize, job: Job) -> String {
    let [once, tenfold] = [usual, 10 * usual].map(|size| {
        let (settings, output) = job(bench.folder(), size);
        let text = measure::scene_text(&settings.replace('@', &bench.folder().to_string_lossy()));
        bench.write("job.toml", text.expect("a valid scene"));
        bench.program(2, &format!("job.toml -o {output}"))
    });
    let (time, memory) = (tenfold.cpu / once.cpu, tenfold.bytes / once.bytes);
    format!(
        "{usual} take {once}; ten times as many take {time:.1} × the time and {memory:.1} × the memory"
    )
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

/// The planets stand around the disk, in a ring.
fn objects(_: &Path, count: usize) -> (String, &'static str) {
    let object = |number: usize| {
        format!(
            " object.{number}.r=22 object.{number}.radius=0.4 object.{number}.phi={}",
            360 * number / count
        )
    };
    (SMALL.to_owned() + &String::from_iter((1..=count).map(object)), "a.png")
}
