"""The LAAL and AMS papers' experiments, rerun. See docs/reference/papers.md."""
