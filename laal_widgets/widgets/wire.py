"""Arrays and bytes inside JSON messages, as binary buffers. Mirrored in js/src/link/wire.ts."""

import math
from typing import Any

import numpy as np


def pack(message: Any) -> tuple[Any, list[bytes]]:
    """Named tuples become objects."""
    buffers: list[bytes] = []

    def plain(value: Any) -> Any:
        if isinstance(value, bytes):
            value = np.frombuffer(value, dtype=np.uint8)
        if isinstance(value, np.ndarray):
            buffers.append(value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes())
            return {"$buffer": len(buffers) - 1, "type": value.dtype.name}
        if hasattr(value, "_asdict"):
            value = value._asdict()
        if isinstance(value, dict):
            return {name: plain(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, np.generic):
            value = value.item()
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return plain(message), buffers
