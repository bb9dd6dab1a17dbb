"""The statistics of finishing a job, on plain arrays. docs/target.md has the argument."""
