//! Taking over the terminal, and giving it back on every way out.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::{cursor, event, execute, style, terminal};

use super::mode::is_windows_terminal;
use super::screen::KITTY_IDS;
use super::{Mode, TerminalSize, graphics};
use crate::raster::Size;

// These are global, since a panic's hook must give the terminal back and has no `Terminal` to ask.
static IS_ON_ALTERNATE_SCREEN: AtomicBool = AtomicBool::new(false);
static HAS_KITTY_IMAGES: AtomicBool = AtomicBool::new(false);

/// The terminal in raw mode and on its other screen, until this is dropped.
pub struct Terminal(Mode);

impl Terminal {
    pub fn acquire(mode: Mode) -> io::Result<Self> {
        // A panic's message is printed before anything is dropped, and would vanish with the screen.
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                if !crate::panics::is_catching() {
                    restore();
                    report(panic);
                }
            }));
        });
        let terminal = Self(mode);
        terminal.resume().map(|()| terminal)
    }

    /// Takes the terminal, at the start or after the program was stopped, and clears it.
    pub fn resume(&self) -> io::Result<()> {
        HAS_KITTY_IMAGES.store(self.0 == Mode::Kitty, Ordering::SeqCst);
        // A shell resets the modes of a job that it finds stopped, and crossterm would not notice.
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

    /// Its size. One that does not know is taken for 80 × 24.
    pub fn size(&self) -> TerminalSize {
        let (columns, rows) = terminal::size()
            .ok()
            .filter(|&(columns, rows)| columns > 0 && rows > 0)
            .unwrap_or((80, 24));
        let mut window = TerminalSize::new(Size { width: columns.into(), height: rows.into() });
        if let Ok(pixels) = terminal::window_size()
            && !is_windows_terminal()
        {
            let cell = Size {
                width: (pixels.width / columns).into(),
                height: (pixels.height / rows).into(),
            };
            if cell.width > 0 && (cell.width..=4 * cell.width).contains(&cell.height) {
                window.cell_pixels = cell;
            }
        }
        window
    }

    /// Sends a frame, and returns once the terminal has taken it. So a slow link slows the frames
    /// down, and none waits in a queue of ours.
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

/// Gives the terminal back. If that fails it has gone, and there is nothing left to do.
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

    /// The test runs itself again in a pseudo-terminal, where it fails in the way that it is told.
    #[test]
    fn the_terminal_is_restored_before_a_panic_or_an_error_is_told() -> io::Result<()> {
        if let Ok(way) = std::env::var("FAIL_BY") {
            let _terminal = Terminal::acquire(Mode::Ascii)?;
            assert_ne!(way, "panic", "the reason");
            return Err(io::Error::other("the reason"));
        }
        for way in ["panic", "error"] {
            let pair = native_pty_system().openpty(PtySize::default()).unwrap();
            let modes = || pair.master.get_termios().unwrap().local_flags;
            let before = modes();
            let mut command = CommandBuilder::new(std::env::current_exe()?);
            command.args(["the_terminal_is_restored_before", "--nocapture"]);
            command.env("FAIL_BY", way);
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
