"""Check an installed laal-widgets. Run it with that Python, in an empty folder."""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path

import laal_widgets as lw

CHECKOUT = Path(__file__).resolve().parent.parent


def contents(folder: Path, pattern: str) -> dict[Path, bytes]:
    files = (path for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def main() -> None:
    package = Path(lw.__file__).parent
    assert not package.is_relative_to(CHECKOUT), "this is the checkout, not an installation"
    assert shutil.which("node") is None, "node is on PATH, so this proves nothing"
    tops = {file.parts[0] for file in importlib.metadata.files("laal-widgets") or ()}
    assert all(top.startswith(("laal_widgets", "..")) for top in tops), f"stray files: {tops}"

    bundle = contents(package / "static", "**/*")
    assert bundle, "the bundle is missing"
    assert bundle == contents(CHECKOUT / "laal_widgets/static", "**/*"), "is the bundle committed?"

    command = Path(sys.executable).with_name("laal-widgets")
    subprocess.run([command, "demo", "lessons", "--no-open"], check=True)
    assert contents(Path("lessons"), "*") == contents(CHECKOUT / "notebooks", "*.ipynb")
    subprocess.run([sys.executable, "-m", "jupyterlab", "--version"], check=True)

    Path("notes.csv").write_text("body\nwrong bill\nbill too high\nlost password\nnew password\n")
    subprocess.run([command, "label", "notes.csv", "--text", "body", "--no-open"], check=True)
    learner = lw.explore("notes.csv", text="body", strategy="auto", store="notes.laal").learner
    learner.tell_many({0: "billing", 2: "login"})
    assert learner.export("notes.xlsx")["label"][2] == "login"
    print(f"{package} runs")


if __name__ == "__main__":
    main()
