import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.requestline.split()[1], self.headers))
        self.server.answer(self)

    def send(self, body, status=200, length=None, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": length or len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def fake_hub(tmp_path, monkeypatch):
    """A hub on loopback that calls `server.answer(handler)`, and at first refuses everything."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.closing = [], threading.Event()
    server.answer = lambda handler: handler.send(b"", 403)
    server.handle_error = lambda *_: None
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "hf_hub_offline"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("DIARIST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DIARIST_MODELS", str(tmp_path))
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()
