"""Learners on show: their tracks, the row on the card, and the work in the background."""
