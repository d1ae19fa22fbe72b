"""Inputs of any size, for the tests and the benchmark of how the work grows.

Each function that takes a folder writes its files there, and returns the arguments of `wheelcheck check` for them.
"""

import cProfile
import pstats
import random

from support.projects import make_project, write_files
from support.sdists import pack_sdist
from support.wheels import make_wheel

PACKAGE = {"demo/__init__.py": "VALUE = 1\n"}


def calls_made_by(function, *arguments):
    """Count the function calls that a call makes. Unlike a time, the count is the same on a busy machine."""
    profile = cProfile.Profile()
    profile.runcall(function, *arguments)
    return pstats.Stats(profile).total_calls


def dropped_requirements(folder, number):
    """The previous release had this many requirements, most of them in extras, and every second one is gone."""
    extras = [f"extra{index}" for index in range(number // 10)]
    lines = [f"Requires-Dist: base{index}; python_version >= '3.9'\n" for index in range(number // 10)]
    for index in range(number - len(lines)):
        lines.append(f"Requires-Dist: project{index // 3}; extra == '{extras[index % len(extras)]}'\n")
    declared = "".join(f"Provides-Extra: {extra}\n" for extra in extras)
    modules = {f"demo/part{index}.py": f"import project{index}\n" for index in range(10)}
    previous = make_wheel(folder / "previous", PACKAGE | modules, metadata=declared + "".join(lines))
    wheel = make_wheel(folder, PACKAGE | modules, version="1.1", metadata=declared + "".join(lines[::2]))
    return [wheel, f"--previous={previous}"]


def undeclared_imports(folder, number):
    """The wheel has this many requirements that no table knows, and as many imports that none of them provides."""
    metadata = "".join(f"Requires-Dist: {'abcdefg'[index % 7]}project{index}x\n" for index in range(number))
    imports = "".join(f"import module{index}y\n" for index in range(number))
    return [make_wheel(folder, {"demo/__init__.py": imports}, metadata=metadata)]


def lost_files(folder, number, backend="setuptools"):
    """The checkout and the previous release have this many data files that the wheel lacks, among some that it has."""
    lost = {f"demo/data/set{index // 10}/table{index}.json": f"[{index}]" for index in range(number)}
    kept = {f"demo/data/set{index}/index.json": "{}" for index in range(0, number // 10, 2)}
    project = make_project(folder / "project", backend, kept | lost)
    previous = make_wheel(folder / "previous", PACKAGE | kept | lost, version="0.9")
    return [make_wheel(folder, PACKAGE | kept), f"--previous={previous}", f"--source={project}"]


def lost_files_in_subpackages(folder, number, backend="setuptools"):
    """As `lost_files`, in many subpackages that each have files which must stay out, so that no wide pattern fits."""
    kept = {f"demo/part{index}/__init__.py": "" for index in range(number // 10)}
    lost = {f"demo/part{index // 10}/table{index}.json": f"[{index}]" for index in range(number)}
    unwanted = {f"demo/part{index}/tests/case.json": "{}" for index in range(number // 10)}
    project = make_project(folder / "project", backend, kept | lost | unwanted)
    return [make_wheel(folder, PACKAGE | kept), f"--source={project}"]


def certificates_in_an_sdist(folder, number):
    """An sdist has this many .pem files, each too large to stay in memory after the first pass."""
    noise = random.Random(0).randbytes(150_000).hex()
    files = {f"demo/certificates/{index}.pem": f"-----BEGIN CERTIFICATE-----\n{noise}" for index in range(number)}
    pack_sdist(folder, files)
    make_wheel(folder)
    return [folder]


def lost_files_in_packages(folder, number, backend="setuptools"):
    """As `lost_files`, in many top-level packages, so that there are many findings that each need a hint."""
    kept = {f"part{index}/__init__.py": "" for index in range(number // 10)}
    lost = {f"part{index // 10}/table{index}.json": f"[{index}]" for index in range(number)}
    project = make_project(folder / "project", backend, kept | lost)
    return [make_wheel(folder, PACKAGE | kept), f"--source={project}"]


def members_of_an_sdist(folder, number):
    """An sdist has this many modules. It lacks half as many data files of the checkout, and has as many strays."""
    files = {f"demo/part{index // 10}/module{index}.py": "" for index in range(number)}
    lost = {f"demo/part{index // 10}/data{index}.json": "" for index in range(number // 2)}
    stray = {f"demo/part{index // 10}/stray{index}.json": "" for index in range(number // 2)}
    project = make_project(folder / "project", files=files | lost)
    pack_sdist(folder / "dist", files | stray)
    make_wheel(folder / "dist", PACKAGE | files | lost)
    return [folder / "dist", f"--source={project}"]


def projects_in_a_folder(folder, number):
    """One folder has the wheel and the sdist of each of a quarter as many projects, since each takes long to check."""
    for index in range(number // 4):
        make_wheel(folder, {f"part{index}/__init__.py": "VALUE = 1\n"}, name=f"part{index}")
        pack_sdist(folder, name=f"part{index}")
    return [folder]


def fallback_imports(folder, number):
    """A `try` has this many imports, and its handler has as many, of the wheel's own modules and of other projects."""
    tried = "".join(f"    import first{index}\n" for index in range(number))
    fallbacks = "".join(f"    import demo.second{index}, second{index}\n" for index in range(number // 2))
    return [make_wheel(folder, {"demo/__init__.py": f"try:\n{tried}except ImportError:\n{fallbacks}"})]


def methods_that_share_a_path(folder, number):
    """A class has this many methods that each assign one attribute, test for the absent file and open it."""
    body = "(self):\n        self.path = HERE / 'a.json'\n        if self.path.exists():\n            open(self.path)\n"
    methods = "".join(f"    def read{index}{body}" for index in range(number))
    code = f"from pathlib import Path\nHERE = Path(__file__).parent\nclass Reader:\n{methods}"
    return [make_wheel(folder, {"demo/__init__.py": code})]


def lines_of_a_manifest(folder, number):
    """MANIFEST.in has this many lines that each name a file, and the wheel lacks those files."""
    lost = {f"demo/table{index}.json": "" for index in range(number)}
    manifest = "".join(f"include {path}\n" for path in lost)
    project = make_project(folder / "project", files=lost | {"MANIFEST.in": manifest})
    return [make_wheel(folder), f"--source={project}"]


def entries_of_package_data(folder, number):
    """package-data has this many entries. Every second one names a file that the wheel lacks, and the rest no file."""
    lost = {f"demo/table{index}.json": "" for index in range(0, number, 2)}
    entries = "".join(f'    "table{index}.json",\n' for index in range(number))
    project = make_project(
        folder / "project", files=lost, tables=f"[tool.setuptools.package-data]\ndemo = [\n{entries}]"
    )
    return [make_wheel(folder), f"--source={project}"]


# For each backend: its `build-backend`, and its settings with a place for the entries to include and to exclude.
LISTS = {
    "hatchling": ("hatchling.build", "[tool.hatch.build]\ninclude = {kept}\nartifacts = {kept}\nexclude = {unwanted}"),
    "flit": ("flit_core.buildapi", "[tool.flit.sdist]\ninclude = {kept}\nexclude = {unwanted}"),
    "poetry": ("poetry.core.masonry.api", "[tool.poetry]\ninclude = {kept}\nexclude = {unwanted}"),
    "pdm": ("pdm.backend", "[tool.pdm.build]\nincludes = {kept}\nexcludes = {unwanted}"),
    "uv": ("uv_build", "[tool.uv.build-backend]\nsource-include = {kept}\nwheel-exclude = {unwanted}"),
    "scikit-build": ("scikit_build_core.build", "[tool.scikit-build.sdist]\ninclude = {kept}\nexclude = {unwanted}"),
    "meson": ("mesonpy", "[tool.meson-python.wheel]\ninclude = {kept}\nexclude = {unwanted}"),
    "maturin": ("maturin", "[tool.maturin]\ninclude = {kept}\nexclude = {unwanted}"),
    "hatchling-copies": ("hatchling.build", "[tool.hatch.build]\nforce-include = {copies}\nexclude = {unwanted}"),
    "setuptools-copies": (
        "setuptools.build_meta",
        "[tool.setuptools]\ndata-files.share = {kept}\npackages.find.exclude = {unwanted}",
    ),
}


def entries_of_lists(folder, number, backend):
    """A backend's lists have this many entries for files to ship, and as many for files to exclude.

    A third of the entries to ship name a file in the wheel, a third a file that the wheel lacks, and the rest no file.
    """
    tables = [f"demo/part{index // 10}/table{index}.json" for index in range(number)]
    private = [f"demo/part{index // 10}/private{index}.csv" for index in range(number)]
    kept = [path.replace(".json", ".*") if index % 2 else path for index, path in enumerate(tables)]
    unwanted = [path.replace("demo", "**") if index % 2 else path for index, path in enumerate(private)]
    copies = ", ".join(f'"{path}" = "demo/copy{index}.json"' for index, path in enumerate(tables))
    module, settings = LISTS[backend]
    pyproject = f'build-system.build-backend = "{module}"\nproject = {{ name = "demo", version = "1.0" }}\n'
    pyproject += settings.format(kept=kept, unwanted=unwanted, copies=f"{{ {copies} }}")
    shipped = PACKAGE | dict.fromkeys(tables[::3], "")
    left_out = dict.fromkeys(tables[1::3] + private, "")
    project = write_files(folder / "project", shipped | left_out | {"pyproject.toml": pyproject})
    return [make_wheel(folder, shipped), f"--source={project}"]
