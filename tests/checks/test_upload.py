import io
import zipfile

import pytest

from pytest_wheelcheck import Wheel
from pytest_wheelcheck._checks.rules import upload

UPLOAD = {"select": ["upload-*"]}


def refused(wheel):
    """The errors and warnings under the profile."""
    return [found for found in wheel.check(select=["default", "upload-*"]) if found.severity != "note"]


@pytest.mark.parametrize(
    ("options", "rule", "said"),
    [
        ({"tag": "py3-none-linux_x86_64"}, "upload-platform-tag", "linux_x86_64"),
        ({"version": "1.0+dirty"}, "upload-local-version", "1.0+dirty"),
        ({"metadata": "Requires-Dist: a @ https://u:pw@example.org/a.zip\n"}, "upload-url-dependency", "****@"),
        ({"metadata": "Classifier: Typing :: Typd\n"}, "upload-unknown-classifier", "'Typing :: Typed'?"),
        ({"name": "De.mo", "files": {"demo/a.py": ""}}, "upload-filename", "de_mo-1.0-"),
        ({"metadata": "\nSee :class:`Demo`.\n"}, "upload-description", "line 1"),
        ({"metadata": "\n.. include:: notes.txt\n"}, "upload-description", "disabled"),
        ({"metadata": f"Summary: {'x' * 513}\n"}, "upload-description", "513"),
    ],
)
def test_what_the_index_refuses(made, options, rule, said):
    wheel = made(**options)
    (finding,) = refused(wheel)
    assert finding.rule == rule
    assert said in finding.message
    assert wheel.check() == ()


@pytest.mark.parametrize(
    "metadata",
    ["Description-Content-Type: text/markdown\n\n# `a\n", "\nTitle\n=====\n\n.. code-block:: python\n\n   x = 1\n"],
)
def test_what_it_accepts(made, metadata):
    assert refused(made(tag="py3-none-manylinux_2_28_x86_64", metadata=metadata)) == []


def test_data_descriptors(made):
    class Pipe(io.BytesIO):
        def seek(self, *arguments):
            raise OSError

    wheel, pipe = made(), Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name in wheel.files:
            archive.writestr(name, wheel.read_bytes(name))
    wheel.path.write_bytes(pipe.getvalue())
    assert [found.rule for found in refused(Wheel(wheel.path))] == ["upload-data-descriptor"]


def test_size(made, monkeypatch):
    monkeypatch.setattr(upload, "_LARGEST", 100)
    assert [finding.rule for finding in refused(made())] == ["upload-size"]
