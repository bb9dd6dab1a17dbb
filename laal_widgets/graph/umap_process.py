"""Running `umap_worker`: one process for each content, however many jobs wait for it."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np

from laal_widgets import cache
from laal_widgets.arrays import Floats

# -P keeps the user's folder, which may hold a umap.py of its own, off the path.
COMMAND = [sys.executable, "-P", "-m", "laal_widgets.graph.umap_worker"]
POLL_SECONDS = 0.1
NICENESS = 10

_lock = threading.Lock()
_runs: dict[str, "_Run"] = {}


def wait_for(
    key: str,
    inputs: Callable[[], cache.Arrays],
    on_progress: Callable[[str, float | None], None],
    cancelled: threading.Event,
) -> Floats | None:
    """Start or join the run for `key`, and return its layout, or None once `cancelled` is set."""
    with _lock:
        if key not in _runs:
            _runs[key] = _Run(key, inputs)
        run = _runs[key]
        run.waiting += 1
    try:
        shown = None
        while not cancelled.is_set():
            if run.progress != shown:
                shown = run.progress
                on_progress(*shown)
            if run.finished.wait(POLL_SECONDS):
                return run.result()
        return None
    finally:
        with _lock:
            run.waiting -= 1
            if not run.waiting:
                del _runs[key]
                run.stop()


class _Run:
    def __init__(self, key: str, inputs: Callable[[], cache.Arrays]) -> None:
        self.waiting = 0
        self.progress: tuple[str, float | None] = ("Starting UMAP", None)
        self.finished = threading.Event()
        self._outcome: Floats | Exception = RuntimeError("it was stopped")
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False
        threading.Thread(target=self._work, args=(key, inputs), daemon=True).start()

    def result(self) -> Floats:
        if isinstance(self._outcome, Exception):
            raise RuntimeError(f"UMAP failed: {self._outcome}") from self._outcome
        return self._outcome.astype(float)

    def stop(self) -> None:
        self._stopped = True
        if self._process is not None:
            self._process.kill()

    def _work(self, key: str, inputs: Callable[[], cache.Arrays]) -> None:
        try:
            request = io.BytesIO()
            np.savez(request, allow_pickle=False, **inputs())
            with tempfile.TemporaryFile() as errors:
                self._outcome = self._exchange(request.getbuffer(), errors)
            cache.save(key, {"layout": self._outcome})
        except Exception as error:
            self._outcome = error
        finally:
            self.finished.set()

    def _exchange(self, request: memoryview, errors: IO[bytes]) -> Floats:
        with _lock:
            if self._stopped:
                raise RuntimeError("it was stopped")
            process = self._process = _start(errors)
        assert process.stdin is not None and process.stdout is not None
        reply = b""
        # If the worker dies before it has read the request, its own last words say more.
        with contextlib.suppress(BrokenPipeError), process:
            process.stdin.write(b"%d\n" % len(request))
            process.stdin.write(request)
            process.stdin.flush()
            while line := process.stdout.readline().strip():
                stage, fraction = json.loads(line)
                self.progress = (stage, fraction)
            reply = process.stdout.read()
            if not reply:
                process.wait()  # closing its input now would cut its traceback short
        if not reply:
            errors.seek(0)
            raise RuntimeError(_cause(process.wait(), errors.read().decode(errors="replace")))
        layout: Floats = np.load(io.BytesIO(reply))
        return layout


def _start(errors: IO[bytes]) -> subprocess.Popen[bytes]:
    paths = [*filter(None, sys.path), str(Path(__file__).parents[2])]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        # The worker compiles umap's kernels with other options, so it must not share their cache.
        "NUMBA_CACHE_DIR": str(Path(os.environ.get("NUMBA_CACHE_DIR") or cache.folder()) / "umap"),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"),
    }
    process = subprocess.Popen(
        COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        env=environment,
        # Interrupting the kernel signals its whole process group.
        process_group=None if sys.platform == "win32" else 0,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
    )
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, NICENESS)
    return process


def _cause(status: int, errors: str) -> str:
    if status < 0:
        return f"its process was ended by signal {-status}, perhaps for lack of memory."
    return errors.strip().rpartition("\n")[2] or f"its process exited with status {status}."
