"""Running a module in another process, where it can be stopped at once and stalls nothing.

In: a line with a length, then an npz of that many bytes. Out: JSON lines `[stage, fraction]`,
an empty line, then an npz. The worker exits when its input closes, and so with its parent.
"""

import contextlib
import io
import json
import os
import select
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Matrix
from laal_widgets.cache import Arrays, folder, write

Report = Callable[[str, float | None], None]

# Lower still, and a busy machine would never get round to the map.
NICENESS = 5
WATCH_SECONDS = 0.25
# Runs a module without the package's __init__, whose widgets and charts take seconds to import.
LAUNCHER = """
import runpy, sys, types
sys.modules["laal_widgets"] = types.ModuleType("laal_widgets")
sys.modules["laal_widgets"].__path__ = [sys.argv[1]]
runpy.run_module(sys.argv[2], run_name="__main__")
"""


class Worker:
    """A low-priority process that answers one request. Leaving the `with` block ends it."""

    def __init__(self, module: str, settings: Mapping[str, str]) -> None:
        self.progress: tuple[str, float | None] | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - closed by __exit__
        paths = os.pathsep.join(str(path) for path in sys.path if path)
        self._process = subprocess.Popen(
            # -P keeps the user's folder, which may hold a umap.py of its own, off the path.
            [sys.executable, "-P", "-c", LAUNCHER, str(Path(__file__).parents[1]), module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, "PYTHONPATH": paths, **settings},
            # Interrupting the kernel signals its whole process group.
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, NICENESS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()
        with contextlib.suppress(OSError), self._errors, self._process:
            pass
        self._process.wait()

    def kill(self) -> None:
        self._process.kill()

    def call(self, request: Arrays) -> Arrays:
        """Block until the reply. If there is none, raise RuntimeError with the cause."""
        inbox, outbox = self._process.stdin, self._process.stdout
        assert inbox is not None and outbox is not None
        with contextlib.suppress(OSError):  # if it has died already, its last words say more
            message = _encoded(request)
            inbox.write(b"%d\n" % len(message))
            inbox.write(message)
            inbox.flush()
            del message
        while line := outbox.readline().strip():
            stage, fraction = json.loads(line)
            self.progress = stage, fraction
        reply = outbox.read()
        status = self._process.wait()
        if status < 0:
            raise RuntimeError(f"its process was ended by signal {-status}. Is memory short?")
        if status or not reply:
            self._errors.seek(0)
            last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise RuntimeError(last_words or f"its process exited with status {status}.")
        return dict(np.load(io.BytesIO(reply)))


def numba_settings(library: str) -> dict[str, str]:
    """One thread, and a kernel cache of its own: a worker compiles `library` with other options."""
    kernels = Path(os.environ.get("NUMBA_CACHE_DIR") or folder()) / f"{library}-kernels"
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
    return {"NUMBA_CACHE_DIR": str(kernels), **threads}


def serve(work: Callable[[Arrays, Report], Arrays]) -> None:
    """The worker's side: read the request, write `work`'s reply, and exit."""
    outbox = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not reach `outbox`

    def report(stage: str, fraction: float | None) -> None:
        outbox.write(json.dumps([stage, fraction]).encode() + b"\n")
        outbox.flush()

    size = int(sys.stdin.buffer.readline())
    request = dict(np.load(io.BytesIO(sys.stdin.buffer.read(size))))
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    reply = _encoded(work(request, report))
    outbox.write(b"\n")
    outbox.write(reply)
    outbox.close()
    os._exit(0)  # unloading numba would keep the parent waiting


def _exit_with_parent() -> None:
    """Wait for the parent's end of the input to close, without ever blocking on it.

    On Windows a pending read holds up every other use of the pipe, and SciPy's BLAS inspects it
    while loading, so the two would wait for each other for good (numpy#24290).
    """
    while not _input_has_closed():
        time.sleep(WATCH_SECONDS)
    os._exit(1)


def _input_has_closed() -> bool:
    if sys.platform != "win32":
        return bool(select.select([sys.stdin], [], [], 0)[0])
    import _winapi
    import msvcrt

    try:
        _winapi.PeekNamedPipe(msvcrt.get_osfhandle(sys.stdin.fileno()))
    except OSError:
        return True
    return False


def pack_matrix(matrix: Matrix) -> Arrays:
    if not sparse.issparse(matrix):
        return {"matrix": matrix}
    parts = matrix.data, matrix.indices, matrix.indptr, np.array(matrix.shape)
    return dict(zip(("matrix", "columns", "pointers", "shape"), parts, strict=True))


def unpack_matrix(arrays: Arrays) -> Matrix:
    if "columns" not in arrays:
        return arrays["matrix"]
    parts = arrays["matrix"], arrays["columns"], arrays["pointers"]
    return sparse.csr_array(parts, shape=tuple(arrays["shape"]))


def _encoded(arrays: Arrays) -> memoryview:
    buffer = io.BytesIO()
    write(buffer, arrays)
    return buffer.getbuffer()
