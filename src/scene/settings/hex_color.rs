//! [`HexColor`]: a color as a scene writes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::color::{Linear, palette};

/// An sRGB color in hexadecimal, such as `"#ff8040"`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[schemars(extend("format" = "color"))]
pub struct HexColor(String);

impl From<&str> for HexColor {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl HexColor {
    /// Parses the sRGB color `#rrggbb` or `#rgb`, with or without its `#`, into linear RGB.
    pub fn parse(text: &str) -> Option<Linear> {
        let digits = text.trim().strip_prefix('#').unwrap_or(text.trim());
        let digits: Vec<u32> =
            digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
        let code = match digits.len() {
            3 => digits.iter().fold(0, |code, digit| code << 8 | (digit * 0x11)),
            6 => digits.iter().fold(0, |code, digit| code << 4 | digit),
            _ => return None,
        };
        // `palette` decodes each 0xRRGGBB from sRGB.
        let [color] = palette([code]);
        Some(color)
    }

    /// The color in linear RGB. Text that is no color gives black, but parsing a scene refuses any such text.
    pub fn to_linear(&self) -> Linear {
        Self::parse(&self.0).unwrap_or_default()
    }
}
