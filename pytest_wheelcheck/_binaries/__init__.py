"""Headers of native code."""

from __future__ import annotations

from dataclasses import dataclass

from .._wheel.stream import MemberStream


@dataclass(frozen=True)
class Binary:
    path: str


def has_magic(head: bytes) -> bool:
    return head.startswith(b"\x7fELF")


def describe(path: str, stream: MemberStream) -> Binary | None:
    return Binary(path)
