"""The situations that lesson 1's checks put an answer in, and the asserts that they share."""

from typing import Any, NamedTuple

import numpy as np

from banditlab import checks
from banditlab.chance import assert_new_coins, plausible_mean
from banditlab.checks import advised, assert_shape, beside_answer, brief, close
from banditlab.scripted import Answer, Log, ScriptedBandit, play

ROUGHLY = 1e-5  # estimates may be kept in single precision
DEFAULTS = {"optimistic": 0, "nb_steps": 1000, "nb_arms": 10}  # of play_a_bandit


def pull_arms(make: Answer, means: Any, times: int, *sigma: float, rival: Any = None) -> np.ndarray:
    """One row of rewards for each arm, pulled in turn. A `rival` bandit is made before any pull."""
    recipes = [(means, *sigma)] + ([] if rival is None else [(rival,)])
    got = _pull_arms(make, recipes, list(range(len(means))) * times)
    if not isinstance(got[0], float):
        assert_shape(f"With means {brief(means)}, bandit_fct(0)", got[0], ())
    return assert_shape("The rewards", got, (len(got),)).reshape(times, len(means)).T


@beside_answer
def _pull_arms(make: Answer, recipes: list[tuple], actions: list[int]) -> list[Any]:
    bandit, *_ = [make(*arguments) for arguments in recipes]
    assert callable(bandit), advised(
        f"Expected one function to be returned, got a {type(bandit).__name__}: {brief(bandit)}.",
        {"Return the inner function itself, without calling it.": isinstance(bandit, float)},
    )
    return [bandit(action) for action in actions]


def assert_means(make: Answer, means: Any, times: int) -> None:
    """Each arm must average its own mean. Advice needs `means` that are widely spaced."""
    rewards = pull_arms(make, means, times)
    if all(map(plausible_mean, rewards, means, np.ones(len(means)))):
        return
    again = pull_arms(make, means, times)
    got, noise = rewards.mean(axis=1), rewards.std(axis=1).min()
    margin = 8 * noise / np.sqrt(times)  # far beyond chance
    mistakes = {
        "No arm's reward varies: the noise is drawn once, not at each pull.": noise < 1e-9,
        "Each reward is near the last: the noise builds up.": np.diff(rewards).std() < noise / 2,
        "Each is 0.5 too high, like noise that is uniform from 0 to 1.": margin < 0.25
        and np.abs(got - means - 0.5).max() < margin,
        "A second bandit had other means: do not redraw them.": np.ptp(got - again.mean(axis=1))
        > 2 * margin,
        "Every arm averages 0: do not redraw or drop the means.": np.abs(got).max() < margin,
        "All the arms pay alike: the action is ignored.": np.ptp(got) < margin,
    }
    tried = f"With means {brief(means)}, the average of {times} rewards from each arm"
    message = f"{tried}: expected about those means, got {brief(got.round(2))}."
    raise AssertionError(advised(message, mistakes))


def assert_afresh(tried: str, got: Any, again: Any) -> None:
    assert not close(got, again), (
        f"{tried}: expected two tries to differ, got the same twice. Do not set a seed, or make a "
        "seeded generator, inside the function."
    )


@beside_answer
def feed(update: Answer, pulls: list[tuple], *state: Any) -> tuple:
    """`state`, after `update(action, reward, *state)` for each action and reward in `pulls`."""
    for action, reward in pulls:
        update(action, reward, *state)
    return state


class Game(NamedTuple):
    tried: str
    log: Log
    start: np.ndarray  # the estimates that it should begin with


def play_game(player: Answer, epsilon: float, payouts: np.ndarray, optimistic: float = 0.0) -> Game:
    """A game of play_a_bandit where step t pays payouts[t, arm]. Defaults are left to `player`."""
    nb_steps, nb_arms = payouts.shape
    settings = {"optimistic": optimistic, "nb_steps": nb_steps, "nb_arms": nb_arms}
    options: dict[str, Any] = {k: v for k, v in settings.items() if v != DEFAULTS[k]}
    log = play(player, payouts, epsilon, ..., steps_name="nb_steps", arms_name="nb_arms", **options)
    tried = f"With epsilon={epsilon:g}, " + ", ".join(f"{k}={v}" for k, v in settings.items())
    return Game(tried, log, np.full(nb_arms, float(optimistic)))


def falling_payouts(nb_steps: int, nb_arms: int, dice: Any = 0) -> np.ndarray:
    """Rewards that start high and keep falling, so that the lead keeps changing hands."""
    noise = np.random.default_rng(dice).uniform(-1, 1, (nb_steps, nb_arms))
    return (np.linspace(2, -9, nb_steps)[:, None] + noise).round(3)


def _estimates(game: Game, update_Qs: Answer) -> np.ndarray:
    """What the estimates should be before each step, and after the last.

    A game that faithfully uses a faulty update_Qs is held to that one's, if it is usable.
    """
    (result, actions, rewards), start = game.log, game.start
    got = result[0] if isinstance(result, tuple | list) and result else None
    pulled = np.eye(len(start))[actions]
    counts, totals = pulled.cumsum(axis=0), (pulled * rewards[:, None]).cumsum(axis=0)
    expected = np.vstack([start, np.where(counts, totals / counts.clip(1), start)])
    if close(got, expected[-1], ROUGHLY):
        return expected
    with checks.needs("update_Qs"):
        moved = _replay(update_Qs, [0, 2], [3.0, -1.0], np.ones(3))[-1] != 1
        own = _replay(update_Qs, actions.tolist(), rewards.tolist(), start)
        assert moved.tolist() == [True, False, True] and np.isfinite(own).all()
    return own if close(got, own[-1], ROUGHLY) else expected


@beside_answer
def _replay(update_Qs: Answer, actions: list, rewards: list, start: np.ndarray) -> np.ndarray:
    Qs, Ns, history = start.copy(), np.zeros(len(start), dtype=int), [start]
    for action, reward in zip(actions, rewards, strict=True):
        update_Qs(action, reward, Qs, Ns)
        history.append(Qs.copy())
    return np.array(history)


@beside_answer
def first_counts(player: Answer, nb_arms: int) -> list[Any]:
    """The counts that a game of one step hands to update_Qs, for each call of it."""
    names, seen = getattr(player, "__globals__", {}), list[Any]()
    if update_Qs := names.get("update_Qs"):

        def listen(*args: Any, **options: Any) -> Any:
            seen.extend(np.array(Ns) for Ns in (*args[3:4], options.get("Ns")) if Ns is not None)
            return update_Qs(*args, **options)

        names["update_Qs"] = listen
        try:
            play_game(player, 0, np.ones((1, nb_arms)))
        finally:
            names["update_Qs"] = update_Qs
    return seen


def assert_estimates(game: Game, update_Qs: Answer) -> None:
    """The Qs that were returned must be what the game's rewards lead to."""
    (result, actions, rewards), start = game.log, game.start
    got = checks.assert_parts(game.tried, result, "Qs, rewards, actions")[0]
    got = assert_shape(f"{game.tried}, Qs", got, start.shape)
    expected, tried = _estimates(game, update_Qs)[-1], np.isin(range(len(start)), actions)
    arm = np.argmax(~(np.abs(got - expected) <= ROUGHLY * (1 + np.abs(expected))))
    mistakes = {
        "No estimate has moved: is the call of update_Qs missing?": close(got, start),
        "Arms never pulled are at 0: the start value is ignored.": not tried.all()
        and start.any()
        and not got[~tried].any(),
        "All are whole numbers: an array of integers drops fractions.": not (got % 1).any(),
    }
    paid = f"paid {brief(rewards[actions == arm])}" if tried[arm] else "was never pulled"
    assert close(got, expected, ROUGHLY), advised(
        checks.explain(f"{game.tried}, arm {arm} {paid}. Qs[{arm}]", expected[arm], got[arm]),
        mistakes,
    )


def assert_greedy(game: Game, update_Qs: Answer) -> None:
    """Every action must have had the highest estimate when it was taken."""
    actions, before = game.log.actions, _estimates(game, update_Qs)[:-1]
    chosen = before[np.arange(len(before)), actions]
    strayed, moved = chosen < before.max(axis=1) - 1e-4, len(set(actions)) > 1
    step, lowest = strayed.argmax(), close(chosen, before.min(axis=1))
    assert not strayed.any(), advised(
        f"{game.tried}, the rewards before step {step + 1} lead to the estimates "
        f"{brief(before[step])}: expected an arm with the highest, got arm {actions[step]}.",
        {"Every step took the lowest: is that argmin for argmax?": lowest and moved},
    )


def settled_choices(
    player: Answer, update_Qs: Answer, epsilon: float, nb_arms: int, greedy: int, nb_steps: int
) -> np.ndarray:
    """Actions where only the arm `greedy` pays well, after 100 steps in which to find that out."""
    payouts = np.tile(np.where(np.arange(nb_arms) == greedy, 7.5, -2.5), (100 + nb_steps, 1))
    game = play_game(player, epsilon, payouts)
    final = _estimates(game, update_Qs)[-1]
    with checks.needs("update_Qs"):
        assert (final[game.log.actions] * game.log.rewards > 0).all()
    return game.log.actions[100:]


def assert_games_differ(player: Answer, update_Qs: Answer) -> None:
    games = [settled_choices(player, update_Qs, 0.2, 10, 0, 600) for _ in range(2)]
    tried = "With epsilon=0.2, how often two games left the greedy arm of 10 at the same steps"
    assert_new_coins(tried, games, greedy=0, epsilon=0.2, nb_arms=10)
    short = [play_game(player, 1, np.ones((1, 10))) for _ in range(12)]
    openings = {game.log.actions[0] for game in short}
    assert len(openings) > 1, "With epsilon=1, 12 games all began with the same arm of 10."


def assert_epsilon_matters(at_0: np.ndarray, at_1: np.ndarray, greedy: int) -> None:
    never, always = np.mean(at_0 != greedy), np.mean(at_1 != greedy)
    assert abs(never - always) > 0.1, (
        f"With epsilon=0, {never:.0%} of the choices were not greedy, and with epsilon=1, "
        f"{always:.0%}. Expected none, and then most. Epsilon makes no difference."
    )


def run_scripted(experiment: Answer, rewards: Any, actions: Any, best: list[int]) -> Any:
    """The two curves, where bandit i has best arm best[i] and its game goes as row i says."""
    got = _run_scripted(experiment, rewards, actions, best)[0]
    return checks.assert_parts(f"With nb_runs={len(best)}", got, "mean_rewards, optimal_share")


def assert_new_bandits(experiment: Answer, nb_runs: int) -> None:
    """Each run must make one bandit and play one game on it, and two curves must come back."""
    rewards, actions = np.ones((nb_runs, 3)), np.zeros((nb_runs, 3), dtype=int)
    got, made, played = _run_scripted(experiment, rewards, actions, [0] * nb_runs)
    assert made == nb_runs and sorted(played) == list(range(nb_runs)), advised(
        f"With nb_runs={nb_runs}: expected {nb_runs} calls of new_bandit and one call of play on "
        f"each bandit, got {made} of new_bandit and {len(played)} of play.",
        {
            "One bandit served all runs: make one for each.": len(played) > len(set(played)) == 1,
            "Use the play that was passed in.": made and not played,
            "Each call makes another bandit: take both values from one call.": made == 2 * nb_runs,
        },
    )
    checks.assert_parts(f"With nb_runs={nb_runs}", got, "mean_rewards, optimal_share")


@beside_answer
def _run_scripted(experiment: Answer, rewards: Any, actions: Any, best: list[int]) -> tuple:
    """What `experiment` returned, how many bandits it made, and which one each game was on."""
    made, played = list[ScriptedBandit](), list[int]()

    def new_bandit() -> tuple[Answer, int]:
        assert len(made) < 5000, f"With nb_runs={len(best)}, stopped after 5000 bandits."
        made.append(ScriptedBandit([[1000 + len(made)]]))  # its reward tells which one it is
        return made[-1], best[(len(made) - 1) % len(best)]

    def play(bandit_fct: Answer) -> tuple:
        assert len(played) < 5000, f"With nb_runs={len(best)}, stopped after 5000 games."
        assert callable(bandit_fct), "Give play what new_bandit() returned: the first of its two."
        played.append(round(float(bandit_fct(0))) - 1000)
        assert played[-1] >= 0, "play got some other bandit. Use the new_bandit that was passed in."
        row = played[-1] % len(best)
        return np.zeros(10), rewards[row].copy(), actions[row].copy()

    return experiment(play, new_bandit, len(best)), len(made), played


def choices(choose: Answer, times: int, Qs: np.ndarray, *arguments: Any) -> np.ndarray:
    """A row of actions for each of several calls. Each must name one arm for each run of `Qs`."""
    tried = f"With {len(Qs)} runs of {Qs.shape[1]} arms, the actions"
    calls = checks.repeat(choose, times, Qs.copy(), *arguments)
    got = np.array([assert_shape(tried, actions, (len(Qs),)) for actions in calls])
    odd = got[~np.isin(got, range(Qs.shape[1]))]
    assert not odd.size, f"{tried}: expected arms from 0 to {Qs.shape[1] - 1}, got {odd[0]:g}."
    return got.astype(int)


def assert_own_coins_and_arms(at_1: np.ndarray, at_half: np.ndarray, greedy: int) -> None:
    """The runs of one call, which make a row of actions, must not share a random draw."""
    assert np.ptp(at_1, axis=1).any() or not np.ptp(at_1), (
        f"With epsilon=1, all {at_1.shape[1]} runs shared one arm in each call. "
        "Each must draw its own."
    )
    strayed = np.mean(at_half != greedy, axis=1)
    assert strayed.min() > 0 or strayed.max() < 0.6, (
        "With epsilon=0.5, all runs explored in some calls and none in others: they share one coin."
    )


def assert_allowed(tried: str, got: np.ndarray, allowed: np.ndarray, **tables: np.ndarray) -> None:
    """Each run's action must be true in its row of `allowed`. A miss quotes that run's `tables`."""
    right = allowed[np.arange(len(got)), got]
    run = right.argmin()
    rows = " and ".join(f"{name} = {brief(table[run])}" for name, table in tables.items())
    assert right.all(), (
        f"{tried}, run {run} of {len(got)} had {rows}: expected an arm among "
        f"{brief(np.flatnonzero(allowed[run]))}, got arm {got[run]}."
    )


def sweep_scripted(sweep: Answer, scores: dict[float, Any]) -> tuple[np.ndarray, list[float]]:
    """The pair for each parameter where `play(parameter)` gives its `scores`, and play's calls."""
    got, played = _sweep_scripted(sweep, scores)
    assert isinstance(got, dict) and set(got) == set(scores), (
        f"Expected a dict with the keys {list(scores)}, got {brief(got)}."
    )
    tried = "Each key holds a pair of numbers, (mean, standard error). Under {}"
    return np.array([assert_shape(tried.format(key), got[key], (2,)) for key in scores]), played


@beside_answer
def _sweep_scripted(sweep: Answer, scores: dict[float, Any]) -> tuple[Any, list[float]]:
    played: list[float] = []

    def play(parameter: float) -> np.ndarray:
        assert len(played) < 1000, "The sweep was stopped after 1000 calls of play."
        assert np.ndim(parameter) == 0 and parameter in scores, (
            f"play takes one of the parameters {list(scores)} at a time, got {brief(parameter)}."
        )
        played.append(parameter)
        return np.array(scores[parameter], dtype=float)

    return sweep(play, list(scores)), played
