//! Reads the rows of a `.chan` file. A `Pose` is the camera's position, orientation and field of view in one frame.
//!
//! Nuke's columns are assumed only where the numbers bear that out. Otherwise the file is refused until its columns are
//! named. An error is a clause about the file, to follow "cannot read FILE:".

use super::cells;
use super::columns::{Column, Columns};
use crate::input::parse_number;
use crate::scene::Problem;
use crate::scene::camera_files::conventions::FileConventions;
use crate::scene::camera_files::pose::Pose;
use crate::scene::settings::MAX_FRAMES;

/// The most bytes in a line, apart from its comment. A row needs about a hundred.
const MAX_LINE_BYTES: usize = 10_000;
/// The first row must be within this many lines.
const MAX_TITLE_LINES: usize = 10_000;
/// Frame numbers that differ by less than this are the same frame.
const FRAME_TOLERANCE: f64 = 1e-3;
/// The aperture of Houdini's default camera, in millimeters. A file of its channels often has that where Nuke has the
/// field of view.
const HOUDINI_APERTURE: f64 = 41.4214;
const COLUMNS_ADVICE: &str = "If its columns are not Nuke's (frame tx ty tz rx ry rz vfov), name them in \
    `move.columns`. Houdini's may be \"tx ty tz rx ry rz focal aperture\", with `move.order` = \"xyz\"";

/// Parses a file into poses in its own axes and units, each with its frame counted from the first. There is at least
/// one. What is probably not meant is added to `warnings`.
pub fn read(
    bytes: &[u8],
    conventions: &FileConventions,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<(f64, Pose)>, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let (first_row, named_columns) = read_titles(lines.clone(), conventions)?;
    let mut table = Table { conventions, named_columns, poses: Vec::new(), decimal_mark: None };
    for (number, line) in lines.skip(first_row - 1) {
        cells_of(line)
            .and_then(|cells| table.add_row(&cells))
            .map_err(|fault| format!("line {number} {fault}"))?;
    }
    warnings.extend(table.warnings());
    let first = table.poses[0].0;
    table.poses.iter_mut().for_each(|(frame, _)| *frame -= first);
    Ok(table.poses)
}

/// The cells of a line, up to any comment. An error is the predicate of a sentence about the line.
fn cells_of(line: &str) -> Result<Vec<&str>, String> {
    let line = line.split('#').next().unwrap_or_default();
    if line.len() > MAX_LINE_BYTES {
        return Err(format!("is over {MAX_LINE_BYTES} bytes long; each frame needs its own line"));
    }
    Ok(cells::split(line))
}

/// Skips the titles and comments above the first row. Returns that row's line number, and the columns if the scene or
/// the last header among those lines names them.
fn read_titles<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    conventions: &FileConventions,
) -> Result<(usize, Option<Columns>), String> {
    let mut header = None;
    for (number, line) in lines.take(MAX_TITLE_LINES) {
        let cells = cells_of(line).map_err(|fault| format!("line {number} {fault}"))?;
        if !cells::is_row(&cells) {
            if line.len() <= MAX_LINE_BYTES {
                let named = Columns::in_header(line, conventions.settings);
                header = named.map(|named| (number, line, named)).or(header);
            }
            continue;
        }
        let Some((at, line, named)) = header.filter(|_| conventions.columns.is_none()) else {
            return Ok((number, conventions.columns.clone()));
        };
        let mut words = line.split(|c: char| !c.is_alphabetic());
        if words.any(|word| ["rad", "radians"].contains(&&*word.to_lowercase())) {
            return Err(format!(
                "line {at} says that its angles are radians; they must be degrees"
            ));
        }
        let columns = Columns::from_header(&named, cells.len(), conventions.settings)
            .map_err(|fault| format!("line {at} {fault}. {COLUMNS_ADVICE}"))?;
        return Ok((number, columns));
    }
    Err(format!("it has no line of numbers within its first {MAX_TITLE_LINES} lines"))
}

/// The rows that have been read.
struct Table<'a> {
    conventions: &'a FileConventions<'a>,
    /// `None` if nothing names the columns, so that they are taken to be Nuke's.
    named_columns: Option<Columns>,
    /// Each pose, with the file's own number for its frame.
    poses: Vec<(f64, Pose)>,
    /// The point or the comma that the numbers have had so far.
    decimal_mark: Option<char>,
}

impl Table<'_> {
    /// Adds the pose of a line, unless the line is empty. An error is the predicate of a sentence about the line.
    fn add_row(&mut self, cells: &[&str]) -> Result<(), String> {
        if cells.is_empty() {
            return Ok(());
        }
        let row: Vec<_> = cells.iter().map(|cell| self.number(cell)).collect::<Result<_, _>>()?;
        let columns = self.columns(row.len());
        let refuse = |fault: &str| match self.named_columns {
            Some(_) => fault.to_owned(),
            None => format!("{fault}. {COLUMNS_ADVICE}"),
        };
        if row.len() != columns.count() {
            let fault = format!("has {} numbers", row.len());
            return Err(match (&self.named_columns, self.poses.is_empty()) {
                (None, true) => refuse(&format!("{fault}, and needs 7 or 8")),
                (Some(_), true) => format!("{fault}, and `move.columns` names {}", columns.count()),
                (_, false) => format!("{fault}, and the rows above it have {}", columns.count()),
            });
        }
        let frame = columns.get(&row, Column::Frame).unwrap_or(self.poses.len() as f64);
        if self.named_columns.is_none() {
            if (frame - frame.round()).abs() > FRAME_TOLERANCE {
                return Err(refuse(&format!("starts with {frame}, which is not a frame's number")));
            }
            if self.poses.is_empty() && row.get(7) == Some(&HOUDINI_APERTURE) {
                return Err(refuse(&format!(
                    "ends in {HOUDINI_APERTURE}, which is Houdini's aperture and not a lens"
                )));
            }
        }
        let pose = columns.pose(&row, self.conventions.settings).ok_or_else(|| {
            refuse("has an impossible lens; `move.lens` says whether that is an angle or a length")
        })?;
        if let (Some((first, _)), Some((last, _))) = (self.poses.first(), self.poses.last()) {
            if frame < last + FRAME_TOLERANCE {
                return Err(refuse("does not have a later frame than the one before"));
            }
            if frame - first >= MAX_FRAMES || self.poses.len() as f64 >= MAX_FRAMES {
                return Err(format!("is past the limit of {MAX_FRAMES} frames"));
            }
        }
        self.poses.push((frame, pose));
        Ok(())
    }

    /// The columns of a row that has `count` numbers. If they are Nuke's, the first row decides whether there is a lens.
    fn columns(&self, count: usize) -> Columns {
        let has_lens =
            self.poses.first().map_or(count > 7, |(_, pose)| pose.tan_half_fov.is_some());
        self.named_columns
            .clone()
            .unwrap_or_else(|| Columns::nuke(self.conventions.settings, has_lens))
    }

    /// The finite number in a cell. A file may not mix decimal marks, since one of them would separate thousands.
    fn number(&mut self, cell: &str) -> Result<f64, String> {
        let quoted = || format!("{:?}", String::from_iter(cell.chars().take(30)));
        let Some(number) = parse_number(cell).filter(|number| number.is_finite()) else {
            let what = if cell.is_empty() { "an empty cell".into() } else { quoted() };
            return Err(format!("has {what}, which is not a number"));
        };
        match cell.chars().find(|c| matches!(c, '.' | ',')) {
            Some(mark) if *self.decimal_mark.get_or_insert(mark) != mark => Err(format!(
                "has {}, and an earlier number has another decimal mark; write no thousands separator",
                quoted()
            )),
            _ => Ok(number),
        }
    }

    /// Warns of what had to be assumed, where the assumption is in doubt.
    fn warnings(&self) -> impl Iterator<Item = Problem> {
        let steps = self.poses.windows(2).map(|pair| pair[1].0 - pair[0].0);
        let skips =
            self.named_columns.is_none() && steps.reduce(f64::min).is_some_and(|step| step > 1.5);
        let skipped_frames = skips.then(|| {
            let message = "the first column of `move.file` is taken for the frame, though it never goes up by 1";
            Problem::new("move.file", message).help("`move.columns` says what each column is")
        });
        let half_sensor =
            self.columns(0).lacks_sensor_width(self.conventions.settings).then(|| {
                Problem::new(
                    "move.sensor_height",
                    "without `move.sensor_width`, the sensor is 36 mm wide",
                )
                .help("give both; Nuke's camera is 24.576 mm wide by default")
            });
        skipped_frames.into_iter().chain(half_sensor)
    }
}
