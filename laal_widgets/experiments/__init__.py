"""Simulated oracles and comparisons of strategies."""
