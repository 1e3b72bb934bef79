"""Many files as one, for worker.js: a line of JSON with their names and sizes, and then their contents."""

import json
from collections.abc import Mapping


def bundle(files: Mapping[str, bytes]) -> bytes:
    index = json.dumps([[path, len(content)] for path, content in files.items()]).encode()
    return b"".join([index, b"\n", *files.values()])
