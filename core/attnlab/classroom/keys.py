"""The key that lifts a visitor's limits, and the cookies that tell visitors apart."""

import hashlib
import os
import secrets

CLASSROOM_KEY, CLASSROOM_ADDRESS = "ATTNLAB_CLASSROOM_KEY", "ATTNLAB_CLASSROOM_ADDRESS"  # set by the CLI for the app
VISITOR_COOKIE, KEY_COOKIE = "attnlab_visitor", "attnlab_lecturer"
PRIVATE_HEADER = "x-attnlab-private"  # set by the gate if the connection is encrypted or local
STUDENT_UPLOAD_BYTES = 10_000_000


def new_key() -> str:
    return "-".join(secrets.token_hex(2) for _part in range(4))


def classroom_key() -> str | None:
    return os.environ.get(CLASSROOM_KEY) or None


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def proves(cookie: str, key: str) -> bool:
    return secrets.compare_digest(cookie.encode(errors="replace"), digest(key).encode())
