"""The commands of .pre-commit-hooks.yaml and action.yml, as docs/ci.md has them used."""

import shlex
import sys

import pytest
import yaml

from support.projects import make_quick_project
from support.wheels import make_wheel


def test_the_hook_fails_on_a_wheel_with_a_fault(tmp_path, docs, shown, execute):
    [hook] = yaml.safe_load((docs.parent / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    [used] = yaml.safe_load(shown("ci.md", "As a pre-commit hook"))["repos"][0]["hooks"]
    assert used["id"] == hook["id"]
    project = make_quick_project(tmp_path, {"demo/__init__.py": "from .absent import name\n"})
    done = execute(*shlex.split(hook["entry"]), cwd=project)
    assert done.returncode == 1
    assert "missing-module" in done.stdout


@pytest.mark.published
@pytest.mark.skipif(sys.platform != "linux", reason="runs the step as a Linux runner does")
def test_the_action_annotates_summarises_and_keeps_the_status(tmp_path, docs, shown, execute):
    action = yaml.safe_load((docs.parent / "action.yml").read_text(encoding="utf-8"))
    [step] = action["runs"]["steps"]
    assert yaml.safe_load(shown("ci.md", "As a GitHub action"))[-1]["with"].keys() <= action["inputs"].keys()
    summary = tmp_path / "summary.md"
    runner = {"RUNNER_OS": "Linux", "RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    runner |= {"GITHUB_ACTION_PATH": str(docs.parent), "PIP_CONSTRAINT": ""}

    def run(**inputs):
        values = {f"${{{{ inputs.{name} }}}}": value for name, value in {"python": sys.executable, **inputs}.items()}
        env = {name: values[expression] for name, expression in step["env"].items()}
        return execute("bash", "-eo", "pipefail", "-c", step["run"], cwd=tmp_path, **runner, **env)

    make_wheel(tmp_path / "my dist", {"demo/__init__.py": "from .absent import name\n"})
    done = run(path="my dist", args="")
    assert done.returncode == 1
    assert "::error" in done.stdout
    assert "missing-module" in summary.read_text(encoding="utf-8")
    assert run(path="my dist", args="--select record-*").returncode == 0
    assert run(path="absent", args="").returncode == 2
