//! How a terminal is drawn on. The choice rests on the environment alone, since a query can hang.

use std::env;

use crate::render::Device;

/// How many colors a cell can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// 24 bits.
    True,
    /// The ANSI palette of 256.
    Ansi256,
}

/// How the picture is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Two pixels a cell.
    HalfBlocks(Depth),
    /// One pixel a cell, for a font without half blocks.
    Spaces(Depth),
    /// A ramp of characters, and no color.
    Ascii,
    /// Real pixels, by the kitty graphics protocol.
    Kitty,
    /// Real pixels, as sixels.
    Sixel,
}

/// How a preview is drawn, and what renders it. A [`Mode`] alone stands for one on the CPU that fills the terminal.
#[derive(Clone)]
pub struct Setup {
    /// How it is drawn.
    pub mode: Mode,
    /// What renders it.
    pub device: Device,
    /// Whether the picture has the scene's own shape, with bars beside it, and not the terminal's.
    pub is_framed: bool,
}

impl From<Mode> for Setup {
    fn from(mode: Mode) -> Self {
        Self { mode, device: Device::default(), is_framed: false }
    }
}

impl Depth {
    /// What the terminal declares.
    pub fn detect() -> Self {
        if anstyle_query::truecolor() || is_windows_terminal() { Self::True } else { Self::Ansi256 }
    }
}

impl Mode {
    /// The best mode that is certain to work. Real pixels are only chosen for a `live` terminal.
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

/// Whether the terminal takes no escapes at all, and so can only be printed to.
pub fn is_dumb() -> bool {
    env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// Windows Terminal has true color and does not declare it.
pub(super) fn is_windows_terminal() -> bool {
    env::var_os("WT_SESSION").is_some()
}
