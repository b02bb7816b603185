//! Lists of frames.

use std::num::NonZeroU32;

/// Frames such as `1-3,5,7-20:2,40-`, as ranges with a step. An open range ends at `u32::MAX`.
#[derive(Clone, Debug)]
pub struct FrameList(Vec<[u32; 3]>);

impl FrameList {
    /// Just these frames, which are counted from 1.
    pub fn of(frames: impl IntoIterator<Item = NonZeroU32>) -> Self {
        // The greatest number would stand for an open range.
        let alone = |frame: NonZeroU32| frame.get().min(u32::MAX - 1);
        Self(frames.into_iter().map(alone).map(|frame| [frame, frame, 1]).collect())
    }

    /// Reads a list. The error says what one looks like.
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
                format!("there is no frame {frame}, since the film has {count}")
            })? = true;
        }
        Ok((1..=count).filter(|frame| chosen[*frame as usize - 1]).collect())
    }
}
