"""`cv` and `search` pass their groups on to the intervals."""

import numpy as np
import pytest

from microtc_cli import cross_validate, read, search

PLAIN_SVM = {"calibrate": False, "committee": []}


@pytest.fixture
def forums():
    """Invent ten forums. In half of them a word tells the class, and in the rest nothing does."""
    generator = np.random.default_rng(0)
    lines = ["user,text,label,forum"]
    for author in range(300):
        forum = author // 30
        label = ["cats", "dogs"][author % 2]
        words = [f"w{number}" for number in generator.integers(300, size=12)]
        if forum % 2:
            words += [label] * 3
        lines.append(f"u{author},{' '.join(words)},{label},f{forum}")
    with open("forums.csv", "w") as file:
        file.write("\n".join(lines))
    return read("forums.csv", trait="label")


def width_of_cv_interval(data, group):
    [(_, scores)] = cross_validate(data, PLAIN_SVM, group=group, jobs=1).runs[0].traits()
    return np.ptp(scores.interval)


def test_the_interval_of_cv_counts_groups(forums):
    assert width_of_cv_interval(forums, "forum") > 2 * width_of_cv_interval(forums, None)


def test_one_held_out_group_validates_nothing(forums):
    result = search(forums, group="forum", fraction=0.9, max_trials=1, jobs=1)
    assert result.findings[0].validation.interval == (0, 1)


def test_a_search_with_one_group_does_not_advise_fewer_folds(forums):
    with pytest.raises(ValueError, match="a single group"):
        search(forums.take(range(20)), group="lang", jobs=1)
