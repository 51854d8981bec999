"""The read options together with what one reading needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from microtc_cli.data import Layout
from microtc_cli.formats.options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class Selection(ReadOptions):
    """The read options together with what one reading needs."""

    kept: Sequence[str] | None = ()
    remembered: Layout = field(default_factory=Layout)
    answered: Sequence[str] | None = None
    for_xml: bool = False
