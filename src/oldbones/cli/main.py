"""The `oldbones` command. Exit status: 0 done, 1 some input failed, 2 wrong call."""

import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from typing import NamedTuple

from cyclopts import App, CycloptsError, MissingArgumentError, Parameter, UnusedCliTokensError

from oldbones import notices
from oldbones.cli.messages import say, say_once
from oldbones.cli.sections import worth_showing
from oldbones.errors import OldbonesError, UsageError


class Command(NamedTuple):
    summary: str
    arguments: str
    example: str


# Each is the function of the same name in the module of the same name, imported only when it is called.
COMMANDS = {
    "info": Command("Show what a model holds, and the shader of each batch.", "MODEL", "sample/Scarab.m2"),
    "render": Command(
        "Draw a model as a picture or an animation.",
        "MODEL... -o OUT",
        "sample/Scarab.m2 -o fly.webp --animation Fly --animate",
    ),
    "convert": Command(
        "Write a model as glTF, OBJ or STL, or a texture as a picture.",
        "INPUT... -o OUT",
        "sample/Scarab.m2 -o scarab.glb",
    ),
    "view": Command("Look at a model, or a folder of them, in a window.", "MODEL", "sample/Scarab.m2"),
    "find": Command(
        "List the models in a game's data, with their display ids.", "[PATTERN] --data GAME", "scarab --data sample"
    ),
    "extract": Command(
        "Copy a model and all that it needs out of a game's data.", "MODEL -o DIR", "Scarab.m2 --data sample -o copy"
    ),
    "port": Command(
        "Write what a Direct3D 8 program needs to draw a model.",
        "MODEL -o DIR --profile NAME|CAPS.json",
        "sample/Scarab.m2 -o ported --profile geforce3",
    ),
    "decl": Command(
        "Convert a vertex declaration between Direct3D 9 and 8.", "FILE|-", '"D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_TEX1"'
    ),
    "sample": Command("Write the sample creature, to try the other commands on.", "[FOLDER]", "sample"),
}


def _usage(name: str) -> str:
    return f"Usage: oldbones {name} {COMMANDS[name].arguments} [OPTIONS]"


app = App(
    name="oldbones",
    help="Open, pose, draw and convert World of Warcraft M2 and DirectX .x models.",
    help_epilogue="To try it: oldbones sample && oldbones render sample/Scarab.m2 -o scarab.png",
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=worth_showing),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for _place, (_name, _command) in enumerate(COMMANDS.items()):
    app.command(
        f"oldbones.cli.{_name}:{_name}",
        name=_name,
        help=_command.summary,
        usage=_usage(_name),
        help_epilogue=f"Example: oldbones {_name} {_command.example}",
        sort_key=_place,
    )


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    if arguments and arguments[0] == "help":
        arguments = [*arguments[1:2], "--help"]
    try:
        status = int(app(arguments, exit_on_error=False, print_error=False) or 0)
        print(end="", flush=True)
        return status
    except CycloptsError as error:
        say("error", _explain(error))
        return 2
    except OldbonesError as error:
        say("error", str(error))
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt as interrupt:
        if isinstance(interrupt.__context__, KeyboardInterrupt):  # pressed again while waiting for a batch's threads
            os._exit(130)
        return 130
    except MemoryError:
        say("error", "out of memory")
        return 1
    except BrokenPipeError:  # as in `oldbones info model.m2 | head`
        return 0
    except OSError as error:  # such as a full disk under standard output
        say("error", f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        return 1


def _explain(error: CycloptsError) -> str:
    """The two commonest slips come with the command's usage."""
    match error:
        case MissingArgumentError(argument=argument, keyword=None, command_chain=[name]) if argument:
            return f"{argument.name} is missing. {_usage(name)}"
        case UnusedCliTokensError(unused_tokens=[stray, *_], command_chain=[name]):
            return f"{stray!r} is one argument too many. {_usage(name)}"
    return str(error)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a name may have letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    notices.listeners.add(say_once)
    status = run(sys.argv[1:])
    try:
        print(end="", flush=True)
    except OSError:  # `run` has dealt with it, and Python would complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
