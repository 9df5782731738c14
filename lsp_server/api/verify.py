"""Is Tare's figure what the agent really sends?"""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lsp_server.agents.agent import Agent, Loadout
from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.launching.launcher import UNNAMED_MODEL
from lsp_server.agents.launching.registry import LAUNCHERS
from lsp_server.base.errors import TareError
from lsp_server.base.wire import Wire
from lsp_server.base.wording import listed
from lsp_server.project.conversations import saved_witness, session_files
from lsp_server.project.project import Project
from lsp_server.project.witnessed.built_ins import is_of_model
from lsp_server.sessions.first_request.reading import read_witness
from lsp_server.sessions.recordings import keep_recording
from lsp_server.sessions.witness import Witness
from lsp_server.verify.attributing import with_files_named, with_hooks_joined
from lsp_server.verify.consent import what_would_run
from lsp_server.verify.differences import Comparing
from lsp_server.verify.recorder import recording
from lsp_server.verify.report import TOLERANCE, SourceComparison, VerifyReport
from lsp_server.verify.request_parts import witness_of_request
from lsp_server.verify.running import NoRequest, find_program, run_agent

__all__ = ["SourceComparison", "VerifyParams", "VerifyReport", "verify_by_running", "verify_conversation"]


@dataclass(frozen=True, slots=True)
class VerifyParams(Wire):
    agent: str | None = None
    model: str | None = None  # for a run


def verify_conversation(project: Project, params: VerifyParams) -> VerifyReport:
    """Against the folder's latest conversation. Nothing is run."""
    agent = _agent(project, params.agent)
    step = f"run `tare verify --run --agent {agent.id}`"
    if not (agent.sessions and agent.sessions.saves_request):
        raise TareError(f"{agent.name} does not save what it sends. To record a request, {step}.")
    witness, notes = saved_witness(project, agent), []
    for newest in session_files(project, agent)[:1]:
        if read_witness(newest.path, agent.sessions.format) is None:
            notes.append(f"{newest.path} holds no answered request that can be read.")
    if witness is None and notes:
        raise TareError(f"{notes[0]} Send {agent.name} one message here, or {step}.")
    if witness is None:
        raise TareError(f"{agent.name} has no conversation in this folder. Send it one message here, or {step}.")
    if witness.is_damaged:
        raise TareError(f"The first request in {witness.path} has a damaged line. Start a new conversation, or {step}.")
    if "instructions" not in witness.shows:
        raise TareError(f"{agent.name} {witness.version} did not save what it sent in its latest conversation: {step}.")
    loadout = _loadout_for(project, project.loadout(agent), witness)
    return _report(project, loadout, with_files_named(witness, loadout), notes)


def verify_by_running(
    project: Project, params: VerifyParams, *, agrees: Callable[[str, list[str]], bool]
) -> VerifyReport | None:
    """`agrees` is given the program and all that it would run. None if it says no, and then nothing was run."""
    agent = _agent(project, params.agent)
    launcher, expected = LAUNCHERS[agent.id], project.loadout(agent, model=params.model)
    if os.name == "nt":  # policies in the registry, which Tare does not read, can send the request elsewhere
        cause = "on Windows Tare cannot make sure that its request goes only to the recorder"
        raise TareError(f"{agent.name} was not started: {cause}. Use `tare verify` without --run, or WSL.")
    model = expected.profile.model if launcher.needs_model else params.model
    context = AgentContext(project.snapshot, project.folder, model=model)
    program = find_program(launcher.program, context)
    if program is None:
        raise TareError(f"{agent.name} is not installed: there is no `{launcher.program}` on PATH outside the project.")
    if obstacle := launcher.obstacle(context):
        raise TareError(f"{agent.name} was not started, since its request might not go to the recorder: {obstacle}.")
    for unknown in expected.unknown_settings():  # they may hold hooks, or another address for the request
        raise TareError(f"{agent.name} was not started, since Tare cannot read {unknown.path}: {unknown.cause}.")
    if not agrees(str(program), what_would_run(project, expected, launcher)):
        return None
    started = time.time()
    try:
        with recording() as recorder:
            request = run_agent(launcher, program, context, recorder)[0]
    except NoRequest as error:
        raise TareError(f"{agent.name} sent no request: {error}") from None
    witness = witness_of_request(request, launcher, expected, started)
    loadout = _loadout_for(project, expected, witness)
    witness = with_hooks_joined(with_files_named(witness, loadout), loadout)
    keep_recording(agent.id, project.folder, witness, loadout.model)
    return _report(project, loadout, witness, list(_notes_on_the_model(expected, witness)))


def _agent(project: Project, name: str | None) -> Agent:
    """Without a name, the first active one that can be verified."""
    verifiable = (each for each in project.agents if each.id in LAUNCHERS)
    agent = project.agent(name) if name else next(verifiable, project.agents[0])
    if agent.id not in LAUNCHERS:
        others = listed(LAUNCHERS)
        raise TareError(f"{agent.name} cannot be verified. These can: {others}.")
    return agent


def _loadout_for(project: Project, expected: Loadout, witness: Witness) -> Loadout:
    """Of the model that was asked, and with nothing from any witness, which could hide a changed rule."""
    if witness.model in ("", UNNAMED_MODEL) or is_of_model(witness, expected.model):
        return expected
    return project.loadout(expected.agent, model=witness.model)


def _notes_on_the_model(expected: Loadout, witness: Witness) -> Iterator[str]:
    if witness.model == UNNAMED_MODEL:
        yield f"No model is set for {expected.agent.name}, and its prompt depends on that. Name yours with --model."
    elif not is_of_model(witness, expected.model):
        yield f"{expected.agent.name} asked for {witness.model}, where Tare expects {expected.model.name}."


def _report(project: Project, loadout: Loadout, witness: Witness, notes: list[str]) -> VerifyReport:
    rows = Comparing(project, loadout, witness).rows()
    shown = [row for row in rows if row.sent is not None]
    sent = sum(row.sent or 0 for row in shown)
    measured = sum(row.sent or 0 for row in shown if row.predicted is None)
    predicted = measured + sum(row.predicted or 0 for row in shown)
    return VerifyReport(
        agent=loadout.agent.id,
        agent_name=loadout.agent.name,
        model=witness.model,
        version=witness.version or None,
        checked_version=loadout.agent.version,
        conversation=witness.path,
        date=witness.date,
        predicted=predicted,
        sent=sent,
        measured=measured,
        agrees=abs(predicted - sent) <= TOLERANCE * sent,
        differences=tuple(row for row in rows if row.verdict in ("differs", "changed")),
        sources=tuple(rows),
        notes=tuple(notes),
    )
