"""The manual's examples are run as they are printed, and its other commands are parsed."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pandas as pd
import pytest

from sigsift import Dataset, SigSiftError, Workspace
from sigsift.cli import COMMANDS
from sigsift.progress import Context
from sigsift.simulate.emitters import EMITTERS, write_emitters
from sigsift.simulate.solar import write_solar
from sigsift.simulate.survey import write_survey

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def commands_in(code):
    return [shlex.split(line, comments=True)[1:] for line in re.findall(r"^sigsift .*", code, re.M)]


def run_examples(page, folder):
    """As one script, in a process that has no network, no weights and a workspace of its own."""
    script = ["from sigsift.cli import main"]
    for language, code in BLOCK.findall((ROOT / page).read_text("utf-8")):
        calls = [f"main({words}, standalone_mode=False)" for words in commands_in(code)]
        script += [code] if language == "python" else calls
    own = {"SIGSIFT_WORKSPACE": "workspace", "HF_HOME": "weights", "HF_HUB_OFFLINE": "1"}
    subprocess.run([sys.executable, "-c", "\n".join(script)], cwd=folder, env=os.environ | own, check=True)


def name_a_few(truths, folder):
    """Three files of each class. Returns how many that is."""
    few = pd.DataFrame(truths).groupby("label").head(3)
    few[["file", "label"]].to_csv(folder / "few.csv", index=False)
    return len(few)


@pytest.fixture
def named_archives(tmp_path):
    (tmp_path / "observations").mkdir()
    return name_a_few(write_survey(tmp_path / "observations", Context(), 24, (8, 16, 32)), tmp_path)


def test_the_readme_predicts_every_archive_from_a_few(named_archives, tmp_path):
    run_examples("README.md", tmp_path)
    table = pd.read_csv(tmp_path / "labels.csv")
    assert table["label"].count() == named_archives < table["confidence"].count() == 24


def test_the_page_of_commands_labels_from_the_shell_and_from_python(named_archives, tmp_path):
    run_examples("docs/commands.md", tmp_path)
    assert (pd.read_parquet(tmp_path / "labels.parquet")["author"] == "ada").sum() == named_archives
    assert Workspace.recover(tmp_path / "survey.zip", tmp_path / "again").names == ["survey"]
    table = pd.read_csv(tmp_path / "labels.csv")
    assert set(table["label"][table["cluster"] == 0]) == {"narrowband"}


@pytest.mark.usefixtures("named_archives")
def test_the_pulsar_walk_through_ends_in_a_script_for_each_archive(tmp_path):
    run_examples("docs/walkthrough-pulsars.md", tmp_path)
    scripts = {path.name for path in (tmp_path / "scripts").glob("*.psh")}
    assert scripts == {f"{path.name}.psh" for path in (tmp_path / "observations").iterdir()}


def test_the_emitter_walk_through_ends_in_named_annotations(workspace, tmp_path):
    truths = pd.DataFrame(write_emitters(tmp_path, Context(), 40, emitters=EMITTERS[::4]))
    bursts = workspace.run("own", tmp_path / "emitters.sigmf-meta", map="pca").frame().sort_values("index")
    bursts["label"] = truths.sort_values("position")["label"].to_numpy()
    bursts.groupby("label").head(5)[["item", "label"]].to_csv(tmp_path / "few.csv", index=False)
    run_examples("docs/walkthrough-emitters.md", tmp_path)
    annotations = json.loads((tmp_path / "annotated" / "emitters.sigmf-meta").read_text())["annotations"]
    names = [each.get("core:label") for each in annotations]
    assert sum(name == true for name, true in zip(names, bursts["label"], strict=True)) > 15
    assert set(pd.read_csv(tmp_path / "emitters.csv")["label"]) >= set(truths["label"])


def test_the_solar_walk_through_ends_in_labels_and_a_report(tmp_path):
    (tmp_path / "callisto").mkdir()
    named = name_a_few(write_solar(tmp_path / "callisto", Context(), 16), tmp_path)
    run_examples("docs/walkthrough-solar.md", tmp_path)
    table = pd.read_csv(tmp_path / "labels.csv")
    assert named <= table["label"].count() <= table["confidence"].count() == 16
    assert "type III" in (tmp_path / "report.html").read_text("utf-8")


def mentions(page):
    """The words of each command on a page, and whether it is whole: one in a sentence may lack arguments."""
    text = page.read_text("utf-8")
    sentences = "\n".join(re.findall(r"`(sigsift [^`]*)`", BLOCK.sub("", text)))
    blocks = "\n".join(code for language, code in BLOCK.findall(text) if language != "python")
    for code, whole in ((sentences, False), (blocks, True)):
        yield from ((words, whole) for words in commands_in(re.sub(r"[][]|\.\.\.", "", code)))


def parse(words, whole):
    """Files need not exist, and a placeholder in capitals stands for any value."""
    name, *rest = ["serve", *words] if words[0].startswith("-") else words
    command = COMMANDS[name]
    context = click.Context(command)
    values, left_over, _ = command.make_parser(context).parse_args(rest)
    assert left_over == []
    for parameter in command.params:
        given = isinstance(value := values.get(parameter.name), str)
        assert given or not (whole and parameter.required), f"{parameter.name} is missing"
        if given and not value.isupper() and not isinstance(parameter.type, click.Path):
            parameter.type.convert(value, parameter, context)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_in_the_manual_parses(page):
    for words, whole in mentions(page):
        parse(words, whole)


@pytest.mark.parametrize("line", ["run a --clusterer b", "list a", "remedy a b mend", "label a", "lable a b"])
def test_a_mistaken_command_would_be_noticed(line):
    with pytest.raises((click.UsageError, AssertionError, SigSiftError)):
        parse(line.split(), whole=True)


def test_the_page_of_commands_lists_every_command_and_method_and_no_other():
    page = ROOT / "docs" / "commands.md"
    assert {words[0] for words, _ in mentions(page)} == set(COMMANDS.names)
    for kind in (Workspace, Dataset):
        listed = set(re.findall(rf"`{kind.__name__}\.(\w+)", page.read_text("utf-8"), re.I))
        assert listed == {name for name in vars(kind) if not name.startswith("_")} - {"name"}


def test_every_link_in_the_manual_leads_to_a_file_and_every_page_is_listed():
    links = {
        page: {
            (page.parent / link).resolve()
            for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
        }
        for page in PAGES
    }
    assert [target for targets in links.values() for target in targets if not target.exists()] == []
    assert set(PAGES[1:]) <= links[PAGES[0]]
