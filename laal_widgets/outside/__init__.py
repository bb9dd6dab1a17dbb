"""Rows outside the data, on plain arrays: their scores, and how familiar they are."""
