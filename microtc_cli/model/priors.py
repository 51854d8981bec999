"""The class shares that the user asks a run to assume."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.data import number
from microtc_cli.errors import Message, Option, UsageError, abridged
from microtc_cli.model.config import Prior
from microtc_cli.model.inference import TraitModel

ESTIMATE = "estimate"  # asks for the shares that the run itself suggests

# The name of a prior, or shares by class, or None for the model's own prior.
AskedPrior = str | Mapping[str, float] | None


def parse_prior(prior: AskedPrior, classes: Collection[str], *, adapt: bool) -> AskedPrior:
    """Check a prior against the classes of all traits.

    Returns:
        A name as it was given, or shares under their classes in lower case.
    """
    if adapt and prior == ESTIMATE:
        raise UsageError(
            Option("adapt", True),
            " needs to be told the shares, and cannot estimate them. Give ",
            Option("prior"),
            " another value.",
        )
    if prior is None or prior in (*Prior, ESTIMATE):
        return prior

    known = {name.casefold() for name in classes}
    shares = _parse_shares(prior)
    if shares is None or not known.issuperset(shares) or not math.fsum(shares.values()):
        raise UsageError(
            Option("prior"),
            f" cannot be {prior!r}. Use training, equal, estimate, or CLASS=SHARE,... "
            f"of {abridged(sorted(known), 30)}.",
        )
    return shares


def _parse_shares(prior: str | Mapping[str, float]) -> dict[str, float] | None:
    """Read "female=0.6,male=0.4" or a dict. Return None unless every share is 0 or more."""
    if isinstance(prior, str):
        parts = [part.rpartition("=") for part in prior.split(",")]
        written = {name: share for name, _, share in parts}
    else:
        written = {str(name): str(share) for name, share in prior.items()}

    shares = {}
    for name, text in written.items():
        share = number(text.strip())
        if share is None or share < 0:
            return None
        shares[name.strip().casefold()] = share
    return shares


def asked_shares(model: TraitModel, asked: AskedPrior) -> Floats:
    """Return one share for each class of a calibrated model.

    Classes without a stated share divide the rest, in the proportions of the model's own prior.
    """
    calibrator = model.calibrator
    assert calibrator, "only a calibrated model has a prior"
    if isinstance(asked, str):
        return calibrator.assumed_shares(Prior(asked))

    stated = asked or {}
    shares = np.array([stated.get(name.casefold(), np.nan) for name in model.classes])
    is_unstated = np.isnan(shares)
    stated_total = np.nansum(shares)
    if is_unstated.any() and stated_total >= 1:
        raise UsageError(
            "The shares of ",
            Option("prior"),
            f" add up to {stated_total:g}, and leave none for "
            f"{model.classes[is_unstated.argmax()]!r}.",
        )
    usual = calibrator.assumed_shares(model.config.prior)[is_unstated]
    shares[is_unstated] = usual * (1 - stated_total) / (usual.sum() or 1)
    return np.asarray(shares / shares.sum()).clip(1e-9)


def describe_assumption(title: str, classes: Collection[str], shares: Floats) -> Message:
    """Tell the user which shares adapting rests on."""
    stated = [f"{name} {share:.0%}" for name, share in zip(classes, shares, strict=True)]
    return Message(
        f"{title}: adapting assumes that the new authors are {abridged(stated, 20)}. ",
        Option("prior"),
        " sets these shares.",
    )
