"""The private names of libraries that we use, because nothing public will do. Each says so here
if an upgrade changes it."""

import inspect
from importlib.resources import files

import numpy as np
import pytest
from shiny import reactive

from core.io import r_values
from modules.shared.tracing import switch_off_tracing


def test_numpy_still_has_its_single_precision_eigh():
    where = "core/numerics/correlation.py needs numpy.linalg._umath_linalg.eigh_lo"
    eigh = getattr(getattr(np.linalg, "_umath_linalg", None), "eigh_lo", None)
    assert eigh, where
    values, _ = eigh(np.array([[2, 9], [1, 2]], np.float32), signature="f->ff")
    assert (values.dtype, values.round(5).tolist()) == (np.float32, [1, 3]), where


def test_shiny_reads_no_source_once_tracing_is_off(monkeypatch):
    def refuse(*_):
        pytest.fail("Shiny reads source by a way that modules/shared/tracing.py does not stop")

    switch_off_tracing()
    with monkeypatch.context() as patch:
        for name in ("stack", "getsourcelines", "getsourcefile"):
            patch.setattr(inspect, name, refuse)
        value = reactive.Value(1)
        doubled = reactive.calc(lambda: 2 * value())
    with reactive.isolate():
        assert doubled() == 2


def test_shinys_client_still_sends_inputs_by_the_method_that_we_wrap():
    script = (files("shiny") / "www/shared/shiny.js").read_text(encoding="utf-8")
    assert "shinyapp.sendInput(" in script, "www/controls.js wraps Shiny.shinyapp.sendInput"


def test_rdata_still_has_what_our_parser_overrides():
    ours = r_values._Parser
    for name in ("parse_int", "parse_R_object", "_parse_bytecode"):
        theirs = getattr(r_values.ParserXDR, name, None)
        assert theirs, f"core/io/r_values.py overrides rdata's ParserXDR.{name}"
        assert len(inspect.signature(theirs).parameters) == len(
            inspect.signature(getattr(ours, name)).parameters
        ), name
