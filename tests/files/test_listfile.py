"""A listfile as spreadsheets and editors save it."""

import pytest

from oldbones.files.source import Memory
from oldbones.formats.listfile import Listfile


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("form", ["{};{}", '"{}";"{}"', "{};{};", '{},"{}",note', "{}\t{}\tnote"])
def test_ways_of_saving(form, ending):
    names = {1: "a/b.m2", 53: "c, d.blp", 200: ""}
    text = ending.join(form.format(*row) for row in names.items())
    listfile = Listfile(Memory({"list.csv": text.encode()}).find("list.csv"))
    assert [listfile.name(file_id) for file_id in (1, 53, 200, 7)] == ["a/b.m2", "c, d.blp", None, None]
