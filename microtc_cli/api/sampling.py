"""Drawing a random sample of a corpus's authors, for a person to label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.api.inputs import (
    Names,
    PathLike,
    as_location,
    check_whole,
    open_unlabelled,
    pool_unlabelled,
)
from microtc_cli.data import (
    NO_LAYOUT,
    AuthorCell,
    Dataset,
    Posts,
    VaryingCells,
    has_text,
    no_text,
    stable_hash,
    stratum_of,
)
from microtc_cli.editions import Edition
from microtc_cli.errors import (
    DataError,
    Option,
    Problem,
    UsageError,
    abridged,
    group_by_cause,
    itemise,
    warn,
)
from microtc_cli.evaluation.population.intervals import expected_half_width
from microtc_cli.formats.corpus_stream import stream_authors
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions, as_names
from microtc_cli.formats.sheet_format import KEY, ORDER, POSTS, SAMPLED_BY, author_key
from microtc_cli.formats.sheet_writing import (
    check_sheet_path,
    check_sheet_traits,
    excerpt,
    write_sheet,
)
from microtc_cli.formats.sources import Source
from microtc_cli.wording import AUTHORS, unit_of


@dataclass(frozen=True, repr=False)
class Sample:
    """Authors to label, in random order. The first rows, however many, are a random sample too.

    Attributes:
        ids: The authors' ids.
        langs: Their languages.
        posts: The first posts of each author, one on each line.
        traits: The traits to label.
        by: The column whose groups got equal parts, or None.
        groups: Each author's group, in lower case. Without `by`, all are in the group "".
        group_sizes: The number of the corpus's authors in each group.
        files: The files of the corpus, which `write` does not overwrite.
        unit: What the corpus is counted in: "authors", or "documents" for a table without ids.
    """

    ids: Sequence[str]
    langs: Sequence[str]
    posts: Sequence[str]
    traits: Sequence[str]
    by: str | None
    groups: Sequence[str]
    group_sizes: Mapping[str, int]
    files: Sequence[Path | str] = ()
    unit: str = AUTHORS

    def __len__(self) -> int:
        """Count the authors."""
        return len(self.ids)

    def __repr__(self) -> str:
        """Say how many authors were drawn, and how wide an interval their labels will give."""
        n_authors = sum(self.group_sizes.values())
        lines = [f"A random sample of {len(self):,} of {n_authors:,} {self.unit}."]
        if self.by:
            parts = Counter(self.groups).most_common()
            listed = abridged(f"{group or '(blank)'} {size}" for group, size in parts)
            lines.append(f"By {self.by}: {listed}.")
        lines.append(
            "If a share is near 50%, these labels alone give it a 95% interval of about "
            f"±{100 * self.half_width:.0f} points."
        )
        if self.by:
            largest_part = max(Counter(self.groups).values())
            points = 100 * expected_half_width(largest_part)
            lines.append(f"In a group with {largest_part} labels, it is ±{points:.0f} points.")
        lines.append("A good classifier narrows it.")
        return "\n".join(lines)

    @property
    def half_width(self) -> float:
        """Half the width of the 95% interval that these labels alone give a share near a half.

        Equal parts of unequal groups are worth fewer labels: this uses Kish's effective size.
        """
        n_authors = sum(self.group_sizes.values())
        inverse_size = sum(
            (self.group_sizes[group] / n_authors) ** 2 / n_sampled
            for group, n_sampled in Counter(self.groups).items()
        )
        return expected_half_width(round(1 / inverse_size))

    def to_pandas(self) -> Any:
        """Return the sheet as a DataFrame, with an empty column for each trait."""
        import pandas

        frame = pandas.DataFrame(self._columns())
        # Missing values of no particular type, so that strings and numbers can both be filled in.
        return frame.assign(**dict.fromkeys(self.traits))

    def write(self, path: PathLike) -> None:
        """Write the sheet, to be labelled in a spreadsheet.

        Args:
            path: A `.csv` or `.tsv` file.

        Raises:
            ValueError: If the path holds a sheet with labels, or any other kind of file.
        """
        check_sheet_path(Path(path), self.files)
        write_sheet(Path(path), self._columns())

    def _columns(self) -> dict[str, Sequence[Any]]:
        """Return the sheet's columns by heading."""
        columns: dict[str, Sequence[Any]] = {
            ORDER: range(1, len(self) + 1),
            KEY: list(map(author_key, self.langs, self.ids)),
            "id": self.ids,
        }
        for trait in self.traits:
            columns[trait] = [""] * len(self)
        columns[POSTS] = self.posts
        if self.by:
            columns[SAMPLED_BY] = [self.by] * len(self)
        return columns


def sample(
    data: Dataset | PathLike | Sequence[PathLike | Any] | Any,
    size: int,
    *,
    trait: Names,
    by: str | None = None,
    seed: int = 0,
    id: str | None = None,
    no_id: bool = False,
    id_from_file: bool = False,
    text: str | Sequence[str] | None = None,
    split: str | None = None,
    columns: Names | None = None,
    lang: Names | None = None,
    folders: str | None = None,
    encoding: str | None = None,
) -> Sample:
    """Draw a random sample of authors to label.

    The sample does not depend on the order of the corpus, and with the same seed a larger sample
    begins with the authors of a smaller one.

    Args:
        data: A Dataset, a path or a data frame. A list of paths or frames is pooled.
        size: The number of authors. A smaller corpus gives all that it has.
        trait: The name of each trait that will be labelled.
        by: A column whose groups get equal parts. A group that is too small gives all it has.
        seed: The same corpus and seed give the same sample.
        id: The heading of the authors' ids.
        no_id: Take each row for an author.
        id_from_file: Take each table of a folder for one author, whose id is its name.
        text: The heading of the posts, or a list of headings whose cells make one post.
        split: The text between the posts of one cell.
        columns: The headings of a table that has no header.
        lang: The languages to read from a folder, or the language of a table.
        folders: The name of the trait, if the corpus has a folder for each of its classes.
        encoding: The encoding of tables and text files. By default UTF-8.

    Returns:
        A Sample, to `write` as a sheet or to turn into a frame with `to_pandas`.

    Raises:
        ValueError: If the corpus cannot be read, or has more groups than the sample has authors.
    """
    options = ReadOptions(
        id=id,
        no_id=no_id,
        id_from_file=id_from_file,
        text=as_names(text),
        split=split,
        columns=columns,
        lang=lang or (),
        folders=folders,
        encoding=encoding,
    )
    if isinstance(data, Dataset):
        if options != ReadOptions():
            raise UsageError("A Dataset has been read already. Give the reading options to read().")
        return draw_sample(data, size, traits=as_names(trait), by=by, seed=seed)
    corpora = data if isinstance(data, list | tuple) and data else [data]
    sources = open_corpora([as_location(corpus) for corpus in corpora], options)
    return draw_sample(sources, size, traits=as_names(trait), by=by, seed=seed)


def open_corpora(locations: Sequence[Path | Any], options: ReadOptions) -> list[Source]:
    """Open the corpora to draw from, without reading their authors."""
    no_traits = Edition.custom([])
    return [open_unlabelled(location, options, NO_LAYOUT, no_traits) for location in locations]


def draw_sample(
    corpus: Dataset | Sequence[Source],
    size: int,
    *,
    traits: Sequence[str],
    by: str | None,
    seed: int,
) -> Sample:
    """Draw a sample from a Dataset or from opened corpora. See `sample` for the arguments."""
    check_whole("size", size, least=1)
    check_whole("seed", seed, least=0)
    trait_names = list(dict.fromkeys(map(trait_name, traits)))
    check_sheet_traits(trait_names)
    column = trait_name(by) if by else None

    drawn = _StratifiedBottomK(size, seed)
    problems: list[Problem] = []
    has_any_text = False
    unit = AUTHORS
    for batch in _batches(corpus, column):
        drawn.add(batch, _strata(batch, column))
        problems += batch.problems
        unit = unit_of(batch.layout)
        has_any_text = has_any_text or any(map(has_text, batch.texts))
        if len(drawn.group_sizes) > size:
            raise UsageError(
                f"{column} has more groups than a sample of {size} can cover. Raise ",
                Option("size"),
                ", or choose a column with fewer values for ",
                Option("by"),
                ".",
            )

    if problems:
        warn(itemise("These authors cannot be read, and are left out:", group_by_cause(problems)))
    if not drawn.authors:
        raise DataError(
            "The corpus has no authors to draw. Check its path and ", Option("lang"), "."
        )
    if not has_any_text:
        raise no_text("The corpus")
    _check_distinct(drawn.authors)
    return Sample(
        ids=[author.id for author in drawn.authors],
        langs=[author.lang for author in drawn.authors],
        posts=[author.excerpt for author in drawn.authors],
        traits=trait_names,
        by=column,
        groups=[author.group for author in drawn.authors],
        group_sizes=dict(drawn.group_sizes),
        files=corpus_files(corpus),
        unit=unit,
    )


def corpus_files(corpus: Dataset | Sequence[Source]) -> list[Path | str]:
    """List the files that a corpus is read from."""
    if isinstance(corpus, Dataset):
        return list(corpus.files)
    return [file for source in corpus for file in source.files]


class _Candidate(NamedTuple):
    """An author who is in the sample so far. Candidates sort by their hash, which is their rank."""

    rank: int
    id: str
    lang: str
    group: str
    excerpt: str


class _StratifiedBottomK:
    """Keeps the authors with the smallest hashes in each group, with the groups taking turns.

    A hash is as good as a random number, and is the same in whatever order the authors arrive.
    Further authors can only push a candidate down the sheet, so none below the end need be kept.

    Attributes:
        authors: The sample so far, in the order of the sheet.
        group_sizes: The number of authors that each group has had.
    """

    def __init__(self, size: int, seed: int) -> None:
        self.authors: list[_Candidate] = []
        self.group_sizes: Counter[str] = Counter()
        self._size = size
        self._purpose = f"sample {seed}"

    def add(self, batch: Dataset, groups: Sequence[str]) -> None:
        """Offer a batch of authors, each with their group."""
        # A group that has lost a candidate gets no more places, so a newcomer must beat its last.
        last_ranks = {author.group: author.rank for author in self.authors}
        n_kept = Counter(author.group for author in self.authors)
        rank_limits = {
            group: rank
            for group, rank in last_ranks.items()
            if n_kept[group] < self.group_sizes[group]
        }
        self.group_sizes.update(groups)

        candidates = list(self.authors)
        new_posts: dict[int, Posts] = {}
        rows = zip(batch.ids, batch.langs, groups, batch.texts, strict=True)
        for author_id, lang, group, posts in rows:
            rank = stable_hash(f"{lang} {author_id}", self._purpose)
            if rank <= rank_limits.get(group, rank):
                candidates.append(_Candidate(rank, author_id, lang, group, excerpt=""))
                new_posts[rank] = posts

        self.authors = self._take_turns(candidates)
        for place, author in enumerate(self.authors):
            if author.rank in new_posts:
                self.authors[place] = author._replace(excerpt=excerpt(new_posts[author.rank]))

    def _take_turns(self, candidates: Iterable[_Candidate]) -> list[_Candidate]:
        """Take the first of each group, then the second of each, until the sample is full."""
        queues = defaultdict(list)
        for candidate in sorted(candidates):
            queues[candidate.group].append(candidate)
        groups = sorted(queues, key=lambda group: stable_hash(group, self._purpose))
        turns = zip_longest(*(queues[group] for group in groups))
        return list(islice(filter(None, chain.from_iterable(turns)), self._size))


def _batches(corpus: Dataset | Sequence[Source], column: str | None) -> Iterable[Dataset]:
    """Return the authors a few at a time, unless they must be held whole."""
    columns = [column] if column else []
    if isinstance(corpus, Dataset):
        return [corpus]
    if len(corpus) > 1:  # an id that two corpora have gets a prefix
        return [pool_unlabelled(corpus, columns=columns)]
    return stream_authors(corpus[0], columns=columns)


def _strata(batch: Dataset, column: str | None) -> list[str]:
    """Name the group that each author is sampled in."""
    if column is None:
        return [""] * len(batch)
    cells = map(_as_cell, batch.column(column, "by"))
    return list(map(stratum_of, cells, batch.ids))


def _as_cell(value: object) -> AuthorCell:
    """Turn a value of a Dataset's column, which may be a number or None, into a cell."""
    if isinstance(value, str | VaryingCells):
        return value
    return "" if value is None else str(value)


def _check_distinct(authors: Sequence[_Candidate]) -> None:
    """Refuse a sample with an id that two author files claim, since its label would fit neither."""
    uses = Counter((author.lang, author.id) for author in authors)
    repeated = [author_id for (_, author_id), n_uses in uses.items() if n_uses > 1]
    if repeated:
        raise DataError(f"Several authors have the id {abridged(repeated)}. Make the ids unique.")
