"""Designs that present two copies of one structure, and pool each trial with its mirror image."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from baserate.errors import BaserateError, suggest


@dataclass(frozen=True)
class Mirror:
    """A swap of names. It works in both directions, and leaves other names alone."""

    partners: Mapping[str, str]

    def is_image(self, name: str) -> bool:
        """Whether the study file has this name on the right of a pair."""
        return name in list(self.partners)[1::2]

    def swap(self, name: str) -> str:
        return self.partners.get(name, name)

    def swap_all(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.swap, names))


def build_mirror(pairs: Mapping[str, str], cues: Collection[str], outcomes: Collection[str]) -> Mirror:
    """Check the pairs against the cues and outcomes that the study file lists."""
    partners: dict[str, str] = {}
    for left, right in pairs.items():
        if left == right:
            raise BaserateError(f"mirror: '{left}' is swapped with itself. Leave it out.")
        for name, partner in (left, right), (right, left):
            if partners.setdefault(name, partner) != partner:
                raise BaserateError(
                    f"mirror: '{name}' is swapped with both '{partners[name]}' and '{partner}'. "
                    "Give each name one partner."
                )
        kinds = [(name in cues, name in outcomes) for name in (left, right)]
        if not any(kinds[0] + kinds[1]):
            raise BaserateError(
                f"mirror: neither '{left}' nor '{right}' is in any trial. {suggest(left, [*cues, *outcomes])}"
            )
        if set(kinds) == {(True, False), (False, True)}:
            raise BaserateError(
                f"mirror: '{left}' and '{right}' are a cue and an outcome. "
                "Pair cues with cues, and outcomes with outcomes."
            )
    return Mirror(partners)
