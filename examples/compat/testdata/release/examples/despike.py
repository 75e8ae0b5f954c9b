"""Replace spikes with the median of their neighbourhood.

An example of a program for the exec stage: pipe adds the last two arguments, and
gives each chunk a halo of one voxel, which is all that a 3x3x3 window needs.

Usage: despike.py THRESHOLD input.npy output.npy
"""

import sys

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def despike(volume: np.ndarray, threshold: float) -> np.ndarray:
    """Keep each sample unless it lies far from the median of its window."""
    windows = sliding_window_view(np.pad(volume, 1, "symmetric"), (3, 3, 3))
    median = np.median(windows, axis=(3, 4, 5))
    spread = np.median(np.abs(windows - median[..., None, None, None]), axis=(3, 4, 5))
    return np.where(np.abs(volume - median) > threshold * spread, median, volume)


if __name__ == "__main__":
    np.save(sys.argv[3], despike(np.load(sys.argv[2]), float(sys.argv[1])))
