"""The chat panel, against a scripted model. The tests share one window, and each starts a new chat."""

import json
import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.support.driver import lay_out
from tests.support.endpoint import ScriptedEndpoint
from tests.support.vscode import until

pytestmark = pytest.mark.real

KEY = "key-for-the-scripted-model"
FILES = {
    "repo/AGENTS.md": "# Shop\n\nAmounts are whole cents.\n",
    "repo/price.py": "PRICE = 1\n",
    "repo/orders.txt": "".join(f"order {number} is paid and packed\n" for number in range(400)),
}
MARKUP = """\
<script>document.body.dataset.ran = 1</script><img src=x onerror="document.body.dataset.ran = 1">

<iframe src="about:blank"></iframe><style>body { display: none }</style><b>not bold</b> but **bold**

![picture](http://127.0.0.1:{port}/picture.png) [script](javascript:alert(1)) [command](command:tare.newChat)
[a file](price.py#L1)
"""


@pytest.fixture(scope="module")
def model():
    with ScriptedEndpoint() as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def window(open_window, tmp_path_factory, model):
    root = tmp_path_factory.mktemp("panel")
    lay_out(root, FILES)
    with open_window(root, "AGENTS.md") as window:
        window.page.locator('.activitybar a[aria-label^="Tare"]').click()
        window.panel.get_by_role("main").get_by_role("button", name="Connect a model").click()
        window.connect(model.url, "gpt-5.5", KEY)
        yield window


@pytest.fixture
def panel(window, model):
    model.steps.clear()
    new_chat(window)
    return window.panel


def new_chat(window):
    window.command("Tare: New Chat")
    expect(window.panel.locator(".welcome")).to_be_visible()
    expect(window.panel.get_by_role("textbox")).to_be_focused()


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def last(panel):
    return panel.get_by_role("article").last


def test_chat_approval_context_compact_undo_clear_memory_and_reload(window, panel, model):
    edit = ("edit", {"path": "price.py", "old_text": "PRICE = 1", "new_text": "PRICE = 2"})
    model.steps += [{"calls": [("read", {"path": "orders.txt"})]}, {"calls": [edit]}, "The price is **two** now."]
    window.say("Double the price")
    expect(panel.locator(".waiting .diff .added")).to_have_text("+PRICE = 2")
    assert (window.repo / "price.py").read_text() == "PRICE = 1\n"
    button(panel, "Allow").click()
    expect(last(panel).locator("strong")).to_have_text("two")
    assert (window.repo / "price.py").read_text() == "PRICE = 2\n"
    assert "Amounts are whole cents" in json.dumps(model.requests[-1])

    window.say("/context")
    expect(last(panel).locator(".grid .cell")).to_have_count(100)
    expect(last(panel).locator(".legend li", has_text="Messages")).to_contain_text(re.compile(r"\dk tokens"))
    meter = panel.locator(".meter-figure")
    full = meter.inner_text()
    expect(last(panel).locator(".headline")).to_contain_text(full)

    window.say("/compact the price")
    expect(last(panel)).to_contain_text("Compacted")
    expect(meter).not_to_have_text(full)
    button(last(panel), "Undo").click()
    expect(meter).to_have_text(full)

    window.say("/clear")
    expect(panel.get_by_role("article")).to_have_count(1)
    model.steps.append("A fresh start.")
    window.say("Hello again")
    expect(last(panel)).to_have_text("A fresh start.")
    assert not re.search("Double the price|/context|/clear", json.dumps(model.requests[-1]["messages"][1:]))

    window.command("View: Close All Editors")
    window.say("/memory")
    last(panel).get_by_title(str(window.repo / "AGENTS.md"), exact=True).click()
    expect(window.line("Amounts are whole cents")).to_be_visible()

    shown = panel.get_by_role("article").all_text_contents()
    window.page.reload()
    expect(panel.get_by_role("article")).to_have_text(shown)
    window.say("Still there?")
    expect(last(panel)).to_have_text("Done.")
    assert "A fresh start." in json.dumps(model.requests[-1])
    assert model.headers[-1]["authorization"] == f"Bearer {KEY}"


def test_html_and_script_stay_text(window, panel, model):
    model.steps.append(MARKUP.replace("{port}", str(model.server_port)))
    window.say("<u>Show</u> me")
    reply = panel.get_by_role("article", name="Reply")
    expect(reply.get_by_role("link")).to_have_text(["Image: picture", "a file"])
    expect(reply).to_contain_text("<script>document.body.dataset.ran = 1</script><img src=x")
    expect(panel.get_by_role("article", name="You")).to_have_text("<u>Show</u> me")
    expect(reply.locator("strong")).to_have_text("bold")
    expect(panel.locator("main").locator("script, img, iframe, style, b, u")).to_have_count(0)
    assert panel.locator("body").get_attribute("data-ran") is None
    reply.get_by_role("link", name="a file").click()
    expect(window.line("PRICE = ")).to_be_visible()


def test_the_keyboard_completes_refuses_and_stops(window, panel, model):
    box, keyboard = panel.get_by_role("textbox"), window.page.keyboard
    expect(box).to_be_focused()
    keyboard.type("/compar")
    expect(panel.get_by_role("option")).to_have_count(1)
    keyboard.press("Tab")
    expect(box).to_have_value(re.compile("/compare ?$"))
    keyboard.press("Enter")
    expect(last(panel)).to_contain_text(re.compile("Claude Code.*Codex"))

    model.steps += [{"calls": [("run", {"command": "touch ran"})]}, {"text": "Then I will think", "then": "hang"}]
    keyboard.type("Go\n")
    expect(panel.get_by_role("status")).to_contain_text("Approval needed")
    keyboard.press("Shift+Tab")
    expect(button(panel, "Refuse")).to_be_focused()
    keyboard.press("Enter")
    expect(last(panel)).to_contain_text("Then I will think")
    keyboard.press("Escape")
    expect(panel.locator(".assistant.stopped")).to_contain_text("Then I will think")
    assert not (window.repo / "ran").exists()


def test_a_hidden_panel_keeps_the_reply_and_the_draft(window, panel, model):
    model.steps.append({"calls": [("read", {"path": "price.py"})], "text": "one two three four", "delay": 0.2})
    window.say("Count")
    panel.get_by_role("textbox").fill("half a thought")
    window.command("View: Show Explorer")
    until(lambda: "one two three four" in json.dumps(model.requests[-1:]))
    window.command("Tare: Open Chat")
    expect(panel.get_by_role("article", name="Reply")).to_have_text(["one two three four", "Done."])
    expect(panel.get_by_role("textbox")).to_have_value("half a thought")


def test_a_server_killed_in_mid_reply_comes_back_with_the_chat(window, panel, model):
    model.steps.append({"text": "Half of a reply", "then": "hang"})
    window.say("Remember the word quince")
    expect(last(panel)).to_contain_text("Half of a reply")
    [server] = window.server_ids()
    os.kill(server, signal.SIGKILL)
    expect(panel.locator(".assistant.stopped")).to_contain_text("Half of a reply")
    window.say("Go on")
    expect(last(panel)).to_have_text("Done.")
    assert "quince" in json.dumps(model.requests[-1])


def test_a_long_reply_streams_whole_and_its_chat_can_be_resumed(window, panel, model):
    words = " ".join(f"word{number}" for number in range(3000))
    model.steps.append({"text": words, "then": "hang"})
    window.say("Count to three thousand")
    expect(panel.locator(".assistant.running")).to_have_text(words)
    new_chat(window)
    window.say("/chats")
    button(panel, "Resume: Count to three thousand").click()
    expect(panel.locator(".assistant.running")).to_have_text(words)
    panel.get_by_role("button", name="Stop").click()
    expect(panel.locator(".assistant.stopped")).to_contain_text(words)


def test_a_double_click_approves_one_command(window, panel, model):
    model.will_call(("run", {"command": "true"}), ("run", {"command": "touch second"}))
    window.say("Run both")
    button(panel, "Run").dblclick(delay=120)
    expect(panel.locator(".waiting")).to_contain_text("touch second")
    button(panel, "Refuse").click()
    expect(last(panel)).to_have_text("Done.")
    expect(panel.get_by_role("textbox")).to_be_focused()
    assert not (window.repo / "second").exists()


def test_an_edit_opens_as_a_diff_and_goes_through_the_buffer(window, panel, model):
    (path := window.repo / "tax.py").write_text("RATE = 19  # percent\n")
    edit = ("edit", {"path": "tax.py", "old_text": "19", "new_text": "21"})
    diff_tab = window.page.locator(".tab", has_text="tax.py (proposed)")
    window.open("tax.py")
    window.line("RATE").click()
    window.page.keyboard.press("End")
    window.page.keyboard.type("!")
    model.will_call(edit)
    window.say("Raise the tax")
    expect(diff_tab).to_be_visible()
    expect(panel.locator(".waiting .added mark")).to_have_text("21")
    button(panel, "Allow").click()
    expect(last(panel)).to_have_text("Done.")
    expect(diff_tab).to_have_count(0)
    assert "unsaved changes" in model.results[-1] and "19" in path.read_text()

    window.command("File: Revert File")
    model.will_call(edit)
    window.say("Again")
    button(panel, "Allow").click()
    expect(panel.get_by_role("article", name="Reply")).to_have_count(2)
    assert path.read_text() == "RATE = 21  # percent\n"
    expect(panel.get_by_role("textbox")).to_be_focused()
    window.line("RATE = 21").click()
    window.page.keyboard.press("Control+z")
    expect(window.line("RATE = 19")).to_be_visible()
    window.command("File: Revert File")


def test_a_wait_says_what_for_a_message_queues_and_a_failure_has_retry(window, panel, model):
    box = panel.get_by_role("textbox")
    model.steps += [{"then": "hang"}, {"text": "Half", "then": "drop"}]
    window.say("Hello")
    expect(panel.locator(".wait")).to_have_text(re.compile(r"Waiting for gpt-5.5 at 127.0.0.1:\d+… \d+\ss"))
    window.page.keyboard.type("And this\n")
    expect(panel.locator(".user.queued")).to_contain_text("And this")
    panel.get_by_role("button", name="Stop").click()
    expect(box).to_be_focused()
    button(panel.locator(".user.stopped"), "Edit").click()
    expect(box).to_have_value("And this")
    window.page.keyboard.press("Enter")
    button(panel, "Retry").click()
    expect(last(panel)).to_have_text("Done.")
    expect(button(panel, "Retry")).to_have_count(0)
    assert model.sent.count("And this") == 1


def test_the_keyboard_updates_a_card_in_place_and_a_mistake_comes_into_view(window, panel):
    box, keyboard = panel.get_by_role("textbox"), window.page.keyboard
    keyboard.type("/config \n")
    for before, after in (("on", "off"), ("off", "on")):
        expect(button(panel, f"Turn {before}: Auto-memory")).to_be_visible()
        keyboard.press("Shift+Tab")
        keyboard.press("Enter")
        expect(button(panel, f"Turn {after}: Auto-memory")).to_be_visible()
        expect(box).to_be_focused()
    expect(panel.get_by_role("article")).to_have_count(2)
    window.say("/context")
    expect(panel.locator(".legend")).to_be_visible()
    keyboard.type("/compcat keep the API\n")
    expect(button(panel, "Use /compact")).to_be_in_viewport()


def test_connecting_the_same_model_again_overrules_the_chats_choice(window, panel, model):
    chip = panel.get_by_title("Connect a model")
    connected = chip.inner_text()
    window.say("/config model chosen")
    expect(chip).to_have_text("chosen")
    chip.click()
    window.connect(model.url, connected, "")
    expect(chip).to_have_text(connected)


def test_the_key_reaches_no_file_and_no_other_endpoint(window, panel):
    window.command("Developer: Set Log Level...")
    window.choose("Trace")
    (window.repo / ".vscode").mkdir()
    (window.repo / ".vscode/settings.json").write_text('{"tare.trace.server": "verbose"}')
    until(lambda: '"apiKey"' in window.logs())
    with ScriptedEndpoint("From the other model.") as other:
        window.command("Tare: Connect a Model...")
        window.connect(other.url, "other-model", "")
        window.say("Who are you?")
        expect(last(panel)).to_have_text("From the other model.")
        assert KEY not in json.dumps(other.headers)
    assert not [path for path in window.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
