"""Settings as the server holds them. Only a user's own choice is stored; the rest are defaults."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from shiny import Inputs, module, reactive, ui

from core.base.errors import InputError
from core.base.params import Params
from modules.shared.project_view import ProjectView, set_if_changed
from modules.shared.workspace import present

_UNSET = object()


class Setting:
    """A control's value. It does not depend on whether, or how, the browser has drawn the control.

    Args:
        clears: The controls of the same module that a choice here sends back to their defaults.
    """

    def __init__(self, control_id: str, default: Any, clears: Collection[str] = ()) -> None:
        self.id, self._default = str(module.resolve_id(control_id)), default
        self._clears = [str(module.resolve_id(name)) for name in clears]
        self._view = ProjectView.current()
        self._value: reactive.Value[Any] = reactive.Value(_UNSET)
        self._view.takers[self.id] = self._take
        self._view.follow(self._refresh)

    def __call__(self) -> Any:
        return self._value()

    def choose(self, value: Any) -> None:
        self._view.project.set_controls({self.id: value}, self._clears)

    def default_to(self, default: Any) -> None:
        self._default = default
        self._refresh()

    def _accepted(self, stored: Any) -> Any:
        """A project file may come from anyone. Any number box may be empty."""
        if isinstance(self._default, bool | str):
            return stored if type(stored) is type(self._default) else self._default
        return stored if stored is None or type(stored) in (int, float) else self._default

    def _refresh(self) -> None:
        stored = self._view.project.state.controls.get(self.id, _UNSET)
        value = self._default if stored is _UNSET else self._accepted(stored)
        if set_if_changed(self._value, value):
            self._view.draw(self.id, value=value)

    def _take(self, value: Any) -> None:
        self.choose(value)
        with reactive.isolate():
            self._view.draw(self.id, value=self._value())


class Choice(Setting):
    """One of some options, which may follow the data. A choice that is not on offer is ignored."""

    def __init__(
        self,
        control_id: str,
        options: Collection[str] = (),
        default: str | None = None,
        clears: Collection[str] = (),
    ) -> None:
        self._options, self._drawn = options, list[tuple[str, str]]()
        super().__init__(control_id, default or next(iter(options), ""), clears)

    def __call__(self) -> str | None:
        value: str = self._value()
        return value or None

    def offer(self, options: Mapping[str, str], default: str | None = None) -> None:
        if list(options.items()) != self._drawn:
            self._drawn = list(options.items())
            self._view.draw(self.id, options=self._drawn)
        self._options = options
        self.default_to(default if default in options else next(iter(options), ""))

    def _accepted(self, stored: Any) -> Any:
        return stored if isinstance(stored, str) and stored in self._options else self._default


class Several(Setting):
    """Like `Choice`, for any number of names."""

    def __init__(
        self, control_id: str, options: Collection[str] = (), default: Sequence[str] = ()
    ) -> None:
        self._options = options
        super().__init__(control_id, tuple(default))

    def offer(self, options: Sequence[str], default: Sequence[str] = ()) -> None:
        if list(options) != self._options:
            self._view.draw(self.id, options=[(name, name) for name in options])
        self._options = list(options)
        self.default_to(tuple(name for name in default if name in options))

    def _accepted(self, stored: Any) -> Any:
        names = stored if isinstance(stored, list) else [stored]
        return tuple(name for name in names if isinstance(name, str) and name in self._options)


class Settings:
    """The settings behind `settings_form.controls`."""

    def __init__(
        self,
        params: type[Params],
        prefix: str = "",
        only: Collection[str] | None = None,
    ) -> None:
        self.each: dict[str, Setting] = {}
        for option in params.options():
            name, default = prefix + option.name, option.default
            if only is None or option.name in only:
                self.each[option.name] = (
                    Choice(name, option.choices, default)
                    if option.choices
                    else Setting(name, (default or "") if option.kind is str else default)
                )

    def __call__(self) -> dict[str, Any]:
        """Return the values as typed, unchecked."""
        return {name: setting() for name, setting in self.each.items()}


def remember_tab(inputs: Inputs) -> None:
    """Open the tab that was last open. Another browser tab's later clicks do not move this one."""
    project, control_id = ProjectView.current().project, str(module.resolve_id("tab"))
    if isinstance(stored := project.state.controls.get(control_id), str):
        ui.update_navset("tab", stored)

    @reactive.effect
    @reactive.event(inputs.tab, ignore_init=True)
    def _remember() -> None:
        if project.is_stored:
            project.set_controls({control_id: inputs.tab()})


def at_thresholds(
    latest: Callable[[], Any], thresholds: type[Params]
) -> tuple[Callable[[], Any], Callable[[], str | None]]:
    """Return readers of a result at the thresholds as typed, and of what is wrong with those."""
    typed = Settings(thresholds)

    @reactive.calc
    def attempt() -> tuple[Any, str | None]:
        try:
            return present(latest()).at(**typed()), None
        except InputError as error:
            return None, str(error)

    return lambda: present(attempt()[0]), lambda: attempt()[1]
