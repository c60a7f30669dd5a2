"""A stand-in for the van Hateren mirror, on this machine."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np


def photograph(number):
    return np.random.default_rng(number).integers(0, 4096, (1024, 1536)).astype(">u2").tobytes()


@contextmanager
def mirror(answers):
    """Gives its address and the numbers asked for. An answer is bytes or a status; any other number is 404."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            kind, number = self.path[-3:], int(self.path[-9:-4])
            asked.append(number)
            answer = (
                answers.get(number, 404)
                if self.path == f"{'/imc' if kind == 'imc' else ''}/imk{number:05}.{kind}"
                else 400
            )
            if isinstance(answer, int):
                return self.send_error(answer)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that hangs up
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
