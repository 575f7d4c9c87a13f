"""What stands before a real service and not before our stand-ins: kept connections, and TLS."""

import re
import select
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import certifi
import trustme


def authority(bundle: Path) -> trustme.CA:
    """Writes the usual roots and a new one, so that the bundle takes as long to load as ever."""
    issuer = trustme.CA()
    bundle.write_bytes(Path(certifi.where()).read_bytes() + issuer.cert_pem.bytes())
    return issuer


def read_head(stream):
    head = b""
    while not head.endswith(b"\r\n\r\n") and (line := stream.readline()):
        head += line
    return head


class Relay(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            while head := read_head(self.rfile):
                length = re.search(rb"(?im)^content-length: (\d+)", head)
                self.forward(head + self.rfile.read(int(length[1]) if length else 0))

    def forward(self, request):
        if request.startswith(b"CONNECT"):
            self.tunnel()
            return
        with socket.create_connection(self.server.behind) as origin, origin.makefile("rb") as reply:
            origin.sendall(request)
            self.wfile.write(read_head(reply).replace(b"Connection: close\r\n", b""))
            while chunk := reply.read1():
                self.wfile.write(chunk)

    def tunnel(self):
        """As a proxy, but only ever to the server behind."""
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(self.server.behind) as origin:
            ends = {origin: self.connection, self.connection: origin}
            while chunk := (ready := select.select(ends, [], [])[0][0]).recv(2**16):
                ends[ready].sendall(chunk)


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512


@contextmanager
def front(url, issuer=None, name="127.0.0.1"):
    """Gives another address for the server at `url`. With an `issuer`, it is an https one."""
    with Server(("127.0.0.1", 0), Relay) as server:
        server.behind = ("127.0.0.1", urlsplit(url).port)
        if issuer:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            issuer.issue_cert(name).configure_cert(context)
            server.socket = context.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{'https' if issuer else 'http'}://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
