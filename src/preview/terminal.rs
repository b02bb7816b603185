//! Puts the terminal into raw mode on its alternate screen, and restores it on every exit: a return, an error, a panic
//! or a signal.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::{cursor, event, execute, style, terminal};

use super::graphics;
use super::mode::{Mode, is_windows_terminal};
use super::screen::{KITTY_IDS, TerminalSize};
use crate::raster::Size;

// This state is global because the panic hook must restore the terminal, and has no `Terminal` to ask.
static IS_ON_ALTERNATE_SCREEN: AtomicBool = AtomicBool::new(false);
static HAS_KITTY_IMAGES: AtomicBool = AtomicBool::new(false);

/// A guard that keeps the terminal in raw mode and on its alternate screen until it is dropped. Its [`Mode`] says how
/// pictures are drawn. Images sent by the kitty graphics protocol must be deleted at the end, by their `KITTY_IDS`.
pub struct Terminal(Mode);

impl Terminal {
    /// Takes over the terminal, to draw on it in `mode`.
    pub fn acquire(mode: Mode) -> io::Result<Self> {
        // A panic's message is printed before anything is dropped, so it would vanish with the alternate screen.
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let previous_hook = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                // A panic that is being caught is a file parser's. It becomes an error, and the preview goes on.
                if !crate::panics::is_catching() {
                    restore();
                    previous_hook(panic);
                }
            }));
        });
        let terminal = Self(mode);
        terminal.resume().map(|()| terminal)
    }

    /// Sets the terminal's modes and clears it: at the start, after a resize, or after the process was stopped.
    pub fn resume(&self) -> io::Result<()> {
        HAS_KITTY_IMAGES.store(self.0 == Mode::Kitty, Ordering::SeqCst);
        // A shell resets the modes of a job that stops. Crossterm does not notice, and would skip a plain `enable`.
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        if !IS_ON_ALTERNATE_SCREEN.swap(true, Ordering::SeqCst) {
            execute!(
                io::stdout(),
                terminal::EnterAlternateScreen,
                cursor::Hide,
                terminal::DisableLineWrap,
                event::EnableMouseCapture
            )?;
        }
        execute!(io::stdout(), terminal::Clear(terminal::ClearType::All))
    }

    /// The terminal's size, or 80 × 24 if it reports none. The size in pixels that it reports is used only if that
    /// makes a cell from 1 to 4 times as tall as it is wide.
    pub fn size(&self) -> TerminalSize {
        let (columns, rows) = terminal::size()
            .ok()
            .filter(|&(columns, rows)| columns > 0 && rows > 0)
            .unwrap_or((80, 24));
        let mut size = TerminalSize::new(Size { width: columns.into(), height: rows.into() });
        if let Ok(pixels) = terminal::window_size()
            && !is_windows_terminal()
        {
            let cell = Size {
                width: (pixels.width / columns).into(),
                height: (pixels.height / rows).into(),
            };
            if cell.width > 0 && (cell.width..=4 * cell.width).contains(&cell.height) {
                size.cell_pixels = cell;
            }
        }
        size
    }

    /// Writes a frame, and blocks until the terminal has accepted it. A slow link therefore lowers the frame rate,
    /// and no frames queue up in this process.
    pub fn send(&self, bytes: &[u8]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(bytes)?;
        out.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Restores the terminal's modes and main screen. Errors are ignored, since they mean that the terminal has gone.
pub fn restore() {
    let _ = terminal::disable_raw_mode();
    if IS_ON_ALTERNATE_SCREEN.swap(false, Ordering::SeqCst) {
        let mut bytes = Vec::new();
        for id in KITTY_IDS.into_iter().filter(|_| HAS_KITTY_IMAGES.load(Ordering::SeqCst)) {
            let _ = graphics::write_kitty_delete(id, &mut bytes);
        }
        let _ = io::stdout().write_all(&bytes);
        let _ = execute!(
            io::stdout(),
            style::ResetColor,
            event::DisableMouseCapture,
            terminal::EnableLineWrap,
            cursor::Show,
            terminal::LeaveAlternateScreen
        );
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// The test runs itself again in a pseudo-terminal, where it fails in the way that `FAIL_BY` names.
    #[test]
    fn the_terminal_is_restored_before_a_panic_or_an_error_is_printed() -> io::Result<()> {
        if let Ok(failure) = std::env::var("FAIL_BY") {
            let _terminal = Terminal::acquire(Mode::Ascii)?;
            assert_ne!(failure, "panic", "the reason");
            return Err(io::Error::other("the reason"));
        }
        for failure in ["panic", "error"] {
            let pair = native_pty_system().openpty(PtySize::default()).unwrap();
            let modes = || pair.master.get_termios().unwrap().local_flags;
            let before = modes();
            let mut command = CommandBuilder::new(std::env::current_exe()?);
            command.args(["the_terminal_is_restored_before", "--nocapture"]);
            command.env("FAIL_BY", failure);
            command.env("RUST_BACKTRACE", "0");
            let mut child = { pair.slave }.spawn_command(command).unwrap();
            let mut output = Vec::new();
            let mut emulator =
                vt100::Parser::new(50.try_into().unwrap(), 200.try_into().unwrap(), 0);
            pair.master.try_clone_reader().unwrap().read_to_end(&mut output)?;
            emulator.process(&output);
            let screen = emulator.screen();
            assert!(!child.wait()?.success() && modes() == before);
            assert!(
                !screen.alternate_screen()
                    && !screen.hide_cursor()
                    && screen.contents().contains("the reason")
            );
        }
        Ok(())
    }
}
