//! The real program in a pseudo-terminal, read by a terminal emulator.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use nix::sys::signal::{Signal, kill};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use vt100::Screen;

use crate::support::*;

fn side(cells: u16) -> std::num::NonZero<u16> {
    cells.max(2).try_into().unwrap()
}

struct Terminal {
    pty: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    emulator: Arc<Mutex<(vt100::Parser, usize)>>,
    modes: String,
}

impl Terminal {
    fn start(folder: &ScratchFolder, arguments: &str) -> Self {
        let pair = native_pty_system()
            .openpty(PtySize { rows: 33, cols: 80, ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(PROGRAM);
        command.args(arguments.split_whitespace());
        command.cwd(folder.path("."));
        command.env_clear();
        command.env("COLORTERM", "truecolor");
        let emulator = Arc::new(Mutex::new((vt100::Parser::new(side(33), side(80), 0), 0)));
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
        terminal.shows("? keys");
        terminal
    }

    #[track_caller]
    fn until(&self, what: &str, test: impl Fn(&Screen) -> bool) {
        wait_until(what, || test(self.emulator.lock().unwrap().0.screen()));
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        self.until(text, |screen| screen.contents().contains(text));
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn resize(&self, rows: u16, cols: u16) {
        self.emulator.lock().unwrap().0.screen_mut().set_size(side(rows), side(cols));
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    fn signal(&self, signal: Signal) {
        kill(nix::unistd::Pid::from_raw(self.child.process_id().unwrap() as i32), signal).unwrap();
    }

    #[track_caller]
    fn is_restored(&self) {
        self.until("the terminal", |screen| {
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

/// The picture in a screen's first rows, two pixels a cell.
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

fn file_pixels(folder: &ScratchFolder, arguments: &str) -> Vec<u8> {
    folder.run_ok(&format!("{arguments} -o wanted.png"));
    image::open(folder.path("wanted.png")).unwrap().to_rgb8().into_raw()
}

#[test]
fn at_rest_the_screen_is_the_picture_that_the_saved_view_renders_and_nothing_more_is_done() {
    let folder = ScratchFolder::new();
    folder.write("terminal-view.toml", "mine");
    let mut terminal = Terminal::start(&folder, "terminal --size 64x48");
    terminal.press(" \x1b[A\x1b[A+A").shows("r 37.04  fov 52.0  theta 76.0");
    terminal.press("s").shows("saved terminal-view-2.toml");
    terminal.press("r").shows("rendered terminal-view.png");
    assert_eq!(folder.read("terminal-view.toml"), b"mine");
    assert_eq!(
        image::open(folder.path("terminal-view.png")).unwrap().to_rgb8().into_raw(),
        file_pixels(&folder, "terminal-view-2.toml")
    );

    let wanted = file_pixels(&folder, "terminal-view-2.toml --size 80x64 --set film.dither=false");
    terminal.press("?").shows("orbit the hole");
    terminal.press("?").until("the picture", |screen| pixels(screen, 32) == wanted);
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
fn keys_and_the_mouse_stop_at_the_limit_and_say_why() {
    let mut terminal = Terminal::start(&ScratchFolder::new(), "terminal --set camera.r=2.3");
    terminal.press("++++").shows("horizon");
    terminal.shows("r 2.00");
    terminal
        .press("\x1b[<0;10;10M\x1b[<32;10;15M\x1b[<0;10;15m\x1b[<65;10;10M")
        .shows("r 2.16  fov 52.0  theta 70.0");
}

#[test]
fn it_follows_a_resize_down_to_one_cell() {
    let terminal = Terminal::start(&ScratchFolder::new(), "terminal");
    terminal.resize(1, 1);
    terminal.until("one cell", |screen| {
        screen.cell(0, 1).unwrap().bgcolor() == vt100::Color::Default
            && screen.cell(0, 0).unwrap().bgcolor() != vt100::Color::Default
    });
    terminal.resize(20, 100);
    terminal.until("the new size", |screen| {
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
    terminal.until("the mistake", |screen| {
        ["a.toml:2", "r 30.00", "▀"].iter().all(|text| screen.contents().contains(text))
    });
    save("camera.r = 25");
    terminal.until("the new scene", |screen| {
        screen.contents().contains("r 25.00") && !screen.contents().contains("a.toml")
    });
}

#[test]
fn a_domes_whole_circle_is_shown_as_it_will_be_rendered_and_the_camera_turns() {
    let folder = ScratchFolder::new();
    let mut terminal = Terminal::start(&folder, "dome --preview terminal --set film.exposure=1");
    terminal.press(" \x1b[HYYpO\x1b[1;2C").shows("yaw 18.0  pitch -6.0  roll 2.0");
    terminal.press("s").shows("saved dome-view.toml");
    let wanted = file_pixels(&folder, "dome-view.toml --size 64x64 --set film.dither=false");
    let framed = |screen: &Screen| {
        Vec::from_iter(
            pixels(screen, 32).chunks(3 * 80).flat_map(|row| row[3 * 8..3 * 72].to_vec()),
        )
    };
    terminal.press("??").until("the frame", |screen| framed(screen) == wanted);
    terminal.press("v").until("all of the terminal", |screen| framed(screen) != wanted);
}

#[test]
fn views_become_keyframes_in_the_users_own_text() {
    let folder = ScratchFolder::new();
    let own = "\u{feff}# My shot\r\n[Camera]   # where it starts\r\nr = 50\r\n\r\n[disk]\r\n# the end\r\n";
    folder.write("mine.toml", own);
    let mut terminal =
        Terminal::start(&folder, "mine.toml --preview terminal --set sky.texture=none");
    terminal.press(" 0+YY").shows("r 46.30");
    terminal.press("k").shows("keyframe at 4.00 s");
    terminal.press("\x1b[D\x1b[Ak").shows("keyframe at 8.00 s");
    let text = String::from_utf8(folder.read("mine.toml")).unwrap();
    assert!(
        own.split_inclusive('\n').all(|line| text.contains(line))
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

    // A built-in scene gets a file, which the next keyframe goes into as well.
    let mut terminal = Terminal::start(&folder, "terminal");
    terminal.press(" +k").shows("4.00 s to terminal-film.toml");
    terminal.press("+k").shows("8.00 s to terminal-film.toml");
}

#[test]
fn a_keyframe_at_a_time_that_has_one_changes_it_in_whatever_form_it_was_written() {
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
    terminal.until("the fall", |screen| {
        screen.contents().contains("? keys") && !screen.contents().contains("r 20.00")
    });
    terminal.press(" \x1b[H").shows("r 20.00");
    terminal.press("....").shows("at 1.0 s");
}

#[test]
fn the_terminal_is_restored_on_every_way_out_and_around_a_stop() {
    for keys in ["q", "\x1b", "\x03", ""] {
        let mut terminal = Terminal::start(&ScratchFolder::new(), "terminal");
        if keys.is_empty() {
            terminal.press("\x1a").is_restored();
            wait_until("the preview", || {
                terminal.signal(Signal::SIGCONT);
                terminal.emulator.lock().unwrap().0.screen().alternate_screen()
            });
            terminal.signal(Signal::SIGTERM);
        }
        assert_eq!(terminal.press(keys).child.wait().unwrap().success(), !keys.is_empty());
        terminal.is_restored();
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
    // A run of one color shares one code.
    assert_eq!(
        print("--size 40x1 --set sky.texture=none --set disk.visible=false", "OTHER"),
        format!("\x1b[48;5;16m{}\x1b[0m\n", " ".repeat(40))
    );

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = run_command(folder.command(PROGRAM, "terminal").stdout(writer));
    assert_eq!((closed.status, &*closed.stderr), (Some(0), ""));
}

#[test]
fn the_kitty_protocols_pixels_are_the_pictures() {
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
fn the_sixels_are_the_pictures() {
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
fn inside_tmux_it_draws_half_blocks() {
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

fn view_at(draft: &kerr_render::scene::Draft, seconds: f64) -> kerr_render::scene::View {
    let film = kerr_render::scene::Animation::new(draft).unwrap();
    let mut view = kerr_render::scene::View::new(film.into(), 0.0).unwrap();
    (view.draft, view.seconds) = (draft.clone(), seconds);
    view
}
