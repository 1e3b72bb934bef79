"""The lab and the assignment as notebooks: for a student, or with the solutions. Nothing here imports PyTorch.

An English text has all the code. A translation marks the place of each code cell with an empty one.
"""

import json
import re
from pathlib import Path
from typing import Any

from attnlab.errors import LabError
from attnlab.i18n import _, language
from attnlab.storage import cannot_write

FOLDER = Path(__file__).with_name("notebooks")
UNMARKED = "unmarked"  # the tag of a slow cell that marking need not run
_REWARD = "# reward\n"
_SOLUTION = re.compile(r"    # solution\n((?:\n*    .*\n)+)")


def _parts(name: str, code: str) -> list[str]:
    """Prose and code, by turns."""
    text = re.sub(r"<!--.*-->\n", "", (FOLDER / code / f"{name}.md").read_text(encoding="utf-8"))
    return re.split(r"```python\n(.*?)```", text, flags=re.DOTALL)


def _installer(address: str) -> str:
    if address.startswith("-") or not address.isprintable():
        raise LabError(
            _("Give an address that pip takes, such as https://example.org/attention_lab-1.0-py3-none-any.whl.")
        )
    return _parts("install", "en")[1].replace('""  # address', repr(address.strip()))


def notebook(solutions: bool, assignment: bool = False, install_from: str = "") -> dict[str, Any]:
    name = "assignment" if assignment else "lab"
    parts = _parts(name, language())
    blank = "    raise NotImplementedError  # your code here\n"
    parts[1::2] = [_SOLUTION.sub(r"\1" if solutions else blank, each) for each in _parts(name, "en")[1::2]]
    parts[1:1] = [_installer(install_from), ""]
    if solutions:
        parts[-1] += "\n" + _parts("teacher", language())[0]
    cells: list[dict[str, Any]] = []
    for number, part in enumerate(parts):
        kind: dict[str, Any] = (
            {"cell_type": "code", "execution_count": None, "outputs": []} if number % 2 else {"cell_type": "markdown"}
        )
        if source := part.removeprefix(_REWARD).strip():
            metadata = {"tags": [UNMARKED]} if part.startswith(_REWARD) else {}
            cells.append({**kind, "id": f"cell-{number}", "metadata": metadata, "source": source})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def write_notebook(folder: Path, solutions: bool, assignment: bool = False, install_from: str = "") -> Path:
    names = ("assignment", "assignment-solutions") if assignment else ("exercises", "solutions")
    path, content = folder / f"{names[solutions]}.ipynb", notebook(solutions, assignment, install_from)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            json.dump(content, file, indent=1, ensure_ascii=False)
    except OSError as error:
        if path.exists() and isinstance(error, FileExistsError):
            raise LabError(
                _("{path} already exists, and may hold your work. Move it, or choose another folder.").format(path=path)
            ) from error
        raise cannot_write(path, error) from error
    return path
