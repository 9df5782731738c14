"""What is wrong in a project, for its user?"""

from lsp_server.api.loadouts import whole_loadout
from lsp_server.checks.outputs import cut_outputs
from lsp_server.checks.problem import Problem
from lsp_server.checks.run import find_problems
from lsp_server.project.project import Project


def project_problems(project: Project) -> list[Problem]:
    """Those in the files, and those that only a measured server or a saved conversation shows."""
    running = (agent for agent in project.agents if project.loadout(agent).declaring_files())
    return [*find_problems(project), *cut_outputs(project, (whole_loadout(project, agent) for agent in running))]
