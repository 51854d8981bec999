"""The three ways to read a source: as a labelled corpus, as a stream of authors, as a truth."""

from collections.abc import Collection, Iterator, Sequence

from microtc_cli.data import Dataset
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.sources import Source
from microtc_cli.run_table import RunTable


def read_corpus(
    source: Source, *, other_columns: Sequence[str] = (), every_column: bool = False
) -> Dataset:
    """Read all authors with their posts and labels."""
    kept = None if every_column else list(map(trait_name, other_columns))
    return source.reader(kept=kept).read()


def stream_authors(source: Source, fallback_lang: str | None = None) -> Iterator[Dataset]:
    """Read a few authors at a time, in the corpus's order and without labels."""
    return source.opened.stream(fallback_lang)


def read_truth(
    source: Source, runs: Collection[RunTable], *, other_columns: Sequence[str] = ()
) -> Dataset:
    """Read the labels that these runs are scored against, and no posts."""
    reader = source.reader(
        kept=list(map(trait_name, other_columns)),
        answered=[trait for run in runs for trait in run.labels],
        for_xml=any(run.exact for run in runs),
    )
    return reader.read_truth({name for run in runs for name in run.ids})
