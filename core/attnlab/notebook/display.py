"""An output of the notebook's cell that can be replaced. Outside a notebook it does nothing."""

import sys
from typing import Any


def kernel_shell() -> Any:
    """None in a script or a terminal."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


class Output:
    def __init__(self) -> None:
        self._handle: Any = None

    def show(self, bundle: dict[str, Any]) -> None:
        if self._handle:
            self._handle.update(bundle, raw=True)
        elif kernel_shell():
            from IPython.display import display

            self._handle = display(bundle, raw=True, display_id=True)
