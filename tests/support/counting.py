"""Term counts, for tests that look inside the model."""

from microtc_cli.features.specs import fit_features
from microtc_cli.text.tokens import batches


def counted(authors, specs):
    """Count the authors' terms for several specs, and return the counts by spec."""
    fitted_by_spec = fit_features(batches(authors), specs)
    return {spec: fitted.features for spec, fitted in fitted_by_spec.items()}


def learned(authors, spec):
    """Count the authors' terms for one spec, and return the counts and the vocabulary."""
    fitted = fit_features(batches(authors), [spec])[spec]
    return fitted.features, fitted.featuriser
