"""Several people on one job: who is asked what, where they differ, and merging their stores."""
