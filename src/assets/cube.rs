//! Parses color LUTs in the `.cube` format, as Adobe's specification (2013) defines it and as DaVinci Resolve writes
//! it.
//!
//! A file has keywords, and then one RGB row for each entry: first those of any 1D LUT (the *curves*), and then those
//! of any 3D LUT (the *cube*). Each array of two here is for the curves and then the cube. In messages, "it" is the
//! file or the line, which the caller names.

use crate::lut::{Lut, LutTable};

/// The limit on a file's size. A cube of 129³ colors with nine digits for each number takes 77 MB.
pub const MAX_BYTES: u64 = 128 << 20;
/// The specification's limits on `LUT_1D_SIZE` and `LUT_3D_SIZE`.
const MAX_SIZES: [usize; 2] = [65536, 256];
/// The default range of inputs (the *domain*), as the least and the greatest color.
const UNIT_DOMAIN: [[f64; 3]; 2] = [[0.0; 3], [1.0; 3]];

/// What a file's keywords say of its curves and of its cube.
struct CubeHeader {
    /// The number of entries along a channel, or `None` if the file has no such table.
    sizes: [Option<usize>; 2],
    /// The least and the greatest input color.
    domains: [[[f64; 3]; 2]; 2],
}

/// Parses a whole file, with any kind of line ending.
pub fn parse(bytes: &[u8]) -> Result<Lut, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let (mut header, mut colors) =
        (CubeHeader { sizes: [None; 2], domains: [UNIT_DOMAIN; 2] }, Vec::new());
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = line.split('#').next().unwrap_or_default().trim();
        // A line that begins with a letter is a keyword, unless its first word is a number such as `nan` or `inf`.
        let read = if line.starts_with(char::is_alphabetic)
            && line.split_whitespace().next().is_some_and(|word| word.parse::<f64>().is_err())
        {
            header.read_keyword(line)
        } else if line.is_empty() {
            Ok(())
        } else {
            parse_numbers(line)
                .map(|[red, green, blue]| colors.push([red as f32, green as f32, blue as f32, 0.0]))
        };
        read.map_err(|problem| format!("line {number}: {problem}"))?;
    }
    header.into_lut(colors)
}

impl CubeHeader {
    /// Reads one keyword's line. A keyword that does not affect the colors, such as `TITLE`, is ignored.
    fn read_keyword(&mut self, line: &str) -> Result<(), String> {
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let keyword = keyword.to_ascii_uppercase();
        let table = usize::from(keyword.contains("3D"));
        match &*keyword {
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
            "LUT_IN_VIDEO_RANGE" | "LUT_OUT_VIDEO_RANGE" => {
                return Err(
                    "it is for video levels, and must be exported for the full range".into()
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks the rows of `colors`, each RGB and a 0 as padding, against the header, and divides them between the
    /// curves and the cube.
    fn into_lut(self, mut colors: Vec<[f32; 4]>) -> Result<Lut, String> {
        let [curves, cube] = self.sizes;
        if curves.or(cube).is_none() {
            return Err("it has no LUT_3D_SIZE or LUT_1D_SIZE, so it is not a .cube file".into());
        }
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

/// Parses exactly `N` numbers, from 1 to 3, with spaces, commas or semicolons between them.
fn parse_numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let words = text.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty());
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
