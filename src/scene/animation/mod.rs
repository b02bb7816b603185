//! [`Animation`]: a scene as a function of time. The manual calls it a film.
//!
//! Two clocks appear here. A parameter named `seconds` is playback time, from the start of the first frame. *Scene
//! time* (`camera.time`) is in units of M, the hole's mass, and the *rate* is how much of it passes in a second of
//! playback.
//!
//! A [`Draft`] is a scene's editable TOML, and a *key* is one of its settings, named by a dotted path such as
//! `camera.r`. [`Settings`] hold the keys' values, and a [`Scene`] is one still that has been *checked* (validated). A
//! [`Problem`] names the key at fault, and a [`Report`] also locates it in the text. A *dump* is one output file of a
//! plasma (GRMHD) simulation, and a *camera file* (`move.file`) is a camera's animation from another 3D program.
//!
//! | file | its job |
//! | --- | --- |
//! | `plan` | decides, once, the duration, the rate and what moves the camera |
//! | `evaluate` | gives the settings at any time, which [`check`] then makes a [`Scene`] |
//! | `keyframes`, `track` | reads `[[keyframe]]` tables into splines |
//! | `trajectory` | a camera in free fall |
//! | `frame_rate` | the exact NTSC rates |
//! | `warnings` | what is valid, but probably not meant |
//! | `add_keyframe`, `export_camera` | writes a preview's camera as a keyframe, and the camera into a file |

mod add_keyframe;
mod evaluate;
mod export_camera;
mod frame_rate;
mod jolts;
mod keyframes;
mod plan;
mod track;
mod trajectory;
mod warnings;

pub use frame_rate::ntsc_numerator;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::camera_files::CameraMove;
use super::check::dumps::DumpSequence;
use super::document::key_path;
use super::settings::{self, Animatable, Settings};
use super::{Draft, Problem, Report, Scene, check};
use crate::input::{FileSystem, Resolver};
use keyframes::AnimatedKey;
use track::Track;
use trajectory::CameraTrajectory;

const RATE_KEY: &str = "animation.rate";

/// A scene that changes with time: a film. Any scene can be played as one, since scene time passes and turns any disk.
///
/// The keyframes and files are read once, so it is cheap to ask for the scene at a time, and cheap to clone.
///
/// ```
/// use kerr_render::scene::{Animation, Draft};
///
/// let draft = Draft::parse("camera.r = 60\nkeyframe = [{ time = 2, camera.r = 20 }]")?;
/// let film = Animation::new(&draft)?;
/// assert_eq!(film.frames(), 48);
/// assert_eq!(film.scene_at(1.0)?.optics.camera.placement().r, 40.0);
/// # Ok::<(), kerr_render::scene::Report>(())
/// ```
#[derive(Clone)]
pub struct Animation {
    /// The scene as it was written.
    draft: Arc<Draft>,
    /// `draft` without the keyframes and the other keys that animate it.
    still_draft: Arc<Draft>,
    /// The settings of `still_draft`, to which the changes over time are applied.
    pub(super) base_settings: Settings,
    /// The `[animation]` table, with an exact frame rate.
    timing: settings::Animation,
    frames: u32,
    /// The scene time, in M, that passes in a second of playback. Keyframes on `animation.rate` replace it.
    rate: f64,
    animated_keys: Arc<[AnimatedKey]>,
    /// The camera animation that was read from `move.file`.
    camera_move: Option<Arc<CameraMove>>,
    /// The output files of a GRMHD simulation, if the scene's plasma comes from one.
    pub(super) dumps: Option<Arc<DumpSequence>>,
    /// `camera.release`: the time, in seconds, at which the camera is released into free fall.
    release: Option<f64>,
    fall: Option<Arc<FallPhase>>,
}

/// The part of an animation in which the camera is in free fall, from `release` to the end.
struct FallPhase {
    trajectory: CameraTrajectory,
    /// The time at which the fall begins, in seconds. It is 0 for `camera.path = "geodesic"`.
    release: f64,
    /// The camera's proper time per M of [`Animation::elapsed_time`], the integral of the rate.
    proper_time_rate: f64,
}

impl Animation {
    /// Plans the animation of a scene. This validates the keyframes and the camera's path, and reads any `move.file`.
    /// Each frame's scene is validated only when it is asked for.
    pub fn new(draft: &Draft) -> Result<Self, Report> {
        Self::from_files(draft, &FileSystem)
    }

    /// Like [`Self::new`], but reads the scene's files through `files` and not from the file system.
    pub fn from_files(draft: &Draft, files: &dyn Resolver) -> Result<Self, Report> {
        let checked = Self::plan(draft, files).and_then(|animation| {
            let mut dumps = animation.dumps.iter();
            dumps.try_for_each(|dumps| dumps.check_later_headers(draft.folder(), files))?;
            Ok(animation)
        });
        checked.map_err(|problem| draft.error(&problem))
    }

    /// Like [`Self::from_files`], for an edit of this animation's draft. If both have the same GRMHD dumps, the headers
    /// of those after the first are not checked again.
    pub(crate) fn edited(&self, draft: &Draft, files: &dyn Resolver) -> Result<Self, Report> {
        let edited = Self::plan(draft, files).map_err(|problem| draft.error(&problem))?;
        let [before, after] = [self, &edited]
            .map(|animation| animation.dumps.as_ref().map(|dumps| (&dumps.files, dumps.spin)));
        if before == after { Ok(edited) } else { Self::from_files(draft, files) }
    }

    /// The number of frames. They are numbered from 1.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// The frame rate, in frames per second.
    pub fn fps(&self) -> f64 {
        self.timing.fps
    }

    /// The duration in seconds, which is a whole number of frames.
    pub fn duration(&self) -> f64 {
        f64::from(self.frames) / self.timing.fps
    }

    /// Whether the end joins the start without a seam.
    pub fn loops(&self) -> bool {
        self.timing.loops
    }

    /// The times, in seconds, at which a frame's shutter opens and closes. They are equal if there is no motion blur.
    pub fn shutter(&self, frame: u32) -> [f64; 2] {
        [0.0, self.timing.shutter]
            .map(|fraction| (f64::from(frame) - 1.0 + fraction) / self.timing.fps)
    }

    /// The time, in seconds, in the middle of a frame's shutter interval.
    pub(super) fn mid_shutter(&self, frame: u32) -> f64 {
        let [open, close] = self.shutter(frame);
        open.midpoint(close)
    }

    /// The scene as it was written.
    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// Whether the animation controls a key such as `"camera.fov"`, through keyframes, a free fall or a camera file.
    pub fn drives(&self, key: &str) -> bool {
        let Ok(key) = key_path::normalize(self.draft.table(), key) else { return false };
        let key = key.as_str();
        self.animated_key(key).is_some()
            || self.fall.is_some() && CameraTrajectory::CONTROLLED_KEYS.contains(&key)
            || self.camera_move_keys().contains(&key)
    }

    /// Every file that the animation is made from: the [draft's](Draft::inputs), any numbered GRMHD dumps, and any
    /// buffer files of a glTF camera.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let sidecars =
            self.camera_move.iter().flat_map(|camera_move| camera_move.sidecar_files.clone());
        let dumps = self
            .dumps
            .iter()
            .flat_map(|dumps| &dumps.files)
            .map(|name| self.draft.folder().join(name));
        self.draft.inputs().into_iter().chain(sidecars).chain(dumps).collect()
    }

    /// Whether the animation plays through more than one GRMHD dump.
    pub(crate) fn has_dump_sequence(&self) -> bool {
        self.dumps.as_ref().is_some_and(|dumps| dumps.files.len() > 1)
    }

    /// Whether every frame surely has the same image of intensity, as a flow that is steady has for a fixed camera.
    pub(crate) fn has_steady_intensity(&self) -> bool {
        let Ok(first) = self.scene_at(0.0) else { return false };
        // Between the times that are compared below, a camera that travels could have another place or velocity.
        let travels = self.drives("camera.r")
            || self.drives("camera.phi") && !first.optics.camera.is_distant();
        let [_, end] = self.shutter(self.frames);
        let mut times = self.extreme_times().map(|seconds| seconds.min(end)).chain([end]);
        !travels
            && times.all(|seconds| {
                self.scene_at(seconds).is_ok_and(|scene| scene.has_intensity_of(&first))
            })
    }

    /// The times of the keyframes, in seconds and in order. A key's starting value counts as a keyframe at 0.
    pub fn keyframes(&self) -> Vec<f64> {
        let mut times = Vec::from_iter(
            self.animated_keys.iter().flat_map(|animated| &animated.sources).map(|(time, _)| *time),
        );
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// The splines (tracks) of `key`, with the time and the dotted path of each value (`sources`), if it has keyframes.
    fn animated_key(&self, key: &str) -> Option<&AnimatedKey> {
        self.animated_keys.iter().find(|animated| animated.key == key)
    }

    /// The time, in seconds, at which a falling camera stops, if that is before the last frame and deserves a warning.
    fn early_end_of_fall(&self) -> Option<f64> {
        // After a release, keyframes or a camera file may be meant to outlast the fall, unless the duration is given.
        let should_fill_duration = self.release.is_none() || self.timing.duration.is_some();
        let seconds = self.end_of_fall(self.duration()).filter(|_| should_fill_duration)?;
        (seconds < self.duration() - 1.0 / self.timing.fps).then_some(seconds)
    }

    fn check(&self, settings: &Settings) -> Result<Scene, Problem> {
        check::scene(settings, self.draft.folder())
    }

    /// The still at a time, as a draft without keyframes that could be saved as a scene file.
    pub fn draft_at(&self, seconds: f64) -> Result<Draft, Report> {
        let mut draft = Draft::clone(&self.still_draft);
        for animated in self.animated_keys.iter().filter(|animated| animated.key != RATE_KEY) {
            draft.set(&animated.key, animated.toml_value_at(seconds))?;
        }
        if let Some(dumps) = &self.dumps {
            draft.set(
                "plasma.file",
                dumps.file_at(seconds / self.duration()).to_string_lossy().as_ref(),
            )?;
        }
        // A fall, a camera file and the passing of scene time also change the camera: set each key that differs.
        let drafted = draft.settings().map_err(|problem| draft.error(&problem))?.camera;
        let [drafted, actual] = [drafted, self.settings_at(seconds).camera]
            .map(|camera| toml::Table::try_from(camera).unwrap_or_default());
        for (name, value) in
            actual.into_iter().filter(|(name, value)| drafted.get(name) != Some(value))
        {
            draft.set(&format!("camera.{name}"), value)?;
        }
        Ok(draft)
    }

    /// The checked scene at a time, in seconds.
    pub fn scene_at(&self, seconds: f64) -> Result<Scene, Report> {
        self.check_at(seconds).map_err(|problem| self.draft.error(&problem))
    }

    /// Checks the scene at a time. A problem is attributed to the keyframe or camera path that caused it.
    fn check_at(&self, seconds: f64) -> Result<Scene, Problem> {
        self.check(&self.settings_at(seconds)).map_err(|problem| {
            let mut problem = self.blame_camera_path(problem);
            if seconds > 0.0 {
                problem.message += &format!(" (at {seconds:.3} s of the film)");
            }
            if let Some(path) = self.keyframe_at_fault(&problem.key, seconds) {
                problem.key = path.into();
            }
            problem
        })
    }

    /// The dotted path of the keyframe value that makes `key` invalid at a time, if a keyframe does. That may be a
    /// value of another key: a keyframe of the spin can put the camera inside the horizon.
    fn keyframe_at_fault(&self, key: &str, seconds: f64) -> Option<&str> {
        // An animated key is the cause if the scene becomes valid with that key back at its starting value.
        let is_cause = |animated: &&AnimatedKey| {
            let mut settings = self.settings_at(seconds);
            animated.apply(0.0, &mut settings);
            self.check(&settings).is_ok()
        };
        let animated =
            self.animated_keys.iter().find(is_cause).or_else(|| self.animated_key(key))?;
        let is_invalid = |time: f64| self.check(&self.settings_at(time)).is_err();
        // Blame the keyframe before this time if the scene is already invalid there, and otherwise the one after.
        let next = animated.sources.partition_point(|(time, _)| *time <= seconds);
        let before = animated.sources.get(next.wrapping_sub(1));
        let (_, path) = before
            .filter(|(time, _)| is_invalid(*time))
            .or(animated.sources.get(next))
            .or(before)?;
        Some(path)
    }

    /// Everything that decides the frames, as text that does not depend on how the scene was spelled or ordered.
    ///
    /// The [provenance](super::provenance) in rendered files holds its CRC-32. The text is the `Debug` output of whole
    /// scenes, so renaming any type or field within a [`Scene`] changes that sum, and `--resume` then renders the
    /// frames again.
    pub(super) fn canonical_text(&self) -> Result<String, Report> {
        let mut tracks: Vec<_> =
            self.animated_keys.iter().map(|animated| (&animated.key, &animated.tracks)).collect();
        tracks.sort_by_key(|(key, _)| *key);
        let settings::Animation { fps, shutter, loops, .. } = self.timing;
        let timing = (
            fps,
            shutter,
            loops,
            self.frames,
            self.rate,
            self.fall.as_ref().map(|fall| fall.release),
            self.base_settings.camera.motion == settings::Motion::Path,
        );
        // A default may follow an animated key, as the disk's inner edge follows the spin. So the scenes at each key's
        // extremes and in the last frame are included too.
        let [last, _] = self.shutter(self.frames);
        let mut times: Vec<_> =
            self.extreme_times().map(|seconds| seconds.min(last)).chain([last]).collect();
        times.sort_by(f64::total_cmp);
        let later: Vec<_> = times.into_iter().flat_map(|seconds| self.scene_at(seconds)).collect();
        let poses = self.camera_move.as_ref().map(|camera_move| &camera_move.poses);
        Ok(format!("{:?}", (self.scene_at(0.0)?, later, timing, tracks, poses)))
    }

    /// Checks that the scene is valid as the shutter of each of these frames opens and closes. The times in between are
    /// checked as they are rendered.
    pub fn check_frames(&self, frames: &[u32]) -> Result<(), Report> {
        let times = frames.par_iter().flat_map_iter(|&frame| self.shutter(frame));
        times.find_map_first(|seconds| self.scene_at(seconds).err()).map_or(Ok(()), Err)
    }

    /// The times, in seconds, at which each animated key has its least and its greatest value.
    pub(crate) fn extreme_times(&self) -> impl Iterator<Item = f64> {
        self.animated_keys
            .iter()
            .flat_map(|animated| &animated.tracks)
            .flat_map(Track::extreme_times)
    }

    /// The scene on which automatic exposure is metered at a time. Each animated brightness, and the disk's opacity, is
    /// at its maximum there, since the meter would otherwise undo every fade.
    pub(crate) fn metering_scene_at(&self, seconds: f64) -> Result<Scene, Report> {
        // The very end of the animation is in no frame, and need not be valid.
        let mut settings = self.settings_at(seconds.min(self.mid_shutter(self.frames)));
        for animated in self.animated_keys.iter().filter(|animated| {
            animated.key.ends_with(".brightness") || animated.key == "disk.opacity"
        }) {
            settings.set(&animated.key, &[animated.tracks[0].max_value()]);
        }
        self.check(&settings).map_err(|problem| self.draft.error(&problem))
    }
}
