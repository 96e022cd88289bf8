"""Runs the named unittest modules, and adds each result to $REPORT at once, so that a crash loses only the later ones."""

import os
import sys
import unittest


def write(line: str, details: str = "") -> None:
    with open(os.environ["REPORT"], "a", encoding="utf-8", errors="replace") as report:
        print(line, *(f"# {detail}" for detail in details.splitlines()), sep="\n", file=report)


class Result(unittest.TestResult):
    has_failed = False

    def take_failures(self) -> list[str]:
        failures = [text for _, text in self.errors + self.failures]
        failures += ["it was expected to fail" for _ in self.unexpectedSuccesses]
        self.errors, self.failures, self.unexpectedSuccesses = [], [], []
        self.has_failed |= bool(failures)
        return failures

    def report_fixtures(self) -> None:
        """A class's or a module's set-up fails between tests."""
        for failure in self.take_failures():
            write("not ok - set-up", failure)

    def startTest(self, test: unittest.TestCase) -> None:
        self.report_fixtures()
        self.skipped = []
        super().startTest(test)

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        if failures := self.take_failures():
            write(f"not ok - {test.id()}", failures[0])
        else:
            write(f"ok - {test.id()}{' # SKIP' if self.skipped else ''}")


result = Result()
unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:]).run(result)
result.report_fixtures()
sys.exit(result.has_failed)
