"""What Claude Code 2.1.358 sends of its own in print mode, measured in o200k_base tokens."""

from collections.abc import Mapping
from typing import NamedTuple

# In Claude's own tokens instead: up to 4.6, and from 4.7. A switch can put some tools in the place of others, and the
# difference is then smaller than the error of a conversion from o200k_base.
ClaudeTokens = tuple[int, int]


class Wording(NamedTuple):
    """Newer models get a shorter prompt and shorter tools."""

    tools: Mapping[str, ClaudeTokens]
    frame: int  # of the prompt and reminders, what a custom agent's body does not replace
    memory: int  # the section on auto-memory
    coding: int  # the section that an output style drops
    reminder: int  # the tags around a reminder
    git_in_bash: int
    on_agents: int = 0  # what else the prompt says while the Agent tool is on


_SHORT_TOOLS = {
    "Agent": (1_278, 1_724), "Bash": (1_023, 1_405), "Edit": (247, 330), "ListAgents": (466, 620), "Read": (548, 709),
    "ReportFindings": (628, 867), "ScheduleWakeup": (1_200, 1_696), "Skill": (434, 605), "ToolSearch": (366, 511),
    "Workflow": (1_475, 2_034), "Write": (162, 218), "DeferredToolPlaceholder": (43, 67), "Glob": (178, 266),
    "Grep": (917, 1_290), "CronCreate": (1_400, 1_864), "CronDelete": (123, 169), "CronList": (82, 111),
    "EnterWorktree": (1_031, 1_378), "ExitWorktree": (782, 1_035), "LSP": (579, 800), "Monitor": (2_096, 2_888),
    "NotebookEdit": (442, 598), "SendMessage": (1_566, 2_112), "TaskCreate": (682, 966), "TaskGet": (276, 374),
    "TaskList": (307, 428), "TaskStop": (207, 281), "TaskUpdate": (989, 1_365), "WebFetch": (275, 385),
    "WebSearch": (216, 291),
}  # fmt: skip
_LONG_TOOLS = {
    "Agent": (2_528, 3_462), "Bash": (3_157, 4_381), "Edit": (416, 561), "Read": (742, 975), "Write": (258, 346),
    "Glob": (239, 346), "Grep": (1_027, 1_459), "WebFetch": (560, 789), "WebSearch": (470, 646),
}  # fmt: skip
SHORT = Wording(_SHORT_TOOLS, frame=843, memory=464, coding=0, reminder=0, git_in_bash=217)
LONG = Wording(
    _SHORT_TOOLS | _LONG_TOOLS, frame=986, memory=2_708, coding=671, reminder=10, git_in_bash=1_527, on_agents=131
)

# The prompt with its reminders, without the skill listing.
PROMPTS = {
    "claude-opus-5-6": (2_474, SHORT),
    "claude-sonnet-5-6": (2_714, SHORT),
    "claude-haiku-5-5": (3_054, SHORT),
    "claude-fable-5-2": (3_382, SHORT),
    "claude-opus-5-5": (2_477, SHORT),
    "claude-opus-5": (3_079, SHORT),
    "claude-fable-5": (3_332, SHORT),
    "claude-opus-4-8": (2_439, SHORT),
    "claude-sonnet-5": (6_912, LONG),
    "claude-opus-4-7": (6_954, LONG),
    "claude-opus-4-6": (6_954, LONG),
    "claude-sonnet-4-6": (6_954, LONG),
    "claude-opus-4-5": (6_954, LONG),
    "claude-sonnet-4-5": (6_954, LONG),
    "claude-haiku-4-5": (6_954, LONG),
}
CRON_TOOLS = frozenset({"CronCreate", "CronDelete", "CronList"})
TASK_TOOLS = frozenset({"TaskCreate", "TaskGet", "TaskList", "TaskUpdate"})
DEFERRED_TOOLS = frozenset(
    {*CRON_TOOLS, *TASK_TOOLS, "EnterWorktree", "ExitWorktree", "Monitor", "NotebookEdit", "SendMessage", "TaskStop"}
    | {"WebFetch", "WebSearch", "LSP"}
)
WORKFLOW_GUIDE = 4_200  # moves into the Workflow tool when the skill that holds it is not listed
BACKGROUND_TASKS = {"Agent": 146, "Bash": 186}

# Parts of the prompt.
DEFERRED_HEADING, DEFERRED_NAME = 51, 3
SKILLS_HEADING, AGENTS_HEADING = 50, 32
GIT_STATUS, LANGUAGE, PLAN_MODE = 119, 96, 436
ATTRIBUTION: ClaudeTokens = (144, 214)  # goes with Bash
WORKTREE = 160
SANDBOX, UNSANDBOXED_COMMANDS, SANDBOX_IN_BASH = 2_350, 515, 205  # the second, unless settings forbid them
SIMPLE_PROMPT, SIMPLE_TOOLS = 67, 783  # all that it sends in its simple mode
AGENT_MEMORY = 2_730
STYLE_WRAPPER = 26  # and its name, twice
MCP_HEADING = 22

STYLES = {"Explanatory": 184, "Learning": 971, "Concise": 287, "Proactive": 253}
AGENTS = {"claude": 32, "Explore": 110, "general-purpose": 61, "Plan": 71, "statusline-setup": 26}


class SkillSize(NamedTuple):
    tokens: int
    chars: int


SKILLS = {
    "dataviz": SkillSize(332, 1_448),
    "update-config": SkillSize(154, 708),
    "keybindings-help": SkillSize(58, 249),
    "code-review": SkillSize(259, 1_076),
    "simplify": SkillSize(42, 189),
    "fewer-permission-prompts": SkillSize(38, 192),
    "loop": SkillSize(91, 345),
    "claude-api": SkillSize(322, 1_187),
    "workflow-authoring": SkillSize(50, 253),
    "run": SkillSize(81, 369),
    "plugin-authoring": SkillSize(67, 276),
    "init": SkillSize(16, 68),
    "security-review": SkillSize(16, 91),
}
LAST_SKILLS = ("init", "security-review")  # the others take their share of the budget first
