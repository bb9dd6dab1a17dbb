"""One AMS learner, driven line by line from another process. `ams_release.py` runs it as a script.

It uses only the public names, so that it runs on an earlier release too. Its arguments are a
strategy and an `.npz` with `points`, `truth` and `seed`. Each line in is a JSON list of rows to
answer, and each line out is the next query and the CPU seconds taken.
"""

import json
import sys
import time

import numpy as np

import laal_widgets as lw


def main() -> None:
    strategy, data = sys.argv[1], np.load(sys.argv[2])
    learner = lw.Learner(data["points"], strategy=strategy, seed=int(data["seed"]))
    truth = data["truth"]
    learner.ask()
    for line in sys.stdin:
        start = time.process_time()
        learner.tell_many({row: int(truth[row]) for row in json.loads(line)})
        query = learner.ask()
        assert query is not None
        print(json.dumps([int(query.row), time.process_time() - start]), flush=True)


if __name__ == "__main__":
    main()
