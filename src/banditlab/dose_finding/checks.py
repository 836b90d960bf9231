"""The dose-finding lesson's scripted situations, and the asserts that judge them."""

import copy
import functools
import traceback
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from banditlab.chance import assert_counts, assert_explores, assert_new_coins, plausible_count
from banditlab.checks import (
    advised,
    assert_close,
    assert_parts,
    assert_shape,
    beside_answer,
    brief,
    close,
    explain,
    needs,
    repeat,
)
from banditlab.scripted import Answer, Log, ScriptedBandit
from nbkit.errors import Waiting

RECORDS = "reward, mean reward, regret, share"


def assert_returns(function: Answer, arguments: tuple, expected: Any) -> None:
    """`function(*arguments)` must return `expected`: a number, a list, a pair or None."""
    assert_table(function, [arguments], [expected])


def assert_table(
    function: Answer,
    calls: Sequence[tuple],
    expected: Sequence[Any],
    mistakes: Mapping[str, Mapping[int, Any]] | None = None,
    tolerance: float = 1e-6,
) -> None:
    """Each of `calls` must return its entry of `expected`.

    One wrong dose has many causes, so a mistake is named only if it explains every result. Its
    value maps the numbers of the calls that it gets wrong to what they return.
    """

    def same(got: Any, value: Any) -> bool:
        if isinstance(value, tuple):
            pair = isinstance(got, tuple | list) or np.ndim(got) == 1
            return pair and len(got) == len(value) and all(map(same, got, value))
        return got is None if value is None else close(got, value, tolerance)

    def fits(wrong: Mapping[int, Any]) -> bool:
        return all(same(got, wrong.get(i, expected[i])) for i, got in enumerate(results))

    results = [function(*copy.deepcopy(arguments)) for arguments in calls]
    for arguments, value, got in zip(calls, expected, results, strict=True):
        if same(got, value):
            continue
        tried = f"{getattr(function, '__name__', 'With ')}{arguments}"
        shown = [
            f"({', '.join(map(str, x))})" if type(x) is tuple else brief(x) for x in (value, got)
        ]
        message = f"{tried}: expected {shown[0]}, got {shown[1]}."
        if all(result is None for result in results):
            message += " Is a `return` missing?"
        elif isinstance(value, tuple) and not isinstance(got, tuple | list | np.ndarray):
            message += " Return a pair in every case."
        elif got is not None and value is not None and not isinstance(value, tuple):
            try:
                assert_shape(tried, got, np.shape(value))
            except AssertionError as wrong_shape:
                message = str(wrong_shape)
        raise AssertionError(advised(message, mistakes, fits))


def assert_wins(choose: Answer, arguments: tuple, chance: float, times: int = 900) -> None:
    """Of two doses, `choose(*arguments)` must return dose 0 with this `chance`."""
    tried = f"With n, y and theta = {arguments}, the choices of doses 0 and 1"
    doses = assert_shape(tried, repeat(choose, times, *arguments), (times,))
    counts = np.sum(doses[:, None] == [0, 1], axis=0)
    mistakes: dict = {
        "The answer never varied: each call needs fresh draws.": counts == counts.max()
    }
    if arguments[0][0] == 0:
        mistakes = {"It never varied. Does it give untried doses first?": [1, 0]} | mistakes
    assert_counts(tried, counts, times, [chance, 1 - chance], mistakes)


class Pulls(NamedTuple):
    """Pulls of a `Bandit`, one entry each. `n` and `y` are the dose's counts after the pull."""

    rewards: list[Any]
    toxic: np.ndarray
    n: np.ndarray
    y: np.ndarray
    p: np.ndarray
    theta: float


@beside_answer
def _pull(bandit_class: Answer, toxicity: list, theta: float, doses: list) -> tuple:
    bandit = bandit_class(len(toxicity), len(doses), toxicity, theta)
    rewards, counts = [], [np.array([bandit.num_dose_selected, bandit.num_toxic])]
    for dose in doses:
        rewards.append(bandit.pull(dose))
        counts.append(np.array([bandit.num_dose_selected, bandit.num_toxic]))
    return rewards, np.array(counts)


def pull_doses(bandit_class: Answer, toxicity: list, theta: float, doses: list) -> Pulls:
    """Pull `doses` on a new bandit. Outcomes are read from its counts, so those must add up."""
    rewards, counts = _pull(bandit_class, toxicity, theta, doses)
    steps, given = np.diff(counts, axis=0), np.eye(len(toxicity))[doses]
    toxic = (steps[:, 1] * given).sum(axis=1) > 0
    for name, got, expected in (
        ("num_dose_selected", steps[:, 0], given),
        ("num_toxic", steps[:, 1], given * toxic[:, None]),
    ):
        i = (got != expected).any(axis=1).argmax()
        assert_close(
            f"The change in {name} at pull {i + 1}, of dose {doses[i]}", got[i], expected[i]
        )
    n, y = counts[np.arange(1, len(counts)), :, doses].T
    return Pulls(rewards, toxic, n, y, np.array(toxicity)[doses], theta)


def assert_rewards(pulls: Pulls, expected: Sequence[float]) -> None:
    """Each pull must have returned its entry of `expected`."""
    rewards, toxic, n, y, p, theta = pulls
    tried = [
        f"The reward with theta={theta} after {k:g} toxic of {m:g}"
        for k, m in zip(y, n, strict=True)
    ]
    got = np.array([assert_shape(*pair, ()) for pair in zip(tried, rewards, strict=True)])

    def is_size_of(gaps: np.ndarray) -> bool:
        return close(got[n > 1] ** 2, gaps[n > 1] ** 2)

    mistakes = {
        "The minus sign is missing.": close(-got, expected),
        "The absolute value is missing.": is_size_of(theta - y / n),
        "That is the outcome, not the reward.": got.any() and close(abs(got), toxic),
        "That uses the true probability, not the estimate.": is_size_of(theta - p),
        "That is from before the counts were updated.": is_size_of(
            theta - (y - toxic) / (n - 1).clip(1)
        ),
        "That uses a target of 0.3, not self.theta.": is_size_of(0.3 - y / n),
    }
    for i in np.flatnonzero(~(abs(got - expected) <= 1e-6)).tolist():
        raise AssertionError(advised(explain(tried[i], expected[i], got[i]), mistakes))


def assert_four_records(four_records: Answer, arguments: tuple, costs: Any, *which: int) -> None:
    """`costs[k]` is the regret of one patient at dose k. Judges records `which`, or else all."""
    doses, rewards, toxicity, theta = arguments
    got = four_records(list(doses), list(rewards), np.array(toxicity), theta)
    _assert_records(f"four_records{arguments}", got, doses, rewards, costs, which or range(4))


def _assert_records(tried: str, got: Any, doses: Any, rewards: Any, costs: Any, which: Any) -> None:
    """Takes each record apart, to see what each patient added to it."""
    names, t = RECORDS.split(", "), np.arange(1, len(doses) + 1)
    parts = zip(names, assert_parts(tried, got, RECORDS), strict=True)
    records = [assert_shape(f"{tried}, the {name}", part, t.shape) for name, part in parts]
    cost = np.asarray(costs)[doses]
    for i in which:
        record, added = records[i], (rewards, rewards, cost, cost == 0)[i]

        def steps(values: np.ndarray, i: int = i) -> np.ndarray:
            return np.diff(values * t if i % 2 else values, prepend=0) if i else values

        misses = steps(record) - added
        if close(misses, 0 * t, 1e-4):
            continue
        mistakes = {
            f"It is in position {j}: the records are in the wrong order.": steps(records[j])
            for j in range(4)
        }
        if i % 2:
            mistakes["It is a total, not divided by the patients so far."] = steps(record / t)
            mistakes["It is a percentage, not a fraction."] = steps(record / 100)
            mistakes["It divides by one patient too many."] = steps(record * (t + 1) / t)
            too_few = np.append(added[:2], steps(record * (t - 1) / t)[2:])
            mistakes["It divides by one patient too few: index t is patient t + 1."] = too_few
        if i == 2:
            mistakes["The regret has the wrong sign: it never falls."] = steps(-record)
            mistakes["That is each patient's own regret, not the running total."] = abs(record)
            mistakes["It takes the least toxic dose as the MTD."] = steps(record) + costs[0]
            mistakes["It compares with the best dose that was given."] = steps(record) + cost.min()
            mistakes["It is off by the same for each patient, even at the MTD."] = (
                steps(record) - misses[0]
            )
        if i == 3 and close(steps(record), np.equal(doses, 0)):
            mistakes["It takes the least toxic dose as the MTD."] = added
        at = (~(abs(misses) <= 1e-4)).argmax()
        expected = record[at] - misses[at] / (t[at] if i % 2 else 1)
        wanted = brief(round(expected, 6) + 0) if np.isfinite(expected) else "a finite number"
        message = (
            f"{tried}, entry {at} of the {names[i]}: expected {wanted}, got {brief(record[at])}."
        )
        raise AssertionError(
            advised(message, mistakes, functools.partial(close, expected=added, tolerance=1e-4))
        )


class ScriptedDoses:
    """A stand-in for `Bandit`. Row t of `outcomes` and of `payouts` is each dose's patient t."""

    def __init__(
        self, outcomes: np.ndarray, payouts: np.ndarray, toxicity: list, theta: float
    ) -> None:
        self.n_pulls, self.n_arm = outcomes.shape
        self.actual_toxicity_prob, self.theta = np.array(toxicity), theta
        self._arms, self._outcomes = ScriptedBandit(payouts, by_arm=True), outcomes.tolist()
        self._seen = [0] * self.n_arm
        self.init_bandit()

    def init_bandit(self) -> None:
        self._wiped = any(self._seen)
        self.num_dose_selected, self.num_toxic = np.zeros((2, self.n_arm), dtype=int)

    def pull(self, a_idx: int) -> float:
        assert isinstance(a_idx, int | np.integer) and 0 <= a_idx < self.n_arm, (
            f"pull({a_idx!r}) was called, but the doses are the integers 0 to {self.n_arm - 1}."
        )
        assert not self._wiped, "init_bandit() wiped the counts in the middle of the trial."
        self.num_dose_selected[a_idx] += 1
        self.num_toxic[a_idx] += self._outcomes[self._seen[a_idx] % self.n_pulls][a_idx]
        self._seen[a_idx] += 1
        return self._arms(a_idx)


def _echo(doses: Any, rewards: Any, toxicity: Any, theta: Any) -> tuple:
    """Lent in place of a faulty `four_records`, to show what an algorithm hands to it."""
    return rewards, doses, np.resize(toxicity, len(doses)), np.full(len(doses), theta)


@beside_answer
def _play(algorithm: Answer, settings: tuple, setup: tuple, lend: bool) -> tuple:
    names = getattr(algorithm, "__globals__", {})
    # The algorithm may test for the lesson's class, or use a method that was added to it.
    parent = [names["Bandit"]] if isinstance(names.get("Bandit"), type) else []
    bandit = type("ScriptedDoses", (ScriptedDoses, *parent), {})(*setup)
    own: Any = names.get("four_records")
    try:
        with needs("four_records"):
            own([*range(bandit.n_arm)], [-0.1] * bandit.n_arm, np.array(setup[2]), bandit.theta)
    except Waiting:
        lend = True
    names["four_records"] = _echo if lend else own
    try:
        log = Log.of(bandit._arms, algorithm(bandit, *settings))
    except Exception as error:
        if any(
            f.f_code.co_name == "four_records" for f, _ in traceback.walk_tb(error.__traceback__)
        ):
            error.add_note("four_records raised this: look at the arguments that you give it.")
        elif isinstance(error, ZeroDivisionError):
            error.add_note("An untried dose has a count of 0, and the first patient the index 0.")
        raise
    finally:
        names["four_records"] = own
    return *log, bandit._seen if bandit._wiped else bandit.num_dose_selected


class Played(NamedTuple):
    """A scripted trial. Row i of `n`, `r` and `q` holds each dose's count, latest reward and value
    just before patient i was treated."""

    tried: str
    result: Any
    doses: np.ndarray
    rewards: np.ndarray
    n: np.ndarray
    r: np.ndarray
    q: np.ndarray


def play_trial(
    algorithm: Answer,
    settings: tuple,
    script: Sequence[str],
    n_pulls: int,
    theta: float = 0.3,
    toxicity: Sequence[float] = (),
    exact: bool = False,
    lend: bool = False,
    fall: float = 0,
) -> Played:
    """Run `algorithm(bandit, *settings)`, where `script[k]` spells out dose k's outcomes.

    T is a toxicity and N is none, and the letters repeat. A dose's share of Ts must keep to one
    side of `theta`, which makes its reward a plain difference. With `exact`, the number of pulls
    and the bandit's counts are judged too. `lend` replaces `four_records` with `_echo`, and
    `fall` lowers a dose's reward by that much more for each patient it has had.
    """
    patients = np.arange(n_pulls)
    outcomes = np.transpose([(np.array([*row]) == "T")[patients % len(row)] for row in script])
    rates = outcomes.cumsum(axis=0) / (patients[:, None] + 1)
    payouts = np.where(outcomes[0], theta - rates, rates - theta)
    if payouts.max() > 1e-9:
        raise ValueError(f"A dose of the script {script} crosses the target, {theta}.")
    payouts -= fall * patients[:, None]
    toxicity = list(toxicity) or np.linspace(0.45, 0.9, len(script)).tolist()
    result, doses, rewards, counts = _play(
        algorithm, settings, (outcomes, payouts, toxicity, theta), lend
    )
    tried = f"With the arguments (bandit, {', '.join(map(str, settings))}) and {len(script)} doses"
    assert len(doses) == n_pulls or (len(doses) > n_pulls / 2 and not exact), advised(
        f"{tried}: expected bandit.n_pulls = {n_pulls} calls of bandit.pull, got {len(doses)}.",
        {"That is two pulls a patient.": len(doses) == 2 * n_pulls},
    )
    given = doses[:n_pulls, None] == np.arange(len(script))
    assert not exact or close(counts, given.sum(axis=0)), (
        explain(f"{tried}, bandit.num_dose_selected", given.sum(axis=0), counts)
        + " Leave the bandit's counts to its pull method."
    )
    n = given.cumsum(axis=0) - given
    r = np.where(n, np.take_along_axis(payouts, n - 1, axis=0), 0)
    q = r + ((*settings, 0)[1] - r) / (n + 1)
    return Played(tried, result, doses[:n_pulls], rewards[:n_pulls], n, r, q)


def draw_script(draw: np.random.Generator, n_doses: int, theta: float) -> list[str]:
    """Outcomes for doses of random toxicity, each kept to its own side of `theta`."""
    p, level = draw.uniform(0.05, 0.7, (n_doses, 1)), theta * np.arange(1, 31)
    y = (draw.random((n_doses, 30)) < p).cumsum(axis=1)
    y = np.where(p > theta, np.maximum(y, np.ceil(level)), np.minimum(y, np.floor(level)))
    return ["".join(row) for row in np.where(np.diff(y, prepend=0), "T", "N")]


def _first_lapse(played: Played, scores: np.ndarray, start: int) -> int | None:
    """The first patient from `start` on whose dose did not have the largest of `scores`."""
    lapses = scores[np.arange(len(scores)), played.doses] < scores.max(axis=1) - 1e-4
    return next((int(i) for i in np.flatnonzero(lapses) if i >= start), None)


def assert_choices(
    played: Played, rule: str, *scores: np.ndarray, start: int = 0, advice: str = ""
) -> None:
    """From patient `start` on, each dose must have the largest score, by any one of `scores`."""
    lapses = [_first_lapse(played, each, start) for each in scores]
    if None not in lapses:
        i, k = max((i or 0, k) for k, i in enumerate(lapses))
        best = " or ".join(map(str, np.flatnonzero(scores[k][i] >= scores[k][i].max() - 1e-9)))
        raise AssertionError(
            f"{played.tried}, patient {i + 1} is the first to get a wrong dose. The counts were "
            f"{brief(played.n[i])}, the latest rewards {brief(played.r[i].round(4))} and the "
            f"values {brief(played.q[i].round(4))}: expected dose {best}, for the largest {rule}, "
            f"got dose {played.doses[i]}. {advice}".rstrip()
        )


def assert_greedy(algorithm: Answer, played: Played, first_round: bool = False) -> None:
    """Each patient, or each after the `first_round`, must get the dose with the largest value."""
    start = played.n.shape[1] * first_round
    if _first_lapse(played, played.q, start) is not None:
        advice = _wrong_values(algorithm, first_round)
        assert_choices(played, "value", played.q, start=start, advice=advice)


def _wrong_values(algorithm: Answer, first_round: bool) -> str:
    """Advice on the one wrong rule that explains every choice in several trials, if one does."""
    script = ["TTTNT", "NNNTNNNNNNNNNNN", "TNNTTNNTN", "NNNNT", "TTN"]
    integers = "The values behave as if cut to integers: keep them as floats."
    # Whole numbers tie so often that much else fits them, so it must also miss an obvious winner.
    finds_winner = np.mean(play_trial(algorithm, (0, 1), ["T", "N", "T"], 300).doses == 1) > 0.5
    refuted = {integers} if finds_winner else set()
    # The last trial has falling rewards, so that the lead changes hands and close rules part.
    for turn, (init_q, fall) in enumerate([(1, 0), (0, 0), (-1, 0), (3, 0), (0, 0.03)]):
        truth = np.roll([0.35, 0.5, 0.6, 0.7, 0.9], turn)
        played = play_trial(algorithm, (0, init_q), script, 80, 0.3, truth.tolist(), fall=fall)
        n, r, q = played.n, played.r, played.q
        total = (np.diff(n, axis=0, prepend=0) * r).cumsum(axis=0)
        peeks = "actual_toxicity_prob, which is for the records only."
        rules = {
            "": q,
            "It behaves as if init_q were always 0.": q - init_q / (n + 1),
            "Its q is the latest reward, with no imaginary patient.": np.where(n, r, init_q),
            "It averages the rewards again.": np.where(n, total / n.clip(1), init_q),
            "It averages the rewards again, with init_q.": (init_q + total) / (n + 1),
            f"It chooses by {peeks}": 0 * n - truth,
            f"Its values use {peeks}": (init_q + n * (0.3 - truth)) / (n + 1),
            "It picks the smallest value, not the largest.": -q,
            integers: np.trunc(q),
        }
        refuted |= {k for k in rules if _first_lapse(played, rules[k], 5 * first_round) is not None}
        left = [advice for advice in rules if advice not in refuted]
        if turn >= 3 and len(others := [k for k in left if k != integers] or left) == 1:
            return others[0]
    return ""


def assert_explores_doses(played: Played, eps: float, greedy: int) -> None:
    """For a script in which `greedy` is the greedy dose for good, once all have been tried."""
    doses, n_doses = played.doses[100:], played.n.shape[1]
    try:
        assert_explores(played.tried, doses, greedy, eps, n_doses, arm="dose")
    except AssertionError as error:
        counts, each = np.bincount(doses, minlength=n_doses), np.arange(n_doses)
        rate = min(1, np.mean(doses != greedy) / (1 - 1 / n_doses))

        def fits(rate: float, explored: np.ndarray) -> bool:
            chances = rate * explored / explored.sum() + (1 - rate) * (each == greedy)
            pairs = zip(counts, chances, strict=True)
            return rate > 0 and all(plausible_count(k, len(doses), p) for k, p in pairs)

        mistakes = {
            f"It explores with a probability near {rate:.2f}, not eps.": fits(rate, each >= 0),
            "Only low doses are explored: does one draw decide both whether and where?": fits(
                eps, (eps * n_doses - each).clip(0, 1)
            ),
            "The number of doses is bandit.n_arm.": fits(eps, each < 2) or fits(eps, each < 3),
        }
        raise AssertionError(advised(str(error).replace("ε", "eps"), mistakes)) from None


def assert_trials_differ(algorithm: Answer) -> None:
    script = ["N"] + ["T"] * 9
    trials = [play_trial(algorithm, (0.2,), script, 700, 0.2).doses[100:] for _ in range(2)]
    tried = "With eps=0.2, how often two trials left the greedy dose of 10 for the same patients"
    assert_new_coins(tried, trials, greedy=0, epsilon=0.2, nb_arms=10)
    openers = {play_trial(algorithm, (1,), ["N", "N"], 1).doses[0] for _ in range(30)}
    assert len(openers) == 2, "With eps=1, 30 trials of one patient all gave the same dose."


def assert_trial_records(algorithm: Answer, four_records: Answer, trial: tuple, costs: Any) -> None:
    """`trial` holds the arguments of `play_trial`, from `settings` to `toxicity`.

    If `four_records` is itself at fault, the algorithm must hand it the right things and return
    what comes back.
    """
    *_, theta, toxicity = trial
    played = play_trial(algorithm, *trial)
    tried = f"With toxicities {toxicity}, theta={theta} and your doses {played.doses.tolist()}"
    try:
        _assert_records(tried, played.result, played.doses, played.rewards, costs, range(4))
    except AssertionError:
        try:
            with needs("four_records"):
                arguments = played.doses.tolist(), played.rewards.tolist(), toxicity, theta
                assert_four_records(four_records, arguments, costs)
        except Waiting:
            played = play_trial(algorithm, *trial, lend=True)  # type: ignore[misc]
            if close(played.result, _echo(played.doses, played.rewards, toxicity, theta)):
                return
        raise
