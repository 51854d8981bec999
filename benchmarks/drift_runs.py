"""The runs on which the drift correction is judged: innocent ones, and ones of another genre.

A change is *innocent* if the model stays about as right as it believes: the published test set of
a corpus, or tweets that were cleaned or chosen in another way.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from authors import Authors, load_authors, load_english_gender, load_pan17, load_texts
from tasks import TARGETS_BY_SOURCE_GENRE, load_source_genre

INNOCENT = "innocent"
OTHER_GENRE = "another genre"

DOCUMENT_CORPORA = ["sst2", "trec", "emotion", "r8", "emoji"]
MAX_RUN_SIZE = 10_000
SKEW = 4  # in a skewed mix, the other classes keep a quarter of their authors


class Run(NamedTuple):
    """Authors to answer, with the kind of change that they show."""

    kind: str
    name: str
    authors: Authors


class Family(NamedTuple):
    """Authors to train on, and the runs that their model meets."""

    name: str
    train: Authors
    runs: list[Run]


def edit_posts(authors: Authors, edit: Callable[[str], str]) -> Authors:
    """Change every post."""
    return Authors([[edit(post) for post in posts] for posts in authors.texts], authors.labels)


def keep_posts(authors: Authors, is_kept: Callable[[str], bool]) -> Authors:
    """Keep only some posts, and only the authors who have one of them."""
    texts = [[post for post in posts if is_kept(post)] for posts in authors.texts]
    rows = [row for row, posts in enumerate(texts) if posts]
    return Authors(list(texts), authors.labels).take(rows)


def without_urls(post: str) -> str:
    """Remove the links."""
    return re.sub(r"https?://\S+", "", post)


def with_masked_names(post: str) -> str:
    """Replace each @name by the same one."""
    return re.sub(r"@\w+", "@user", post)


def letters_only(post: str) -> str:
    """Remove links, names, digits, punctuation and emoji, as a cleaning script might."""
    return re.sub(r"https?://\S+|@\w+|[\W\d_]", " ", post)


def innocent_tweets(tweets: Authors) -> list[Run]:
    """Return the tweets as they are, and in six innocent forms."""
    forms = {
        "as they are": tweets,
        "without URLs": edit_posts(tweets, without_urls),
        "masked names": edit_posts(tweets, with_masked_names),
        "letters only": edit_posts(tweets, letters_only),
        "replies only": keep_posts(tweets, lambda post: post.startswith("@")),
        "without replies": keep_posts(tweets, lambda post: not post.startswith("@")),
        "ten posts": tweets.sample_posts(10),
    }
    return [Run(INNOCENT, name, authors) for name, authors in forms.items()]


def mixes(authors: Authors) -> Iterator[tuple[str, Authors]]:
    """Yield the authors with their own class shares, and with each of two classes favoured."""
    if authors.size > MAX_RUN_SIZE:
        authors = authors.take(authors.random_rows(MAX_RUN_SIZE, seed=0))
    yield "own mix", authors
    sizes = Counter(authors.labels)
    for favoured, _ in sizes.most_common(2):
        skewed_sizes = {label: size // SKEW for label, size in sizes.items()}
        skewed_sizes[favoured] = sizes[favoured]
        yield "skewed", authors.sample_by_class(skewed_sizes, seed=0)


def families(corpora: Path) -> Iterator[Family]:
    """Yield every model's training authors, with its runs."""
    for name in DOCUMENT_CORPORA:
        split = load_texts(corpora, name)
        yield Family(name, split.train, [Run(INNOCENT, "test set", split.test)])
    for trait in ("gender", "variety"):
        split = load_pan17(corpora, "en", trait)
        yield Family(f"pan17 {trait}", split.train, innocent_tweets(split.test))

    dialects = load_texts(corpora, "gdi2018")
    yield Family("gdi2018", dialects.train, [Run(OTHER_GENRE, "test set", dialects.test)])
    for source, targets in TARGETS_BY_SOURCE_GENRE.items():
        runs = [Run(OTHER_GENRE, name, load_english_gender(corpora, name)) for name in targets]
        yield Family(f"{source} gender", load_source_genre(corpora, source), runs)
    for source, targets in {
        "pan14-blogs": ["pan16-twitter", "pan14-reviews", "pan15"],
        "pan19": ["pan14-blogs", "pan14-reviews", "pan16-twitter", "pan15", "pan17-30"],
        "pan15": ["pan14-blogs", "pan14-reviews", "pan16-twitter", "pan17-30"],
    }.items():
        runs = [Run(OTHER_GENRE, name, load_english_gender(corpora, name)) for name in targets]
        yield Family(f"{source} gender", load_english_gender(corpora, source), runs)
    ages = {
        name: load_authors(corpora / name / "en", "age")
        for name in ("pan16-twitter", "pan14-blogs", "pan14-reviews")
    }
    for source in ("pan16-twitter", "pan14-blogs"):
        runs = [Run(OTHER_GENRE, name, ages[name]) for name in ages if name != source]
        yield Family(f"{source} age", ages[source], runs)
