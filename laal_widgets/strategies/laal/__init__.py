"""Label-Adapted Active Learning (Kushnir, KDD 2014), and other query rules on its classifier."""

from laal_widgets.strategies.laal.strategy import LAAL

__all__ = ["LAAL"]
