"""Neighbours of many rows in near-linear time, with NumPy and SciPy alone.

docs/reference/performance.md describes the method, and why it is no index library's.
"""

from laal_widgets.graph.approximate.search import search

__all__ = ["search"]
