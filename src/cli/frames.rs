//! Lists of frames, and the names of numbered files.

use std::fs;
use std::path::{Path, PathBuf};

/// Frames such as `1-3,5,7-20:2,40-`, as ranges with a step. An open range ends at `u32::MAX`.
#[derive(Clone, Debug)]
pub struct FrameList(Vec<[u32; 3]>);

impl FrameList {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let number = |text: &str| text.trim().parse().ok().filter(|&number: &u32| number > 0);
        let range = |item: &str| {
            let (span, step) = item.split_once(':').unwrap_or((item, "1"));
            let (first, last) = span.split_once(['-', '–']).unwrap_or((span, span));
            let last = if last.trim().is_empty() { u32::MAX } else { number(last)? };
            Some([number(first)?, last, number(step)?]).filter(|[first, last, _]| first <= last)
        };
        let ranges: Option<_> = text.split(',').map(range).collect();
        ranges.map(Self).ok_or("write frames from 1, ranges and steps, such as 1-3,5,7-20:2")
    }

    /// The frames in order, each once, for a film of this many.
    pub fn within(&self, count: u32) -> Result<Vec<u32>, String> {
        let mut chosen = vec![false; count as usize];
        let frames = |&[first, last, step]: &[u32; 3]| {
            (first..=if last == u32::MAX { count } else { last }).step_by(step as usize)
        };
        for frame in self.0.iter().flat_map(frames) {
            *chosen.get_mut(frame as usize - 1).ok_or_else(|| {
                format!("--frames names frame {frame}, and the film has {count}")
            })? = true;
        }
        Ok((1..=count).filter(|frame| chosen[*frame as usize - 1]).collect())
    }
}

/// A name with a place for a frame's number: `shot.####.png`, or `shot.%04d.png`.
#[derive(Clone, Debug)]
pub struct Numbered {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Numbered {
    /// The pattern in a name, if it has one. Of several, the last counts.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let mut places = name.rmatch_indices(['#', '%']).map(|(index, _)| name.split_at(index));
        let (before, digits, after) =
            places.find_map(|(before, rest)| match rest.strip_prefix('#') {
                Some(after) => hashes(before, after),
                None => printf(before, &rest[1..]),
            })?;
        Some(Self { path: path.into(), before: before.into(), digits, after: after.into() })
    }

    pub fn file(&self, frame: u32) -> PathBuf {
        let Self { path, before, digits, after } = self;
        path.with_file_name(format!("{before}{frame:0digits$}{after}"))
    }

    /// The files in its folder that are numbered past the last frame, in order.
    pub fn strays(&self, last: u32) -> Vec<PathBuf> {
        let folder = self.path.with_file_name(".");
        let numbers = fs::read_dir(folder).into_iter().flatten().filter_map(|entry| {
            let name = entry.ok()?.file_name();
            let frame: u32 = name
                .to_str()?
                .strip_prefix(&self.before)?
                .strip_suffix(&self.after)?
                .parse()
                .ok()?;
            (frame > last && self.file(frame).ends_with(name)).then_some(frame)
        });
        let mut numbers: Vec<_> = numbers.collect();
        numbers.sort();
        numbers.into_iter().map(|frame| self.file(frame)).collect()
    }
}

/// The text before a run of `#`, its length and the text after it, given the text around its last one.
fn hashes<'a>(before: &'a str, after: &'a str) -> Option<(&'a str, usize, &'a str)> {
    let stem = before.trim_end_matches('#');
    let digits = before.len() - stem.len() + 1;
    // A lone one is part of the name in "poster #2", "take #final" and "C#".
    let word = stem.rsplit(' ').next().unwrap_or_default();
    let is_note = matches!(word, "A" | "C" | "D" | "F" | "G");
    (digits > 1 || after.starts_with(['.', '_', '-']) && !is_note).then_some((stem, digits, after))
}

/// The same for `%d` or `%04d`, given the text around the `%`.
fn printf<'a>(before: &'a str, after: &'a str) -> Option<(&'a str, usize, &'a str)> {
    let (width, after) = after.split_once('d')?;
    let digits: u8 = if width.is_empty() { 1 } else { width.parse().ok()? };
    (!after.starts_with(char::is_alphanumeric)).then_some((before, digits.into(), after))
}
