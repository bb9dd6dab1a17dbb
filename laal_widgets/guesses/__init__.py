"""Labels that nobody has checked, and answers that the others contradict. Works on any strategy."""
