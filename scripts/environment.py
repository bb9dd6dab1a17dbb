"""The project's .venv, made and filled with nothing but the standard library."""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def succeeds(*command: object) -> bool:
    return subprocess.call([str(part) for part in command], cwd=ROOT) == 0


def prepare(extra: str = "") -> None:
    """Install the checkout in .venv, unless that was done since pyproject.toml last changed."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before pip can check
        sys.exit(f"laal-widgets needs Python 3.11 or newer, not {sys.version.split()[0]}.")
    stamp = VENV / f"installed-{extra or 'plain'}"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing laal-widgets in {VENV}. The first time takes a few minutes.", flush=True)
    if not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit("Python couldn't make a virtual environment. On Debian, install python3-venv.")
    project = ["--editable", f".[{extra}]" if extra else "."]
    pip = [PYTHON, "-m", "pip", "install"]
    # uv is several times quicker, but only pip knows of a proxy or mirror set in pip.conf.
    uv = [PYTHON, "-m", "uv", "pip", "install", "--quiet", "--python", PYTHON]
    if sys.dont_write_bytecode:  # or every kernel would compile its imports afresh
        uv.append("--compile-bytecode")
    if not (
        (succeeds(*pip, "--quiet", "uv") and succeeds(*uv, *project)) or succeeds(*pip, *project)
    ):
        sys.exit("The installation failed: see pip's message above.")
    stamp.write_text(wanted)


def hand_over(*arguments: str) -> None:
    """Run .venv's Python in the checkout, and exit as it does."""
    os.chdir(ROOT)
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", os.defpath)])
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the child's to handle
    sys.exit(subprocess.call(command))
