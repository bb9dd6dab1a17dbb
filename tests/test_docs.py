"""The README and each guide can be followed from top to bottom, and the manual's links hold."""

import functools
import re
import shlex
import shutil
import typing
from dataclasses import fields
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from laal_widgets import Session, cli, datasets
from laal_widgets.data.features.embedding import Embedder, models
from laal_widgets.log.events import Event, Kind
from tests.widgets.test_gathering import address_of

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
WORDS = {
    "price": ["costs", "too", "much", "dear", "price", "bill"],
    "delay": ["order", "came", "late", "slow", "delay", "wait"],
}
ROWS = 80

pytestmark = pytest.mark.usefixtures("no_waiting_for_the_disk")


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """An empty folder, with counts of words in place of the model that embed=True downloads."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.setattr(cli, "_open", lambda *_: None)
    counts = HashingVectorizer(n_features=64)
    monkeypatch.setattr(models, "find_model", lambda name: models.Model(name, tmp_path, {}))
    monkeypatch.setattr(Embedder, "is_lost_in", lambda *_: False)
    monkeypatch.setattr(Embedder, "texts", lambda _, texts: counts.transform(texts).toarray())


@pytest.fixture(autouse=True)
def closed_afterwards(monkeypatch):
    """Each session works in the background until it is closed."""
    sessions, opening = [], Session.__init__

    def opened(session, *arguments, **keywords):
        opening(session, *arguments, **keywords)
        sessions.append(session)

    monkeypatch.setattr(Session, "__init__", opened)
    yield
    for session in sessions:
        session.close()


def follow(page, names, after_block=lambda code: None):
    """Run the page's code in order, as a reader would."""
    for language, code in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page, "exec"), names)
        else:
            for line in code.splitlines():
                run_command(*shlex.split(line, comments=True))
        after_block(code)
    return names


def run_command(program, *arguments):
    if program == "laal-widgets":
        assert cli.main(arguments) == 0
    elif program == "python":
        assert (ROOT / arguments[0]).is_file()
    else:
        assert (program, arguments[0]) == ("pip", "install")


def messages(seed, wrong=0.0):
    """Texts, their true classes, and labels of which about the share `wrong` are not."""
    rng = np.random.default_rng(seed)
    truth = rng.choice([*WORDS], ROWS)
    texts = [" ".join(rng.choice(WORDS[name], 6)) for name in truth]
    other = np.where(truth == "price", "delay", "price")
    return texts, truth, np.where(rng.random(ROWS) < wrong, other, truth)


def write_the_guides_files():
    """Returns the true classes of each job, by its file's name."""
    rng = np.random.default_rng(0)
    truths = {}
    for seed, file in enumerate(["tickets", "february"]):
        texts, truths[file], guesses = messages(seed, wrong=0.2)
        table = {"body": texts, "region": rng.choice(["north", "south"], ROWS)}
        table |= {"model_label": guesses, "confidence": rng.random(ROWS).round(2)}
        pd.DataFrame(table).to_csv(f"{file}.csv", index=False)
    texts, truths["survey"], _ = messages(2)
    pd.DataFrame({"why": texts}).to_csv("survey.csv", index=False)
    texts, truths["archive"], categories = messages(3, wrong=0.1)
    pd.DataFrame({"body": texts, "category": categories}).to_csv("archive.csv", index=False)
    is_fraud = np.arange(ROWS) % 16 == 5
    claims = rng.normal(size=(ROWS, 2)) + 6 * is_fraud[:, None]
    pd.DataFrame(claims, columns=["amount", "days"]).to_csv("claims.csv", index=False)
    truths["claims"] = np.where(is_fraud, "fraud", "fine")
    return truths


def answer(learner, truth, most=ROWS):
    while len(learner.history) < most and (queries := learner.ask_many(10)):
        learner.tell_many({query.row: str(truth[query.row]) for query in queries})


def test_the_readme():
    write_the_guides_files()
    follow("README.md", {})
    assert Path("tickets.laal").exists()


def test_the_teaching_guide(monkeypatch):
    names, board = {}, datasets.xor
    small = functools.wraps(board)(lambda n=0, *more, **named: board(400, *more, **named))
    monkeypatch.setattr(datasets, "xor", small)

    def send_links(code):
        if "to_html" in code:
            address = address_of(names["w"])
            names["links"] = {"Team 1": f"{address}o~5"}

    follow("docs/teaching.md", names, send_links)
    assert len(names["result"].learner("Team 1").history) == 5
    for file in ("laal-demo/01-xor.ipynb", "xor.html", "public/index.html", "run.gif"):
        assert Path(file).stat().st_size


def test_the_debugging_guide():
    names = follow("docs/debugging.md", {})
    causes = names["s"].lead.causes().value_counts(normalize=True)
    assert causes["unreached"] + causes["undiscovered"] > 0.8
    summary = names["result"].summary
    assert summary.lead["tug"] / 2 < summary.lead["fair tug"] < summary.lead_high["fair tug"] < 0
    assert (names["result"].learner("fair tug", 3).causes() == "undiscovered").sum() > 50
    assert Path("curves.pdf").stat().st_size


def test_the_labelling_guide():
    truths, names, proven = write_the_guides_files(), {}, {}

    def do_the_job(code):
        for job in re.findall(r'lw\.explore\("(\w+)', code):
            learner, is_resumed_later = names["w"].learner, not proven and job == "tickets"
            answer(learner, truths[job], 10 if is_resumed_later else ROWS)
            if learner.certificate:
                proven[job] = learner.export()
        if "--annotator" in code:
            shutil.copy("tickets.laal", "theirs.laal")

    follow("docs/labelling.md", names, do_the_job)
    assert [*proven] == ["survey", "archive", "tickets", "claims"]
    assert all((rows.label == truths[job]).mean() > 0.9 for job, rows in proven.items())
    assert (proven["archive"].label != proven["archive"].category).any()
    assert [*pd.read_excel("tickets-labelled.xlsx", sheet_name=None)][1] == "report"
    assert "north" in Path("shares.html").read_text(encoding="utf-8")
    assert (pd.read_csv("february-labelled.csv").label == truths["february"]).mean() > 0.9
    exec(nbformat.read("tickets-labelling.ipynb", 4).cells[1].source, names)
    assert len(names["w"].learner.export()) == 2 * ROWS


@pytest.mark.filterwarnings("ignore:Column 'model_label' seems to hold labels")
def test_the_labelling_guides_table_of_commands():
    write_the_guides_files()
    Path("codes.csv").write_text("class,definition\nprice,It costs too much.\ndelay,It is late.\n")
    files = {"FILE": "tickets.csv", "NEW": "february.csv", "OUT": "out.csv"}
    page = (ROOT / "docs/labelling.md").read_text(encoding="utf-8")
    commands = re.findall(r"\| `(\w+ FILE .*)` \|$", page, re.MULTILINE)
    assert len(commands) == 8
    for command in commands:
        words = [files.get(word, word) for word in command.split()]
        if words[0] == "label":
            for notebook in Path().glob("*.ipynb"):
                notebook.unlink()
        run_command("laal-widgets", *(w.replace("category", "model_label") for w in words))
        if words[0] == "label":
            exec(nbformat.read(next(Path().glob("*.ipynb")), 4).cells[1].source, names := {})
            names["w"].learner.tell(0, "price")


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them."""
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each relative link's file and anchor."""
    for address in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = address.partition("#")
        yield (page.parent / file).resolve() if file else page.resolve(), anchor


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked():
    linked = {file for page in PAGES for file, _ in links(page) if file != page.resolve()}
    assert {file.resolve() for file in (ROOT / "docs").rglob("*.*")} <= linked


def test_the_code_names_only_pages_that_exist():
    folders = ("laal_widgets", "benchmarks", "scripts")
    source = "".join(f.read_text("utf-8") for one in folders for f in (ROOT / one).rglob("*.py"))
    named = set(re.findall(r"docs/[\w/-]+\.md", source))
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_stores_format_names_every_kind_and_field():
    words = set(re.findall(r"`(\w+)`", prose(ROOT / "docs/reference/store.md")))
    stored = {field.name for field in fields(Event)} - {"whereabouts"}
    assert {*typing.get_args(Kind), *stored} - words == set()
