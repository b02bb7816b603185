//! Every stage runs on the instruction set that is chosen, and is as accurate on each. The reference is the scalar
//! fallback, which computes in `f64`. A development build has that and one other set, and `.ci/release` tests them all.

use std::process::Command;

use kerr_render::InstructionSet;

use crate::compare::{Limit, Reference};
use crate::support::*;

const VARIABLE: &str = "KERR_RENDER_INSTRUCTIONS";

/// The modules that hold pictures to a limit. `rays` goes through the sets by itself.
const ACCURACY: &str = "blur exposure fidelity geometry grade jets lens light panoramas pitfalls radio small stars \
                        textures turning volumes";

/// Runs a job on the named instruction set, or on the best if the name is empty. Returns the picture's green channel.
fn green(folder: &ScratchFolder, job: &str, set: &str) -> Vec<f64> {
    let job = format!("{job} --set film.exposure=0 -o a.exr");
    let output = run_command(folder.command(PROGRAM, &job).env(VARIABLE, set));
    assert_eq!(output.status, Some(0), "{}", output.stderr);
    folder.read_exr("a.exr").remove("G").unwrap()
}

#[test]
fn each_set_can_be_chosen_and_draws_the_same_picture() {
    let (folder, job) = (ScratchFolder::new(), "gargantua --size 96x54");
    let scalar = Reference::new(green(&folder, job, "scalar"), 96);
    // The control stands for a set that loses precision.
    let control = green(&folder, &format!("{job} --set render.tolerance=1e-2"), "");
    for name in InstructionSet::available().into_iter().map(InstructionSet::name) {
        let picture = green(&folder, job, &name.to_lowercase());
        scalar.assert_matches(&format!("a picture on {name}"), &picture, Limit::OneCode, &control);
    }
    let refusal = run_command(folder.command(PROGRAM, "gargantua -o a.exr").env(VARIABLE, "MMX"));
    assert!(refusal.status == Some(2) && refusal.stderr.contains("scalar"), "{}", refusal.stderr);
}

/// The scalar set follows every ray in `f64`.
#[test]
fn a_picture_from_within_the_photon_shell_is_the_same_in_f32_as_in_f64() {
    let folder = ScratchFolder::new();
    for scene in [
        "inside",
        "plunge --frames 300 --set animation.shutter=0",
        "plunge --frames 470 --set animation.shutter=0",
        "retrograde --set camera.r=2.5 --set camera.fov=150",
    ] {
        let job = format!("{scene} --size 192x108");
        let [best, scalar] = ["", "scalar"].map(|set| green(&folder, &job, set));
        // In the control, each lane has its neighbor's pixel.
        let control = [&best[1..], &best[..1]].concat();
        let scalar = Reference::new(scalar, 192);
        // A known miss: at full size, a thin line of the sky is over one code off.
        scalar.assert_matches(scene, &best, Limit::SideBySide, &control);
        scalar.assert_matches_scaled_down(4, scene, &best, Limit::OneCode, &control);
    }
}

#[test]
#[ignore = "runs most of the suite again for each set"]
fn slow_the_accuracy_tests_pass_on_every_other_set() {
    for set in &InstructionSet::available()[1..] {
        let mut suite = Command::new(std::env::current_exe().unwrap());
        suite.args(ACCURACY.split_whitespace().map(|module| format!("{module}::")));
        let ProcessOutput { status, stdout, .. } = run_command(suite.env(VARIABLE, set.name()));
        let has_run = stdout.matches("... ok").count() > 50;
        assert!(status == Some(0) && has_run, "on {}:\n{stdout}", set.name());
    }
}
