"""Compares the extension with numpy."""

import numpy as np
import spread


def main() -> None:
    values = np.random.default_rng(1).normal(5, 3, 200_000).astype(np.float32)[::2]
    expected = (values - values.mean()) / values.std()
    np.testing.assert_allclose(spread.standardize(values), expected, atol=1e-4)
    print(f"all {len(values)} values are correct")


if __name__ == "__main__":
    main()
