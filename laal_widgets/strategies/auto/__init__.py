"""A Gaussian process that learns from the answers which notion of similarity to trust."""

from laal_widgets.strategies.auto.strategy import Auto

__all__ = ["Auto"]
