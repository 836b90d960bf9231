from tests.bank import Mistake

COINS, ARMS = "rng.random(nb_runs) < epsilon", "rng.integers(nb_arms, size=nb_runs)"
GREEDY, SHAPE = "Qs.argmax(axis=1)", "nb_runs, nb_arms = Qs.shape"

RIGHT = {
    "random ties": {
        GREEDY: "np.argmax((Qs == Qs.max(1)[:, None]) * (1 + rng.random(Qs.shape)), 1)"
    },
    "draws only for explorers": """
def choose_all(Qs, epsilon):
    actions = np.argmax(Qs, -1)
    mask = np.random.rand(len(Qs)) < epsilon
    actions[mask] = np.random.randint(0, Qs.shape[1], mask.sum())
    return actions
""",
    "random scores": """
def choose_all(Qs, epsilon):
    coins = rng.binomial(1, epsilon, (len(Qs), 1))
    return np.where(coins, rng.random(Qs.shape), Qs).argmax(1).astype(float)
""",
    "a loop": """
import random
def choose_all(Qs, epsilon):
    return [
        random.randrange(len(row)) if random.random() < epsilon else row.index(max(row))
        for row in Qs.tolist()
    ]
""",
}

MISTAKES = [
    Mistake("epsilon inverted", {"< epsilon": "> epsilon"}, "inverted"),
    Mistake("epsilon fixed", {"< epsilon": "< 0.1"}, "Epsilon makes no difference"),
    Mistake("one coin", {COINS: "rng.random() < epsilon"}, "share one coin"),
    Mistake("one random arm", {ARMS: "rng.integers(nb_arms)"}, "shared one arm"),
    Mistake("last arm never explored", {"(nb_arms,": "(nb_arms - 1,"}, "last arm is never"),
    Mistake(
        "greedy arm never explored",
        {ARMS: "(np.argmax(Qs, 1) + rng.integers(1, nb_arms, nb_runs)) % nb_arms"},
        "greedy arm is never explored",
    ),
    Mistake("argmin", {"argmax": "argmin"}, "argmin"),
    Mistake("max for argmax", {"argmax": "max"}, "the estimates, not the arms"),
    Mistake("no axis", {"axis=1": ""}),
    Mistake("arms fixed", {"(nb_arms,": "(10,"}),
    Mistake("reseeds", {SHAPE: f"{SHAPE}; rng = np.random.default_rng(1)"}, "Do not set a seed"),
    Mistake("the same coins in every call", {"rng.random": "np.random.default_rng(0).random"}),
    Mistake("changes Qs", {SHAPE: f"{SHAPE}; Qs -= Qs.mean()"}, "left unchanged"),
    Mistake(
        "a fixed number explore", {COINS: "rng.permutation(nb_runs) < round(epsilon * nb_runs)"}
    ),
    Mistake(
        "the first runs explore", {COINS: "np.arange(nb_runs) < rng.binomial(nb_runs, epsilon)"}
    ),
    Mistake("tied arms added up", {GREEDY: "(Qs == Qs.max(1)[:, None]) @ np.arange(nb_arms)"}),
    Mistake("jitter stored", {SHAPE: f"{SHAPE}; Qs += 1e-9 * rng.random(Qs.shape)"}, "changed Qs"),
    Mistake("coarse jitter", {GREEDY: "(Qs + 0.05 * rng.random(Qs.shape)).argmax(1)"}),
    Mistake("arm by rounding", {ARMS: "np.round(rng.random(nb_runs) * (nb_arms - 1))"}),
    Mistake(
        "coin reused as the arm",
        {COINS: "(u := rng.random(nb_runs)) < epsilon", ARMS: "(u * nb_arms).astype(int)"},
    ),
    Mistake("memorised", {GREEDY: "[1, 0, 2, 1] if nb_runs == 4 else 0"}),
    Mistake(
        "a fixed number explore, rounded down",
        {COINS: "rng.permutation(nb_runs) < int(epsilon * nb_runs)"},
        "each run took another arm",
    ),
]

EQUIVALENT = {
    f"{COINS} -> rng.random(nb_runs) <= epsilon": "a uniform draw almost never equals epsilon",
}
