"""Set up .venv and open JupyterLab on the XOR notebook. Arguments go to JupyterLab."""

import sys

from environment import hand_over, prepare

if __name__ == "__main__":
    prepare()
    hand_over("-m", "laal_widgets.cli", "demo", "notebooks", "--", *sys.argv[1:])
