"""Term counts, for tests that look inside the model."""

from microtc_cli.features.specs import fit_features
from microtc_cli.text.tokens import batches


def counted(authors, sources):
    return {source: own.features for source, own in fit_features(batches(authors), sources).items()}


def learned(authors, source):
    return fit_features(batches(authors), [source])[source][:2]
