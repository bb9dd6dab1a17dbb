"""Each class's share of the rows, overall and by group. proof/shares.py has the statistics."""
