"""Every setting of ours, the one way to load them, and the call that plugs the grader in."""

import glob
import os
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from traitlets import Bool, Dict, Float, Int, List, TraitError, Unicode, Union
from traitlets.config import Config, Configurable, PyFileConfigLoader

from banditgrader.course.errors import CourseError

FILE = "nbgrader_config.py"
MANY = 10  # submissions, above which `preload` pays


def plug_in(c: Config) -> None:
    """Make nbgrader's commands and the formgrader's buttons do what `banditgrader` does."""
    c.GenerateAssignment.exporter_class = "banditgrader.plugins.Release"
    c.Autograde.exporter_class = "banditgrader.plugins.Grade"
    c.GenerateFeedback.exporter_class = "banditgrader.plugins.Feedback"
    c.ExportApp.plugin_class = "banditgrader.plugins.Export"
    # A converter gives up, before it loads a plug-in, on work with no notebook at the top of its
    # folder. An absolute pattern matches whatever was handed in.
    always = glob.escape(str(Path(__file__).with_name("always_matched")))
    for app in (
        c.NbGraderApp.AutogradeApp,
        c.NbGraderApp.GenerateFeedbackApp,
        c.FormgradeExtension,
    ):
        app.CourseDirectory.notebook_id = always
    # `nbgrader validate` runs the experiments too, and a student's loop can be slow.
    c.Execute.setdefault("timeout", 300)
    # nbgrader runs `alembic` to make a gradebook, which needs .venv on the path.
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = scripts + os.pathsep + path


def read(path: Path) -> Config:
    try:
        return PyFileConfigLoader(str(path.with_suffix(".py").resolve())).load_config()
    except Exception as error:
        raise CourseError(f"{path.name} cannot be read: {error}") from error


def load(folder: Path, overrides: Sequence[Config] = ()) -> Config:
    """The settings as they now stand on disk, in nbgrader's order: Jupyter's, here, the root's."""
    from jupyter_core.paths import jupyter_config_path

    config = Config()

    def merge(folders: Iterable[Path]) -> None:
        for each in (*(read(f / FILE) for f in folders if (f / FILE).is_file()), *overrides):
            config.merge(each)

    if str(folder) not in sys.path:  # so that it may import a plug-in from beside it
        sys.path.append(str(folder))
    merge([*map(Path, jupyter_config_path()[::-1]), folder])
    root = (folder / config.CourseDirectory.get("root", "")).resolve()
    if root != folder:
        merge([root])
    if not (config.Autograde.get("exporter_class") or (folder / FILE).is_file()):
        raise CourseError(
            f"{folder} is not a course: it has no {FILE}. "
            "Change to the course's folder, or make one with `banditgrader init DIR`."
        )
    config.CourseDirectory.root = str(root)
    return config


class Section(Configurable):
    """A slip in these settings would change grades and show nowhere, so each is refused."""

    def __init__(self, config: Config, **kwargs: Any) -> None:
        name = self.section_names()[-1]
        if unknown := config[name].keys() - self.class_trait_names(config=True):
            raise CourseError(f"{FILE}: there is no setting {name}.{min(unknown)}.")
        try:
            super().__init__(config=config, **kwargs)
        except TraitError as error:
            raise CourseError(f"{FILE} has a bad setting: {error}") from error


class CourseSettings(Section):
    core_only = Bool(False, help="Leave out the cells tagged `further`").tag(config=True)
    skip = Dict(List(Unicode()), help="By assignment, the answers not to set").tag(config=True)
    helper_package = Unicode(help="A package to copy beside each notebook").tag(config=True)
    requirements = List(Unicode(), help="What a release's requirements.txt lists").tag(config=True)
    fold_tests = Bool(False, help="Release test cells with their code folded").tag(config=True)
    preload = List(Unicode(), help="Slow modules that many answers import").tag(config=True)
    sandbox = Bool(True, help="False runs students' code unconfined").tag(config=True)
    fork = Bool(sys.platform == "linux", help="False starts each process afresh").tag(config=True)

    @classmethod
    def section_names(cls) -> list[str]:
        return ["Course"]


class Limits(Section):
    """What one submission may use."""

    cell_seconds = Float(5, min=0.1, help="CPU time for one cell").tag(config=True)
    figure_seconds = Float(300, min=0.1, help="CPU time for a figure cell").tag(config=True)
    notebook_seconds = Float(900, min=1, help="Time for one notebook").tag(config=True)
    memory_mb = Int(2048, min=512, help="Memory of all its processes").tag(config=True)
    output_kb = Int(100, min=1, help="Printed text kept for one cell").tag(config=True)
    file_mb = Int(200, min=1, help="Size of all the files it writes").tag(config=True)
    processes = Int(64, min=1, help="Its processes and threads").tag(config=True)
    notebook_mb = Int(50, min=1, help="Size of one submitted file").tag(config=True)
    cells = Int(2000, min=1, help="Cells in a submitted notebook").tag(config=True)
    files = Int(2000, min=1, help="Files in a submission, or written by it").tag(config=True)


class Lateness(Section):
    due = Dict(Unicode(), help="By assignment: `2027-02-01 17:00 Europe/London`").tag(config=True)
    extensions = Dict(
        Dict(Union([Float(min=0, max=3650), Unicode()]), key_trait=Unicode()),
        help="By assignment, then by student: a number of days, or the student's own due date",
    ).tag(config=True)
    percent_per_day = Float(
        0, min=0, max=100, help="Of the points earned, lost for each day begun"
    ).tag(config=True)
    grace_minutes = Float(0, min=0, help="Lateness that is overlooked").tag(config=True)
    timezone = Unicode(help="Of dates that name none, such as Moodle's").tag(config=True)
