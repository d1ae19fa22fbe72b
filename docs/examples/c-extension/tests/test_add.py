import cx


def test_add():
    assert cx.add(2, 3) == 5
