"""Hearing that the kernel was interrupted, which Python tells only its main thread."""

import signal
import threading
import weakref
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython

WAKE_SECONDS = 0.5

_listeners: list[weakref.WeakMethod[Callable[[], None]]] = []


def on_interrupt(method: Callable[[], None]) -> None:
    """Call `method` after each interrupt, for as long as its object lives."""
    _listeners[:] = [*(one for one in _listeners if one()), weakref.WeakMethod(method)]
    shell: Any = get_ipython()
    if shell is None or not hasattr(shell, "events"):
        return
    shell.events.register("post_run_cell", _after_cell)
    # Between messages ipykernel ignores the signal, and it restores this handler after each.
    kernel = getattr(shell, "kernel", None)
    if getattr(kernel, "saved_sigint_handler", None) == signal.SIG_IGN:
        shell.kernel.saved_sigint_handler = _while_idle
        if loop := getattr(kernel, "io_loop", None):
            loop.add_callback(_wake_often, loop)


def _wake_often(loop: Any) -> None:
    """On Windows an interrupt is no signal, so an idle kernel hears of it only on waking."""
    loop.call_later(WAKE_SECONDS, _wake_often, loop)


def _after_cell(result: Any) -> None:
    if isinstance(getattr(result, "error_in_exec", None), KeyboardInterrupt):
        _tell_listeners()


def _while_idle(*_: object) -> None:
    # Not here: a signal can arrive while this thread holds a lock that the listeners need.
    threading.Thread(target=_tell_listeners, daemon=True).start()


def _tell_listeners() -> None:
    for listener in _listeners[:]:
        if method := listener():
            method()
