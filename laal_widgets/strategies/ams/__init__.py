"""Active Model Selection (Zhao, Wang, Zhang and Song), as published and repaired."""

from laal_widgets.strategies.ams.strategy import AMS

__all__ = ["AMS"]
