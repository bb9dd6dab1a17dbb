import numpy as np
import openpyxl
import pandas as pd
import pytest

import laal_widgets as lw
from tests.target.jobs import Job


@pytest.fixture
def done():
    job = Job(wrong=0)
    job.truth[::21] = 1  # the classifier counts 48 rows too many in class 0
    learner = job.answer(job.learner(data=pd.DataFrame({"x": job.data[:, 0] / 7}), target=0.93))
    learner.rename_class(2, "=<b>two</b>")
    return learner


def test_a_workbook_has_the_report_and_reads_back_as_its_labels(done, tmp_path):
    frame = done.export(tmp_path / "out.xlsx")
    assert list(frame) == ["x", "label", "source", "score", "probability"]
    assert frame["probability"].to_numpy() == pytest.approx(done.predict_proba().max(axis=1))
    page = openpyxl.load_workbook(tmp_path / "out.xlsx")["report"]
    lines = {line[0]: line[1:] for line in page.values}
    assert "Proven: at least 93 % of the 1,000 labels are right, with 95 % confidence." in lines
    rows, share, low, high = lines[1]
    assert rows == (frame["label"] == 1).sum()
    assert abs(share - 0.381) < abs(rows / 1000 - 0.381)
    assert low < 0.381 < high
    assert sum(lines[name][1] for name in done.classes) == pytest.approx(1)
    assert all(cell.data_type != "f" for line in page for cell in line)

    again = lw.Learner(tmp_path / "out.xlsx", target=0.9)
    assert again.features.shape[1] == 1
    assert not again.reading.left_out
    assert list(again.export()) == list(frame)


def test_the_page_goes_beside_an_export_and_never_outlives_it(done, tmp_path):
    page = tmp_path / "out-report.html"
    done.export(tmp_path / "out.csv")
    assert "Proven: at least 93" in page.read_text("utf-8")
    assert "=&lt;b&gt;two" in page.read_text("utf-8")
    for target, verdict in ((0.99, "Not proven"), (None, "no proof")):
        done.target = target
        done.export(tmp_path / "out.csv")
        assert verdict in page.read_text("utf-8")
    done.target = 0.93
    page.write_text("mine")
    with pytest.warns(UserWarning, match="some other file"):
        done.export(tmp_path / "out.csv")
    assert page.read_text() == "mine"
    done.export(tmp_path / "proof.html")
    assert "Proven" in (tmp_path / "proof.html").read_text("utf-8")


def test_a_job_without_answers_has_a_report(tmp_path):
    frame = lw.Learner(np.eye(30), target=0.9).export(tmp_path / "out.csv")
    assert frame["probability"].isna().all()
    assert "Not proven" in (tmp_path / "out-report.html").read_text("utf-8")
