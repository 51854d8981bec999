"""`explain`: the terms behind a model's answers, recovered from a corpus."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from importlib import import_module
from pathlib import Path

from microtc_cli.commands.answering import Verdict, answer
from microtc_cli.commands.roll import Roll, by_language
from microtc_cli.data import Author, has_text
from microtc_cli.editions import Edition
from microtc_cli.errors import DataError, UsageError, missing_extra, some
from microtc_cli.files import check_outputs, write_text
from microtc_cli.formats.corpus import no_text, open_corpus
from microtc_cli.formats.explanation import Explanation, render_page
from microtc_cli.formats.folders import input_files
from microtc_cli.formats.modelfile import open_model
from microtc_cli.formats.selection import Selection, clean_id
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.explain import Reasons, reasons, telling_terms


def _reasons(author: Author, classifiers: Mapping[str, Classifier], edition: Edition, top: int) -> dict[str, Reasons]:
    """For the answers that `predict` gives, which an edition may tie to each other."""
    verdicts = {trait: Verdict.of(one, one.decide([author.posts]), 0) for trait, one in classifiers.items()}
    labels = answer(author.id, author.lang, 0, verdicts, edition).labels
    return {
        trait: reasons(author.posts, one, top, str(labels[trait]) if labels.get(trait) in one.classes else None)
        for trait, one in classifiers.items()
    }


def explain(
    path: Path,
    model_path: Path,
    selection: Selection,
    top: int = 20,
    ids: Collection[str] = (),
    report: Path | None = None,
) -> tuple[Explanation, list[str]]:
    """Also gives the problems of authors who could not be read."""
    try:
        if report:
            import_module("jinja2")
    except ImportError:
        raise missing_extra("--report", "report") from None
    ids, roll, groups = set(map(clean_id, ids)), Roll(), defaultdict[str, list[Author]](list)
    with open_model(model_path) as model:
        traits = {trait for own in model.classes.values() for trait in own}
        if unknown := set(selection.traits) - traits:
            raise UsageError(f"{model_path} has no trait {some(unknown)}. Choose --trait from {some(sorted(traits))}.")
        corpus = open_corpus(path, selection, model.layout)
        check_outputs([report], [model.path, *input_files(path)])
        for lang, authors in by_language(corpus, model, roll, "read"):
            groups[lang] += authors
        everyone = [author for own in groups.values() for author in own]
        if absent := ids - {author.id for author in everyone}:
            raise DataError(f"{path} has no readable author {some(sorted(absent))}. Check --author.")
        if everyone and not any(has_text(author.posts) for author in everyone):
            raise no_text(path)
        result = Explanation({}, {})
        for lang, own in sorted(groups.items()):
            if classifiers := model.load(lang, selection.traits):
                result.terms[lang] = telling_terms([author.posts for author in own], classifiers, top)
                for author in (author for author in own if author.id in ids):
                    result.authors.setdefault(lang, {})[author.id] = _reasons(author, classifiers, model.edition, top)
    if report and result.terms:
        write_text(report, render_page(result))
    return result, roll.problems
