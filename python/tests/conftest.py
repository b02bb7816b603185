"""Fixtures that all the tests share. They test the installed package, and not the source tree."""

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
    """The root of the checkout, for reference data and the manual."""
    return PROJECT


@pytest.fixture
def program():
    """A function that runs the `kerr-render` installed with the package, and returns its output."""

    def run(arguments):
        command = [Path(sys.executable).with_name("kerr-render"), *arguments.split()]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return run
