"""What `embed=` does: texts and images become vectors, by a model or by the user's own function."""

from laal_widgets.data.features.embedding.choice import Embedder

__all__ = ["Embedder"]
