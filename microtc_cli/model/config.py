"""The settings of one trait's model, and the members that they describe."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from microtc_cli.errors import DataError
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.features.terms import TermSpec
from microtc_cli.features.weighting import Scheme, Weighting
from microtc_cli.model.committee import KINDS, MemberName
from microtc_cli.model.config_keys import (
    KEYS,
    Prior,
    parse_committee,
    parse_tokenizers,
    parse_value,
    plain_value,
)
from microtc_cli.model.members import MemberSpec
from microtc_cli.model.style_member import StyleMemberSpec
from microtc_cli.model.term_members import MainSvmSpec
from microtc_cli.model.vector_member import EncoderChoice, encoder_member, name_without_path
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Tokenizer

__all__ = ["KEYS", "NOT_OF_THE_MAIN_SVM", "PLAIN", "Config", "Prior", "for_numbers", "parse_value"]

# The keys that leave the main SVM to answer alone, as in the paper.
PLAIN = {"committee": [], "calibrate": False, "prior": "training"}

# The keys of members outside the committee. Of these, a search varies only `encoder`.
_EXTRA_MEMBER_KEYS = ("encoder", "encoder_limit", "encoder_prefix", "encoder_revision")

# A table shows these only if they are set. TOML could not even hold the prefix's default.
_OPTIONAL_KEYS = ("encoder_prefix", "encoder_revision")

NOT_OF_THE_MAIN_SVM = {*PLAIN, *_EXTRA_MEMBER_KEYS}

_DEFAULT_TOKENIZERS = parse_tokenizers(["word1", "word2", "char4"])
_DEFAULT_COMMITTEE = parse_committee(
    [
        "svm word1",
        "svm word2",
        "svm char2",
        "svm char3",
        "bayes word1",
        "bayes word2",
        "bayes char4",
        "votes word1",
    ]
)
_DEFAULT_FOR_NUMBERS = {
    "tokenizers": ["word1", "word2", "char2", "char3", "char4"],
    "weighting": "idf",
    "cost": 10,
}


@dataclass(frozen=True)
class Config:
    """The settings for one language and trait. docs/config.md explains each key.

    Attributes:
        text: How posts are normalised. In a file, each of its fields is a key of its own.
        tokenizers: What the main SVM reads.
        weighting: How the main SVM weighs terms.
        min_authors: How many training authors must use a term. Below 1, it is a share of them.
        cost: The main SVM's C.
        committee: The other members that read terms.
        calibrate: Whether a calibrator turns the members' scores into probabilities.
        prior: The class shares that answers assume.
        encoder: The name of a pretrained encoder, or an empty string for none.
        encoder_limit: How many characters of each author a transformer reads.
        encoder_prefix: What is put before each post. None leaves that to the encoder's files.
        encoder_revision: The encoder's branch, tag or commit on the hub. Empty means the main one.
        encoder_variant: The `variant` of the encoder's member, in a config from a model file. It
            is no key. If it is None, the encoder's files tell which member it needs.
    """

    text: Normalisation = field(default_factory=Normalisation)
    tokenizers: tuple[Tokenizer, ...] = _DEFAULT_TOKENIZERS
    weighting: Weighting = field(default=Weighting(Scheme.BLEND, 2))
    min_authors: float = 2
    cost: float = 3.0
    committee: tuple[MemberName, ...] = _DEFAULT_COMMITTEE
    calibrate: bool = True
    prior: Prior = Prior.TRAINING
    encoder: str = ""
    encoder_limit: int = 3000
    encoder_prefix: str | None = None
    encoder_revision: str = ""
    encoder_variant: str | None = field(default=None, compare=False, repr=False)

    # The members, and the features that they read.

    def terms(self, tokenizer: Tokenizer) -> TermSpec:
        """Return the feature spec for one tokenizer's terms."""
        # A share is applied by each member, to its own training authors. It means 2 at the least.
        min_authors = int(self.min_authors) if self.min_authors >= 1 else 2
        return TermSpec(self.text, tokenizer, min_authors)

    @property
    def words(self) -> TermSpec:
        """The feature spec of single words, which the drift detector reads."""
        return self.terms(Tokenizer.parse("word1"))

    @property
    def main_svm(self) -> MainSvmSpec:
        """The spec of the first member."""
        feature_specs = tuple(self.terms(tokenizer) for tokenizer in self.tokenizers)
        return MainSvmSpec(feature_specs, self.min_authors, self.weighting, self.cost)

    def committee_member(self, name: MemberName) -> MemberSpec:
        """Return the spec of one member of the committee."""
        if name.tokenizer is None:
            return StyleMemberSpec()
        # Unlike the main SVM, a member never uses a term that only one training author has.
        min_authors = 2 if self.min_authors == 1 else self.min_authors
        return KINDS[name.kind]((self.terms(name.tokenizer),), min_authors)

    @property
    def extra_members(self) -> list[MemberSpec]:
        """The specs of the members that keys of their own ask for."""
        if not self.has_extra_members:
            return []
        choice = EncoderChoice(
            name=self.encoder,
            limit=self.encoder_limit,
            revision=self.encoder_revision,
            prefix=self.encoder_prefix,
            variant=self.encoder_variant,
        )
        return [encoder_member(choice, self.text)]

    @property
    def has_extra_members(self) -> bool:
        """Whether there is a member beside the main SVM and the committee."""
        return bool(self.encoder)

    @property
    def members(self) -> list[MemberSpec]:
        """The specs of all members: the main SVM, the committee, and any extra members."""
        committee = [self.committee_member(name) for name in self.committee]
        return [self.main_svm, *committee, *self.extra_members]

    @property
    def feature_specs(self) -> list[FeatureSpec]:
        """The features that the members read, each once."""
        specs = [spec for member in self.members for spec in member.feature_specs]
        return list(dict.fromkeys(specs))

    # Other configs, made from this one.

    @property
    def plain(self) -> Self:
        """The main SVM alone, without a calibrator."""
        return self.without_extra_members().updated(PLAIN, "")

    def without_extra_members(self) -> Self:
        """Return this config with only the main SVM and the committee."""
        return self.with_extra_members_of(Config())

    def with_extra_members_of(self, other: "Config") -> Self:
        """Return this config with the extra members of another, in place of its own."""
        values = other._values(_EXTRA_MEMBER_KEYS)
        return replace(self, encoder_variant=other.encoder_variant, **values)

    def with_stored_variants(self, variants: Sequence[str]) -> Self:
        """Return this config with the `variant` of each member, as a model file notes them."""
        return replace(self, encoder_variant=variants[-1])

    def with_main_svm(self, other: Self) -> Self:
        """Return this config with the main SVM and the text options of another."""
        values = self._values(NOT_OF_THE_MAIN_SVM)
        return replace(other, encoder_variant=self.encoder_variant, **values)

    def without_paths(self) -> Self:
        """Return this config as a model file states it, with no path of the user's disk."""
        return replace(self, encoder=name_without_path(self.encoder))

    def with_value(self, key: str, value: Any) -> Self:
        """Return this config with one key set to a value that is already parsed."""
        if key in Normalisation._fields:
            return replace(self, text=self.text._replace(**{key: value}))
        if key == "encoder" and value != self.encoder:
            return replace(self, encoder=value, encoder_variant=None)
        return replace(self, **{key: value})

    def updated(self, table: Mapping[str, Any], where: object) -> Self:
        """Return this config with the keys of a TOML or JSON table.

        A table that describes the main SVM, or that turns the calibrator off, asks for that SVM
        alone. It gets a committee only if it lists one.

        Args:
            table: Keys and their values, as the user wrote them.
            where: The table's file, for error messages.
        """
        config = self
        for key, value in table.items():
            config = config.with_value(key, parse_value(key, value, where))

        wants_one_svm = "tokenizers" in table or "weighting" in table or not config.calibrate
        if wants_one_svm and "committee" not in table:
            config = replace(config, committee=())

        needs_calibrator = bool(config.committee) or config.prior != Prior.TRAINING
        if needs_calibrator and not config.calibrate:
            raise DataError(
                f"{where}: a committee and a prior both need calibrate = true. "
                "Set that, or remove the members and the prior."
            )
        return config

    # The config as keys and values.

    def get(self, key: str) -> Any:
        """Return the parsed value of a key."""
        if key in Normalisation._fields:
            return getattr(self.text, key)
        return getattr(self, key)

    def _values(self, keys: Iterable[str]) -> dict[str, Any]:
        """Return the parsed values of some keys."""
        return {key: self.get(key) for key in keys}

    def table(self) -> dict[str, Any]:
        """Return every key that applies, with values that TOML and JSON can hold."""
        unused = [key for key in _OPTIONAL_KEYS if self.get(key) == Config().get(key)]
        if not self.has_extra_members:
            unused += _EXTRA_MEMBER_KEYS
        return {key: plain_value(self.get(key)) for key in KEYS if key not in unused}

    def changes(self, before: "Config") -> list[str]:
        """Return a line of TOML for each key in which this config differs from another."""
        changed = [key for key in KEYS if self.get(key) != before.get(key)]
        return [f"{key} = {json.dumps(plain_value(self.get(key)))}" for key in changed]


def for_numbers(table: Mapping[str, Any], where: object) -> Config:
    """Return the config of a numeric trait, which has a default of its own.

    A number has no committee, calibrator or prior. A weighting that needs classes becomes `idf`.
    """
    config = Config().updated({**_DEFAULT_FOR_NUMBERS, **table, **PLAIN}, where)
    weighting_needs_classes = config.weighting.smoothing is not None
    if weighting_needs_classes:
        return replace(config, weighting=Weighting(Scheme.IDF))
    return config
