"""Turns shipped files that the source lacks into problems. The advice depends on a file's kind and origin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._analysis.compare import parity
from .._analysis.compare.source import SourceTree
from .rule import Evidence, Problem, about

# An untracked file may be private, as a chat log is, so the advice must not start with publishing it.
MOVE_OR_ADD = "move it out of the project if it is private or temporary; `git add` it only if it is meant for users"


def untracked_problems(evidence: Evidence, source: SourceTree, names: Sequence[str]) -> Iterator[Problem]:
    """Yield the problems for `names`, which are the archive paths that `parity.not_in_source` returned."""
    if not names:
        return
    wheel = evidence.wheel
    ignored = source.ignored(wheel).keys() & set(names)
    in_checkout = _untracked_in_checkout(evidence, source, set(names) - ignored)
    secrets = {name for name in in_checkout if parity.holds_a_secret(wheel, name)}
    modules = {name for name in in_checkout - secrets if name.endswith((".py", ".pyi"))}

    untracked = f"shipped but not tracked in {source.label}"
    yield from about(secrets, untracked, "it holds a secret; move it out of the project")
    yield from about(in_checkout - secrets - modules, untracked, MOVE_OR_ADD)
    if evidence.origin.is_for_testing:
        yield from about(modules, "not yet added to git", "`git add` it before the release", "note")
    else:
        yield from about(modules, untracked, "`git add` it, or move it out of the package and build again")
    yield from about(
        set(names) - ignored - in_checkout,
        f"shipped but not in {source.label}",
        "the wheel is older than the source, or the file was left in build/; delete build/ and build again",
    )
    yield from about(
        ignored,
        "shipped although git ignores them",
        "exclude them in the backend's configuration, or move them out of the package; if they are meant to ship, "
        "name them among the files that the backend includes",
    )


def _untracked_in_checkout(evidence: Evidence, source: SourceTree, names: set[str]) -> set[str]:
    """Return those archive paths in `names` whose files lie in the checkout, although git does not track them."""
    wheel = evidence.wheel
    name_by_source_path: dict[str, str] = {}
    for path, name in wheel.layout.site.items():
        if name in names:
            source_path = source.source_path(wheel, path)
            candidates = [source_path] if source_path else [path, f"src/{path}"]
            name_by_source_path |= dict.fromkeys(candidates, name)
    untracked = source.untracked_among(name_by_source_path)
    return {name_by_source_path[source_path] for source_path in untracked}
