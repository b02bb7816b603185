"""The package at run time: threads, processes, Ctrl-C and progress; and its docs and examples."""

import inspect
import multiprocessing
import os
import re
import runpy
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kerr_render as kr

EXAMPLES = sorted(Path(__file__).parents[1].glob("examples/*.py"))
# With these settings a render would take hours, so it ends only if it is interrupted.
VERY_SLOW = {"render.samples": 4096, "render.width": 2000}


def trace_and_render(job):
    hole, scene = job
    return hole.trace(60, np.linspace(-9, 9, 5000), 1), scene.render((48, 32))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_give_what_their_parent_does_after_it_has_used_its_threads(method):
    scene = kr.Scene({"disk": {}, "sky.texture": np.eye(4, 8)})
    jobs = [(kr.BlackHole(spin), scene.copy({"black_hole.spin": spin})) for spin in (0.1, 0.9)]
    expected = list(map(trace_and_render, jobs))
    with multiprocessing.get_context(method).Pool(2) as pool:
        found = pool.map_async(trace_and_render, jobs).get(timeout=300)
    for (rays, picture), (expected_rays, expected_picture) in zip(found, expected):
        assert_array_equal(rays.delay, expected_rays.delay)
        assert_array_equal(picture.light, expected_picture.light)
        assert picture._repr_png_() == expected_picture._repr_png_()


def test_threads_share_a_scene_and_their_number_changes_nothing():
    scene = kr.Scene("retrograde")
    kr.set_threads(1)
    expected = scene.render((64, 36)).light
    kr.set_threads(None)
    with ThreadPoolExecutor(4) as pool:
        for picture in pool.map(scene.render, [(64, 36)] * 8):
            assert_array_equal(picture.light, expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda report: kr.Scene("gargantua").copy(VERY_SLOW).render(progress=report),
        lambda report: kr.Scene("m87").copy(VERY_SLOW).render(progress=report),
        lambda report: (
            kr.Scene("orbit").copy(VERY_SLOW).save("loop.mp4", (2000, 1000), progress=report)
        ),
        lambda report: kr.Scene("m87").spectrum(np.full(10**6, 230e9), progress=report),
        lambda report: kr.BlackHole(0).trace(
            60, np.full(10**6, 27**0.5), 0, 1, tolerance=1e-14, progress=report
        ),
    ],
)
def test_another_thread_runs_during_a_long_call_and_its_ctrl_c_stops_that(call):
    # A shell starts a background job with SIGINT ignored, and the call would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    begun, fractions = threading.Event(), []

    def interrupt():
        begun.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        call(lambda done: (fractions.append(done), begun.set()))
    assert max(fractions) < 1 and os.listdir() == []
    assert kr.Scene().render((8, 8)).light.max() > 0


def test_progress_rises_to_the_whole_and_a_bar_is_drawn_only_if_it_is_watched(capsys):
    fractions, scene = [], kr.Scene("orbit")
    list(scene.frames((32, 18), frames=[1, 2, 3, 4], progress=fractions.append))
    assert fractions == sorted(fractions) and {0.25, 0.5, 0.75, 1} <= set(fractions)
    list(scene.frames((32, 18), frames=[1, 2]))
    assert capsys.readouterr().err == ""
    list(scene.frames((32, 18), frames=[1, 2], progress=True))
    assert re.search(r"\[[# ]+\] +\d+%", capsys.readouterr().err)


def test_the_command_reports_its_version_and_its_errors(program):
    assert program("--version").split() == ["kerr-render", kr.__version__]
    result = subprocess.run(
        [sys.executable, "-m", "kerr_render", "gargantuan"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2 and "did you mean" in result.stderr


def test_every_public_member_has_a_docstring():
    for name in kr.__all__:
        owner = getattr(kr, name)
        assert owner.__doc__, name
        for member, value in vars(owner).items():
            if not member.startswith("_") and (
                inspect.isroutine(value) or isinstance(value, property)
            ):
                assert value.__doc__, member


def test_the_manuals_code_runs(project):
    pages = "".join(
        (project / page).read_text() for page in ("README.md", "python/README.md", "docs/python.md")
    )
    blocks = re.findall(r"```python\n(.*?)```", pages, re.DOTALL)
    assert len(blocks) > 5
    Path("manual.py").write_text("".join(blocks))
    assert runpy.run_path("manual.py")["picture"].light.max() > 0


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_ends_in_a_plot(example, monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.savefig("plot.png"))
    with plt.rc_context():
        runpy.run_path(example)
    plt.close("all")
    assert plt.imread("plot.png")[..., :3].std() > 0.02
