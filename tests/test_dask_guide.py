"""The manual's way to answer for a Dask DataFrame, on a local cluster."""

import re
from pathlib import Path

import distributed
import pandas as pd
from support.corpora import prose

from microtc_cli import Profiler, read, train

ROOT = Path(__file__).parent.parent
N_FILES = 12


def function_of_the_guide():
    guide = (ROOT / "docs/dask.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    names = {}
    exec(code, names)
    return names["profile_dump"]


def write_dump(folder, n_users):
    """Spread each invented user's posts over all files, and return all the posts."""
    rows = [(f"u{user}", post) for user, posts in enumerate(prose(n_users)) for post in posts]
    posts = pd.DataFrame(rows, columns=["user", "text"])
    folder.mkdir()
    for number in range(N_FILES):
        posts.iloc[number::N_FILES].to_parquet(folder / f"{number}.parquet", index=False)
    return posts


def test_a_cluster_of_small_workers_gives_the_answers_of_one_process(tmp_path):
    model = tmp_path / "model.microtc"
    train(read(ROOT / "examples/posts.csv", trait="variety")).save(model)
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, memory_limit="1GiB", dashboard_address=None
    )
    with cluster, distributed.Client(cluster):
        for n_users in (3, 400):  # three users leave most partitions empty
            dump = tmp_path / f"posts{n_users}"
            posts = write_dump(dump, n_users)
            function_of_the_guide()(dump, model, tmp_path / f"answers{n_users}")

            answers = pd.read_parquet(tmp_path / f"answers{n_users}")
            alone = Profiler.load(model).predict(posts, no_drift_check=True).to_pandas()
            pd.testing.assert_frame_equal(
                answers.set_index("id").sort_index(),
                alone.set_index("id").sort_index(),
                check_dtype=False,
                check_index_type=False,
            )
