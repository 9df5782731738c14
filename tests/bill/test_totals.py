"""The rows add up to what the provider reported, each request once, at the price that it paid."""

import json
import random
from datetime import timedelta

import pytest
from genai_prices import Usage, calc_price

from lsp_server.base.errors import TareError
from lsp_server.base.folders import cache_folder
from lsp_server.bill import wording
from lsp_server.sessions.billing import scanning
from tests.bill.history import OUTPUT, PLAIN, READ, START, WRITE, Talk, bill_of, rows
from tests.support.core import prose
from tests.usage.records import CODEX, GEMINI, boundary, codex, said, token_count, write


@pytest.fixture
def repo(make_repo):
    return make_repo({})


def test_a_request_counts_once_however_many_forks_copied_it(repo, home):
    parent = Talk(repo).say().reply(20_000).say().reply(20_000).say().reply(20_000)
    Talk(repo, parent.records).say().reply(20_000).save(home, "fork")
    parent.say().reply(20_000).save(home)
    found = bill_of(repo, home)
    assert (found.requests, found.input_tokens, found.output_tokens) == (5, 100_000, 25)


def test_replies_that_a_proxy_numbered_alike_are_not_one(repo, home):
    Talk(repo).say().reply(9000, id="msg_1").save(home)
    Talk(repo, time=START + timedelta(hours=1)).say().reply(9000, id="msg_1").save(home, "two")
    assert bill_of(repo, home).requests == 2


def test_a_subagent_is_paid_for_and_has_a_context_of_its_own(repo, home):
    path = Talk(repo).say().reply(20_000).say().reply(20_020).save(home)
    helper = Talk(repo, isSidechain=True, agentId="x").say().call("Grep", "a" * 3600, plain=5000).reply(6100)
    write(path.with_suffix("") / "subagents/agent-x.jsonl", helper.records)
    found = bill_of(repo, home)
    assert (found.conversations, found.requests, found.input_tokens) == (1, 4, 51_120)
    assert rows(found)["results:Grep"].tokens == pytest.approx(1000, rel=0.1)


def test_every_pass_of_a_request_is_paid_for_at_its_models_price(repo, home):
    def part(kind, tokens, **more):
        return {"type": kind, "input_tokens": tokens, "output_tokens": 0, **more}

    passes = [
        part("message", 60_000),
        part("advisor_message", 62_000, model="claude-opus-4-6"),
        part("message", 61_000),
    ]
    talk = Talk(repo).say()
    for _ in ("each line", "repeats it"):
        talk.reply(121_000, id="m", usage={"iterations": passes})
    talk.save(home)
    found = bill_of(repo, home)
    assert (found.requests, found.input_tokens) == (1, 183_000)
    assert found.cost == pytest.approx(121_000 * PLAIN + 62_000 * 5e-6)


@pytest.mark.parametrize("copies", [False, True])
def test_a_codex_fork_pays_only_for_its_own_requests(copies, repo, home):
    def turn(words, tokens, spent):
        items = [codex("response_item", **said(role, words)) for role in ("user", "assistant")]
        return [{**each, "timestamp": START.isoformat()} for each in (*items, *[token_count(tokens, spent)] * 2)]

    day = home / ".codex/sessions/2027/01/02"
    shared = [
        codex("session_meta", id="a", cwd=str(repo)),
        codex("turn_context", model="gpt-5.5"),
        *turn("a", 900, 900),
    ]
    size = write(day / "rollout-a.jsonl", shared).stat().st_size
    write(day / "rollout-a.jsonl", [*shared, *turn("b", 950, 1850)])
    base = {} if copies else {"history_base": {"thread_id": "a", "end_byte_offset": size}}
    inherited = shared if copies else []
    write(
        day / "rollout-b.jsonl",
        [codex("session_meta", id="b", cwd=str(repo), **base), *inherited, *turn("c", 950, 1850)],
    )
    found = bill_of(repo, home)
    assert (found.requests, found.input_tokens, found.cost) == (3, 2800, pytest.approx(2800 * 5e-6))


@pytest.mark.parametrize("place", [0, 1, 2])
def test_codex_saves_a_count_before_a_call_after_it_or_after_its_result(place, repo, home):
    records = [codex("session_meta", id="a", cwd=str(repo)), codex("response_item", **said("user", "go"))]
    for n, (tokens, size) in enumerate([(5000, 36_000), (15_100, 10), (15_200, 10)]):
        step = [
            codex("response_item", type="function_call", name=f"tool{n}", arguments="{}", call_id=str(n)),
            codex("response_item", type="function_call_output", call_id=str(n), output="x" * size),
        ]
        records += [*step[:place], token_count(tokens, n + 1), *step[place:]]
    write(home / ".codex/sessions/2027/01/02/rollout-a.jsonl", records)
    found = rows(bill_of(repo, home))
    assert found["results:tool0"].tokens == pytest.approx(20_000, rel=0.02) and "unexplained" not in found


def test_codex_and_gemini_name_the_tool_whose_output_is_paid_for(repo, home):
    write(home / ".codex/sessions/2027/01/02/rollout-1.jsonl", [*CODEX[:11], *CODEX[13:14], token_count(9200, 18_200)])
    write(home / ".gemini/tmp/shop/chats/session-1.jsonl", GEMINI)
    found = bill_of(repo, home, all=True)
    assert (found.agents, found.requests, found.input_tokens) == (("codex", "gemini"), 4, 42_700)
    assert [rows(found)[f"results:{tool}"].uses for tool in ("exec_command", "read_file")] == [1, 1]


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "claude-opus-4-6", "gpt-5.5"])
@pytest.mark.parametrize("size", [50_000, 400_000])
def test_the_total_is_the_list_price(model, size, repo, home):
    Talk(repo).say().reply(size // 10, size * 7 // 10, size // 5, 900, model=model).save(home)
    usage = Usage(input_tokens=size, cache_read_tokens=size * 7 // 10, cache_write_tokens=size // 5, output_tokens=900)
    assert bill_of(repo, home).cost == pytest.approx(float(calc_price(usage, model).total_price))


def test_a_result_is_paid_for_once_as_new_and_then_from_the_cache(repo, home):
    talk = Talk(repo).say().call("Read", "x" * 33_000, written=20_000, output=100).reply(read=20_000, written=10_100)
    talk.say("").reply(read=30_100, written=5).save(home)
    found = rows(bill_of(repo, home))
    assert (found["results:Read"].tokens, found["results:Read"].uses) == (20_000, 1)
    assert found["results:Read"].cost == pytest.approx(10_000 * (WRITE + READ))
    assert found["dialogue"].cost > 110 * OUTPUT


def test_growth_that_no_text_accounts_for_is_unexplained(repo, home):
    Talk(repo).say().call("Bash", "ok", plain=20_000).reply(30_000).save(home)
    assert rows(bill_of(repo, home))["unexplained"].tokens == pytest.approx(9850, abs=100)


def test_history_that_the_file_lacks_is_not_called_fixed_cost(repo, home):
    talk = Talk(repo).say().say().reply(180_000)
    Talk(repo, talk.records[1:]).save(home)
    assert rows(bill_of(repo, home))["unexplained"].tokens > 140_000


def test_an_unknown_model_has_no_money_and_a_floor_is_marked(repo, home):
    Talk(repo).say().reply(900, model="house-model").save(home)
    found = bill_of(repo, home)
    assert {found.cost, *(row.cost for row in found.rows)} == {None}
    assert "$" not in wording.headline(found)
    Talk(repo).say().reply(100_000, output=0).save(home, "two")
    assert wording.headline(bill_of(repo, home)).startswith("≥ $0.30 for this project")


def test_the_period_goes_by_each_requests_time(repo, home, tmp_path):
    Talk(repo, time=START - timedelta(days=40)).say().reply(1000).say(after=35 * 86_400).reply(2000).save(home)
    Talk(tmp_path / "gone").say().reply(4000).save(home)
    asked = [{}, {"since": "60d"}, {"since": "1d"}, {"since": "1900-01-01"}, {"all": True}, {"agent": "codex"}]
    assert [bill_of(repo, home, **params).input_tokens for params in asked] == [2000, 3000, 0, 3000, 6000, 0]
    for wrong in ({"since": "soon"}, {"agent": "cursor"}):
        with pytest.raises(TareError):
            bill_of(repo, home, **wrong)


def random_talk(repo, chance):
    talk, size, total = Talk(repo).say(), 12_000, 0
    for _ in range(25):
        size = max(1, size + chance.choice([0, 40, 900, 15_000, -700, -30_000]))
        read = chance.choice([0, chance.randrange(size)])
        counts = {"read": read, "written": size - read, "output": chance.randrange(3000)}
        counts["model"] = chance.choice(["claude-sonnet-4-5"] * 9 + ["claude-opus-4-7", "house"])
        talk.call(chance.choice(["Read", "mcp__db__get"]), "é" * chance.randrange(4000), **counts)
        total += size
        if chance.random() < 0.3:
            talk.say(after=chance.choice([0, 9000 / 25]))
        if chance.random() < 0.1:
            talk.records.append(boundary(f"b{size}"))
    return talk, total


@pytest.mark.parametrize("seed", range(12))
def test_a_file_read_as_it_grows_gives_the_bill_of_one_read_whole(seed, repo, home):
    chance = random.Random(seed)
    talk, total = random_talk(repo, chance)
    text = (path := talk.save(home)).read_bytes()
    whole = bill_of(repo, home)
    assert whole.input_tokens == total
    for end in (*sorted(chance.sample(range(1, len(text)), 5)), len(text)):
        path.write_bytes(text[:end])
        grown = bill_of(repo, home)
    assert grown == whole


def test_only_what_was_appended_is_read_again(repo, home, monkeypatch):
    talk = Talk(repo).say().reply(1000).say().reply(1100)
    talk.save(home)
    bill_of(repo, home)
    lines = []
    monkeypatch.setattr(scanning, "parse_record", lambda line: lines.append(line) or json.loads(line))
    talk.say().reply(1200).save(home)
    assert [bill_of(repo, home).requests for _ in range(2)] == [3, 3]
    assert len(lines) == 2


def test_a_damaged_line_costs_only_itself(repo, home):
    talk = Talk(repo).say("half a pair: \ud83d").reply(1000).say().reply(1100)
    first, *rest = talk.records
    wrong = ['{"type": "assis', "\0\0", "[1]", {"type": "assistant", "message": 7}, {"type": "attachment"}]
    write(talk.save(home), ["\ufeff" + json.dumps(first), *wrong, *rest, '{"type": "assistant", "mess'], ending="")
    found = bill_of(repo, home)
    assert (found.input_tokens, found.notes[0].partition(" of ")[0]) == (2100, "Skipped 4 damaged lines")


def test_no_secret_and_no_text_reaches_a_row_or_the_cache(repo, home):
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    talk = Talk(repo).attach("hook_success", key, hookEvent="SessionStart", command="brief -u me:hunter2", content=key)
    talk.say(prose(3, "private")).call(f"mcp__{key}__get", key, {"skill": key}, plain=9000).reply(9100).save(home)
    found = bill_of(repo, home)
    stored = repr(found) + "".join(path.read_text() for path in (cache_folder() / "ledgers").iterdir())
    assert "hook:SessionStart" in rows(found)
    assert [word for word in (key, "hunter2", "private") if word in stored.replace(str(repo), "")] == []
