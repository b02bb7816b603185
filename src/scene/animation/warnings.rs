//! What is allowed in a scene, and probably not what its author meant.

use toml::Value;

use crate::scene::check::ineffective::{self, no_effect};
use crate::scene::settings::{ObjectKind, Projection};
use crate::scene::{Animation, Problem, Report};

/// No theater shows less of the sky than this, in degrees.
const MIN_DOME_FOV: f64 = 140.0;
/// The part of a film at which keys are looked at again. One that swings to and fro is unlikely to be back at its
/// start at so odd a moment.
const RECHECK_FRACTION: f64 = 0.63;

impl Animation {
    /// What is allowed, and probably not meant: a key that has no effect, a fall that ends before the film does, a dome with
    /// the field of an ordinary lens, and the like.
    pub fn warnings(&self) -> Vec<Report> {
        let stop = self.early_end_of_fall().map(|seconds| {
            let message =
                format!("the fall ends after {seconds:.2} s, and the camera then stays there");
            Problem::new("camera.path", message).help(match self.release {
                Some(_) => "without `animation.duration`, the film ends with the fall",
                None => "without `animation.rate`, the fall just fills the film",
            })
        });
        let displaced = self.keys_disabled_by_overrides();
        let given = self
            .always_ineffective_keys()
            .into_iter()
            .filter(|problem| !displaced.contains(&problem.key))
            .filter_map(|problem| match self.animated_keys(&problem.key) {
                Some(keyed) => Some(Problem { key: keyed.first_keyframe_path().into(), ..problem }),
                None => self.draft().get(&problem.key).is_some().then_some(problem),
            });
        let problems = given
            .chain(self.keys_overruled_by_keyframes())
            .chain(stop)
            .chain(self.narrow_dome())
            .chain(self.unlit_planet())
            .chain(self.spin_ignored_for_dump())
            .chain(self.lost_polarization());
        problems.map(|problem| self.draft().warning(&problem)).collect()
    }

    /// The keys of the file that only a `--set` has made idle. To try a scene another way is no mistake, so they get no warning.
    /// A disk that has lost its thickness does, since nobody would expect that of a tracer.
    fn keys_disabled_by_overrides(&self) -> Vec<String> {
        let Some(written) = self.draft().settings_before_overrides() else { return Vec::new() };
        let was_idle = ineffective::ineffective_keys(&written);
        let mut keys = Vec::from_iter(
            ineffective::ineffective_keys(&self.settings_at(0.0))
                .into_iter()
                .map(|problem| problem.key),
        );
        keys.retain(|key| {
            key != "disk.thickness" && !was_idle.iter().any(|problem| problem.key == *key)
        });
        keys.extend(
            self.camera_move_keys()
                .iter()
                .filter(|_| self.draft().is_overridden("move.file"))
                .map(ToString::to_string),
        );
        keys.retain(|key| {
            !self.draft().is_overridden(key) && !self.draft().is_overridden("keyframe")
        });
        keys
    }

    fn spin_ignored_for_dump(&self) -> Option<Problem> {
        let (spin, given) = (
            self.dumps.as_ref()?.spin,
            self.draft().get("black_hole.spin").and_then(Value::as_float),
        );
        let differs = given.is_some_and(|given| given != spin)
            || self.animated_keys("black_hole.spin").is_some();
        differs
            .then(|| no_effect("black_hole.spin", &format!("with a snapshot, whose own is {spin}")))
    }

    fn lost_polarization(&self) -> Option<Problem> {
        let scene = self.base_settings.plasma.as_ref().and_then(|_| self.check_at(0.0).ok())?;
        let is_lost = scene.look.matter.is_polarized()
            && scene.telescope().is_some()
            && !scene.uses_polarized_observer();
        is_lost.then(|| Problem::new("plasma.model", "beside a disk, a jet or an object, this plasma has an intensity and no polarization"))
    }

    fn unlit_planet(&self) -> Option<Problem> {
        let settings = self.settings_at(0.0);
        let index = settings.object.iter().position(|object| object.kind == ObjectKind::Planet)?;
        let problem = Problem::new(
            &format!("object.{}", index + 1),
            "only a disk lights planets, so this one is black",
        );
        (settings.disk.is_none()).then_some(problem)
    }

    fn narrow_dome(&self) -> Option<Problem> {
        let camera = self.settings_at(0.0).camera;
        let fov = camera.fov();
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

    /// The keys that are idle both at the start and later on, whether or not they are given.
    fn always_ineffective_keys(&self) -> Vec<Problem> {
        let idle_at = |seconds: f64| ineffective::ineffective_keys(&self.settings_at(seconds));
        let later = idle_at(RECHECK_FRACTION * self.duration());
        let mut idle = idle_at(0.0);
        idle.retain(|problem| later.contains(problem));
        let periods = ["disk.period", "jet.period"].into_iter().filter(|_| self.loops());
        idle.extend(periods.map(|key| no_effect(key, "in a film that loops, which sets it")));
        let moved = self.camera_move_keys().iter().filter(|key| self.animated_keys(key).is_some());
        idle.extend(moved.map(|key| no_effect(key, "on a camera that `move.file` moves")));
        idle
    }

    /// The keys that the scene gives, and that a keyframe at time 0 gives another value.
    fn keys_overruled_by_keyframes(&self) -> impl Iterator<Item = Problem> {
        self.animated_keys.iter().filter_map(|keyed| {
            let written = self.draft().get(&keyed.key).and_then(Value::as_float)?;
            let why = "here, since a keyframe sets it at time 0";
            (written != keyed.tracks[0].at(0.0)).then(|| no_effect(&keyed.key, why))
        })
    }
}
