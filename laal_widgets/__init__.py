"""Watch graph-based active learning think in Jupyter, and act as its oracle."""

import sys

from laal_widgets import datasets
from laal_widgets.api import Learner
from laal_widgets.comparison import compare
from laal_widgets.data.read.reading import read_table
from laal_widgets.export.new_rows import NewRowsWarning
from laal_widgets.learner.learner import DataChangedWarning
from laal_widgets.log.database import StoreError
from laal_widgets.strategies import offers
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.auto import Auto
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Belief, Problem, Query, Strategy
from laal_widgets.widgets.entry_points import explore, playground, side_by_side
from laal_widgets.widgets.parts import Card, Chart, Diffusion, Map, Timeline
from laal_widgets.widgets.session import Session

__version__ = "0.3.0"

__all__ = [
    "AMS",
    "LAAL",
    "Auto",
    "Belief",
    "Card",
    "Chart",
    "DataChangedWarning",
    "Diffusion",
    "Learner",
    "Map",
    "NewRowsWarning",
    "Problem",
    "Query",
    "Session",
    "StoreError",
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

# Before they had public names, programs imported these two from the modules that defined them.
sys.modules["laal_widgets.learner.database"] = sys.modules[StoreError.__module__]
sys.modules["laal_widgets.learner.new_rows"] = sys.modules[NewRowsWarning.__module__]
