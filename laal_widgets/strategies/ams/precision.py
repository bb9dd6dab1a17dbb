"""How closely AMS's systems are solved."""

# An iterative solver's residual, as a share of the right-hand side's largest entry: for the
# classifier and the objectives, and for the gains, which only rank rows.
FINE, ROUGH = 1e-9, 1e-5
# Smaller values are raised to this, because their products would be subnormal numbers, on which a
# processor is many times slower.
TINY = 1e-100
