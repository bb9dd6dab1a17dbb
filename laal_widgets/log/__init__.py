"""The log of everything that people did: its events, its file, and what it adds up to."""
