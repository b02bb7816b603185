//! The preview's output modes, and how one is chosen for a terminal.
//!
//! Detection reads only environment variables. Querying the terminal could hang, since not all terminals reply.

use std::env;

use crate::render::Device;

/// The color depth of a terminal's character cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// True color: 24-bit RGB.
    True,
    /// The 256-color ANSI palette, with dithering.
    Ansi256,
}

/// How a picture is encoded for the terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Two pixels per character cell: the foreground and background of an upper half block, `▀`.
    HalfBlocks(Depth),
    /// One pixel per character cell, as the background of a space. This suits a font without half blocks.
    Spaces(Depth),
    /// ASCII art: one character per pixel, chosen by its brightness, with no color.
    Ascii,
    /// A bitmap, sent by the kitty graphics protocol.
    Kitty,
    /// A bitmap, sent in DEC's sixel format.
    Sixel,
}

/// The options of a preview. A [`Mode`] converts into a setup that renders on the CPU and fills the terminal.
#[derive(Clone)]
pub struct Setup {
    /// How the picture is encoded for the terminal.
    pub mode: Mode,
    /// The CPU or GPU that renders the picture.
    pub device: Device,
    /// Whether the picture is letterboxed to the scene's aspect ratio. Otherwise it fills the terminal.
    pub is_framed: bool,
}

impl From<Mode> for Setup {
    fn from(mode: Mode) -> Self {
        Self { mode, device: Device::default(), is_framed: false }
    }
}

impl Depth {
    /// The depth that the environment declares, or else 256 colors.
    pub fn detect() -> Self {
        if anstyle_query::truecolor() || is_windows_terminal() { Self::True } else { Self::Ansi256 }
    }
}

impl Mode {
    /// The best mode that the environment suggests. A bitmap mode is chosen only for a `live` (interactive) preview,
    /// and never inside a terminal multiplexer.
    pub fn detect(live: bool) -> Self {
        let multiplexed = ["TMUX", "STY", "ZELLIJ"].iter().any(|name| env::var_os(name).is_some());
        match env::var("TERM").unwrap_or_default().as_str() {
            _ if anstyle_query::no_color() || is_dumb() => Self::Ascii,
            "xterm-kitty" | "xterm-ghostty" if live && !multiplexed => Self::Kitty,
            "foot" | "foot-extra" if live && !multiplexed => Self::Sixel,
            _ => Self::HalfBlocks(Depth::detect()),
        }
    }
}

/// Whether `TERM` is `dumb`: the terminal understands no escape sequences, so it can only be printed to.
pub fn is_dumb() -> bool {
    env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// Whether the program runs in Windows Terminal, which has true color but does not declare it.
pub(super) fn is_windows_terminal() -> bool {
    env::var_os("WT_SESSION").is_some()
}
