"""The live page's LAAL against the kernel's: both get the same requests, and must say the same."""

import base64
import json

import numpy as np
import pytest
from exported import payload_of

import laal_widgets as lw
from laal_widgets.figures import layers
from laal_widgets.strategies.protocol import margins
from laal_widgets.widgets import maps, wire
from laal_widgets.widgets.actions import CHANGES, JOBS, LOOKUPS
from laal_widgets.widgets.session import hub_of
from laal_widgets.widgets.status import status

OPEN = """async (payload) => {
    const source = new Blob([payload.scripts[1]], {type: "text/javascript"});
    const { LiveLink, exhibitsOf } = await import(URL.createObjectURL(source));
    const [waiting, maps] = [[], {}];
    window.link = new LiveLink(exhibitsOf(payload)[0].live);
    window.shown = { maps };
    link.listen(({ status, maps: updates = [], reply }) => {
        shown.status = status ?? shown.status;
        for (const { track, rows, shades, legend } of updates) {
            if (rows) rows.forEach((row, place) => { maps[track].shades[row] = shades[place]; });
            maps[track] = { legend, shades: rows ? maps[track].shades : shades.slice() };
        }
        if (reply) waiting.shift()(reply);
    });
    window.ask = (action, args) => new Promise((settle) => {
        waiting.push(settle);
        const track = shown.status?.tracks[args.track]?.id;
        link.send({ id: "", action, args: { ...args, track } });
    });
    window.plain = (value) =>
        JSON.stringify(value, (_, one) => (ArrayBuffer.isView(one) ? [...one] : one));
    await ask("hello", {});
}"""
MARGINS = """async ([track, n]) => {
    const replies = Array.from({ length: n }, (_, row) => ask("hover", { track, row }));
    return (await Promise.all(replies)).map(({ result }) => result.margin);
}"""
OF_STATUS = (
    "n mode sharing layer layers has_truth finished step steps can_undo can_redo closed_branch"
)
OF_TRACK = (
    "role ink strategy locked badge query answers bulk reached accuracy ring_rows ring_classes "
    "classes charts stages"
)
OF_CARD = "row standing answer truth"


def plain(message):
    content, buffers = wire.pack(message)

    def arrays(value):
        is_array = "$buffer" in value
        return (
            np.frombuffer(buffers[value["$buffer"]], value["type"]).tolist() if is_array else value
        )

    return json.loads(json.dumps(content), object_hook=arrays)


def assert_alike(found, wanted, where=""):
    if isinstance(wanted, dict):
        assert found.keys() == wanted.keys(), where
        for name in wanted:
            assert_alike(found[name], wanted[name], f"{where}.{name}")
    elif isinstance(wanted, list):
        assert len(found) == len(wanted), where
        for place, pair in enumerate(zip(found, wanted, strict=True)) if found != wanted else ():
            assert_alike(*pair, f"{where}[{place}]")
    else:
        assert found == (
            pytest.approx(wanted, rel=1e-6) if isinstance(wanted, float) else wanted
        ), where


def only(value, names):
    return value and {name: value[name] for name in names.split()}


class Twins:
    """A widget's session, and the page that was written from it. A `track` is a map's place."""

    def __init__(self, page, widget, path):
        widget.to_html(path, live=True)
        self.page, self.session = page, widget.session
        self.context = hub_of(widget.session).context
        self.state = self.context.session
        page.evaluate(OPEN, payload := payload_of(path))
        self.print = payload["prints"][0]
        self.check()

    def do(self, action, times=1, **args):
        for _ in range(times):
            self._ask(action, args)
            self.check()

    def look(self, action, **args):
        assert_alike(*self._ask(action, args), action)

    def answer(self, choice, row=None):
        lineup = self.state.lineup
        answers = [[self.session.query if row is None else row, choice]]
        step = lineup.step if lineup.in_past else None
        self.do("answer", answers=answers, version=self.state.version, step=step, may_branch=True)

    def shown(self):
        return json.loads(self.page.evaluate("plain(shown)"))

    def check(self):
        self.session.wait()
        for track in self.state.lineup.tracks:
            track.engine.note_all()
        shown, wanted = self.shown(), plain(status(self.context))
        for menu in (wanted["layers"], *(track["charts"] for track in wanted["tracks"])):
            menu[:] = [entry for entry in menu if entry["name"] != "causes"]  # a kernel's alone
        found, drawing = shown["status"], maps.Maps(self.state)
        while due := drawing.due():
            drawing.keep(drawing.draw(due))
        assert_alike(only(found, OF_STATUS), only(wanted, OF_STATUS))
        for card in ("card", "selected"):
            assert only(found[card], OF_CARD) == only(wanted[card], OF_CARD)
        assert only(found["card"], "reason") == only(wanted["card"], "reason")
        for track, ours, theirs in zip(
            self.state.lineup.tracks, found["tracks"], wanted["tracks"], strict=True
        ):
            assert_alike(only(ours, OF_TRACK), only(theirs, OF_TRACK))
            picture, drawn = plain(drawing.draw(track).picture), shown["maps"][str(ours["id"])]
            assert drawn["legend"] == picture["legend"]
            # A rounding error may tip the odd point into the next shade.
            assert np.mean(np.array(drawn["shades"]) != picture["shades"]) < 0.01

    def check_gathered(self, teachers):
        """The page's link, replayed in Python, is the run that the student answers."""
        link = f"live.html#run={self.print},{self.page.evaluate('link.text')}"
        gathered, own = teachers.gather({"me": link}).learner("me"), self.state.lineup.lead.learner
        assert gathered.history.equals(own.history)
        assert gathered.strategy == own.strategy

    def check_scores(self, track=0):
        scores = self.state.lineup.tracks[track].result.snapshot.belief.scores
        found = self.page.evaluate(MARGINS, [track, len(scores)])
        np.testing.assert_allclose(found, margins(scores), rtol=1e-6, atol=1e-14)

    def _ask(self, action, args):
        reply = json.loads(
            self.page.evaluate("async ([a, b]) => plain(await ask(a, b))", [action, args])
        )
        assert reply["error"] is None
        if "track" in args:
            args = args | {"track": self.state.lineup.tracks[args["track"]].id}
        if action in CHANGES:
            with self.state.changing("page"):
                return CHANGES[action](self.context, **args)
        return reply["result"], plain((JOBS | LOOKUPS)[action](self.context, **args))


@pytest.fixture
def twins(browser, tmp_path):
    page = browser.new_page()
    yield lambda widget: Twins(page, widget, tmp_path / "live.html")
    page.close()


X, Y = lw.datasets.xor(n=500, cells=2)
RINGS = lw.datasets.rings(n=400)
CASES = {
    "two classes": (X, Y, {}),
    "three classes, and an oracle who errs": (*RINGS, {"oracle_noise": 0.2}),
    "the random control": (X, Y, {"strategy": "random", "seed": 3}),
    "median": (*RINGS, {"strategy": lw.LAAL(k=5, t=4, sigma2="median")}),
    "agreement": (X, Y, {"strategy": lw.LAAL(adapt="agreement", sigma2=0.01, scaling="printed")}),
    "no adaptation": (X, Y, {"strategy": lw.LAAL(adapt=False, t=4)}),
    "a pool": (X, Y, {"pool": np.arange(300)}),
    "labels in advance, and gaps in the truth": (
        X,
        [None if row % 3 == 0 else "ab"[y] for row, y in enumerate(Y)],
        {"labels": ["ab"[y] if row < 4 else None for row, y in enumerate(Y)]},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_same_queries_and_scores(twins, case):
    points, truth, options = CASES[case]
    both = twins(lw.explore(points, truth=truth, **options))
    both.do("simulate", 25)
    both.check_scores()
    both.look("strip", track=0)


def test_the_lessons_board_gives_the_same_240_queries(twins):
    points, truth = lw.datasets.xor()
    both = twins(lw.explore(points, truth=truth))
    both.page.evaluate("async () => { for (let i = 0; i < 240; i++) await ask('simulate', {}) }")
    both.session.run(240)
    both.check()
    both.check_scores()


def test_no_copy_of_an_answered_row_is_asked(twins):
    """Copies tie, so that rounding decides which of them is asked."""
    both = twins(lw.explore(np.tile(X[:30], (2, 1)), truth=np.tile(Y[:30], 2)))
    both.page.evaluate("async () => { for (let i = 0; i < 30; i++) await ask('simulate', {}) }")
    assert {row % 30 for row in both.shown()["status"]["tracks"][0]["ring_rows"]} == {*range(30)}


def test_the_same_layers_charts_and_explanations(twins):
    widget = lw.explore(RINGS[0], truth=RINGS[1])
    widget.session.run(12)
    both = twins(widget)
    both.do("simulate", 8)
    both.answer(1)
    for entry in layers.menu(both.state):
        both.do("set_layer", layer="errors" if entry.name == "causes" else entry.name)
    both.do("tune", track=0, name="sigma2", value=0.05, may_branch=False)
    both.do("simulate", 2)
    for name in ("accuracy", "borders", "reached"):
        both.look("chart", track=0, name=name)
    for place in range(15):
        both.look("stage", track=0, place=place)
    for row in (both.session.query, 7, both.state.lineup.state().rows[0].item()):
        both.look("inspect", track=0, row=row)
    for action in ("edges", "pieces"):
        both.look(action, track=0)
    both.look("borders")
    both.look("next_wrong", track=0)
    both.check()


def test_the_same_moves_and_a_link_repeats_them(twins):
    widget, teachers = (lw.side_by_side(X, truth=Y, strategies=["laal", "random"]) for _ in "ab")
    for one in (widget, teachers):
        one.session.run(4)
        for learner in one.learners:
            learner.retract(learner.history.row[0])
    both = twins(widget)
    both.answer(1)
    both.answer(0, row=17)
    both.answer(1, row=17)
    both.do("skip", row=both.session.query)
    both.do("undo", 2)
    both.do("redo")
    both.do("set_mode", mode="race")
    both.do("simulate", 3)
    for name, value in (("t", 4), ("t", 3), ("sigma2", 0.5)):
        both.do("tune", track=0, name=name, value=value, may_branch=False)
    both.do("undo", 3)
    both.do("redo", 2)
    both.do("set_layer", layer="reach")
    both.check_gathered(teachers)
    both.do("select_rows", mask=base64.b64encode(b"\0\x07").decode())
    both.do("answer_selection", choice=0, may_branch=True)
    both.do("seek", step=6)
    both.answer(0)
    both.do("simulate", 2)
    both.do("close_branch", track=2)
    both.do("undo")
    both.do("set_strategy", track=2, name="random", may_branch=True)
    both.do("set_layer", layer="changes")
    both.do("seek_by", steps=-1)

    text = both.page.evaluate("link.text")
    assert len(text) < 120
    both.check_gathered(teachers)
    both.page.evaluate("link.open('')")
    assert both.shown()["status"]["step"] == 5
    both.page.evaluate("text => link.open(text)", text)
    both.check()
    assert both.page.evaluate("link.text") == text


def test_the_same_playground(twins):
    both = twins(lw.playground("moons"))
    both.do("change_setup", preset="errors")
    both.do("change_setup", racers=2)
    both.do("simulate", 10)
    both.do("change_setup", game=True)
    both.do("simulate", row=5)
    both.do("tune", track=1, name="t", value=2, may_branch=False)
    both.do("simulate", row=6)
    both.do("change_setup", preset="rare")
    both.do("simulate", row=7)
    both.do("simulate", row=8)
    both.do("undo")
    both.check_gathered(lw.playground("moons"))
