"""The map's colours. A point's *shade* is `slot * LEVELS + level`: a ramp, and a place on it."""

import colorsys
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Theme = Literal["light", "dark"]

LEVELS = 64
CLASS_SLOTS = 80
QUANTITY, ALERT, FAINT = range(CLASS_SLOTS, CLASS_SLOTS + 3)
"""The slots after the classes': a sequential ramp, a warning colour, and small grey dots."""

# Orange and purple stay apart under every kind of colour blindness, and on a washed-out projector.
_CLASSES = {
    "light": "e07b0e 5e3c99 009e73 2f9fe0 c8234f c9b100 17468f e278c0 7a4a1e 7fb82e 00696e 55555f",
    "dark": "ffa033 a68bff 2fd0a0 62c3ff ff5f7e f0e04a 4f7dff ffa6e0 c08a5a a6e04f 20a3a8 d8d8e0",
}
_QUANTITY = {"light": "e9edc9 6cc3b0 2276b4 101f5c", "dark": "2c3a5c 2a7f9e 4fc98f f7f06a"}
_NEUTRAL = {"light": "e6e4e8", "dark": "3d3d44"}
_FAINT = {"light": "8b8b94", "dark": "8e8e99"}
_ALERT = {"light": "d81b3c", "dark": "ff4d6a"}
BACKGROUND = {"light": "#ffffff", "dark": "#16161a"}
INK = {"light": "#17171c", "dark": "#f4f4f7"}

_GOLDEN_TURN = 0.381966


def _rgb(code: str) -> NDArray[np.float64]:
    return np.array(list(bytes.fromhex(code)), dtype=float)


def _class_colour(slot: int, theme: Theme) -> NDArray[np.float64]:
    listed = _CLASSES[theme].split()
    if slot < len(listed):
        return _rgb(listed[slot])
    lightness = (0.36, 0.5, 0.62)[slot % 3] + (0.12 if theme == "dark" else 0)
    channels = colorsys.hls_to_rgb(slot * _GOLDEN_TURN % 1, lightness, 0.62)
    return np.array([255 * channel for channel in channels])


@cache
def stops(theme: Theme) -> NDArray[np.uint8]:
    """(slots, 4, RGB): each ramp's evenly spaced stops. A class's third stop is its own colour."""
    neutral, paper, ink = (_rgb(c[theme].lstrip("#")) for c in (_NEUTRAL, BACKGROUND, INK))
    colours = [_class_colour(slot, theme) for slot in range(CLASS_SLOTS)]
    ramps = [[neutral, 0.5 * c + 0.5 * paper, c, 0.82 * c + 0.18 * ink] for c in colours]
    ramps.append([_rgb(code) for code in _QUANTITY[theme].split()])
    ramps += [[_rgb(_ALERT[theme])] * 4, [_rgb(_FAINT[theme])] * 4]
    return np.round(ramps).astype(np.uint8)


@cache
def colour_table(theme: Theme) -> NDArray[np.uint8]:
    """(shades, RGB)."""
    places, known = np.linspace(0, 3, LEVELS), np.arange(4)
    ramps = [[np.interp(places, known, channel) for channel in ramp.T] for ramp in stops(theme)]
    return np.round(ramps).astype(np.uint8).transpose(0, 2, 1).reshape(-1, 3)
