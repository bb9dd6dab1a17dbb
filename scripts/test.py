"""Set up .venv and a Chromium, and run the tests. Arguments go to pytest."""

import os
import platform
import sys

from environment import PYTHON, hand_over, prepare, succeeds

HAS_CHROMIUM = (
    "import sys; sys.path.insert(0, 'tests/browser'); import lab; sys.exit(not lab.find_chromium())"
)


def is_root_on_debian() -> bool:
    try:
        return platform.freedesktop_os_release()["ID"] == "debian" and os.geteuid() == 0
    except OSError:
        return False


def get_chromium() -> bool:
    if succeeds(PYTHON, "-c", HAS_CHROMIUM):
        return True
    if is_root_on_debian():
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        succeeds("apt-get", "update", "-qq")  # one stale source needn't stop the install
        packages = ["chromium-headless-shell", "fonts-dejavu-core"]
        return succeeds("apt-get", "install", "-qq", "--no-install-recommends", *packages)
    return succeeds(PYTHON, "-m", "playwright", "install", "--only-shell", "chromium")


if __name__ == "__main__":
    prepare("dev")
    if not get_chromium():
        print(
            "Chromium couldn't be installed, so the browser tests will fail. Install it yourself, "
            "and put it on PATH or name it in LAAL_WIDGETS_CHROMIUM.",
            file=sys.stderr,
        )
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test processes fill the cores already
    # Files stay whole and in order: a module shares its pages, and the browser's come last.
    parallel = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", "--no-loadscope-reorder"]
    hand_over("-m", "pytest", *parallel, *sys.argv[1:])
