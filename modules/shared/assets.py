"""The page's scripts and styles, all served from this machine."""

from importlib.resources import files
from pathlib import Path

from htmltools import Tag, TagChild, TagList, tags
from shiny import ui

from core.io.limits import MAX_FILE_BYTES, MAX_FILES
from core.io.skipping import BY_NAME

STATIC_FOLDERS: dict[str, str | Path] = {
    "/www": Path(__file__).parents[2] / "www",
    "/plotly": Path(str(files("plotly") / "package_data")),
    # Left to itself, shinywidgets asks a CDN whenever Jupyter's folders lack this script.
    "/cytoscape": Path(str(files("ipycytoscape") / "nbextension" / "static")),
}


def page_head(*more: TagChild) -> TagList:
    """Link the styles and scripts, and make room for a notice about the project."""
    return TagList(
        ui.head_content(
            tags.link(rel="icon", href="www/logo.svg"),
            tags.link(rel="stylesheet", href="www/taxaloom.css"),
            tags.meta(name="max-file-bytes", content=str(MAX_FILE_BYTES)),
            tags.meta(name="max-files", content=str(MAX_FILES)),
            tags.meta(name="no-tables", content="|".join(BY_NAME.values())),
            *(
                tags.script(src=f"www/{name}.js", defer="")
                for name in ("controls", "plots", "network", "project", "settings", "uploads")
            ),
        ),
        tags.div(id="project-notice", class_="alert alert-warning", role="alert", hidden=""),
        *more,
        ui.busy_indicators.use(spinners=False, fade=False),
    )


def brand() -> Tag:
    """Return the logo and name."""
    return tags.span(tags.img(src="www/logo.svg", alt="", height=26), "TaxaLoom", class_="brand")
