"""Bridges to scikit-learn and scikit-activeml. `import laal_widgets` doesn't load them."""

from laal_widgets.adapters.estimators import AMSClassifier, LAALClassifier
from laal_widgets.adapters.scikit_activeml import ScikitActiveML

__all__ = ["AMSClassifier", "LAALClassifier", "ScikitActiveML"]
