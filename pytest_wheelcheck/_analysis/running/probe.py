"""A script that imports modules and reports on each. It runs in the wheel's environment, on Python 3.6 and later.

    probe.py FOLDER NUMBER SECONDS JOBS

FOLDER/plan has a line for each step, with the fields of `plan.Step`.
This process takes step NUMBER. With JOBS above 0, each step that builds on it is taken in a fork, which is where a
fresh process would be by then: a package is imported once, and no module sees what its neighbour imported.

It imports only what is built in, since any other module could hide an import that was forgotten.
"""

import faulthandler
import os
import sys
import time

# Each costs the whole time limit, and the likely cause of a second is that of the first.
MOST_HANGS = 2


class Prober:
    def __init__(self, folder: str, seconds: int, jobs: int) -> None:
        self.folder = folder
        self.seconds = seconds
        self.jobs = jobs
        self.names: list[str] = []
        self.following: dict[int, list[int]] = {}
        with open(os.path.join(folder, "plan"), encoding="utf-8") as plan:
            for number, line in enumerate(plan):
                name, parent = line.split()
                self.names.append(name)
                self.following.setdefault(int(parent), []).append(number)

    def take(self, number: int) -> None:
        """Take a step, and then those that build on it."""
        with open(self.path(number, "log"), "wb") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        faulthandler.enable(2)
        faulthandler.dump_traceback_later(self.seconds, exit=True, file=2)
        ours = os.getpid()
        report = attempt(self.names[number])
        if os.getpid() != ours:  # the module has forked
            os._exit(0)
        faulthandler.cancel_dump_traceback_later()
        self.write(number, "report", report)
        if self.jobs and "errors" not in report:
            self.take_each(self.following.get(number, []))

    def take_each(self, numbers: "list[int]") -> None:
        running: dict[int, tuple[int, float]] = {}
        for number in numbers:
            if self.names[number] in sys.modules and number not in self.following:
                self.write(number, "report", {})
                continue
            # A package gets all the jobs for its own modules.
            alone = self.count_after(number) > self.jobs
            self.wait(running, 0 if alone else self.jobs - 1)
            if sum(name.endswith(".hang") for name in os.listdir(os.path.join(self.folder, "hangs"))) >= MOST_HANGS:
                break
            self.write(number, "fork", {"threads": count_threads()})
            child = os.fork()
            if child == 0:
                try:
                    self.take(number)
                finally:
                    os._exit(0)
            running[child] = number, time.monotonic()
            if alone:
                self.wait(running, 0)
        self.wait(running, 0)

    def count_after(self, number: int) -> int:
        return sum(1 + self.count_after(each) for each in self.following.get(number, ()))

    def wait(self, running: "dict[int, tuple[int, float]]", most: int) -> None:
        """Until no more than so many forks are running."""
        while len(running) > most:
            child, status = os.wait()
            if child not in running:  # one that a module has started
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
    module, _, attributes = name.partition(":")
    try:
        __import__(module)
        found = sys.modules.get(module)
        for attribute in filter(None, attributes.split(".")):
            found = getattr(found, attribute)
    except BaseException as error:
        return {"errors": chain(error)}
    return {"callable": callable(found)}


def chain(error: "BaseException | None") -> "list[object]":
    """An error, and those that it was raised for."""
    found: list[object] = []
    while error is not None and len(found) < 10:
        frames = []
        entry = error.__traceback__
        while entry:
            frames.append((entry.tb_frame.f_code.co_filename, entry.tb_lineno))
            entry = entry.tb_next
        try:
            text = str(error)
        except Exception:
            text = ""
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        found.append((type(error).__module__, type(error).__name__, text[:2000], missing and str(missing), frames))
        error = error.__cause__ or error.__context__
    return found


def count_threads() -> int:
    return len(os.listdir("/proc/self/task"))


def main() -> None:
    folder, number, seconds, jobs = sys.argv[1:]
    del sys.argv[1:]
    Prober(folder, int(seconds), int(jobs)).take(int(number))
    # Threads and exit handlers are not waited for, and no process that a module has started is left behind.
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), 9)
    os._exit(0)


if __name__ == "__main__":
    main()
