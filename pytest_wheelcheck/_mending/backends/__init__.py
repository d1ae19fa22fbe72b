"""One module for each build backend: the edits that make it ship a file, or leave one out."""

from __future__ import annotations

from ..project import Project
from .flit import FlitRecipe
from .hatchling import HatchlingRecipe
from .maturin import MaturinRecipe
from .pdm import PdmRecipe
from .poetry import PoetryRecipe
from .recipe import Recipe
from .scikit_build import ScikitBuildRecipe
from .setuptools import SetuptoolsRecipe
from .uv import UvRecipe

_RECIPES: dict[str, type[Recipe]] = {
    "flit-core": FlitRecipe,
    "hatchling": HatchlingRecipe,
    "maturin": MaturinRecipe,
    "pdm-backend": PdmRecipe,
    "poetry-core": PoetryRecipe,
    "scikit-build-core": ScikitBuildRecipe,
    "setuptools": SetuptoolsRecipe,
    "uv-build": UvRecipe,
}


def recipe_for(project: Project) -> type[Recipe]:
    return _RECIPES.get(project.backend.name, Recipe)
