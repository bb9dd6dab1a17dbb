"""Neighbours, edge weights and the 2-D layout."""
