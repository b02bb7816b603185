//! Parses color LUTs in the `.cube` format, as Adobe's specification (2013) defines it and as DaVinci Resolve writes
//! it.
//!
//! A file has keywords, and then one RGB row for each entry: first those of any 1D LUT (the *curves*), and then those
//! of any 3D LUT (the *cube*). Each array of two here is for the curves and then the cube. In messages, "it" is the
//! file or the line, which the caller names.

use crate::file_kind;
use crate::lut::{Lut, LutTable};

/// The limit on a file's size. A cube of 129³ colors with nine digits for each number takes 77 MB.
pub const MAX_BYTES: u64 = 128 << 20;
/// The specification's limits on `LUT_1D_SIZE` and `LUT_3D_SIZE`.
const MAX_SIZES: [usize; 2] = [65536, 256];
/// The default range of inputs (the *domain*), as the least and the greatest color.
const UNIT_DOMAIN: [[f64; 3]; 2] = [[0.0; 3], [1.0; 3]];
/// Black and white in the video range, which are 64 and 940 on a scale of 10 bits (Resolve's LUT specification).
const VIDEO_LEVELS: [f64; 2] = [64.0 / 1023.0, 940.0 / 1023.0];
/// What separates the words of a line. A spreadsheet saves commas or semicolons.
const SEPARATORS: [char; 5] = [' ', '\t', '\u{a0}', ',', ';'];
/// How the keywords that affect a LUT's colors begin. An unknown one of these cannot safely be ignored.
const KEYWORD_STEMS: [&str; 6] = ["LUT_1D", "LUT_2D", "LUT_3D", "LUT_IN_", "LUT_OUT_", "DOMAIN"];

/// What a file's keywords say of its curves and of its cube.
struct CubeHeader {
    /// The number of entries along a channel, or `None` if the file has no such table.
    sizes: [Option<usize>; 2],
    /// The least and the greatest input color.
    domains: [[[f64; 3]; 2]; 2],
    /// Whether the whole LUT takes its input in the video range, and whether it gives its output in that.
    has_video_input: bool,
    has_video_output: bool,
}

/// Parses a whole file, with any kind of line ending.
pub fn parse(bytes: &[u8]) -> Result<Lut, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut header = CubeHeader {
        sizes: [None; 2],
        domains: [UNIT_DOMAIN; 2],
        has_video_input: false,
        has_video_output: false,
    };
    let (mut colors, mut first_problem) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = line.split('#').next().unwrap_or_default();
        let line = line.trim_matches(|c: char| SEPARATORS.contains(&c) || c.is_control());
        let (word, rest) = line.split_once(SEPARATORS).unwrap_or((line, ""));
        let at_line = |problem: String| format!("line {number}: {problem}");
        // A line that begins with a letter is a keyword, unless its first word is a number such as `nan` or `inf`, or
        // is a mistyped number among the rows.
        let is_mistyped_row =
            || !colors.is_empty() && parse_numbers::<2>(rest).is_ok() && !word.contains('_');
        if word.starts_with(char::is_alphabetic)
            && word.parse::<f64>().is_err()
            && !is_mistyped_row()
        {
            header.read_keyword(&word.to_ascii_uppercase(), rest).map_err(at_line)?;
        } else if !line.is_empty() && first_problem.is_none() {
            match parse_numbers(line) {
                Ok([red, green, blue]) => colors.push([red as f32, green as f32, blue as f32, 0.0]),
                Err(problem) => first_problem = Some(at_line(problem)),
            }
        }
    }
    // A file of another format has bad rows too, but they are not its fault.
    if header.sizes == [None; 2] {
        let kind =
            file_kind::recognize(bytes).map(|kind| format!("is {kind}, and ")).unwrap_or_default();
        return Err(format!(
            "it {kind}has no LUT_3D_SIZE or LUT_1D_SIZE; export the LUT as a .cube file"
        ));
    }
    first_problem.map_or_else(|| header.into_lut(colors), Err)
}

impl CubeHeader {
    /// Reads a keyword, in capitals, and the `rest` of its line. One that does not affect the colors, such as `TITLE`,
    /// is ignored.
    fn read_keyword(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        let table = usize::from(keyword.contains("3D"));
        match keyword {
            "LUT_1D_SIZE" | "LUT_3D_SIZE" => {
                let ([size], most) = (parse_numbers(rest)?, MAX_SIZES[table]);
                if size.fract() != 0.0 || !(2.0..=most as f64).contains(&size) {
                    return Err(format!("{keyword} must be a whole number from 2 to {most}"));
                }
                self.sizes[table] = Some(size as usize);
            }
            "LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE" => {
                self.domains[table] = parse_numbers(rest)?.map(|end| [end; 3])
            }
            "DOMAIN_MIN" | "DOMAIN_MAX" => {
                let end = parse_numbers(rest)?;
                self.domains
                    .iter_mut()
                    .for_each(|domain| domain[usize::from(keyword == "DOMAIN_MAX")] = end);
            }
            "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE" if !rest.is_empty() => {
                return Err(format!("{keyword} takes no value; for the full range, leave it out"));
            }
            "LUT_IN_VIDEO_RANGE" => self.has_video_input = true,
            "LUT_OUT_VIDEO_RANGE" => self.has_video_output = true,
            _ if KEYWORD_STEMS.iter().any(|stem| keyword.starts_with(stem)) => {
                return Err(format!(
                    "{keyword:.40} is no keyword of a .cube file, and may be meant to change its colors; correct or remove it"
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks the rows of `colors`, each RGB and a 0 as padding, against the header, and divides them between the
    /// curves and the cube.
    fn into_lut(mut self, mut colors: Vec<[f32; 4]>) -> Result<Lut, String> {
        let [curves, cube] = self.sizes;
        let wanted = curves.unwrap_or(0) + cube.map_or(0, |size| size.pow(3));
        if colors.len() != wanted {
            return Err(format!(
                "its size calls for {wanted} rows of colors, and it has {}",
                colors.len()
            ));
        }
        if self
            .domains
            .iter()
            .any(|[least, most]| (0..3).any(|channel| most[channel] - least[channel] < 1e-6))
        {
            return Err("its domain must end above where it begins".into());
        }
        // Pictures have the full range. The conversions are affine, so they fold into the first table's domain and
        // the last table's colors.
        if self.has_video_input {
            let domain = &mut self.domains[usize::from(curves.is_none())];
            *domain = domain.map(|end| end.map(full_from_video));
        }
        if self.has_video_output {
            for color in &mut colors[cube.and(curves).unwrap_or(0)..] {
                color[..3]
                    .iter_mut()
                    .for_each(|level| *level = full_from_video((*level).into()) as f32);
            }
        }
        let table = |size: Option<usize>, domain, colors: Vec<_>| {
            Some(LutTable { size: size?, domain, colors: colors.into() })
        };
        let curve_colors = colors.drain(..curves.unwrap_or(0)).collect();
        Ok(Lut {
            curves: table(curves, self.domains[0], curve_colors),
            cube: table(cube, self.domains[1], colors),
        })
    }
}

/// Converts a level from the video range to the full range, in which black is 0 and white is 1.
fn full_from_video(level: f64) -> f64 {
    let [black, white] = VIDEO_LEVELS;
    (level - black) / (white - black)
}

/// Parses exactly `N` numbers, from 1 to 3, with spaces, commas or semicolons between them.
fn parse_numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let words = text.split(SEPARATORS).filter(|word| !word.is_empty());
    let parse = |word: &str| word.parse().ok().filter(|number: &f64| number.abs() < 1e30);
    let numbers: Option<Vec<f64>> = words.take(N + 1).map(parse).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        let wanted = ["a number", "two numbers", "three numbers"][N - 1];
        let advice = if text.contains(',') {
            ", with a point and not a comma before any decimals"
        } else {
            ""
        };
        format!("it must have {wanted}{advice}")
    })
}
