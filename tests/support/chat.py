"""A chat client over a real server process."""

import functools
import json
from pathlib import Path

import jsonschema

from tests.support.driver import Editor

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/protocol.schema.json").read_bytes())


@functools.cache
def validator(kind, method, part):
    return jsonschema.Draft202012Validator({**SCHEMA[kind][method][part], "$defs": SCHEMA["$defs"]})


def rows_of(entry):
    """The rows of a card, by label."""
    return {row["label"]: row for section in entry["card"]["sections"] for row in section["rows"]}


class ChatEditor(Editor):
    """Holds what a panel would draw, and checks all that it receives against the committed schema.

    It takes the first choice of each question while `agrees`, and dismisses it otherwise.
    """

    def __init__(self, folder, home, chat=None, command=None, **options):
        self.agrees, self.questions, self.entries, self.deltas = False, [], {}, []
        self.session = self.state = None
        super().__init__(folder, home, {"chat": chat, **options}, command)

    def receive(self, timeout=60):
        message = self.inbox.get(timeout=timeout)
        if message is None:
            raise RuntimeError("the server exited")
        method, params = message.get("method", ""), message.get("params")
        if method.startswith("tare/") and not (method == "tare/chat/delta" and self.deltas):
            validator("notifications", method, "params").validate(params)
        if method == "window/showMessageRequest":
            self.questions.append(params["message"])
            self._send(id=message["id"], result=params["actions"][0] if self.agrees else None)
        elif method and "id" in message:
            self._send(id=message["id"], result=None)
        elif method == "tare/chat/entry":
            if self.entries.get(params["entry"]["id"], {}).get("status") == "queued":
                del self.entries[params["entry"]["id"]]
            self.entries[params["entry"]["id"]] = params["entry"]
        elif method == "tare/chat/delta":
            self.deltas.append(params["text"])
            self.entries[params["entryId"]]["text"] += params["text"]
        elif method == "tare/chat/state":
            self.state = params
        elif method == "tare/chat/transcript":
            self._draw(params)
        return message

    def request(self, method, params):
        result = super().request(method, params)
        if method.startswith("tare/"):
            validator("requests", method, "result").validate(result)
        return result

    def say(self, text):
        result = self.request("tare/chat/send", {"text": text, "sessionId": self.session})
        self.session = result["sessionId"]
        return result["reply"]

    def resume(self, session=None):
        transcript = self.request("tare/chat/open", {"sessionId": session})
        self._draw(transcript)
        return transcript

    def begin(self, text):
        """Sends without waiting for the answer, which `finish` gives."""
        if self.session is None:
            self.resume()
        self._send(id="begun", method="tare/chat/send", params={"text": text, "sessionId": self.session})

    def finish(self):
        while (message := self.receive()).get("id") != "begun":
            pass
        return message["result"]["reply"]

    def tell(self, method, **params):
        """A request whose answer is not waited for, since the answer to `begin` may come first."""
        self._send(id=method, method=method, params={"sessionId": self.session, **params})

    def until(self, condition):
        while not (found := condition()):
            self.receive()
        return found

    def drawn(self, **wanted):
        return [entry for entry in self.entries.values() if wanted.items() <= entry.items()]

    def card(self, command):
        reply = self.say(command)
        assert self.last["card"], reply
        return self.last

    def rows(self, command):
        return rows_of(self.card(command))

    @property
    def last(self):
        return list(self.entries.values())[-1]

    def press(self, entry, label, row=None):
        """Gives that entry as it is afterwards."""
        actions = rows_of(entry)[row]["actions"] if row else entry["actions"]
        [button] = (action for action in actions if action["label"] == label)
        if button["kind"] == "answer":
            self.tell("tare/chat/answer", entryId=entry["id"], choice=button["value"])
        else:
            self.say(button["value"])
        return self.entries.get(entry["id"])

    def report(self):
        return self.request("tare/context", {"sessionId": self.session})

    def _draw(self, transcript):
        self.state, self.session = transcript["state"], transcript["state"]["sessionId"]
        self.entries = {entry["id"]: entry for entry in transcript["entries"]}
