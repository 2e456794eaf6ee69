"""docs/reference.md has every command, option and public name, and none that is gone."""

import inspect
import re
from annotationlib import Format
from dataclasses import fields
from pathlib import Path

import pytest

import oldbones
from oldbones.cli.main import COMMANDS, app
from oldbones.formats.m2 import shaders
from oldbones.rendering.view import View

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "reference.md").read_text("utf-8")
SECTIONS = {text.partition("\n")[0].strip("`"): text for text in PAGE.split("\n## ")}
OWN_PASSES = [name for name, value in vars(shaders).items() if getattr(value, "__module__", "") == shaders.__name__]
PUBLIC = [
    *((oldbones, name) for name in oldbones.__all__ if name != "d3d"),
    *((oldbones.d3d, name) for name in oldbones.d3d.__all__),
    *((shaders, name) for name in OWN_PASSES if not name.startswith("_")),
]


def words_in_code(text):
    return set(re.findall(r"[\w-]+", " ".join(re.findall("`([^`]+)`", text))))


def parameters(function):
    return list(inspect.signature(function, annotation_format=Format.STRING).parameters)


def test_every_command_and_option():
    collections = (app[name].assemble_argument_collection(default_parameter=app.default_parameter) for name in COMMANDS)
    arguments = [argument for collection in collections for argument in collection if argument.show]
    options = {name for argument in arguments for name in argument.names if name.startswith("-")}
    listed = words_in_code(SECTIONS["Commands"])
    assert set(COMMANDS) <= listed
    assert {word for word in listed if re.match("--?[a-zA-Z]", word)} == options | {"--version"}


def test_every_environment_variable():
    sources = (path.read_text("utf-8") for path in Path(oldbones.__file__).parent.rglob("*.py"))
    assert set(re.findall(r"OLDBONES_\w+", " ".join(sources))) <= words_in_code(PAGE)


@pytest.mark.parametrize(("module", "name"), PUBLIC, ids=[name for _, name in PUBLIC])
def test_every_public_name_with_its_parameters(module, name):
    section, value = SECTIONS[module.__name__], getattr(module, name)
    assert name in words_in_code(section)
    if inspect.isfunction(value) and value is not oldbones.load:
        stated = re.search(rf"`{name}\((.*?)\)`", section)[1]
        assert re.findall(r"\w+", stated) == parameters(value)


def test_every_keyword_of_a_load_and_a_picture():
    assert {*parameters(oldbones.load), *(field.name for field in fields(View))} <= words_in_code(PAGE)


def test_every_key_of_a_description(scarab):
    assert set(oldbones.describe(oldbones.load(scarab))) <= words_in_code(SECTIONS["oldbones"])
