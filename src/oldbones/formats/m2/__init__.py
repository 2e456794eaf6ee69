"""World of Warcraft M2 models, versions 256 to 274.

`layouts` describes the records, `file` and `profiles` view them in place, `tracks` gathers keys, and `reader` joins
what the other modules make of those into the neutral model.
"""

from oldbones.formats.m2.profiles import profile_numbers
from oldbones.formats.m2.reader import open_m2, read_m2

__all__ = ["open_m2", "profile_numbers", "read_m2"]
