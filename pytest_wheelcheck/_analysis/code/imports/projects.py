"""Which project provides which import name: by the table of published projects, or else by the project's name."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from ...._wheel.names import split_name as words
from ...published.table import is_namespace, providers_of, published_project

__all__ = [
    "ProviderIndex",
    "is_development_tool",
    "is_for_development",
    "is_named_for",
    "provides",
    "resembles",
    "usual_project",
    "words",
]

# Words that a project's name may have around its import name.
_FILLERS = frozenset(
    "py python python3 lib sdk client api core base bin binary cpu gpu headless nightly slim lite ng cffi js".split()
)
# The words of an extra that serves the project's developers: dev, test-core, docs_build.
_DEVELOPMENT_WORDS = frozenset(
    "dev devel develop development maintainer test tests testing cov coverage doc docs documentation lint linting "
    "linters style format formatting quality qa check checks checking typing typecheck typechecking types type mypy "
    "pyright flake8 ruff pep8 precommit commit tox ci build release publish bench benchmark benchmarks".split()
)
# These are installed wherever a package is developed, so a stray import of one goes unnoticed there.
_DEVELOPMENT_TOOLS = frozenset("pytest _pytest ipdb pudb pdbpp icecream nose mock snoop".split())
# A project's name spells out at most this many parts of a dotted import name.
_MOST_PARTS = 4


class ProviderIndex:
    """Finds the providers of a module among some projects, without asking each of them."""

    def __init__(self, projects: Iterable[str]) -> None:
        self._order = {project: number for number, project in enumerate(projects)}
        self._by_start: dict[str, list[str]] = {}
        for project in self._order:
            published = published_project(project)
            tops = {_starts(name)[0] for name in published.imports} if published else set()
            for start in tops | _spellings(project):
                self._by_start.setdefault(start, []).append(project)

    def providers(self, module: str) -> list[str]:
        """Return the projects that provide a module, in the order in which they were given."""
        candidates = {project for start in _starts(module) for project in self._by_start.get(start, ())}
        return sorted((project for project in candidates if provides(project, module)), key=self._order.__getitem__)


@lru_cache(maxsize=4096)
def usual_project(module: str) -> str | None:
    """Return the project that the table names for a module, or None. The name is never guessed."""
    return next(iter(providers_of(module)), None)


def is_for_development(extra: str) -> bool:
    """Return whether an extra serves the project's own developers, as `dev` and `docs` do."""
    return not _DEVELOPMENT_WORDS.isdisjoint(words(extra))


def is_development_tool(top: str) -> bool:
    """Return whether a top-level name is that of a test runner or a debugger."""
    return top in _DEVELOPMENT_TOOLS


@lru_cache(maxsize=16384)
def provides(project: str, module: str) -> bool:
    """Return whether a project, given by its normalised name, installs a module or a package above it.

    The name decides only where the table has not seen the project's modules. So numpydoc does not provide numpy.
    """
    published = published_project(project)
    for name in published.imports if published else ():
        if f"{module}.".startswith(f"{name}."):
            return True
    if published and published.version and published.imports:
        return False
    top, _, rest = module.partition(".")
    if is_namespace(top) and project != top and is_named_for(project, top):
        # azure-core is one portion of the namespace `azure`, and does not provide the others.
        return words(rest)[:1] == words(project)[1:]
    return is_named_for(project, module)


def is_named_for(project: str, module: str) -> bool:
    """Return whether a project's name spells a module, or a package above it, as python-iso639 spells iso639."""
    return not _spellings(project).isdisjoint(_starts(module))


@lru_cache(maxsize=16384)
def resembles(project: str, name: str) -> bool:
    """Return whether two names have enough in common that the project might provide the other. This is a guess."""
    if any(a in b or b in a for a in _spellings(project) for b in _spellings(name) if min(len(a), len(b)) > 3):
        return True
    if set(words(project)) & set(words(name)) - _FILLERS:
        return True
    # An import name may abbreviate the later words of its project's name, as pymdownx does for pymdown-extensions.
    first_word = next((word for word in words(project) if word not in _FILLERS), "")
    return len(first_word) > 3 and name.lower().startswith(first_word)


@lru_cache(maxsize=4096)
def _starts(module: str) -> list[str]:
    """Return the names of a module and of the packages above it, without punctuation: 'a' and 'abc' for `a.b_c`."""
    parts = module.split(".")[:_MOST_PARTS]
    return ["".join(words("_".join(parts[:size]))) for size in range(1, len(parts) + 1)]


@lru_cache(maxsize=4096)
def _spellings(name: str) -> frozenset[str]:
    parts = words(name)
    bare = "".join("sk" if part == "scikit" else part for part in parts if part not in _FILLERS)
    spellings = {"".join(parts)}
    for each in (bare, bare.rstrip("0123456789")):
        spellings |= {each, each.removeprefix("py"), each.removesuffix("py"), each.removesuffix("python")}
    return frozenset(spellings - {""})
