"""An explanation, for the terminal and as one offline page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from microtc_cli.errors import Problem
from microtc_cli.evaluation.results import plain
from microtc_cli.model.explain import Part, Reasons, Term
from microtc_cli.tabular import format_table, page, printable

CAVEAT = "These terms describe this corpus and this model, not the people of a class."


@dataclass(frozen=True, repr=False)
class Explanation:
    terms: dict[str, dict[str, dict[str, list[Term]]]]  # by language, trait and class
    authors: dict[str, dict[str, dict[str, Reasons]]]  # by language, id and trait
    problems: Sequence[Problem] = field(repr=False)  # of authors who were left out

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))

    def __repr__(self) -> str:
        return render_text(self)


def _signed(part: Part) -> str:
    return f"  {part.weight:+.3f}  {printable(' '.join(part.text.split()))}"


def _author(title: str, found: Reasons) -> Iterator[str]:
    probability = "" if found.probability is None else f", probability {found.probability:.3f}"
    yield printable(f"{title}: {found.answer}{probability}")
    gain, loss = (
        sum(part.weight for part in parts) for parts in (found.terms_for, found.terms_against)
    )
    rest = f"{found.rest:+.3f} other terms, {found.base:+.3f} base"
    yield f"Score {found.score:.3f} = {gain:.3f} for, {loss:+.3f} against, {rest}"
    if found.encoder:
        yield f"Of the other terms' part, {found.encoder:+.3f} is the encoder's."
    posts = [Part(post.text, post.weight) for post in found.posts]
    lists = {"For:": found.terms_for, "Against:": found.terms_against, "Most telling posts:": posts}
    for heading, parts in lists.items():
        yield from [heading, *map(_signed, parts)] if parts else []


def render_text(result: Explanation) -> str:
    """The named authors, or else each class's terms. Text comes last on a line, where its direction upsets nothing."""
    parts = [
        "\n".join(_author(f"{name}, {lang} {trait}", found))
        for lang, authors in result.authors.items()
        for name, traits in authors.items()
        for trait, found in traits.items()
    ]
    for lang, traits in result.terms.items() if not result.authors else []:
        for trait, classes in traits.items():
            for name, terms in classes.items():
                rows = [[term.weight, term.authors, term.term] for term in terms]
                parts.append(
                    printable(f"{lang} {trait}: {name}")
                    + "\n"
                    + format_table(["weight", "authors", "term"], rows)
                )
    return "\n\n".join([*parts, CAVEAT])


def render_page(result: Explanation) -> str:
    return page("reports", "explanation", result=result, caveat=CAVEAT)
