"""From the log to results: every call to a strategy, and the learner that a program holds."""
