"""The Python versions that a wheel is for, and what their standard libraries hold."""

from __future__ import annotations

import sys

from ..._wheel.pythons import Python, allows, python_tag
from ..._wheel.wheelfile import WheelFile

Pythons = frozenset[Python]

KNOWN: Pythons = frozenset([(2, 7), *((3, minor) for minor in range(16))])

# With these two tables, the running interpreter's own list gives the same answers on every version.
_ADDED = {
    (3, 7): "contextvars dataclasses",
    (3, 9): "graphlib zoneinfo",
    (3, 11): "tomllib",
    (3, 14): "annotationlib compression",
    (3, 15): "profiling",
}
_REMOVED = {
    (3, 0): "BaseHTTPServer CGIHTTPServer ConfigParser Cookie DocXMLRPCServer HTMLParser Queue ScrolledText "
    "SimpleHTTPServer SimpleXMLRPCServer SocketServer StringIO Tix Tkconstants Tkinter UserDict UserList UserString "
    "anydbm bsddb cPickle cStringIO commands compiler cookielib copy_reg dbhash dircache dumbdbm dummy_thread "
    "exceptions fpformat future_builtins gdbm hotshot htmlentitydefs htmllib httplib imputil markupbase md5 mimetools "
    "mutex new popen2 repr rfc822 robotparser sets sgmllib sha statvfs thread tkColorChooser tkFileDialog tkFont "
    "tkMessageBox tkSimpleDialog ttk urllib2 urlparse user whichdb xmllib xmlrpclib",
    (3, 8): "macpath",
    (3, 9): "dummy_threading",
    (3, 10): "formatter parser symbol",
    (3, 11): "binhex",
    (3, 12): "asynchat asyncore distutils imp smtpd",
    (3, 13): "aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib ossaudiodev pipes sndhdr "
    "spwd sunau telnetlib uu xdrlib",
    (3, 15): "sre_compile sre_constants sre_parse",
}
_ADDED_IN = {name: python for python, names in _ADDED.items() for name in names.split()}
_REMOVED_IN = {name: python for python, names in _REMOVED.items() for name in names.split()}


def supported(facts: WheelFile) -> Pythons:
    """The versions that both the tags and Requires-Python allow. Never empty."""
    tagged: set[Python] = set()
    for tag in facts.tags:
        versions = python_tag(tag).versions
        # A tag may name a version that is newer than all that are known.
        tagged |= versions.intersection(KNOWN) or set(sorted(versions)[:1])
    pythons = [python for python in tagged or KNOWN if allows(facts.metadata.requires_python, python)]
    return frozenset(pythons or [max(KNOWN)])


def promised(facts: WheelFile, pythons: Pythons) -> Pythons:
    """The versions to hold a wheel to. A bare 'py3' tag is no promise about old ones."""
    oldest = (3, 6) if facts.metadata.get("Requires-Python") else (3, 10)
    return frozenset(python for python in pythons if python >= oldest) or frozenset([max(pythons)])


def is_standard(name: str, pythons: Pythons) -> bool:
    """Whether a top-level module comes with Python. One that was removed counts if any of these versions has it."""
    if name in _REMOVED_IN:
        return min(pythons) < _REMOVED_IN[name]
    return name in sys.stdlib_module_names or name in _ADDED_IN or name == "test"


def too_old_for(name: str, pythons: Pythons) -> Pythons:
    """The versions that predate a module of the standard library."""
    return frozenset(python for python in pythons if python < _ADDED_IN.get(name, (0, 0)))
