"""The two ways to add up what `explain_author` returns. Both must give the author's score."""


def total_by_terms(reasons):
    """Add the base, the listed terms, and the rest."""
    terms = [*reasons.terms_for, *reasons.terms_against]
    return reasons.base + sum(term.weight for term in terms) + reasons.rest


def total_by_spans(reasons):
    """Add the base and every span of every post."""
    spans = [span for post in reasons.posts for span in post.spans]
    return reasons.base + sum(span.weight for span in spans)
