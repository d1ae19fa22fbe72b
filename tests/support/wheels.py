"""Real wheels, made from a dictionary of files."""

import base64
import csv
import hashlib
import io
import stat
import warnings
import zipfile

from packaging.tags import parse_tag

from pytest_wheelcheck import Wheel


def digest(data, algorithm="sha256"):
    encoded = base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).rstrip(b"=")
    return f"{algorithm}={encoded.decode()}"


def make_wheel(
    folder,
    files=None,
    *,
    name="demo",
    version="1.0",
    tag="py3-none-any",
    metadata="",
    metadata_version="2.4",
    generator="setuptools (80.0.0)",
    edit=None,
    compression=zipfile.ZIP_DEFLATED,
):
    """Write a wheel that no rule objects to, unless the arguments make it so, and return its path.

    `files` maps archive paths, which may use {dist_info} and {data}, to text or bytes; None removes a default file.
    `metadata` is appended to METADATA's headers. `edit` may change the dictionary after RECORD has been added to it.
    """
    dist_info = f"{name}-{version}.dist-info"
    tags = "".join(f"Tag: {each}\n" for each in sorted(map(str, parse_tag(tag))))
    pure = "true" if tag.endswith("-any") else "false"
    given = {
        "{dist_info}/METADATA": f"Metadata-Version: {metadata_version}\nName: {name}\nVersion: {version}\n{metadata}",
        "{dist_info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: {generator}\nRoot-Is-Purelib: {pure}\n{tags}",
        "{dist_info}/licenses/LICENSE": "Use it freely.\n",
        **({f"{name}/__init__.py": "VALUE = 1\n"} if files is None else files),
    }
    members = {
        path.replace("{dist_info}", dist_info).replace("{data}", f"{name}-{version}.data"): (
            data.encode() if isinstance(data, str) else data
        )
        for path, data in given.items()
        if data is not None
    }
    record = io.StringIO()
    rows = [(path, digest(data), len(data)) for path, data in members.items() if not path.endswith("/")]
    csv.writer(record, lineterminator="\n").writerows([*rows, (f"{dist_info}/RECORD", "", "")])
    members[f"{dist_info}/RECORD"] = record.getvalue().encode()
    if edit:
        edit(members)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in members.items():
            _write(archive, member, data, compression=compression)
    return path


def add_member(path, name, data, **options):
    """Append to a finished wheel, leaving RECORD as it is."""
    with warnings.catch_warnings(), zipfile.ZipFile(path, "a") as archive:
        warnings.simplefilter("ignore")  # a duplicate name may be the point
        _write(archive, name, data, **options)


def _write(archive, name, data, mode=stat.S_IFREG | 0o644, compression=zipfile.ZIP_DEFLATED):
    info = zipfile.ZipInfo()
    info.filename = name  # the constructor would fix a backslash on Windows
    info.external_attr = mode << 16
    archive.writestr(info, data, compression)


def findings(path, rule, **arguments):
    """What one rule says of the wheel at this path."""
    return list(Wheel(path).check(select=[rule], **arguments))
