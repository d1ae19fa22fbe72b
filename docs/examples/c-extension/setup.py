from setuptools import Extension, setup

setup(
    ext_modules=[Extension("cx._core", ["src/cx/_core.c"], py_limited_api=True)],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
