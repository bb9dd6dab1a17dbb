"""One module a method. Arrays in, arrays out."""
