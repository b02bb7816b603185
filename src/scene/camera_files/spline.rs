//! [`PoseSpline`]: the camera between the poses of a camera file, as a cubic Hermite spline that does not overshoot.
//!
//! The slope at a pose is that of a cubic through it and its neighbors, limited as Hyman (1983) does so that each
//! component is monotone between two poses. So whatever is held stays still. That limit would also flatten the turning
//! points of a smooth curve, such as an orbit's, and the camera's velocity would flicker there. So it is lifted where
//! there is a pose for each frame and the curvature is steady. Times are in frames.

use super::pose::{Pose, PoseChange};
use crate::kernel::math::hermite;

/// The most frames between poses that count as one for each frame.
const DENSE_SPAN: f64 = 1.001;
/// The factor by which curvature may change from one pose to the next, and still be steady.
const STEADY_RATIO: f64 = 2.0;

/// At least one pose, each with its frame, in order.
pub struct PoseSpline<'a>(pub &'a [(f64, Pose)]);

impl PoseSpline<'_> {
    /// The pose at a frame. Beyond either end, the camera goes on as it was moving there.
    pub fn at(&self, frame: f64) -> Pose {
        let after = self.0.partition_point(|(key_frame, _)| *key_frame <= frame);
        let index = after.saturating_sub(1);
        let (start, pose) = self.0[index];
        let ([slope, curvature], elapsed) = (self.slope_and_curvature(index), frame - start);
        if after == 0 || after == self.0.len() {
            return pose.changed_by(&((slope + curvature * elapsed) * elapsed));
        }
        let (span, [end_slope, _]) = (self.span(index), self.slope_and_curvature(after));
        let change = self.chord(index).zip_zip_map(&slope, &end_slope, |chord, start, end| {
            span * hermite(elapsed / span, chord, start, end)
        });
        pose.changed_by(&change)
    }

    /// The frames from a pose to the next.
    fn span(&self, index: usize) -> f64 {
        self.0[index + 1].0 - self.0[index].0
    }

    /// The mean change in a frame, from a pose to the next.
    fn chord(&self, index: usize) -> PoseChange {
        self.0[index].1.change_to(&self.0[index + 1].1) / self.span(index)
    }

    /// Half the second derivative of the parabola through a pose and its two neighbors.
    fn curvature(&self, middle: usize) -> PoseChange {
        (self.chord(middle) - self.chord(middle - 1)) / (self.span(middle - 1) + self.span(middle))
    }

    /// A sixth of the third derivative near a pose. It is the harmonic mean of two estimates, or 0 where they differ in
    /// sign, so that a kink in the path does not ring in the frames around it.
    fn third_difference(&self, middle: usize) -> PoseChange {
        if self.0.len() < 5 {
            return PoseChange::zeros();
        }
        let first = (middle - 1).clamp(1, self.0.len() - 4);
        let [one, other] = [first, first + 1].map(|at| {
            (self.curvature(at + 1) - self.curvature(at)) / (self.0[at + 2].0 - self.0[at - 1].0)
        });
        one.zip_map(&other, |a, b| if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 })
    }

    /// The slope at a pose, and half the second derivative with which to extrapolate from it.
    fn slope_and_curvature(&self, index: usize) -> [PoseChange; 2] {
        let last = match self.0.len() {
            1 => return [PoseChange::zeros(); 2],
            2 => return [self.chord(0), PoseChange::zeros()],
            count => count - 1,
        };
        let middle = index.clamp(1, last - 1);
        let mut curvature = self.curvature(middle);
        // The derivative of Newton's form of the cubic.
        let [a, b, c] = [middle - 1, middle, middle + 1].map(|at| self.0[index].0 - self.0[at].0);
        let mut slope = self.chord(middle - 1)
            + curvature * (a + b)
            + self.third_difference(middle) * (a * b + b * c + c * a);

        let [before, after] =
            [index.saturating_sub(1), index.min(last - 1)].map(|at| self.chord(at));
        let is_dense =
            (middle.saturating_sub(2)..last.min(middle + 2)).all(|at| self.span(at) <= DENSE_SPAN);
        let neighbors = [middle - 1, middle + 1]
            .map(|at| (is_dense && (1..last).contains(&at)).then(|| self.curvature(at)));
        for axis in 0..slope.len() {
            let mut ratios =
                neighbors.iter().flatten().map(|other| other[axis] / curvature[axis]).peekable();
            let is_steady = ratios.peek().is_some()
                && ratios.all(|ratio| (1.0 / STEADY_RATIO..=STEADY_RATIO).contains(&ratio));
            let is_held = before[axis] == 0.0 || after[axis] == 0.0;
            if is_held || !is_steady {
                slope[axis] = monotone_slope(slope[axis], before[axis], after[axis]);
                curvature[axis] = 0.0;
            }
        }
        [slope, curvature]
    }
}

/// Hyman's filter: the slope that is nearest to `slope`, of those that keep a cubic monotone on each side of a knot.
/// `before` and `after` are the slopes of the chords there.
fn monotone_slope(slope: f64, before: f64, after: f64) -> f64 {
    let limit = 3.0 * before.abs().min(after.abs());
    if before * after > 0.0 && slope * after > 0.0 { slope.clamp(-limit, limit) } else { 0.0 }
}
