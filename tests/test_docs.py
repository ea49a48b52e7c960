"""The manual's commands and code run as written, its links lead somewhere, and its references are complete."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import wearsim
from wearsim.cli.commands import app
from wearsim.scenario import reference

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
INSTALLING = ("make", "pip")  # these would run the tests again, or reinstall what is being tested


def run_command(line):
    """wearsim's own run in this process, which saves importing torch for each, unless the shell redirects them."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "wearsim" and ">" not in arguments:
        assert not app(arguments, prog_name=program, standalone_mode=False), line
    elif program not in INSTALLING:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        subprocess.run(line, shell=True, check=True, env=os.environ | {"PATH": path})


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if {"sh", "python"} & dict(BLOCK.findall(text)).keys()]
)
def test_commands_and_code_run(page, tmp_path, monkeypatch, capsys):
    """A YAML block that starts with `# NAME.yaml` is saved as that file. A page's Python is one program."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, text in BLOCK.findall(PAGES[page]):
        if language == "yaml" and (name := re.match(r"# (\S+\.yaml)", text)):
            Path(name[1]).write_text(text, encoding="utf-8")
        elif language == "sh":
            for line in filter(None, text.splitlines()):
                run_command(line)
        elif language == "python":
            exec(compile(text, page, "exec"), names)
        elif language == "output":
            assert text.strip() in capsys.readouterr().out


def anchors(text):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page for page in PAGES if f"]({page}" not in PAGES["README.md"]] == ["README.md"]


@pytest.mark.parametrize("name", wearsim.__all__)
def test_the_api_reference_names_each_export_with_its_arguments(name):
    export = getattr(wearsim, name)
    if inspect.isfunction(export):
        name += f"({', '.join(inspect.signature(export).parameters)})"
    assert f"`{name}`" in PAGES["docs/api.md"]


def test_the_scenario_reference_is_current():
    assert PAGES["docs/scenario.md"].endswith(reference.markdown() + "\n")
