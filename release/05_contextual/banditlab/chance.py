"""Whether something random is as it should be, with a known risk of a false alarm.

Each comparison rejects right code with probability at most `RISK`. A test cell makes at most
100 of them, so by the union bound it fails right code at most once in a million runs.
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from banditlab.checks import Mistakes, advised, brief

RISK = 1e-8


def assert_counts(
    tried: str, counts: ArrayLike, trials: int, chances: ArrayLike, mistakes: Mistakes = None
) -> None:
    """Each count must be plausible for its chance. A mistake's value is the chances it gives."""

    def fits(chances: ArrayLike) -> bool:
        return all(plausible_count(k, trials, p) for k, p in np.broadcast(counts, chances))

    expected = np.round(trials * np.broadcast_to(chances, np.shape(counts)))
    assert fits(chances), advised(
        f"{tried}: expected about {brief(expected)} of {trials}, got {brief(counts)}.",
        mistakes,
        fits,
    )


def assert_mean(
    tried: str, draws: ArrayLike, mean: float, sd: float, mistakes: Mistakes = None
) -> None:
    """`sd` is as for `plausible_mean`. A mistake's value is the mean that it gives."""
    assert plausible_mean(draws, mean, sd), advised(
        f"{tried}: expected an average of about {mean:.3g}, got {np.asarray(draws).mean():.3g}.",
        mistakes,
        lambda other: plausible_mean(draws, other, sd),
    )


def assert_spread(tried: str, draws: ArrayLike, sd: float, mistakes: Mistakes = None) -> None:
    """For normal draws. A mistake's value is the standard deviation that it gives."""
    spread = np.asarray(draws).std()
    assert plausible_spread(draws, sd), advised(
        f"{tried}: expected a standard deviation of about {sd:.3g}, got {spread:.3g}.",
        mistakes,
        lambda other: plausible_spread(draws, other),
    )


def assert_explores(
    tried: str, actions: ArrayLike, greedy: int, epsilon: float, nb_arms: int, arm: str = "arm"
) -> None:
    """`actions` must be ε-greedy choices, all made while `greedy` was the one greedy arm."""
    counts = np.bincount(np.asarray(actions, dtype=int), minlength=nb_arms)
    arms = np.arange(nb_arms)

    def chances(rate: float, among: np.ndarray | None = None) -> np.ndarray:
        among = arms >= 0 if among is None else among
        return rate * among / max(among.sum(), 1) + (1 - rate) * (arms == greedy)

    mistakes = {
        f"Only the greedy {arm} was chosen: ε is not making it explore.": chances(0),
        "That explores with probability 1 - ε: is the comparison inverted?": chances(1 - epsilon),
        f"Every {arm} was chosen alike: ε is ignored.": chances(1),
        f"The last {arm} is never explored: look at the upper bound of your draw.": chances(
            epsilon, arms < nb_arms - 1
        ),
        f"The first {arm} is never explored: the draw starts from 0.": chances(epsilon, arms > 0),
        f"The greedy {arm} is never explored: it must be in the draw too.": chances(
            epsilon, arms != greedy
        ),
    }
    assert_counts(
        f"{tried}, the choices of each {arm}", counts, counts.sum(), chances(epsilon), mistakes
    )


def assert_new_coins(
    tried: str, games: ArrayLike, greedy: int, epsilon: float, nb_arms: int
) -> None:
    """Two ε-greedy games, a row of actions each, must explore independently of one another."""
    first, second = np.asarray(games) != greedy
    away = 1 - 1 / nb_arms  # the chance that exploring leaves the greedy arm
    mistakes = {"Toss a new coin each time, with no seed or timetable.": epsilon * away**2}
    assert_counts(tried, (first & second).sum(), len(first), (epsilon * away) ** 2, mistakes)


def plausible_count(count: float, trials: int, p: float) -> bool:
    """Whether `count` could be Binomial(trials, p), by its exact tails."""
    if 0 < p < 1 and 0 <= count <= trials and count % 1 == 0:
        ways = math.lgamma(trials + 1) - math.lgamma(count + 1) - math.lgamma(trials - count + 1)
        if ways + count * math.log(p) + (trials - count) * math.log1p(-p) > math.log(RISK):
            return True  # so likely in itself that neither tail need be added up
    low, high = _binomial_range(int(trials), float(p), RISK)
    return bool(low <= count <= high)


def plausible_mean(draws: ArrayLike, mean: float, sd: float) -> bool:
    """Whether independent draws could have this `mean`, by Hoeffding's bound.

    The bound holds for normal draws of this `sd`, and for any draws in a range 2 * `sd` wide.
    """
    draws = np.asarray(draws, dtype=float)
    return bool(abs(draws.mean() - mean) <= sd * math.sqrt(2 * math.log(2 / RISK) / draws.size))


def plausible_spread(draws: ArrayLike, sd: float) -> bool:
    """Whether independent normal draws could have this `sd`, by Chernoff's chi-square bound."""
    draws = np.asarray(draws, dtype=float)
    ratio = draws.var(ddof=1) / sd**2
    if not 0 < ratio < math.inf:
        return False
    return bool((draws.size - 1) / 2 * (ratio - 1 - math.log(ratio)) <= math.log(2 / RISK))


def plausible_independence(first: ArrayLike, second: ArrayLike) -> bool:
    """Whether two normal samples, which share no draw, could be independent, by sign agreement.

    Pass them centred on their true means. The signs then agree Binomial(n, 1/2) times.
    """
    agree = np.sign(first) == np.sign(second)
    return plausible_count(agree.sum(), agree.size, 0.5)


@functools.lru_cache(maxsize=1024)
def _binomial_range(trials: int, p: float, risk: float) -> tuple[int, int]:
    if p <= 0 or p >= 1:
        return (0, 0) if p <= 0 else (trials, trials)
    k = np.arange(1, trials + 1)
    steps = np.log((trials - k + 1) / k * (p / (1 - p)))
    mass = np.exp(trials * math.log1p(-p) + np.concatenate([[0], np.cumsum(steps)]))
    below = np.searchsorted(np.cumsum(mass), risk / 2, side="right")
    above = np.searchsorted(np.cumsum(mass[::-1]), risk / 2, side="right")
    return int(below), int(trials - above)
