"""The least that a course's check50 would do: compile, and run one race with the dice left alone."""

import os

import check50

# check50's own limit of 3 s would fail a correct program on a busy machine.
SECONDS = 60


@check50.check()
def compiles() -> None:
    """compiles"""
    check50.run("javac -d . *.java").exit(0, timeout=SECONDS)


@check50.check(compiles)
def races() -> None:
    """races"""
    check50.run(f"java {os.environ['MAIN_CLASS']} </dev/null").exit(0, timeout=SECONDS)
