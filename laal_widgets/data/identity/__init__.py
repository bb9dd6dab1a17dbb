"""Which row is which, after the data was sorted, edited or saved anew."""
