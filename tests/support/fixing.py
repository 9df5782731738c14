"""Instruction files to fix, and what is in them afterwards."""

from collections import namedtuple

from lsp_server.agents.registry import AGENTS
from lsp_server.fixes.offers import proposals
from tests.support.core import project_in

Offer = namedtuple("Offer", "kind change problem")


def offers(project, path, span):
    """The proposals that hold, worked out."""
    for proposal in proposals(project, path, span):
        if change := proposal.work_out():
            yield Offer(proposal.kind, change, proposal.problem)


def facts(lines, topic):
    """Reference material: about 22 Claude tokens and 80 bytes a line."""
    return "".join(
        f"The {topic} service keeps record number {n} in its own table and lists it by date.\n" for n in range(lines)
    )


def guide(**sections):
    return "# Shop\n\nA web shop.\n" + "".join(f"\n## {title}\n\n{body}" for title, body in sections.items())


def tree(folder):
    """Every file's text, by relative path."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def holders(repo, text):
    return sorted(name for name, content in tree(repo).items() if text in content)


def sent(repo, agent="claude", read=()):
    return "".join(source.sent_text for source in project_in(repo).loadout(AGENTS[agent], read=read).sources)
