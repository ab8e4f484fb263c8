"""Undo and redo: whatever replaces a study, a result or an uploaded file can be put back."""

from typing import Literal

from core.projects.state import Form, Request, Slot, State, Step

MOST_STEPS = 10
Direction = Literal["undo", "redo"]


def remembering(state: State, replaced: Step) -> State:
    return state.model_copy(update={"undo": (*state.undo, replaced)[-MOST_STEPS:], "redo": ()})


def at_rest(slot: Slot) -> Slot:
    """Return a slot's result without any run, since putting it back must start none."""
    return slot.model_copy(update={"pending": None, "error": None})


def with_result(state: State, request: Request, version: str) -> State:
    """Record that a request has been carried out, whether just asked for or made again."""
    name, old = request.analysis, state.slot(request.analysis)
    if old.pending != request:
        earlier = old.remade_from if old.made_by == version else old.made_by
        return state.with_slot(name, made_by=version, remade_from=earlier)
    if old.finished and (old.finished, old.made_by) != (request, version):
        form = old.form if old.finished.study == state.study else Form()
        views = {key: state.controls[key] for key in form.resets if key in state.controls}
        form = Form(controls=form.controls | views, scopes=(*form.scopes, *form.resets))
        label = f"Replaced the result of {old.form.page or name}"
        state = remembering(state, Step(label=label, analyses={name: at_rest(old)}, form=form))
    controls = {k: v for k, v in state.controls.items() if k not in old.pending_form.resets}
    new = Slot(finished=request, form=old.pending_form, made_by=version)
    return state.model_copy(update={"analyses": state.analyses | {name: new}, "controls": controls})


def stepped(state: State, direction: Direction) -> State:
    """Put back the last step of one list, and add what that displaces to the other."""
    *rest, step = getattr(state, direction)
    displaced = Step(
        label=step.label,
        study=step.study and state.study,
        analyses={name: at_rest(state.slot(name)) for name in step.analyses},
        attachments={kind: state.attachments.get(kind, {}) for kind in step.attachments},
        form=state.form(*step.form.scopes),
    )
    controls = {k: v for k, v in state.controls.items() if k not in displaced.form.controls}
    other = "redo" if direction == "undo" else "undo"
    changes = {
        "study": step.study or state.study,
        "analyses": state.analyses | step.analyses,
        "attachments": state.attachments | step.attachments,
        "controls": controls | step.form.controls,
        direction: tuple(rest),
        other: (*getattr(state, other), displaced),
    }
    return state.model_copy(update=changes)
