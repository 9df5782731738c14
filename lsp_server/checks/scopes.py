"""Rules whose globs match no file."""

import bisect
import re
from collections.abc import Iterator, Sequence

from lsp_server.agents.agent import Loadout
from lsp_server.agents.sources import Finding, Repair
from lsp_server.base import limits
from lsp_server.base.wording import listed
from lsp_server.markdown.front_matter import front_matter
from lsp_server.markdown.spans import Edit, Span
from lsp_server.project.project import Project
from lsp_server.workspace.globs import Globs

_HERE = re.compile(r"(?<![\w./*])\./")
_WILDCARD = re.compile(r"[*?[{]")
_FEW = 100


def unmatched_globs(project: Project, loadout: Loadout) -> Iterator[Finding]:
    for rule in loadout.sources:
        globs = rule.globs
        if not (globs and globs.base and rule.path) or (rule.kind, rule.scope) != ("rule", "project") or rule.uncertain:
            continue
        if not globs.base.is_relative_to(project.root) or _matches(project, globs):
            continue
        text = project.snapshot.text(rule.path)
        header = front_matter(text)
        assert header
        span = next((s for s in header.keys.values() if globs.patterns[0] in text[s.start : s.end]), header.opening)
        if globs.too_complex:
            cause = f"its globs pass Tare's limit of {limits.GLOB_EXPANSIONS:,} expansions"
            cause += f" or {limits.GLOB_STARS} stars in a name"
            yield Finding("unreadable", rule.path, span, "Not checked for", cause, "Simplify them")
            continue
        cause, remedy = f"no file matches {listed(globs.patterns, most=3)}", "Correct the globs, or delete the rule"
        repairs = []
        if _matches(project, globs._replace(patterns=tuple(p.removeprefix("./") for p in globs.patterns))):
            remedy = "Remove the leading ./"
            edits = tuple(Edit(*found.span(), "") for found in _HERE.finditer(text, *span))
            repairs.append(Repair(remedy, rule.path, edits))
        elif _matches(project, globs._replace(patterns=tuple(map(_unanchored, globs.patterns)))):
            cause, remedy = f"{cause} from the top of the project", "Put **/ in front to match at any depth"
            repairs.append(Repair("Match at any depth", rule.path, _at_any_depth(text, span, globs)))
        body = text[header.end :]
        yield Finding(
            "rule-never-loaded", rule.path, span, "Never loaded by", cause, remedy, body, repairs=tuple(repairs)
        )


def _matches(project: Project, globs: Globs) -> bool:
    """Generated files count too, so the ignored ones are tried when nothing else matches."""
    assert globs.base
    prefix = "".join(f"{part}/" for part in globs.base.relative_to(project.root).parts)

    def among(ignored_too: bool) -> bool:
        tree = project.snapshot.tree(project.root, ignored_too=ignored_too)
        if not tree.complete or any(globs.match_any(_first_with(tree.paths, prefix, each)) for each in globs.patterns):
            return True
        below = [path.removeprefix(prefix) for path in tree.paths if path.startswith(prefix)] if prefix else tree.paths
        return globs.match_any(below)

    return project.snapshot.derive(("matches", globs), lambda _: among(False) or among(True))


def _first_with(paths: Sequence[str], prefix: str, pattern: str) -> list[str]:
    """A few of the sorted `paths` that start as `pattern` does. Mostly one matches, which saves trying all."""
    first = bisect.bisect_left(paths, prefix + _WILDCARD.split(pattern)[0])
    return [path.removeprefix(prefix) for path in paths[first : first + _FEW] if path.startswith(prefix)]


def _unanchored(pattern: str) -> str:
    return pattern if pattern.startswith(("**", "!")) else f"**/{pattern}"


def _at_any_depth(text: str, span: Span, globs: Globs) -> tuple[Edit, ...]:
    edits, after = [], text.index(":", span.start) if ":" in text[span.start : span.end] else span.end
    for pattern in globs.patterns:
        if (start := text.find(pattern, after, span.end)) >= 0 and _unanchored(pattern) != pattern:
            edits.append(Edit(start, start, "**/"))
            after = start + len(pattern)
    return tuple(edits)
