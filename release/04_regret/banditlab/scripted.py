"""The bandit that checks are played on: its rewards are written beforehand, and it keeps a log."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from banditlab.checks import advised, beside_answer, brief

Answer = Callable[..., Any]  # a function of the student's


class ScriptedBandit:
    """Pull number t of arm a pays `payouts[t, a]`. With `by_arm`, t counts that arm's pulls."""

    def __init__(self, payouts: ArrayLike, by_arm: bool = False, arms_name: str = "") -> None:
        self._script = np.array(payouts, dtype=float), by_arm, arms_name
        self._log: tuple[list, list, list] = [], [], [0] * self._script[0].shape[1]

    def __call__(self, action: Any) -> float:
        (payouts, by_arm, arms_name), (actions, rewards, counts) = self._script, self._log
        (nb_steps, nb_arms), pulls = payouts.shape, len(actions)
        if type(action) is np.int64:  # which `range` would compare with every arm
            action = int(action)
        assert (type(action) is int or np.ndim(action) == 0) and action in range(nb_arms), (
            f"This bandit's arms are 0 to {nb_arms - 1}, but it was asked for arm {brief(action)}. "
            f"An action is one whole number below {arms_name or nb_arms}."
        )
        assert pulls < 5000 + 20 * nb_steps, (
            f"A game of {nb_steps} steps was stopped after {pulls} pulls. "
            "It should make one pull a step, and then end."
        )
        actions.append(arm := int(action))
        rewards.append(reward := payouts[(counts[arm] if by_arm else pulls) % nb_steps, arm])
        counts[arm] += 1
        return reward  # numpy's float, with which a division by a count of 0 does not end the game

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"Reading .{name} of the bandit is peeking: a player may only pull.")


class Log(NamedTuple):
    """A game as the bandit saw it."""

    result: Any  # what the player returned
    actions: np.ndarray
    rewards: np.ndarray

    @classmethod
    def of(cls, bandit: ScriptedBandit, result: Any = None) -> "Log":
        actions, rewards, _ = bandit._log
        return cls(result, np.array(actions, int), np.array(rewards, float))


def play(
    player: Answer,
    payouts: ArrayLike,
    /,
    *args: Any,
    by_arm: bool = False,
    steps_name: str = "",
    arms_name: str = "",
    **options: Any,
) -> Log:
    """Call `player` with a scripted bandit for the argument that is `...`, and return the log.

    It must pull once for each row of `payouts`. Advice calls the player's own arguments for the
    numbers of steps and arms by `steps_name` and `arms_name`, if they are given.
    """
    script = np.asarray(payouts, dtype=float), by_arm, arms_name
    log = Log(*_play(player, script, args, options))
    assert_one_pull_a_step(log, len(script[0]), steps_name)
    return log


@beside_answer
def _play(player: Answer, script: tuple, args: tuple, options: dict) -> Log:
    bandit = ScriptedBandit(*script)
    args = tuple(bandit if value is ... else value for value in args)
    options = {name: bandit if value is ... else value for name, value in options.items()}
    return Log.of(bandit, player(*args, **options))


def assert_one_pull_a_step(log: Log, nb_steps: int, steps_name: str = "") -> None:
    pulls, given = len(log.actions), steps_name or "the one that is given"
    assert pulls == nb_steps, advised(
        f"In {nb_steps} steps: expected {nb_steps} pulls of the bandit, got {pulls}.",
        {
            "Every reward must come from the bandit that was passed in.": pulls == 0,
            "That is two pulls a step: pull once, and keep the reward.": pulls == 2 * nb_steps,
            f"The number of steps is fixed: use {given}.": pulls in (1000, 2000),
            "Extra pulls are a way of peeking at the arms.": pulls > nb_steps + 1,
            "Make one pull a step.": True,
        },
    )
