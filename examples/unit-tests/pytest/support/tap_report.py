"""A pytest plugin that adds each result to $REPORT at once, so that a crash loses only the later ones."""

from __future__ import annotations

import os

import pytest

phases: list[pytest.TestReport] = []


def write(line: str, details: str) -> None:
    with open(os.environ["REPORT"], "a", encoding="utf-8", errors="replace") as report:
        print(line, *(f"# {detail}" for detail in details.splitlines()), sep="\n", file=report)


def summary(failure: pytest.TestReport | pytest.CollectReport) -> str:
    lines = failure.longreprtext.splitlines()
    return "\n".join([line[1:].strip() for line in lines if line.startswith("E ")] or lines)


def pytest_configure(config: pytest.Config) -> None:
    config.option.continue_on_collection_errors = True


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        write(f"not ok - {report.nodeid}", summary(report))


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    phases.append(report)


def pytest_runtest_logfinish(nodeid: str) -> None:
    failures = [phase for phase in phases if phase.failed]
    skip = " # SKIP" if any(phase.skipped for phase in phases) else ""
    write(f"not ok - {nodeid}" if failures else f"ok - {nodeid}{skip}", "\n".join(map(summary, failures)))
    phases.clear()
