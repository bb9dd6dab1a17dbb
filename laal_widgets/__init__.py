"""Watch graph-based active learning think in Jupyter, and act as its oracle."""

from laal_widgets import datasets
from laal_widgets.comparison import compare
from laal_widgets.data.read.reading import read_table
from laal_widgets.learner.learner import Learner
from laal_widgets.session.session import Session
from laal_widgets.strategies import offers
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.auto import Auto
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Belief, Problem, Query, Strategy
from laal_widgets.widgets.entry_points import explore, playground, side_by_side
from laal_widgets.widgets.parts import Card, Chart, Diffusion, Map, Timeline

__all__ = [
    "AMS",
    "LAAL",
    "Auto",
    "Belief",
    "Card",
    "Chart",
    "Diffusion",
    "Learner",
    "Map",
    "Problem",
    "Query",
    "Session",
    "Strategy",
    "Timeline",
    "compare",
    "datasets",
    "explore",
    "offers",
    "playground",
    "read_table",
    "side_by_side",
]
