"""The LAAL and AMS papers' experiments, rerun. See docs/papers.md."""
