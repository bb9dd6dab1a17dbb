"""Results as frames and files: the data's rows, new rows, and the report."""
