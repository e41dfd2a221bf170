"""The docs' examples work, and give the outputs that they show. blocks.py has the rules."""

import os
import re
import shutil
from pathlib import Path

import pytest

pytest.importorskip("markdown_it")

from manual import blocks, stand_in_model, workspace
from manual.workspace import ROOT
from synthetic import LETTERS
from tiny_onnx import write_zipformer

FOLDERS = [".", "benchmarks", "docs", "examples", "fuzz", "recipes", "scripts"]
PAGES = [page for folder in FOLDERS for page in sorted((ROOT / folder).glob("*.md"))]
BLOCKS = [block for page in PAGES for block in blocks.read_blocks(page)]
RUN = [block for block in BLOCKS if not block.reason_not_to_run]


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    workspace.write_files(folder)
    return folder


@pytest.fixture(scope="module")
def hub_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    stand_in_model.fill_hub_cache(folder, workspace.RECORDING, workspace.RECORDED)
    return folder


@pytest.fixture
def run(files, tmp_path, monkeypatch, request):
    workspace.write_programs(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    namespace = workspace.names()

    def run_block(block):
        if re.search(r"verbeam (transcribe|emit|align)\b|\bRecognizer\(", block.code):
            cache = str(request.getfixturevalue("hub_cache"))
            monkeypatch.setenv("HF_HUB_CACHE", cache)
            # This process read the variables when it imported the library.
            monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", cache)
            monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        if "onnxruntime" in block.code:
            write_zipformer(Path.cwd(), len(LETTERS))
        blocks.run(block, namespace)

    return run_block


@pytest.mark.parametrize("page", dict.fromkeys(block.page for block in RUN), ids=name_of)
def test_page(page, run):
    try:
        for block in RUN:
            if block.page == page:
                run(block)
    except ImportError as error:
        if not re.search(r"its `\w+` extra|flashlight-text|named 'flashlight'", str(error)):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize(
    "block",
    [block for block in BLOCKS if block.reason_not_to_run],
    ids=lambda block: f"{name_of(block.page)}:{block.line}",
)
def test_block_that_is_not_run(block):
    blocks.check_syntax(block)
    pytest.skip(f"{name_of(block.page)}:{block.line} {block.reason_not_to_run}")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "verbeam.normalize('5')  # 'six'"),
        ("python", "1 + 1  # 3: a remark"),
        ("python", "range(2)  # range(0, 3)"),
        ("python", "print('go on')  # go off"),
        ("sh", "$ cat new.txt\nfive\n$ wc -w new.txt\n2 new.txt"),
        ("sh", "false\ntrue"),
    ],
)
def test_a_wrong_example_fails(run, tmp_path, language, code):
    page = tmp_path / "page.md"
    page.write_text(f"# Title\n\n```{language}\n{code}\n```\n")
    (block,) = blocks.read_blocks(page)
    with pytest.raises(AssertionError, match=r"page\.md:4"):
        run(block)
