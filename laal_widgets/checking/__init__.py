"""Blind checks of the inferred labels: audits, and the estimate and proof of a target."""
