"""One reader for each ecosystem. A command is given only where the project's files show that it applies."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from lsp_server.init.documented import ci_commands, guides
from lsp_server.init.manifests import ManifestFolder, Toolchain, named_commands
from lsp_server.workspace.config import dig, string, strings, table

_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}


def _first(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.MULTILINE)
    return match[1].strip() if match else ""


def _when(*commands: tuple[str, str, object]) -> dict[str, str]:
    """For each purpose, the first command that has evidence."""
    return {purpose: command for purpose, command, evidence in reversed(commands) if evidence}


def _runs_uv(tree: ManifestFolder) -> bool:
    texts = (*map(tree.text, guides(tree)), *ci_commands(tree))
    return any(re.search(r"(^[ $]*|`)uv (sync|run)\b", text, re.MULTILINE) for text in texts)


def _has_hook(tree: ManifestFolder, name: str) -> bool:
    return bool(re.search(rf"^[ -]*id: *{name}\b", tree.text(".pre-commit-config.yaml"), re.MULTILINE))


def _node(tree: ManifestFolder) -> Toolchain:
    package = tree.data("package.json")
    declared = _first(r"^(npm|pnpm|yarn|bun)@", string(package, "packageManager"))
    manager = declared or _NODE_LOCKS.get(tree.find(*_NODE_LOCKS) or "", "npm")
    scripts = [name for name, script in table(package, "scripts").items() if "no test specified" not in str(script)]
    typed = tree.find("tsconfig*.json") or "typescript" in table(package, "devDependencies")
    version = string(package, "engines", "node") or _first(r"^v?(\d[\d.]*)", tree.text(".nvmrc"))
    listed = _first(r"^packages:\n((?:[ \t#-].*\n?|\n)*)", tree.text("pnpm-workspace.yaml"))
    members = strings(package, "workspaces") or strings(package, "workspaces", "packages")
    language = "TypeScript" if typed else "JavaScript"
    if version:
        language += f" on Node {version}"
    return Toolchain(
        f"{language}, managed with {manager}",
        named_commands(f"{manager} run", scripts) | {"install": f"{manager} install"},  # `setup` may be anything
        string(package, "name"),
        string(package, "description"),
        members or re.findall(r"""^[ \t]*-[ \t]*['"]?([^\s'"!]+)""", listed, re.MULTILINE),
        is_locked=bool(tree.find(*_NODE_LOCKS, "package-lock.json")),
        is_aside=not scripts and not string(package, "name"),
    )


def _deno(tree: ManifestFolder) -> Toolchain:
    manifest = tree.data(tree.find("deno.json", "deno.jsonc"))
    built_in = {"test": "deno test", "lint": "deno lint", "format": "deno fmt"}
    return Toolchain("Deno", built_in | named_commands("deno task", table(manifest, "tasks")), string(manifest, "name"))


def _python(tree: ManifestFolder) -> Toolchain:
    manifest = tree.data("pyproject.toml")
    tools = table(manifest, "tool")
    project = table(manifest, "project") or table(tools, "poetry")
    manager = _PYTHON_LOCKS.get(tree.find(*_PYTHON_LOCKS) or "", "poetry" if "poetry" in tools else "")
    if not manager and ("uv" in tools or tree.find("uv.toml") or _runs_uv(tree)):
        manager = "uv"
    run = f"{manager} run " if manager else ""
    extras = table(project, "optional-dependencies")
    extra = next((name for name in ("dev", "test", "tests", "testing") if name in extras), "")
    requirements = sorted(name for name in tree.files if re.fullmatch(r"requirements([-_](dev|test))?\.txt", name))
    settings = "\n".join(map(tree.text, ("setup.cfg", "tox.ini", "Pipfile", *requirements)))
    settings += f"{extras} {table(manifest, 'dependency-groups')} {table(tools, 'poetry')}"

    def uses(tool: str, *files: str) -> bool:
        return bool(tool in tools or tree.find(*files) or re.search(rf"(?<![\w.-]){tool}(?![\w.-])", settings))

    about = f"Python {string(project, 'requires-python')}".strip()
    if manager:
        about += f", managed with {manager}"
    editable = f'pip install -e ".[{extra}]"' if extra else "pip install -e ."
    if not extra and "dev" in table(manifest, "dependency-groups"):
        editable += " --group dev"
    return Toolchain(
        about,
        _when(
            ("install", f"uv sync --extra {extra}", manager == "uv" and extra),
            ("install", "uv sync", manager == "uv"),
            ("install", "pipenv install --dev", manager == "pipenv"),
            ("install", f"{manager} install", manager),
            ("install", editable, project or tree.find("setup.py")),
            ("install", "pip install -r " + " -r ".join(requirements), requirements),
            ("run", f"{run}python manage.py runserver", "django" in tree.text("manage.py")),
            ("test", f"{run}pytest", uses("pytest", "pytest.ini", "conftest.py")),
            ("test", f"{run}python manage.py test", "django" in tree.text("manage.py")),
            ("test", "tox", "tox" in tools or "[tox]" in settings),
            ("test", "nox", tree.find("noxfile.py")),
            ("lint", f"{run}ruff check", uses("ruff", "ruff.toml", ".ruff.toml")),
            ("lint", f"{run}flake8", uses("flake8", ".flake8")),
            ("check-types", f"{run}mypy", "files" in table(tools, "mypy")),
            ("check-types", f"{run}mypy .", uses("mypy", "mypy.ini")),
            ("check-types", f"{run}pyright", uses("pyright", "pyrightconfig.json")),
            ("format", f"{run}ruff format", _has_hook(tree, "ruff-format")),  # Black may be a left-over
            ("format", f"{run}black .", uses("black")),
            ("format", f"{run}ruff format", "format" in table(tools, "ruff")),
        )
        | named_commands(f"{run}poe", table(tools, "poe", "tasks")),
        string(project, "name"),
        string(project, "description"),
        strings(tools, "uv", "workspace", "members"),
        is_locked=bool(tree.find(*_PYTHON_LOCKS)),
        is_aside=not project and not tree.has_ending(".py", ".ipynb"),
    )


def _rust(tree: ManifestFolder) -> Toolchain:
    manifest = tree.data("Cargo.toml")
    package = table(manifest, "package")
    members = strings(manifest, "workspace", "members")
    edition = string(package, "edition") or string(manifest, "workspace", "package", "edition")
    every = " --workspace" if members else ""
    lints = tree.find("*clippy.toml") or "clippy" in str(manifest) or _has_hook(tree, "(cargo-)?clippy")
    return Toolchain(
        f"Rust, edition {edition}" if edition else "Rust",
        {"build": f"cargo build{every}", "test": f"cargo test{every}", "format": "cargo fmt --all"}
        | _when(("lint", f"cargo clippy{every}", lints)),
        string(package, "name"),
        string(package, "description"),
        members,
    )


def _go(tree: ManifestFolder) -> Toolchain:
    module = tree.text("go.mod")
    lint = "golangci-lint run" if tree.find(".golangci.*") else "go vet ./..."
    commands = {"build": "go build ./...", "test": "go test ./...", "lint": lint, "format": "gofmt -w ."}
    return Toolchain(("Go " + _first(r"^go (\S+)", module)).strip(), commands, _first(r"^module (\S+)", module))


def _maven(tree: ManifestFolder) -> Toolchain:
    maven, pom = "./mvnw" if tree.find("mvnw") else "mvn", tree.text("pom.xml")
    commands = {"build": f"{maven} package", "test": f"{maven} test"}
    members = re.findall(r"<module>([^<]+)</module>", pom)
    commands |= _when(("run", f"{maven} spring-boot:run", "spring-boot-maven-plugin" in pom and not members))
    tags = ("maven.compiler.release", "release", "java.version", "maven.compiler.source", "source")
    version = next(filter(None, (_first(rf"<{tag}>([^<]+)<", pom) for tag in tags)), "")
    if name := _first(r"^\$\{(.+)\}$", version):
        version = _first(rf"<{re.escape(name)}>([^<]+)<", pom)
    return Toolchain(f"{_jvm_language(tree, version)}, built with Maven", commands, members=members)


def _gradle(tree: ManifestFolder) -> Toolchain:
    gradle = "./gradlew" if tree.find("gradlew") else "gradle"
    scripts = sorted((name for name in tree.files if re.search(r"\.gradle(\.kts)?$", name)), key=len)[:20]
    text = "\n".join(map(tree.text, scripts))
    version = _first(r"(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*(\d+)", text) or _first(
        r"(?:sourceCompatibility|options\.release)[ =.(set]*(?:JavaVersion\.VERSION_|['\"])?(\d[\d._]*)", text
    )
    version = version or _first(r'^(?:java|jvm|jdk) *= *"(\d+)"', tree.text("gradle/libs.versions.toml"))
    about = f"{_jvm_language(tree, version.replace('_', '.'))}, built with Gradle"
    return Toolchain(about, {"build": f"{gradle} build", "test": f"{gradle} test"})


def _jvm_language(tree: ManifestFolder, version: str) -> str:
    number = _first(r"^(?:1\.)?(\d+)", version or tree.text(".java-version"))
    java = f"Java {number}".strip()
    kotlin_files, java_files = (sum(name.endswith(ending) for name in tree.files) for ending in (".kt", ".java"))
    if kotlin_files <= java_files:
        return java
    return f"Kotlin on {java}" if number else "Kotlin"


def _dotnet(tree: ManifestFolder) -> Toolchain:
    tested = any(name.endswith("proj") and "test" in name.lower() for name in tree.files)
    return Toolchain(".NET", _when(("build", "dotnet build", True), ("test", "dotnet test", tested)))


def _ruby(tree: ManifestFolder) -> Toolchain:
    commands = _when(
        ("install", "bundle install", True),
        ("run", "bin/rails server", "bin/rails" in tree.files),
        ("test", "bundle exec rspec", tree.find(".rspec")),
        ("test", "bin/rails test", "bin/rails" in tree.files),
        ("test", "bundle exec rake test", re.search(r"TestTask|task :?test\b", tree.text("Rakefile"))),
        ("lint", "bundle exec rubocop", tree.find(".rubocop.yml") and "rubocop" in tree.text("Gemfile")),
    )
    return Toolchain("Ruby, managed with Bundler", commands, is_aside=not tree.has_ending(".rb"))


def _php(tree: ManifestFolder) -> Toolchain:
    manifest = tree.data("composer.json")
    commands = _when(
        ("install", "composer install", True),
        ("run", "php artisan serve", tree.find("artisan")),
        ("test", "php artisan test", tree.find("artisan")),
        ("test", "vendor/bin/pest", "pestphp/pest" in table(manifest, "require-dev")),
        ("test", "vendor/bin/phpunit", tree.find("phpunit.xml*")),
    )
    commands |= named_commands("composer run", table(manifest, "scripts"))
    return Toolchain("PHP, managed with Composer", commands, string(manifest, "name"), string(manifest, "description"))


def _cmake(tree: ManifestFolder) -> Toolchain:
    tested = re.search(r"enable_testing|include\(CTest", tree.text("CMakeLists.txt"), re.IGNORECASE)
    build = "cmake -B build && cmake --build build"
    commands = _when(("build", build, True), ("test", "ctest --test-dir build", tested))
    # Presets name the compiler and the dependencies, without which a build may fail.
    return Toolchain("Built with CMake", _preset_commands(tree.data("CMakePresets.json")) or commands)


def _preset_commands(presets: Mapping[str, Any]) -> dict[str, str]:
    def offered(kind: str) -> list[tuple[str, str]]:
        """Each with the preset that configures it."""
        found = dig(presets, kind)
        shown = (each for each in (found if isinstance(found, list) else ()) if not dig(each, "hidden"))
        pairs = ((string(each, "configurePreset"), string(each, "name")) for each in shown)
        return [pair for pair in pairs if all(re.fullmatch(r"\w[\w.-]*", name) for name in pair)]

    for configure, build in offered("buildPresets")[:1]:
        tests = [name for its_own, name in offered("testPresets") if its_own == configure]
        return _when(
            ("build", f"cmake --preset {configure} && cmake --build --preset {build}", True),
            *(("test", f"ctest --preset {name}", True) for name in tests),
        )
    return {}


def _dart(tree: ManifestFolder) -> Toolchain:
    tool = "flutter" if "sdk: flutter" in tree.text("pubspec.yaml") else "dart"
    commands = {"install": f"{tool} pub get", "lint": f"{tool} analyze"}
    return Toolchain(tool.capitalize(), commands | _when(("test", f"{tool} test", tree.has_folder("test"))))


def _elixir(_: ManifestFolder) -> Toolchain:
    return Toolchain("Elixir", {"install": "mix deps.get", "test": "mix test", "format": "mix format"})


def _swift(tree: ManifestFolder) -> Toolchain:
    tested = ".testTarget" in tree.text("Package.swift")
    return Toolchain("Swift", _when(("build", "swift build", True), ("test", "swift test", tested)))


def _xcode(tree: ManifestFolder) -> Toolchain:
    """No command: a build needs a scheme and a destination, which depend on the machine."""
    project = (tree.find("*.xcworkspace/", "*.xcodeproj/") or "").rstrip("/")
    return Toolchain(f"Built with Xcode, from {project}", {})


def _zig(tree: ManifestFolder) -> Toolchain:
    tested = '.step("test"' in tree.text("build.zig")
    return Toolchain("Zig", _when(("build", "zig build", True), ("test", "zig build test", tested)))


# Of the readers in one group, only the first that finds its manifest counts.
READERS: tuple[dict[str, Callable[[ManifestFolder], Toolchain]], ...] = (
    {"Cargo.toml": _rust},
    {"go.mod": _go},
    dict.fromkeys(("pyproject.toml", "setup.py", "Pipfile", "requirements.txt"), _python),
    {"pom.xml": _maven, "build.gradle*": _gradle, "settings.gradle*": _gradle},
    dict.fromkeys(("*.sln", "*.slnx", "*.csproj", "*.fsproj"), _dotnet),
    {"Gemfile": _ruby},
    {"composer.json": _php},
    {"mix.exs": _elixir},
    {"Package.swift": _swift, "*.xcodeproj/": _xcode},
    {"pubspec.yaml": _dart},
    {"build.zig": _zig},
    {"CMakeLists.txt": _cmake},
    {"deno.json*": _deno, "package.json": _node},
)


def toolchains(tree: ManifestFolder) -> dict[int, Toolchain]:
    """By the number of their group."""
    found = (next((read for pattern, read in group.items() if tree.find(pattern)), None) for group in READERS)
    every = {group: read(tree) for group, read in enumerate(found) if read}
    return {group: each for group, each in every.items() if not each.is_aside} or every


def task_commands(tree: ManifestFolder) -> dict[str, str]:
    """The project's own task runner knows its flags, so it wins over a toolchain's usual command."""
    targets = re.findall(r"^([\w-]+)[ \t]*:(?![:=])", tree.text(tree.find("GNUmakefile", "[Mm]akefile")), re.MULTILINE)
    recipes = re.findall(r"^@?([\w-]+)(?: +(?:\*\w+|\w+=\S+))* *:(?!=)", tree.text(tree.find("[Jj]ustfile")), re.M)
    tasks = re.findall(r"^  ([\w:-]+):$", tree.text(tree.find("Taskfile.y*ml")).partition("tasks:")[2], re.MULTILINE)
    return named_commands("make", targets) | named_commands("task", tasks) | named_commands("just", recipes)
