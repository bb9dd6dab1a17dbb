"""Why each wrong row is wrong, how that changes over a run, and what would mend it."""
