"""The checks of `attnlab doctor`. They download nothing, and change no run or model."""

import platform
import tempfile
from collections.abc import Callable
from importlib import metadata

from packaging.requirements import Requirement

from attnlab import __version__
from attnlab.errors import LabError, first_line
from attnlab.i18n import _
from attnlab.resources import bytes_in, free_disk_bytes, free_host_bytes
from attnlab.storage import home
from attnlab.upkeep.report import Report, size_text

LEAST_MEMORY, LEAST_DISK = 2e9, 1e9  # bytes: room for BERT beside a live run
_HEADLINE = ("torch", "streamlit", "transformers")


def _installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _versions(report: Report) -> None:
    declared = metadata.requires("attention-lab") if _installed("attention-lab") else None
    needed = [each for each in map(Requirement, declared or _HEADLINE) if not each.marker or each.marker.evaluate()]
    found = {each.name: _installed(each.name) for each in needed}
    report.facts["system"] = platform.platform()
    report.facts["versions"] = {"attnlab": __version__, "python": platform.python_version(), **found}
    listed = ", ".join(f"{name} {found.get(name) or '–'}" for name in _HEADLINE)
    report.add("versions", f"Attention Lab {__version__}, Python {platform.python_version()}, {listed}")
    report.add("system", platform.platform())
    for each in needed:
        if not (version := found[each.name]) or not each.specifier.contains(version, prereleases=True):
            finding = _("The lab needs {wanted}, and the installed version is: {version}.")
            report.add(
                f"package {each.name}",
                finding.format(wanted=each, version=version or _("none")),
                f'python -m pip install "{each}"',
                failed=bool(declared),  # uninstalled, it only trains and decodes
            )


def _room(report: Report) -> None:
    memory, disk = free_host_bytes(), free_disk_bytes(home())
    report.facts["free_bytes"] = {"memory": memory, "disk": disk}
    report.add(
        "memory",
        _("Free memory: {size}").format(size=size_text(memory)),
        _("Close other programs before you open a Hugging Face model.") if memory < LEAST_MEMORY else "",
    )
    report.add(
        "disk",
        _("Free disk: {size}").format(size=size_text(disk)),
        _("Run `attnlab clean`, or set ATTNLAB_HOME to a folder on another disk.") if disk < LEAST_DISK else "",
    )


def _home(report: Report) -> None:
    try:
        home().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home()).close()
    except OSError as error:
        finding = _("Cannot write in {folder}: {cause}.").format(folder=home(), cause=error.strerror)
        report.add("home", finding, _("Set ATTNLAB_HOME to a folder that you may write in."), failed=True)
        return
    parts = {each.name: size for each in sorted(home().iterdir()) if (size := bytes_in(each))}
    report.facts["home"] = {"folder": str(home()), "bytes": sum(parts.values()), "parts": parts}
    finding = _("ATTNLAB_HOME is {folder} and holds {size}").format(folder=home(), size=size_text(sum(parts.values())))
    listed = ", ".join(f"{name} {size_text(size)}" for name, size in parts.items())
    report.add("home", f"{finding} ({listed})" if listed else finding)


def _downloads(report: Report) -> None:
    from attnlab.data import downloads
    from attnlab.subjects.hub import catalogue, files

    fetched = {name: bool(files.local_copy(name.removeprefix(files.PREFIX))) for name in catalogue.OFFERED}
    fetched |= {name: bool(downloads.local_file(name)) for name in downloads.public_files()}
    report.facts["fetched"] = fetched
    here = dict.fromkeys(catalogue.OFFERED.get(name, name.partition("/")[0]) for name in fetched if fetched[name])
    missing = [name for name in (*catalogue.IN_LESSONS, *downloads.IN_LESSONS) if not fetched[name]]
    report.add("downloads", _("Fetched: {names}").format(names=", ".join(here) or _("none")))
    if missing:
        names = ", ".join(catalogue.OFFERED.get(name, name) for name in missing)
        finding = _("Not fetched, but used in some lessons: {names}").format(names=names)
        report.add("lessons", finding, _("Run `attnlab fetch` while you are online."))


def _font(report: Report) -> None:
    from attnlab.exports.pictures import fonts_for

    families, notes = fonts_for("注意力")
    report.facts["chinese_font"] = font = None if notes else families[-1]
    remedy = _("Chinese labels in saved pictures need one. Install Noto Sans CJK.") if not font else ""
    report.add("font", _("Chinese font: {name}").format(name=font or _("none")), remedy)


def _devices(report: Report) -> None:
    from attnlab.upkeep.device_checks import check_devices

    check_devices(report)


def examine(tell: Callable[[str], None]) -> Report:
    """A part that cannot even be imported is a finding too, since that is when a user needs this most."""
    report = Report()
    tell(_("Checking. This translates and trains on each device, which takes a few seconds…"))
    for part in (_versions, _room, _home, _downloads, _font, _devices):
        try:
            part(report)
        except LabError as error:  # it names its own remedy
            report.add(part.__name__.lstrip("_"), str(error), failed=True)
        except Exception as error:
            name = part.__name__.lstrip("_")
            finding = _("The check of '{name}' failed: {cause}").format(name=name, cause=first_line(error))
            report.add(name, finding, _("Install the lab again in a new virtual environment."), failed=True)
    return report
