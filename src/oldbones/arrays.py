"""Short names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Bools = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
type Ints = NDArray[np.int32]
type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
