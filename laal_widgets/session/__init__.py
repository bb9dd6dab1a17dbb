"""What is on show, who gets each answer, and the worker that computes the results."""
