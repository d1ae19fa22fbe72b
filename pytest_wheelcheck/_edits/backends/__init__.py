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

_RECIPES = (
    FlitRecipe,
    HatchlingRecipe,
    MaturinRecipe,
    PdmRecipe,
    PoetryRecipe,
    ScikitBuildRecipe,
    SetuptoolsRecipe,
    UvRecipe,
)


def recipe_for(project: Project) -> type[Recipe]:
    for recipe in _RECIPES:
        if isinstance(project.backend, recipe.backend_class):
            return recipe
    return Recipe
