"""Each file in deploy/ is checked by its own tool, where that is installed, and against the product."""

import asyncio
import ctypes.util
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import aiohttp
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from config.loading import load
from config.settings import Settings
from tests.acquisition.browser.rig import needs_chromium
from tests.deploy import confining
from tests.fakes.site import SENTENCE, Site, shell
from tests.fakes.slack import FakeSlack
from tests.gateway.test_operating_status import a_bad_day
from tests.support.gateway import ADMIN_TOKEN, FOOTNOTES, environment, in_process

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
UNITS = [DEPLOY / "systemd" / name for name in ("footnotes.service", "footnotes-worker@.service")]
RULES = yaml.safe_load((DEPLOY / "prometheus" / "alerts.yml").read_text())["groups"][0]["rules"]
STOPPING_SECONDS = Settings().runs.shutdown_seconds + 10


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def output_of(*command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, **options)
    assert (ran.returncode, ran.stderr) == (0, ""), ran.stdout
    return ran.stdout


@pytest.fixture
def compose(tmp_path):
    """The services, as Compose reads them with `example.env` and these of its lines filled in."""
    candidates = [
        [path, *more]
        for name, *more in (["docker", "compose"], ["docker-compose"])
        if (path := shutil.which(name))
    ]
    versions = (
        subprocess.run([*each, "version", "--short"], capture_output=True, text=True) for each in candidates
    )
    usable = [
        each
        for each, ran in zip(candidates, versions, strict=True)
        if ran.stdout and not ran.stdout.startswith("1.")
    ]
    if not usable:
        pytest.skip("Docker Compose 2.24 or later is not installed")
    folder = shutil.copytree(DEPLOY, tmp_path / "deploy")

    def services(**filled):
        lines = (DEPLOY / "example.env").read_text()
        for name, value in filled.items():
            lines, count = re.subn(rf"(?m)^#{name}=.*", f"{name}='{value}'", lines)
            assert count == 1
        (folder / ".env").write_text(lines)
        bare = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        return json.loads(output_of(*usable[0], "config", "--format", "json", cwd=folder, env=bare))[
            "services"
        ]

    return services


def configuration_of(service, folder):
    return load(service["environment"] | {"FOOTNOTES_HOME": str(folder)}, folder)


def test_compose_alone_runs_one_gateway_on_sqlite(compose, tmp_path):
    [(name, gateway)] = compose().items()

    configuration = configuration_of(gateway, tmp_path)
    assert (name, configuration.database_location) == ("gateway", tmp_path / "footnotes.db")
    assert configuration.settings.search.searxng_url is None
    assert [port["host_ip"] for port in gateway["ports"]] == ["127.0.0.1"]
    assert int(gateway["stop_grace_period"].removesuffix("s")) > STOPPING_SECONDS


def test_the_profiles_join_every_process_to_postgres_and_searxng(compose, tmp_path):
    password = "p@ss/w#rd:%"
    services = compose(
        COMPOSE_PROFILES="searxng,postgres", SEARXNG_SECRET="a-secret", POSTGRES_PASSWORD=password
    )

    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"] == password
    for name in ("gateway", "worker"):
        configuration = configuration_of(services[name], tmp_path)
        assert configuration.database_location == "postgresql://footnotes@postgres/footnotes"
        assert (services[name]["environment"]["PGPASSWORD"], configuration.warnings) == (password, ())
        assert configuration.settings.search.searxng_url == "http://searxng:8080"
    searxng = yaml.safe_load(Path(services["searxng"]["volumes"][0]["source"]).read_text())
    assert ("json" in searxng["search"]["formats"], searxng["server"]["limiter"]) == (True, False)


def test_the_image_is_given_all_that_the_package_needs_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], *project["project"]["license-files"]}
    needed |= {project["project"]["readme"], "pyproject.toml", "requirements.lock"}
    everything, *patterns = re.findall(r"(?m)^[^#\n]+", (ROOT / ".dockerignore").read_text())
    extras = re.search(r"'\.\[(.+)\]'", (DEPLOY / "Dockerfile").read_text())[1]

    assert (everything, {each[1:] for each in patterns if each[0] == "!"}) == ("*", needed)
    assert set(extras.split(",")) == project["project"]["optional-dependencies"].keys()


def test_the_units_differ_only_in_what_they_start():
    gateway, worker = map(confining.directives, UNITS)

    assert {key for key in gateway | worker if gateway.get(key) != worker.get(key)} == {
        "Description",
        "ExecStart",
    }
    assert int(gateway["TimeoutStopSec"]) > STOPPING_SECONDS


@pytest.mark.parametrize("is_strict", [False, True])
@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.stem)
def test_systemd_finds_no_fault_in_a_unit_and_little_exposed(unit, is_strict, tmp_path):
    analyze, installed = tool("systemd-analyze"), tmp_path / unit.name.replace("@", "@1")
    text = unit.read_text() + (unit.with_name("strict-browser.conf").read_text() if is_strict else "")
    installed.write_text(text.replace("/opt/footnotes/bin/footnotes", str(FOOTNOTES)))

    assert output_of(analyze, "verify", installed) == ""
    output_of(analyze, "security", "--offline=true", "--threshold=27", installed)


def test_systemd_makes_the_user_that_the_units_name(tmp_path):
    (tmp_path / "etc").mkdir()
    command = [
        tool("systemd-sysusers"),
        "--dry-run",
        f"--root={tmp_path}",
        DEPLOY / "systemd" / "footnotes.sysusers",
    ]

    told = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert f"Creating user '{confining.directives(UNITS[0])['User']}'" in told


def test_promtool_accepts_the_rules_and_each_fires_when_it_should():
    promtool, folder = tool("promtool"), DEPLOY / "prometheus"
    output_of(promtool, "check", "config", "--syntax-only", folder / "prometheus.yml")
    output_of(promtool, "check", "rules", "--lint-fatal", folder / "alerts.yml")
    output_of(promtool, "test", "rules", folder / "alerts_test.yml")

    cases = yaml.safe_load((folder / "alerts_test.yml").read_text())["tests"]
    fired = {each["alertname"] for case in cases for each in case["alert_rule_test"] if each["exp_alerts"]}
    assert fired == {rule["alert"] for rule in RULES}


async def test_every_metric_and_label_that_a_rule_names_is_exported(tmp_path, clock):
    async with FakeSlack() as slack, in_process(tmp_path, clock, slack) as gateway:
        await gateway.app.database.write(a_bad_day)
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        async with aiohttp.request("GET", f"{gateway.url}/metrics", headers=headers) as scraped:
            families = text_string_to_metric_families(await scraped.text())
    samples = [sample for family in families for sample in family.samples]

    for rule in RULES:
        grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", rule["expr"])))
        named = {*grouped, *re.findall(r"\$labels\.(\w+)", str(rule["annotations"]))} - {"job", "instance"}
        for metric, label, values in re.findall(r'(footnotes_\w+)(?:\{(\w+)=~?"(.*?)"\})?', rule["expr"]):
            exported = [sample.labels for sample in samples if sample.name == metric]
            assert exported, metric
            assert named <= exported[0].keys(), metric
            assert not label or set(values.split("|")) <= {labels[label] for labels in exported}, metric


@pytest.mark.thorough
@needs_chromium()
@pytest.mark.parametrize("file", [DEPLOY / "seccomp.json", UNITS[0]], ids=lambda file: file.name)
async def test_the_browser_keeps_its_sandbox_under_the_filter_of_system_calls(file, tmp_path):
    tool("systemd-analyze")
    if (
        not ctypes.util.find_library("seccomp")
        or subprocess.run([tool("unshare"), "-Urn", "true"]).returncode
    ):
        pytest.skip("needs libseccomp, and a system that allows user namespaces")
    confined = [sys.executable, confining.__file__, file]
    assert subprocess.run([*confined, "unshare", "-Urm", "true"], capture_output=True).returncode

    async with Site() as site:
        site.serve("/app", shell())
        variables = os.environ | environment(
            tmp_path, FOOTNOTES_LOGS__LEVEL="info", FOOTNOTES_ACQUISITION__BROWSER_ISOLATION="sandboxed"
        )
        command = [*confined, FOOTNOTES, "fetch", site.url("app"), "--json"]
        ran = await asyncio.to_thread(
            subprocess.run, command, cwd=tmp_path, env=variables, capture_output=True, text=True
        )

    assert (json.loads(ran.stdout)["backend"], SENTENCE in ran.stdout) == ("browser", True), ran.stderr
    assert re.search("namespace=True.*sandbox=True", ran.stderr), ran.stderr


@pytest.mark.thorough
@needs_chromium()
def test_a_browser_that_must_be_sandboxed_does_not_start_where_namespaces_are_denied(tmp_path):
    if not ctypes.util.find_library("seccomp"):
        pytest.skip("needs libseccomp")
    profile = json.loads((DEPLOY / "seccomp.json").read_text())
    [for_namespaces] = profile["syscalls"][0]["args"]
    for_namespaces["value"] |= confining.NAMESPACES["user"]
    (tmp_path / "denying.json").write_text(json.dumps(profile))
    variables = os.environ | environment(tmp_path, FOOTNOTES_ACQUISITION__BROWSER_ISOLATION="sandboxed")

    command = [sys.executable, confining.__file__, "denying.json", FOOTNOTES, "doctor"]
    told = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True).stdout

    assert re.search("no network namespace.*sandboxed.*not started", " ".join(told.split())), told
    assert "cgroup" not in told
