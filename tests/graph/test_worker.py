"""The life of a worker process, with a stand-in for UMAP."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from laal_widgets.graph import umap_process, worker
from laal_widgets.graph.layout import UmapJob, pca_layout
from laal_widgets.graph.space import Space

STAND_IN = """
import os, pathlib, time
from laal_widgets.graph.worker import serve

def work(request, report):
    print("noise from a library")
    if int(request["seed"]) == 13:
        raise MemoryError("no room for the layout")
    report(str(os.getpid()), 0.5)
    while not pathlib.Path(__file__).with_name("finish").exists():
        time.sleep(0.02)
    return {"layout": -request["pca"]}

serve(work)
"""


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    (tmp_path / "stand_in.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LAAL_WIDGETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(umap_process, "MODULE", "stand_in")


def make_space(seed=0):
    return Space(np.random.default_rng(0).random((60, 4)), seed=seed)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_jobs_for_one_content_share_a_process_that_outlives_a_cancel(tmp_path):
    jobs, pids = [UmapJob(make_space()) for _ in range(20)], []
    with ThreadPoolExecutor(20) as pool:
        runs = [pool.submit(j.run, lambda pid, share: share and pids.append(pid)) for j in jobs]
        try:
            wait_until(lambda: len(pids) == 20)
            jobs[0].cancel()
            assert runs[0].result() is None
        finally:
            (tmp_path / "finish").touch()
    assert len(set(pids)) == 1
    for run in runs[1:]:
        np.testing.assert_array_equal(run.result(), -pca_layout(make_space()))


def test_cancelling_the_last_job_ends_its_low_priority_process():
    job, seen = UmapJob(make_space()), []

    def cancel_once_running(pid, share):
        if share:
            seen.append(psutil.Process(int(pid)))
            assert os.name == "nt" or seen[0].nice() >= worker.NICENESS
            job.cancel()

    assert job.run(cancel_once_running) is None
    wait_until(lambda: has_ended(seen[0].pid))
    assert job.cached() is None


def test_a_failure_names_its_cause():
    with pytest.raises(RuntimeError, match="UMAP failed: MemoryError: no room for the layout"):
        UmapJob(make_space(seed=13)).run(lambda *progress: None)


@pytest.mark.parametrize("closed", [False, True])
def test_on_windows_the_input_is_only_peeked_at(monkeypatch, closed):
    def peek(handle):
        if closed:
            raise BrokenPipeError
        return 0, 0

    monkeypatch.setitem(sys.modules, "_winapi", SimpleNamespace(PeekNamedPipe=peek))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=int))
    windows = SimpleNamespace(platform="win32", stdin=SimpleNamespace(fileno=int))
    monkeypatch.setattr(worker, "sys", windows)
    assert worker._input_has_closed() == closed


def test_the_worker_dies_with_its_parent(tmp_path):
    script = (
        "import numpy as np; from laal_widgets.graph import layout, space, umap_process\n"
        f"import os, sys; sys.path.append({str(tmp_path)!r}); umap_process.MODULE = 'stand_in'\n"
        "def vanish(pid, share):\n"
        "    if share: print(pid, 'numba' in sys.modules, flush=True); os._exit(0)\n"
        "layout.UmapJob(space.Space(np.eye(20))).run(vanish)"
    )
    pid, loaded_numba = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    wait_until(lambda: has_ended(int(pid)))
    assert loaded_numba == "False"


def test_a_slow_memo_holds_up_no_other():
    space, started, release = make_space(), threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(space.memo, "slow", lambda: started.set() or release.wait(60))
        started.wait()
        space.weights()
        release.set()
    assert slow.result()
