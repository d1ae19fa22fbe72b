"""Windows' job objects, which hold a process and all that it starts, even after their parents have ended.

https://learn.microsoft.com/windows/win32/procthread/job-objects
"""

from __future__ import annotations

import sys

if sys.platform == "win32":
    import ctypes
    from collections.abc import Iterator
    from contextlib import contextmanager
    from ctypes import wintypes

    CREATE_SUSPENDED = 0x4

    _EXTENDED_LIMIT_INFORMATION = 9
    _KILL_ON_JOB_CLOSE = 0x2000
    _RIGHTS = 0x1 | 0x100 | 0x800  # These are the rights to end a process, to put it in a job, and to resume it.

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE
    _ntdll = ctypes.WinDLL("ntdll")

    class _BasicLimits(ctypes.Structure):
        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set_sizes", ctypes.c_size_t * 2),
            ("active_processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
        )

    class _ExtendedLimits(ctypes.Structure):
        _fields_ = (("basic", _BasicLimits), ("io_counters", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))

    class Job:
        """A job whose processes end when it is closed. Windows closes it if we are killed."""

        def __init__(self) -> None:
            self._handle = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            self._limit(_KILL_ON_JOB_CLOSE)

        def start(self, pid: int) -> None:
            """Add a process to the job and resume it. It must have been created suspended, so it has no children."""
            with _opened(pid) as process:
                # If Windows refuses, the program still runs, but we cannot end its children.
                _kernel.AssignProcessToJobObject(self._handle, process)
                if _ntdll.NtResumeProcess(process):
                    raise OSError(f"cannot start process {pid}")

        def release(self) -> None:
            """Let the job's remaining processes keep running after the job is closed."""
            self._limit(0)

        def close(self) -> None:
            _kernel.CloseHandle(self._handle)

        def _limit(self, flags: int) -> None:
            limits = _ExtendedLimits(_BasicLimits(flags=flags))
            size = ctypes.sizeof(limits)
            _kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size)

    @contextmanager
    def _opened(pid: int) -> Iterator[wintypes.HANDLE]:
        handle = wintypes.HANDLE(_kernel.OpenProcess(_RIGHTS, False, pid))
        if not handle:
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            yield handle
        finally:
            _kernel.CloseHandle(handle)
