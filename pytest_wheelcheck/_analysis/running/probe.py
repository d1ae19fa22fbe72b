"""A script that imports modules and reports on each. It runs in the wheel's environment, on Python 3.6 and later.

    probe.py FOLDER NUMBER SECONDS JOBS

FOLDER/plan has a line for each step, with the fields of `plan.Step`.
This process runs step NUMBER. If JOBS is above 0, it then forks for each child of that step, such as `a.b` for `a`. A
fork is in the state that a fresh process would have reached, so a package is imported only once, and no module sees
what its sibling has imported. For each step N, FOLDER gets N.report with the result, and N.log with the output.

The script imports as little as it can, because any module that it loads could hide a forgotten import.
"""

import faulthandler
import os
import sys
import time

# We give up after this many imports hang. Each hang costs the whole time limit, and they usually have one cause.
MOST_HANGS = 2


class Prober:
    """Runs the imports that FOLDER/plan lists, and writes a report and a log for each."""

    def __init__(self, folder: str, seconds: int, jobs: int) -> None:
        self.folder = folder
        self.seconds = seconds
        self.jobs = jobs
        self.names: list[str] = []
        self.children: dict[int, list[int]] = {}  # Steps are known by their numbers, which are indexes into `names`.
        with open(os.path.join(folder, "plan"), encoding="utf-8") as plan:
            for number, line in enumerate(plan):
                name, parent = line.split()
                self.names.append(name)
                self.children.setdefault(int(parent), []).append(number)

    def run_step(self, number: int) -> None:
        """Import a step's module in this process, and then run the step's children."""
        with open(self.path(number, "log"), "wb") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        faulthandler.enable(2)
        faulthandler.dump_traceback_later(self.seconds, exit=True, file=2)
        own_pid = os.getpid()
        report = attempt(self.names[number])
        if os.getpid() != own_pid:  # The imported module has forked, and this is its child process.
            os._exit(0)
        faulthandler.cancel_dump_traceback_later()
        self.write(number, "report", report)
        if self.jobs and "errors" not in report:
            self.run_in_forks(self.children.get(number, []))

    def run_in_forks(self, numbers: "list[int]") -> None:
        """Run each step in a fork of its own, up to `jobs` of them at a time."""
        # For each fork's process id, this has the step's number and the start time.
        running: dict[int, tuple[int, float]] = {}
        for number in numbers:
            # If the parent package has imported this module already, it is known to work. A fork is then needed only to
            # import its submodules.
            if self.names[number] in sys.modules and number not in self.children:
                self.write(number, "report", {})
                continue
            # A package with many submodules starts `jobs` forks of its own, so no other fork runs at the same time.
            runs_alone = self.count_descendants(number) > self.jobs
            self.wait(running, 0 if runs_alone else self.jobs - 1)
            if self.count_hangs() >= MOST_HANGS:
                break
            self.write(number, "fork", {"threads": count_threads()})
            child = os.fork()
            if child == 0:
                try:
                    self.run_step(number)
                finally:
                    os._exit(0)
            running[child] = number, time.monotonic()
            if runs_alone:
                self.wait(running, 0)
        self.wait(running, 0)

    def count_hangs(self) -> int:
        return sum(name.endswith(".hang") for name in os.listdir(os.path.join(self.folder, "hangs")))

    def count_descendants(self, number: int) -> int:
        """Count the children of a step, at any depth."""
        return sum(1 + self.count_descendants(child) for child in self.children.get(number, ()))

    def wait(self, running: "dict[int, tuple[int, float]]", most: int) -> None:
        """Wait until at most `most` forks are running. Write the report of a fork that crashed or hung."""
        while len(running) > most:
            child, status = os.wait()
            if child not in running:  # This child is not one of our forks. An imported module started it.
                continue
            number, started = running.pop(child)
            if not os.path.exists(self.path(number, "report")):
                code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                hung = time.monotonic() - started >= self.seconds
                self.write(number, "report", {"status": None if hung else code})
                if hung:
                    open(os.path.join(self.folder, "hangs", str(number) + ".hang"), "w").close()

    def path(self, number: int, suffix: str) -> str:
        return os.path.join(self.folder, str(number) + "." + suffix)

    def write(self, number: int, suffix: str, facts: object) -> None:
        with open(self.path(number, suffix), "w", encoding="ascii") as file:
            file.write(ascii(facts))


def attempt(name: str) -> "dict[str, object]":
    """Import a module or a `module:attribute`, and return the report."""
    module, _, attributes = name.partition(":")
    try:
        __import__(module)
        target = sys.modules.get(module)
        for attribute in attributes.split("."):
            if attribute:
                target = getattr(target, attribute)
    except BaseException as error:
        return {"errors": describe_errors(error)}
    return {"callable": callable(target)}


def describe_errors(error: "BaseException | None") -> "list[object]":
    """Describe an exception and its chain of causes, each with the fields of `results.ImportFault`."""
    descriptions: list[object] = []
    while error is not None and len(descriptions) < 10:
        frames = []
        entry = error.__traceback__
        while entry:
            frames.append((entry.tb_frame.f_code.co_filename, entry.tb_lineno))
            entry = entry.tb_next
        try:
            text = str(error)
        except Exception:
            text = ""
        missing = None
        if isinstance(error, ModuleNotFoundError) and error.name:
            missing = str(error.name)
        descriptions.append((type(error).__module__, type(error).__name__, text[:2000], missing, frames))
        error = error.__cause__ or error.__context__
    return descriptions


def count_threads() -> int:
    return len(os.listdir("/proc/self/task"))


def main() -> None:
    folder, number, seconds, jobs = sys.argv[1:]
    del sys.argv[1:]
    Prober(folder, int(seconds), int(jobs)).run_step(int(number))
    # Threads and exit handlers are not waited for, and no process that a module has started is left behind.
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), 9)
    os._exit(0)


if __name__ == "__main__":
    main()
