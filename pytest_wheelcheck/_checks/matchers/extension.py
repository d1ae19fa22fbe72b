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
        is_path_or_glob = any(char in name for char in "/\\*")
        if is_path_or_glob or name.endswith((".so", ".pyd")):
            raise WheelcheckError(f"assert_extension() takes dotted module names such as 'pkg._core', not {name!r}")
    evidence.wheel.require_intact()
    for name in names:
        if problem := _problem(evidence.wheel, name):
            yield problem


def _problem(wheel: WheelFile, module: str) -> Problem | None:
    """Return a problem unless some build of the module loads under each of the wheel's tags."""
    paths = [path for path in wheel.layout.modules.get(module, ()) if split_extension(path)]
    if not paths:
        return _absent(wheel, module)
    unusable: dict[str, str] = {}
    builds: list[NativeFile] = []
    for path in paths:
        native = wheel.scanned[path].binary
        if reason := _why_unusable(native):
            unusable[path] = reason
        elif native:
            builds.append(native)
    if not builds:
        return _explain(f"{module}: not an extension module", unusable, _BUILD_IT)
    platforms = {binary.path: f"built for {built_for(binary)}" for binary in builds}
    if "pure" in wheel.platforms:
        return _explain(f"{module}: compiled, but the wheel is tagged for any platform", platforms, _RETAG_IT)
    tags_and_targets = tags_with_targets(wheel)
    if not tags_and_targets:
        raise WheelcheckError(printable(f"{wheel.filename}: cannot tell what loads under {tag_text(wheel.filename)}"))
    for tag, target in tags_and_targets:
        for_this_platform = [binary for binary in builds if target.image_of(binary)]
        wrong_abis = reasons_not_importable(wheel, for_this_platform, tag, target)
        if wrong_abis or not for_this_platform:
            # For each file, the most specific reason is shown.
            return _explain(f"{module}: nothing loads under {tag}", platforms | wrong_abis | unusable, _REBUILD_IT)
        obstacles = {}
        for binary in for_this_platform:
            if not reasons_not_importable(wheel, [binary], tag, target):
                obstacles[binary.path] = next(obstacles_to(wheel, binary, target), "")
        if all(obstacles.values()):
            return _explain(f"{module}: nothing loads under {tag}", obstacles, _ASK_THE_RULES)
    return None


def _why_unusable(binary: NativeFile | None) -> str | None:
    if binary is None:
        return "not native code"
    if binary.damage:
        return f"damaged: {binary.damage}"
    if binary.has_init is False and not binary.is_extension:
        return "a plain library: it has no init function for this module name"
    return None


def _explain(headline: str, reasons: dict[str, str], fix: str) -> Problem:
    lines = [f"{path} is {reason}" for path, reason in reasons.items()]
    return Problem(headline, tuple(reasons), fix, details=tuple(shortened(lines)))


def _absent(wheel: WheelFile, module: str) -> Problem:
    """Describe an extension module that the wheel lacks, and list what it has in its place."""
    compiled = {binary.path for binary in wheel.binaries if binary.is_extension}
    shipped = sorted(name for name, paths in wheel.layout.modules.items() if compiled.intersection(paths))
    last_name = module.rpartition(".")[2]
    elsewhere = [name for name in shipped if name.rpartition(".")[2] == last_name]
    guess = f" (did you mean {elsewhere[0]!r}?)" if elsewhere else did_you_mean(module, shipped)
    details = []
    prefix = module.replace(".", "/") + "."
    same_name = [path for path in wheel.layout.site if path.startswith(prefix)]
    if same_name:
        details.append(f"under that name the wheel has only {listing(same_name)}")
    details.append(f"its extension modules are {listing(shipped)}" if shipped else "it has no extension modules")
    return Problem(f"{module}: no such extension module{guess}", tuple(same_name), _BUILD_IT, details=tuple(details))
