"""The libraries that a wheel may count on finding: each platform's own, and those that come with hardware."""

from __future__ import annotations

import re

from ..._wheel.pythons import python_tag
from ..._wheel.wheelfile import WheelFile
from .tables import table
from .targets import NativeTarget

# The next four constants are system libraries that the lists in `tables` leave out. This one is a part of glibc.
_MANYLINUX = "libthread_db.so.1"
# Only the old policies manylinux1 (PEP 513) and manylinux2010 (PEP 571) allow these libraries.
_MANYLINUX1 = "libcrypt.so.1 libncursesw.so.5 libpanelw.so.5"
# Android provides these libraries as stable APIs of its NDK.
_ANDROID = "libstdc++.so libnativewindow.so libamidi.so libbinder_ndk.so libicu.so libGLESv3.so"
# Windows provides these: the Bluetooth control panel (bthprops.cpl), and libraries from later releases of Windows 10.
_WINDOWS = "bthprops dxcore icu synchronization"
# This matches Windows' API set DLLs, Python's own DLL, and the C runtime that Python installs. The C++ and OpenMP
# runtimes are not included, since neither Windows nor Python installs them.
_WINDOWS_FAMILIES = r"(?:api|ext)-ms-.*|python\d+t?|libpypy[\d.]*-c|python-native|vcruntime140(?:_1)?"
# The C runtimes of older Pythons, each with the last version that has it.
_OLD_RUNTIMES = {"msvcr90.dll": (3, 2), "msvcp90.dll": (3, 2), "msvcr100.dll": (3, 4)}
# Drivers, and the runtimes of accelerators, interconnects and displays, which have to match the machine.
_DRIVERS = (
    r"(?i)(?:lib)?(?:nv(?:cuda|cuvid|ml|api|idia|encodeapi|rtc|jitlink|jpeg|toolsext|infer|onnxparser|shmem|vm|optix)"
    r"|cu(?:da|blas|dnn|fft|file|pti|rand|solver|sparse|tensor|dss)|npp[cis]|nccl"
    r"|amd(?:hip|_comgr|_smi)|hsa-runtime|hip(?:blas|fft|rand|rtc|solver|sparse)|miopen|rccl"
    r"|roc(?:blas|fft|m|rand|solver|sparse|tx|tracer|profiler)|ze_loader|sycl|opencl|vulkan"
    r"|(?:egl|opengl|glx|glesv\d\w*|gbm|drm|va|vdpau|ibverbs|rdmacm|mlx5|efa|fabric|uc[mpst]|pmix|oshmem|i?odbc"
    r"|(?:ms|i)?mpi(?:ch|cxx|fort)?)(?![a-z]))"
)
# These libraries belong to Java and MATLAB. A package that calls into those programs expects users to install them.
_HOST_PROGRAMS = r"(?i)(?:lib)?(?:jvm|jawt|eng|mat|mex|mx|ut)\.(?:so|dll|dylib)$"


def is_provided(library: str, target: NativeTarget) -> bool:
    """Return whether a machine of this target has the library without the wheel's help."""
    name = library.removeprefix("@rpath/")
    return _is_system_library(library, target) or bool(re.match(_DRIVERS, name) or re.match(_HOST_PROGRAMS, name))


def comes_with_old_python(library: str, wheel: WheelFile) -> bool:
    """Return whether a library is a C runtime that every Python of the tags installs, as 2.7 does msvcr90.dll."""
    last = _OLD_RUNTIMES.get(library.lower())
    if not last:
        return False
    for tag in wheel.tags:
        newest = max(python_tag(tag).versions, default=())
        if newest > last:
            return False
    return True


def _is_system_library(library: str, target: NativeTarget) -> bool:
    if target.format == "mach-o":
        if target.system != "macosx" and library.startswith("@rpath/Python.framework/"):
            return True
        return library.startswith(("/usr/lib/", "/System/", "@rpath/libswift"))
    if target.system == "win":
        stem = library.lower().rpartition(".")[0] or library.lower()
        if stem in _WINDOWS.split() or re.fullmatch(_WINDOWS_FAMILIES, stem):
            return True
        return not table("windows_libraries")["all"].isdisjoint([library.lower(), f"{library.lower()}.dll"])
    if library in table("platform_libraries").get(target.system, ()):
        return True
    if target.system == "android":
        return library in _ANDROID.split() or library.startswith("libpython3")
    if target.system == "musllinux":
        return library.startswith(("libc.musl-", "ld-musl-"))
    if target.system == "manylinux":
        is_old = target.floor <= (2, 12) and library in _MANYLINUX1.split()
        return is_old or library == _MANYLINUX or library.startswith(("ld-linux", "ld64.so"))
    return False
