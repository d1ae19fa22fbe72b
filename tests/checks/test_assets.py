"""The rules about files that are not Python."""

import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck._analysis.assets import shebangs, stylesheets, templates
from support.growth import calls_made_by
from support.verdicts import command, only

INIT = {"demo/__init__.py": ""}
DJANGO = "Requires-Dist: Django>=4\n"
SHEET = "demo/static/demo/css/site.css"
SCRIPT = "demo/static/demo/site.js"
PAGE = "demo/templates/demo/page.html"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0a' * 32}\nsize 12\n"
GERMAN = "demo/locale/de/LC_MESSAGES/demo"


def said(wheel, rule):
    return [(finding.severity, *finding.paths) for finding in wheel.check(select=[rule])]


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        (SHEET, "a{background:url(../a.png)}", "static/demo/a.png"),
        (SHEET, "\ufeff@media print{a{b:image-set(URL( 'a%20b.png?v=1#x' ) 2x)}}", "static/demo/css/a b.png"),
        (SHEET, 'a{b:url("a(1).png")}', "static/demo/css/a(1).png"),
        (SHEET, '@import /* first */ "base.css" screen;', "static/demo/css/base.css"),
        (SHEET, "@import url(base.css);", "static/demo/css/base.css"),
        (SHEET, "a{}\n/*# sourceMappingURL=site.css.map */", "static/demo/css/site.css.map"),
        (SCRIPT, "f()\r\n//# sourceMappingURL=site.js.map\r\n", "static/demo/site.js.map"),
        (PAGE, "<img src=\"{% static 'demo/a.png' %}\">", "static/demo/a.png"),
        (PAGE, "<!-- {%static 'demo/a.png' as logo%} -->", "static/demo/a.png"),
        (PAGE, '{% extends "demo/base.html" %}', "templates/demo/base.html"),
        (PAGE, '{% comment %}{% endcomment %}{% include "./row.html" with a=1 %}', "templates/demo/row.html"),
    ],
)
def test_an_app_needs_the_files_that_it_names(made, name, text, named):
    finding = only(made(INIT | {name: text}, metadata=DJANGO), "static-file-missing")
    assert (finding.severity, finding.paths) == ("warning", (f"demo/{named}",))
    assert name in finding.message
    assert not made(INIT | {name: text, f"demo/{named}": "x"}, metadata=DJANGO).check()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (SHEET, "/* url(a.png) @import 'b.css'; */ a{content:'url(c.png)'}"),
        (SHEET, "a{b:url(data:,x),url(//cdn.example/a),url(/a.png),url(#a),url(),url(%23a),url(https://a.example/b)}"),
        (SHEET, "a{b:url(../../admin/img/search.svg),url(../../select2/a.png)}"),
        (SCRIPT, 'a="//# sourceMappingURL=a.map";url(b)\n//# sourceMappingURL=data:application/json;base64,e30='),
        (PAGE, "{# {% include 'demo/a' %} #}{% comment 'why' %}\n{% include 'demo/b' %}{% endcomment %}"),
        (PAGE, "{% verbatim %}{% include 'demo/a' %}{% endverbatim %}"),
        (PAGE, "{% extends 'base.html' %}{% include 'admin/a.html' %}{% include name %}{% static 'other/a.js' %}"),
        (PAGE, "{% static 'demo/flags/'|add:code %}{% include 'demo/page.html' %}"),
        ("demo/tests/templates/demo/page.html", "{% include 'demo/a.html' %}"),
    ],
)
def test_what_names_no_file_of_the_app(made, name, text):
    wheel = made(INIT | {name: text}, metadata=f"{DJANGO}Requires-Dist: django-select2\n")
    assert said(wheel, "static-file-missing") == []


def test_the_apps_of_a_wheel_share_their_names(made):
    files = {PAGE: "{% static 'demo/a.js' %}", "demo/ui/__init__.py": "", "demo/ui/static/demo/a.js": ""}
    assert said(made(INIT | files, metadata=DJANGO), "static-file-missing") == []


@pytest.mark.parametrize(("models", "findings"), [("from django.db import models", 1), ("# import django", 0)])
def test_an_app_is_also_known_by_its_imports(made, models, findings):
    wheel = made(INIT | {"demo/models.py": models, SCRIPT: "//# sourceMappingURL=a.map"})
    assert len(said(wheel, "static-file-missing")) == findings


@pytest.mark.parametrize(
    ("files", "metadata", "named"),
    [
        ({SHEET: "a{b:url(../../other/a.png)}"}, DJANGO, "demo/static/other/a.png"),
        (
            {"demo/api/__init__.py": "", "demo/api/templates/a.html": "{% extends 'api/b.html' %}"},
            DJANGO,
            "demo/api/templates/api/b.html",
        ),
        ({"demo/a.css": "a{b:url(a.png);c:url(img/b.png)}", "demo/web/b.png": ""}, "", "demo/a.png"),
        (
            {"demo/templates/a.j2": "{#\n{% include 'x' %}\n#}{% include 'y' ignore missing %}{%- extends 'b.j2' -%}"},
            "",
            "demo/templates/b.j2",
        ),
    ],
)
def test_a_file_that_may_come_from_elsewhere_is_a_note(made, files, metadata, named):
    assert said(made(INIT | files, metadata=metadata), "static-file-missing") == [("note", named)]


def test_the_parser_is_not_loaded_for_a_stylesheet_that_lacks_nothing(made):
    wheel = made(INIT | {SHEET: "a{b:url(a.png)}", "demo/static/demo/css/a.png": ""}, metadata=DJANGO)
    code = "import sys, pytest_wheelcheck as p; p.Wheel(sys.argv[1]).check(); print('tinycss2' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, wheel.path], text=True).strip() == "False"


PIECES = "url( ) @import ' \" /* */ \\ { } ( a.png % %00 # {% %} {# #} include static comment raw - #! /usr/bin/env"
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]) | st.text(max_size=2), max_size=30).map("".join)


def read_in_every_way(text):
    urls = [*stylesheets.urls(text), *stylesheets.possible_urls(text)]
    urls += [*stylesheets.source_maps("a.css", text), *stylesheets.source_maps("a.js", text)]
    tags = [*templates.naming_tags(text, templates.DJANGO), *templates.naming_tags(text, templates.JINJA)]
    return [*filter(None, map(stylesheets.relative_path, urls)), *(tag.name for tag in tags)]


@given(TEXTS)
def test_the_readers_take_any_text(text):
    assert all(name and isinstance(name, str) for name in read_in_every_way(text))
    shebang = shebangs.fixed_shebang(f"#!{text}".encode())
    assert shebang is None or not (shebang.is_looked_up and shebang.is_of_the_system)


UNCLOSED = ["{% ", "{# ", "url(", "a{", "@import ", " ", "/*# sourceMappingURL="]


@pytest.mark.parametrize("piece", UNCLOSED)
def test_the_work_grows_no_faster_than_one_long_line(piece):
    read_in_every_way(piece)  # The first call imports the parser, which is not to be counted.
    few, many = (calls_made_by(read_in_every_way, piece * times) for times in (200, 1_600))
    assert many < 9 * few


@pytest.mark.timing
@pytest.mark.parametrize("piece", UNCLOSED)
def test_one_long_line_takes_linear_time(piece):
    start = time.process_time()
    read_in_every_way(piece * 40_000)
    assert time.process_time() - start < 5


@pytest.mark.parametrize(
    ("files", "metadata", "severity"),
    [
        ({}, "", "warning"),
        ({"demo/a.py": "# polib reads 'a.po'\n", "demo/tests/a.py": "import polib"}, "", "warning"),
        ({}, "Requires-Dist: zope.interface\n", "warning"),
        ({"demo/locale/fr/LC_MESSAGES/demo.mo": ""}, "", "note"),
        ({f"{GERMAN}.mo": ""}, "", None),
        ({"{data}/data/share/locale/de/LC_MESSAGES/demo.mo": ""}, "", None),
        ({"demo/a.py": "from babel.messages import pofile"}, "", None),
        ({"demo/a.py": "def load(name):\n    return open(f'{name}.po')"}, "", None),
        ({}, "Classifier: Framework :: Plone\n", None),
        ({f"{GERMAN}.po": None, "demo/locale/en_GB/LC_MESSAGES/demo.po": ""}, "", None),
    ],
)
def test_catalogues_are_compiled(made, files, metadata, severity):
    wheel = made(INIT | {f"{GERMAN}.po": ""} | files, metadata=metadata)
    assert said(wheel, "translation-not-compiled") == ([(severity, f"{GERMAN}.po")] if severity else [])


def test_the_absent_compiled_catalogue_is_named(made):
    [finding] = made(INIT | {f"{GERMAN}.po": ""}).check(select=["translation-not-compiled"])
    assert finding.message.endswith(f"gettext looks for {GERMAN}.mo")


@pytest.mark.parametrize(
    ("generator", "advice"),
    [
        ("hatchling 1.27.0", ".gitignore matches demo/locale/*/LC_MESSAGES/*.mo, add its path in the source to `artif"),
        ("poetry-core 2.1.0", "to `include`"),
        ("setuptools (80.0.0)", 'add "locale/*/LC_MESSAGES/*.mo" to package-data for demo'),
    ],
)
def test_the_backend_may_have_left_the_compiled_catalogues_out(made, generator, advice):
    [finding] = made(INIT | {f"{GERMAN}.po": ""}, generator=generator).check(select=["translation-not-compiled"])
    assert "msgfmt" in finding.hint
    assert advice in finding.hint


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("demo/model.bin", POINTER, "warning"),
        ("demo/model.bin", POINTER.replace("\n", "\r\n"), "warning"),
        ("demo/tests/model.bin", POINTER, "note"),
        ("demo/about.txt", f"{POINTER}is what a pointer looks like", None),
    ],
)
def test_lfs_pointers(made, name, text, severity):
    assert said(made(INIT | {name: text}), "lfs-pointer") == ([(severity, name)] if severity else [])


def test_a_pointer_in_place_of_an_extension_is_one_finding(made):
    assert len(made(INIT | {"demo/_c.pyd": POINTER}, tag="cp312-cp312-win_amd64").check()) == 1


@pytest.mark.parametrize(
    ("start", "severity"),
    [
        ("#!/home/me/venv/bin/python3 -u", "error"),
        ('#!"C:\\Program Files\\Python\\python.exe"\r', "error"),
        ("#!/usr/bin/env /opt/build/bin/python", "error"),
        ('#!/bin/sh\n\'\'\'exec\' "/my project/bin/python" "$0" "$@"', "error"),
        ("#!/nix/store/abc/bin/bash", "error"),
        ("#! /usr/bin/python3", "warning"),
        ("#!/usr/bin/env -S python3 -u", "note"),
        ("#!python", None),
        ("#!/usr/bin/env bash", None),
        ("#!/usr/bin/perl -w", None),
        ("@echo off", None),
    ],
)
def test_shebangs(made, start, severity):
    wheel = made(INIT | {"{data}/scripts/run": f"{start}\n", "demo/run.py": f"{start}\n"})
    assert said(wheel, "script-shebang") == ([(severity, "demo-1.0.data/scripts/run")] if severity else [])


def migration(*dependencies, replaces="[]"):
    head = "from django.db import migrations\nclass Migration(migrations.Migration):\n"
    return f"{head}    replaces = {replaces}\n    dependencies = {list(dependencies)}\n"


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({}, "error"),
        ({"demo/migrations/0001_a.py": migration(("auth", "0001_b"), ("demo", "__first__"))}, None),
        ({"demo/migrations/0001_all.py": migration(replaces="[('demo', '0001_a')]")}, None),
        ({"demo/migrations/0001_all.py": migration(replaces="[('demo', name) for name in OLD]")}, "note"),
        ({"demo/apps.py": "class Config(AppConfig):\n    label = 'shop'\n"}, None),
    ],
)
def test_a_migration_needs_its_parent(made, files, severity):
    wheel = made(INIT | {"demo/migrations/0002_b.py": migration(("demo", "0001_a"))} | files)
    assert said(wheel, "migration-missing") == ([(severity, "demo/migrations/0001_a.py")] if severity else [])


def test_a_migration_is_found_under_the_label_of_its_app(made):
    files = {
        "demo/apps.py": "class C:\n    label = 'shop'\n",
        "demo/migrations/0002_b.py": migration(("shop", "0001_a")),
    }
    assert said(made(INIT | files), "migration-missing") == [("error", "demo/migrations/0001_a.py")]


def test_a_migration_that_cannot_be_parsed_is_named(made):
    wheel = made(INIT | {"demo/migrations/0001_a.py": "dependencies = [)"}, metadata=DJANGO)
    assert "cannot parse demo/migrations/0001_a.py" in command("check", wheel.path).out
