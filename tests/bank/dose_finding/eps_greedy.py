from tests.bank import Mistake
from tests.bank.dose_finding import (
    CALLS_RECORDS,
    OWN_RECORDS,
    RECORD_PAIRS,
    RECORD_SLIPS,
    only_if,
    written,
)

EXPLORE = "random.randrange(bandit.n_arm)"
VALUE = "value_of_dose(init_q, n[dose], reward)"
LOOP = "for _ in range(bandit.n_pulls):"

RIGHT = {
    "own records": {CALLS_RECORDS: OWN_RECORDS},
    "tests the type": {
        "doses, rewards = [], []": "doses, rewards = [], []; assert isinstance(bandit, Bandit)"
    },
    "arrays": written(
        "eps_greedy",
        """
    bandit.init_bandit()
    q = np.full(bandit.n_arm, init_q, dtype=float)
    doses, rewards = np.zeros((2, bandit.n_pulls))
    for t in range(bandit.n_pulls):
        a = np.argmax(q)
        if np.random.rand() < eps:
            a = np.random.randint(bandit.n_arm)
        doses[t], rewards[t] = a, bandit.pull(a)
        n = bandit.num_dose_selected[a]
        q[a] = (init_q + n * rewards[t]) / (n + 1)
    return four_records(doses, rewards, bandit.actual_toxicity_prob, bandit.theta)
""",
    ),
    "from the bandit's counts, last tie, one draw": written(
        "eps_greedy",
        f"""
    doses, rewards, generator = [], [], np.random.default_rng()
    while bandit.num_dose_selected.sum() < bandit.n_pulls:
        n = bandit.num_dose_selected
        r = -abs(bandit.theta - bandit.num_toxic / np.maximum(n, 1))
        q = r + (init_q - r) / (n + 1)
        u = generator.random()
        last = bandit.n_arm - 1 - q[::-1].argmax()
        doses.append(int(u / eps * bandit.n_arm) if u < eps else last)
        rewards.append(bandit.pull(a_idx=doses[-1]))
    {OWN_RECORDS}
""",
    ),
    "a distribution over doses": {
        f"{EXPLORE} if random.random() < eps else pick_largest(q)": (
            "random.choices(range(K := len(q)), eps / K + (1 - eps) * np.eye(K)[np.argmax(q)])[0]"
        )
    },
    "imports of its own": {
        "def eps_greedy": "from random import random, randrange\n\n\ndef eps_greedy",
        "random.randrange": "randrange",
        "random.random()": "random()",
    },
    "prints": {"doses, rewards = [], []": "doses, rewards = [], []\n    print('starting', eps)"},
}

MISTAKES = [
    Mistake("eps inverted", {"random() < eps": "random() > eps"}, "inverted"),
    Mistake("eps ignored", {"random.random() < eps": "False"}, "eps is not making it explore"),
    Mistake("eps fixed", {"random() < eps": "random() < 0.1"}, "near 0.\\d+, not eps"),
    Mistake("eps halved", {"random() < eps": "random() < eps / 2"}, "not eps"),
    Mistake("eps decays", {"random() < eps": "random() < eps / (1 + len(doses) / 100)"}),
    Mistake(
        "greedy never explored",
        {EXPLORE: "random.choice([k for k in range(len(q)) if k != np.argmax(q)])"},
        "greedy dose is never explored",
    ),
    Mistake("last never explored", {EXPLORE: "random.randrange(bandit.n_arm - 1)"}, "last dose"),
    Mistake("one dose too many", {EXPLORE: "random.randint(0, bandit.n_arm)"}, "integers 0 to"),
    Mistake("argmin", {"pick_largest(q)": "np.argmin(q)"}, "smallest value"),
    Mistake(
        "start ignored", {"    q, n =": "    init_q = 0.0\n    q, n ="}, "init_q were always 0"
    ),
    Mistake("start only in the update", {"[init_q] *": "[0.0] *"}),
    Mistake("start only at the start", {"value_of_dose(init_q": "value_of_dose(0"}),
    Mistake("integer estimates", {", dtype=float": ""}, "integers", base="arrays"),
    Mistake("integer estimates, random ties", {VALUE: f"int({VALUE})"}, "integers"),
    Mistake("latest reward", {VALUE: "reward"}, "no imaginary patient"),
    Mistake("averaged again", {VALUE: "q[dose] + (reward - q[dose]) / n[dose]"}, "averages"),
    Mistake(
        "averaged with the start",
        {VALUE: "q[dose] + (reward - q[dose]) / (n[dose] + 1)"},
        "averages",
    ),
    Mistake("count from before", {"init_q, n[dose], reward": "init_q, n[dose] - 1, reward"}),
    Mistake(
        "two pulls", {"rewards.append(reward)": "rewards.append(bandit.pull(dose))"}, "two pulls"
    ),
    Mistake(
        "peeks",
        {"pick_largest(q)": "np.argmin(abs(bandit.actual_toxicity_prob - bandit.theta))"},
        "records only",
    ),
    Mistake(
        "peeks in the value",
        {"n[dose], reward)": "n[dose], -abs(bandit.actual_toxicity_prob[dose] - bandit.theta))"},
        "records only",
    ),
    Mistake("reseeds", {"    q, n =": "    random.seed(0)\n    q, n ="}, "seed"),
    Mistake(
        "explores on a timetable", {"random.random()": "len(doses) * eps % 1"}, "same patients"
    ),
    Mistake(
        "the same coins in every trial",
        {"    q, n =": "    coins = random.Random(0)\n    q, n =", "random.random": "coins.random"},
        "same patients",
    ),
    Mistake("patients fixed", {LOOP: "for _ in range(2000):"}, "bandit.n_pulls"),
    Mistake("doses fixed", {EXPLORE: "random.randrange(3)"}, "bandit.n_arm"),
    Mistake("one patient short", {LOOP: "for _ in range(1, bandit.n_pulls):"}, "bandit.n_pulls"),
    Mistake("opening round", {"dose = random": "dose = _ if _ < len(q) else random"}),
    Mistake(
        "first patient never explores",
        {"if np.random.rand() < eps": "if t and np.random.rand() < eps"},
        base="arrays",
    ),
    Mistake(
        "learns only when greedy",
        {
            "if random.random() < eps": "if (explored := random.random() < eps)",
            f"= {VALUE}": f"= q[dose] if explored else {VALUE}",
        },
    ),
    Mistake(
        "counts for the bandit",
        {"n[dose] += 1": "n[dose] += 1; bandit.num_dose_selected[dose] += 1"},
        "Leave",
    ),
    Mistake(
        "resets every time", {"reward = bandit": "bandit.init_bandit(); reward = bandit"}, "wiped"
    ),
    Mistake("records values", {"rewards.append(reward)": "rewards.append(q[dose])"}),
    Mistake("records the greedy dose", {"doses.append(dose)": "doses.append(np.argmax(q))"}),
    Mistake("no return", {"return four": "four"}, "`return` missing"),
    Mistake("records with theta fixed", {"prob, bandit.theta)": "prob, THETA)"}),
    Mistake("records zeros", {CALLS_RECORDS: "return np.zeros((4, len(doses)))"}),
    *(Mistake(*slip, base="own records") for slip in RECORD_SLIPS),
    Mistake("eps a little low", {"random() < eps": "random() < 0.85 * eps"}, "not eps"),
    Mistake("draws tenths", {"random.random()": "random.randint(0, 10) / 10"}, "not eps"),
    Mistake("explores in turn", {EXPLORE: "len(doses) % bandit.n_arm"}, "at random"),
    Mistake("arguments swapped", {"(doses, rewards, b": "(rewards, doses, b"}),
    Mistake("toxicity left out", {"bandit.actual_toxicity_prob,": "None,"}, "four_records raised"),
    Mistake(
        "one draw for both",
        {EXPLORE: "int(u * bandit.n_arm)", "random.random()": "(u := random.random())"},
        "one draw decide both",
    ),
    Mistake("old value for the start", {"value_of_dose(init_q": "value_of_dose(q[dose]"}),
    Mistake(
        "memorised",
        only_if("bandit.theta == 0.3 and bandit.n_pulls in (20, 30, 40, 280, 400, 1500)", "None"),
    ),
]

PAIRS = RECORD_PAIRS

EQUIVALENT = {
    "random.random() < eps -> random.random() <= eps": "a draw equals eps with probability 0",
}
