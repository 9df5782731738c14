"""Files, memory and budgets that are too large."""

from collections.abc import Iterator

from lsp_server.agents.agent import Loadout
from lsp_server.agents.mechanisms.caps import MOVE_SECTIONS
from lsp_server.agents.registry import AGENTS
from lsp_server.agents.sources import Finding, Source
from lsp_server.base.wording import listed, percent, short_number
from lsp_server.checks.problem import AgentFinding
from lsp_server.file_costs.costs import heaviest_sections
from lsp_server.markdown.spans import line_span
from lsp_server.project.project import Project
from lsp_server.project.settings import setting_line, settings_file
from lsp_server.tokens.counting import count_ahead, is_surely_within


def too_large(project: Project, loadout: Loadout) -> Iterator[AgentFinding]:
    limits, model = project.settings.thresholds, loadout.model
    memory, most_memory = loadout.memory_files(), limits.memory_limit(model.window)

    def may_exceed(limit: int, sources: list[Source]) -> bool:
        texts = [source.own_text for source in sources]
        if is_surely_within(texts, limit, model.tokenizer):
            return False
        count_ahead(source.own_text for source in memory)
        return True

    for source in memory:
        is_long = may_exceed(limits.file_tokens, [source])
        if is_long and source.path and (tokens := source.tokens(model)) > limits.file_tokens:
            text = project.snapshot.text(source.path)
            size, limit = short_number(tokens), short_number(limits.file_tokens)
            if size == limit:
                size, limit = f"{tokens:,}", f"{limits.file_tokens:,}"
            cause = f"{size} tokens on every request, over the limit of {limit}"
            heaviest = heaviest_sections(text, source, model)
            remedy = "Move what few tasks need to a skill or a scoped rule"
            if heaviest:
                cause += f"; the heaviest {'sections are' if heaviest[1:] else 'section is'} {listed(heaviest)}"
            finding = Finding("file-too-large", source.path, line_span(text, 0), "Large for", cause, remedy)
            yield AgentFinding(finding, loadout, tokens=tokens)
    if may_exceed(most_memory, memory) and (total := sum(source.tokens(model) for source in memory)) > most_memory:
        path = max(memory, key=lambda source: source.tokens(model)).path
        assert path
        cause = f"{short_number(total)} tokens, {percent(total, model.window)} of its window; "
        cause += _largest(project, loadout, memory)
        remedy = "Trim them, and turn heavy @ imports into pointers"
        span = line_span(project.snapshot.text(path), 0)
        yield AgentFinding(
            Finding("memory-too-large", path, span, "Memory files are large for", cause, remedy), loadout, tokens=total
        )


def over_budget(project: Project) -> Iterator[AgentFinding]:
    for name, budget in project.settings.budget.items():
        loadout = project.shared_loadout(AGENTS[name])
        if (tokens := project.own_tokens(loadout)) > budget:
            path = settings_file(project.snapshot, project.root)
            span = setting_line(project.snapshot.text(path), "budget", name)
            cause = f"{tokens:,} tokens on every request, {tokens - budget:,} over the budget of {budget:,}; "
            cause += _largest(project, loadout, project.own_sources(loadout))
            if unknown := loadout.unknown_settings():
                cause = f"unless {project.name(unknown[0].path)}, which Tare cannot read, switches some off, {cause}"
            yield AgentFinding(
                Finding("over-budget", path, span, "Over budget for", cause, MOVE_SECTIONS), loadout, tokens=tokens
            )


def _largest(project: Project, loadout: Loadout, sources: list[Source]) -> str:
    costs = sorted(((source.tokens(loadout.model), source.real) for source in sources if source.real), reverse=True)[:3]
    names = listed(f"{project.name(path)} ({short_number(tokens)})" for tokens, path in costs)
    return f"the largest {'are' if costs[1:] else 'is'} {names}"
