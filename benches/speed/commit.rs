//! Another commit of this project, built for `--against`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A commit's source and its release build, which are kept under `target/tmp` for later runs.
pub struct Commit {
    /// Its short hash.
    pub name: String,
    /// The path of its `kerr-render`.
    pub program: String,
    folder: PathBuf,
}

/// What a command prints, if it succeeds. Its messages go to the terminal.
fn output_of(command: &mut Command) -> Option<String> {
    let output = command.stderr(Stdio::inherit()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

impl Commit {
    /// Unpacks and builds anything that git can name as a commit. That needs a clone with its history.
    pub fn build(revision: &str) -> Result<Self, String> {
        let revision_of_commit = format!("{revision}^{{commit}}");
        let name =
            output_of(Command::new("git").args(["rev-parse", "--short", &revision_of_commit]))
                .ok_or(format!("git knows no commit {revision}"))?;
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name);
        let program = folder.join("target/release/kerr-render").to_string_lossy().into_owned();
        let commit = Self { name, program, folder };
        if !Path::new(&commit.program).exists() {
            let built =
                commit.unpack().and_then(|()| commit.cargo("build", &["--release", "--locked"]));
            built.ok_or(format!("{revision} could not be built"))?;
        }
        Ok(commit)
    }

    fn unpack(&self) -> Option<()> {
        let archive = self.folder.with_extension("tar");
        std::fs::create_dir_all(&self.folder).ok()?;
        output_of(Command::new("git").args(["archive", &self.name, "-o"]).arg(&archive))?;
        output_of(Command::new("tar").arg("-xf").arg(&archive).current_dir(&self.folder))?;
        std::fs::remove_file(archive).ok()
    }

    /// Runs a Cargo command on the commit's source, with its own settings and target folder. Cargo reads the settings of
    /// every folder above the current one, so it runs outside this checkout.
    fn cargo(&self, command: &str, arguments: &[&str]) -> Option<String> {
        let (outside, settings) = (TempDir::new().ok()?, self.folder.join(".cargo/config.toml"));
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg(command).arg("--manifest-path").arg(self.folder.join("Cargo.toml"));
        if settings.exists() {
            cargo.arg("--config").arg(settings);
        }
        cargo.env("CARGO_TARGET_DIR", self.folder.join("target"));
        output_of(cargo.args(arguments).current_dir(outside.path()))
    }

    /// The figures that the commit's own benchmark gives for a row, if it has rows and this is one.
    pub fn own_row(&self, name: &str) -> Option<String> {
        self.folder.join("benches/speed/rows").is_dir().then_some(())?;
        let printed =
            self.cargo("bench", &["--quiet", "--locked", "--bench", "speed", "--", name])?;
        Some(printed.strip_prefix(name)?.trim().into())
    }

    /// A job's arguments. If they begin with a built-in scene, this commit's version of that scene is copied to the
    /// `scratch` folder and takes its place, so that both programs draw the same thing.
    pub fn with_own_scene(&self, arguments: &str, scratch: &Path) -> String {
        let (scene, rest) = arguments.split_once(' ').unwrap_or((arguments, ""));
        let file = format!("{scene}.toml");
        match std::fs::copy(self.folder.join("scenes").join(&file), scratch.join(&file)) {
            Ok(_) => format!("{file} {rest}"),
            Err(_) => arguments.into(),
        }
    }
}
