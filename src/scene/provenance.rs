//! The text by which a picture says what it was made from, and whether two such texts mean the same.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check::dumps::DumpSequence;
use super::{Animation, Draft};
use crate::input::{FileSystem, Resolver};

const FINGERPRINT_PREFIX: &str = "# What this scene means has the CRC-32";
/// Numbered dumps can fill terabytes, too much to read before each job. So each is known by this many of its first
/// bytes, which hold its header and its innermost cells.
const DUMP_PREFIX_BYTES: u64 = 256 << 10;

impl Draft {
    /// The scene as it is stored in a picture: it has its files' names and checksums, and not
    /// where they are.
    pub fn provenance(&self) -> String {
        self.provenance_from(&FileSystem)
    }

    /// The same for a scene whose files are [not the machine's](crate::assets::Assets::from_files).
    pub fn provenance_from(&self, files: &dyn Resolver) -> String {
        let mut text = format!("# Made by kerr-render {}\n", env!("CARGO_PKG_VERSION"));
        for path in self.named_files() {
            if let Ok(sum) = checksum(files, &path, u64::MAX) {
                text += &format!("# {:?} has the CRC-32 {sum:08x}\n", file_name(&path));
            }
        }
        let scene = self.to_toml(file_name);
        if let Some(sum) = self.fingerprint(&scene, files) {
            text += &format!("{FINGERPRINT_PREFIX} {sum:08x}\n");
        }
        format!("{text}\n{scene}")
    }

    /// A checksum of all that decides its frames, given its text with no folders in it. An impossible scene has none.
    fn fingerprint(&self, bare_text: &str, files: &dyn Resolver) -> Option<u32> {
        let mut bare = Self::parse(bare_text).ok()?;
        // A film is planned from these files, so they must still be read from where they are.
        for key in ["move.file", "plasma.file"] {
            if let Some(path) = self.path_at(key) {
                bare.set(key, path.to_string_lossy().as_ref()).ok()?;
            }
        }
        let mut film = Animation::from_files(&bare, files).ok()?;
        let mut sum = crc32fast::Hasher::new();
        if let Some(dumps) = film.dumps.take() {
            for path in &dumps.files {
                sum.update(&checksum(files, path, DUMP_PREFIX_BYTES).ok()?.to_le_bytes());
            }
            // The dumps' folder would otherwise be in each of the film's scenes.
            let names = dumps.files.iter().map(|path| file_name(path)).collect();
            film.dumps = Some(Arc::new(DumpSequence { files: names, spin: dumps.spin }));
            if let Some(fit) =
                film.base_settings.plasma.as_mut().and_then(|plasma| plasma.fit.as_mut())
            {
                fit.file = file_name(&fit.file);
            }
        }
        sum.update(film.canonical_text().ok()?.as_bytes());
        Some(sum.finalize())
    }
}

/// Whether two [provenances](Draft::provenance), with any comments added, are of the same pictures. They
/// may order their tables and keyframes otherwise, or spell out defaults.
pub fn same_meaning(first: &str, second: &str) -> bool {
    let [ours, theirs] =
        [first, second].map(|text| text.lines().filter(|line| line.starts_with('#')));
    first == second || first.contains(FINGERPRINT_PREFIX) && ours.eq(theirs)
}

fn file_name(path: &Path) -> PathBuf {
    path.file_name().unwrap_or_default().into()
}

/// The CRC-32 of a file's first bytes, up to a `limit`.
fn checksum(files: &dyn Resolver, path: &Path, limit: u64) -> io::Result<u32> {
    let mut file = files.open(path)?.take(limit);
    let mut sum = crc32fast::Hasher::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        sum.update(bytes);
        let count = bytes.len();
        file.consume(count);
    }
    Ok(sum.finalize())
}
