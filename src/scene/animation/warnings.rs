//! Warnings: what is valid in a scene, but probably not what its author meant.
//!
//! They belong to the [`Animation`] because a key (a setting, such as `camera.r`) that has no effect at one time may
//! have one at another. The *draft* is the scene's editable TOML, and an *override* is a value that was set after it
//! was parsed, as by `--set`. A *dome* is a planetarium's fisheye, and messages call an animation a film. `check_at`
//! validates and builds the scene at a time in seconds, and an animated key's `tracks` are its splines.

use toml::Value;

use super::RATE_KEY;
use super::keyframes::components;
use crate::scene::check::ineffective::{ALWAYS_REPORTED_KEYS, ineffective_keys, no_effect};
use crate::scene::document::key_path::START;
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
            .chain(self.keyframes_overruled_by_overrides())
            .chain(self.overrides_of_hidden_matter())
            .chain(self.camera_move.iter().flat_map(|moved| moved.warnings.clone()))
            .chain(self.first_jolt())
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
        let is_only_resized =
            draft.overrides().all(|(key, _)| matches!(key, "render.width" | "render.height"));
        let written = (!is_only_resized).then(|| draft.without_overrides().settings());
        let Some(Ok(written)) = written else { return Vec::new() };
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
        keys.retain(|key| !draft.is_overridden(key) && !draft.is_animated_by_override(key));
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

    /// Warns if a dome's field of view is ever implausibly narrow, or leaves out the hole that the camera faces.
    fn narrow_dome(&self) -> Option<Problem> {
        if self.base_settings.camera.projection != Projection::Dome {
            return None;
        }
        // A spline does not overshoot, so the field of view is narrowest at one of its values.
        let keyframes = self.animated_key("camera.fov").into_iter().flat_map(|fov| &fov.sources);
        let keyframes = keyframes.map(|(seconds, path)| (*seconds, path.as_str()));
        keyframes.chain([(0.0, "camera.fov")]).find_map(|(seconds, path)| {
            let camera = self.settings_at(seconds).camera;
            let fov = camera.fov();
            // `tilt` is how far above the dome's front edge the camera's view is centered, in degrees.
            let (faces_hole, from_zenith) =
                (camera.yaw == 0.0 && camera.pitch == 0.0, (90.0 - camera.tilt).abs());
            let misses_hole = faces_hole && fov / 2.0 < from_zenith && from_zenith <= 90.0;
            let lost = if misses_hole { ", and the hole is outside that" } else { "" };
            let message = format!(
                "with this `camera.fov` the dome shows only the {fov}° around its zenith{lost}"
            );
            let problem = Problem::new(path, message)
                .help("a whole dome has fov = 180: add --set camera.fov=180");
            (fov < MIN_DOME_FOV || misses_hole).then_some(problem)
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
        let moved = self.camera_move_keys().iter();
        problems.extend(moved.map(|key| no_effect(key, "on a camera that `move.file` moves")));
        // The rate is also that of a falling camera's own clock.
        let is_rate_unused = self.animated_key("camera.time").is_some() && self.fall.is_none();
        problems.extend(
            is_rate_unused.then(|| no_effect(RATE_KEY, "while keyframes set `camera.time`")),
        );
        problems
    }

    /// Warns of each key that has one value in its own table, and starts the animation with another.
    fn keys_overruled_by_keyframes(&self) -> impl Iterator<Item = Problem> {
        self.animated_keys.iter().filter_map(|animated| {
            let written = self.draft().get(&animated.key)?;
            // The FIDO is the observer relative to whom a keyframed velocity is given.
            let at_rest = (written.as_str() == Some("fido")).then(|| vec![0.0; 3]);
            let start = Vec::from_iter(animated.tracks.iter().map(|track| track.at(0.0)));
            let why = "here, since a keyframe sets it at time 0";
            (components(written).or(at_rest) != Some(start)).then(|| no_effect(&animated.key, why))
        })
    }

    /// Warns of each key whose keyframes an override replaces, since it may have been meant as their starting value.
    fn keyframes_overruled_by_overrides(&self) -> impl Iterator<Item = Problem> {
        // Keyframes of the field of view were made for the text's own projection.
        let is_expected = |key: &str| key == "camera.fov" && self.draft().changes_projection();
        self.draft().held_keys().filter(move |key| !is_expected(key)).map(|key| {
            Problem::new(
                key,
                format!("`{key}` is set for the whole film, so its keyframes are not used"),
            )
            .help(format!("to set only the value that they start from, set `{START}{key}`"))
        })
    }

    /// Warns of each override of a disk or a jet that the text hides. The text's own keys only wait to be shown.
    fn overrides_of_hidden_matter(&self) -> impl Iterator<Item = Problem> {
        let draft = self.draft();
        draft.overrides().filter_map(|(key, _)| {
            let visible = format!("{}.visible", key.split_once('.')?.0);
            let is_hidden = draft.get(&visible)?.as_bool() == Some(false);
            (is_hidden && draft.is_overridden(key) && !draft.is_overridden(&visible))
                .then(|| no_effect(key, &format!("while `{visible}` is false")))
        })
    }
}
