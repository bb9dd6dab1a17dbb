"""The lesson notebooks: where they are, and which copies of them Jupyter may trust."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

FIRST = "01-xor.ipynb"
DIGESTS = Path(__file__).with_name("digests.json")
"""Of each lesson as it is shipped. In a checkout, the folder itself may hold anything."""


def shipped() -> list[Path]:
    package = Path(__file__).parent.parent
    # A wheel has them inside the package, a checkout beside it.
    for folder in (package / "notebooks", package.parent / "notebooks"):
        if (folder / FIRST).is_file():
            return sorted(folder.glob("*.ipynb"))
    raise ValueError("This installation has no lesson notebooks. Install laal-widgets again.")


def digest(content: bytes) -> str:
    """Git may have checked the file out with Windows' line endings."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def trust(copies: Iterable[Path]) -> None:
    """Sign those that are exactly a lesson, as `jupyter trust` does.

    Jupyter distrusts a notebook that comes with outputs, and after a reload shows no widget in it.
    """
    import nbformat
    from nbformat.sign import NotebookNotary

    known = json.loads(DIGESTS.read_bytes()).values()
    notary = NotebookNotary()
    with closing(notary.store):
        for content in (copy.read_bytes() for copy in copies):
            if digest(content) in known:
                notary.sign(nbformat.reads(content.decode(), as_version=4))
