"""The process that runs pynndescent."""

import contextlib
import io
import re

from scipy import sparse

from laal_widgets.cache import Arrays
from laal_widgets.graph import worker

# Shorter lists miss more than a tenth of the true neighbours of 18-dimensional noise.
SHORTEST_LIST = 20


class _RoundReports(io.StringIO):
    """Stands in for the terminal, where pynndescent prints "3  /  17" before its third round."""

    def __init__(self, report: worker.Report) -> None:
        super().__init__()
        self._report, self._line = report, ""

    def write(self, text: str) -> int:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            if found := re.match(r"\s*(\d+)\s+/\s+(\d+)", line):
                self._report(f"round {found[1]} of at most {found[2]}", None)
            elif "forest" in line:
                self._report("sorting the rows into trees", None)
        return len(text)


def descend(request: Arrays, report: worker.Report) -> Arrays:
    report("starting pynndescent, which compiles on its first run", None)
    from pynndescent import NNDescent

    points, count = worker.unpack_matrix(request), int(request["count"])
    with contextlib.redirect_stdout(_RoundReports(report)):
        index = NNDescent(
            sparse.csr_matrix(points) if sparse.issparse(points) else points,
            n_neighbors=max(count, SHORTEST_LIST),
            random_state=int(request["seed"]),
            verbose=True,
        )
    indices, distances = index.neighbor_graph
    return {"indices": indices[:, :count], "distances": distances[:, :count]}


if __name__ == "__main__":
    worker.serve(descend)
