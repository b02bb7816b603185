//! The terminal preview. The built program runs in a pseudo-terminal, and a terminal emulator reads its screen.
//!
//! The pixels on the screen, and those in kitty and sixel images, are compared with a PNG of the same view. Keys are
//! sent as escape sequences: `ESC [ A` to `D` are up, down, right and left, and `ESC [ H` is Home.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use kerr_render::scene::{Animation, Draft, View};
use nix::sys::signal::{Signal, kill};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use vt100::Screen;

use crate::support::*;

/// A count of rows or columns for the emulator, which is given at least 2.
fn emulator_extent(cells: u16) -> std::num::NonZero<u16> {
    cells.max(2).try_into().unwrap()
}

/// The program running in a pseudo-terminal. Dropping this kills it.
struct Terminal {
    pty: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    /// The emulator, and the count of bytes that the program has sent.
    emulator: Arc<Mutex<(vt100::Parser, usize)>>,
    /// The terminal's local modes before the program started.
    modes: String,
}

impl Terminal {
    /// Starts the program on 80 × 33 cells, and waits for its first status line.
    fn start(folder: &ScratchFolder, arguments: &str) -> Self {
        let pair = native_pty_system()
            .openpty(PtySize { rows: 33, cols: 80, ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(arguments.split_whitespace());
        command.cwd(folder.path("."));
        command.env_clear();
        command.env("COLORTERM", "truecolor");
        let emulator = Arc::new(Mutex::new((
            vt100::Parser::new(emulator_extent(33), emulator_extent(80), 0),
            0,
        )));
        let modes = format!("{:?}", pair.master.get_termios().unwrap().local_flags);
        let mut output = pair.master.try_clone_reader().unwrap();
        let shared = emulator.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                let (parser, bytes) = &mut *shared.lock().unwrap();
                parser.process(&buffer[..count]);
                *bytes += count;
            }
        });
        let terminal = Self {
            child: pair.slave.spawn_command(command).unwrap(),
            keys: pair.master.take_writer().unwrap(),
            pty: pair.master,
            emulator,
            modes,
        };
        terminal.wait_for_text("? keys");
        terminal
    }

    #[track_caller]
    fn wait_for_screen(&self, what: &str, test: impl Fn(&Screen) -> bool) {
        wait_until(what, || test(self.emulator.lock().unwrap().0.screen()));
    }

    #[track_caller]
    fn wait_for_text(&self, text: &str) {
        self.wait_for_screen(text, |screen| screen.contents().contains(text));
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn resize(&self, rows: u16, cols: u16) {
        self.emulator
            .lock()
            .unwrap()
            .0
            .screen_mut()
            .set_size(emulator_extent(rows), emulator_extent(cols));
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    fn signal(&self, signal: Signal) {
        kill(nix::unistd::Pid::from_raw(self.child.process_id().unwrap() as i32), signal).unwrap();
    }

    /// Waits for the main screen, a visible cursor and no mouse reporting, and asserts that the modes are as before.
    #[track_caller]
    fn assert_restored(&self) {
        self.wait_for_screen("the terminal", |screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        });
        assert_eq!(format!("{:?}", self.pty.get_termios().unwrap().local_flags), self.modes);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            self.signal(Signal::SIGKILL);
        }
    }
}

/// The RGB bytes of the picture in a screen's first `rows`, at two pixels per cell. A cell with no RGB color is
/// magenta.
fn pixels(screen: &Screen, rows: u16) -> Vec<u8> {
    let pixel = |row: u16, col: u16| {
        let cell = screen.cell(row / 2, col).unwrap();
        match if row.is_multiple_of(2) && cell.contents() == "▀" {
            cell.fgcolor()
        } else {
            cell.bgcolor()
        } {
            vt100::Color::Rgb(r, g, b) => [r, g, b],
            _ => [255, 0, 255],
        }
    };
    (0..2 * rows)
        .flat_map(|row| (0..screen.size().1.get()).flat_map(move |col| pixel(row, col)))
        .collect()
}

/// The RGB bytes of the PNG that the program renders with these arguments.
fn file_pixels(folder: &ScratchFolder, arguments: &str) -> Vec<u8> {
    folder.run_ok(&format!("{arguments} -o wanted.png"));
    image::open(folder.path("wanted.png")).unwrap().to_rgb8().into_raw()
}

#[test]
fn an_idle_preview_shows_the_picture_that_its_saved_view_renders_and_does_no_more_work() {
    let folder = ScratchFolder::new();
    folder.write("terminal-view.toml", "mine");
    let mut terminal = Terminal::start(&folder, "terminal --size 64x48");
    terminal.press(" \x1b[A\x1b[A+A").wait_for_text("r 37.04  fov 52.0  theta 76.0");
    terminal.press("s").wait_for_text("saved terminal-view-2.toml");
    terminal.press("r").wait_for_text("rendered terminal-view.png");
    assert_eq!(folder.read("terminal-view.toml"), b"mine");
    assert_eq!(
        image::open(folder.path("terminal-view.png")).unwrap().to_rgb8().into_raw(),
        file_pixels(&folder, "terminal-view-2.toml")
    );

    let wanted = file_pixels(&folder, "terminal-view-2.toml --size 80x64 --set film.dither=false");
    terminal.press("?").wait_for_text("orbit the hole");
    terminal.press("?").wait_for_screen("the picture", |screen| pixels(screen, 32) == wanted);
    // The count of bytes sent, and on Linux the process's CPU time.
    let work = || {
        std::thread::sleep(std::time::Duration::from_millis(400));
        let stat =
            std::fs::read_to_string(format!("/proc/{}/stat", terminal.child.process_id().unwrap()))
                .unwrap_or_default();
        (terminal.emulator.lock().unwrap().1, stat.split(' ').skip(13).take(2).collect::<String>())
    };
    wait_until("rest", || work() == work());
}

#[test]
fn keys_stop_at_the_horizon_with_a_message_and_the_mouse_moves_the_camera() {
    let mut terminal = Terminal::start(&ScratchFolder::new(), "terminal --set camera.r=2.3");
    terminal.press("++++").wait_for_text("horizon");
    terminal.wait_for_text("r 2.00");
    // Mouse reports: a press, a drag down five rows, a release, and a step of the wheel.
    terminal
        .press("\x1b[<0;10;10M\x1b[<32;10;15M\x1b[<0;10;15m\x1b[<65;10;10M")
        .wait_for_text("r 2.16  fov 52.0  theta 70.0");
}

#[test]
fn the_preview_follows_a_resize_down_to_one_cell() {
    let terminal = Terminal::start(&ScratchFolder::new(), "terminal");
    terminal.resize(1, 1);
    terminal.wait_for_screen("one cell", |screen| {
        screen.cell(0, 1).unwrap().bgcolor() == vt100::Color::Default
            && screen.cell(0, 0).unwrap().bgcolor() != vt100::Color::Default
    });
    terminal.resize(20, 100);
    terminal.wait_for_screen("the new size", |screen| {
        screen.rows(0, 100).last().unwrap().contains("? keys")
            && !pixels(screen, 19).chunks(3).any(|pixel| pixel == [255, 0, 255])
    });
}

#[test]
fn a_saved_scene_is_reloaded_and_a_mistake_is_shown_over_the_last_good_picture() {
    let folder = ScratchFolder::new();
    let save = |text: &str| {
        std::fs::rename(
            folder.write("new", format!("sky.texture = \"nebula\"\n{text}")),
            folder.path("a.toml"),
        )
        .unwrap()
    };
    save("camera.r = 30");
    let terminal = Terminal::start(&folder, "a.toml --preview terminal");
    save("camera.rr = 25");
    terminal.wait_for_screen("the mistake", |screen| {
        ["a.toml:2", "r 30.00", "▀"].iter().all(|text| screen.contents().contains(text))
    });
    save("camera.r = 25");
    terminal.wait_for_screen("the new scene", |screen| {
        screen.contents().contains("r 25.00") && !screen.contents().contains("a.toml")
    });
}

#[test]
fn a_domes_whole_circle_is_shown_as_it_will_be_rendered_and_the_camera_turns() {
    let folder = ScratchFolder::new();
    let mut terminal = Terminal::start(&folder, "dome --preview terminal --set film.exposure=1");
    terminal.press(" \x1b[HYYpO\x1b[1;2C").wait_for_text("yaw 18.0  pitch -6.0  roll 2.0");
    terminal.press("s").wait_for_text("saved dome-view.toml");
    let wanted = file_pixels(&folder, "dome-view.toml --size 64x64 --set film.dither=false");
    let framed = |screen: &Screen| {
        Vec::from_iter(
            pixels(screen, 32).chunks(3 * 80).flat_map(|row| row[3 * 8..3 * 72].to_vec()),
        )
    };
    terminal.press("??").wait_for_screen("the frame", |screen| framed(screen) == wanted);
    terminal.press("v").wait_for_screen("all of the terminal", |screen| framed(screen) != wanted);
}

#[test]
fn a_keyframe_is_added_without_disturbing_the_users_text() {
    let folder = ScratchFolder::new();
    let original = "\u{feff}# My shot\r\n[Camera]   # where it starts\r\nr = 50\r\n\r\n[disk]\r\n# the end\r\n";
    folder.write("mine.toml", original);
    let mut terminal =
        Terminal::start(&folder, "mine.toml --preview terminal --set sky.texture=none");
    terminal.press(" 0+YY").wait_for_text("r 46.30");
    terminal.press("k").wait_for_text("keyframe at 4.00 s");
    terminal.press("\x1b[D\x1b[Ak").wait_for_text("keyframe at 8.00 s");
    let text = String::from_utf8(folder.read("mine.toml")).unwrap();
    assert!(
        original.split_inclusive('\n').all(|line| text.contains(line))
            && !text.contains("sky")
            && text.matches('\n').count() == text.matches("\r\n").count(),
        "{text}"
    );
    let film = animation(&text[3..], "");
    let view = |seconds: f64| {
        let scene = film.scene_at(seconds).unwrap();
        let at = scene.optics.camera.placement();
        [at.r, at.theta.0, scene.look.azimuth.0, at.turn.yaw.0]
    };
    assert_eq!(
        [0.0, 4.0, 8.0].map(view),
        [[50.0, 82.0, 0.0, 0.0], [46.296, 82.0, 0.0, 3.0], [46.296, 80.0, -5.0, 3.0]]
    );
    assert!(film.warnings().is_empty());

    // A built-in scene has no file, so one is made. The next keyframe goes into it too.
    let mut terminal = Terminal::start(&folder, "terminal");
    terminal.press(" +k").wait_for_text("4.00 s to terminal-film.toml");
    terminal.press("+k").wait_for_text("8.00 s to terminal-film.toml");
}

#[test]
fn a_keyframe_and_a_saved_view_keep_a_windows_file_and_open_without_the_flags() {
    let folder = ScratchFolder::new();
    let original = b"# caf\xe9\r\nsky.texture = \"grid\"\r\ncamera.fov = 50\r\n";
    folder.write("mine.toml", original);
    let flags = "--set camera.projection=fisheye --set camera.r=30";
    let mut terminal = Terminal::start(&folder, &format!("mine.toml --preview terminal {flags}"));
    terminal.press(" 0s").wait_for_text("saved mine-view.toml");
    terminal.press("FFF+k").wait_for_text("without the field of view");
    // The second keyframe finds the scene read again, and the first in force in spite of the `--set`.
    terminal.press("+k").wait_for_text("keyframe at 8.00 s");
    terminal.wait_for_text("r 25.72  fov 180.0");
    assert!(folder.read("mine.toml").starts_with(original));
    assert!(folder.read("mine-view.toml").starts_with(&original[..30]));
    let fov = |name: &str| {
        let film = Animation::new(&Draft::open(folder.path(name)).unwrap()).unwrap();
        film.scene_at(8.0).unwrap().optics.camera.placement().projection.field()
    };
    assert_eq!([fov("mine.toml"), fov("mine-view.toml")], [50.0, 180.0]);
}

#[test]
fn a_keyframe_is_replaced_or_inserted_in_whatever_form_the_list_was_written() {
    for list in [
        "keyframe = [{ time = 1, camera.r = 30 }, { time = 5, camera.r = 20 }] # mine",
        "[[KeyFrame]]\nTime = 1\nCamera.R = 30 # mine\n[[KeyFrame]]\ntime = 5\ncamera = { r = 20 }",
        "[[keyframe]]\ntime = 1\n[keyframe.camera]\nr = 30 # mine\n[[keyframe]]\ntime = 5\ncamera.r = 20",
    ] {
        for seconds in [1.0, 3.0] {
            let (film, text, time) = animation(list, "")
                .with_keyframe(&view_at(&draft("camera.r=44 camera.roll=7"), seconds), None)
                .unwrap();
            let at = |seconds: f64| *film.scene_at(seconds).unwrap().optics.camera.placement();
            assert!(time == seconds && text.contains("# mine"), "{text}");
            assert_eq!(
                [at(seconds).r, at(seconds).turn.roll.0, at(5.0).r, at(0.0).turn.roll.0],
                [44.0, 7.0, 20.0, 0.0],
                "{text}"
            );
        }
    }
}

#[test]
fn a_film_plays_and_scrubs() {
    let mut terminal = Terminal::start(&ScratchFolder::new(), "plunge --preview terminal");
    terminal.wait_for_screen("the fall", |screen| {
        screen.contents().contains("? keys") && !screen.contents().contains("r 20.00")
    });
    terminal.press(" \x1b[H").wait_for_text("r 20.00");
    terminal.press("....").wait_for_text("at 1.0 s");
}

#[test]
fn the_terminal_is_restored_on_every_exit_and_while_suspended() {
    // The exits are q, Esc, Ctrl-C, and SIGTERM after a Ctrl-Z and a SIGCONT.
    for keys in ["q", "\x1b", "\x03", ""] {
        let mut terminal = Terminal::start(&ScratchFolder::new(), "terminal");
        if keys.is_empty() {
            terminal.press("\x1a").assert_restored();
            wait_until("the preview", || {
                terminal.signal(Signal::SIGCONT);
                terminal.emulator.lock().unwrap().0.screen().alternate_screen()
            });
            terminal.signal(Signal::SIGTERM);
        }
        assert_eq!(terminal.press(keys).child.wait().unwrap().success(), !keys.is_empty());
        terminal.assert_restored();
    }
}

#[test]
fn without_a_terminal_it_prints_one_frame_in_each_mode() {
    let folder = ScratchFolder::new();
    let print = |arguments: &str, variable: &str| {
        run_command(
            folder
                .command(PROGRAM, &format!("terminal {arguments}"))
                .env(variable, "truecolor")
                .env("TERM", "xterm-kitty"),
        )
        .stdout
    };
    let plain = print("", "NO_COLOR");
    let indexed = print("", "OTHER");
    let full = print("--size 40x10", "COLORTERM");
    assert!(
        plain.lines().map(str::len).eq([80; 32]) && plain.contains('@') && !plain.contains('\x1b')
    );
    assert!(
        indexed.contains("8;5;")
            && !indexed.contains("8;2;")
            && full.contains("8;2;")
            && full.lines().count() == 10
    );
    assert!(!print("--preview-mode spaces", "OTHER").contains('▀'));
    // A run of one color needs only one escape.
    assert_eq!(
        print("--size 40x1 --set sky.texture=none --set disk.visible=false", "OTHER"),
        format!("\x1b[48;5;16m{}\x1b[0m\n", " ".repeat(40))
    );

    // A closed pipe is not an error.
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = run_command(folder.command(PROGRAM, "terminal").stdout(writer));
    assert_eq!((closed.status, &*closed.stderr), (Some(0), ""));
}

#[test]
fn a_kitty_image_decodes_to_the_rendered_picture() {
    let folder = ScratchFolder::new();
    let printed = folder.run_ok("terminal --preview-mode kitty --size 30x10").stdout;
    let chunks: Vec<_> = printed
        .split("\x1b_G")
        .filter_map(|command| command.split_once("\x1b\\")?.0.split_once(';'))
        .collect();
    assert!(
        chunks[0].0.contains("s=240,v=160,c=30,r=10")
            && chunks.iter().all(|(_, data)| data.len() <= 4096)
            && chunks.last().unwrap().0.ends_with("m=0")
    );
    let packed = base64::Engine::decode(
        &base64::prelude::BASE64_STANDARD,
        chunks.iter().map(|(_, data)| *data).collect::<String>(),
    )
    .unwrap();
    let mut sent = Vec::new();
    flate2::read::ZlibDecoder::new(&packed[..]).read_to_end(&mut sent).unwrap();
    assert!(sent == file_pixels(&folder, "terminal --size 240x160"));
}

#[test]
#[ignore = "needs libsixel"]
fn a_sixel_image_decodes_to_nearly_the_rendered_picture() {
    let folder = ScratchFolder::new();
    folder.write("a.six", folder.run_ok("terminal --preview-mode sixel --size 30x12").stdout);
    folder.run_tool("sixel2png", "-i a.six -o a.png");
    let sent = image::open(folder.path("a.png")).unwrap().to_rgb8();
    let wanted = file_pixels(&folder, "terminal --size 240x192");
    assert_eq!(sent.len(), wanted.len());
    assert_within(
        "sixels",
        rms(sent.iter().zip(wanted).map(|(&a, b)| (f64::from(a) - f64::from(b)) / 255.0)),
        0.025,
    );
}

#[test]
#[ignore = "needs tmux"]
fn inside_tmux_the_preview_draws_half_blocks() {
    let folder = ScratchFolder::new();
    let tmux = |arguments: &str| {
        folder.run_tool("tmux", &format!("-u -S socket -f /dev/null {arguments}")).stdout
    };
    tmux(&format!("new-session -d -x 80 -y 32 env TERM=xterm-kitty {PROGRAM} terminal"));
    wait_until("the picture", || tmux("capture-pane -p").contains('▀'));
    tmux("send-keys Up");
    wait_until("the key", || tmux("capture-pane -p").contains("theta 78.0"));
    tmux("send-keys q");
}

/// The preview's view of a still scene, as if playback had reached `seconds`.
fn view_at(draft: &Draft, seconds: f64) -> View {
    let film = Animation::new(draft).unwrap();
    let mut view = View::new(film.into(), 0.0).unwrap();
    (view.draft, view.seconds) = (draft.clone(), seconds);
    view
}
