"""Writes the table of what each Python's standard library has. Run: tox -e standard-library -- PYTHON...

typeshed, as mypy's releases carry it, says what came and went. Give Python 2.7, then one of each version from 3.6 on:
a change that they contradict is left out. They also tell what typeshed does not: which classes take a subscript and of
how many types, the keywords of functions that typeshed describes as objects, and modules that have no file.
"""

import ast
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import typeshed_client

TABLE = Path(__file__).parents[1] / "pytest_wheelcheck/_analysis/code/python_versions/standard_library.json"
# typeshed forgets old Pythons, so each release of mypy tells of the changes that came with some minor versions.
RELEASES = {"0.971": (7, 8), "1.14.1": (9, 10), "2.5.0": (11, 12, 13, 14, 15)}
NOT_TO_IMPORT = ("antigravity", "this", "idlelib", "turtledemo", "test")

# Run by each interpreter: a list of dotted names in, and for each that it has, what it can tell of it.
PROBE = """
import importlib, inspect, json, sys, warnings
warnings.simplefilter("ignore")

def find(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        module, _, last = name.rpartition(".")
        return getattr(importlib.import_module(module), last)

def takes_subscript(value):
    for arguments in (int, (int, int), ([int], int), (int, int, int)):
        try:
            return value[arguments] is not None
        except Exception:
            pass
    return False

def type_counts(value):
    counts = []
    for count in (1, 2, 3):
        try:
            value[(int,) * count]
        except Exception:
            continue
        counts.append(count)
    return counts

def exact_keywords(value):
    # Only the signature of Python code is sure to be what a call is held to.
    if inspect.isclass(value) and value.__new__ is object.__new__ and type(value).__call__ is type.__call__:
        value = value.__init__
    if not inspect.isfunction(value) or value.__code__.co_flags & inspect.CO_VARKEYWORDS:
        return None
    parameters = inspect.signature(value, follow_wrapped=False).parameters.values()
    return [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]

found = {}
for name in json.load(sys.stdin):
    try:
        value = find(name)
    except Exception:
        continue
    try:
        parameters = list(inspect.signature(value).parameters)
    except Exception:
        parameters = []
    found[name] = {
        "parameters": parameters,
        "keywords": exact_keywords(value),
        "subscript": takes_subscript(value),
        "counts": type_counts(value) if name.startswith("typing.") else [],
    }
without_file = [name for name, module in list(sys.modules.items()) if "." in name and not inspect.ismodule(module)]
modules = sorted(getattr(sys, "stdlib_module_names", ()))
json.dump({"minor": sys.version_info[1], "names": found, "modules": modules, "without_file": without_file}, sys.stdout)
"""
LIST_MODULES = """
import pkgutil, sys
print(" ".join([each[1] for each in pkgutil.iter_modules(sys.path[1:])] + list(sys.builtin_module_names)))
"""


def is_public(name):
    return not any(part.startswith("_") and part != "__future__" for part in name.split("."))


def fetch_typeshed(release, folder):
    options = ["--quiet", "--no-deps", "--target", folder / release]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, f"mypy=={release}"], check=True)
    return folder / release / "mypy/typeshed/stdlib"


def modules_in(typeshed, minor):
    """By the VERSIONS file, where a submodule with no line of its own goes by its package's."""
    lines = (line.partition("#")[0].strip() for line in (typeshed / "VERSIONS").read_text().splitlines())
    spans = {name: span.strip().split("-") for name, _, span in (line.partition(":") for line in lines if line)}
    for path in typeshed.rglob("*.pyi"):
        name = listed = ".".join(path.relative_to(typeshed).with_suffix("").parts).removesuffix(".__init__")
        while listed and listed not in spans:
            listed = listed.rpartition(".")[0]
        if listed:
            first, last = (tuple(map(int, each.split("."))) if each else (4,) for each in spans[listed])
            if first <= (3, minor) <= last:
                yield name


def keywords_of(info):
    """The keywords that a function or a class takes; None if it is neither, or takes any."""
    if info.child_nodes:
        info = info.child_nodes.get("__init__") or info.child_nodes.get("__new__")
    nodes = getattr(info.ast, "definitions", [info.ast]) if info else []
    if not nodes or not all(isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) for node in nodes):
        return None
    if any(node.args.kwarg for node in nodes):
        return None
    return {each.arg for node in nodes for each in (*node.args.args, *node.args.kwonlyargs) if is_public(each.arg)}


def library_of(typeshed, minor):
    """Each public module and each name in one, with its keywords."""
    context = typeshed_client.get_search_context(
        typeshed=typeshed, search_path=[], version=(3, minor), platform="linux"
    )
    resolver = typeshed_client.Resolver(context)
    library = {}
    for module in filter(is_public, modules_in(typeshed, minor)):
        library[module] = None
        for name, info in (typeshed_client.get_stub_names(module, search_context=context) or {}).items():
            if is_public(name) and (info.is_exported or not isinstance(info.ast, typeshed_client.ImportedName)):
                resolved = resolver.get_fully_qualified_name(f"{module}.{name}")
                resolved = getattr(resolved, "info", resolved)
                is_defined = isinstance(resolved, typeshed_client.NameInfo)
                library.setdefault(f"{module}.{name}", keywords_of(resolved) if is_defined else None)
    return library


def probe(python, names):
    names = [name for name in sorted(names) if name.partition(".")[0] not in NOT_TO_IMPORT]
    done = subprocess.run([python, "-I", "-S", "-c", PROBE], input=json.dumps(names), capture_output=True, text=True)
    done.check_returncode()
    return json.loads(done.stdout)


def topmost(names):
    """What comes or goes with its module needs no row of its own."""
    return sorted(name for name in names if name.rpartition(".")[0] not in names)


def keywords_by_name(names):
    """The keywords of what an interpreter has, in the form of `library_of`."""
    return {name: None if facts["keywords"] is None else set(facts["keywords"]) for name, facts in names.items()}


def keywords_only_in(having, lacking):
    """Each name and public keyword that one library has and the other surely lacks."""
    for name in having.keys() & lacking.keys():
        if having[name] is not None and lacking[name] is not None:
            for keyword in filter(is_public, having[name] - lacking[name] - {"self", "cls"}):
                yield name, keyword


def added_keywords(minor, before, after, real):
    """typeshed knows of keywords that patch releases gave to older Pythons, which these interpreters may predate."""
    earlier = [names for each, names in real.items() if each < minor]
    by_interpreters = keywords_only_in(keywords_by_name(real[minor]), keywords_by_name(real[minor - 1]))
    for name, keyword in {*keywords_only_in(after, before), *by_interpreters}:
        # Away from Windows, ntpath has stand-ins with other signatures.
        if keyword in (before.get(name) or ()) or name.startswith("ntpath."):
            continue
        if name in real[minor] and not any(keyword in names[name]["parameters"] for names in earlier if name in names):
            yield f"{name} {keyword}"


def removed_keywords(minor, before, after, real):
    """A signature may keep a keyword for one more version only to refuse it, as asyncio's did `loop`."""
    later = [names for each, names in real.items() if each > minor] or [real[minor]]
    by_interpreters = keywords_only_in(keywords_by_name(real[minor - 1]), keywords_by_name(real[minor]))
    for name, keyword in {*keywords_only_in(before, after), *by_interpreters}:
        was_taken = name in real[minor - 1] and name in real[minor]
        if was_taken and not any(keyword in names[name]["parameters"] for names in later if name in names):
            yield f"{name} {keyword}"


def added_type_counts(minor, real):
    """The numbers of types that a generic of `typing` has come to take, as in 'typing.Generator 1'."""
    for name in real[minor].keys() & real[minor - 1].keys():
        earlier = {count for each in real if each < minor for count in real[each].get(name, {}).get("counts", ())}
        if earlier:
            yield from (f"{name} {count}" for count in set(real[minor][name]["counts"]) - earlier)


def changes_in(minor, before, after, real):
    """`before` and `after` are typeshed's libraries. `real` is what each interpreter has, by its minor version."""
    earlier = [names for each, names in real.items() if each < minor]
    later = [names for each, names in real.items() if each >= minor]

    def is_borne_out(name, having, lacking):
        # A whole module may be one that these builds lack, or that is for another system.
        return ("." not in name or name in having) and not any(name in names for names in lacking)

    return {
        "added": topmost({name for name in after.keys() - before if is_borne_out(name, real[minor], earlier)}),
        "removed": topmost({name for name in before.keys() - after if is_borne_out(name, real[minor - 1], later)}),
        "keywords": sorted(added_keywords(minor, before, after, real)),
        "removed_keywords": sorted(removed_keywords(minor, before, after, real)),
        "type_counts": sorted(added_type_counts(minor, real)),
        "subscripts": sorted(
            name
            for name in real[minor].keys() & real[minor - 1]
            if not name.startswith("typing.")  # on 3.6 some of these refuse the probe's types
            if real[minor][name]["subscript"] and not any(names.get(name, {}).get("subscript") for names in earlier)
        ),
    }


def main(python_2, *pythons):
    steps = {}
    with tempfile.TemporaryDirectory() as folder:
        typesheds = {release: fetch_typeshed(release, Path(folder)) for release in RELEASES}
        for release, minors in RELEASES.items():
            libraries = {minor: library_of(typesheds[release], minor) for minor in (minors[0] - 1, *minors)}
            steps |= {minor: (libraries[minor - 1], libraries[minor]) for minor in minors}
    names = {name for libraries in steps.values() for library in libraries for name in library}
    probes = [probe(python, names) for python in pythons]
    real = {each["minor"]: each["names"] for each in probes}
    modules = {name for each in probes for name in (*each["modules"], *each["names"]) if "." not in name}
    changes = {f"3.{minor}": changes_in(minor, *step, real) for minor, step in steps.items()}
    for older, newer in itertools.pairwise(probes):
        gone = set(older["without_file"]) - set(newer["without_file"])
        changes[f"3.{newer['minor']}"]["removed"] += sorted(filter(is_public, gone))
    of_python_2 = set(subprocess.check_output([python_2, "-E", "-S", "-c", LIST_MODULES], text=True).split())
    changes = {
        "3.0": {"removed": sorted(filter(is_public, of_python_2 - modules - names - {*NOT_TO_IMPORT}))},
        **changes,
    }
    table = {"modules": sorted(filter(is_public, modules)), "changes": changes}
    TABLE.write_text(json.dumps(table, indent=0) + "\n", encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
