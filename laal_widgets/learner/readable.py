"""A row whose image can't be read is asked last."""

from laal_widgets.arrays import Bools
from laal_widgets.data.images import PathImages
from laal_widgets.learner.feature import Feature
from laal_widgets.log.state import State


class ReadableRows(Feature):
    """A broken image gets the median's features, which would make it the most typical row."""

    def preferred_rows(self, state: State) -> Bools | None:
        images = state.task.dataset.images
        return images.readable if isinstance(images, PathImages) else None
