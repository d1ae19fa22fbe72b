"""torchgpipe 0.0.4 has no published wheel. The one that its sdist builds marks only one of two packages as typed."""

import pytest

pytestmark = pytest.mark.published


@pytest.fixture(scope="module")
def torchgpipe(build_wheel):
    return build_wheel("torchgpipe==0.0.4")


def test_layout(torchgpipe):
    assert len(torchgpipe.files) == 22
    torchgpipe.assert_record_valid()
    torchgpipe.assert_top_level("torchgpipe", "torchgpipe_balancing")


def test_one_package_is_not_marked_as_typed(torchgpipe):
    torchgpipe.assert_typed("torchgpipe")
    with pytest.raises(AssertionError, match=r"torchgpipe_balancing has no py\.typed"):
        torchgpipe.assert_typed()
