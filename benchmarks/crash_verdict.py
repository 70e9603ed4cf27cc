"""Compares what the fakes hold after `benchmarks.crashes` with what the gateway says that it did."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

NAME = re.compile(r"Tarn\d{4}")
ROOT = re.compile(r"· (r_\w{10}) · asked by")
RESULT = re.compile(r"(?:Report (r_\w{10})(?: \(partial\))?|Run (r_\w{10}) failed):")
ALERT = re.compile(r"Run (r_\w{10}) (?:completed|ended with a partial result|failed)\.")
INTERRUPTION = re.compile(r"Run (r_\w{10}) was interrupted:")


@dataclass(frozen=True)
class Verdict:
    counts: Counter
    faults: dict[str, list[str]]


def calls_named(text: str) -> int:
    return text.count(" on fake/model")


def judge(trial, runs: list[dict], receipts: list[dict]) -> Verdict:
    judging = _Judging(trial, runs, receipts)
    faults = {
        "acknowledged commands lost": [*judging.lost_commands()],
        "runs started twice": [*judging.started_twice()],
        "runs that a kill spoilt": [*judging.spoilt_runs()],
        "paid calls repeated with nobody told": [*judging.paid_twice()],
        "messages posted twice": [*judging.posted_twice()],
        "alerts neither delivered nor honestly marked": [*judging.missing_alerts()],
        "receipts that the platform contradicts": [*judging.false_receipts()],
        "breaches of a platform's rules": [each for fake in trial.fakes for each in fake.violations],
    }
    return Verdict(judging.counts, faults)


class _Judging:
    def __init__(self, trial, runs: list[dict], receipts: list[dict]) -> None:
        self.trial, self.runs, self.receipts = trial, runs, receipts
        self.messages = {(str(m.chat.whole_chat), m.id): m for fake in trial.fakes for m in fake.messages()}
        self.runs_about = defaultdict(list)
        for run in runs:
            self.runs_about[NAME.search(run["question"])[0]].append(run)
        self.counts = Counter(trial.tally)
        self.counts["commands sent"] = len(trial.commands)
        self.counts.update(f"{run['kind']} runs {run['status']}" for run in runs)
        self.counts["messages that the platforms hold"] = len(self.messages)
        self.counts.update(f"deliveries {each['state']}" for each in receipts)

    def lost_commands(self):
        """Its result is in the chat, or else its receipt owns up that it may not be."""
        shown = self._held(RESULT)
        for name, event in self.trial.commands.items():
            self.counts["commands acknowledged"] += bool(event.acknowledgements)
            if event.acknowledgements and not self.runs_about[name]:
                yield f"{name} has no run"
        for run in self.runs:
            if not shown[run["id"]]:
                self.counts["results that did not arrive"] += 1
                if self._states(run, "reply") != ["uncertain"]:
                    yield f"{run['id']} has no result in its chat: {self._states(run, 'reply')}"

    def started_twice(self):
        return (name for name, runs in self.runs_about.items() if len(runs) > 1)

    def spoilt_runs(self):
        """A run that is killed eight times without getting further is meant to fail."""
        for run in self.runs:
            self.counts["runs failed as a crash loop"] += run["reason"] == "crash_loop"
            if run["status"] != "completed" and run["reason"] != "crash_loop":
                yield f"{run['id']} is {run['status']}: {run['detail']}"

    def paid_twice(self):
        """A run may repeat as many calls as were named to a person before it was resumed."""
        told = Counter(self.trial.told_by_api)
        for message in self.messages.values():
            if interruption := INTERRUPTION.search(message.text):
                self.counts["interruptions told in chat"] += 1
                told[interruption[1]] += calls_named(message.text)
        self.counts["interrupted runs resumed through the API"] = len(self.trial.told_by_api)
        self.counts["paid calls"] = len(self.trial.paid_calls)
        made = defaultdict(list)
        for asked in self.trial.paid_calls:
            texts = frozenset(passage.text for passage in asked.passages)
            made[NAME.search(asked.user)[0]].append((asked.shape, asked.task, texts))
        for name, calls in made.items():
            repeats = len(calls) - len(set(calls))
            self.counts["paid calls made again"] += repeats
            if repeats > sum(told[run["id"]] for run in self.runs_about[name]):
                yield f"{name}: {[shape or 'draft' for shape, *_ in calls]}"

    def posted_twice(self):
        """Besides, each message has a receipt with its id, or an uncertain part that it can be."""
        for pattern in (ROOT, RESULT, ALERT):
            yield from (f"{run}: {pattern.pattern}" for run, n in self._held(pattern).items() if n > 1)
        receipted = {(_chat_of(each), id_) for each in self.receipts for id_ in each["message_ids"]}
        unclaimed = Counter(chat for chat, _ in self.messages.keys() - receipted)
        in_doubt = Counter(
            _chat_of(each) for each in self.receipts for part in each["parts"] if part["state"] == "uncertain"
        )
        self.counts["messages left uncertain"] = in_doubt.total()
        self.counts["messages left uncertain that did arrive"] = unclaimed.total()
        yield from (
            f"{n} more in {chat} than its receipts allow" for chat, n in (unclaimed - in_doubt).items()
        )

    def missing_alerts(self):
        shown = self._held(ALERT)
        for run in self.runs:
            states = self._states(run, f"for-{run['origin']}")
            self.counts.update(f"alerts of a run's end {state}" for state in states)
            if not (states == ["uncertain"] or (states == ["delivered"] and shown[run["id"]])):
                yield f"{run['id']}: {states}"

    def false_receipts(self):
        for each in self.receipts:
            held = [(_chat_of(each), id_) in self.messages for id_ in each["message_ids"]]
            if not all(held) or (each["state"] == "delivered" and not held):
                yield f"{each['id']}: {each['event']} to {each['to']}"

    def _held(self, pattern: re.Pattern) -> Counter:
        """How many such messages each run has."""
        found = (pattern.search(message.text) for message in self.messages.values())
        return Counter(match[match.lastindex] for match in found if match)

    def _states(self, run: dict, route: str) -> list[str]:
        wanted = (run["id"], route, f"run.{run['status']}")
        return [
            each["state"] for each in self.receipts if (each["run"], each["route"], each["event"]) == wanted
        ]


def _chat_of(receipt: dict) -> str:
    return receipt["to"].partition("/")[0]
