//! A film, as the still scene at each of its moments.

pub(crate) mod add_keyframe;
pub(crate) mod evaluate;
pub(crate) mod frame_rate;
pub(crate) mod keyframes;
pub(crate) mod plan;
pub(crate) mod track;
pub(crate) mod trajectory;
pub(crate) mod warnings;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::camera_files::CameraMove;
use super::check::dumps::DumpSequence;
use super::settings::{self, Numbers, Settings};
use super::{Draft, Problem, Report, Scene, check};
use crate::input::{FileSystem, Resolver};
use keyframes::AnimatedKey;
use track::Track;
use trajectory::CameraTrajectory;

pub(super) const RATE_KEY: &str = "animation.rate";

/// A scene that changes with time. Any scene is one: its disk turns, if nothing else does. Its text is read once, and a
/// moment of it is then cheap, as a clone of it is.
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
    pub(super) draft: Arc<Draft>,
    /// The same without its keyframes or anything else that speaks of time.
    pub(super) still_draft: Arc<Draft>,
    /// The settings of that still, which time then changes.
    pub(super) base_settings: Settings,
    pub(super) timing: settings::Animation,
    pub(super) frames: u32,
    /// In M a second, unless that has keyframes.
    pub(super) rate: f64,
    /// Each key that has keyframes.
    pub(super) animated_keys: Arc<[AnimatedKey]>,
    pub(super) camera_move: Option<Arc<CameraMove>>,
    pub(super) dumps: Option<Arc<DumpSequence>>,
    /// The second at which the camera is let go.
    pub(super) release: Option<f64>,
    pub(super) fall: Option<Arc<FallPhase>>,
}

/// The part of a film in which gravity moves the camera.
pub(super) struct FallPhase {
    pub trajectory: CameraTrajectory,
    /// The second at which it begins.
    pub release: f64,
    /// The camera's proper time in one M of the film's rate.
    pub proper_time_rate: f64,
}

impl Animation {
    /// The film of a scene. This checks the keyframes and the path, and reads any `move.file`; each frame is checked when it
    /// is asked for.
    pub fn new(draft: &Draft) -> Result<Self, Report> {
        Self::from_files(draft, &FileSystem)
    }

    /// The same for a scene whose files are not the machine's.
    pub fn from_files(draft: &Draft, files: &dyn Resolver) -> Result<Self, Report> {
        Self::plan(draft, files).map_err(|problem| draft.error(&problem))
    }

    /// The number of frames. They are numbered from 1.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.timing.fps
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        f64::from(self.frames) / self.timing.fps
    }

    /// Whether its end joins its start.
    pub fn loops(&self) -> bool {
        self.timing.loops
    }

    /// The seconds at which a frame's shutter opens and closes.
    pub fn shutter(&self, frame: u32) -> [f64; 2] {
        [0.0, self.timing.shutter].map(|part| (f64::from(frame) - 1.0 + part) / self.timing.fps)
    }

    /// The second in the middle of a frame's exposure.
    pub(super) fn mid_shutter(&self, frame: u32) -> f64 {
        let [open, close] = self.shutter(frame);
        open.midpoint(close)
    }

    /// The scene as it was written.
    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// Whether the film itself sets a key, such as `"camera.fov"`.
    pub fn drives(&self, key: &str) -> bool {
        self.animated_keys(key).is_some()
            || self.fall.is_some() && CameraTrajectory::CONTROLLED_KEYS.contains(&key)
            || self.camera_move_keys().contains(&key)
    }

    /// The files that it is made from: its draft's, any numbered dumps, and any that hold its camera's move.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let parts =
            self.camera_move.iter().flat_map(|camera_move| camera_move.sidecar_files.clone());
        let dumps = self
            .dumps
            .iter()
            .flat_map(|dumps| &dumps.files)
            .map(|name| self.draft.folder().join(name));
        self.draft.inputs().into_iter().chain(parts).chain(dumps).collect()
    }

    /// Whether it goes through several dumps of a simulation.
    pub(crate) fn has_dump_sequence(&self) -> bool {
        self.dumps.as_ref().is_some_and(|dumps| dumps.files.len() > 1)
    }

    /// The seconds at which it has keyframes, in order.
    pub fn keyframes(&self) -> Vec<f64> {
        let mut times = Vec::from_iter(
            self.animated_keys.iter().flat_map(|keyed| &keyed.sources).map(|(time, _)| *time),
        );
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    pub(super) fn animated_keys(&self, key: &str) -> Option<&AnimatedKey> {
        self.animated_keys.iter().find(|keyed| keyed.key == key)
    }

    /// The seconds after which a falling camera has stopped, if that is before the last frame.
    pub(super) fn early_end_of_fall(&self) -> Option<f64> {
        // Keyframes or a move may well go on after a fall that began at a release.
        let is_asked = self.release.is_none() || self.timing.duration.is_some();
        let seconds = self.end_of_fall(self.duration()).filter(|_| is_asked)?;
        (seconds < self.duration() - 1.0 / self.timing.fps).then_some(seconds)
    }

    pub(super) fn check(&self, settings: &Settings) -> Result<Scene, Problem> {
        check::scene(settings, self.draft.folder())
    }

    /// The still at a moment, as a scene that could be saved.
    pub fn draft_at(&self, seconds: f64) -> Result<Draft, Report> {
        let mut draft = Draft::clone(&self.still_draft);
        for keyed in self.animated_keys.iter().filter(|keyed| keyed.key != RATE_KEY) {
            draft.set(&keyed.key, keyed.toml_value_at(seconds))?;
        }
        if let Some(dumps) = &self.dumps {
            draft.set(
                "plasma.file",
                dumps.file_at(seconds / self.duration()).to_string_lossy().as_ref(),
            )?;
        }
        let before = draft.settings().map_err(|problem| draft.error(&problem))?.camera;
        let [before, now] = [before, self.settings_at(seconds).camera]
            .map(|camera| toml::Table::try_from(camera).unwrap_or_default());
        for (name, value) in now.into_iter().filter(|(name, value)| before.get(name) != Some(value))
        {
            draft.set(&format!("camera.{name}"), value)?;
        }
        Ok(draft)
    }

    /// The scene at a moment, if it is possible.
    pub fn scene_at(&self, seconds: f64) -> Result<Scene, Report> {
        self.check_at(seconds).map_err(|problem| self.draft.error(&problem))
    }

    pub(super) fn check_at(&self, seconds: f64) -> Result<Scene, Problem> {
        self.check(&self.settings_at(seconds)).map_err(|problem| {
            let mut problem = self.blame_camera_path(problem);
            if seconds > 0.0 {
                problem.message += &format!(" (at {seconds:.3} s of the film)");
            }
            if let Some(place) = self.keyframe_at_fault(&problem.key, seconds) {
                problem.key = place.into();
            }
            problem
        })
    }

    /// The place of the keyframe that makes a key impossible at a moment, if one does. It may set another
    /// key, as one for the spin can put the camera inside the horizon.
    fn keyframe_at_fault(&self, key: &str, seconds: f64) -> Option<&str> {
        let is_cause = |keyed: &&AnimatedKey| {
            let mut settings = self.settings_at(seconds);
            keyed.apply(0.0, &mut settings);
            self.check(&settings).is_ok()
        };
        let keyed = self.animated_keys.iter().find(is_cause).or_else(|| self.animated_keys(key))?;
        let is_impossible = |time: f64| self.check(&self.settings_at(time)).is_err();
        let next = keyed.sources.partition_point(|(time, _)| *time <= seconds);
        let before = keyed.sources.get(next.wrapping_sub(1));
        let (_, place) = before
            .filter(|(time, _)| is_impossible(*time))
            .or(keyed.sources.get(next))
            .or(before)?;
        Some(place)
    }

    /// All that decides its frames, as text that does not depend on how the scene was written.
    pub(super) fn canonical_text(&self) -> Result<String, Report> {
        let mut tracks: Vec<_> =
            self.animated_keys.iter().map(|keyed| (&keyed.key, &keyed.tracks)).collect();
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
        // A default may follow a key that moves, as the disk's inner edge does the spin.
        let [last, _] = self.shutter(self.frames);
        let mut times: Vec<_> =
            self.extreme_times().map(|seconds| seconds.min(last)).chain([last]).collect();
        times.sort_by(f64::total_cmp);
        let later: Vec<_> = times.into_iter().flat_map(|seconds| self.scene_at(seconds)).collect();
        let poses = self.camera_move.as_ref().map(|camera_move| &camera_move.poses);
        Ok(format!("{:?}", (self.scene_at(0.0)?, later, timing, tracks, poses)))
    }

    /// Checks that the scene is possible as each of these frames begins and ends. Where the shutter
    /// is open, the moments in between are checked as they are rendered.
    pub fn check_frames(&self, frames: &[u32]) -> Result<(), Report> {
        let moments = frames.par_iter().flat_map_iter(|&frame| self.shutter(frame));
        moments.find_map_first(|seconds| self.scene_at(seconds).err()).map_or(Ok(()), Err)
    }

    /// The seconds at which some key is at its least or its greatest.
    pub(crate) fn extreme_times(&self) -> impl Iterator<Item = f64> {
        self.animated_keys.iter().flat_map(|keyed| &keyed.tracks).flat_map(Track::extreme_times)
    }

    /// The scene on which the exposure at a moment is metered. Any brightness or opacity that has keyframes
    /// is at its greatest there, or the meter would undo every fade.
    pub(crate) fn metering_scene_at(&self, seconds: f64) -> Result<Scene, Report> {
        // The film's very end is in no frame, and need not be possible.
        let mut settings = self.settings_at(seconds.min(self.mid_shutter(self.frames)));
        for keyed in self
            .animated_keys
            .iter()
            .filter(|keyed| keyed.key.ends_with(".brightness") || keyed.key == "disk.opacity")
        {
            settings.set(&keyed.key, &[keyed.tracks[0].max_value()]);
        }
        self.check(&settings).map_err(|problem| self.draft.error(&problem))
    }
}
