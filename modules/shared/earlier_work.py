"""Show a result that another version of TaxaLoom made, just as that version wrote it."""

from collections.abc import Callable, Iterator

from htmltools import TagChild, tags
from shiny import Outputs, render, ui
from shiny.session import require_active_session
from starlette.requests import Request
from starlette.responses import HTMLResponse

from core.io.files import load_bytes
from core.projects.archive import kept_member
from core.projects.project import Project
from core.projects.state import AnalysisName
from modules.shared.elements import QUIET_BUTTON, card, notice

# The report may have come in an uploaded project, so it may draw itself and do nothing else.
_CONFINED = {
    "Content-Security-Policy": "sandbox allow-scripts; default-src 'none'; img-src data: blob:; "
    "script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'"
}
_NO_REPORT = b"<p style='font-family: sans-serif'>Only the tables of this result were kept.</p>"


def earlier_work(
    outputs: Outputs, project: Project, analysis: AnalysisName
) -> Callable[[], TagChild]:
    """Serve a slot's kept files, and return what draws them."""
    session = require_active_session(None)

    def kept() -> bytes:
        return load_bytes(project.contents({"": project.state.slot(analysis).kept or ""})[""])

    def report(_request: Request) -> HTMLResponse:
        page = kept_member(kept(), "report.html")
        return HTMLResponse(page or _NO_REPORT, headers=_CONFINED)

    @outputs(id="kept")
    @render.download_button(filename=f"{analysis.replace(' ', '-')}.zip")
    def _download() -> Iterator[bytes]:
        yield kept()

    def drawn() -> TagChild:
        version = project.state.slot(analysis).made_by
        address = session.dynamic_route("kept", report)
        return [
            notice(
                "info",
                f"TaxaLoom {version} made this result, and it is kept as it was. Press Run to make "
                "it again with the present version, whose figures may differ. You can undo that.",
            ),
            card(
                f"As made by TaxaLoom {version}",
                tags.iframe(
                    src=address, sandbox="allow-scripts", title="Kept report", class_="kept"
                ),
                tools=ui.download_button("kept", "Tables and report (ZIP)", class_=QUIET_BUTTON),
            ),
        ]

    return drawn
