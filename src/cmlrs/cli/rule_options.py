"""The options that adjust the gate's rule, which `stats`, `gate` and `sign` share."""

from collections.abc import Callable
from typing import Any

import click

_OPTIONS = (
    click.option("--threshold", type=float, metavar="SCORE", help="The lowest passing CM-LRS (the paper's: 4)."),
    click.option("--floor", type=float, metavar="SCORE", help="The lowest passing score on a dimension (3)."),
    click.option(
        "--disqualifying", type=click.IntRange(-1, 5), metavar="SCORE", help="This score or less disqualifies (1)."
    ),
    click.option("--weights", metavar="CHOICE", help="equal, class, or seven numbers such as 2,1,2,1,1,1,1."),
)

margin_option = click.option(
    "--margin", type=float, default=0.25, show_default=True, metavar="POINTS", help="The least difference that matters."
)


def rule_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
