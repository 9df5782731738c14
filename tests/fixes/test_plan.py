"""What a plan moves, where to, under which name, and how the user steers it."""

import json
import re
from pathlib import Path

import pytest

from lsp_server.agents.registry import AGENTS
from lsp_server.api.fix import FixParams, fix
from lsp_server.base.errors import TareError
from lsp_server.fixes.departure import Departure
from lsp_server.fixes.moving import possible_moves
from lsp_server.markdown.sections import sections
from tests.support.core import project_in
from tests.support.driver import move_home, tare
from tests.support.fixing import facts, guide, holders, sent, tree
from tests.support.git import commit, git

STORAGE, BILLING = facts(40, "storage"), facts(60, "billing")
ONE_LARGE = guide(Storage=STORAGE, Style="Indent with tabs.\n")
TWO_LARGE = guide(Storage=STORAGE, Billing=BILLING, Style="Indent with tabs.\n")  # either move meets a budget of 1,700


def fit(folder, budget=None, agents="", **steering):
    return fix(project_in(folder, agents), FixParams(fit=True, budget=budget, write=True, **steering))


def listed_skills(repo, agent, folder="."):
    project = project_in(repo).at(repo / folder)
    return [s for s in project.loadout(AGENTS[agent]).sources if s.kind == "skill" and s.state == "listed" and s.path]


@pytest.mark.parametrize(
    "line",
    [
        "- Never put token {} in a fixture or a log, not even for a moment.\n",
        "- Every migration of table {} must be reversible before it is merged.\n",
        "- Prefer small functions in module {}, with one reason to change each.\n",
        "- `make test-{}` runs one part of the suite against a fresh database.\n",
        "- 禁止把第{}个密钥写进日志或提交记录，即使只是临时的。\n",
        "- {}番目の秘密鍵をログやコミットに書いてはいけません。\n",
        "- {}번 비밀 키를 로그나 커밋에 절대 남기지 마세요.\n",
        "- Nunca coloque o segredo {} em um log ou em uma mensagem de commit.\n",
        "- Schreibe Schlüssel {} niemals in ein Protokoll oder einen Commit.\n",
        "- Никогда не записывайте ключ {} в журнал или в коммит.\n",
        "- Gizli anahtar {} değerini asla günlüğe veya depoya yazmayın.\n",
    ],
)
def test_rules_and_commands_stay_and_the_plan_says_that_it_does_not_fit(make_repo, line):
    rules = "".join(map(line.format, range(30)))
    repo = make_repo({"CLAUDE.md": guide(Team=rules, Tables=BILLING)})
    report = fit(repo, 200)
    assert [(move.heading, move.reason) for move in report.moves] == [
        ("Tables", "reference material, mostly description")
    ]
    assert rules in sent(repo)
    assert not report.fits
    assert re.search("only (rules|commands) are left, above all “Team”", report.unmet[0])


@pytest.mark.parametrize(
    "rule",
    [
        "Never drop a table by hand.\n",
        "\n- Do not drop a table by hand.\n\n",
        "\nBefore running the core, kill the old one.\n\n",
        "\nNever run these:\n\n- the purge job\n- the reset job\n\n",
        "\nAlways migrate like this:\n\n```\nmigrate --safe\n```\n\n",
    ],
)
def test_a_rule_inside_reference_material_stays_behind(make_repo, rule):
    repo = make_repo({"CLAUDE.md": guide(Storage=STORAGE + rule + BILLING, Style="Tabs.\n")})
    assert fit(repo, 400).fits
    assert holders(repo, rule.strip()) == ["CLAUDE.md"]
    assert holders(repo, STORAGE) == holders(repo, BILLING) == [".claude/skills/storage/SKILL.md"]


def test_a_ban_inside_a_long_explanation_is_repeated(make_repo):
    essay = f"{STORAGE}Never drop a table by hand.\n{BILLING}".replace("\n", " ").strip()
    repo = make_repo({"CLAUDE.md": guide(Storage=f"{essay}\n", Style="Tabs.\n")})
    assert fit(repo, 400).fits
    assert "\n- Never drop a table by hand.\n" in sent(repo)
    assert holders(repo, essay) == [".claude/skills/storage/SKILL.md"]


def test_a_remark_that_opens_with_no_is_not_repeated_as_a_ban(make_repo):
    essay = f"{STORAGE}No new setting is read.\n{BILLING}".replace("\n", " ").strip()
    assert fit(repo := make_repo({"CLAUDE.md": guide(Storage=f"{essay}\n")}), 400).fits
    assert "No new setting" not in sent(repo)


@pytest.mark.parametrize(
    ("aside", "stays"), [("0 is off, and must survive merges", False), ("you must restart after a change", True)]
)
def test_a_must_in_brackets_describes_unless_it_is_said_to_the_reader(make_repo, aside, stays):
    line = f"The threshold is one of the settings ({aside}).\n"
    assert fit(repo := make_repo({"CLAUDE.md": guide(Storage=f"{STORAGE}\n{line}")}), 400).fits
    assert (line in sent(repo)) == stays


def test_a_command_that_stays_keeps_the_label_of_its_list(make_repo):
    label, command = "**Python** (`src/py/`): the interpreter\n", "- Tests: `pnpm test:wasm`\n"
    modules = f"{STORAGE}\n{label}\n- `worker.ts` holds its thread\n{command}"
    assert fit(repo := make_repo({"CLAUDE.md": guide(Modules=modules)}), 400).fits
    assert f"{label}\n{command}" in sent(repo)


def test_a_repeated_ban_is_not_cut_at_an_abbreviation(make_repo):
    ban = "Never drop a table (orders, refunds, etc.) or a view by hand."
    essay = f"{STORAGE}{ban}\n{BILLING}".replace("\n", " ").strip()
    assert fit(repo := make_repo({"CLAUDE.md": guide(Storage=f"{essay}\n")}), 400).fits
    assert f"\n- {ban}\n" in sent(repo)


@pytest.mark.parametrize(("agent", "budget", "moves"), [("claude", 3_000, False), ("codex", None, True)])
def test_reference_that_is_full_of_rules_moves_to_end_a_cut_but_not_for_a_budget(make_repo, agent, budget, moves):
    bans = [f"Never drop table {n} by hand." for n in range(12)]
    essays = "".join(f"{STORAGE}{ban} {BILLING}".replace("\n", " ").strip() + "\n\n" for ban in bans)
    plan = fit(repo := make_repo({"AGENTS.md": guide(Storage=essays, Style="Tabs.\n")}), budget, agent)
    assert (bool(plan.moves), plan.fits) == (moves, moves)
    assert all(ban in (repo / "AGENTS.md").read_text() for ban in bans)


def test_a_repeated_ban_brings_the_sentence_that_it_refers_to(make_repo):
    ban = "The ledger is written by a job. It must not be edited by hand."
    essay = f"{STORAGE}{ban}\n{BILLING}".replace("\n", " ").strip()
    assert fit(repo := make_repo({"CLAUDE.md": guide(Storage=f"{essay}\n")}), 400).fits
    assert f"\n- {ban}\n" in sent(repo)


def lines(line):
    return "".join(map(line.format, range(25)))


@pytest.mark.parametrize(
    ("title", "body", "moves"),
    [
        ("Database", lines("- `bin/rails db:task{}` - One of the tasks of the database\n"), False),
        ("Suites", lines("- `CI=true pnpm suite{}` - One of the suites of the packages\n"), False),
        ("Tips", lines("- The environment, part {}:\n  ```bash\n  make sync\n  ```\n"), False),
        ("Reading", lines("- [Part {0}](docs/part{0}.md) - How that part works\n"), False),
        ("Views", "**Use a component when:**\n" + lines("- The element has variant number {} or slots\n"), False),
        ("Timing", lines("When feature {} is unreleased, do not describe it in the manual.\n"), False),
        ("Repository overview", facts(20, "shop"), False),
        ("Apps", facts(20, "app") + "\n" + facts(2, "plan") + "\nA plan is non-negotiable.\n\nNever rush.\n", False),
        ("Scores", "| A | B |\n|---|---|\n" + lines("| {} | No time pressure, as nothing waits | ❌ No. |\n"), True),
        ("Overview", "".join(f"### Gem {n}\n\n{facts(5, 'gem')}\n" for n in range(8)), False),
        (
            "Cases",
            "### 1. A\n\nNever rush.\n" + "".join(f"\n### {n}. B\n\n{facts(5, 'b')}" for n in range(2, 7)),
            False,
        ),
        ("Collections", "```sh\n" + lines("shop collection add {} --format json # check it\n") + "```\n", True),
        ("Adding a new provider", lines("1. Add the entry for step {} to the registry.\n"), True),
        ("Releasing", lines("- Run `make release-{}` from a clean checkout.\n"), True),
        ("Releasing", lines("- Never release part {} from a branch of your own.\n"), False),
        ("Important directories", lines("- `part{}/` - One of the parts of the shop\n"), True),
    ],
)
def test_what_every_task_needs_stays_and_what_few_do_moves(make_repo, title, body, moves):
    report = fit(make_repo({"CLAUDE.md": guide(**{title: body})}), 50)
    assert [move.heading for move in report.moves] == ([title] if moves else [])


def test_what_a_subsection_leaves_behind_stands_under_its_own_pointer(make_repo):
    parts = {
        "Queues": STORAGE,
        "Caches": facts(9, "cache"),
        "Ledger": f"{facts(30, 'ledger')}\nNever edit the ledger.\n",
    }
    body = "".join(f"### {title}\n\n{text}\n" for title, text in parts.items())
    fit(repo := make_repo({"CLAUDE.md": guide(Design=body)}), 100)
    assert tree(repo)["CLAUDE.md"].partition("## Design\n\n")[2].strip().split("\n\n") == [
        "Read the [design skill](.claude/skills/design/SKILL.md) when a task involves Queues or Caches.",
        "### Ledger",
        "Read the [ledger skill](.claude/skills/ledger/SKILL.md) when a task involves this.",
        "Never edit the ledger.",
    ]


def test_tags_around_a_section_stay_and_tags_within_it_move(make_repo):
    inner = f"<details>\n{STORAGE}</details>\n"
    text = f"<DATA>\n\n## Storage\n\n{inner}</DATA>\n\n<TEAM>\n\n## Team\n\nNever rush.\n</TEAM>\n"
    assert fit(repo := make_repo({"CLAUDE.md": text}), 300).fits
    assert holders(repo, "</DATA>\n\n<TEAM>") == ["CLAUDE.md"]
    assert holders(repo, inner) == [".claude/skills/storage/SKILL.md"]


def test_a_subsection_that_joins_a_nested_file_does_not_fall_under_its_last_heading(make_repo):
    design = f"### Handlers\n\nThese live in `api/`.\n\n{STORAGE}\n#### More\n\nMore in `api/`.\n"
    files = {"AGENTS.md": guide(Design=f"Never rush.\n\n{design}"), "api/AGENTS.md": "## Tests\n\nFew.\n"}
    fit(repo := make_repo(files), 200, "codex")
    assert re.findall("(?m)^#.*", tree(repo)["api/AGENTS.md"]) == ["## Tests", "## Handlers", "### More"]


def test_a_ban_in_a_quotation_is_not_lifted_out_of_it(make_repo):
    quote = "".join(f"> {line}\n" for line in f"{facts(14, 'board')}Never delete a field.".splitlines())
    fit(repo := make_repo({"CLAUDE.md": guide(Storage=f"{STORAGE}\n{quote}")}), 700)
    assert (holders(repo, quote), STORAGE in sent(repo)) == (["CLAUDE.md"], False)


def test_the_title_stays_the_title_after_a_banner(make_repo):
    text = "# Stop\n\nThis is version two.\n\n" + guide(Storage=STORAGE, Style="Tabs.\n", Team="Small.\n")
    assert [move.heading for move in fit(make_repo({"CLAUDE.md": text}), 300).moves] == ["Storage"]


def test_a_generic_heading_is_named_after_the_one_above_and_described_by_its_paths(make_repo):
    paths = lines("- `/part{0}/` - One part of the editor, with `x{0}/` in it\n")
    fit(repo := make_repo({"CLAUDE.md": guide(Editor=f"Never rush.\n\n### Layout\n\n{paths}")}), 200)
    (skill,) = listed_skills(repo, "claude")
    assert (skill.name, skill.description[:40]) == ("editor-layout", "Editor / Layout. Covers part0/, part1/, ")


def test_a_description_names_code_but_not_its_punctuation(make_repo):
    text = f"{STORAGE}\nSums such as `... * 2` and `../` are kept in `.cache`.\n"
    fit(repo := make_repo({"CLAUDE.md": guide(Storage=text, Style="Indent with tabs.\n")}), 300)
    (skill,) = listed_skills(repo, "claude")
    assert skill.description.endswith("Covers .cache.")


def test_a_lone_subsection_moves_under_its_own_name(make_repo):
    repo = make_repo({"CLAUDE.md": guide(Work=f"### Style\n\nNever use tabs.\n\n### Storage\n\n{STORAGE}")})
    assert [move.heading for move in fit(repo, 300).moves] == ["Storage"]


def test_a_short_list_with_a_ban_stays_whole(make_repo):
    advice = "For exports:\n\n- Named ones are the habit.\n- Never export a helper.\n"
    fit(repo := make_repo({"CLAUDE.md": guide(Storage=f"{STORAGE}\n{advice}")}), 300)
    assert holders(repo, advice) == ["CLAUDE.md"]
    assert STORAGE not in sent(repo)


def test_a_list_of_a_few_essays_is_not_held_back_by_one_ban(make_repo):
    essays = "".join(f"- {' '.join(facts(20, topic).split())}\n" for topic in ("orders", "refunds", "taxes"))
    repo = make_repo({"CLAUDE.md": guide(Storage=f"Four levers:\n\n- Never drop a table by hand.\n{essays}")})
    assert fit(repo, 400).fits
    assert "Four levers:\n\n- Never drop a table by hand.\n" in sent(repo)


def test_no_section_moves_that_the_budget_can_do_without(make_repo):
    listing = BILLING.replace("The ", "- The ")  # a list goes after description, which is not enough by itself
    repo = make_repo({"CLAUDE.md": guide(Storage=facts(15, "storage"), Billing=listing)})
    assert [move.heading for move in fit(repo, 800).moves] == ["Billing"]


def test_a_small_section_gets_a_file_only_if_that_makes_all_fit(make_repo):
    project = project_in(make_repo({"CLAUDE.md": guide(Storage=facts(9, "storage"))}))
    reports = (fix(project, FixParams(budget=budget)) for budget in range(20, 200, 5))
    assert {(len(report.moves), report.fits) for report in reports} == {(0, False), (1, True)}


def test_an_imported_document_with_a_ban_keeps_its_import(make_repo):
    files = {"docs/a.md": f"Never force a push.\n\n## Storage\n\n{STORAGE}", "docs/b.md": BILLING}
    repo = make_repo({"CLAUDE.md": "@docs/a.md\n\n@docs/b.md\n", **files})
    assert [move.heading for move in fit(repo, 200).moves] == ["Storage", "docs/b.md"]
    assert "Never force a push." in sent(repo)
    assert "record number 1" not in sent(repo)


def test_an_import_of_rules_stays_though_the_first_agent_follows_no_import(make_repo):
    repo = make_repo({"AGENTS.md": guide(Storage=f"{STORAGE}\n@bans.md\n"), "bans.md": "Never force a push.\n"})
    assert fit(repo, 400, "codex claude").fits
    assert "Never force a push." in sent(repo)


def test_a_huge_section_splits_at_its_subheadings_and_small_ones_move_together(make_repo):
    topics = {name: facts(60, name) for name in ("modules", "promises", "interop")}
    small = {f"limit{n}": facts(3, f"limit{n}") for n in range(9)}
    parts = "".join(f"### {name.title()}\n\n{text}\n" for name, text in (topics | small).items())
    repo = make_repo({"CLAUDE.md": guide(Embedding=f"{parts}### Keys\n\nNever log a key.\n")})
    assert fit(repo, 600).fits
    homes = [holders(repo, text) for text in (topics | small).values()]
    assert homes == [[f".claude/skills/{name}/SKILL.md"] for name in (*topics, *["embedding"] * 9)]
    assert "### Keys\n\nNever log a key.\n" in sent(repo)


@pytest.mark.parametrize(
    ("name", "agents", "home"),
    [("CLAUDE.md", "claude", ".claude/rules/handlers.md"), ("AGENTS.md", "claude codex", "src/api/AGENTS.md")],
)
def test_a_section_about_one_folder_arrives_with_that_folders_files(make_repo, name, agents, home):
    repo = make_repo({name: guide(Handlers=f"These live in `src/api/`.\n\n{STORAGE}"), "src/api/routes.py": ""})
    assert [move.to for move in fit(repo, 300, agents).moves] == [repo / home]
    assert STORAGE not in sent(repo)
    assert STORAGE in sent(repo, read=[repo / "src/api/routes.py"])


@pytest.mark.parametrize("link", ["[the docs](docs/)", "[`docs/`](docs/)", "[one](docs/run.py)"])
def test_a_link_to_a_folder_does_not_scope_a_section_to_it(make_repo, link):
    text = f"## Commits\n\nThere are examples in {link}.\n"
    repo = make_repo({"CLAUDE.md": text, "docs/run.py": ""})
    leaving = Departure.of(project_in(repo), repo / "CLAUDE.md", sections(text)[0])
    assert list(possible_moves(leaving)) == ["skill"]


@pytest.mark.parametrize(
    ("titles", "line", "names"),
    [
        (
            ("数据库迁移", "部署流程"),
            "第{}条记录保存在自己的表里，并按日期列出。\n",
            ["bu-shu-liu-cheng", "shu-ju-ku-qian-yi"],
        ),
        (("Миграции", "Выпуск"), "Запись {} хранится в своей таблице по дате.\n", ["migratsii", "vypusk"]),
        (("🚀 Sürüm", "2. Çeviri"), "Kayıt {} kendi tablosunda tarihe göre durur.\n", ["ceviri", "surum"]),
    ],
)
def test_names_and_descriptions_come_from_the_sections_own_words(make_repo, titles, line, names):
    body = "".join(map(line.format, range(40)))
    repo = make_repo({"AGENTS.md": guide(**dict.fromkeys(titles, body))})
    fit(repo, 100)
    for agent in ("claude", "codex"):
        assert sorted(skill.name for skill in listed_skills(repo, agent)) == names
    assert all(line.format(0)[:-2] in skill.description for skill in listed_skills(repo, "claude"))


def test_a_vague_heading_gets_a_name_and_description_that_a_task_would_match(make_repo):
    body = "".join(f"- Webhook {n} from Stripe arrives twice when the refund handler is slow.\n" for n in range(40))
    fit(repo := make_repo({"CLAUDE.md": guide(Gotchas=body)}), 300)
    (skill,) = listed_skills(repo, "claude")
    assert (skill.name, "refund handler" in skill.description) == ("stripe-gotchas", True)


@pytest.mark.parametrize(
    "ignoring",
    [
        {"~/.config/git/ignore": ".claude/\n"},
        {"~/.gitconfig": "[core]\nexcludesFile = ~/mine\n", "~/mine": "SKILL.md\n"},
        {".gitignore": ".claude/\ndocs/\n"},
    ],
)
def test_moved_text_is_in_the_next_commit(make_repo, home, monkeypatch, ignoring):
    move_home(monkeypatch, home)
    fit(repo := make_repo({"CLAUDE.md": ONE_LARGE, **ignoring}), 400)
    commit(repo)
    assert set(holders(repo, STORAGE)) & set(git(repo, "ls-files").splitlines())


@pytest.mark.parametrize("name", [".claude/rules/api.md", "CLAUDE.md"])
def test_a_packages_text_does_not_become_every_packages_skill(make_repo, name):
    repo = make_repo({"CLAUDE.md": "A monorepo.\n", f"packages/api/{name}": ONE_LARGE, "packages/web/index.ts": ""})
    assert fit(repo / "packages/api", 400).fits
    assert [len(listed_skills(repo, "claude", f"packages/{each}")) for each in ("api", "web")] == [1, 0]


def test_the_user_is_told_of_a_reader_that_will_not_list_the_skill(make_repo):
    repo = make_repo({"AGENTS.md": ONE_LARGE, "CLAUDE.md": "@AGENTS.md\n", ".gitignore": ".claude/\n"})
    assert (
        "Claude Code will not list 1 new skill: git would not keep them in .claude/skills/." in fit(repo, 400).summary
    )
    assert listed_skills(repo, "codex")


def test_a_skills_folder_that_links_to_itself_does_not_stop_the_plan(make_repo):
    repo = make_repo({"CLAUDE.md": ONE_LARGE}, {".claude/skills": "skills"})
    assert fit(repo, 400).fits
    assert holders(repo, STORAGE) == ["docs/agents/storage.md"]
    assert tree(repo)["docs/agents/storage.md"].startswith("## Storage\n")


def test_a_file_that_git_tracks_is_shared_though_a_pattern_ignores_it(make_repo):
    repo = make_repo({"CLAUDE.md": ONE_LARGE, ".gitignore": "CLAUDE.md\n"})
    assert fit(repo, 400).moves == ()
    git(repo, "add", "--force", "CLAUDE.md")
    assert fit(repo, 400).fits


def test_copies_of_a_file_stay_alike_and_share_one_skill(make_repo):
    assert fit(repo := make_repo({"AGENTS.md": ONE_LARGE, "CLAUDE.md": ONE_LARGE}), 400).fits
    assert tree(repo)["AGENTS.md"] == tree(repo)["CLAUDE.md"]
    assert holders(repo, STORAGE) == [".agents/skills/storage/SKILL.md"]


def test_links_follow_a_moved_heading_and_a_renumbered_one(make_repo):
    text = guide(Storage=f"### Setup\n\n{STORAGE}\n<a id='old'></a>One more.\n", Team="### Setup\n\nNever rush.\n")
    links = "[a](../CLAUDE.md#setup) [b](/CLAUDE.md#old) [c](../CLAUDE.md#setup-1) [d](../CLAUDE.md#storage)\n"
    fit(repo := make_repo({"CLAUDE.md": text, "docs/a.md": links}), 300)
    assert tree(repo)["docs/a.md"] == (
        "[a](../.claude/skills/storage/SKILL.md#setup) [b](/.claude/skills/storage/SKILL.md#old) "
        "[c](../CLAUDE.md#setup) [d](../CLAUDE.md#storage)\n"
    )


@pytest.mark.parametrize(
    ("text", "keep"),
    [
        (TWO_LARGE, ("storage",)),
        (TWO_LARGE.replace("## Storage", "## 💾 `Storage`"), ("## Storage",)),
        (TWO_LARGE.replace("## Storage\n", "## Storage\n<!-- tare-keep -->\n"), ()),
        (TWO_LARGE.replace("## Storage\n", "## Storage\n<!-- tare-keep -->\n### Tables\n"), ()),
        (TWO_LARGE.replace("## Storage", "<!-- BEGIN x -->\n## Storage").replace("## Bi", "<!-- END x -->\n## Bi"), ()),
    ],
    ids=["flag", "flag without marks", "comment", "comment above", "generated"],
)
def test_a_pinned_section_stays(make_repo, text, keep):
    repo = make_repo({"CLAUDE.md": text})
    assert [move.heading for move in fit(repo, 1700, keep=keep).moves] == ["Billing"]
    assert holders(repo, STORAGE) == ["CLAUDE.md"]


def test_move_takes_the_named_section_even_if_it_is_rules_and_all_fits(make_repo):
    repo = make_repo({"CLAUDE.md": guide(Storage=STORAGE, Releases="Never release on a Friday.\n")})
    assert [move.reason for move in fit(repo, move=("Releases",)).moves] == ["asked for"]
    assert holders(repo, "\nNever release on a Friday.\n") == [".claude/skills/releases/SKILL.md"]


@pytest.mark.parametrize(
    ("steering", "words"),
    [({"keep": ("Storge",)}, "has the heading “Storge”"), ({"keep": ("Storage",), "move": ("Storage",)}, "is pinned")],
)
def test_steering_that_cannot_be_followed_is_refused(make_repo, steering, words):
    with pytest.raises(TareError, match=words):
        fit(make_repo({"CLAUDE.md": ONE_LARGE}), 400, **steering)


def test_the_plan_as_json_is_what_write_does_and_the_summary_comes_before_the_diff(make_repo, home):
    repo = make_repo({"CLAUDE.md": TWO_LARGE})
    words = ("fix", repo, "--budget", 1700, "--keep", "Billing")
    plan = json.loads(tare(*words, "--format", "json", home=home).stdout)
    (move,) = plan["moves"]
    assert (plan["fits"], move["path"], move["heading"]) == (True, str(repo / "CLAUDE.md"), "Storage")
    assert 500 < move["tokens"] < 1200
    assert "| Storage | CLAUDE.md | .claude/skills/storage/SKILL.md |" in plan["summary"]
    assert tare(*words, home=home).stdout.startswith(f"{plan['summary']}\n\ndiff --git ")
    assert tree(repo) == {"CLAUDE.md": TWO_LARGE}
    assert tare(*words, "--write", home=home).returncode == 0
    assert STORAGE in Path(move["to"]).read_text()
