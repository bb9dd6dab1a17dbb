"""Images, from pixel arrays or from files: as features, and as pictures for the card."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from laal_widgets import cache
from laal_widgets.arrays import Bools, Floats
from laal_widgets.progress import progress

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff")
CARD_SIDE = 640
THUMBNAIL_SIDE = 16
PIXELATED_SIDE = 64


class PixelImages:
    """An (n, h, w) array of grey images, or (n, h, w, 3 or 4) of colour ones."""

    def __init__(self, pixels: NDArray[Any]) -> None:
        self._pixels = pixels
        self.pixelated = max(pixels.shape[1:3]) <= PIXELATED_SIDE
        # One scale for all, so that a faint image looks faint beside the others.
        self._black, self._white = min(float(pixels.min()), 0.0), float(pixels.max())

    def data_url(self, row: int) -> str:
        from PIL import Image

        shades = (self._pixels[row] - self._black) / (self._white - self._black or 1)
        return _data_url(Image.fromarray(np.round(255 * shades).astype(np.uint8)), "png")


class PathImages:
    """Image files, opened only when they are needed. A row with no image has None."""

    pixelated = False

    def __init__(self, paths: Sequence[Path | None]) -> None:
        self._paths = paths

    def data_url(self, row: int) -> str:
        image = _opened(self._paths[row], CARD_SIDE)
        return _data_url(image, "png" if max(image.size) <= 256 else "jpeg")

    def problem(self, row: int) -> str:
        try:
            _opened(self._paths[row], THUMBNAIL_SIDE)
        except ValueError as error:
            return str(error)
        return ""

    def thumbnails(self) -> tuple[Floats, Bools]:
        """Each image's colours on a small grid, from 0 to 1, and whether it could be read."""
        stamps = [_stamp(path) for path in self._paths]
        arrays = cache.cached(cache.content_key("thumbnails", THUMBNAIL_SIDE, stamps), self._shrink)
        return arrays["pixels"].astype(np.float32) / 255, arrays["readable"]

    def _shrink(self) -> cache.Arrays:
        size = (THUMBNAIL_SIDE, THUMBNAIL_SIDE)
        pixels = np.zeros((len(self._paths), 3 * THUMBNAIL_SIDE**2), dtype=np.uint8)
        readable = np.zeros(len(self._paths), dtype=bool)
        for row, path in enumerate(progress(self._paths, "Reading images")):
            try:
                pixels[row] = np.asarray(_opened(path, 8 * THUMBNAIL_SIDE).resize(size)).ravel()
            except ValueError:
                continue  # the card says what is wrong with this one
            readable[row] = True
        return {"pixels": pixels, "readable": readable}


def list_images(folder: Path) -> list[str]:
    """The images in `folder` and below it, as sorted relative paths. Hidden files are left out."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = sorted(
        path.as_posix()
        for path in found
        if path.suffix.lower() in SUFFIXES and not any(p.startswith(".") for p in path.parts)
    )
    if not names:
        raise ValueError(
            f"The folder {folder} holds no images ({', '.join(SUFFIXES)}). "
            "For a table, give the path of the file itself."
        )
    return names


def _stamp(path: Path | None) -> tuple[str, int, int] | None:
    try:
        return None if path is None else (str(path), path.stat().st_size, path.stat().st_mtime_ns)
    except (OSError, ValueError):
        return None


def _opened(path: Path | None, side: int) -> "Image":
    """The image upright, in RGB on white, and at most `side` pixels each way."""
    from PIL import Image, ImageOps

    if path is None:
        raise ValueError("This row names no image.")
    try:
        with Image.open(path) as file:
            file.draft(None, (side, side))
            image = ImageOps.exif_transpose(file)
    except FileNotFoundError:
        raise ValueError(f"The image {path} is missing.") from None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"The image {path} can't be read: {error}") from None
    if image.mode.startswith(("I", "F")):  # 16-bit scans would be clipped to white
        shades = np.nan_to_num(np.asarray(image, dtype=float)).clip(0)
        image = Image.fromarray((255 * shades / (shades.max() or 1)).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((side, side))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _data_url(image: "Image", kind: str) -> str:
    image.thumbnail((CARD_SIDE, CARD_SIDE))
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=88)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
