"""`tare init`."""

import json
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.agents.registry import AGENTS
from lsp_server.api.init import InitParams, first_instructions
from lsp_server.init.draft import draft
from lsp_server.init.manifests import ManifestFolder
from lsp_server.init.toolchains import toolchains
from lsp_server.project.project import open_project
from lsp_server.workspace.snapshot import Snapshot
from tests.support.core import project_in
from tests.support.driver import tare

PYPROJECT = '[project]\nname = "shop"\n[dependency-groups]\ndev = ["pytest>=8"]\n'
GO = {"go.mod": "module a\n"}


def guide(*commands):
    return {"CONTRIBUTING.md": "\n".join(["# Contributing", "```sh", *commands, "```"])}


def workflow(*commands):
    steps = json.dumps([{"run": command} for command in commands])
    return {".github/workflows/ci.yml": f"on: pull_request\njobs:\n  test:\n    steps: {steps}\n"}


def package(**fields):
    return json.dumps(fields)


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (
            {"package.json": package(scripts={"test": "vitest", "deploy": "x", "deps": "x"}), "pnpm-lock.yaml": ""},
            ["pnpm install", "pnpm run test"],
        ),
        ({"package.json": package(scripts={"test": 'echo "Error: no test specified"'})}, ["npm install"]),
        ({"package.json": "\ufeff" + package(packageManager="yarn@4", scripts=7, name=[])}, ["yarn install"]),
        (
            {"pyproject.toml": '[project]\r\n[dependency-groups]\r\ndev = ["pytest>=8"]\r\n', "uv.lock": ""},
            ["uv sync", "uv run pytest"],
        ),
        ({"requirements.txt": "pytest-cov-like\n"}, ["pip install -r requirements.txt"]),
        (
            {"Cargo.toml": '[workspace]\nmembers = ["a"]\n'},
            ["cargo build --workspace", "cargo test --workspace", "cargo fmt --all"],
        ),
        (
            {"go.mod": "module a\n\ngo 1.24\n", "Makefile": "lint := x\ntest: a\n\tgo test -race\n"},
            ["go build ./...", "make test", "go vet ./...", "gofmt -w ."],
        ),
        ({"justfile": "build target:\n  x\ntest *args:\n  x\n"}, ["just test"]),
        ({"pom.xml": "<project/>", "mvnw": ""}, ["./mvnw package", "./mvnw test"]),
        (
            {"web/package.json": package(), "examples/a/go.mod": "", "template/package.json": "{{name}}"},
            ["npm install"],
        ),
        ({"notes.txt": ""}, []),
        ({"pyproject.toml": f"{PYPROJECT}[tool.uv]\n"}, ["uv sync", "uv run pytest"]),
        (
            {
                "pyproject.toml": PYPROJECT,
                **workflow("uv sync --all-extras", "uv run pytest tests/a.py", "uv run mypy"),
            },
            ["uv sync --all-extras", "uv run pytest", "uv run mypy"],
        ),
        (
            {"pyproject.toml": PYPROJECT, "scripts/test.sh": "", **guide("./scripts/test.sh", "./gone/lint.sh")},
            ["pip install -e . --group dev", "./scripts/test.sh"],
        ),
        (
            {"pyproject.toml": PYPROJECT, "CONTRIBUTING.md": "Never run `pytest -x`. Use `tox`.\r\n"},
            ["pip install -e . --group dev", "tox"],
        ),
        (
            {"package.json": package(scripts={"test": "x"}), "yarn.lock": "", **guide("npm test", "yarn build")},
            ["yarn install", "yarn run test"],
        ),
        (
            {"package.json": package(scripts={"test": "x"}), **guide("cd web", "npm ci")},
            ["npm install", "npm run test"],
        ),
        (
            {"Cargo.toml": "", **workflow("cargo test --all-features", "cargo fmt --check", "cargo build $FLAGS")},
            ["cargo build", "cargo test --all-features", "cargo fmt --all"],
        ),
        (
            {"Cargo.toml": "", ".pre-commit-config.yaml": "  - id: clippy\n", **workflow("cargo build --release")},
            ["cargo build", "cargo test", "cargo clippy", "cargo fmt --all"],
        ),
        ({"pyproject.toml": PYPROJECT, **guide("cd shop", "uv run pytest")}, ["uv sync", "uv run pytest"]),
        (
            {"requirements.txt": "black\n", ".pre-commit-config.yaml": "  -   id: ruff-format\n"},
            ["pip install -r requirements.txt", "ruff format"],
        ),
        (
            {"pom.xml": "<module>a</module>spring-boot-maven-plugin", "requirements.txt": "", "package.json": "{}"},
            ["mvn package", "mvn test"],
        ),
        (
            {"pubspec.yaml": "sdk: flutter", "android/build.gradle": "", "linux/CMakeLists.txt": ""},
            ["flutter pub get", "flutter analyze"],
        ),
        ({"app/pubspec.yaml": "", "app/test/a_test.dart": ""}, ["dart pub get", "dart test", "dart analyze"]),
        ({"composer.json": "{}", "artisan": ""}, ["composer install", "php artisan serve", "php artisan test"]),
        ({"Gemfile": 'gem "fastlane"', "Shop.xcodeproj/project.pbxproj": ""}, []),
        (
            {"build.gradle": "", "gradlew": "", **guide("./gradlew assembleDebug", "./gradlew testDebugUnitTest")},
            ["./gradlew assembleDebug", "./gradlew testDebugUnitTest"],
        ),
        (
            {"package.json": package(), "lib/package.json": package(), "web/package.json": "{}", "web/yarn.lock": ""},
            ["npm install", "yarn install"],
        ),
        ({"build.zig": 'b.step("test", "Run the tests");'}, ["zig build", "zig build test"]),
        (
            {
                "CMakeLists.txt": "enable_testing()",
                "CMakePresets.json": package(
                    buildPresets=[
                        {"name": "base", "configurePreset": "ci", "hidden": True},
                        {"name": "a; rm x", "configurePreset": "ci"},
                        {"name": "all", "configurePreset": "debug"},
                    ],
                    testPresets=[{"name": "ci", "configurePreset": "ci"}, {"name": "unit", "configurePreset": "debug"}],
                ),
            },
            ["cmake --preset debug && cmake --build --preset all", "ctest --preset unit"],
        ),
    ],
)
def test_commands_are_those_that_the_manifests_show(make_repo, files, commands):
    text = draft(open_project(Snapshot.of_machine(), make_repo(files)))
    assert re.findall(r"^- [A-Z][a-z ]+: `(.*)`$", text, re.MULTILINE) == commands


def test_what_a_generator_wrote_does_not_describe_the_project(make_repo):
    stock = package(name="laravel/laravel", description="The skeleton application for the Laravel framework.")
    repo = make_repo({"composer.json": stock})
    assert draft(open_project(Snapshot.of_machine(), repo)).startswith(f"# {repo.name}\n\nPHP, ")


@pytest.mark.parametrize(("beside_code", "is_named"), [(0, True), (3, False)])
def test_a_test_folder_is_named_only_if_most_tests_are_there(make_repo, beside_code, is_named):
    repo = make_repo({**GO, "test/e2e_test.go": "", **{f"pkg/{n}_test.go": "" for n in range(beside_code)}})
    assert ("Tests are in `test/`." in draft(open_project(Snapshot.of_machine(), repo))) == is_named


def test_a_scoped_name_is_not_written_as_an_import(make_repo):
    repo = make_repo({"package.json": package(name="@shop/web", description="Uses\n@docs/a.md.")})
    assert draft(open_project(Snapshot.of_machine(), repo)).startswith("# `@shop/web`\n\nUses `@docs/a.md`.\n")


def test_it_says_what_it_displaces_and_never_overwrites(make_repo, home):
    repo = make_repo({"go.mod": "module a\n", "CLAUDE.md": "Old rules.\n", "tare.toml": 'agents = ["opencode"]\n'})
    assert "in place of CLAUDE.md" in tare("init", repo, home=home).stdout
    (repo / "AGENTS.md").write_text("Mine.\n")
    again = tare("init", repo, home=home)
    assert (again.returncode, (repo / "AGENTS.md").read_text()) == (2, "Mine.\n")
    assert "go test" in tare("init", repo, "--print", home=home).stdout


@pytest.mark.parametrize("text", ["{", "null", "[" * 5_000], ids=["cut", "no object", "deep"])
def test_a_broken_manifest_is_named_and_nothing_is_written(make_repo, home, text):
    repo = make_repo({"package.json": text})
    assert "package.json cannot be parsed" in tare("init", repo, home=home).stderr
    assert not (repo / "AGENTS.md").exists()


def test_a_manifest_that_powershell_saved_is_named_with_the_cause(make_repo, home):
    repo = make_repo({"package.json": '{"name": "shop"}'.encode("utf-16")})
    assert "package.json cannot be read: it is not UTF-8" in tare("init", repo, home=home).stderr


KEYS = st.sampled_from(
    ["name", "scripts", "tasks", "test", "engines", "node", "workspaces", "packages", "packageManager"]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.text(), lambda v: st.lists(v) | st.dictionaries(KEYS, v), max_leaves=6
)


@given(st.sampled_from(["package.json", "composer.json", "deno.json"]), st.dictionaries(KEYS, VALUES))
def test_no_manifest_puts_its_own_words_in_a_command(name, manifest):
    [found] = toolchains(ManifestFolder(frozenset([name]), lambda _: json.dumps(manifest))).values()
    assert all(re.fullmatch(r"(npm|composer|deno) [a-z ]+", command) for command in found.commands.values())


def test_a_broken_manifest_is_named_with_its_line(make_repo, home):
    assert "line 2" in tare("init", make_repo({"pyproject.toml": "[project]\nname = \n"}), home=home).stderr


@pytest.mark.parametrize(
    "links",
    [
        {"package.json": "../home/client/package.json"},
        {"package.json": "client/package.json", "client": "../home/client"},
        {"go.mod": "../home/client/go.mod"},
        {"go.mod": ".env"},
        {"web/package.json": "../../home/client/package.json"},
    ],
)
def test_nothing_is_copied_from_outside_the_project_or_from_a_file_of_keys(make_repo, links):
    package = '{"name": "PRIVATE", "description": "PRIVATE", "engines": {"node": "PRIVATE"}}'
    repo = make_repo(
        {"~/client/package.json": package, "~/client/go.mod": "module PRIVATE", ".env": "go PRIVATE"}, links
    )
    assert "PRIVATE" not in draft(open_project(Snapshot.of_machine(), repo))


def test_a_secret_in_a_manifest_is_masked(make_repo):
    token = "ghp_" + "a1B2" * 9
    repo = make_repo({"package.json": f'{{"description": "Clone with {token}.", "workspaces": ["{token}"]}}'})
    text = draft(open_project(Snapshot.of_machine(), repo))
    assert "Clone with [secret]." in text
    assert token not in text


@pytest.mark.parametrize(
    ("name", "text", "version"),
    [
        ("pom.xml", "<version>3.0</version><maven.compiler.release>21</maven.compiler.release>", 21),
        ("pom.xml", "<jdk>17</jdk><release>${jdk}</release>", 17),
        ("pom.xml", "<source>1.8</source>", 8),
        ("build.gradle.kts", "java { toolchain { languageVersion = JavaLanguageVersion.of(21) } }", 21),
        ("build.gradle", "sourceCompatibility = JavaVersion.VERSION_1_8", 8),
        ("build.gradle", "sourceCompatibility = '17'", 17),
    ],
)
def test_the_java_version_is_named(make_repo, name, text, version):
    assert f"Java {version}, built" in draft(open_project(Snapshot.of_machine(), make_repo({name: text})))


@pytest.mark.parametrize("name", [".cursorrules", ".windsurfrules", ".github/copilot-instructions.md"])
def test_it_points_to_the_instructions_that_exist(make_repo, home, name):
    repo = make_repo({**GO, name: "Never edit the ledger.\n"})
    tare("init", repo, home=home)
    assert f"`{name}`" in (repo / "AGENTS.md").read_text()


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("files", [{}, {"CLAUDE.md": "Own.\r\n", "GEMINI.md": "Own."}, {"AGENTS.md": "\ufeffOwn.\n"}])
def test_each_agent_gets_the_commands_and_no_file_changes_unasked(make_repo, agent, files):
    repo = make_repo(GO | files)
    result = first_instructions(project_in(repo, agent), InitParams())
    assert {name: (repo / name).read_bytes().decode() for name in files} == files
    if result.diff:
        subprocess.run(["git", "apply"], input=result.diff.encode(), cwd=repo, check=True)
    project = project_in(repo, agent)
    assert "".join(s.own_text for s in project.loadout(AGENTS[agent]).walk() if s.is_sent).count("go test ./...") == 1
    assert first_instructions(project, InitParams()).diff == ""


def test_no_file_is_written_that_no_agent_would_load(make_repo, home):
    repo = make_repo({**GO, "CLAUDE.md": "Test with `go test -race ./...`.\n"})
    done = tare("init", repo, home=home)
    assert not (repo / "AGENTS.md").exists()
    assert "Claude Code reads CLAUDE.md" in done.stdout
    assert re.findall(r"^\+- (\w+)", done.stdout, re.MULTILINE) == ["Build", "Lint", "Format"]
