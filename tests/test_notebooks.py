"""Each lesson runs from top to bottom, and what its prose says of the results is true."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from laal_widgets.demo import lessons

FOLDER = Path(__file__).parent.parent / "notebooks"

CLAIMS = {
    "01-xor": """
phases = learner.history.phase
assert phases[19] == "exploration" and set(phases[50:]) == {"refinement"}
assert (phases == "exploration").sum() == 25
from laal_widgets.strategies.standing import standing
why = [standing(learner.branch(i).belief, learner.history.row[i]) for i in range(25, 45)]
assert why[:4] == ["faint"] * 3 + ["contested"] and why.count("contested") > 10
on_border = abs(X[:, :, None] - [0.25, 0.5, 0.75]).min(axis=(1, 2)) < 0.025
assert on_border[learner.history.row[140:]].mean() > 1.5 * on_border.mean()
""",
    "02-inside-the-diffusion": """
liar, asked = learner.history.row[10], learner.ask().row
assert learner.mistakes().row[0] == liar
assert abs(X[asked] - 0.5).min() > 0.15 > abs(X[asked] - X[liar]).max()
assert learner.to_frame().score[asked] < 0.5
""",
    "03-why-sigma-matters": """
last = learner.history.iloc[-1]
assert abs(last.sigma_published / last.sigma_low - 1) < 1e-6 and last.sigma_loo > 2 * last.sigma_low
sigmas = w.learners[1].history.iloc[-1][["sigma_low", "sigma_loo", "sigma_high"]]
twins = [w.learners[1].branch(strategy=lw.AMS(objective="loo", sigma=s)) for s in sigmas]
narrow, fitted, wide = ((twin.predict() == y).mean() for twin in twins)
assert fitted > narrow + 0.01 > wide + 0.1
""",
    "04-your-own-data": """
assert len(pd.read_csv("tickets-labelled.csv")) == 600 and w.learner.store.exists()
assert pd.read_csv("tickets.csv").body.str.contains("privacy").any()
""",
    "05-write-a-strategy": """
assert w.learner.causes().eq("undiscovered").mean() > 0.25
belief, missed = w.learner.belief, w.learner.causes().eq("undiscovered")
assert np.median(belief.evidence[missed]) < 0.01
assert np.median(belief.scores.max(axis=1)[missed] / belief.evidence[missed]) > 0.5
assert result.summary.lead_low["Mended"] > 0
assert "undiscovered" not in set(result.learner("Mended").causes())
""",
    "06-your-own-view": """
broken, laal, fair = ((one.predict() == y).mean() for one in (*s.learners, w.learner))
assert broken + 0.3 < fair and broken + 0.3 < laal
assert s.learners[0].causes().dropna().isin(["unreached", "undiscovered"]).mean() > 0.5
fair, laal = (one.causes().value_counts() for one in w.learners)
assert "unreached" not in fair and fair["undiscovered"] > 2 * laal["undiscovered"]
assert X[s.learners[0].history.row[20:]].std(axis=0).max() < X.std() / 2
""",
    "07-start-from-guesses": """
assert abs((noisy == y).mean() - 0.75) < 0.01 and (first.learner.predict() == y).mean() > 0.95
assert abs((biased == y).mean() - 0.8) < 0.01 and (w.learner.predict() == y).mean() > 0.94
asked = w.learner.history
assert abs(asked.trust_guesses.iloc[-1] - 0.8) < 0.06 and (biased == y)[asked.row].mean() < 0.7
""",
}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_lesson_runs_and_its_claims_hold(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    saved = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in o.get("data", {}) for o in saved), "run scripts/illustrate.py"
    assert lessons.digest(path.read_bytes()) in lessons.DIGESTS.read_text(), "run it again"
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[path.stem]))
    NotebookClient(notebook, timeout=300, startup_timeout=180).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("laal-widgets explorer" in o.get("data", {}).get("text/plain", "") for o in outputs)
