"""Finding the rows of one class, its *hits*. checking/recall.py proves how many were seen."""
