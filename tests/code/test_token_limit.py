import ast
import tracemalloc

import pytest

from pytest_wheelcheck import Wheel, _limits
from pytest_wheelcheck._wheel.token_limit import has_too_many_tokens
from support.wheels import make_wheel


def test_a_module_that_would_take_gigabytes_is_named_and_the_others_are_read(tmp_path):
    files = {"demo/__init__.py": "from . import table, gone\n", "demo/table.py": f"TABLE = [{'0,' * 600_000}]\n"}
    findings = {finding.rule: finding for finding in Wheel(make_wheel(tmp_path, files)).check()}
    assert findings["module-unread"].paths == ("demo/table.py",)
    assert "1,000,000 tokens" in str(findings["module-unread"])
    assert "demo.gone" in findings["missing-module"].message


@pytest.mark.parametrize(
    ("start", "piece", "end", "is_too_much"),
    [
        ("x = [", "0,", "]", True),
        ("", "a\r", "", True),
        ('x = rf"', "{a}", '"', True),
        ("# it's\nx = '#', \"'\", ", "0,", "", True),
        ('x = """a\\""""; ', "0,", "", True),
        ("# ", "0,", "", False),
        ('x = b"', "\\x00,", '"', False),
        ("x = '''", 'it\'s, "a"\n', "'''", False),
        ('x = "', '\\"', "", False),
    ],
)
def test_code_counts_and_text_does_not(monkeypatch, start, piece, end, is_too_much):
    monkeypatch.setattr(_limits, "PYTHON_TOKENS", 100)
    assert has_too_many_tokens((start + piece * 100 + end).encode()) == is_too_much


def test_the_costliest_code_at_the_limit_parses_within_a_gibibyte():
    tokens = 4_000
    tracemalloc.start()
    try:
        ast.parse("a\n" * (tokens // 2))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak / tokens * _limits.PYTHON_TOKENS < 2**30
