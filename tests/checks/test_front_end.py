"""Pages, and the scripts and stylesheets that they load."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck._analysis.assets import pages, scripts, templates

INIT = {"demo/__init__.py": ""}
INDEX, SCRIPT, SHEET = "demo/web/index.html", "demo/web/app.js", "demo/web/app.css"
SITE = {
    INDEX: '<script type="module" src="app.js"></script><link rel="stylesheet" href="/app.css">',
    SCRIPT: "",
    SHEET: "",
}
FLASK = {"demo/app.py": "from flask import Flask, render_template\napp = Flask(__name__)\nrender_template('a.html')"}
TEMPLATE = "demo/templates/a.html"


def said(made, files, **options):
    findings = made(INIT | files, **options).check(select=["static-file-missing"])
    return [(finding.severity, *finding.paths) for finding in findings]


@pytest.mark.parametrize(
    ("files", "absent"),
    [
        ({INDEX: "\ufeff<SCRIPT SRC=main.js?v=1></SCRIPT>\r\n"}, "web/main.js"),
        ({INDEX: '<link rel="shortcut icon" href="./a%20b.ico">'}, "web/a b.ico"),
        ({INDEX: '<script src="/assets/index-BehxU5yM.js"></script>'}, "web/assets/index-BehxU5yM.js"),
        ({INDEX: '<img src="/web/logo.png">'}, "web/logo.png"),
        ({INDEX: '<img src="/logo-BehxU5yM.png">'}, "web/logo-BehxU5yM.png"),
        ({INDEX: '<script type="module">import {a} from "./lib.js"</script>'}, "web/lib.js"),
        ({INDEX: "<style>a{b:url(a.png)}</style>"}, "web/a.png"),
        ({INDEX: '<img srcset="data:image/png;base64,a.png 1x,b.PNG 2x">'}, "web/b.PNG"),
        ({INDEX: '<div style="background: url(a.png)">'}, "web/a.png"),
        ({INDEX: "<input type=image src=a.png>"}, "web/a.png"),
        (SITE | {SCRIPT: "new Worker('sum.js', {})"}, "web/sum.js"),
        (SITE | {SCRIPT: "accept = 'image/*'\nimport './a.js'"}, "web/a.js"),
        (FLASK | {TEMPLATE: '{{ title }}<script src="/static/a.js"></script>'}, "static/a.js"),
        (SITE | {SCRIPT: 'export * from"../lib/a.mjs";'}, "lib/a.mjs"),
        (SITE | {SCRIPT: "import './a.js'", "demo/web/a.js": "x=()=>import(`./b.js`)"}, "web/b.js"),
        (SITE | {SCRIPT: "x=new URL(`img/sky.jpg`,``+import.meta.url).href"}, "web/img/sky.jpg"),
        (SITE | {SHEET: "/*! A library */@import 'base.css';"}, "web/base.css"),
        (SITE | {SHEET: "@font-face{src:url(ink.woff2)}"}, "web/ink.woff2"),
        (FLASK | {TEMPLATE: "{{ url_for('static', filename='js/a.js') }}"}, "static/js/a.js"),
        (
            {
                "demo/app.py": "own = StaticFiles(packages=['demo'])\nMount('/s', app=own, name='s')\nrender('a.html')",
                TEMPLATE: "{{ url_for('admin:s', path='a.css') }}",
            },
            "static/a.css",
        ),
        (
            {
                "demo/app.py": "app.mount('/s', StaticFiles(directory='web'), name='files')\nrender('a.html')",
                TEMPLATE: "{% extends 'base.html' %}",
                "demo/templates/base.html": '{{ url_for("files", path="/a.css") }}',
            },
            "static/a.css",
        ),
    ],
)
def test_a_front_end_needs_what_it_loads(made, files, absent):
    assert said(made, files) == [("warning", f"demo/{absent}")]
    assert said(made, files | {f"demo/{absent}": ""}) == []


@pytest.mark.parametrize(
    "files",
    [
        {INDEX: '<link rel="icon" href="/vite.svg">'},
        SITE | {INDEX: SITE[INDEX] + '<img src="/plot.png">'},
        {INDEX: '<img src="/charts/today.svg">'},
        {"demo/report.html": '<script src="data.js"></script>'},
        SITE | {SCRIPT: "new URL('engine.wasm', import.meta.url)"},
        SITE | {SHEET: "/*! A library */a{b:url(icons.png)}"},
        SITE | {SHEET: "a{src:url(ink.eot),url(ink.woff2)}", "demo/web/ink.woff2": ""},
        FLASK | {"demo/templates/old.html": "{{ url_for('static', filename='a.js') }}"},
    ],
)
def test_a_file_that_may_not_be_missed_is_a_note(made, files):
    assert [severity for severity, *_ in said(made, files)] == ["note"]


@pytest.mark.parametrize(
    "files",
    [
        {INDEX: '<!-- <img src="a.png"> --><a href="b.png"></a><script>"<img src=c.png>"</script>'},
        {INDEX: '<img src="//cdn.example/a.png"><img src="{{ root }}/b.png"><img src="%PUBLIC_URL%/c.png"><img src>'},
        {INDEX: '<base href="https://cdn.example/"><img src="a.png">'},
        {INDEX: '<script src="/src/main.tsx"></script><img src="a.png">'},
        {INDEX: '<script src="/s/a.js"></script>', "demo/other/a.js.gz": ""},
        {INDEX: '<script src="config.js"></script>', "demo/app.py": "@app.get('/config.js')\ndef config(): ..."},
        {"demo/docs/index.html": '<img src="a.png">'},
        SITE | {SCRIPT: '// import "./a.js"\n/** @type {import("./b.js")} */\nx = "./c.js"; new URL("d.png", base)'},
        {SCRIPT: "import './a.js'"},
        {"demo/app.py": "render('a.html')", TEMPLATE: "{{ url_for('static', filename='a.js') }}"},
        FLASK | {TEMPLATE: "{{ url_for('other.static', filename='a.js') }}{# url_for('static', filename='b.js') #}"},
        FLASK | {TEMPLATE: "{{ url_for('static', filename='flags/' + code) }}"},
    ],
)
def test_what_asks_for_no_file_of_the_wheel(made, files):
    assert said(made, files) == []


@pytest.mark.parametrize(
    ("name", "text", "absent"),
    [
        ("static/admin/skin/a.css", "a{b:url(../fonts/ink.woff2),url(../img/icon-no.svg)}", "admin/fonts/ink.woff2"),
        ("static/admin/css/a.css", "@import 'base.css';@import 'mine.css';", "admin/css/mine.css"),
        ("templates/a.html", "{% static 'admin/skin/b.js' %}{% static 'admin/js/core.js' %}", "admin/skin/b.js"),
    ],
)
def test_only_djangos_own_admin_files_are_djangos(made, name, text, absent):
    files = {"demo/static/admin/skin/c.js": "", f"demo/{name}": text}
    assert said(made, files, metadata="Requires-Dist: django\n") == [("warning", f"demo/static/{absent}")]


def test_an_absent_script_beside_djangos_may_be_another_apps(made):
    files = {"demo/templates/a.html": "{% static 'admin/js/mine.js' %}{% static 'admin/js/vendor/jquery/jquery.js' %}"}
    assert said(made, files, metadata="Requires-Dist: django\n") == [("note", "demo/static/admin/js/mine.js")]


@pytest.mark.parametrize(
    "markup",
    [
        '<script src="/socket.io/socket.io.js"></script>',
        '<img src="/api/camera.jpg">',
        "<textarea><img src=a.png></textarea>",
        '<img src=a.png onerror="this.remove()">',
    ],
)
def test_a_page_works_without_these_files(made, markup):
    assert all(severity == "note" for severity, *_ in said(made, SITE | {INDEX: markup + SITE[INDEX]}))


@pytest.mark.parametrize(
    "markup", ["{{ url_for('static', filename='a.js') }}", '{{ title }}<script src="/static/a.js"></script>']
)
@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("def make(folder):\n    return Flask(__name__, static_folder=folder)", "note"),
        ("folder = __file__\ndef make(folder):\n    return Flask(__name__, static_folder=folder)", "note"),
        ("Flask(__name__, static_folder=os.environ['SITE'])", "note"),
        ("Flask(__name__, static_folder='/srv/site')", "note"),
        ("def make(folder):\n    app.mount('/static', StaticFiles(directory=folder), name='static')", "note"),
        ("Flask(__name__, static_folder='static')", "warning"),
        ("WEB = 'static'\nFlask(__name__, static_folder=WEB)", "warning"),
        ("HERE = Path(__file__).parent\nFlask(__name__, static_folder=HERE / 'static')", "warning"),
        ("from .places import web\napp.mount('/static', StaticFiles(directory=web()), name='static')", "warning"),
    ],
)
def test_a_static_folder_that_is_not_known_may_be_the_users(made, markup, code, severity):
    places = "def web():\n    return files('demo') / 'static'"
    files = {"demo/app.py": f"{code}\nrender('a.html')", "demo/places.py": places, TEMPLATE: markup}
    assert said(made, files) == [(severity, "demo/static/a.js")]


@pytest.mark.parametrize(
    ("markup", "severity"),
    [
        ("<video><source src=a.mp4><source src=lost.webm></video>", "note"),
        ("<audio><source src=lost.ogg /><source src=a.mp4 /></audio>", "note"),
        ("<picture><source srcset=a.avif><source srcset=lost.webp></picture>", "note"),
        ("<picture><source srcset=lost.webp><source srcset=a.avif></picture>", "warning"),
        ("<picture><source srcset=a.avif media=print><source srcset=lost.webp></picture>", "warning"),
        ("<video><source src=a.mp4></video><video poster=a.avif><source src=a.webm></video>", "warning"),
    ],
)
def test_a_browser_needs_only_one_format(made, markup, severity):
    files = {INDEX: markup, "demo/web/a.mp4": "", "demo/web/a.avif": ""}
    assert [each for each, *_ in said(made, files)] == [severity]


def read_in_every_way(text):
    try:
        links = pages.read_page(text).links
    except ValueError:
        links = []
    return [*(link.url for link in [*links, *scripts.links(text)]), *(name for _, name in templates.static_urls(text))]


PIECES = "<img <![ <!-- --> > src= ./a.js import ' \" ( ) import.meta.url url_for( {# #} <style> </"


@given(st.lists(st.sampled_from([*PIECES.split(), " "]) | st.text(max_size=2), max_size=30).map("".join))
def test_the_readers_take_any_text(text):
    assert all(isinstance(url, str) for url in read_in_every_way(text))


@pytest.mark.parametrize("piece", ["<img ", "<!--url_for(", "./", "import './a.js'", "import.meta.url", "Worker("])
def test_one_long_line_takes_linear_time(piece):
    start = time.process_time()
    read_in_every_way(piece * 20_000)
    assert time.process_time() - start < 5
