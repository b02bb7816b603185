//! File name patterns for numbered sequences: the frames of an animation, or the snapshots of a simulation.

use std::path::{Path, PathBuf};

use crate::input::Resolver;

/// A path whose file name has a placeholder for a frame number: `shot.####.png`, or `shot.%04d.png`.
#[derive(Clone, Debug)]
pub struct Numbered {
    path: PathBuf,
    /// The file name's text before the placeholder.
    before: String,
    /// The width to which the number is padded with zeros.
    digits: usize,
    /// The file name's text after the placeholder.
    after: String,
}

impl Numbered {
    /// Parses a path's file name, or returns `None` if it has no placeholder. Of several, the last counts.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let mut candidates = name.rmatch_indices(['#', '%']).map(|(index, _)| name.split_at(index));
        let (before, digits, after) =
            candidates.find_map(|(before, rest)| match rest.strip_prefix('#') {
                Some(after) => parse_hashes(before, after),
                None => parse_printf(before, &rest[1..]),
            })?;
        Some(Self { path: path.into(), before: before.into(), digits, after: after.into() })
    }

    /// The path of one frame.
    pub fn file(&self, frame: u32) -> PathBuf {
        let Self { path, before, digits, after } = self;
        path.with_file_name(format!("{before}{frame:0digits$}{after}"))
    }

    /// The numbers of the files that match this pattern exactly, in ascending order. `files` is the file system, real
    /// or virtual, that lists the folder.
    pub fn numbers(&self, files: &dyn Resolver) -> Vec<u32> {
        let number = |name: PathBuf| {
            let digits = name.to_str()?.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
            digits.parse().ok().filter(|&number| self.file(number).ends_with(&name))
        };
        let names = files.names(self.path.parent().unwrap_or(Path::new("")));
        let mut numbers: Vec<_> = names.into_iter().filter_map(number).collect();
        numbers.sort();
        numbers
    }
}

/// Parses a run of `#`, given the text on each side of its last one. Returns the text before the run, its length, and
/// the text after it.
fn parse_hashes<'a>(before: &'a str, after: &'a str) -> Option<(&'a str, usize, &'a str)> {
    let stem = before.trim_end_matches('#');
    let digits = before.len() - stem.len() + 1;
    // A lone `#` is only part of the name in "poster #2", in "take #final", and in a musical note such as "C#".
    let word = stem.rsplit(' ').next().unwrap_or_default();
    let is_note = matches!(word, "A" | "C" | "D" | "F" | "G");
    (digits > 1 || after.starts_with(['.', '_', '-']) && !is_note).then_some((stem, digits, after))
}

/// Parses `%d` or `%04d`, given the text on each side of the `%`. Returns the text before it, its width, and the text
/// after it. `%4d` pads with zeros too, as ffmpeg does, so that one pattern names the same frames in both programs.
fn parse_printf<'a>(before: &'a str, after: &'a str) -> Option<(&'a str, usize, &'a str)> {
    let (width, after) = after.split_once('d')?;
    let digits: u8 = if width.is_empty() { 1 } else { width.parse().ok()? };
    (!after.starts_with(char::is_alphanumeric)).then_some((before, digits.into(), after))
}
