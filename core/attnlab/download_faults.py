"""Why a download failed, and what to do about it."""

import errno
import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from attnlab.errors import first_line
from attnlab.i18n import _


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def http_status(error: BaseException) -> int | None:
    codes = (getattr(getattr(each, "response", None), "status_code", None) for each in _chain(error))
    return next(filter(None, codes), None)


def explain_failure(error: BaseException, url: str) -> str:
    """It never quotes a proxy's address, which may hold a password."""
    causes, status, address = list(_chain(error)), http_status(error), urlsplit(url)
    if any(type(each).__name__ == "OfflineModeIsEnabled" for each in causes):
        return _("HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set, which forbids downloads. Unset it and try again.")
    if any(getattr(each, "errno", None) == errno.ENOSPC for each in causes):
        return _("The disk is full. Make room and try again.")
    if status == 429:
        return _("{host} has had too many requests from this network (HTTP 429). Wait a few minutes.").format(
            host=address.hostname
        )
    if status:
        return _("{host} answered with HTTP {status}. Try again later.").format(host=address.hostname, status=status)
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in causes):
        return _(
            "The certificate of {host} is not trusted. Sign in to this network, or set SSL_CERT_FILE for it."
        ).format(host=address.hostname)
    if isinstance(error, ValueError) and "proxy" in str(error):
        return _("A proxy setting (ALL_PROXY or HTTPS_PROXY) must start with http://, https:// or socks5://.")
    if getproxies().keys() & {"all", address.scheme} and not proxy_bypass(address.hostname or ""):
        return _(
            "{host} cannot be reached through the proxy ({cause}). Start the proxy, or check ALL_PROXY and HTTPS_PROXY."
        ).format(host=address.hostname, cause=type(error).__name__)
    cause = getattr(causes[-1], "strerror", None) or first_line(causes[-1])
    return _("{host} cannot be reached ({cause}). Go online and try again.").format(host=address.hostname, cause=cause)
