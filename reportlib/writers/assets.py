"""What the writers of one report share: its templates, and pictures that are drawn once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from reportlib.document.blocks import Figure
from reportlib.errors import InputError
from reportlib.figures.rendered import Rendered
from reportlib.notation import printable

Files = dict[str, bytes]

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has the templates inside the package, and a checkout beside it.
BUILT_IN = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


class Assets:
    """A report's templates and pictures. A file in `overrides` replaces the built-in template of its name."""

    def __init__(self, overrides: Path | None = None) -> None:
        self.overrides = overrides
        self._pictures: dict[tuple[str, str], Rendered] = {}

    def picture(self, figure: Figure, kind: str) -> Rendered:
        """The figure as svg, pdf or png."""
        if (figure.key, kind) not in self._pictures:
            from reportlib.figures.drawing.pictures import render  # a report without figures needs no matplotlib

            self._pictures[figure.key, kind] = render(figure.chart, kind)
        return self._pictures[figure.key, kind]

    def source(self, name: str) -> str:
        """A file that is used as it stands, such as a style sheet."""
        environment = _environment(self.overrides, None)
        assert environment.loader
        with self._blaming_overrides(name):
            return environment.loader.get_source(environment, name)[0]

    def render(self, name: str, escape: Callable[[str], str] | None = None, /, **values: object) -> str:
        """Fill in a template. Every value but `Markup` is escaped, as HTML unless `escape` is given."""
        with self._blaming_overrides(name):
            return _environment(self.overrides, escape).get_template(name).render(values)

    @contextmanager
    def _blaming_overrides(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            if not self.overrides:
                raise
            culprit = name
            if isinstance(error, jinja2.TemplateSyntaxError):
                culprit = f"{error.name}, line {error.lineno}"
            raise InputError(f"{self.overrides}: the template {culprit} fails: {error}. Mend or remove it.") from None


@cache
def _environment(overrides: Path | None, escape: Callable[[str], str] | None) -> jinja2.Environment:
    escaped = escape or Markup.escape

    @lru_cache(maxsize=4096)  # a table repeats its tags, names and numbers
    def as_markup(text: str) -> Markup:
        return Markup(escaped(printable(text)))

    def finalize(value: object) -> Markup:
        return value if isinstance(value, Markup) else as_markup(str(value))

    built_in = jinja2.FileSystemLoader(BUILT_IN)
    loaders = [built_in, jinja2.PrefixLoader({"base": built_in})]
    environment_class = jinja2.Environment
    if overrides:
        loaders.insert(0, jinja2.FileSystemLoader(overrides, encoding="utf-8-sig"))
        environment_class = SandboxedEnvironment
    return environment_class(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        finalize=finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
