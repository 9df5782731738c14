"""Which hook printed what."""

import functools
from collections.abc import Sequence

from lsp_server.agents.sources import Finding, Piece, Source
from lsp_server.base.secrets import masked_text
from lsp_server.base.wording import listed
from lsp_server.markdown.spans import line_span
from lsp_server.project.witnessed.since import Since, hook_key
from lsp_server.sessions.witness import Part, digest

_masked = functools.lru_cache(maxsize=64)(masked_text)


def with_hooks(since: Since) -> tuple[Source, ...]:
    sources: list[Source | None] = list(since.loadout.sources)
    outputs = list(since.witness.of("hook"))
    waiting: dict[str, int] = {}  # the place of each hook that no output names, by its key
    named = set()
    for place, source in enumerate(since.loadout.sources):
        if source.hook and source.state != "ignored" and source.size_unknown:
            if output := next((output for output in outputs if names(output, source)), None):
                outputs.remove(output)
                sources[place] = printing(since, source, [output])
                named.add(hook_key(source))
            else:
                waiting[hook_key(source)] = place
    if waiting and "hook" in since.witness.shows and since.witness.is_fresh_start:
        ran = [key for key in since.hooks_then if key not in named]
        for keys, of_event in _by_event(ran, outputs):
            for place, filled in _share_out(since, [waiting.get(key) for key in keys], of_event).items():
                sources[place] = filled
    return tuple(source for source in sources if source)


def printing(since: Since, source: Source, outputs: Sequence[Part]) -> Source:
    """`source`, as having printed `outputs`. Its text is masked, and its size is that of the text as sent."""
    model, text = since.loadout.model, "\n".join(output.text for output in outputs if output.text)
    shown = _masked(text)
    hidden = model.to_o200k(max(0, model.count(text) - model.count(shown)))
    filled = (source if source.is_sent else source._replace(state="loaded", reason=""))._replace(
        parts=(Piece(shown),) if shown else (),
        wrapper_text="".join(output.wrapper for output in outputs),
        wrapper_tokens=0,
        unseen_tokens=hidden + sum(output.unseen_tokens for output in outputs),
        size_unknown=False,
        seen_on=since.witness.date,
    )
    if cut := [output for output in outputs if output.lost_chars]:
        return _with_cut(since, filled, cut)
    return filled if filled.size(model) else filled._replace(reason="it printed nothing that is sent")


def names(output: Part, source: Source) -> bool:
    assert source.hook
    name = source.hook.label or source.hook.command
    return output.event == source.hook.event and output.name in (name, digest(name))


def _by_event(keys: list[str], outputs: list[Part]) -> list[tuple[list[str], list[Part]]]:
    if not all(output.event for output in outputs):  # a recorded request may not say
        return [(keys, outputs)]
    events = {key.partition(" ")[0] for key in keys}
    return [
        ([key for key in keys if key.startswith(f"{event} ")], [each for each in outputs if each.event == event])
        for event in events
    ]


def _share_out(since: Since, places: list[int | None], outputs: list[Part]) -> dict[int, Source | None]:
    """Of the hooks that ran and that no output names. A place of None is a hook that the settings no longer have."""
    sources = since.loadout.sources
    nameless = [output for output in outputs if not output.name]
    present = [place for place in places if place is not None]
    if len(outputs) - len(nameless) > len(places) - len(present):
        return {}  # a hook ran that is not known, so the settings were not those of today
    if not nameless:
        return {place: printing(since, sources[place], []) for place in present}
    if not since.knows_every_hook or len(nameless) > len(places):
        return {}
    if len(nameless) == len(places):
        pairs = zip(places, nameless, strict=True)
        return {place: printing(since, sources[place], [output]) for place, output in pairs if place is not None}
    if len(present) < len(places):
        return {}
    # Some were silent, and nothing says which. Together, their size is known.
    first, *others = (sources[place] for place in present)
    together = first._replace(
        state="loaded",
        name=listed(dict.fromkeys(each.name for each in (first, *others)), most=3),
        plugin=first.plugin if all(each.plugin == first.plugin for each in others) else "",
        reason=f"the agent does not save which of these {len(present)} hooks printed what",
    )
    return dict.fromkeys(present[1:]) | {present[0]: printing(since, together, nameless)}


def _with_cut(since: Since, source: Source, cut: list[Part]) -> Source:
    lost, full = sum(output.lost_chars for output in cut), sum(output.full_chars for output in cut)
    source = source._replace(reason=f"the agent cut {lost:,} of its {full:,} characters")
    if source.hook is None:
        return source
    finding = Finding(
        "output-cut",
        source.hook.path,
        line_span(since.project.snapshot.text(source.hook.path), source.hook.offset),
        "Cut by",
        f"{source.name} printed {full:,} characters on {since.witness.date}, and {lost:,} of them were not sent",
        "Make it print less, or move what does not change into an instruction file or a skill",
    )
    return source.with_findings(finding)
