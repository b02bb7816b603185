//! The selection of an animation's frames, and its text form, as in `--frames 1-3,5`. Frames are numbered from 1.

use std::num::NonZeroU32;

/// A selection of frames, such as `1-3,5,7-20:2,40-`. Each item is a frame or an inclusive range. A range may have a
/// step after a colon, and runs to the animation's end if it has no last frame.
#[derive(Clone, Debug)]
pub struct FrameList(
    /// The first frame, the last and the step of each range. The last frame of an open range is `u32::MAX`.
    Vec<[u32; 3]>,
);

impl FrameList {
    /// Selects exactly these frames, which are numbered from 1.
    pub fn of(frames: impl IntoIterator<Item = NonZeroU32>) -> Self {
        // `u32::MAX` is reserved for the end of an open range.
        let clamped = |frame: NonZeroU32| frame.get().min(u32::MAX - 1);
        Self(frames.into_iter().map(clamped).map(|frame| [frame, frame, 1]).collect())
    }

    /// Parses the text form. The error shows the user an example of it.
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

    /// Returns the selected frames of an animation that has `count` frames, in order and without repeats. It is an
    /// error to name a later frame.
    pub fn within(&self, count: u32) -> Result<Vec<u32>, String> {
        let mut chosen = vec![false; count as usize];
        let frames = |&[first, last, step]: &[u32; 3]| {
            (first..=if last == u32::MAX { count } else { last }).step_by(step as usize)
        };
        for frame in self.0.iter().flat_map(frames) {
            *chosen.get_mut(frame as usize - 1).ok_or_else(|| {
                format!("there is no frame {frame}, since the film has {count}")
            })? = true;
        }
        Ok((1..=count).filter(|frame| chosen[*frame as usize - 1]).collect())
    }
}
