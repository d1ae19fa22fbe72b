import random

from pytest_wheelcheck._analysis.code.imports.projects import resembles
from pytest_wheelcheck._analysis.code.imports.unknown_projects import UnknownProjects

WORDS = ["py", "python", "scikit", "kite", "kites", "redis", "red", "is", "down", "markdown", "core", "2", "x", "sk"]


def test_the_index_finds_the_same_project_as_a_comparison_with_each():
    chance = random.Random(0)

    def name(separator):
        return chance.choice([separator, ""]).join(chance.sample(WORDS, chance.randint(1, 3)))

    answers = set()
    for _ in range(100):
        projects = [name("-") for _ in range(4)]
        unknown = UnknownProjects(projects)
        for module in [name("_") for _ in range(10)]:
            expected = next((project for project in projects if resembles(project, module)), None)
            assert unknown.first_resembling(module) == expected, (projects, module)
            answers.add(projects.index(expected) if expected else None)
    assert answers == {0, 1, 2, 3, None}


def test_a_project_of_stubs_brings_no_module():
    unknown = UnknownProjects(["types-kite", "kite-stubs", "kite-core"])
    assert unknown.first_resembling("kite") == "kite-core"
    assert unknown.has_any(["types-kite"])
