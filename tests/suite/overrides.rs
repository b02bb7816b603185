//! No key that a user gives loses in silence: an override such as `--set` wins over the scene's text, and any other
//! key that is not used gets a warning.

use kerr_render::scene::{Animation, BuiltIn, Draft};
use kerr_render::trace::Fate;

use crate::support::*;

fn overridden_built_in(name: &str, settings: &str) -> Animation {
    overridden(BuiltIn::named(name).unwrap().text, settings)
}

fn field_of_view(film: &Animation, seconds: f64) -> f64 {
    film.scene_at(seconds).unwrap().optics.camera.placement().projection.field()
}

fn warnings(film: &Animation) -> Vec<String> {
    film.warnings().iter().map(|warning| warning.message().into()).collect()
}

/// At 15 s `descent` has a keyframe with a field of view of 68°, which on a dome is only the sky overhead.
#[test]
fn a_film_that_zooms_fills_a_dome_and_shows_its_hole() {
    for fov in ["camera.fov=180", ""] {
        let film = overridden_built_in(
            "descent",
            &format!("camera.projection=dome {fov} render.width=32"),
        );
        let fates = fates_of(&film.scene_at(15.0).unwrap());
        assert!(fates.values().contains(&Fate::Horizon) && warnings(&film).is_empty());
        assert_eq!([0.0, 15.0, 25.0].map(|seconds| field_of_view(&film, seconds)), [180.0; 3]);
    }
}

#[test]
fn any_scene_is_rendered_in_360_degrees_by_its_projection_alone() {
    for name in ["gargantua", "descent"] {
        let film = overridden_built_in(name, "camera.projection=equirectangular");
        // A video gets its 360° metadata only if nothing drives the field of view.
        assert!(field_of_view(&film, 9.0) == 360.0 && !film.drives("camera.fov"));
    }
    // This one is equirectangular already, and has its own field of view.
    assert_eq!(field_of_view(&overridden_built_in("plunge", "camera.fov=360"), 13.0), 360.0);
}

const FILM: &str = "camera.r = 60\nobject = [{ name = 'moon', r = 30 }]\n\
                    keyframe = [{ time = 2, camera = { r = 20, fov = 30 }, object.Moon.r = 10 }]";

#[test]
fn an_override_holds_for_the_whole_film_and_says_so() {
    let film = overridden(FILM, "Camera.R=40 object.1.r=15 disk.outer=9");
    let scene = film.scene_at(2.0).unwrap();
    assert_eq!([scene.optics.camera.placement().r, scene.look.matter.objects[0].r], [40.0, 15.0]);
    assert_eq!((film.frames(), field_of_view(&film, 2.0)), (48, 30.0));
    let warned = film.warnings();
    assert_eq!(
        Vec::from_iter(warned.iter().flat_map(|warning| warning.key())),
        ["camera.r", "object.1.r"]
    );
    assert!(warned[0].help().unwrap().contains("`keyframe.0.camera.r`"));

    // The scene that a picture records is the one that was rendered, but a saved file keeps its keyframes.
    assert_eq!(animation(&film.draft().provenance(), "").scene_at(2.0).unwrap(), scene);
    assert!(film.draft().to_text().contains("{ r = 20, fov = 30 }"));
}

#[test]
fn overrides_can_give_a_key_its_start_and_its_keyframes_in_either_order() {
    for settings in [
        "keyframe.0.camera.r=40",
        "camera.r=40 keyframe.1.camera.r=20",
        "keyframe=[{time=2,camera.r=20}] camera.r=40",
        "camera.r=40 keyframe=[{time=2,camera.r=20}]",
    ] {
        let film = overridden(FILM, &format!("{settings} disk.outer=9"));
        assert_eq!(film.scene_at(1.0).unwrap().optics.camera.placement().r, 30.0, "{settings}");
        assert!(warnings(&film).is_empty(), "{settings}");
    }
}

#[test]
fn an_override_stays_with_its_object_when_an_earlier_one_is_removed() {
    let text = "object = [{}, { name = 'moon' }]\nkeyframe = [{ time = 2, object.moon.r = 10 }]";
    let mut draft = with_settings(Draft::parse(text).unwrap(), "object.2.r=15");
    draft.unset("object.1").unwrap();
    let scene = Animation::new(&draft).unwrap().scene_at(2.0).unwrap();
    assert_eq!(scene.look.matter.objects[0].r, 15.0);
}

#[test]
fn a_key_that_loses_to_another_gets_a_warning() {
    let folder = ScratchFolder::new();
    folder.write("a.chan", "1 0 0 60 0 0 0 30\n2 1 0 60 0 0 0 30\n");
    let two_keyframes =
        |key: &str| format!("keyframe = [{{ time = 0, {key} }}, {{ time = 1, {key} }}]");
    for (text, flags, words) in [
        ("move.file = 'a.chan'".into(), "--set camera.fov=20", "`camera.fov` has no effect"),
        ("move.file = 'a.chan'\ncamera.r = 9".into(), "", "`camera.r` has no effect"),
        (two_keyframes("disk.seed = 2") + "\ndisk.seed = 1", "", "`disk.seed` has no effect"),
        (
            two_keyframes("film.exposure = 2") + "\nfilm.exposure = 'auto'",
            "",
            "`film.exposure` has no effect",
        ),
        (
            two_keyframes("camera.motion.velocity = [0, 0, 0.1]") + "\ncamera.motion = 'orbit'",
            "",
            "`camera.motion` has no",
        ),
        (
            two_keyframes("camera.time = 5") + "\nanimation.rate = 3\n[disk]",
            "",
            "`animation.rate` has no effect",
        ),
        ("disk.visible = false".into(), "--set disk.outer=9", "`disk.visible` is false"),
        (
            "camera.projection = 'dome'\nkeyframe = [{ time = 1, camera.fov = 60 }]".into(),
            "",
            "only the 60°",
        ),
        (String::new(), "--set render.width=99 --size 16x9", "`--size` replaces"),
    ] {
        folder.write("a.toml", &text);
        let stderr = folder.run_ok(&format!("check a.toml {flags}")).stderr;
        assert!(
            stderr.contains(words) && stderr.matches("warning").count() == 1,
            "{text}\n{stderr}"
        );
    }
    folder.write("a.toml", "[[object]]\n[[keyframe]]\ntime = 1\n[[keyframe.object]]\nr = 9");
    folder.assert_refuses("check a.toml", &["a.toml:4", "object.1.r"]);
}

#[test]
fn a_film_drives_a_key_in_any_spelling() {
    let film = overridden(FILM, "");
    assert_eq!(
        ["Camera.FOV", "object.MOON.r", "camera.phi"].map(|key| film.drives(key)),
        [true, true, false]
    );
}
