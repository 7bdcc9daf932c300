"""The works that a methods paragraph may cite."""

import tomllib
from importlib import resources

REFERENCES: dict[str, dict[str, str]] = tomllib.loads(
    resources.files("fer.report").joinpath("templates/references.toml").read_text("utf-8")
)


def as_bibtex(key: str) -> str:
    fields = dict(
        REFERENCES[key], title=f"{{{REFERENCES[key]['title']}}}"
    )  # so that styles keep its capitals
    kind = "article" if "journal" in fields else "inproceedings" if "booktitle" in fields else "misc"
    return "".join(
        [f"@{kind}{{{key},\n", *(f"  {name} = {{{value}}},\n" for name, value in fields.items()), "}\n"]
    )


def as_text(key: str) -> str:
    work = REFERENCES[key]
    first, *others = (name.partition(",")[0].strip("{}") for name in work["author"].split(" and "))
    authors = (
        first
        if not others
        else f"{first} et al."
        if others[1:] or others == ["others"]
        else f"{first} and {others[0]}"
    )
    return f"{authors} ({work['year']}). {work['title']}."
