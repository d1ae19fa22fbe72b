"""Editable wheels (PEP 660), which point at a checkout and hold none of what users get."""

from __future__ import annotations

import re
from contextlib import suppress

from packaging.utils import canonicalize_name

from .. import _limits
from .._errors import WheelcheckError, hide_expected
from .._text import printable
from .._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected

# PEP 660 has no marker. These are the files of setuptools, of the 'editables' library, of meson-python and of
# scikit-build-core.
_HOOK = (
    r"__editable__[._].+|_editable_impl_.+|_.+_editable_loader\.py|_.+_editable\.pth|.+-editable\.pth|_editable_skbc_.+"
)


def refuse_editable(facts: WheelFile) -> None:
    sign = None
    with suppress(WheelcheckError):  # an unreadable wheel is for the rules to report
        sign = _sign(facts)
    if sign:
        raise WheelcheckError(
            printable(
                f"{facts.filename} is an editable wheel ({sign}): it points at a checkout, and is not what users get. "
                "Give a regular wheel, an sdist or the project folder; in tox, set package = sdist or package = wheel."
            )
        )


def _sign(facts: WheelFile) -> str | None:
    if "-0.editable-" in facts.filename:
        return "its name says so"
    at_root = [name for name in facts.archive.files if "/" not in name]
    for name in at_root:
        if "editable" in name and re.fullmatch(_HOOK, name):
            return f"it has {name}"
        if name.endswith(".pth") and _stands_for_the_code(facts, name):
            return f"{name} names a folder outside it"
    return None


def _stands_for_the_code(facts: WheelFile, name: str) -> bool:
    """Whether a .pth file has an absolute path in the place of the project's modules."""
    if not re.search(rb"(?m)^(/|[A-Za-z]:[/\\]|\\\\)", facts.archive.read(name, _limits.METADATA_SIZE)):
        return False
    # A generated _version.py or a compiled extension may be there; a regular wheel has its packages as well.
    if any(path.endswith("/__init__.py") or ("/" not in path and path.endswith(".py")) for path in facts.layout.site):
        return False
    return not facts.layout.modules or canonicalize_name(name.removesuffix(".pth").strip("_")) == facts.name
