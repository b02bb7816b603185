//! [`Columns`]: what each number in a row of a `.chan` file stands for, and the conversion between a row and a
//! [`Pose`]. The columns are named by the scene's `move.columns`, or by a header in the file, or else are Nuke's.
//!
//! `settings` are the scene's `[move]` table. The *sensor* is what Nuke calls the film back, and its width and height
//! are the horizontal and vertical *apertures*. They and the focal length are in millimeters.

use nalgebra::{UnitQuaternion, Vector3};

use crate::scene::camera_files::pose::Pose;
use crate::scene::settings::{LensColumn, Move, Up};

/// The sensor of Nuke's default camera.
const NUKE_SENSOR: [f64; 2] = [24.576, 18.672];
/// The width of a full-frame sensor, which is the default in Blender and Maya.
const FULL_FRAME_WIDTH: f64 = 36.0;
/// The names that a message offers. [`Column::named`] knows other programs' names too.
const NAMES: &str =
    "frame, tx, ty, tz, rx, ry, rz, vfov, hfov, focal, aperture, vaperture and skip";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Frame,
    /// The position along an axis, where 0 is x.
    Position(usize),
    /// The Euler angle about an axis, in degrees.
    Rotation(usize),
    /// The field of view across the sensor's height, in degrees.
    VerticalFov,
    HorizontalFov,
    FocalLength,
    SensorWidth,
    SensorHeight,
    /// A channel that changes nothing here, such as a scale or a focus distance.
    Skip,
}

impl Column {
    /// The column of a name such as `tx`, `Translate X`, `/obj/cam1/tx` or `rx (deg)`.
    fn named(name: &str, settings: &Move) -> Option<Self> {
        let name = name.rsplit(['/', ':']).next()?.split(['(', '[']).next()?;
        let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let axis = name.chars().next_back().and_then(|last| "xyz".find(last));
        let stem = &name[..name.len() - usize::from(axis.is_some())];
        Some(match (&*name, stem, axis) {
            ("frame" | "frames" | "framenumber", ..) => Self::Frame,
            ("vfov" | "yfov" | "fovy" | "angley" | "verticalfov", ..) => Self::VerticalFov,
            ("hfov" | "xfov" | "fovx" | "anglex" | "horizontalfov", ..) => Self::HorizontalFov,
            ("focal" | "focallength", ..) => Self::FocalLength,
            ("aperture" | "haperture" | "sensorwidth", ..) => Self::SensorWidth,
            ("vaperture" | "sensorheight", ..) => Self::SensorHeight,
            ("skip" | "focus" | "fstop" | "near" | "far", ..) => Self::Skip,
            (_, "" | "t" | "translate" | "pos" | "position" | "location", Some(axis)) => {
                Self::Position(axis)
            }
            (_, "r" | "rot" | "rotate" | "rotation" | "rotationeuler", Some(axis)) => {
                Self::Rotation(axis)
            }
            (_, "s" | "scale", Some(_)) => Self::Skip,
            ("pitch" | "tilt", ..) if settings.up == Up::Y => Self::Rotation(0),
            ("yaw" | "pan", ..) if settings.up == Up::Y => Self::Rotation(1),
            ("roll", ..) if settings.up == Up::Y => Self::Rotation(2),
            ("fov" | "lens", ..) => Self::lens(settings),
            _ => return None,
        })
    }

    /// The column that `move.lens` says the eighth of Nuke's is.
    fn lens(settings: &Move) -> Self {
        match settings.lens {
            LensColumn::Angle => Self::VerticalFov,
            LensColumn::FocalLength => Self::FocalLength,
        }
    }

    fn is_lens(self) -> bool {
        matches!(self, Self::VerticalFov | Self::HorizontalFov | Self::FocalLength)
    }

    /// The six columns that every file has.
    fn required() -> impl Iterator<Item = Self> {
        (0..3).map(Self::Position).chain((0..3).map(Self::Rotation))
    }
}

/// The columns of a file, from left to right. They have a position and three angles, and nothing twice.
#[derive(Clone, Debug)]
pub struct Columns(Vec<Column>);

impl Columns {
    /// Nuke's columns: the frame, the position, the angles, and the lens if there is one.
    pub(super) fn nuke(settings: &Move, has_lens: bool) -> Self {
        let lens = has_lens.then(|| Column::lens(settings));
        Self([Column::Frame].into_iter().chain(Column::required()).chain(lens).collect())
    }

    /// Parses the names in `move.columns`. An error is the predicate of a sentence about that key.
    pub fn parse(names: &str, settings: &Move) -> Result<Self, String> {
        let column = |name: &str| {
            Column::named(name, settings)
                .ok_or_else(|| format!("has the unknown name {name:?}; the names are {NAMES}"))
        };
        let names = names.split([' ', '\t', ',', ';']).filter(|name| !name.is_empty());
        Self::new(names.map(column).collect::<Result<_, _>>()?)
    }

    fn new(columns: Vec<Column>) -> Result<Self, String> {
        let is_repeated = |(index, column): (usize, &Column)| {
            *column != Column::Skip && columns[..index].contains(column)
        };
        if !Column::required().all(|column| columns.contains(&column)) {
            Err("does not name all of tx, ty, tz, rx, ry and rz".into())
        } else if columns.iter().enumerate().any(is_repeated) {
            Err("names a column twice".into())
        } else {
            Ok(Self(columns))
        }
    }

    /// The columns that a title or a comment names, where each unknown name is `None`. There are none unless the line
    /// is a header: most of its words are names, or it has all of the position and the angles among other words.
    pub(super) fn in_header(line: &str, settings: &Move) -> Option<Vec<Option<Column>>> {
        let line = line.trim_matches(|c: char| c.is_whitespace() || "#,;\"".contains(c));
        // A name may have spaces if something else separates the names.
        let separators: &[char] =
            if line.contains(['\t', ',', ';']) { &['\t', ',', ';'] } else { &[' '] };
        let words = line.split(separators).filter(|word| !word.trim().is_empty());
        let mut columns = Vec::from_iter(words.map(|word| Column::named(word, settings)));
        let known = columns.iter().flatten().count();
        if Column::required().all(|column| columns.contains(&Some(column))) {
            // Words such as "columns are" may introduce the names, but one word is more likely a column.
            let introduction = columns.iter().take_while(|column| column.is_none()).count();
            let is_introduced = introduction > 1 || line.split(' ').next()?.ends_with(':');
            columns.drain(..if is_introduced { introduction } else { 0 });
            return Some(columns);
        }
        (known >= 3 && 2 * known >= columns.len()).then_some(columns)
    }

    /// The columns of rows of `count` numbers, under a header that has these names. `None` if the header leaves some
    /// unknown, but agrees with Nuke's columns. An error is the predicate of a sentence about the header's line.
    pub(super) fn from_header(
        named: &[Option<Column>],
        count: usize,
        settings: &Move,
    ) -> Result<Option<Self>, String> {
        let known = Vec::from_iter(named.iter().flatten().copied());
        if known.len() == count
            && (named.len() == count || named[..count].iter().all(Option::is_some))
        {
            return Self::new(known).map(Some);
        }
        let nuke = Self::nuke(settings, true).0;
        let agrees = |(index, column): (usize, &Option<Column>)| {
            column.is_none() || column.as_ref() == nuke.get(index)
        };
        if named.iter().enumerate().all(agrees) {
            return Ok(None);
        }
        Err(format!("names {} known columns, and the rows have {count} numbers", known.len()))
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    /// A row's number in one column, if there is such a column.
    pub(super) fn get(&self, row: &[f64], column: Column) -> Option<f64> {
        Some(row[self.0.iter().position(|&other| other == column)?])
    }

    /// The sensor's width and height. An angle of view refers to Nuke's default camera unless the scene says otherwise.
    fn sensor(&self, settings: &Move) -> [f64; 2] {
        let is_nukes = settings.sensor_height.is_none() && self.0.contains(&Column::VerticalFov);
        [
            settings.sensor_width.unwrap_or(if is_nukes {
                NUKE_SENSOR[0]
            } else {
                FULL_FRAME_WIDTH
            }),
            settings.sensor_height.unwrap_or(NUKE_SENSOR[1]),
        ]
    }

    /// The pose in a row, which has a number for each column. `None` if its lens is impossible.
    pub(super) fn pose(&self, row: &[f64], settings: &Move) -> Option<Pose> {
        let get = |column: Column| self.get(row, column);
        let [width, height] = self.sensor(settings);
        let (width, height) = (
            get(Column::SensorWidth).unwrap_or(width),
            get(Column::SensorHeight).unwrap_or(height),
        );
        let tan_half = |degrees: f64| {
            if degrees > 0.0 && degrees < 180.0 { (degrees.to_radians() / 2.0).tan() } else { 0.0 }
        };
        // Of several lens columns, the one that assumes least about the sensor is used.
        let by_focal_length = get(Column::FocalLength).map(|focal| width / (2.0 * focal));
        let tan_half_fov = get(Column::HorizontalFov)
            .map(tan_half)
            .or(by_focal_length.filter(|_| self.0.contains(&Column::SensorWidth)))
            .or(get(Column::VerticalFov).map(|fov| tan_half(fov) * width / height))
            .or(by_focal_length);
        let rotation_about = |axis: usize| {
            let degrees = get(Column::Rotation(axis)).unwrap_or_default();
            UnitQuaternion::new(Vector3::ith(axis, degrees.to_radians()))
        };
        let axes = settings.order.axes().into_iter();
        tan_half_fov.is_none_or(|tangent| tangent > 0.0 && tangent.is_finite()).then(|| Pose {
            position: Vector3::from_fn(|axis, _| get(Column::Position(axis)).unwrap_or_default()),
            orientation: axes
                .fold(UnitQuaternion::identity(), |rotation, axis| rotation_about(axis) * rotation),
            tan_half_fov,
        })
    }

    /// The cells of one row: the inverse of [`Self::pose`], given the pose's Euler angles in radians.
    pub(super) fn row(
        &self,
        frame: usize,
        pose: &Pose,
        angles: [f64; 3],
        settings: &Move,
    ) -> Vec<String> {
        let ([width, height], tangent) = (self.sensor(settings), pose.tan_half_fov_or_default());
        let degrees = |tan_half: f64| 2.0 * tan_half.atan().to_degrees();
        let cell = |column: &Column| {
            let number = match *column {
                Column::Frame => return frame.to_string(),
                Column::Position(axis) => pose.position[axis],
                Column::Rotation(axis) => angles[axis].to_degrees(),
                Column::VerticalFov => degrees(tangent * height / width),
                Column::HorizontalFov => degrees(tangent),
                Column::FocalLength => width / (2.0 * tangent),
                Column::SensorWidth => width,
                Column::SensorHeight => height,
                // Unlike 0, this is a harmless scale, focus distance or f-stop.
                Column::Skip => 1.0,
            };
            format!("{number:.12}")
        };
        self.0.iter().map(cell).collect()
    }

    /// Whether the lens depends on a sensor's width that neither the file nor the scene gives, beside a height that
    /// the scene does give.
    pub(super) fn lacks_sensor_width(&self, settings: &Move) -> bool {
        settings.sensor_width.is_none()
            && settings.sensor_height.is_some()
            && !self.0.contains(&Column::SensorWidth)
            && self.0.iter().any(|column| column.is_lens())
    }
}
