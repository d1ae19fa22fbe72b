"""How many examples a property test tries. A fixed number would ignore `--hypothesis-profile=long`."""

from hypothesis import settings


def examples(quick_number):
    """Return the active profile's settings, scaled so that the quick profile tries this many examples."""
    scale = settings().max_examples / settings.get_profile("quick").max_examples
    return settings(max_examples=round(quick_number * scale))
