"""The libraries that a wheel may count on finding: each platform's own, and those that come with hardware."""

from __future__ import annotations

import re

from .targets import NativeTarget

# PEP 600 and its predecessors, as auditwheel's policies have them, with the rest of glibc and what libX11 needs.
_MANYLINUX = """
    libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libnsl.so.1 libresolv.so.2 libanl.so.1
    libmvec.so.1 libthread_db.so.1 libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 libexpat.so.1 libX11.so.6
    libXext.so.6 libXrender.so.1 libICE.so.6 libSM.so.6 libGL.so.1 libgobject-2.0.so.0 libgthread-2.0.so.0
    libglib-2.0.so.0 libxcb.so.1 libXau.so.6
"""
_MANYLINUX1 = "libcrypt.so.1 libncursesw.so.5 libpanelw.so.5"
_MUSLLINUX = "libc.so libz.so.1"
# The NDK's stable APIs, and what CPython's own Android build brings.
_ANDROID = """
    libc.so libm.so libdl.so libz.so liblog.so libandroid.so libstdc++.so libjnigraphics.so libmediandk.so
    libnativewindow.so libaaudio.so libamidi.so libcamera2ndk.so libbinder_ndk.so libneuralnetworks.so libsync.so
    libicu.so libOpenSLES.so libOpenMAXAL.so libGLESv3.so libcrypto_python.so libssl_python.so libsqlite3_python.so
"""
_WINDOWS = """
    aclui activeds advapi32 amsi authz avicap32 avifil32 avrt bcrypt bcryptprimitives bluetoothapis bthprops cabinet
    cfgmgr32 clusapi combase comctl32 comdlg32 coremessaging credui crypt32 cryptbase cryptnet cryptsp cryptui d2d1
    d3d8 d3d9 d3d10 d3d10_1 d3d11 d3d12 d3dcompiler_47 dbgcore dbgeng dbghelp dcomp ddraw dhcpcsvc dhcpcsvc6 dinput
    dinput8 directml dnsapi dsound dsrole dwmapi dwrite dxcore dxgi dxva2 esent evr faultrep fltlib fontsub fwpuclnt
    gdi32 gdiplus glu32 hid httpapi icu icuin icuuc imagehlp imm32 iphlpapi kernel32 kernelbase ksuser ktmw32 loadperf
    logoncli lz32 magnification mapi32 mf mfcore mfplat mfplay mfreadwrite mfsensorgroup mmdevapi mpr msacm32 mscms
    mscoree msdmo msi msimg32 msvcp_win msvcp60 msvcrt msvfw32 mswsock ncrypt netapi32 netutils newdev normaliz ntdll
    ntdsapi odbc32 odbccp32 ole32 oleacc oleaut32 oledlg opengl32 pdh powrprof propsys psapi query qwave rasapi32
    rpcrt4 rstrtmgr samcli sechost secur32 sensapi setupapi sfc shcore shell32 shfolder shlwapi snmpapi srvcli sspicli
    synchronization tbs tdh traffic ucrtbase uiautomationcore urlmon user32 userenv usp10 uxtheme version virtdisk
    webauthn webservices websocket wer wevtapi windowscodecs winhttp wininet winmm winscard winspool wintrust winusb
    wlanapi wldap32 wmvcore ws2_32 wsock32 wtsapi32 xinput1_4 xinput9_1_0 xmllite
"""
# API sets, Python itself, and the C runtime that Python installs. The C++ and OpenMP runtimes come with neither.
_WINDOWS_FAMILIES = (
    r"(?:api|ext)-ms-.*|python\d+t?|libpypy[\d.]*-c|python-native|msvc[rp](?:90|100)|vcruntime140(?:_1)?"
)
# Drivers, and the runtimes of accelerators, interconnects and displays, which have to match the machine.
_DRIVERS = (
    r"(?i)(?:lib)?(?:nv(?:cuda|cuvid|ml|api|idia|encodeapi|rtc|jitlink|jpeg|toolsext|infer|onnxparser|shmem|vm|optix)"
    r"|cu(?:da|blas|dnn|fft|file|pti|rand|solver|sparse|tensor|dss)|npp[cis]|nccl"
    r"|amd(?:hip|_comgr|_smi)|hsa-runtime|hip(?:blas|fft|rand|rtc|solver|sparse)|miopen|rccl"
    r"|roc(?:blas|fft|m|rand|solver|sparse|tx|tracer|profiler)|ze_loader|sycl|opencl|vulkan"
    r"|(?:egl|opengl|glx|glesv\d\w*|gbm|drm|va|vdpau|ibverbs|rdmacm|mlx5|efa|fabric|uc[mpst]|pmix|oshmem|i?odbc"
    r"|(?:ms|i)?mpi(?:ch|cxx|fort)?)(?![a-z]))"
)
# The Java virtual machine and MATLAB, for the bridges to them.
_HOST_PROGRAMS = r"(?i)(?:lib)?(?:jvm|jawt|eng|mat|mex|mx|ut)\.(?:so|dll|dylib)$"


def is_provided(library: str, target: NativeTarget) -> bool:
    """Whether a machine of this target has the library without the wheel's help."""
    name = library.removeprefix("@rpath/")
    return _is_own(library, target) or bool(re.match(_DRIVERS, name) or re.match(_HOST_PROGRAMS, name))


def _is_own(library: str, target: NativeTarget) -> bool:
    if target.format == "mach-o":
        if target.system != "macosx" and library.startswith("@rpath/Python.framework/"):
            return True
        return library.startswith(("/usr/lib/", "/System/", "@rpath/libswift"))
    if target.system == "win":
        stem = library.lower().rpartition(".")[0] or library.lower()
        return stem in _WINDOWS.split() or bool(re.fullmatch(_WINDOWS_FAMILIES, stem))
    if target.system == "android":
        return library in _ANDROID.split() or library.startswith("libpython3")
    if target.system == "musllinux":
        return library in _MUSLLINUX.split() or library.startswith(("libc.musl-", "ld-musl-"))
    if target.system == "manylinux":
        own = _MANYLINUX + (_MANYLINUX1 if target.floor <= (2, 12) else "")
        return library in own.split() or library.startswith(("ld-linux", "ld64.so"))
    return False
