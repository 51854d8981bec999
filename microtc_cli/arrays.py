"""Names for the kinds of numpy array that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Values = NDArray[np.float32]  # the precision of the kernel, and of a model's large tables
Indices = NDArray[np.intp]  # row numbers, or codes of classes, folds or groups
Mask = NDArray[np.bool_]
