import os
import shutil

import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from tests.courses import CourseFolder
from tests.lessons import path_of
from tests.marking import make_class


@pytest.fixture(scope="session", autouse=True)
def quick_start(tmp_path_factory):
    """Spares nbgrader and Jupyter a second at each start, as `banditgrader` spares itself."""
    folder = tmp_path_factory.mktemp("unused")
    (folder / "rfc3987_syntax.py").write_text("raise ImportError")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """Makes copies of the word-counting course, released and with no submissions."""
    first = CourseFolder.make(tmp_path_factory.mktemp("released"))
    first.run("release")

    def new():
        root = tmp_path_factory.mktemp("course")
        return CourseFolder(shutil.copytree(first.root, root, dirs_exist_ok=True))

    return new


@pytest.fixture
def course(new_course):
    return new_course()


@pytest.fixture(scope="session")
def lesson_course(tmp_path_factory):
    """Makes copies of the real course, newly released, set to one of its lessons."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def new(lesson):
        first = CourseFolder(shared / f"released-{lesson}", lesson, path_of(lesson).stem)
        with FileLock(shared / f"{lesson}.lock"):  # a release runs the experiments, so once will do
            if not first.released.exists():
                shutil.rmtree(first.root, ignore_errors=True)
                first.run("init", first.root, cwd=shared)
                first.run("release", lesson)
        root = shutil.copytree(first.root, tmp_path_factory.mktemp("course"), dirs_exist_ok=True)
        return CourseFolder(root, lesson, path_of(lesson).stem)

    return new


@pytest.fixture(scope="session")
def unmarked_once(tmp_path_factory):
    return make_class(tmp_path_factory.mktemp("unmarked"))


@pytest.fixture
def unmarked(unmarked_once, tmp_path):
    """A graded class whose written answers wait."""
    return CourseFolder(shutil.copytree(unmarked_once.root, tmp_path / "course"))


@pytest.fixture
def page():
    """A browser tab that can reach this machine alone."""
    browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not browser and not os.environ.get("CI"):
        pytest.skip("needs `chromium` on the path, or a browser's path in CHROMIUM")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        chromium = playwright.chromium.launch(executable_path=browser, args=[offline])
        yield chromium.new_page(viewport={"width": 1300, "height": 1000})
