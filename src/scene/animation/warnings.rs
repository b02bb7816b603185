//! Warnings: what is valid in a scene, but probably not what its author meant.
//!
//! They belong to the [`Animation`] because a key (a setting, such as `camera.r`) that has no effect at one time may
//! have one at another. The *draft* is the scene's editable TOML, and an *override* is a value that was set after it
//! was parsed, as by `--set`. A *dome* is a planetarium's fisheye, and messages call an animation a film. `check_at`
//! validates and builds the scene at a time in seconds, and an animated key's `tracks` are its splines.

use toml::Value;

use crate::scene::check::ineffective::{ALWAYS_REPORTED_KEYS, ineffective_keys, no_effect};
use crate::scene::settings::{ObjectKind, Projection};
use crate::scene::{Animation, Problem, Report};

/// The least field of view that is plausible for a dome, in degrees. No theater shows less of the sky.
const MIN_DOME_FOV: f64 = 140.0;
/// The fraction of the duration at which ineffective keys are looked for a second time. A key that oscillates is
/// unlikely to be back at its starting value at so odd a time.
const RECHECK_FRACTION: f64 = 0.63;

impl Animation {
    /// Warnings about what is valid but probably not meant: a key that has no effect, a fall that ends before the
    /// animation does, a dome with the field of view of an ordinary lens, and the like.
    pub fn warnings(&self) -> Vec<Report> {
        let early_stop = self.early_end_of_fall().map(|seconds| {
            let message =
                format!("the fall ends after {seconds:.2} s, and the camera then stays there");
            Problem::new("camera.path", message).help(match self.release {
                Some(_) => "without `animation.duration`, the film ends with the fall",
                None => "without `animation.rate`, the fall just fills the film",
            })
        });
        let excused = self.keys_disabled_by_overrides();
        let ineffective_and_given = self
            .always_ineffective_keys()
            .into_iter()
            .filter(|problem| !excused.contains(&problem.key))
            .filter_map(|problem| match self.animated_key(&problem.key) {
                Some(animated) => {
                    Some(Problem { key: animated.first_keyframe_path().into(), ..problem })
                }
                None => self.draft().get(&problem.key).is_some().then_some(problem),
            });
        let problems = ineffective_and_given
            .chain(self.keys_overruled_by_keyframes())
            .chain(early_stop)
            .chain(self.narrow_dome())
            .chain(self.unlit_planet())
            .chain(self.spin_ignored_for_dump())
            .chain(self.lost_polarization());
        problems.map(|problem| self.draft().warning(&problem)).collect()
    }

    /// The keys of the scene's text that have no effect only because of an override. Trying a scene another way is no
    /// mistake, so these get no warning, unless they are in [`ALWAYS_REPORTED_KEYS`].
    fn keys_disabled_by_overrides(&self) -> Vec<String> {
        let draft = self.draft();
        let Some(written) = draft.settings_before_overrides() else { return Vec::new() };
        let already_ineffective = ineffective_keys(&written);
        let mut keys = Vec::from_iter(
            ineffective_keys(&self.settings_at(0.0)).into_iter().map(|problem| problem.key),
        );
        keys.retain(|key| {
            !ALWAYS_REPORTED_KEYS.contains(&key.as_str())
                && !already_ineffective.iter().any(|problem| problem.key == *key)
        });
        if draft.is_overridden("move.file") {
            keys.extend(self.camera_move_keys().iter().map(ToString::to_string));
        }
        // A key that an override itself gives, directly or in a keyframe, still gets its warning.
        keys.retain(|key| !draft.is_overridden(key) && !draft.is_overridden("keyframe"));
        keys
    }

    /// Warns if the scene gives a spin other than that of its GRMHD dump (a simulation's snapshot), whose spin is the
    /// one in use.
    fn spin_ignored_for_dump(&self) -> Option<Problem> {
        let (spin, given) = (
            self.dumps.as_ref()?.spin,
            self.draft().get("black_hole.spin").and_then(Value::as_float),
        );
        let differs = given.is_some_and(|given| given != spin)
            || self.animated_key("black_hole.spin").is_some();
        differs
            .then(|| no_effect("black_hole.spin", &format!("with a snapshot, whose own is {spin}")))
    }

    /// Warns if a telescope's image of a polarized plasma has no polarization, because matter with an RGB color shares
    /// its scene. That rules out the *polarized observer*, whose rays carry the Stokes parameters.
    fn lost_polarization(&self) -> Option<Problem> {
        let scene = self.base_settings.plasma.as_ref().and_then(|_| self.check_at(0.0).ok())?;
        let is_lost = scene.look.matter.is_polarized()
            && scene.telescope().is_some()
            && !scene.uses_polarized_observer();
        is_lost.then(|| Problem::new("plasma.model", "beside a disk, a jet or an object, this plasma has an intensity and no polarization"))
    }

    /// Warns of the first planet in a scene that has no disk to light it.
    fn unlit_planet(&self) -> Option<Problem> {
        let settings = self.settings_at(0.0);
        let index = settings.object.iter().position(|object| object.kind == ObjectKind::Planet)?;
        let problem = Problem::new(
            &format!("object.{}", index + 1),
            "only a disk lights planets, so this one is black",
        );
        (settings.disk.is_none()).then_some(problem)
    }

    /// Warns if a dome's field of view is implausibly narrow, or leaves out the hole that the camera faces.
    fn narrow_dome(&self) -> Option<Problem> {
        let camera = self.settings_at(0.0).camera;
        let fov = camera.fov();
        // `tilt` is how far above the dome's front edge the camera's view is centered, in degrees.
        let (faces_hole, from_zenith) =
            (camera.yaw == 0.0 && camera.pitch == 0.0, (90.0 - camera.tilt).abs());
        let misses_hole = faces_hole && fov / 2.0 < from_zenith && from_zenith <= 90.0;
        (camera.projection == Projection::Dome && (fov < MIN_DOME_FOV || misses_hole)).then(|| {
            let lost = if misses_hole { ", and the hole is outside that" } else { "" };
            let message = format!(
                "with this `camera.fov` the dome shows only the {fov}° around its zenith{lost}"
            );
            Problem::new("camera.fov", message)
                .help("a whole dome has fov = 180: add --set camera.fov=180")
        })
    }

    /// The keys that have no effect both at the start and later on, whether or not the scene gives them. This includes
    /// those that a loop or a camera file (`move.file`, from another 3D program) replaces.
    fn always_ineffective_keys(&self) -> Vec<Problem> {
        let ineffective_at = |seconds: f64| ineffective_keys(&self.settings_at(seconds));
        let later = ineffective_at(RECHECK_FRACTION * self.duration());
        let mut problems = ineffective_at(0.0);
        problems.retain(|problem| later.contains(problem));
        let periods = ["disk.period", "jet.period"].into_iter().filter(|_| self.loops());
        problems.extend(periods.map(|key| no_effect(key, "in a film that loops, which sets it")));
        let moved = self.camera_move_keys().iter().filter(|key| self.animated_key(key).is_some());
        problems.extend(moved.map(|key| no_effect(key, "on a camera that `move.file` moves")));
        problems
    }

    /// Warns of each key that has one value in its own table, and another in a keyframe at time 0.
    fn keys_overruled_by_keyframes(&self) -> impl Iterator<Item = Problem> {
        self.animated_keys.iter().filter_map(|animated| {
            let written = self.draft().get(&animated.key).and_then(Value::as_float)?;
            let why = "here, since a keyframe sets it at time 0";
            (written != animated.tracks[0].at(0.0)).then(|| no_effect(&animated.key, why))
        })
    }
}
