import signal

import pytest

from pytest_wheelcheck._signals import Terminated, termination_as_interrupt, uninterrupted


@pytest.fixture(autouse=True)
def _default_handler():
    earlier = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGTERM, earlier)


def test_a_second_signal_does_not_stop_the_clean_up():
    with termination_as_interrupt():
        with pytest.raises(Terminated):
            signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_an_ignored_signal_stays_ignored():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with termination_as_interrupt():
        assert signal.getsignal(signal.SIGTERM) is signal.SIG_IGN


def test_a_signal_waits_for_the_end_of_an_uninterrupted_step():
    done = []

    def step():
        with termination_as_interrupt(), uninterrupted():
            signal.raise_signal(signal.SIGTERM)
            done.append(True)

    with pytest.raises(Terminated):
        step()
    assert done
