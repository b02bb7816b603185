//! The preview's key and mouse bindings: maps terminal input to an [`Action`], or to a [`Change`] of the scene.
//!
//! Of the changes, `Azimuth` and `Tilt` move the camera around the hole (in φ, and in θ toward the south pole), `Field`
//! widens its field of view, and `Shifts` switches the Doppler and gravitational frequency shifts on or off. `Lensing`
//! switches between bent and straight rays.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};

use crate::scene::Change;

/// The list of keys that `?` shows.
pub const HELP: &str = "\
arrows, drag   orbit the hole
+ -  wheel     closer, farther
y Y  p P  o O  turn left, right; down, up; roll (or Shift-arrows)
f F            narrower, wider field (or Ctrl-wheel)
a A            less, more spin
e E            darker, brighter
d  g  l        disk, shifts, lensing on and off
c              circle the hole, or stop
space          pause
, .  Home      step back and on in time, or to the start
0              back to the scene as it is written
v              the scene's own frame, or all of the terminal
k              add this view to the scene as a keyframe
s              save this view as a new scene file
r              render this view to a new PNG, at full size
?              hide these keys
q  Esc         quit";

/// The seconds of playback that one press of `,` or `.` skips.
const SCRUB_SECONDS: f64 = 0.25;
/// The columns of a horizontal drag that make one step of azimuth. In a vertical drag, each row is one step of tilt.
const COLUMNS_PER_STEP: f64 = 3.0;

/// What a key asks the preview to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Changes the scene. The number in a `Change` is a signed count of steps, whose size `scene::View` defines.
    Change(Change),
    /// Skips this many seconds of playback, backward if negative.
    Scrub(f64),
    /// Goes to the start of the animation, or to the time that a still scene's file gives.
    Rewind,
    /// Starts or stops the camera's automatic orbit around the spin axis.
    ToggleCircling,
    TogglePause,
    /// Discards the user's changes, and shows the scene as its file has it.
    Reset,
    /// Switches between the scene's aspect ratio and the terminal's.
    ToggleLetterbox,
    /// Adds the view to the scene's file as a keyframe.
    AddKeyframe,
    /// Saves the view as a new scene file.
    Save,
    /// Renders the view to a new PNG, at the scene's full size.
    Render,
    ToggleHelp,
    /// Stops the process, as Ctrl-Z does in a shell. In raw mode the terminal sends no signal for that key.
    Suspend,
    Quit,
}

/// The action that is bound to a key press, if any.
pub fn key_action(key: KeyEvent) -> Option<Action> {
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
    let (shift, change) = (key.modifiers.contains(KeyModifiers::SHIFT), Action::Change);
    Some(match key.code {
        _ if key.is_release() => return None,
        KeyCode::Char('c') if control => Action::Quit,
        KeyCode::Char('z') if control => Action::Suspend,
        KeyCode::Left if shift => change(Change::Yaw(-1.0)),
        KeyCode::Right if shift => change(Change::Yaw(1.0)),
        KeyCode::Down if shift => change(Change::Pitch(-1.0)),
        KeyCode::Up if shift => change(Change::Pitch(1.0)),
        KeyCode::Left => change(Change::Azimuth(-1.0)),
        KeyCode::Right => change(Change::Azimuth(1.0)),
        KeyCode::Up => change(Change::Tilt(-1.0)),
        KeyCode::Down => change(Change::Tilt(1.0)),
        _ if control => return None,
        KeyCode::Char('+' | '=') => change(Change::Distance(-1.0)),
        KeyCode::Char('-' | '_') => change(Change::Distance(1.0)),
        KeyCode::Char('y') => change(Change::Yaw(-1.0)),
        KeyCode::Char('Y') => change(Change::Yaw(1.0)),
        KeyCode::Char('p') => change(Change::Pitch(-1.0)),
        KeyCode::Char('P') => change(Change::Pitch(1.0)),
        KeyCode::Char('o') => change(Change::Roll(-1.0)),
        KeyCode::Char('O') => change(Change::Roll(1.0)),
        KeyCode::Char('f') => change(Change::Field(-1.0)),
        KeyCode::Char('F') => change(Change::Field(1.0)),
        KeyCode::Char('a') => change(Change::Spin(-1.0)),
        KeyCode::Char('A') => change(Change::Spin(1.0)),
        KeyCode::Char('e') => change(Change::Exposure(-1.0)),
        KeyCode::Char('E') => change(Change::Exposure(1.0)),
        KeyCode::Char('d') => change(Change::Disk),
        KeyCode::Char('g') => change(Change::Shifts),
        KeyCode::Char('l') => change(Change::Lensing),
        KeyCode::Char(',') => Action::Scrub(-SCRUB_SECONDS),
        KeyCode::Char('.') => Action::Scrub(SCRUB_SECONDS),
        KeyCode::Home => Action::Rewind,
        KeyCode::Char('c') => Action::ToggleCircling,
        KeyCode::Char(' ') => Action::TogglePause,
        KeyCode::Char('0') => Action::Reset,
        KeyCode::Char('v') => Action::ToggleLetterbox,
        KeyCode::Char('k') => Action::AddKeyframe,
        KeyCode::Char('s') => Action::Save,
        KeyCode::Char('r') => Action::Render,
        KeyCode::Char('?') => Action::ToggleHelp,
        KeyCode::Char('q' | 'Q') | KeyCode::Esc => Action::Quit,
        _ => return None,
    })
}

/// The changes of the scene that a mouse event asks for. `drag_position` is kept between calls: the column and row
/// at which a button was last seen down, or `None` if none is down.
pub fn mouse_changes(mouse: MouseEvent, drag_position: &mut Option<[f64; 2]>) -> Vec<Change> {
    let [col, row] = [mouse.column, mouse.row].map(f64::from);
    let zoom = if mouse.modifiers.is_empty() { Change::Distance } else { Change::Field };
    let pressed = matches!(mouse.kind, MouseEventKind::Down(_) | MouseEventKind::Drag(_));
    match (mouse.kind, std::mem::replace(drag_position, pressed.then_some([col, row]))) {
        (MouseEventKind::ScrollUp, _) => vec![zoom(-1.0)],
        (MouseEventKind::ScrollDown, _) => vec![zoom(1.0)],
        // The user drags the scene, so the camera moves the opposite way.
        (MouseEventKind::Drag(_), Some([from_col, from_row])) => {
            vec![Change::Azimuth((from_col - col) / COLUMNS_PER_STEP), Change::Tilt(from_row - row)]
        }
        _ => Vec::new(),
    }
}
