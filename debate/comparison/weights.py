"""The weights of a comparison, and how far they would have to move to change its winner."""

import math
import re
from collections.abc import Mapping

from debate.protocol.errors import InputError
from debate.protocol.record import Record
from debate.protocol.spec import Spec
from debate.protocol.v1.disputes import TOLERANCE

WHOLE = 100


class Shift(Record):
    """The least weight, in points of 100, whose moving would bring a rival level with the winner."""

    rival: str
    points: float
    away_from: list[str]
    toward: str


def weights_used(spec: Spec, given: str | Mapping[str, float] | None) -> dict[str, float]:
    """They add up to 100. Those not given share what is left, in the rubric's proportions."""
    chosen = _parsed(given) if isinstance(given, str) else dict(given or {})
    for name, weight in chosen.items():
        if name not in spec.shares:
            raise InputError(f"--weights: '{name}' is not a dimension; choose from {', '.join(spec.shares)}.")
        if not math.isfinite(weight) or weight < 0:
            raise InputError(f"--weights: {name} must be zero or more.")
    rest = {name: WHOLE * share for name, share in spec.shares.items() if name not in chosen}
    left = WHOLE - sum(chosen.values())
    if rest and left < 0:
        raise InputError(
            f"--weights add up to more than {WHOLE}; lower them, or give one for every dimension."
        )
    weights = chosen | {name: left * weight / sum(rest.values()) for name, weight in rest.items()}
    if not sum(weights.values()):
        raise InputError("--weights: at least one must be above zero.")
    return {name: round(WHOLE * weights[name] / sum(weights.values()), 4) for name in spec.shares}


def least_shift(
    winner: Mapping[str, float], rivals: Mapping[str, Mapping[str, float]], weights: Mapping[str, float]
) -> Shift | None:
    """None if no weights at all would put a rival ahead."""
    shifts = []
    for rival, scores in sorted(rivals.items()):
        leads = {name: winner[name] - scores[name] for name in weights if name in winner and name in scores}
        toward = min(leads, key=leads.__getitem__, default="")
        if not toward or leads[toward] >= 0:
            continue
        gap, points, away_from = sum(weights[name] * lead for name, lead in leads.items()), 0.0, []
        for name in sorted(leads, key=leads.__getitem__, reverse=True):
            if gap > TOLERANCE and weights[name] and leads[name] > leads[toward]:
                moved = min(weights[name], gap / (leads[name] - leads[toward]))
                gap -= moved * (leads[name] - leads[toward])
                points += moved
                away_from.append(name)
        shifts.append(Shift(rival=rival, points=round(points, 1), away_from=away_from, toward=toward))
    return min(shifts, key=lambda shift: shift.points, default=None)


def _parsed(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for part in filter(str.strip, text.split(",")):
        match = re.fullmatch(r"\s*([\w .-]+?)\s*[:=]\s*(-?\d+(?:\.\d+)?)%?\s*", part)
        if not match or match[1] in weights:
            raise InputError(
                f"--weights: cannot use '{part.strip()}'; give each once, as in security:30,tests:10."
            )
        weights[match[1]] = float(match[2])
    return weights
