import ast
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import nbformat
import pytest
from nbformat.sign import NotebookNotary
from PIL import Image

import laal_widgets as lw
from laal_widgets.cli import main
from laal_widgets.data.features.embedding import models
from laal_widgets.demo import lessons

LESSONS = Path(__file__).parent.parent / "notebooks"
TICKETS = "id,Body\n1,wrong bill\n2,bill too high\n3,lost password\n4,new password\n"


@pytest.fixture(autouse=True)
def tickets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    Path("tickets.csv").write_text(TICKETS)
    monkeypatch.setattr(models, "is_installed", lambda: False)


@pytest.fixture
def fetched(monkeypatch):
    """The models that were asked for. Each knows the words of the tickets."""
    names, words = [], Path("tokenizer.json")
    words.write_text(json.dumps({"model": {"vocab": re.findall("[a-z]+", TICKETS)}}))

    def find(name):
        names.append(name)
        return models.Model(name, words, {} if name == models.VISION else {words.name: words})

    monkeypatch.setattr(models, "find_model", find)
    return names


def label(*arguments):
    return main(["label", *arguments, "--no-open"])


def code_cells(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def test_demo_copies_every_lesson_and_keeps_edited_ones(capsys):
    assert main(["demo", "--no-open"]) == 0
    copies = {path.name: path.read_bytes() for path in Path("laal-demo").iterdir()}
    assert copies == {path.name: path.read_bytes() for path in LESSONS.glob("*.ipynb")}

    Path("laal-demo/01-xor.ipynb").write_text("mine")
    assert main(["demo", "laal-demo", "--no-open"]) == 0
    assert Path("laal-demo/01-xor.ipynb").read_text() == "mine"
    assert "Kept" in capsys.readouterr().out


def test_demo_trusts_the_lessons_as_they_are_shipped_and_nothing_else(monkeypatch):
    def trusted():
        notary = NotebookNotary()
        paths = sorted(Path("clone").iterdir())
        found = [p.name for p in paths if notary.check_signature(nbformat.read(p, as_version=4))]
        notary.store.close()
        return found

    first, second, *others = sorted(shutil.copytree(LESSONS, Path("clone")).glob("*.ipynb"))
    forged = first.read_bytes().replace(b"<img ", b"<img onload=alert(1) ")
    for path in (first, Path("clone/07-a-stranger.ipynb")):
        path.write_bytes(forged)
    second.write_bytes(second.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(lessons, "shipped", lambda: sorted(Path("clone").glob("*.ipynb")))
    assert main(["demo", "clone", "--no-open"]) == 0
    assert trusted() == [path.name for path in (second, *others)], "run scripts/illustrate.py"


def test_demo_refuses_a_file_as_its_folder(capsys):
    assert main(["demo", "tickets.csv", "--no-open"]) == 1
    assert "is a file" in capsys.readouterr().err


def test_the_written_notebook_labels_and_exports():
    assert label("tickets.csv", "--text", "body") == 0
    explore, export = code_cells("tickets-labelling.ipynb")
    assert "text='Body', strategy='auto', store='tickets.laal'" in explore
    names = {}
    exec(explore, names)
    names["w"].learner.tell(0, "billing")
    exec(export, names)
    assert lw.read_table("tickets-labelled.csv")["label"][0] == "billing"
    assert Path("tickets.laal").exists()


@pytest.mark.parametrize(
    ("arguments", "keyword", "model"),
    [
        (["tickets.csv", "--text", "body"], "embed=True", models.ENGLISH),
        (["german.txt"], "embed='multilingual'", models.MULTILINGUAL),
        (["tickets.csv", "--text", "body", "--embed", "a/b"], "embed='a/b'", "a/b"),
        (["photos"], "embed=True", models.VISION),
        (["tickets.csv", "--text", "body", "--no-embed"], None, None),
        (["numbers.csv"], None, None),
    ],
)
def test_texts_and_images_are_embedded_by_a_model_that_suits(fetched, arguments, keyword, model):
    Path("german.txt").write_text("Die Rechnung ist falsch.\nMein Passwort ist weg.\n")
    Path("numbers.csv").write_text("x,y\n1.5,2\n0.5,7\n")
    Path("photos").mkdir()
    Image.new("RGB", (4, 4)).save("photos/a.png")
    assert label(*arguments) == 0
    explore = code_cells(next(Path().glob("*.ipynb")))[0]
    assert re.findall("embed=[^,]+", explore) == ([keyword] if keyword else [])
    assert fetched[-1:] == ([model] if model else [])


def test_without_a_model_tf_idf_is_used_unless_one_was_named(capsys):
    assert label("tickets.csv", "--text", "body", "--embed", "multilingual") == 1
    assert "[embed] extra" in capsys.readouterr().err
    assert label("tickets.csv", "--text", "body") == 0
    assert "uses TF-IDF instead" in capsys.readouterr().out


@pytest.mark.parametrize("typed", ["0.933", "93.3%"])
def test_a_target_reaches_the_store(typed):
    assert label("tickets.csv", "--text", "body", "--target", typed) == 0
    exec(code_cells("tickets-labelling.ipynb")[0], {})
    assert lw.Learner("tickets.csv", text="body", store="tickets.laal").target == 0.933


def test_a_target_of_95_is_refused(capsys):
    with pytest.raises(SystemExit):
        label("tickets.csv", "--target", "95")
    assert "Write 0.95 or 95%" in capsys.readouterr().err


def test_an_existing_notebook_is_kept(capsys, fetched):
    Path("tickets-labelling.ipynb").write_text("mine")
    assert label("tickets.csv") == 0
    assert Path("tickets-labelling.ipynb").read_text() == "mine"
    assert "exists already" in capsys.readouterr().out
    assert not fetched


def test_an_awkward_name_in_another_folder_stays_a_name():
    name = "Zoë's v1.2 {a}"
    Path("data").mkdir()
    Path(f"data/{name}.csv.gz").write_bytes(gzip.compress(TICKETS.encode()))
    assert label(f"data/{name}.csv.gz") == 0
    tree = ast.parse("\n".join(code_cells(f"data/{name}-labelling.ipynb")))
    texts = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    assert texts == {f"{name}.csv.gz", "auto", f"{name}.laal", f"{name}-labelled.csv", True}


def test_a_folder_of_images_gets_its_notebook_beside_it():
    Path("photos").mkdir()
    Image.new("RGB", (4, 4)).save("photos/a.png")
    assert label("photos/") == 0
    assert "lw.explore('photos', " in code_cells("photos-labelling.ipynb")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv"),
        (["tickets.csv", "--text", "subject"], "'id', 'Body'"),
        (["empty.csv"], "laal-widgets: "),
        (["."], "no images"),
        ([".", "--text", "body"], "Leave out --text"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(arguments, message, capsys):
    Path("empty.csv").touch()
    assert label(*arguments) == 1
    assert message in capsys.readouterr().err
    assert not list(Path().glob("*.ipynb"))


def test_jupyterlab_starts_on_the_notebook(tmp_path):
    runtime = tmp_path / "runtime"
    private = {"JUPYTER_RUNTIME_DIR": str(runtime), "JUPYTER_CONFIG_DIR": str(tmp_path / "config")}
    command = [sys.executable, "-m", "laal_widgets.cli", "label", "tickets.csv", "--no-embed"]
    options = ["--", "--no-browser", "--ip=127.0.0.1", "--port=0"]
    with subprocess.Popen(command + options, env=os.environ | private) as server:
        try:
            deadline = time.monotonic() + 180
            while not (openers := list(runtime.glob("jpserver-file-to-run-*.html"))):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
            info = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            address = f"{info['url']}api/contents/tickets-labelling.ipynb?token={info['token']}"
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                address
            ) as reply:
                assert json.load(reply)["type"] == "notebook"
            assert "tree/tickets-labelling.ipynb" in openers[0].read_text()
        finally:
            server.terminate()


def test_files_of_one_name_each_get_a_notebook_and_a_store(capsys):
    lw.read_table("tickets.csv").to_excel("tickets.xlsx", index=False)
    for name in ("tickets.xlsx", "tickets.csv") * 2:
        assert label(name, "--id", "ID") == 0
    first, second = (code_cells(f"tickets{end}-labelling.ipynb")[0] for end in ("", "-csv"))
    assert "'tickets.xlsx', id='id', strategy='auto', store='tickets.laal'" in first
    assert "'tickets.csv', id='id', strategy='auto', store='tickets-csv.laal'" in second
    assert len(list(Path().glob("*.ipynb"))) == 2
    assert "Read 4 rows and 2 columns from tickets.csv" in capsys.readouterr().out
