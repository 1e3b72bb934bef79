"""The start: the home page is prepared while the browser loads, and PyTorch loads behind the first page."""

import inspect
import sys
import threading
from contextlib import suppress

from attnlab.errors import LabError

SECONDS_TO_DRAW = 1.0  # meanwhile the browser needs the cores


def _prepare() -> None:
    import attnlab.topics.play.view
    import attnlab.ui.shell.every_page
    import attnlab.ui.widgets.page  # noqa: F401
    from attnlab.ui.state.models import prepare_default_model

    with suppress(LabError):  # the page will say it
        prepare_default_model()
    inspect.stack()  # Streamlit calls this for its first element, and the first call is slow


def _load_pytorch() -> None:
    import torch

    torch.set_num_threads(1)  # small work gains nothing from more, and stalls when a run has a core


_preparing = threading.Thread(target=_prepare, daemon=True)
_loading = threading.Timer(SECONDS_TO_DRAW, _load_pytorch)
_loading.daemon = True


def prepare_behind() -> None:
    _preparing.start()


def wait_until_prepared() -> None:
    """Two threads that import the same modules can each meet one that is half done."""
    if _preparing.is_alive():
        _preparing.join()


def load_pytorch_behind() -> None:
    with suppress(RuntimeError):  # it has started already
        _loading.start()


def has_pytorch() -> bool:
    """It may still be loading, and then a view waits for the rest."""
    return "torch" in sys.modules
