//! Every stage runs on the instruction set that is chosen, and is as accurate on each. The reference is the scalar
//! fallback, which computes in `f64`. A development build has that and one other set, and `.ci/release` tests them all.

use std::process::Command;

use kerr_render::InstructionSet;

use crate::support::*;

const VARIABLE: &str = "KERR_RENDER_INSTRUCTIONS";

/// The modules that hold pictures to a limit. `rays` goes through the sets by itself.
const ACCURACY: &str = "blur exposure fidelity geometry grade jets lens light panoramas pitfalls radio small stars \
                        textures turning volumes";

#[test]
fn each_set_can_be_chosen_and_draws_the_same_picture() {
    let folder = ScratchFolder::new();
    let run = |name: &str| {
        run_command(folder.command(PROGRAM, "gargantua --size 96x54 -o a.exr").env(VARIABLE, name))
    };
    let green = |name: &str| {
        assert_eq!(run(&name.to_lowercase()).status, Some(0));
        folder.read_exr("a.exr").remove("G").unwrap()
    };
    let scalar = green("scalar");
    for name in InstructionSet::available().into_iter().map(InstructionSet::name) {
        assert_within(&format!("a picture on {name}"), rms_difference(&green(name), &scalar), 1e-3);
    }
    let refusal = run("MMX");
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
        let [best, scalar] = ["", "scalar"].map(|name| {
            let job = format!("{scene} --size 192x108 --set film.exposure=0 -o a.exr");
            assert_eq!(
                run_command(folder.command(PROGRAM, &job).env(VARIABLE, name)).status,
                Some(0)
            );
            folder.read_exr("a.exr").remove("G").unwrap()
        });
        assert_within(scene, rms_difference(&best, &scalar), 1e-3);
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
