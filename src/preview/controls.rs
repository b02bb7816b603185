//! What each key and each move of the mouse asks for.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};

use crate::scene::Change;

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

/// A step in time, in seconds.
const SCRUB_SECONDS: f64 = 0.25;
/// A drag across this many columns is one step around the hole, as one down a row is a step toward a pole.
const COLUMNS_PER_STEP: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Change(Change),
    /// A step in time, in seconds of the preview.
    Scrub(f64),
    Rewind,
    ToggleCircling,
    TogglePause,
    Reset,
    ToggleLetterbox,
    AddKeyframe,
    Save,
    Render,
    ToggleHelp,
    Suspend,
    Quit,
}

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

/// The changes that the mouse asks for. `held` is where its button was last seen down.
pub fn mouse_changes(mouse: MouseEvent, held: &mut Option<[f64; 2]>) -> Vec<Change> {
    let [col, row] = [mouse.column, mouse.row].map(f64::from);
    let zoom = if mouse.modifiers.is_empty() { Change::Distance } else { Change::Field };
    let pressed = matches!(mouse.kind, MouseEventKind::Down(_) | MouseEventKind::Drag(_));
    match (mouse.kind, std::mem::replace(held, pressed.then_some([col, row]))) {
        (MouseEventKind::ScrollUp, _) => vec![zoom(-1.0)],
        (MouseEventKind::ScrollDown, _) => vec![zoom(1.0)],
        // The hand drags the scene, so the camera goes the other way.
        (MouseEventKind::Drag(_), Some([from_col, from_row])) => {
            vec![Change::Azimuth((from_col - col) / COLUMNS_PER_STEP), Change::Tilt(from_row - row)]
        }
        _ => Vec::new(),
    }
}
