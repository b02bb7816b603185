"""A scene that is saved as TOML differs from the file that was opened only in the changed keys."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kerr_render as kr

TEXT = "# café\r\n[Camera]\r\nr = 30  # near\r\n\r\n[sky]\r\ntexture = './sky.png'"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_saved_scene_keeps_every_other_byte_even_after_pickling(encoding: str) -> None:
    Path("a.toml").write_bytes(TEXT.encode(encoding))
    scene = kr.Scene("a.toml")
    scene["camera.r"] = 12.5
    pickle.loads(pickle.dumps(scene)).save("a.toml")
    assert Path("a.toml").read_bytes() == TEXT.replace("30", "12.5").encode(encoding)


def test_a_path_is_rewritten_only_if_the_new_folder_needs_that() -> None:
    text = f"sky.texture = 'sky.png'\nfilm.lut = '{Path('look.cube').resolve()}'\n"
    Path("a.toml").write_text(text)
    Path("other").mkdir()
    kr.Scene("a.toml").save("other/a.toml")
    saved = Path("other/a.toml").read_text().replace("\\\\", "/")
    assert saved == text.replace("'sky.png'", '"../sky.png"')


def test_a_key_that_is_set_beats_its_keyframes_which_a_saved_file_keeps() -> None:
    text = "camera.fov = 40\nkeyframe = [{ time = 1, camera.fov = 20 }]\n"
    film = pickle.loads(pickle.dumps(kr.Scene.from_toml(text).copy({"camera.fov": 90})))
    with pytest.warns(kr.SceneWarning, match="`camera.fov` is set for the whole film"):
        held = film.render((16, 9), frame=24).light
    assert np.array_equal(held, kr.Scene({"camera.fov": 90}).render((16, 9), frame=24).light)
    with pytest.warns(kr.SceneWarning, match="keeps `keyframe.1.camera.fov`"):
        film.save("a.toml")
    assert Path("a.toml").read_text() == text.replace("40", "90")


@pytest.mark.parametrize("name", ["a.toml", "a.chan"])
@pytest.mark.parametrize("option", [{"frames": [1]}, {"layers": True}, {"region": (0, 0, 1, 1)}])
def test_an_option_for_pictures_is_refused_for_other_files(
    name: str, option: dict[str, Any]
) -> None:
    with pytest.raises(kr.SceneError, match=f"takes no `{next(iter(option))}`"):
        kr.Scene("orbit").save(name, **option)
    assert not Path(name).exists()
