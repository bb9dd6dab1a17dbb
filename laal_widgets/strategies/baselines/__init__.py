"""The methods that the two papers compare themselves with."""

from laal_widgets.strategies.baselines.bayes import BayesUncertainty
from laal_widgets.strategies.baselines.classifiers import KNN, SVM, Harmonic
from laal_widgets.strategies.baselines.mixtures import COMB, Osugi
from laal_widgets.strategies.baselines.plus_explore import PlusExplore
from laal_widgets.strategies.baselines.sigma_search import LLGC, SIC
from laal_widgets.strategies.baselines.svm import FarthestFirst, Simple

__all__ = [
    "COMB",
    "KNN",
    "LLGC",
    "SIC",
    "SVM",
    "BayesUncertainty",
    "FarthestFirst",
    "Harmonic",
    "Osugi",
    "PlusExplore",
    "Simple",
]
