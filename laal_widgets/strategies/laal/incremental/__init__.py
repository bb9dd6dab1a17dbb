"""LAAL's fast paths: after an answer, recompute only the rows whose inputs changed.

Each row is recomputed from its neighbours with the plain path's operations in the plain path's
order, never adjusted by a difference. So no rounding error builds up, and the result doesn't
depend on the order of answers, corrections and undos.
"""
