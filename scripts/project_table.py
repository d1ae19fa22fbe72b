"""Write pytest_wheelcheck/_analysis/published/projects.json: what popular projects provide and require.

The facts come from published wheels, of which only the file list and the metadata are used. Of several releases of a
project the newest counts. other_import_names.txt adds the import names that those wheels do not show.

To bring the table up to date, hand the script its own projects:

    python scripts/project_table.py --list > projects.txt
    python scripts/project_table.py --update --requirements projects.txt
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename

from pytest_wheelcheck._analysis.code.imports.projects import is_for_development
from pytest_wheelcheck._analysis.code.imports.statements import lineage
from pytest_wheelcheck._wheel.metadata import extras_of
from pytest_wheelcheck._wheel.wheelfile import WheelFile

TABLE = Path(__file__).parent.parent / "pytest_wheelcheck/_analysis/published/projects.json"
OTHER_IMPORT_NAMES = Path(__file__).with_name("other_import_names.txt")
# Names that leak into wheels. Nobody requires a project in order to import these.
LEAKED = set("benchmarks build doc docs example examples scripts setup src test tests tools".split())
# A folder with no __init__.py and more modules than this is listed as a whole.
MOST_LOOSE_MODULES = 8


def newest_wheels(folders):
    """Return one wheel for each project, by the project's name."""
    paths = sorted(path for folder in folders for path in folder.rglob("*.whl"))
    paths.sort(key=lambda path: parse_wheel_filename(path.name)[1])
    return {parse_wheel_filename(path.name)[0]: path for path in paths}


def declares_a_namespace(wheel, package):
    """Return whether a package's __init__.py does little more than share the package with other projects."""
    path = wheel.layout.modules[package][0]
    if not path.endswith("/__init__.py"):
        return False
    lines = wheel.archive.read(path).splitlines()
    code = [line for line in lines if line.strip() and not line.lstrip().startswith(b"#")]
    return len(code) < 10 and any(b"extend_path" in line or b"declare_namespace" in line for line in code)


def import_names(wheel):
    """Return the outermost packages and modules, looking inside namespace packages."""
    modules = {name for name in wheel.layout.modules if all(map(str.isidentifier, name.split(".")))}
    modules -= {name for name in modules if name.count(".") < 2 and declares_a_namespace(wheel, name)}
    outermost = {name for name in modules if modules.isdisjoint(lineage(name)[:-1])}
    loose = Counter(name.rpartition(".")[0] for name in outermost if not wheel.layout.is_package(name))
    crowded = {folder for folder, number in loose.items() if folder and number > MOST_LOOSE_MODULES}
    names = set()
    for name in outermost:
        # A project that is named after a folder owns all of it, with or without an __init__.py.
        wholes = [each for each in lineage(name) if each in crowded or canonicalize_name(each) == wheel.name]
        names.add(wholes[0] if wholes else name)
    leaked = LEAKED - {wheel.name}
    return {name for name in names if leaked.isdisjoint(name.split(".")[:2]) and not name.endswith("__mypyc")}


def requirements_by_marker(wheel):
    """Return the requirements without their versions, and without the extras for the project's developers."""
    requires = {}
    for requirement in wheel.metadata.requirements:
        extras = extras_of(requirement)
        if extras and all(map(is_for_development, extras)):
            continue
        text = canonicalize_name(requirement.name)
        if requirement.extras:
            text += f"[{','.join(sorted(map(canonicalize_name, requirement.extras)))}]"
        requires.setdefault(str(requirement.marker or ""), set()).add(text)
    return {marker: sorted(texts) for marker, texts in sorted(requires.items())}


def rows_of(folders):
    rows = {}
    for name, path in newest_wheels(folders).items():
        wheel = WheelFile(path)
        rows[name] = [str(wheel.version), sorted(import_names(wheel)), requirements_by_marker(wheel)]
    return rows


def add_other_import_names(rows):
    for line in OTHER_IMPORT_NAMES.read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            project, *names = line.split()
            row = rows.setdefault(project, [None, [], {}])
            row[1] = sorted({*row[1], *names})


def write(rows, path):
    """Write one line for each project, so that a change to the table can be reviewed."""
    lines = [f"{json.dumps(name)}:{json.dumps(rows[name], separators=(',', ':'))}" for name in sorted(rows)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii", newline="\n")


def download(requirements, folder):
    """Download the wheels that a requirements file lists. pip need not resolve them, so they may conflict."""
    options = ["--only-binary=:all:", "--no-deps", "--dest", folder, "--requirement", requirements]
    subprocess.run([sys.executable, "-m", "pip", "download", *options], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, help="folders of wheels, searched at any depth")
    parser.add_argument("--requirements", type=Path, help="a requirements file for `pip download`")
    parser.add_argument("--update", action="store_true", help="keep the projects for which no wheel is given")
    parser.add_argument("--list", action="store_true", help="print the projects that were read from wheels")
    parser.add_argument("--table", type=Path, default=TABLE, help="the file to write")
    args = parser.parse_args()
    rows = json.loads(args.table.read_bytes()) if args.update or args.list else {}
    if args.list:
        print(*(name for name, (version, _, _) in rows.items() if version), sep="\n")
        return
    with tempfile.TemporaryDirectory() as downloads:
        if args.requirements:
            download(args.requirements, downloads)
        found = rows_of([*args.folders, Path(downloads)])
    if not found:
        parser.error("no wheel was found; give folders of wheels, or --requirements")
    rows |= found
    add_other_import_names(rows)
    write(rows, args.table)


if __name__ == "__main__":
    main()
