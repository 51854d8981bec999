"""How much authors tell who come in groups, such as forums.

The authors of a group tend to be right or wrong together, so they tell less than as many
independent authors would. This follows Korn and Graubard (1998): a cluster-robust variance is
turned into an effective number of authors, for which `grouped` computes Wilson's interval.
"""

import numpy as np

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.processes import late_import

_UPPER_QUANTILE = 0.975  # of a 95% interval


def effective_authors(right: Mask | Floats, groups: Indices) -> float:
    """Return how many independent authors would tell as much about the accuracy as these do.

    Args:
        right: Whether each author was answered rightly, or in what share of the repeats. The shape
            is (n_authors,).
        groups: A code for each author's group. A single group gives 0.
    """
    _, group_of_author, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return 0.0
    accuracy = float(right.mean())
    sums = np.asarray(np.bincount(group_of_author, right), float)
    variance = jackknife_variance(sums, sizes)
    n_effective = float(len(right))
    if accuracy in (0, 1):
        n_effective = len(sizes)  # nothing shows how alike a group's authors are
    elif variance > 0:
        n_effective = min(accuracy * (1 - accuracy) / variance, n_effective)
    normal_quantile = float(late_import("scipy.special").ndtri(_UPPER_QUANTILE))
    return n_effective * (normal_quantile / student_quantile(sizes)) ** 2


def jackknife_variance(sums: Floats, sizes: Indices) -> float:
    """Estimate the variance of a mean over authors, by leaving out each group in turn.

    Both arrays have one entry for each of two or more groups: the sum of its authors' values, and
    their number.
    """
    n_groups = len(sizes)
    mean = sums.sum() / sizes.sum()
    means_without_group = (sums.sum() - sums) / (sizes.sum() - sizes)
    return float((n_groups - 1) / n_groups * ((means_without_group - mean) ** 2).sum())


def student_quantile(sizes: Indices) -> float:
    """Return how many standard errors a 95% interval reaches, for groups of these sizes.

    Unequal groups count as fewer equal ones, by Kish's formula.
    """
    n_equal_groups = sizes.sum() ** 2 / (sizes**2).sum()
    degrees_of_freedom = max(n_equal_groups - 1, 1)
    return float(late_import("scipy.special").stdtrit(degrees_of_freedom, _UPPER_QUANTILE))
