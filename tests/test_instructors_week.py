"""Grading again: after a kill, a resubmission, marking by hand, or a change to the source."""

import random
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest
from filelock import FileLock

from tests.courses import AUTOMATIC, SCRIPTS, cell, load, place, save

WRONG_TALLY = "def tally(word, counts):\n    counts[word] = 1"


def test_a_killed_run_ends_as_an_unbroken_one(course, new_course):
    for n in range(60):
        course.submit(f"s{n:02}", course.solved(tally=WRONG_TALLY) if n % 3 else course.solved())
    unbroken = new_course()
    shutil.copytree(course.root / "submitted", unbroken.root / "submitted")
    unbroken.run("grade")
    chance, cut_short = random.Random(0), 0
    for _ in range(6):
        done = len(list(course.root.glob("autograded/*/*/grading.json")))
        with subprocess.Popen([SCRIPTS / "banditgrader", "grade"], cwd=course.root) as run:
            while run.poll() is None and len(list(course.root.glob("autograded/s*"))) <= done:
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.1))
            run.kill()
        cut_short += len(course.grades()) < 60
    course.run("grade")
    assert cut_short >= 2
    assert course.grades() == unbroken.grades()
    assert all(course.feedback(s) == unbroken.feedback(s) for s in course.grades())
    assert "(0 run now)" in course.run("grade")


def test_a_run_that_is_suspended_costs_no_points(course):
    slow = "import time\ntime.sleep(1)\n" + course.solved()[3]["source"]
    for student in "abcd":
        course.submit(student, course.solved(words=slow))
    with subprocess.Popen([SCRIPTS / "banditgrader", "grade", "--jobs=1"], cwd=course.root) as run:
        while run.poll() is None and not course.folder("a", "autograded").exists():
            time.sleep(0.01)
        time.sleep(0.4)
        run.send_signal(signal.SIGSTOP)
        time.sleep(4)
        run.send_signal(signal.SIGCONT)
    assert course.scores() == dict.fromkeys("abcd", AUTOMATIC)
    assert all("was stopped" not in course.feedback(student) for student in "abcd")


@pytest.mark.parametrize("command", [("banditgrader", "grade"), ("nbgrader", "autograde")])
def test_a_resubmission_is_regraded_by_content(course, command):
    program, verb = command
    course.submit("a", course.solved(tally=WRONG_TALLY))
    course.run(verb, "words", program=program)
    course.submit("a", course.solved())
    assert course.statuses() == {"a": "review"}
    assert "a: 4 -> 7" in course.run(verb, "words", program=program)
    assert course.scores() == {"a": AUTOMATIC}


def test_an_unreadable_resubmission_keeps_the_old_score_under_the_old_date(course):
    course.submit("a", course.solved())
    course.submit("a", "2027-01-01 10:00:00 UTC", "timestamp.txt")
    course.run("grade")
    course.submit("a", "{")
    course.submit("a", "2027-01-09 10:00:00 UTC", "timestamp.txt")
    assert "a (review): The scores are for earlier work" in course.run("grade")
    assert course.scores() == {"a": AUTOMATIC}
    assert course.query("SELECT date(timestamp) FROM submitted_assignment") == [("2027-01-01",)]
    course.submit("a", course.solved())
    course.run("grade")
    assert course.statuses() == {"a": "graded"}


def test_marks_by_hand_are_kept_and_only_changed_answers_are_flagged(course):
    for student in ("same", "rewrote", "mended"):
        course.submit(student, course.solved(tally=WRONG_TALLY))
    course.run("grade")
    for student in ("same", "rewrote", "mended"):
        course.mark(student, "explain_zipf", 2)
        course.mark(student, "test_tally_counts", 1)
    course.submit("rewrote", course.solved(tally=WRONG_TALLY, explain_zipf="Second thoughts."))
    course.submit("mended", course.solved())
    for _ in range(2):
        course.run("grade", "--force")
        grades = course.grades()
        marks = {s: (g["explain_zipf"], g["test_tally_counts"]) for s, g in grades.items()}
        assert marks == {
            "same": ((None, 2, 0), (0, 1, 0)),
            "rewrote": ((None, 2, 1), (0, 1, 0)),
            "mended": ((None, 2, 0), (3, 1, 1)),
        }
    assert course.statuses() == {"same": "graded", "rewrote": "review", "mended": "review"}
    assert "7 / 10 points" in course.feedback("same") and "pending" in course.feedback("rewrote")


def test_a_doubt_that_a_person_settles_stays_settled(course):
    course.submit("a", course.solved())
    course.submit("a", course.solved(tally=WRONG_TALLY), "older.ipynb")
    course.run("grade")
    course.mark("a", "test_words_split", None)
    course.run("grade", "--force")
    assert course.statuses() == {"a": "repaired"}


def test_changed_and_added_tests_take_one_command(course):
    course.submit("a", course.solved(tally=WRONG_TALLY))
    course.submit("b", course.solved())
    course.run("grade")
    course.mark("a", "explain_zipf", 3)
    course.edit_source("test_tally_counts", "tally('a', seen)\ntally('z", "seen['a'] = 2\ntally('z")
    assert course.statuses() == {"a": "review", "b": "review"}
    printed = course.run("grade")
    assert "a: 7 -> 10" in printed and "b:" not in printed
    save(course.source, [*load(course.source), cell("test", "test_new", "assert not words('')", 2)])
    assert "b: 7 -> 9" in course.run("grade")
    course.nbgrader("generate_assignment", "words", "--force")
    assert course.blank()[-1]["id"] == "test_new"
    assert course.grades()["a"]["explain_zipf"] == (None, 3, 0)


def test_a_cell_with_marks_by_hand_is_not_dropped(course):
    course.submit("a", course.solved())
    course.run("grade")
    course.mark("a", "explain_zipf", 3)
    save(course.source, [c for c in load(course.source) if c["id"] != "explain_zipf"])
    assert "explain_zipf is no longer in words.ipynb" in course.run("grade", ok=False)
    assert course.grades()["a"]["explain_zipf"] == (None, 3, 0)


@pytest.mark.parametrize("points", [2, 6])
def test_a_mark_out_of_other_points_is_not_final(course, points):
    course.submit("a", course.solved())
    course.run("grade")
    course.mark("a", "explain_zipf", 3)
    cells = load(course.source)
    cells[place(cells, "explain_zipf")]["metadata"]["nbgrader"]["points"] = points
    course.write_source(cells)
    assert "a (review)" in course.run("grade") and course.exported() == {"a": ""}
    course.mark("a", "explain_zipf", points + 1)
    assert course.exported() == {"a": ""}
    course.mark("a", "explain_zipf", 2)
    course.run("grade", "--force")
    assert course.exported() == {"a": "9"}


def test_a_comment_on_code_that_has_been_mended_is_held_back(course):
    for student in ("same", "mended"):
        course.submit(student, course.solved(tally=WRONG_TALLY))
    course.run("grade")
    for student in ("same", "mended"):
        course.comment(student, "tally", "It forgets the old count.")
    course.submit("mended", course.solved())
    for _ in range(2):
        course.run("grade", "--force")
        assert course.statuses() == {"same": "graded", "mended": "review"}
        assert "old count" in course.feedback("same") and "old count" not in course.feedback(
            "mended"
        )


def test_an_unreadable_resubmission_can_be_settled_after_an_exercise_is_added(course):
    course.submit("a", course.solved())
    course.run("grade")
    course.submit("a", "{")
    course.run("grade")
    course.mark("a", "test_words_split", 1)
    course.mark("a", "explain_zipf", 3)
    assert course.exported() == {"a": "10"}
    new = [cell("solution", "one", "one = 1"), cell("test", "test_one", "assert one == 1", 2)]
    course.write_source(load(course.source) + new)
    assert "test_one" in course.run("grade")
    assert course.autograded("a")[-1]["id"] == "test_one"
    course.mark("a", "test_words_split", 1)
    course.mark("a", "test_one", 0)
    course.run("grade")
    assert course.exported() == {"a": "10"}


def test_a_second_run_and_a_held_gradebook_are_refused_clearly(course):
    course.submit("a", course.solved())
    with FileLock(course.root / ".grading.lock"):
        assert "Another run" in course.run("grade", ok=False)
    holder = sqlite3.connect(course.root / "gradebook.db")
    holder.execute("BEGIN IMMEDIATE")
    assert "database is locked" in course.run("grade", ok=False)
    holder.close()
    course.run("grade")
    assert course.scores() == {"a": AUTOMATIC}


def test_bad_arguments_get_one_line(course, tmp_path):
    for printed, cause in [
        (course.run("grade", "wrods", ok=False), "no assignment 'wrods'. Choose from: words"),
        (course.run("release", cwd=tmp_path, ok=False), "is not a course"),
        (course.run("grade", "--student", "nobody", ok=False), "nobody has no submission"),
        (course.run("init", course.root, ok=False), "not an empty folder"),
    ]:
        assert cause in printed and printed.count("\n") == 1


def test_a_feedback_page_is_written_when_it_would_change_and_only_then(course):
    students = ["same", "marked", "commented", "deleted", "edited", "reworded"]
    for student in students:
        course.submit(student, course.solved())
    course.run("grade")
    pages = {student: course.folder(student, "feedback") / "words.html" for student in students}
    first, written = course.feedback("edited"), pages["same"].stat().st_mtime_ns
    course.mark("marked", "explain_zipf", 2)
    course.comment("commented", "explain_zipf", "Say why.")
    pages["deleted"].unlink()
    pages["edited"].write_text(first.replace("Passed", "Failed"))
    course.submit("reworded", course.solved(explain_zipf="Another thought."))
    course.run("grade")
    assert pages["same"].stat().st_mtime_ns == written
    assert "9 / 10" in course.feedback("marked") and "Say why." in course.feedback("commented")
    assert pages["deleted"].exists() and course.feedback("edited") == first
    assert "Another thought." in course.feedback("reworded")
    course.edit_source("ask_zipf", "surprising", "odd")
    course.run("feedback")
    assert "odd?" in course.feedback("same")


def test_a_page_that_cannot_be_written_is_named_whichever_process_had_it(course):
    students = [f"s{n:02}" for n in range(20)]
    for student in students:
        course.submit(student, course.solved())
    save(obstacle := course.root / "feedback" / students[1], "not a folder")
    assert f"feedback/{students[1]}" in course.run("grade", ok=False)
    obstacle.unlink()
    course.run("feedback")
    assert all(student in course.feedback(student) for student in students)
