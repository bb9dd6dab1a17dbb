"""Columns, texts and images, turned into a feature matrix."""
