"""A program written against a released main keeps working, with the same results."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import laal_widgets as lw

FOLDER = Path(__file__).parent / "fixtures" / "released-api"
RELEASED = json.loads((FOLDER / "results.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    command, folder = [sys.executable, FOLDER / "program.py"], tmp_path_factory.mktemp("released")
    return json.loads(
        subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    )


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, f"{path}/{key}").items()}


def test_the_results_are_the_same(today):
    expected = {
        path: pytest.approx(leaf, rel=1e-5) if isinstance(leaf, float) else leaf
        for path, leaf in leaves(RELEASED["results"]).items()
    }
    assert leaves(today["results"]) == expected


def test_every_released_call_is_still_accepted(today):
    for name, released in RELEASED["signatures"].items():
        parameters = today["signatures"][name]
        positional = [one for one in released if one[1].startswith("POSITIONAL")]
        assert parameters[: len(positional)] == positional, name
        assert [one for one in released if one not in parameters] == [], name


def test_the_errors_are_public_and_still_where_programs_found_them():
    from laal_widgets.learner.database import StoreError
    from laal_widgets.learner.new_rows import NewRowsWarning

    from laal_widgets.learner.learner import DataChangedWarning

    for kind in (StoreError, DataChangedWarning, NewRowsWarning):
        assert getattr(lw, kind.__name__) is kind


def test_the_version_is_the_packages():
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
    assert lw.__version__ == project["project"]["version"]
