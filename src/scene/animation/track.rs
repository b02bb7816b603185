//! [`Track`]: one animated number, as a piecewise cubic Hermite spline through its keyframes.
//!
//! The slopes are those of monotone cubic interpolation (Fritsch and Butland 1984), so the curve is by default smooth,
//! and never overshoots. Times are in seconds of playback.

use crate::kernel::math::hermite;
use crate::scene::settings::Ease;

/// The value of a track at one keyframe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    pub time: f64,
    pub value: f64,
    /// How the slopes on the two sides of the knot are chosen: smooth, along each chord, or 0 on either side or both.
    pub ease: Ease,
}

#[derive(Clone, Debug)]
pub struct Track {
    /// The knots in order of time. There is at least one.
    knots: Vec<Knot>,
    /// Whether the track is periodic. The last knot then repeats the first, but for any whole turns of an angle.
    loops: bool,
    /// The integral of the track from time 0 to each knot.
    integrals: Vec<f64>,
}

impl Track {
    pub fn new(knots: Vec<Knot>, loops: bool) -> Self {
        let mut track = Self { knots, loops, integrals: Vec::new() };
        let times = || track.knots.iter().map(|knot| knot.time);
        let spans = [0.0].into_iter().chain(times()).zip(times());
        track.integrals = spans
            .scan(0.0, |sum, (from, to)| {
                *sum += track.simpson(from, to);
                Some(*sum)
            })
            .collect();
        track
    }

    /// The value at a time after the last knot, if the track goes on with its final slope until `end`. `None` unless
    /// it ends in motion, and up to `max_gap` seconds before `end`.
    pub fn coasting_at(&self, time: f64, end: f64, max_gap: f64) -> Option<f64> {
        let [.., before, last] = &self.knots[..] else { return None };
        let arrives_at_rest = matches!(last.ease, Ease::In | Ease::InOut);
        let elapsed = time.min(end) - last.time;
        (elapsed > 0.0 && end - last.time <= max_gap && !arrives_at_rest && !self.loops).then(
            || {
                // With any other ease, an end knot has the slope of its chord.
                last.value + elapsed * (last.value - before.value) / (last.time - before.time)
            },
        )
    }

    /// The integral of the track from time 0 to `time`.
    pub fn integral(&self, time: f64) -> f64 {
        match self.knots.partition_point(|knot| knot.time <= time).checked_sub(1) {
            Some(last) => self.integrals[last] + self.simpson(self.knots[last].time, time),
            None => self.simpson(0.0, time),
        }
    }

    /// The integral over an interval by Simpson's rule, which is exact for a cubic, and so between two knots.
    fn simpson(&self, from: f64, to: f64) -> f64 {
        (self.at(from) + 4.0 * self.at(from.midpoint(to)) + self.at(to)) * (to - from) / 6.0
    }

    /// The times of the least and the greatest value, which are at knots.
    pub fn extreme_times(&self) -> impl Iterator<Item = f64> {
        let by_value = |a: &&Knot, b: &&Knot| a.value.total_cmp(&b.value);
        let knots = self
            .knots
            .iter()
            .min_by(by_value)
            .into_iter()
            .chain(self.knots.iter().max_by(by_value));
        knots.map(|knot| knot.time)
    }

    pub fn max_value(&self) -> f64 {
        self.knots.iter().map(|knot| knot.value).fold(f64::MIN, f64::max)
    }

    /// The value at a time. It is constant outside the knots, except that a loop wraps around before its first knot.
    pub fn at(&self, time: f64) -> f64 {
        let first = self.knots[0];
        let last = self.knots[self.knots.len() - 1];
        if self.loops && time < first.time {
            return self.at(time + last.time - first.time) - (last.value - first.value);
        }
        let after = self.knots.partition_point(|knot| knot.time <= time);
        let (Some(from), Some(to)) = (self.knots.get(after.wrapping_sub(1)), self.knots.get(after))
        else {
            return if after == 0 { first.value } else { last.value };
        };
        let (span, rise) = (to.time - from.time, to.value - from.value);
        // The derivative with respect to t at one end. It is 0 if the knot's ease stops the motion on this side:
        // `Ease::In` arrives at rest, and `Ease::Out` leaves from rest.
        let tangent = |index: usize, stopping_ease: Ease| match self.knots[index].ease {
            ease if ease == stopping_ease || ease == Ease::InOut => 0.0,
            Ease::Linear => rise,
            _ => self.slope(index) * span,
        };
        let start = tangent(after - 1, Ease::Out);
        let end = tangent(after, Ease::In);
        let value = from.value + hermite((time - from.time) / span, rise, start, end);
        value.clamp(from.value.min(to.value), from.value.max(to.value))
    }

    /// The slope at a knot: Fritsch and Butland's weighted harmonic mean of the slopes of the chords on its two sides,
    /// or 0 if they differ in sign. An end knot uses its one chord twice, unless the track loops.
    fn slope(&self, index: usize) -> f64 {
        let last_chord = self.knots.len() - 2;
        // The duration h and the slope d of the chord that starts at a knot.
        let chord = |first: usize| {
            let from = self.knots[first];
            let to = self.knots[first + 1];
            (to.time - from.time, (to.value - from.value) / (to.time - from.time))
        };
        let (before, after) = match index {
            0 => (if self.loops { last_chord } else { 0 }, 0),
            _ if index > last_chord => (last_chord, if self.loops { 0 } else { last_chord }),
            _ => (index - 1, index),
        };
        let (h0, d0) = chord(before);
        let (h1, d1) = chord(after);
        if d0 * d1 > 0.0 {
            3.0 * (h0 + h1) / ((2.0 * h1 + h0) / d0 + (h1 + 2.0 * h0) / d1)
        } else {
            0.0
        }
    }
}
