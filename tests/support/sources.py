"""Wheels as the fixtures get them, without a pytest run."""

from pytest_wheelcheck._api.errors import PublicErrors
from pytest_wheelcheck._api.wheel import under_test_of, wheel_of
from pytest_wheelcheck._engine.request import OptionNames
from pytest_wheelcheck._engine.wheel_under_test import WheelUnderTest
from pytest_wheelcheck._settings import Settings
from pytest_wheelcheck._sources import planned
from pytest_wheelcheck._sources.editable import refuse_editable
from pytest_wheelcheck._sources.origin import Origin


def open_wheel(path, settings=None, origin=None):
    subject = WheelUnderTest(path, origin or Origin(), settings or Settings(), OptionNames())
    refuse_editable(subject.wheel, OptionNames().not_editable)
    return wheel_of(subject)


def obtain(plan, settings=None, **options):
    with PublicErrors():
        path, origin = plan.get(**options)
    return open_wheel(path, settings, origin)


def build_wheel(source, settings, *, rebuild=False, progress=lambda line: None, **arguments):
    return obtain(planned.plan_build(source, settings, arguments), settings, rebuild=rebuild, progress=progress)


def fetch_wheel(source, settings, **arguments):
    return obtain(planned.plan_fetch(source, **arguments), settings)


def fetch_previous(wheel):
    previous = under_test_of(wheel).previous.last_published()
    return previous and open_wheel(previous.path)


def fetch_for(source, wheel, base):
    return open_wheel(under_test_of(wheel).previous.from_source(source, base).path)


def origin_of(wheel):
    return under_test_of(wheel).origin
