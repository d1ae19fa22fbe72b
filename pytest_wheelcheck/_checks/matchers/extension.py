"""assert_extension: a module is compiled, and for what the wheel's tags promise."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._analysis.binaries.abi import reasons_not_importable, tags_with_targets
from ..._analysis.binaries.obstacles import obstacles_to
from ..._analysis.binaries.targets import built_for
from ..._errors import WheelcheckError, hide_expected
from ..._text import did_you_mean, listing, printable, shortened
from ..._wheel.binaries import NativeFile
from ..._wheel.layout import split_extension
from ..._wheel.tags import tag_text
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem
from .arguments import at_least_one

__tracebackhide__ = hide_expected

_BUILD_IT = (
    "look in the build log for a compile that failed or was skipped, and check that the build declares the "
    "extension under this dotted name"
)
_REBUILD_IT = "build in a clean tree, with the Python and the compiler of the wheel's target"
_ASK_THE_RULES = "run `wheelcheck check` on the wheel, which gives the cause and the fix for each of these"
_RETAG_IT = "make the backend tag the wheel for its platform; it does so when it builds the extension itself"


def extensions(evidence: Evidence, modules: Iterable[str]) -> Iterator[Problem]:
    names = list(dict.fromkeys(at_least_one(modules, "assert_extension", "module name")))
    for name in names:
        if any(char in name for char in "/\\*") or name.endswith((".so", ".pyd")):
            raise WheelcheckError(f"assert_extension() takes dotted module names such as 'pkg._core', not {name!r}")
    evidence.wheel.require_intact()
    yield from filter(None, (_problem(evidence.wheel, name) for name in names))


def _problem(wheel: WheelFile, module: str) -> Problem | None:
    paths = [path for path in wheel.layout.modules.get(module, ()) if split_extension(path)]
    if not paths:
        return _absent(wheel, module)
    unusable: dict[str, str] = {}
    variants: list[NativeFile] = []
    for path in paths:
        native = wheel.scanned[path].binary
        if reason := _unusable(native):
            unusable[path] = reason
        elif native:
            variants.append(native)
    if not variants:
        return _explain(f"{module}: not an extension module", unusable, _BUILD_IT)
    if "pure" in wheel.platforms:
        reasons = {binary.path: f"built for {built_for(binary)}" for binary in variants}
        return _explain(f"{module}: compiled, but the wheel is tagged for any platform", reasons, _RETAG_IT)
    promises = tags_with_targets(wheel)
    if not promises:
        raise WheelcheckError(printable(f"{wheel.filename}: cannot tell what loads under {tag_text(wheel.filename)}"))
    for tag, target in promises:
        running = [binary for binary in variants if target.image_of(binary)]
        reasons = reasons_not_importable(wheel, running, tag, target)
        if reasons or not running:
            platforms = {binary.path: f"built for {built_for(binary)}" for binary in variants}
            return _explain(f"{module}: nothing loads under {tag}", platforms | reasons | unusable, _REBUILD_IT)
        loading = [binary for binary in running if not reasons_not_importable(wheel, [binary], tag, target)]
        obstacles = {binary.path: next(obstacles_to(wheel, binary, target), "") for binary in loading}
        if all(obstacles.values()):
            return _explain(f"{module}: nothing loads under {tag}", obstacles, _ASK_THE_RULES)
    return None


def _unusable(binary: NativeFile | None) -> str | None:
    if binary is None:
        return "not native code"
    if binary.damage:
        return f"damaged: {binary.damage}"
    if binary.has_init is False and not binary.is_extension:
        return "a plain library: it has no init function for this module name"
    return None


def _explain(headline: str, reasons: dict[str, str], fix: str) -> Problem:
    details = shortened([f"{path} is {reason}" for path, reason in reasons.items()])
    return Problem(headline, tuple(reasons), fix, details=tuple(details))


def _absent(wheel: WheelFile, module: str) -> Problem:
    compiled = {binary.path for binary in wheel.binaries if binary.is_extension}
    shipped = sorted(name for name, paths in wheel.layout.modules.items() if compiled.intersection(paths))
    last = module.rpartition(".")[2]
    elsewhere = [name for name in shipped if name.rpartition(".")[2] == last]
    guess = f" (did you mean {elsewhere[0]!r}?)" if elsewhere else did_you_mean(module, shipped)
    details = []
    prefix = module.replace(".", "/") + "."
    if near := [path for path in wheel.layout.site if path.startswith(prefix)]:
        details.append(f"under that name the wheel has only {listing(near)}")
    details.append(f"its extension modules are {listing(shipped)}" if shipped else "it has no extension modules")
    return Problem(f"{module}: no such extension module{guess}", tuple(near), _BUILD_IT, details=tuple(details))
