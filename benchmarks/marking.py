"""Times the marking page, served and as a file, and the commands that go with it.

The browser is `chromium` on the path, or the one in CHROMIUM.
"""

import os
import shutil
import statistics
import time

import psutil
from playwright.sync_api import Page, sync_playwright
from timing import Used, timed

from tests.courses import CourseFolder
from tests.marking import serving

# Ticks the first item of each answer, and times from Enter to the next answer's first frame.
MARK = """async (count) => {
  const press = (key) =>
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const times = [];
  while (times.length < count) {
    press("1");
    const start = performance.now();
    press("Enter");
    do await new Promise(requestAnimationFrame); while (document.body.ariaBusy === "true");
    if (!document.getElementById("status").textContent.startsWith("Saved")) throw "not saved";
    times.push(performance.now() - start);
  }
  return times;
}"""
# Marks every answer in the file as the first was marked.
FILL = """() => {
  const { file, held } = JSON.parse(document.getElementById("data").textContent);
  const first = JSON.parse(Object.entries(localStorage).find(([k]) => k.startsWith(file))[1]);
  for (const { key, ids, seen, content } of Object.values(held).flatMap((q) => q.entries)) {
    const mark = { ...first, key, ids, seen, content, given: { score: 1, ticks: null } };
    localStorage.setItem(`${file}/${ids[0]}`, JSON.stringify(mark));
  }
}"""


def visit(page: Page, address: str) -> None:
    page.goto(address)
    page.wait_for_selector("body[aria-busy=false]")


def next_answer(page: Page, count: int) -> str:
    page.fill("#who", "simulated marker")
    page.focus("#work")
    return f"{statistics.median(page.evaluate(MARK, count)):.0f} ms"


def mark_all(course: CourseFolder, count: int) -> dict[str, object]:
    """Give `count` marks by key on each page, and the rest all at once."""
    used: dict[str, object] = {}
    with sync_playwright() as playwright:
        browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.set_default_timeout(600_000)
        start = time.perf_counter()
        with serving(course) as (server, address):
            visit(page, address)
            megabytes = psutil.Process(server.pid).memory_full_info().pss / 2**20
            used["`mark`, to the first answer"] = Used(time.perf_counter() - start, megabytes, "")
            used["`mark`, to the next answer"] = next_answer(page, count)
        used["`answers`"] = timed(course.root, "answers", course.assignment, "--to", "marking.html")
        start = time.perf_counter()
        visit(page, (course.root / "marking.html").as_uri())
        used["Its page, to the first answer"] = f"{time.perf_counter() - start:.1f} s"
        used["Its page, to the next answer"] = next_answer(page, count)
        page.evaluate(FILL)
        with page.expect_download() as sent:
            page.keyboard.press("d")
        sent.value.save_as(course.root / "back.json")
    return used | {"`marks`": timed(course.root, "marks", course.assignment, "back.json")}
