"""Images, from pixel arrays or from files: as features, and as pictures for the card."""

import base64
import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from laal_widgets import cache
from laal_widgets.arrays import Bools, Floats
from laal_widgets.progress import progress

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".jpe", ".gif", ".bmp", ".webp", ".tif", ".tiff"),
    *(".avif", ".jp2", ".pbm", ".pgm", ".ppm"),
)
CARD_SIDE = 640
THUMBNAIL_SIDE = 16
PIXELATED_SIDE = 64
# Part of the cache key: raise it whenever the same files would give other thumbnails.
RECIPE = 2


class PixelImages:
    """An (n, h, w) array of grey images, or (n, h, w, 3 or 4) of colour ones."""

    def __init__(self, pixels: NDArray[Any]) -> None:
        self._pixels = pixels
        self.pixelated = max(pixels.shape[1:3]) <= PIXELATED_SIDE
        # One scale for all, so that a faint image looks faint beside the others.
        self._black, self._white = min(float(pixels.min()), 0.0), float(pixels.max())

    def beside(self, pixels: NDArray[Any]) -> "PixelImages":
        """Other images, on the scale of these."""
        other = PixelImages(pixels.clip(self._black, self._white))
        other._black, other._white = self._black, self._white
        return other

    @cached_property
    def digests(self) -> NDArray[np.uint64]:
        pictures = (np.ascontiguousarray(picture, np.float32) for picture in self._pixels)
        return np.array([_digest(picture.tobytes()) for picture in pictures], dtype=np.uint64)

    @property
    def appearances(self) -> list[Any]:
        """Equal for two rows, of any data, only if their pictures are."""
        setting = self._black, self._white, self._pixels.shape[1:]
        return [(digest, *setting) for digest in self.digests.tolist()]

    def picture(self, row: int, side: int) -> "Image":
        return _flattened(self._image(row), side)

    def data_url(self, row: int) -> str:
        return _data_url(self._image(row), "png")

    def _image(self, row: int) -> "Image":
        from PIL import Image

        shades = (self._pixels[row] - self._black) / (self._white - self._black or 1)
        return Image.fromarray(np.round(255 * shades).astype(np.uint8))


class PathImages:
    """Image files, opened only when they are needed. A row with no image has None."""

    pixelated = False

    def __init__(self, paths: Sequence[Path | None]) -> None:
        self.paths = paths
        self.readable: Bools | None = None
        """For each file, if making their features has found some that can't be read."""

    @cached_property
    def digests(self) -> NDArray[np.uint64]:
        """A hash of each file's bytes."""

        def compute() -> cache.Arrays:
            files = map(_contents, progress(self.paths, "Recognising images"))
            return {"digests": np.fromiter(map(_digest, files), dtype=np.uint64)}

        key = cache.content_key("digests", [_stamp(path) for path in self.paths])
        return cache.cached(key, compute)["digests"]

    @property
    def appearances(self) -> list[Any]:
        return list(self.digests.tolist())

    def picture(self, row: int, side: int) -> "Image":
        return _opened(self.paths[row], side)

    def data_url(self, row: int) -> str:
        image = _opened(self.paths[row], CARD_SIDE)
        return _data_url(image, "png" if max(image.size) <= 256 else "jpeg")

    def problem(self, row: int) -> str:
        try:
            _opened(self.paths[row], THUMBNAIL_SIDE)
        except ValueError as error:
            return str(error)
        return ""

    def thumbnails(self) -> tuple[Floats, Bools]:
        """Each image's colours on a small grid, from 0 to 1, and whether it could be read."""
        arrays = cache.cached(
            cache.content_key("thumbnails", RECIPE, THUMBNAIL_SIDE, self.digests), self._shrink
        )
        return arrays["pixels"].astype(np.float32) / 255, arrays["readable"]

    def _shrink(self) -> cache.Arrays:
        size = (THUMBNAIL_SIDE, THUMBNAIL_SIDE)
        pixels = np.zeros((len(self.paths), 3 * THUMBNAIL_SIDE**2), dtype=np.uint8)
        readable = np.zeros(len(self.paths), dtype=bool)
        for row, path in enumerate(progress(self.paths, "Reading images")):
            try:
                pixels[row] = np.asarray(_opened(path, 8 * THUMBNAIL_SIDE).resize(size)).ravel()
            except ValueError:
                continue  # the card says what is wrong with this one
            readable[row] = True
        return {"pixels": pixels, "readable": readable}


def _stamp(path: Path | None) -> tuple[Any, ...] | None:
    """Changes when a file is replaced, even by one of the same size and date."""
    try:
        about = path.stat() if path else None
    except (OSError, ValueError):
        return None
    return about and (str(path), about.st_size, about.st_mtime_ns, about.st_ctime_ns, about.st_ino)


def _contents(path: Path | None) -> bytes:
    try:
        return path.read_bytes() if path and path.is_file() else b""
    except (OSError, ValueError):
        return b""


def _digest(contents: bytes) -> int:
    """Part of the store's format."""
    return int.from_bytes(hashlib.sha256(contents).digest()[:8], "little")


def _opened(path: Path | None, side: int) -> "Image":
    """The image upright, in RGB on a plain ground, and at most `side` pixels each way."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    if path is None:
        raise ValueError("This row names no image.")
    try:
        # Given a path, Pillow maps a grey TIFF into memory, and garbles it if it is rotated.
        with path.open("rb") as stream, Image.open(stream) as file:
            file.draft(None, (side, side))
            file.load()
            # Pillow turns the picture first, and only then trips over tags of the wrong type.
            with suppress(Exception):
                ImageOps.exif_transpose(file, in_place=True)
            image = file.copy()
    except FileNotFoundError:
        raise ValueError(f"The image {path} is missing.") from None
    except UnidentifiedImageError:
        raise ValueError(f"The image {path} can't be read: it is damaged, or no image.") from None
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise ValueError(f"The image {path} can't be read: {error}") from None
    if image.mode.startswith(("I", "F")):  # 16-bit scans would be clipped to white
        shades = np.nan_to_num(np.asarray(image, dtype=float)).clip(0)
        # Cameras and scanners often use only 8 or 12 of the 16 bits.
        whites = (1, 255, 4095, 65535)[image.mode != "F" :]
        white = next((white for white in whites if white >= shades.max()), shades.max())
        image = Image.fromarray(np.round(255 * shades / white).astype(np.uint8))
    return _flattened(image, side)


def _flattened(image: "Image", side: int) -> "Image":
    from PIL import Image

    image = image.convert("RGBA")
    image.thumbnail((side, side))
    return Image.alpha_composite(Image.new("RGBA", image.size, _ground(image)), image).convert(
        "RGB"
    )


def _ground(image: "Image") -> str:
    """White, unless all that is drawn would vanish on it."""
    if image.getchannel("A").getextrema() == (255, 255):
        return "white"
    pixels = np.asarray(image).reshape(-1, 4)
    drawn = pixels[pixels[:, 3] > 127, :3]
    return "dimgrey" if len(drawn) and (drawn.min(axis=1) > 220).mean() > 0.9 else "white"


def _data_url(image: "Image", kind: str) -> str:
    image.thumbnail((CARD_SIDE, CARD_SIDE))
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=88)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
