"""Running `umap_worker`: one process for each content, however many jobs wait for it."""

import threading
from collections.abc import Callable

from laal_widgets import cache
from laal_widgets.arrays import Floats
from laal_widgets.graph.worker import Report, Worker, numba_settings

MODULE = "laal_widgets.graph.umap_worker"
POLL_SECONDS = 0.1

_lock = threading.Lock()
_runs: dict[str, "_Run"] = {}


def wait_for(
    key: str,
    inputs: Callable[[], cache.Arrays],
    on_progress: Report,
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
        self.finished = threading.Event()
        self._outcome: Floats | Exception = RuntimeError("it was stopped")
        self._worker: Worker | None = None
        self._stopped = False
        threading.Thread(target=self._work, args=(key, inputs), daemon=True).start()

    @property
    def progress(self) -> tuple[str, float | None]:
        return (self._worker and self._worker.progress) or ("Starting UMAP", None)

    def result(self) -> Floats:
        if isinstance(self._outcome, Exception):
            raise RuntimeError(f"UMAP failed: {self._outcome}") from self._outcome
        return self._outcome.astype(float)

    def stop(self) -> None:
        self._stopped = True
        if self._worker is not None:
            self._worker.kill()

    def _work(self, key: str, inputs: Callable[[], cache.Arrays]) -> None:
        try:
            request = inputs()
            with _lock:
                if self._stopped:
                    return
                self._worker = Worker(MODULE, numba_settings("umap"))
            with self._worker:
                self._outcome = self._worker.call(request)["layout"]
            cache.save(key, {"layout": self._outcome})
        except Exception as error:
            self._outcome = error
        finally:
            self.finished.set()
