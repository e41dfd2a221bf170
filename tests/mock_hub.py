"""A Hugging Face hub on this machine."""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

COMMIT = "1" * 40


@contextmanager
def serving(folder):
    """Serves `folder` under any name. Yields its address, and a list of what it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            file = folder / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            if model := re.fullmatch(r"/api/models/(\w+/\w+)(/revision/\w+)?(\?.*)?", self.path):
                content = json.dumps({"id": model[1], "sha": COMMIT, "private": False}).encode()
            self.send_response(200 if content else 404)
            if not content:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def run_against(address, home, program, *arguments):
    """In a new process, since the hub's library reads its settings when it is imported."""
    settings = {"HF_ENDPOINT": address, "HF_HOME": str(home), "HF_HUB_OFFLINE": "0"}
    dropped = "HF_", "DISABLE_SAFETENSORS_CONVERSION"
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    environment = kept | settings | {"no_proxy": "127.0.0.1"}
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
