//! One number through its keyframes: a monotone cubic, which is smooth and never overshoots.

use crate::scene::settings::Ease;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    pub time: f64,
    pub value: f64,
    pub ease: Ease,
}

#[derive(Clone, Debug)]
pub struct Track {
    /// In order of time, and at least one.
    knots: Vec<Knot>,
    /// Whether the last knot is the first again.
    loops: bool,
    /// Its integral from time 0 to each knot.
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

    /// Its integral from time 0.
    pub fn integral(&self, time: f64) -> f64 {
        match self.knots.partition_point(|knot| knot.time <= time).checked_sub(1) {
            Some(last) => self.integrals[last] + self.simpson(self.knots[last].time, time),
            None => self.simpson(0.0, time),
        }
    }

    /// Simpson's rule, which is exact between two knots.
    fn simpson(&self, from: f64, to: f64) -> f64 {
        (self.at(from) + 4.0 * self.at(from.midpoint(to)) + self.at(to)) * (to - from) / 6.0
    }

    /// The times at which it is least and greatest.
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

    /// The value at a time. Outside its knots it holds still, unless it loops.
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
        let slope = |index: usize, stops: Ease| match self.knots[index].ease {
            ease if ease == stops || ease == Ease::InOut => 0.0,
            Ease::Linear => rise,
            _ => self.slope(index) * span,
        };
        let start = slope(after - 1, Ease::Out);
        let end = slope(after, Ease::In);
        let t = (time - from.time) / span;
        let value = from.value
            + t * (start + t * (3.0 * rise - 2.0 * start - end + t * (start + end - 2.0 * rise)));
        value.clamp(from.value.min(to.value), from.value.max(to.value))
    }

    /// Fritsch and Butland's weighted harmonic mean of the chords on either side of a knot.
    fn slope(&self, index: usize) -> f64 {
        let last = self.knots.len() - 2;
        let chord = |first: usize| {
            let from = self.knots[first];
            let to = self.knots[first + 1];
            (to.time - from.time, (to.value - from.value) / (to.time - from.time))
        };
        let (before, after) = match index {
            0 => (if self.loops { last } else { 0 }, 0),
            _ if index > last => (last, if self.loops { 0 } else { last }),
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
