"""Write the Python reference in docs/reference from the docstrings, which are in numpydoc style.

    python tools/manual_reference.py

The pages leave out type annotations and whatever is inherited from other libraries, so they are the same
under every version of Python and of the dependencies.
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"
NOTICE = "<!-- tools/manual_reference.py writes this page from the docstrings. Edit those instead. -->"
WIDTH = 100  # the longest line of a signature

SECTION_HEADING = re.compile(r"^([A-Z][\w ]+)\n-{3,}\n", re.MULTILINE)
SECTIONS_OF_NAMES = "Parameters", "Attributes"
SECTIONS_OF_TYPES = "Returns", "Yields", "Raises"


def names_in(module: str, *names: str) -> list[str]:
    """The full names of `names`, or by default of all that the module exports, in alphabetical order."""
    return [f"{module}.{name}" for name in names or sorted(import_module(module).__all__, key=str.lower)]


# The title of each page, and the classes and functions on it.
PAGES = {
    "gallery.md": (
        "Galleries, inspection and pretraining",
        names_in("idspace", "Gallery", "Recording", "inspect", "pretrain")
        + names_in("idspace.gallery", "Identification", "Candidate", "Verification", "Change", "Failure")
        + names_in("idspace.recognition.pretraining", "Pretraining")
        + names_in("idspace", "IdspaceError", "InputError", "GalleryError")
        + names_in("idspace.networks", "get", "folder")
        + names_in("idspace.work", "cluster"),
    ),
    "evaluation.md": (
        "Evaluation and metrics",
        names_in("idspace.evaluation", "evaluate", "evaluate_scores", "Evaluation", "Result")
        + names_in("idspace.metrics"),
    ),
    "estimators.md": (
        "Estimators and image features",
        names_in("idspace.subspace")
        + names_in("idspace.subspace.scatters", "Scatters")
        + names_in("idspace.features"),
    ),
    "io.md": ("Reading and writing files", names_in("idspace.io") + names_in("idspace.io.scores", "Scores")),
    "kinds.md": ("Kinds of recording", names_in("idspace.kinds")),
}


def reference() -> dict[Path, str]:
    """The text of each page."""
    return {FOLDER / file: "\n\n".join(page(*contents)) + "\n" for file, contents in PAGES.items()}


def page(title: str, names: list[str]) -> Iterator[str]:
    """The paragraphs of one page."""
    yield NOTICE
    yield f"# {title}"
    yield ", ".join(link_to(name.rpartition(".")[2]) for name in names)
    described: dict[Any, str] = {}  # A method that several classes inherit is described once.
    for name in names:
        module, _, short_name = name.rpartition(".")
        public = getattr(import_module(module), short_name)
        yield f"## {short_name}"
        yield from description(name, public)
        members = own_members(public) if inspect.isclass(public) else {}
        shared = [link_to(described[member]) for member in members.values() if member in described]
        if shared:
            yield f"It shares these with a class above: {', '.join(shared)}."
        for member_name, member in members.items():
            if member not in described:
                described[member] = f"{short_name}.{member_name}"
                yield f"### {described[member]}"
                yield from description(member_name, member)


def link_to(heading: str) -> str:
    return f"[`{heading}`](#{heading.replace('.', '').lower()})"


def own_members(cls: type) -> dict[str, Any]:
    """The public methods and properties of a class that idspace defines and documents."""
    members = {}
    for base in cls.__mro__:
        for name, member in vars(base).items():
            if isinstance(member, classmethod):
                member = member.__func__
            if is_ours(member) and member.__doc__ and not name.startswith("_"):
                members.setdefault(name, member)
    return members


def is_ours(member: Any) -> bool:
    """Whether `member` is a method or a property whose code is in idspace."""
    if isinstance(member, property):
        return is_ours(member.fget)
    if isinstance(member, cached_property):
        return is_ours(member.func)
    return inspect.isfunction(member) and member.__module__.startswith("idspace.")


def description(name: str, public: Any) -> Iterator[str]:
    """The signature and the docstring of one class, function or property."""
    if callable(public) and not (inspect.isclass(public) and issubclass(public, Exception)):
        yield f"```py\n{signature(name, public)}\n```"
    introduction, *sections = SECTION_HEADING.split(inspect.getdoc(public))
    yield from prose(introduction)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        yield f"**{title}**"
        if title in SECTIONS_OF_NAMES + SECTIONS_OF_TYPES:
            entries = re.split(r"\n+(?=\S)", body.strip())
            yield "\n".join(list_item(entry, title in SECTIONS_OF_NAMES) for entry in entries)
        else:
            yield from prose(body)


def signature(name: str, public: Any) -> str:
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(public).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    text = f"{name}{inspect.Signature(parameters)}".replace("<factory>", "...")  # a dataclass's empty default
    return textwrap.fill(text, WIDTH, subsequent_indent="    ")


def list_item(entry: str, is_named: bool) -> str:
    """One entry of a section: `name : type` and an indented description. A result may lack a name."""
    head, _, body = entry.partition("\n")
    name, _, type_ = head.partition(" : ")
    label = f"`{name}`" if is_named or type_ else escaped(name)
    if type_:
        label += f" ({escaped(type_)})"
    text = "\n\n".join(prose(textwrap.dedent(body)))
    return f"- {label}: {textwrap.indent(text, '  ').lstrip()}" if text else f"- {label}"


def prose(text: str) -> Iterator[str]:
    """Paragraphs as Markdown. Interactive examples and indented equations become blocks of code."""
    for paragraph in re.split(r"\n\n+", text.strip("\n")):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif paragraph.startswith(" "):
            yield f"```text\n{textwrap.dedent(paragraph)}\n```"
        elif paragraph:
            yield escaped(paragraph.replace("``", "`").replace("::", ":"))


def escaped(text: str) -> str:
    """Keep Markdown from taking stars and angle brackets outside of code for markup."""
    parts = text.split("`")
    parts[::2] = [re.sub(r"([*<])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


if __name__ == "__main__":
    for path, text in reference().items():
        path.write_text(text, "utf-8")
