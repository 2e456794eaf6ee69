"""The `oldbones` command. Exit status: 0 done, 1 some input failed, 2 wrong call."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from oldbones import notices
from oldbones.cli.messages import say, say_once
from oldbones.errors import OldbonesError, UsageError

# Each is the function of the same name in the module of the same name, imported only when it is called.
_COMMANDS = {
    "info": "Show what a model holds, and the shader of each batch.",
    "render": "Draw a model as a picture or an animation.",
    "convert": "Write a model as glTF, OBJ or STL, or a texture as a picture.",
    "view": "Look at a model, or a folder of them, in a window.",
    "find": "List the models in a game's data, with their display ids.",
    "extract": "Copy a model and all that it needs out of a game's data.",
    "port": "Write what a Direct3D 8 program needs to draw a model.",
    "sample": "Write the sample creature, to try the other commands on.",
    "decl": "Convert a vertex declaration between Direct3D 9 and 8.",
}

app = App(
    name="oldbones",
    help="Open, pose, draw and convert World of Warcraft M2 and DirectX .x models.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for _name, _summary in _COMMANDS.items():
    app.command(f"oldbones.cli.{_name}:{_name}", name=_name, help=_summary)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit status."""
    try:
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except (CycloptsError, UsageError) as error:
        say("error", str(error))
        return 2
    except OldbonesError as error:
        say("error", str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `oldbones info model.m2 | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def main() -> None:
    notices.listeners.add(say_once)
    sys.exit(run())
