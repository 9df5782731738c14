"""The words by which a sentence or a heading shows that it commands, in the languages that instructions come in."""

import re


def _any_of(words: str, unspaced: str = "") -> re.Pattern[str]:
    """`unspaced` is for scripts in which a word has no edges."""
    return re.compile(rf"(?<![\w-])(?:{words})(?![\w-])" + (f"|{unspaced}" if unspaced else ""), re.IGNORECASE)


# Where an English verb is an order: at the start of a sentence, an item, a cell or a clause.
_OPENING = r"(?:^|[:;|—–]|\s-\s|\b(?:so|please|you)\b)[\W\d_]{0,12}"

BANS = _any_of(
    "never|must not|mustn't|shall not|should not|shouldn't|may not|forbidden|prohibited|banned"
    "|not (?:allowed|permitted)|under no circumstances|off.limits"
    "|nunca|jam[aá]s|jamais|pro[hi]+bid[oa]s?|n[aã]o (?:deve|use|fa[cç]a|edite|altere)\\w*"
    "|no (?:debe|uses|hagas|edites)\\w*"
    "|interdite?s?|ne (?:pas|doit|doivent)|n['e] ?\\w+ez pas|niemals|nie|verboten|d(?:arf|ürfen) (?:nicht|kein)\\w*"
    "|vietato|non \\w+ mai|non \\w+[aei]re|nooit|verboden|nigdy|nie wolno|zabronione|asla|yasak\\w*|\\w+m[ae]y[ıi]n"
    "|никогда|нельзя|запрещ\\w+|не \\w+йте|ніколи|заборонено|jangan|dilarang|không được|không bao giờ|cấm",
    "禁止|严禁|嚴禁|不要|不得|不准|不允许|不允許|切勿|请勿|請勿|绝不|絕不|决不|不可以|永远不"
    "|ないで|てはいけ|てはなら|ないこと|絶対に|決して|금지|절대|지 마|안 ?됩니다|안 ?된다|말 것"
    "|ممنوع|أبدا|يُ?حظر|هرگز|אסור|לעולם|कभी न|ห้าม|❌|🚫|⛔",
)
BANNING_ORDER = re.compile(
    _OPENING + r"(?:never|do not|don['’]t|avoid|refuse to|under no circumstances)\b(?!-)|, (?:do not|don['’]t) ", re.I
)
TERSE_BAN = re.compile(r"^[\W\d_]*No(?:\*\*)? [\w`*]|\b(?:DO NOT|DON'T|NO [A-Z]{3})")
DUTIES = _any_of(
    "must|shall|mandatory|non-negotiable|is required to|are required to|(?:changes?|PRs?|commits?) (?:requires?|needs?)"
    "|sempre|siempre|obrigat[oó]ri[oa]s?|obligatori[oa]s?|deve|devem|debe|deben|toujours|doit|doivent|obligatoire"
    "|immer|muss|müssen|devono|altijd|moet|zawsze|musi|należy|her zaman|mutlaka|zorunlu\\w*|\\w+m[ae]l[ıi]d[ıi]r"
    "|всегда|обязательно|долж(?:ен|на|но|ны)|завжди|selalu|harus|wajib|luôn|phải",
    "必须|必須|务必|務必|始终|一律|一定要|必ず|常に|なければなら|すること|반드시|항상|필수|야 합니다|야 한다"
    "|يجب|دائم|باید|חובה|תמיד|हमेशा|ต้อง|⚠",
)
BINDING_ORDER = re.compile(
    _OPENING + r"(?:always(?!-| \w+[^su]s\b)"  # not "always-on", nor "always works"
    r"|before \w+ing [^,.]{1,60},|read (?:it|this|\S+) before|make sure|be sure"
    r"|only (?:use|run|edit|commit)|(?:important|critical|warning)\W{0,3}:)",
    re.IGNORECASE,
)
ADVICE = re.compile(
    # Not a label such as "**Commit history**:", nor what follows a name in code and a dash, which describes it.
    r"(?:^|;|\*\*:|:\*\*|\bplease\b)[\W\d_]{0,12}"
    r"(?:use|prefer|keep|follow|ensure|write|add|run|put|name|ask|treat|make|leave|update|place|include|indent"
    r"|validate|verify|handle|wrap|return|throw|raise|pass|create|define|remove|commit|mock|preserve|apply|choose"
    r"|favou?r|stick|give|say|explain|start|stop|call|declare|import|sort|split|squash|rebase|document|require"
    r"|be|read|try|search|look|consider|let|remember|respect|tell|think|wait|fix|reuse|respond|reply|confirm|bump)"
    r"\s(?![\w ]{1,20}\*\*:)|\b(?:should|always|needs? to|has to|have to)\b(?!-)"
    r"|, (?:use|ask|prefer|run|add|keep|make|put|write|tell|stop)\s"
    r"|\b(?:the user|yourself|your (?:changes?|work|PR))\b"
    r"|请|應該|应该|应当|优先|ください|하세요|하십시오|\b(?:utilize|prefira|utilisez|verwende\w*|используй\w*|kullanın)\b",
    re.IGNORECASE,
)

BANNING_TITLE = _any_of(
    "prohibit\\w*|forbidden|banned|never|do not|don['’]?ts?|avoid|not to do|anti-?patterns?|pro[hi]+bi\\w+|interdit\\w*"
    "|will not|won['’]t|not allowed|verbot\\w*|yasak\\w*|запре\\w+",
    "禁止|严禁|禁忌|금지",
)
BINDING_TITLE = _any_of(
    "rules?|must|always|mandatory|critical|non-negotiables?|invariants?|guardrails|boundar(?:y|ies)"
    "|important(?! (?:files|directories|folders|paths|modules|classes))"
    "|before (?:you|\\w+ing|an?|every|each)"
    "|regras|reglas|règles|regeln|regole|kurallar\\w*|правила|zasady|aturan|quy tắc",
    "规则|規則|必须|重要|ルール|必須|규칙|필수|قواعد",
)
ADVISING_TITLE = _any_of(
    "conventions?|guidelines?|standards?|polic(?:y|ies)|principles?|security|safety|constraints|style|practices"
    "|agreements?|behaviou?r|etiquette|philosophy|for (?:ai )?agents|ensuring|(?:when|after) \\w+ing"
    "|contributing|naming|requirements|checklist|workflow|instructions|conven[cç]\\w+|seguran[cç]a|seguridad|sécurité|sicherheit"
    "|konventionen|güvenlik|безопасность|соглашения",
    "规范|規範|约定|原则|安全|风格|注意|規約|方針|セキュリティ|보안|컨벤션|원칙",
)
COMMANDS_TITLE = _any_of(
    "commands?|build(?:ing)?|test(?:s|ing)?|lint(?:ing)?|scripts|quick ?(?:start|reference)|getting started|running"
    "|comandos|commandes|befehle|comandi|komutlar\\w*|команды",
    "命令|コマンド|명령",
)
MAP_TITLE = _any_of("structure|layout|organi[sz]ation|estrutura|estructura|struktur|структура", "结构|構成|構造|구조")
OCCASIONAL_TITLE = _any_of(
    "releas(?:es?|ing)|deploy(?:ing|ment)?|publishing|troubleshooting|debugging|profiling|benchmark(?:s|ing)|upgrading"
    "|(?:adding|creating|how to (?:add|create)) (?:an?|new) "
    "(?!(?:new )?(?:features?|code|files?|tests?|PR|pull|commit)\\b)\\w+"
    "|(?:adding|updating) dependencies|common (?:issues|problems|errors)",
    "发布|部署|故障|排查|リリース|デプロイ|トラブル|배포",
)
OPENING_TITLE = _any_of(
    "overview|about|purpose|scope|introduction|summary|(?:quick )?context|what (?:this|it) is"
    "|visão geral|überblick|обзор",
    "概述|简介|概要|개요",
)

_PROGRAMS = (
    r"(?:[A-Z_]+=\S+ |cd \S+ && ){0,4}"
    r"(?:(?:npm|npx|pnpm|yarn|bunx?|deno|node|make|just|task|mise|uvx?|pip3?|poetry|python3?|tox|nox|cargo|go|dotnet"
    r"|mvn|gradle|bundle|rake|composer|mix|swift|flutter|cmake|bazel|docker|git|gh|pre-commit|turbo|nx"
    r"|rails|php|dart|zig|sbt|cabal|xcodebuild|hatch|pdm|pixi|meson|ninja|ctest) "
    r"|(?:pytest|ruff|mypy|eslint|tsc|vitest|jest|rspec)(?![\w-])|\./[\w/.-]+\.sh|\./(?:gradlew|mvnw)"
    r"|(?:\./|vendor/)?bin/[\w-]+(?=[ `])|\./[\w/.-]+ [\w-])"
)
COMMAND_LINE = re.compile(rf"^[ \t]*(?:\$ )?{_PROGRAMS}", re.MULTILINE)
COMMAND_IN_CODE = re.compile(rf"`{_PROGRAMS}[^`\n]*`")
CELL_ANSWER = re.compile(r"\|[ *]*(?:[❌🚫⛔⚠]\W*(?:No\b)?|No\b)")
OTHER_DOCUMENT = re.compile(r"\w\.mdx?\b")
REFERS_BACK = re.compile(r"(?:\S+ ){0,4}?\W*(?:its?|they|them|th(?:is|at|ese|ose))\b", re.IGNORECASE)
SHELL_FENCE = re.compile(r"[`~]+\s*(?:sh|bash|zsh|shell|console|powershell|pwsh|cmd|bat)\b")
NOT_A_SETTING = re.compile(r"^(?![ \t]*(?:[#`~]|(?:export )?[A-Z_\d]+=(?:\S*|\".*\")[ \t]*(?:#.*)?\r?$))[ \t]*\S", re.M)
SHELL_COMMENT = re.compile(r"#.*")
EVERYDAY_COMMAND = re.compile(r"(?<!--)\b(?:build|(?:py|vi)?test|lint|fmt|format|(?:type)?check|ruff|mypy|clippy)\b")
