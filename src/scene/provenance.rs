//! Provenance: the text in a rendered file that says what it was made from. The command line's `--resume` compares it
//! with that of the present job to decide whether a frame can be kept.
//!
//! The text is the scene's TOML under some comment lines: the program's version, a CRC-32 of each input file, and the
//! scene's *fingerprint*. The fingerprint is a CRC-32 of the validated scene, so it does not depend on how the TOML is
//! spelled or ordered.
//!
//! Numbered dumps can fill terabytes, which is too much to read before each job. So the scene's text covers only the
//! first, and each frame's text [adds its own](Animation::frame_provenance).
//!
//! A [`Draft`] is a scene's editable TOML, an [`Animation`] is that scene as a function of time, and a *dump* is one
//! output file of a GRMHD simulation.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check::dumps::DumpSequence;
use super::{Animation, Draft};
use crate::input::{FileSystem, Resolver, checksum};

/// The start of the comment line that holds the fingerprint.
const FINGERPRINT_PREFIX: &str = "# What this scene means has the CRC-32";

impl Draft {
    /// The text that is stored in a rendered file: the scene as TOML, under comments that give the program's version
    /// and checksums. Input files appear by name and checksum, without their folders.
    pub fn provenance(&self) -> String {
        self.provenance_from(&FileSystem)
    }

    /// Like [`Self::provenance`], but reads the scene's files through `files` and not from the file system, as
    /// [`Assets::from_files`](crate::assets::Assets::from_files) does.
    pub fn provenance_from(&self, files: &dyn Resolver) -> String {
        let mut text = format!("# Made by kerr-render {}\n", env!("CARGO_PKG_VERSION"));
        for path in self.named_files() {
            if let Ok(sum) = checksum(files, &path) {
                text += &checksum_comment(&path, sum);
            }
        }
        let scene = self.to_toml(file_name);
        if let Some(sum) = self.fingerprint(&scene, files) {
            text += &format!("{FINGERPRINT_PREFIX} {sum:08x}\n");
        }
        format!("{text}\n{scene}")
    }

    /// A CRC-32 of everything that decides the frames, or `None` for an invalid scene. `portable_text` is the scene's
    /// TOML with the folders removed from its paths, so that moving the files does not change the result.
    fn fingerprint(&self, portable_text: &str, files: &dyn Resolver) -> Option<u32> {
        let mut portable = Self::parse(portable_text).ok()?;
        // Building the `Animation` reads the imported camera's file and the dumps, so they need their full paths back.
        for key in ["move.file", "plasma.file"] {
            if let Some(path) = self.path_at(key) {
                portable.set(key, path.to_string_lossy().as_ref()).ok()?;
            }
        }
        let mut animation = Animation::plan(&portable, files).ok()?;
        let mut sum = crc32fast::Hasher::new();
        if let Some(dumps) = animation.dumps.take() {
            // The first dump gives every frame its spin and any fitted mass unit. One that is not numbered is among
            // the named files already.
            if self.path_at("plasma.file").as_ref() != dumps.files.first() {
                sum.update(&checksum(files, &dumps.files[0]).ok()?.to_le_bytes());
            }
            // Remove the dumps' folder again, or it would be in `canonical_text`, the `Debug` output of whole scenes.
            // `fit` names the dump on which the simulation's unit of mass is fitted to an observed flux.
            let names = dumps.files.iter().map(|path| file_name(path)).collect();
            animation.dumps = Some(Arc::new(DumpSequence::new(names, dumps.spin)));
            if let Some(fit) =
                animation.base_settings.plasma.as_mut().and_then(|plasma| plasma.fit.as_mut())
            {
                fit.file = file_name(&fit.file);
            }
        }
        sum.update(animation.canonical_text().ok()?.as_bytes());
        Some(sum.finalize())
    }
}

impl Animation {
    /// The [provenance](Draft::provenance) of one frame, given the scene's. It differs only in a film of numbered dumps,
    /// where it adds the checksum of the frame's dump. It then also adds the frame's exposure in `stops` and its `peak`
    /// intensity, since other dumps decide those.
    pub fn frame_provenance(
        &self,
        provenance: &str,
        frame: u32,
        (stops, peak): (f64, Option<f64>),
        files: &dyn Resolver,
    ) -> String {
        let Some(dumps) = self.dumps.as_ref().filter(|_| self.has_dump_sequence()) else {
            return provenance.into();
        };
        let fraction = self.mid_shutter(frame) / self.duration();
        let (name, peak) = (file_name(dumps.file_at(fraction)), peak.unwrap_or(0.0));
        let sum = dumps.checksum_at(fraction, self.draft().folder(), files);
        // The digits that may differ between instruction sets are left out.
        format!(
            "{provenance}\n{}# Exposed by {stops:+.2} stops from a peak of {peak:.2e} Jy/sr\n",
            sum.map(|sum| checksum_comment(&name, sum)).unwrap_or_default()
        )
    }
}

/// Whether two [provenance texts](Draft::provenance) describe the same pictures.
///
/// If the first has a fingerprint, only the comment lines are compared, including any that were added to record render
/// options. So the two may order their tables and keyframes differently, or spell out defaults.
pub fn same_meaning(first: &str, second: &str) -> bool {
    let [first_comments, second_comments] =
        [first, second].map(|text| text.lines().filter(|line| line.starts_with('#')));
    first == second || first.contains(FINGERPRINT_PREFIX) && first_comments.eq(second_comments)
}

fn checksum_comment(path: &Path, sum: u32) -> String {
    format!("# {:?} has the CRC-32 {sum:08x}\n", file_name(path))
}

fn file_name(path: &Path) -> PathBuf {
    path.file_name().unwrap_or_default().into()
}
