"""The statistics of finishing a job, on plain arrays. docs/reference/target.md has the argument."""
