"""A mock of an OpenAI-compatible server on loopback, which answers as a test tells it to."""

import json
import math
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish_reason="stop", **more):
    message = {"role": "assistant", "content": text}
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason, **more}]}


def with_tokens(*tokens):
    """Each token is its text, or its rivals' probabilities with itself first."""
    rivals = [{token: 1.0} if isinstance(token, str) else token for token in tokens]
    content = [
        {
            "token": next(iter(each)),
            "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in each.items()],
        }
        for each in rivals
    ]
    return completion("".join(each["token"] for each in content), logprobs={"content": content})


def refusal(status, message="", **more):
    return status, {"error": {"message": message, **more}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        status, body = self.server.respond(request)
        with suppress(ConnectionError):  # the client may have timed out
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def mock_server():
    """Set `.respond` to a function from a request to its status and body. It echoes by default."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", []
        server.respond = lambda request: completion(request["messages"][-1]["content"])
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
