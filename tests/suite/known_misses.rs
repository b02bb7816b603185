//! Limits that the program should meet and does not, as "Known misses" in `docs/checks.md` lists them.
//!
//! Each test is expected to fail at its limit, and so is also the control of a test that passes. When a miss is mended,
//! remove its `should_panic` and its row on that page.

use crate::compare::assert_same_light_at_widths;

#[test]
#[should_panic = "is off by"]
fn thick_clouds_from_the_side_have_the_same_light_at_any_size() {
    assert_same_light_at_widths("disk.thickness=0.1", &[160, 640]);
}

#[test]
#[should_panic = "is off by"]
fn a_jet_with_strong_knots_has_the_same_light_at_any_size() {
    let view = "camera.r=80 camera.theta=70 camera.roll=90 camera.fov=70";
    assert_same_light_at_widths(&format!("{view} jet.knots=2"), &[64, 320]);
}

#[test]
#[should_panic = "is off by"]
fn a_small_lensed_star_has_the_same_light_at_any_size() {
    let star = "object=[{kind='star',r=30,phi=179,radius=0.01,brightness=1e4}]";
    assert_same_light_at_widths(&format!("{star} camera.theta=90"), &[64, 320]);
}
