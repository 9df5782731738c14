"""Seeded fuzzing of what Tare parses by itself."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from lsp_server.agents.registry import AGENTS
from lsp_server.checks.run import find_problems
from lsp_server.file_costs.status import file_statuses
from lsp_server.lsp.positions import Positions
from lsp_server.markdown import outline
from lsp_server.markdown.front_matter import LOOSE, STRICT, body_start, front_matter, mended
from lsp_server.markdown.spans import Lines, apply_edits, line_number, line_span, with_line_feeds
from lsp_server.project.project import open_project
from lsp_server.workspace import globs
from lsp_server.workspace.disk import Disk
from lsp_server.workspace.globs import Globs
from lsp_server.workspace.snapshot import Snapshot

BITS = [
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "# h\n",
    "\n\n## 标题\n",
    "```",
    "~~~",
    "<!--",
    "-->",
    "<pre>",
    "---\n",
    "- ",
    "> ",
    "    ",
    "\t",
    " ",
]
BITS += [
    "@",
    "@a.md",
    "`",
    "|",
    "|-|\n",
    "[x](b.md)",
    "paths: ",
    "name: ",
    "description: ",
    "**",
    "{a,",
    '"',
    "😀",
    "\u2028",
    "a",
    "\\",
    ": ",
]
texts = st.lists(st.sampled_from(BITS), max_size=30).map("".join)


@settings(max_examples=500)
@given(texts)
def test_parsing_by_section_finds_what_parsing_the_whole_does(text):
    start = body_start(with_line_feeds(text))
    whole = outline._parse(with_line_feeds(text)[start:], True)
    signs = list(outline._mentions(whole.text, whole.runs))
    assert [(b.kind, b.start - start) for b in outline.blocks(text)] == [(b.kind, b.start) for b in whole.blocks]
    assert [(m.at - start, m.context) for m in outline.mentions(text) if m.at >= start] == [
        (m.at, m.context) for m in signs
    ]
    assert [m.at for m in outline.mentions(text)] == [at for at, sign in enumerate(text) if sign == "@"]


@given(texts, st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_positions_and_lines_agree(text, encoding):
    positions, lines = Positions(text, encoding), Lines(text)
    for offset in (at for at in range(len(text) + 1) if text[max(at - 1, 0) : at + 1] != "\r\n"):
        assert positions.offset(positions.position(offset)) == offset
        assert line_number(text, offset) == lines.locate(offset)[0] + 1
        assert line_span(text, offset).start == offset - lines.locate(offset)[1]


@given(
    st.lists(st.sampled_from(["a: b: c", "d: [e] [f]", "g: **/*.ts", 'h: "i" j', "k: l", "m:\n  - *n"]), unique=True)
)
def test_mended_front_matter_is_strict_yaml_that_says_the_same(lines):
    text = "\n---\nz: y\n" + "".join(f"{line}\n" for line in lines) + "---\nbody"
    new = apply_edits(text, [mended(text, front_matter(text))])
    assert front_matter(new).fields(STRICT) == front_matter(text).fields(LOOSE)
    assert new[body_start(new) :] == "body"


@given(st.text("ab/*?[]{},!\\.-^(", max_size=12), st.sampled_from(["base", "anywhere", "gitignore"]))
def test_any_glob_gives_an_answer(pattern, anchor):
    assert not Globs((pattern,), Path("/project"), anchor).matches(Path("/elsewhere/a"))
    assert Globs((pattern,), None, anchor).match_any(["a/b"]) in (True, False)


GLOB_BITS = [
    "a",
    "B",
    "/",
    "/",
    "*",
    "**",
    "?",
    "[ab]",
    "[!a]",
    "[]a]",
    "{a,b/a}",
    "{1..3}",
    "{",
    "[",
    "\\a",
    "./",
    ",",
]
PATHS = ["a", "b", "B", "ab", "aB", "a/a", "a/b", "A/b/a", "b/a/B", "a2", "{a", "[a", "a,", "a/2/a", ".a/b"]


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(GLOB_BITS), max_size=5).map("".join), st.sampled_from(["base", "anywhere", "gitignore"])
)
def test_no_path_that_a_glob_matches_is_ruled_out_by_its_plain_text(pattern, anchor):
    wanted, _ = globs._compile((pattern,), anchor)
    assert set(filter(wanted.match, PATHS)) <= set(globs._likely((pattern,), PATHS))


@given(st.lists(texts, min_size=6, max_size=6))
def test_half_typed_files_load_for_every_agent_and_each_piece_is_where_it_says(tmp_path_factory, contents):
    root = tmp_path_factory.getbasetemp()
    names = ["AGENTS.md", "GEMINI.md", "a.md", ".claude/rules/r.md", ".cursor/rules/r.mdc", ".agents/skills/s/SKILL.md"]
    buffers = {
        root / "fuzz" / name: f"---\n{text}" if "/" in name else text
        for name, text in zip(names, contents, strict=True)
    }
    (root / "fuzz").mkdir(exist_ok=True)
    project = open_project(
        Snapshot(Disk(), home=root / "no", env={}, buffers=buffers), root / "fuzz", {"agents": list(AGENTS)}
    )
    for source in (source for agent in project.agents for source in project.loadout(agent).walk()):
        for text, start in source.pieces:
            assert start is None or buffers[source.path].startswith(text, start)
    for problem in find_problems(project):
        assert 0 <= problem.span.start <= problem.span.end <= len(buffers[problem.path])
    assert all(standing.summary(text) for path, text in buffers.items() for standing in file_statuses(project, path))
