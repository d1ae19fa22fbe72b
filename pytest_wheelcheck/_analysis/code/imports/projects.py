"""Tells which project provides an import name, from the table of published projects or else the project's name."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from ...._wheel.names import split_name as words
from ...published.table import is_namespace, providers_of, published_project

__all__ = [
    "SHORTEST_SHARED_TEXT",
    "ProviderIndex",
    "is_development_tool",
    "is_for_development",
    "is_named_for",
    "leading_word",
    "long_spellings",
    "own_words",
    "provides",
    "resembles",
    "usual_project",
    "words",
]

# Words that a project's name may have around its import name.
_FILLERS = frozenset(
    "py python python3 lib sdk client api core base bin binary cpu gpu headless nightly slim lite ng cffi js".split()
)
# Import names shorten these words of a project's name, as sklearn does for scikit-learn.
_ABBREVIATIONS = {"scikit": "sk"}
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
# Two names count as similar only if the text that they share has at least this many letters.
SHORTEST_SHARED_TEXT = 4


class ProviderIndex:
    """Finds the providers of a module among some projects, without asking each of them."""

    def __init__(self, projects: Iterable[str]) -> None:
        self._order = {project: position for position, project in enumerate(projects)}
        self._by_prefix: dict[str, list[str]] = {}
        for project in self._order:
            prefixes = set(_spellings(project))
            if published := published_project(project):
                for import_name in published.imports:
                    prefixes.add(_bare_prefixes(import_name)[0])
            for prefix in prefixes:
                self._by_prefix.setdefault(prefix, []).append(project)

    def providers(self, module: str) -> list[str]:
        """Return the projects that provide a module, in the order in which they were given."""
        candidates: set[str] = set()
        for prefix in _bare_prefixes(module):
            candidates.update(self._by_prefix.get(prefix, ()))
        providers = [project for project in candidates if provides(project, module)]
        return sorted(providers, key=lambda project: self._order[project])


@lru_cache(maxsize=4096)
def usual_project(module: str) -> str | None:
    """Return the project that usually provides a module, such as 'pyyaml' for 'yaml', or None.

    The answer comes only from the bundled table of published projects, and is never guessed from the module's name.
    """
    providers = providers_of(module)
    return providers[0] if providers else None


def is_for_development(extra: str) -> bool:
    """Return whether an extra serves the project's own developers, as `dev` and `docs` do."""
    return not _DEVELOPMENT_WORDS.isdisjoint(words(extra))


def is_development_tool(top: str) -> bool:
    """Return whether a top-level name is that of a test runner or a debugger."""
    return top in _DEVELOPMENT_TOOLS


@lru_cache(maxsize=16384)
def provides(project: str, module: str) -> bool:
    """Return whether a project, given by its normalised name, installs a module or a package above it.

    If the bundled table of published projects describes a release of the project, its list of modules decides: numpydoc
    does not provide numpy. Otherwise the answer is guessed from the project's name: python-demo provides `demo`.
    """
    published = published_project(project)
    if published and published.imports:
        if any(f"{module}.".startswith(f"{name}.") for name in published.imports):
            return True
        if published.version:
            return False
    top, _, rest = module.partition(".")
    if is_namespace(top) and project != top and is_named_for(project, top):
        # azure-core is one portion of the namespace `azure`, and does not provide the others.
        return words(rest)[:1] == words(project)[1:]
    return is_named_for(project, module)


def is_named_for(project: str, module: str) -> bool:
    """Return whether a project's name spells a module, or a package above it, as python-iso639 spells iso639."""
    return not _spellings(project).isdisjoint(_bare_prefixes(module))


@lru_cache(maxsize=16384)
def resembles(project: str, name: str) -> bool:
    """Return whether a project's name is so similar to an import name that the project might provide it.

    This is a guess, by three tests: one name contains the other, they share a word, or the import name starts with the
    project's first word. `UnknownProjects` repeats these tests with an index, and must be changed along with them.
    """
    for spelling in long_spellings(project):
        for other in long_spellings(name):
            if spelling in other or other in spelling:
                return True
    if not set(own_words(project)).isdisjoint(own_words(name)):
        return True
    # An import name may abbreviate the later words of its project's name, as pymdownx does for pymdown-extensions.
    start = leading_word(project)
    return bool(start) and name.lower().startswith(start)


def own_words(name: str) -> list[str]:
    """Return the words of a name without the fillers: ['redis'] for 'python-redis-client'."""
    return [word for word in words(name) if word not in _FILLERS]


def leading_word(name: str) -> str:
    """Return the first word of a name that is no filler such as 'python': 'redis' for 'python-redis-client'.

    Return '' if that word is too short to tell names apart.
    """
    candidates = own_words(name)
    if candidates and len(candidates[0]) >= SHORTEST_SHARED_TEXT:
        return candidates[0]
    return ""


def long_spellings(name: str) -> list[str]:
    """Return the spellings of a name that are long enough to be looked for inside another name."""
    return [spelling for spelling in _spellings(name) if len(spelling) >= SHORTEST_SHARED_TEXT]


@lru_cache(maxsize=4096)
def _bare_prefixes(module: str) -> list[str]:
    """Return the names of a module and of the packages above it, without punctuation: 'a' and 'abc' for `a.b_c`."""
    parts = module.split(".")[:_MOST_PARTS]
    prefixes = []
    for size in range(1, len(parts) + 1):
        name = "_".join(parts[:size])
        prefixes.append("".join(words(name)))
    return prefixes


@lru_cache(maxsize=4096)
def _spellings(name: str) -> frozenset[str]:
    """Return the import names that a project of this name may have, without punctuation: 'yaml' for 'pyyaml'."""
    without_fillers = "".join(_ABBREVIATIONS.get(word, word) for word in own_words(name))
    spellings = {"".join(words(name))}
    for stem in (without_fillers, without_fillers.rstrip("0123456789")):
        spellings |= {stem, stem.removeprefix("py"), stem.removesuffix("py"), stem.removesuffix("python")}
    return frozenset(spellings - {""})
