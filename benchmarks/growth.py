"""Time and memory as the input grows. Each corpus is Multi30k, repeated."""

import csv
import json
import os
import tempfile
import time
from contextlib import redirect_stdout
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from attnlab.cli.main import app
from attnlab.data.datasets import DATASETS, load_test_set
from attnlab.saved.metrics import read_rows


def write_corpus(folder: str, pairs: int) -> list[str]:
    captions, paths = DATASETS["multi30k-en-de"]().train, [Path(folder, f"{pairs}.{side}") for side in ("en", "de")]
    for side, path in enumerate(paths):
        with path.open("w", encoding="utf-8") as file:
            file.writelines(pair[side] + "\n" for pair in islice(cycle(captions), pairs))
    return list(map(str, paths))


def write_table(folder: str, pairs: int, extension: str) -> str:
    path = Path(folder, f"{pairs}.{extension}")
    rows = [("en", "de"), *islice(cycle(DATASETS["multi30k-en-de"]().train), pairs)]
    if extension == "xlsx":
        import openpyxl

        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
        workbook.save(path)
        return str(path)
    with path.open("w", encoding="utf-8", newline="") as file:
        if extension == "jsonl":
            file.writelines(json.dumps({"translation": {"en": en, "de": de}}) + "\n" for en, de in rows[1:])
        else:
            csv.writer(file, "excel-tab" if extension == "tsv" else "excel").writerows(rows)
    return str(path)


def write_sentences(folder: str, lines: int) -> str:
    path, sentences = Path(folder, f"{lines}.txt"), load_test_set("multi30k-val")[:512]
    path.write_text("".join(text + "\n" for text, _ in islice(cycle(sentences), lines)), encoding="utf-8")
    return str(path)


def command(arguments: list[str]) -> dict[str, Any]:
    """An `attnlab` command, without Python's start-up and imports, which would flatter the ratio."""
    import attnlab.training.session  # noqa: F401

    started = time.perf_counter()
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
        app(arguments, standalone_mode=False)
    return {"seconds": time.perf_counter() - started}


def training(recipe: str, files: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["train", recipe, "--out", folder, "--device", "cpu", *(f"--data={each}" for each in files)]
        result = command(arguments + [f"--set={key}={value}" for key, value in settings.items()])
        last = read_rows(Path(folder, "metrics.jsonl"), "train")[-1]
    return result | {"tokens_per_second": last["tokens_per_second"]}
