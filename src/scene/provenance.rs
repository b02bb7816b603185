//! The text by which a picture says what it was made from, and whether two such texts mean the same.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use super::{Animation, Draft};
use crate::input::{FileSystem, Resolver};

const MEANING: &str = "# What this scene means has the CRC-32";

impl Draft {
    /// The scene as it is stored in a picture: it has its files' names and checksums, and not
    /// where they are.
    pub fn provenance(&self) -> String {
        self.provenance_from(&FileSystem)
    }

    /// The same for a scene whose files are [not the machine's](crate::assets::Assets::from_files).
    pub fn provenance_from(&self, files: &dyn Resolver) -> String {
        let name = |path: &Path| PathBuf::from(path.file_name().unwrap_or_default());
        let mut text = format!("# Made by kerr-render {}\n", env!("CARGO_PKG_VERSION"));
        for path in self.named_files() {
            if let Ok(sum) = checksum(files, &path) {
                text += &format!("# {:?} has the CRC-32 {sum:08x}\n", name(&path));
            }
        }
        let scene = self.to_toml(name);
        // A move must still be read from where it is.
        let film = Self::parse(&scene).and_then(|mut bare| {
            let path =
                self.get("move.file").and_then(|name| Some(self.folder().join(name.as_str()?)));
            path.map(|path| bare.set("move.file", path.to_string_lossy().as_ref())).transpose()?;
            Animation::from_files(&bare, files)
        });
        if let Ok(meaning) = film.and_then(|film| film.meaning()) {
            text += &format!("{MEANING} {:08x}\n", crc32fast::hash(meaning.as_bytes()));
        }
        format!("{text}\n{scene}")
    }
}

/// Whether two [provenances](Draft::provenance), with any comments added, are of the same pictures. They
/// may order their tables and keyframes otherwise, or spell out defaults.
pub fn same_meaning(first: &str, second: &str) -> bool {
    let [ours, theirs] =
        [first, second].map(|text| text.lines().filter(|line| line.starts_with('#')));
    first == second || first.contains(MEANING) && ours.eq(theirs)
}

fn checksum(files: &dyn Resolver, path: &Path) -> io::Result<u32> {
    let mut file = files.open(path)?;
    let mut sum = crc32fast::Hasher::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        sum.update(bytes);
        let count = bytes.len();
        file.consume(count);
    }
    Ok(sum.finalize())
}
