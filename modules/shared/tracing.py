"""Switch off Shiny's OpenTelemetry tracing.

Even with no collector, Shiny 1.8 reads the call stack and the source of every reactive value and
effect to name its spans, and searches the disk for the tracing library whenever one changes. That
is over a second of the server's time for each visitor. No setting stops it, so this replaces the
private functions that do it; Shiny's version is pinned.
"""

import os
import sys

from shiny import reactive

_READERS_OF_SOURCE = ("reactive._reactives", "reactive._extended_task", "session._session")
_SEEKERS_OF_LIBRARY = ("reactive._reactives", "reactive._extended_task", "otel._span_wrappers")


def switch_off_tracing() -> None:
    os.environ["SHINY_OTEL_COLLECT"] = "none"
    for name in _READERS_OF_SOURCE:
        _replace(sys.modules[f"shiny.{name}"], "extract_source_ref", lambda _function: {})
    for name in _SEEKERS_OF_LIBRARY:
        _replace(sys.modules[f"shiny.{name}"], "is_otel_tracing_enabled", lambda: False)
    _replace(reactive.Value, "_try_infer_name", lambda _self: None)


def _replace(owner: object, name: str, function: object) -> None:
    getattr(owner, name)  # fails loudly if a later Shiny renames it
    setattr(owner, name, function)
