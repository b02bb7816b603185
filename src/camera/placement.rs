//! Where a camera is asked to be, and whether physics allows that. The FIDO is the zero-angular-momentum observer.

use super::{Motion, OnFido, Projection};
use crate::angle::{Degrees, Turn};
use crate::kerr::BlackHole;

/// Where a camera is, how it moves and where it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The Boyer–Lindquist radius, in units of the hole's mass. A distant camera (a telescope at infinity) ignores
    /// this, `motion`, and all of `turn` but its roll.
    pub r: f64,
    /// The angle from the spin axis.
    pub theta: Degrees,
    /// How the camera moves.
    pub motion: Motion,
    /// Whether the camera is rotated to undo the aberration of the inward direction, which keeps the hole in view.
    pub aims_at_hole: bool,
    /// The yaw, pitch and roll about the camera's own axes.
    pub turn: Turn,
    /// An extra pitch upward, after `turn`. It puts a planetarium dome's zenith above the direction that the camera
    /// faces.
    pub lift: Degrees,
    /// How the picture maps to directions.
    pub projection: Projection,
}

impl Default for Placement {
    /// A FIDO in the equatorial plane at r = 50 that looks at the hole with a field of view of 45°.
    fn default() -> Self {
        Self {
            r: 50.0,
            theta: Degrees(90.0),
            motion: Motion::Fido,
            aims_at_hole: true,
            turn: Turn::default(),
            lift: Degrees(0.0),
            projection: Projection::Perspective(Degrees(45.0)),
        }
    }
}

/// Why there can be no camera with some [`Placement`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Impossible {
    /// The camera is at or under the inner horizon. The number is that horizon's radius.
    #[error("the camera is not above the inner horizon at r = {0:.6}, where prediction ends")]
    UnderInnerHorizon(f64),
    /// The camera is at or under the event horizon, and is not falling. The number is that horizon's radius.
    #[error("the camera is not above the horizon at r = {0:.6}, where everything must fall")]
    UnderHorizon(f64),
    /// The camera is static, and at or inside the ergosphere. The number is the ergosphere's radius at its θ.
    #[error(
        "nothing can stand still inside the ergosphere (r = {0:.6} at this theta), where space is \
         dragged around faster than light"
    )]
    StaticInErgosphere(f64),
    /// The camera would move at this multiple of the speed of light, relative to the FIDO or to free fall.
    #[error("the camera would move at {0:.4} times the speed of light")]
    FasterThanLight(f64),
}

impl Placement {
    /// The camera's velocity relative to the FIDO, or why no camera can be placed like this.
    ///
    /// A motion *falls* if it is free fall from rest at infinity, or has a velocity `relative` to that.
    pub(super) fn velocity(&self, hole: BlackHole) -> Result<OnFido, Impossible> {
        let Placement { r, theta, motion, .. } = *self;
        let velocity = motion.velocity(hole, r, &hole.metric(r, theta.radians()));
        let speed = velocity.0.norm();
        let ergosphere = hole.ergosphere(theta.radians());
        match motion {
            Motion::Falling(relative) if relative.0.norm() >= 1.0 => {
                Err(Impossible::FasterThanLight(relative.0.norm()))
            }
            _ if motion.falls() && r > hole.inner_horizon() => Ok(velocity),
            _ if motion.falls() => Err(Impossible::UnderInnerHorizon(hole.inner_horizon())),
            _ if r <= hole.outer_horizon() => Err(Impossible::UnderHorizon(hole.outer_horizon())),
            Motion::Static if r <= ergosphere => Err(Impossible::StaticInErgosphere(ergosphere)),
            _ if speed < 1.0 => Ok(velocity),
            _ => Err(Impossible::FasterThanLight(speed)),
        }
    }
}
