//! Lists of frames, and the names of numbered files.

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

/// A frame's file, if the name has a run of `#` for its number.
/// Of several runs, the last one counts.
pub fn numbered(pattern: &Path, frame: u32) -> Option<PathBuf> {
    let (before, after) = pattern.file_name()?.to_str()?.rsplit_once('#')?;
    let stem = before.trim_end_matches('#');
    let digits = before.len() - stem.len() + 1;
    // As in "poster #2.png", a single one before a digit is only part of a name.
    let is_name = digits == 1 && after.starts_with(|next: char| next.is_ascii_digit());
    (!is_name).then(|| pattern.with_file_name(format!("{stem}{frame:0digits$}{after}")))
}

/// Whether a name has a frame number as ffmpeg writes it, such as `%04d`.
pub fn is_printf_pattern(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut conversions = name.split('%').skip(1);
    conversions.any(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("d."))
}
