"""The only owner of state: the log of answers, the store and what derives from them."""
