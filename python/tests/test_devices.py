"""The search for a GPU."""

import os
import subprocess
import sys

SEARCH = """
import kerr_render as kr
try:
    kr.Scene().render((8, 8), device="gpu")
except Exception as error:
    print(error)
"""


def test_the_search_for_a_gpu_prints_nothing_on_a_machine_with_no_desktop() -> None:
    desktop = {"XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY"}
    environment = {name: value for name, value in os.environ.items() if name not in desktop}
    result = subprocess.run(
        [sys.executable, "-c", SEARCH],
        env=environment | {"WGPU_ADAPTER_NAME": "no such adapter"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "no GPU was found" in result.stdout and result.stderr == ""
