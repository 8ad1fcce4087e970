"""A loopback stand-in for Anthropic's API, for the real SDK to talk to."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from unittest.mock import patch


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict


class Failure(NamedTuple):
    status: int
    message: str = "refused"
    retry_after: str = "0.01"


def reply(text):
    """The body of a Messages response."""
    content = [{"type": "text", "text": text}]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": content, "usage": usage}


@contextmanager
def anthropic_server(answer, key="test-key"):
    """Points the SDK here, and yields the requests so far. `answer(request)` gives a JSON body or a Failure."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body))
            result = answer(requests[-1])
            self.send_response(result.status if isinstance(result, Failure) else 200)
            if isinstance(result, Failure):
                self.send_header("Retry-After", result.retry_after)
                result = {"type": "error", "error": {"type": "error", "message": result.message}}
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(result).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        environment = {
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": key,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        try:
            with patch.dict(os.environ, environment):
                yield requests
        finally:
            server.shutdown()
