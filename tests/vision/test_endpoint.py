"""Against `transformers serve`, and against a scripted server for what goes wrong."""

import json
import random
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from crossfoot.vision import load_model
from crossfoot.vision.endpoint import EndpointModel, answer_only
from crossfoot.vision.errors import CrossfootError
from crossfoot.vision.hub import fetch_checkpoint


class Scripted(BaseHTTPRequestHandler):
    """Plays the server's `script`: a reply's pieces, (status, message), or seconds to stall."""

    def do_GET(self):
        self.send(200, json.dumps({"data": [{"id": name} for name in self.server.models]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        match self.server.script.pop(0):
            case float(seconds):
                time.sleep(seconds)
            case (int(status), message):
                self.send(status, json.dumps({"error": {"message": message}}))
            case [*pieces, finish]:
                choices = [{"delta": {"role": "assistant", "content": piece}} for piece in pieces]
                choices.append({"delta": {}, "finish_reason": finish})
                events = [f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices]
                self.send(200, "".join(events), "text/event-stream")

    def send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.models, server.script, server.requests = ["yuan"], [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_request_carries_the_key_the_images_and_the_switch(server, monkeypatch, printed):
    monkeypatch.setenv("CROSSFOOT_API_KEY", "ours")
    server.script = [["36,", "500<eo", "d>", "stop"]]
    assert EndpointModel(server.url).generate("Q", [printed("1")], system="S") == "36,500"
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", "Bearer ours")
    assert (body["model"], body["temperature"]) == ("yuan", 0)
    assert body["chat_template_kwargs"] == {"enable_thinking": False}
    assert [part["type"] for part in body["messages"][1]["content"]] == ["image_url", "text"]


def test_a_key_for_another_service_is_not_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    server.script = [["Hi", "stop"]]
    EndpointModel(server.url).generate("Q")
    assert "theirs" not in str(server.requests[0][1])


def test_reasoning_is_never_the_reply(server, monkeypatch):
    server.script = [["Perhaps 1.</think>", "2", "stop"], ["Perhaps 1", "length"]]
    assert EndpointModel(server.url).generate("Q") == "2"
    monkeypatch.setenv("CROSSFOOT_THINKING", "1")
    with pytest.raises(CrossfootError, match="still thinking"):
        EndpointModel(server.url).generate("Q")
    assert server.requests[1][2]["chat_template_kwargs"] == {"enable_thinking": True}


def test_a_busy_server_is_retried_and_a_strict_one_is_spared_the_switch(server):
    server.script = [(503, "busy"), (400, "unknown field chat_template_kwargs"), ["Hi", "stop"]]
    assert EndpointModel(server.url).generate("Q") == "Hi"
    assert "chat_template_kwargs" not in server.requests[-1][2]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([(401, "no")], "CROSSFOOT_API_KEY"),
        ([(400, "the prompt is too long")], "too long"),
        ([(500, "oops")] * 3, "oops"),
        ([["36,5", None]], "broke off"),
        ([1.0] * 3, "timed out"),
    ],
)
def test_failures_are_explained(server, monkeypatch, script, message):
    monkeypatch.setenv("CROSSFOOT_TIMEOUT", "0.2" if message == "timed out" else "30")
    server.script = list(script)
    with pytest.raises(CrossfootError, match=message):
        EndpointModel(f"{server.url}#yuan").generate("Q")


def test_a_server_with_several_models_needs_a_name(server):
    server.models = ["a", "b"]
    with pytest.raises(CrossfootError, match=r"#NAME.*a, b"):
        EndpointModel(server.url)


def test_a_text_only_server_is_found_out(server):
    server.script = [(400, "not a multimodal model")]
    assert not EndpointModel(server.url).takes_images


@pytest.mark.parametrize(
    ("reply", "thinking"),
    [
        ("1 < 2<|end_of_sentence|>", False),
        ("<think>so <b></think>\n1 < 2<eod>", False),
        ("</think>1 < 2", False),
        ("so</think>1 < 2<eod>", True),
        ("1 < 2<eod>", True),
    ],
)
def test_the_answer_is_found_however_the_stream_is_cut(reply, thinking):
    chance = random.Random(0)
    for _ in range(50):
        cuts = sorted(chance.choices(range(len(reply)), k=6))
        pieces = [reply[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
        assert "".join(answer_only(pieces, thinking)) == "1 < 2"


def test_a_real_server_answers(tmp_path):
    """The reader is the smallest chat model at hand; it is sent text alone, to be quick."""
    folder = fetch_checkpoint("reader")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder]
    options = ["--host", "127.0.0.1", "--port", str(port), "--dtype", "float32", "--device", "cpu"]
    with subprocess.Popen([*command, *options]) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            model = load_model(f"http://127.0.0.1:{port}#{folder}")
            reply = model.generate("Total assets were", max_tokens=8)
        finally:
            process.kill()
    assert reply
    with pytest.raises(CrossfootError, match="cannot be reached"):
        model.generate("Total assets were")
