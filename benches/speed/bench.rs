//! What a row of the benchmark is, and what it works with: a scratch folder, the program, and GYOTO as a yardstick.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::commit::Commit;
use crate::measure::{self, Cost, Mode};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kerr-render");

/// One measurement, which can be run alone.
pub struct Row {
    /// Its section and its own name, such as `scenes/skim`.
    pub name: String,
    /// Measures it, and returns its figures as text.
    measure: Box<dyn Fn(&Bench) -> String>,
}

impl Row {
    pub fn new(name: impl Into<String>, measure: impl Fn(&Bench) -> String + 'static) -> Self {
        Self { name: name.into(), measure: Box::new(measure) }
    }

    /// Whether `name` is the row's name or its section's.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.name.split('/').next() == Some(name)
    }
}

/// The state that all rows of one run share.
pub struct Bench {
    folder: TempDir,
    /// GYOTO's rays per CPU second, or NaN if it is not installed. It is measured when a row first needs it.
    gyoto_rate: OnceCell<f64>,
    /// The commit of `--against`, and a line for each job of the current row that was compared with it.
    against: Option<Commit>,
    comparisons: RefCell<Vec<String>>,
}

impl Bench {
    pub fn new(against: Option<Commit>) -> Self {
        let folder = TempDir::new().expect("a scratch folder");
        Self { folder, gyoto_rate: OnceCell::new(), against, comparisons: RefCell::default() }
    }

    /// Measures a row and prints it. A row that runs no process is compared by running the commit's own benchmark.
    pub fn run(&self, row: &Row) {
        println!("{:<32} {}", row.name, (row.measure)(self));
        let Some(commit) = &self.against else { return };
        let mut comparisons = self.comparisons.take();
        if comparisons.is_empty() {
            let figures = commit.own_row(&row.name);
            comparisons.push(figures.unwrap_or_else(|| "its benchmark has no such row".into()));
        }
        comparisons.iter().for_each(|line| println!("  against {:<22} {line}", commit.name));
    }

    /// The scratch folder, in which every process runs.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file into the scratch folder, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder().join(name);
        std::fs::write(&path, contents).expect("room in the scratch folder");
        path
    }

    /// The least cost, over some runs, of the program on one thread.
    pub fn program(&self, runs: usize, arguments: &str) -> Cost {
        self.program_on(1, runs, arguments)
    }

    /// The least cost, over some runs, of the program on this many threads.
    pub fn program_on(&self, threads: usize, runs: usize, arguments: &str) -> Cost {
        let cost = self.try_program(Mode::Run, runs, &format!("{arguments} --threads {threads}"));
        cost.unwrap_or_else(|| panic!("kerr-render {arguments} fails"))
    }

    /// The least cost of the program over some runs, or `None` if it fails. With `--against`, that commit's program
    /// takes turns with it, so that both meet the same noise, and both are given that commit's built-in scenes.
    pub fn try_program(&self, mode: Mode, runs: usize, arguments: &str) -> Option<Cost> {
        let Some(commit) = &self.against else {
            return measure::process(mode, runs, self.folder(), PROGRAM, arguments);
        };
        let job = commit.with_own_scene(arguments, self.folder());
        let picture = job.split_whitespace().find(|word| word.ends_with(".png"));
        let once = |program: &str| {
            let cost = measure::process(mode, 1, self.folder(), program, &job)?;
            Some((cost, picture.and_then(|name| image::open(self.folder().join(name)).ok())))
        };
        let (mut old, mut new, mut pixels) = (Vec::new(), Vec::new(), "");
        for _ in 0..runs {
            let (theirs, ours) = (once(&commit.program), once(PROGRAM)?);
            if let (Some((_, Some(before))), Some(now)) = (&theirs, &ours.1) {
                pixels = if before == now { "; the same pixels" } else { "; OTHER PIXELS" };
            }
            old.extend(theirs.map(|(cost, _)| cost));
            new.push(ours.0);
        }
        let new = new.into_iter().reduce(Cost::best)?;
        let verdict =
            old.into_iter().reduce(Cost::best).map_or("it cannot run this".into(), |old| {
                format!("{:.2} × as fast as its {old}{pixels}", old.cpu / new.cpu)
            });
        self.comparisons.borrow_mut().push(format!("{verdict}: {arguments}"));
        Some(new)
    }

    /// A rate of rays or pixels as text: in millions a CPU second, and as a multiple of GYOTO's rays.
    pub fn rate(&self, count: f64, seconds: f64) -> String {
        let rate = count / seconds;
        format!("{:.4} million a second, {:.2} × GYOTO", rate / 1e6, rate / self.gyoto_rate())
    }

    /// GYOTO's rays per CPU second on the benchmark view. A run of one pixel measures its start-up, which is left out.
    pub fn gyoto_rate(&self) -> f64 {
        *self.gyoto_rate.get_or_init(|| {
            let [whole, start_up] = [">128<", ">1<"].map(|side| {
                self.write("gyoto.xml", include_str!("gyoto.xml").replace(">128<", side));
                let cost =
                    measure::process(Mode::Run, 5, self.folder(), "gyoto", "gyoto.xml !out.fits");
                cost.map_or(f64::NAN, |cost| cost.cpu)
            });
            128.0 * 128.0 / (whole - start_up)
        })
    }
}
