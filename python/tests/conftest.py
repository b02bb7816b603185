import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERR_RENDER_DEVICE", "cpu")


@pytest.fixture
def project():
    return PROJECT


@pytest.fixture
def program():
    """Runs the `kerr-render` that was installed with the package."""

    def run(arguments):
        command = [Path(sys.executable).with_name("kerr-render"), *arguments.split()]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return run
