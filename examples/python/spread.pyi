import numpy as np
from numpy.typing import NDArray

def standardize(array: NDArray[np.float32]) -> NDArray[np.float32]: ...
