"""Which project provides which import name."""

from __future__ import annotations

import re
from functools import cache, lru_cache

# Import names that the project's name does not spell out. `_spellings` covers prefixes such as 'py' and 'python-'.
_TABLE = """
Bio:biopython Crypto:pycryptodome,pycrypto Cryptodome:pycryptodomex IPython:ipython Levenshtein:python-levenshtein
MySQLdb:mysqlclient,mysql-python OpenGL:pyopengl OpenSSL:pyopenssl PIL:pillow,pillow-simd RPi:rpi-gpio Xlib:python-xlib
AppKit:pyobjc,pyobjc-framework-cocoa Cocoa:pyobjc,pyobjc-framework-cocoa Foundation:pyobjc,pyobjc-framework-cocoa
CoreFoundation:pyobjc,pyobjc-framework-cocoa PyObjCTools:pyobjc,pyobjc-core objc:pyobjc,pyobjc-core
adodbapi:pywin32 allauth:django-allauth apiclient:google-api-python-client argon2:argon2-cffi attr:attrs
bs4:beautifulsoup4 bson:pymongo cairo:pycairo cattr:cattrs cpuinfo:py-cpuinfo corsheaders:django-cors-headers
cv2:opencv-python,opencv-python-headless,opencv-contrib-python,opencv-contrib-python-headless
dateutil:python-dateutil distutils:setuptools dns:dnspython dotenv:python-dotenv elftools:pyelftools
faiss:faiss-cpu,faiss-gpu fitz:pymupdf functorch:torch gi:pygobject git:gitpython github:pygithub
googleapiclient:google-api-python-client gridfs:pymongo grpc:grpcio grpc_health:grpcio-health-checking
grpc_reflection:grpcio-reflection grpc_status:grpcio-status grpc_tools:grpcio-tools haiku:dm-haiku hydra:hydra-core
imblearn:imbalanced-learn jose:python-jose jwt:pyjwt kafka:kafka-python ldap:python-ldap libfuturize:future
magic:python-magic,file-magic markdown_it:markdown-it-py mpl_toolkits:matplotlib multipart:python-multipart
nacl:pynacl newspaper:newspaper3k,newspaper4k opensearchpy:opensearch-py osgeo:gdal paddle:paddlepaddle past:future
pkg_resources:setuptools pptx:python-pptx proto:proto-plus psycopg2:psycopg2-binary py:pytest pylab:matplotlib
pyximport:cython pythoncom:pywin32 pywintypes:pywin32 pywt:pywavelets readability:readability-lxml
rest_framework:djangorestframework rest_framework_simplejwt:djangorestframework-simplejwt ruamel:ruamel-yaml
serial:pyserial shapefile:pyshp skbio:scikit-bio skbuild:scikit-build skimage:scikit-image sklearn:scikit-learn
skopt:scikit-optimize slugify:python-slugify snappy:python-snappy socks:pysocks sockshandler:pysocks
speech_recognition:speechrecognition telegram:python-telegram-bot torchgen:torch tree:dm-tree umap:umap-learn
usb:pyusb vcr:vcrpy vtkmodules:vtk websocket:websocket-client win32api:pywin32 win32com:pywin32 win32con:pywin32
win32event:pywin32 win32file:pywin32 win32gui:pywin32 win32process:pywin32 winerror:pywin32 wx:wxpython
xdist:pytest-xdist yaml:pyyaml z3:z3-solver zmq:pyzmq
OCC:pythonocc-core blib2to3:black bluetooth:pybluez cassandra:cassandra-driver,scylla-driver clr:pythonnet
ntsecuritycon:pywin32 ot:pot pwn:pwntools pwnlib:pwntools pylsp:python-lsp-server shiboken6:shiboken6,pyside6
tensorflow:tensorflow,tf-nightly win32clipboard:pywin32 win32pipe:pywin32 win32print:pywin32 win32security:pywin32
win32service:pywin32 win32serviceutil:pywin32
passlib:passlib,libpass paho:paho-mqtt
google.protobuf:protobuf google.rpc:googleapis-common-protos tlz:toolz upath:universal-pathlib
"""
# Words that a project's name may have around its import name.
FILLERS = frozenset(
    "py python python3 lib sdk client api core base bin binary cpu gpu headless nightly slim lite ng cffi js".split()
)
# The words of an extra that serves the project's developers: dev, test-core, docs_build.
_DEVELOPMENT_WORDS = frozenset(
    "dev devel develop development maintainer test tests testing cov coverage doc docs documentation lint linting "
    "linters style format formatting quality qa check checks checking typing typecheck typechecking types type mypy "
    "pyright flake8 ruff pep8 precommit commit tox ci build release publish bench benchmark benchmarks".split()
)
# Top-level names that many projects share, so that they say nothing of which one is meant.
_NAMESPACES = frozenset("azure backports google jaraco nvidia opentelemetry sphinxcontrib zope".split())


@cache
def _providers() -> dict[str, list[str]]:
    return {name: projects.split(",") for name, _, projects in (row.partition(":") for row in _TABLE.split())}


def usual_project(name: str) -> str | None:
    """The project that provides a module, where the name does not say."""
    parts = name.split(".")
    return next((found[0] for size in (2, 1) if (found := _providers().get(".".join(parts[:size])))), None)


def telling_part(module: str) -> str:
    """As much of a module's name as tells its project: 'jinja2' for 'jinja2.ext', but all of 'zope.interface'."""
    top = module.partition(".")[0]
    return module if top in _NAMESPACES else top


def is_for_development(extra: str) -> bool:
    return not _DEVELOPMENT_WORDS.isdisjoint(words(extra))


def words(name: str) -> list[str]:
    return [word for word in re.split(r"[-_.]+", name.lower()) if word]


@lru_cache(maxsize=4096)
def _spellings(name: str) -> set[str]:
    parts = words(name)
    bare = "".join("sk" if part == "scikit" else part for part in parts if part not in FILLERS).rstrip("0123456789")
    return {"".join(parts), bare, bare.removeprefix("py"), bare.removesuffix("py"), bare.removesuffix("python")} - {""}


def provides(project: str, module: str) -> bool:
    """Whether a normalised project name stands for a module, or for a package above it."""
    parts = module.split(".", 4)[:4]
    if any(project in _providers().get(name, ()) for name in (parts[0], ".".join(parts[:2]))):
        return True
    spellings = {*_spellings(project), "".join(words(project)) + "core"}  # 'x_core' is a part of x that x pins
    starts = (words("_".join(parts[:size])) for size in range(1, len(parts) + 1))
    return any("".join(start) in spellings for start in starts)


def resembles(project: str, name: str) -> bool:
    """Whether the two names have enough in common that the project might provide the top-level name."""
    if any(a in b or b in a for a in _spellings(project) for b in _spellings(name) if min(len(a), len(b)) > 3):
        return True
    return bool(set(words(project)) & set(words(name)) - FILLERS)
