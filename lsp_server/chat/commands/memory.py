"""/memory."""

import asyncio
import contextlib
from pathlib import Path

from lsp_server.api.instruction_levels import create_instruction_file, missing_instruction_files
from lsp_server.base.categories import CategoryId
from lsp_server.base.errors import TareError
from lsp_server.base.secrets import title_of
from lsp_server.base.wording import plural, tokens_label
from lsp_server.chat import memory as topics
from lsp_server.chat.cards import card_entry, for_a_chat, send, update
from lsp_server.chat.chat import Chat
from lsp_server.chat.choices import consent_record
from lsp_server.chat.commands.arguments import first_word
from lsp_server.chat.commands.subject import Subject, subject_of
from lsp_server.chat.commands.switches import allow_button, category_cost
from lsp_server.chat.prompt import Prompt
from lsp_server.chat.store import make_folder
from lsp_server.chat.transcript import Button, Card, CardSection, Row, TranscriptEntry
from lsp_server.usage.report import SourceUsage

# By scope, but for rules and for settings that await consent, which stand together whatever their scope.
_SECTION_TITLES = {
    "managed": "Managed",
    "user": "User",
    "project": "Project",
    "local": "Local",
    "plugin": "Plugins",
    "rule": "Rules",
    "outside": "Outside the project",
}
_USAGE = "Say /memory, or add: manage, create user|project|local, add TOPIC: TEXT, forget TOPIC or allow FILE."


async def memory(chat: Chat, text: str) -> TranscriptEntry:
    subject, text = await subject_of(chat, text)
    (verb, rest), prompt = first_word(text), await subject.prompt()
    root = prompt.project.root
    match verb:
        case "":
            return await asyncio.to_thread(_levels, subject, prompt)
        case "create":
            path = await asyncio.to_thread(create_instruction_file, prompt.project, prompt.loadout.agent.id, rest)
            chat.host.show_file(path)
            return await asyncio.to_thread(_levels, subject, await subject.prompt())
        case "allow":
            if Path(rest) not in prompt.awaiting_consent:
                raise TareError("No file of that path waits for your consent.")
            chat.record(consent_record(Path(rest), agreed=True))
            return await asyncio.to_thread(_levels, subject, await subject.prompt())
        case "add":
            topics.refuse_secrets(rest, chat.secrets)
            topic, words = first_word(rest)
            if not topic.endswith(":"):  # it may be the start of the sentence, such as "Never"
                words = rest
            await asyncio.to_thread(topics.save, root, topic, "preference", words[:100], words)
        case "forget":
            named = [each for each in topics.read_topics(prompt.project.snapshot, root) if each.path.stem == rest]
            if not named:
                raise TareError(f"There is no topic “{rest}”. /memory manage lists them.")
            await asyncio.to_thread(topics.forget, root, named[0])
        case _ if verb != "manage":
            raise TareError(_USAGE)
    return _manage(await chat.prompt())


def _levels(subject: Subject, prompt: Prompt) -> TranscriptEntry:
    sources = [
        source for source in prompt.report.sources if source.category_id == CategoryId.MEMORY_FILES and source.path
    ]
    rows: dict[str, list[Row]] = {section: [] for section in _SECTION_TITLES}
    for source in sources:
        if source.path and not source.path.is_relative_to(topics.memory_folder(prompt.project.root)):
            section = "rule" if source.kind == "rule" else source.scope
            rows.get(section, rows["project"]).append(_file_row(prompt, source))
    with_a_row = {prompt.project.snapshot.real(source.path) for source in prompt.report.sources if source.path}
    rows["outside"] = [_settings_row(prompt, path) for path in prompt.awaiting_consent if path not in with_a_row]
    for level, (path, obstacle) in missing_instruction_files(prompt.project, subject.agent).items():
        create = () if obstacle else (update("Create", subject.command("/memory", f"create {level}")),)
        rows[level].append(Row(prompt.project.name(path), obstacle, "no file", dimmed=True, actions=create))
    sections = [CardSection(title, tuple(rows[section])) for section, title in _SECTION_TITLES.items() if rows[section]]
    total = category_cost(prompt, CategoryId.MEMORY_FILES)
    summary = f"Together {total} on every request. Instructions are context, not enforcement."
    if subject.is_own:
        sections.append(CardSection("Auto-memory", (_auto_memory_row(prompt, send("Manage", "/memory manage")),)))
    card = Card(f"Memory of {prompt.loadout.agent.name}", tuple(sections), summary=summary)
    return card_entry(card, view=subject.command("/memory"))


def _file_row(prompt: Prompt, source: SourceUsage) -> Row:
    real = source.path and prompt.project.snapshot.real(source.path)
    figures = {"lazy": f"{tokens_label(source.size)} on demand", "ignored": "not sent"}
    detail = for_a_chat(source.reason or "")
    if not detail and source.kind == "import":
        detail = "imported"
    actions = []
    if real and real in prompt.awaiting_consent:
        actions.append(allow_button(real))
    return Row(
        source.name,
        detail,
        figures.get(source.state) or tokens_label(source.tokens),
        str(source.path),
        source.cut_at_line,
        dimmed=source.state in figures,
        warning=source.cut_at_line is not None,
        actions=tuple(actions),
    )


def _settings_row(prompt: Prompt, path: Path) -> Row:
    detail = "What it declares is not sent without your consent."
    return Row(prompt.project.name(path), detail, "not sent", str(path), dimmed=True, actions=(allow_button(path),))


def _auto_memory_row(prompt: Prompt, first: Button) -> Row:
    root, is_on = prompt.project.root, prompt.setup.auto_memory
    folder, saved = topics.memory_folder(root), topics.read_topics(prompt.project.snapshot, root)
    with contextlib.suppress(OSError):
        make_folder(folder)  # so that it can be opened
    tokens = sum(source.tokens or 0 for source in prompt.report.sources if source.path == folder / topics.INDEX)
    actions = (first, Button("Open folder", "open", str(folder)))
    if not prompt.setup.endpoint:
        detail = "Only Tare's own chat loads these, once a model is connected."
        return Row(plural(len(saved), "topic"), detail, "not sent", actions=actions)
    verb = "off" if is_on else "on"
    return Row(
        plural(len(saved), "topic"),
        "Tare's chat saves and loads these." if is_on else "Off: Tare's chat neither saves nor loads topics.",
        tokens_label(tokens) if is_on else "off",
        actions=(*actions, update(f"Turn {verb}", f"/config auto-memory {verb}")),
    )


def _manage(prompt: Prompt) -> TranscriptEntry:
    def row(topic: topics.Topic) -> Row:
        name = topic.path.stem
        forget = update("Forget", f"/memory forget {name}", confirm=f"Delete the topic “{name}” for good?")
        about = f"{topic.kind}: {title_of(topic.text, 300)}"
        cost = tokens_label(prompt.loadout.model.count(topic.line))
        return Row(name, about, cost, str(topic.path), actions=(Button("Edit", "open", str(topic.path)), forget))

    rows = tuple(map(row, topics.read_topics(prompt.project.snapshot, prompt.project.root)))
    sections = [CardSection("", (_auto_memory_row(prompt, Button("Add a note", "fill", "/memory add notes: ")),))]
    if rows:
        sections.append(CardSection("Topics", rows))
    return card_entry(Card("Auto-memory", tuple(sections)), view="/memory manage")
