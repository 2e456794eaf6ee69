"""Every limit on input, in one place. Each lies well above what real files need."""

from typing import NamedTuple

from oldbones.errors import OldbonesError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, found: float, where: str) -> None:
        """Refuse `found` if it is past the limit. `where` names the file or option."""
        if found > self.most:
            raise OldbonesError(f"{where}: {found:,.0f} {self.what} is past the limit of {self.most:,}")


FILE_BYTES = Limit(1 << 30, "bytes in a file")
UNPACKED_BYTES = Limit(1 << 30, "unpacked bytes")
TABLE_BYTES = Limit(1 << 27, "bytes in a DBC table")
LISTED_NAMES = Limit(1 << 22, "lines in an archive's listfile")
NESTING = Limit(256, "levels of nesting")
OBJECTS = Limit(1 << 22, "names, strings and braces in a .x file")
NAME_BYTES = Limit(1 << 12, "bytes in a name in a .x file")

SOURCE_BYTES = Limit(1 << 22, "bytes in a declaration or shader")
SOURCE_TOKENS = Limit(1 << 20, "tokens, with macros and includes expanded")
SOURCE_NESTING = Limit(64, "levels of brackets, macros or includes")

VERTICES = Limit(1 << 24, "vertices")
TRIANGLES = Limit(1 << 24, "triangles")
BONES = Limit(1 << 16, "bones")
INFLUENCES = Limit(64, "bones on one vertex")
WEIGHTS = Limit(1 << 26, "weights in a mesh")
BATCHES = Limit(1 << 16, "batches")
ANIMATIONS = Limit(1 << 14, "animations")
TRACKS = Limit(1 << 22, "tracks in all animations")
KEYS = Limit(1 << 24, "keys in one animation")
ALL_KEYS = Limit(1 << 26, "keys in all animations")
TABLE_ROWS = Limit(1 << 16, "entries in one table of an M2")
REUSED = Limit(1 << 21, "triangles that an M2 uses more than once")
REPEATS = Limit(1 << 26, "numbers repeated through references")
EFFECTS = Limit(1024, "emitters, ribbons, lights or cameras")

TEXTURE_SIDE = Limit(8192, "texels along a texture's side")
MODEL_TEXELS = Limit(1 << 28, "texels in one model's textures")
PICTURE_SIDE = Limit(8192, "pixels along a picture's side")
TILE_TOUCHES = Limit(1 << 27, "overlaps of a triangle and a 32x32 tile")
OVERDRAW = Limit(1 << 11, "layers drawn over the average pixel")
PARTICLES = Limit(1 << 17, "live particles")
FRAMES = Limit(10_000, "frames")
BAKED_FRAMES = Limit(1 << 22, "frames baked for one export")
MOVIE_PIXELS = Limit(1 << 29, "pixels in all the frames of an animated picture")
