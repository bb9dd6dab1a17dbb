"""Check that Windows and both kinds of Mac can install laal-widgets without a compiler."""

import os
import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"
PLATFORMS = ("x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin")
PYTHONS = ("3.11", "3.13", "3.14", "3.15")


def problem(platform: str, python: str) -> str:
    """pip takes the newest release even if it has no wheel, so that release must have one."""
    command = [sys.executable, "-m", "uv", "pip", "compile", f"--python={sys.executable}", "-q"]
    command += [f"--python-platform={platform}", f"--python-version={python}", "--no-annotate"]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": "14.0"}
    run = partial(subprocess.run, capture_output=True, text=True, env=environment)
    chosen = run([*command, str(PROJECT), "--extra=embed"])
    if chosen.returncode:
        return chosen.stderr
    wheels = run([*command, "-", "--only-binary=:all:", "--offline"], input=chosen.stdout)
    return wheels.stderr if wheels.returncode else ""


def main() -> None:
    failed = False
    for platform, python in product(PLATFORMS, PYTHONS):
        found = problem(platform, python)
        print(f"{platform}, Python {python}: {found or 'wheels for everything'}", flush=True)
        failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
