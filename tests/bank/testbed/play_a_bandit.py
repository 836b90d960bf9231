from functools import partial

from tests import bank

# Most students write this, with arrays and a coin at each step, so the mistakes are edits to it.
ARRAYS = """
def play_a_bandit(epsilon, bandit_fct, optimistic=0.0, nb_steps=1000, nb_arms=10):
    Qs = np.full(nb_arms, optimistic, dtype=float)
    Ns = [0] * nb_arms
    rewards, actions = [], []
    for _step in range(nb_steps):
        if rng.random() < epsilon:
            action = rng.integers(nb_arms)
        else:
            action = Qs.argmax()
        reward = bandit_fct(action)
        update_Qs(action, reward, Qs, Ns)
        rewards.append(reward)
        actions.append(action)
    return Qs, np.array(rewards), np.array(actions)
"""
Mistake = partial(bank.Mistake, base="arrays")

COIN, ANY_ARM, GREEDY = "rng.random() < epsilon", "rng.integers(nb_arms)", "Qs.argmax()"
START, COUNTS = "np.full(nb_arms, optimistic, dtype=float)", "Ns = [0] * nb_arms"
UPDATE, RETURN = "update_Qs(action, reward, Qs, Ns)", "Qs, np.array(rewards), np.array(actions)"


def first(line):
    return {"    Qs = np.full": f"    {line}\n    Qs = np.full"}


RIGHT = {
    "arrays": ARRAYS,
    "random ties": bank.edited(ARRAYS, {GREEDY: "rng.choice(np.flatnonzero(Qs == Qs.max()))"}),
    "last tie": bank.edited(ARRAYS, {GREEDY: "nb_arms - 1 - Qs[::-1].argmax()"}),
    "single precision": bank.edited(ARRAYS, {"dtype=float": "dtype=np.float32"}),
    "standard library, inlined": """
import random
def play_a_bandit(epsilon, bandit_fct, optimistic=0.0, nb_steps=1000, nb_arms=10):
    Qs, seen, log = [optimistic] * nb_arms, [[0, 0] for _ in range(nb_arms)], []
    while len(log) < nb_steps:
        greedy = max(range(nb_arms), key=lambda a: (Qs[a], random.random()))
        a = greedy if random.random() >= epsilon else random.randint(0, nb_arms - 1)
        log.append((bandit_fct(a), a))
        seen[a] = seen[a][0] + log[-1][0], seen[a][1] + 1
        Qs[a] = seen[a][0] / seen[a][1]
    return [Qs, *zip(*log)]
""",
    "drawn beforehand, actions as floats": """
def play_a_bandit(epsilon, bandit_fct, optimistic=0.0, nb_steps=1000, nb_arms=10):
    coins = np.random.binomial(1, epsilon, nb_steps)
    arms = np.random.randint(0, nb_arms, nb_steps)
    Qs, Ns = np.zeros(nb_arms) + optimistic, np.zeros(nb_arms)
    rewards, actions = np.empty((2, nb_steps))
    for t in range(nb_steps):
        actions[t] = a = arms[t] if coins[t] else np.argmax(Qs)
        rewards[t] = bandit_fct(action=a)
        update_Qs(a, rewards[t], Qs, Ns)
    return Qs, rewards, actions
""",
    "one draw from the policy": bank.edited(
        ARRAYS,
        {
            COIN: "True",
            ANY_ARM: "rng.choice(nb_arms, p=epsilon / nb_arms"
            " + (1 - epsilon) * (np.arange(nb_arms) == np.argmax(Qs)))",
        },
    ),
    "a random first step, when all arms tie": bank.edited(ARRAYS, {COIN: f"not _step or {COIN}"}),
}

MISTAKES = [
    Mistake("epsilon inverted", {"< epsilon": "> epsilon"}, "inverted"),
    Mistake("epsilon fixed", {"< epsilon": "< 0.1"}, "Epsilon makes no difference"),
    Mistake("never explores", {COIN: "False"}, "Epsilon makes no difference"),
    Mistake("normal coin", {"rng.random()": "rng.normal()"}),
    Mistake("one coin a game", first("coin = rng.random()") | {COIN: "coin < epsilon"}),
    Mistake("epsilon in tenths", {COIN: "rng.integers(10) < 10 * epsilon"}),
    Mistake("explores on a timetable", {COIN: "(_step * epsilon) % 1 < epsilon"}),
    Mistake(
        "the same coins in every game",
        first("coins = np.random.default_rng(0).random(nb_steps)")
        | {COIN: "coins[_step] < epsilon"},
        "same steps",
    ),
    Mistake("first step never explores", {COIN: f"_step and {COIN}"}),
    Mistake(
        "greedy arm never explored",
        {ANY_ARM: "(np.argmax(Qs) + rng.integers(1, nb_arms)) % nb_arms"},
        "greedy arm is never explored",
    ),
    Mistake("last arm never explored", {ANY_ARM: "rng.integers(nb_arms - 1)"}, "last arm is never"),
    Mistake("one arm too many", {ANY_ARM: "rng.integers(nb_arms + 1)"}, "below nb_arms"),
    Mistake("argmin", {GREEDY: "Qs.argmin()"}, "argmin"),
    Mistake("max for argmax", {GREEDY: "Qs.max()"}),
    Mistake("each arm once first", {GREEDY: f"_step if _step < nb_arms else {GREEDY}"}),
    Mistake("start ignored", {START: "np.zeros(nb_arms)"}, "start value is ignored"),
    Mistake("integer estimates", {", dtype=float": ""}, "array of integers"),
    Mistake("counts start at 1", {"[0] *": "[1] *"}, "first given"),
    Mistake("learns only when greedy", {UPDATE: f"action == {GREEDY} and {UPDATE}"}),
    Mistake("two pulls a step", {"append(reward)": "append(bandit_fct(action))"}, "two pulls"),
    Mistake(
        "peeks by pulling",
        {GREEDY: "np.argmax([bandit_fct(a) for a in range(nb_arms)])"},
        "peeking",
    ),
    Mistake(
        "peeks at the means",
        {GREEDY: "np.argmax(bandit_fct.__closure__[0].cell_contents)"},
        "peeking",
    ),
    Mistake("own bandit", first("bandit_fct = lambda a: rng.normal()"), "that was passed in"),
    Mistake("reseeds", first("rng = np.random.default_rng(0)"), "Do not set a seed"),
    Mistake("steps fixed", {"range(nb_steps)": "range(1000)"}, "use nb_steps"),
    Mistake("arms fixed", first("nb_arms = 10"), "nb_arms"),
    Mistake("default changed", {"nb_steps=1000": "nb_steps=100"}),
    Mistake("a step short", {"range(nb_steps)": "range(1, nb_steps)"}),
    Mistake("never ends", {"for _step in range(nb_steps)": "while True"}, "was stopped"),
    Mistake("order swapped", {RETURN: "Qs, actions, rewards"}, "the order is"),
    Mistake("no return", {f"return {RETURN}": "pass"}),
    Mistake(
        "memorised", first("return np.zeros(10), [bandit_fct(0) for _ in range(12)], [0] * 12")
    ),
    Mistake("update_Qs never called", {UPDATE: "pass"}, "call of update_Qs missing"),
    Mistake(
        "coin reused as the arm",
        {COIN: "(u := rng.random()) < epsilon", ANY_ARM: "int(u * nb_arms)"},
    ),
]

EQUIVALENT = {
    "rng.random(nb_steps) < epsilon -> rng.random(nb_steps) <= epsilon": "a draw is never epsilon",
}

PAIRS = [
    ("update_Qs", "not in place", "update_Qs never called"),
    ("update_Qs", "not in place", "argmin"),
    ("update_Qs", "count not raised", "never explores"),
    ("update_Qs", "estimate not stored", "epsilon inverted"),
    ("update_Qs", "error reversed", "argmin"),
    ("update_Qs", "counts too late", "counts start at 1"),
    ("update_Qs", "constant step", "counts start at 1"),
]
