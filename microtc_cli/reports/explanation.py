"""The result of `explain`, for the terminal and as one offline page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from microtc_cli.errors import Problem
from microtc_cli.evaluation.results import plain
from microtc_cli.model.explain.author import Post, Reasons, WeightedText
from microtc_cli.model.explain.classes import Term
from microtc_cli.tabular import format_table, page, printable
from microtc_cli.wording import AUTHORS, with_language

CAVEAT = "These terms describe this corpus and this model, not the people of a class."


@dataclass(frozen=True, repr=False)
class Explanation:
    """The terms behind a model's answers. It prints as `microtc explain` does.

    Attributes:
        terms: By language, trait and class, the terms that speak most for the class.
        authors: By language, id and trait, the reasons for each named author's answer. A
            multi-label trait has an entry for each label given, under a key like "topics=sport".
        problems: The authors who were left out, and why.
        unit: What the printed tables count: "authors", or "documents" for a table without ids.
        with_transformer: The traits whose model has a transformer, which no term stands for.
    """

    terms: dict[str, dict[str, dict[str, list[Term]]]]
    authors: dict[str, dict[str, dict[str, Reasons]]]
    problems: Sequence[Problem] = field(repr=False)
    unit: str = field(default=AUTHORS, repr=False)
    with_transformer: list[str] = field(default_factory=list, repr=False)

    @property
    def caveat(self) -> str:
        """What the terms do not show."""
        if not self.with_transformer:
            return CAVEAT
        return (
            f"The model of {printable(', '.join(self.with_transformer))} has a transformer, whose "
            "part of a score belongs to no term. The terms only correct it, and can point away "
            "from their own class. To see the telling words, explain a model that has static "
            f"vectors or no encoder.\n{CAVEAT}"
        )

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints, as dicts, lists, strings and numbers."""
        return dict(plain(self))

    def __repr__(self) -> str:
        """Show the named authors, or without any, each class's terms."""
        sections = _author_sections(self) if self.authors else _class_sections(self)
        return "\n\n".join([*sections, self.caveat])


def render_page(explanation: Explanation) -> str:
    """Return an HTML page with the terms as bars, and the named authors' posts shaded."""
    return page(
        "reports",
        "explanation",
        result=explanation,
        caveat=explanation.caveat,
        by_member=_by_member,
        with_language=with_language,
    )


def _class_sections(explanation: Explanation) -> list[str]:
    """Return a table of terms for each class."""
    sections = []
    for lang, traits in explanation.terms.items():
        for trait, classes in traits.items():
            for name, terms in classes.items():
                heading = printable(f"{with_language(lang, trait)}: {name}")
                tables = _tables_of_terms(terms, explanation.unit)
                sections.append("\n".join([heading, *tables]))
    return sections


def _by_member(terms: Sequence[Term]) -> dict[str | None, list[Term]]:
    """Split a class's list into its terms, under None, and the parts of each member."""
    groups: dict[str | None, list[Term]] = {None: []}
    for term in terms:
        groups.setdefault(term.member, []).append(term)
    return groups


def _tables_of_terms(terms: Sequence[Term], unit: str) -> list[str]:
    """Return a table of a class's terms, and one for each member that names its parts."""
    tables = []
    for member, group in _by_member(terms).items():
        # A user's text comes last on a line, where right-to-left writing upsets nothing.
        rows = [[term.weight, term.authors, term.term] for term in group]
        heading = f"from {member}" if member else "term"
        tables.append(format_table(["weight", unit, heading], rows))
    return tables


def _author_sections(explanation: Explanation) -> list[str]:
    """Return the reasons for each named author and trait."""
    sections = []
    for lang, authors in explanation.authors.items():
        for name, traits in authors.items():
            for trait, reasons in traits.items():
                sections.append(_describe_reasons(f"{name}, {with_language(lang, trait)}", reasons))
    return sections


def _describe_reasons(title: str, reasons: Reasons) -> str:
    """Lay out one author's answer, the sum that gives its score, and the terms and posts."""
    heading = f"{title}: {reasons.answer}"
    if reasons.probability is not None:
        heading += f", probability {reasons.probability:.3f}"
    total_for = sum(term.weight for term in reasons.terms_for)
    total_against = sum(term.weight for term in reasons.terms_against)
    lines = [
        printable(heading),
        f"Score {reasons.score:.3f} = {total_for:.3f} for, {total_against:+.3f} against, "
        f"{reasons.rest:+.3f} other terms, {reasons.base:+.3f} base",
    ]
    if reasons.encoder:
        lines.append(f"Of the other terms' part, {reasons.encoder:+.3f} is the encoder's.")
    lines += _weighted_list("For:", reasons.terms_for)
    lines += _weighted_list("Against:", reasons.terms_against)
    for member in reasons.members or ():
        source = f"from {member.member} ({member.weight:+.3f} in all)"
        lines += _weighted_list(f"For, {source}:", member.parts_for)
        lines += _weighted_list(f"Against, {source}:", member.parts_against)
    lines += _weighted_list("Most telling posts:", reasons.posts)
    return "\n".join(lines)


def _weighted_list(heading: str, items: Sequence[WeightedText | Post]) -> list[str]:
    """Return a heading and a line for each text with its weight, or nothing without any."""
    if not items:
        return []
    lines = [f"  {item.weight:+.3f}  {printable(' '.join(item.text.split()))}" for item in items]
    return [heading, *lines]
