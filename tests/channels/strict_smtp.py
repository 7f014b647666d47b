"""A mail server that hangs up, as Exim does, on a client that announces HTTP."""

from contextlib import suppress
import socket
from socketserver import BaseRequestHandler, TCPServer
from threading import Thread

from lab import HOST
from lab.tls import Certificates


class StrictSmtp(TCPServer):
    def __init__(self, folder, *, encryption, login_reply="235 Welcome"):
        super().__init__((HOST, 0), _Conversation)
        self.encryption = encryption
        self.login_reply = login_reply
        self.context = Certificates(folder).server_context()
        # For each handshake, whether the client announced HTTP.
        self.announced_alpn = []
        self.greetings = []
        self.mails = 0
        self._thread = Thread(target=self.serve_forever, args=(0.01,))

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self._thread.join()
        self.server_close()

    def channel(self, **options):
        return {
            "type": "smtp",
            "host": HOST,
            "port": self.server_address[1],
            "encryption": self.encryption,
            "sender": "home@example.com",
        } | options


class _Conversation(BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            try:
                self._converse()
            finally:
                self.request.close()

    def _converse(self):
        if self.server.encryption == "tls":
            self._secure()
        self._say("220 strict.example")
        while line := self._hear():
            verb, _, argument = line.strip().partition(" ")
            if verb == "EHLO":
                self.server.greetings.append(argument)
                self._say("250-strict.example\r\n250-AUTH PLAIN\r\n250 STARTTLS")
            elif verb == "AUTH":
                self._say(self.server.login_reply)
            elif verb == "STARTTLS":
                self._say("220 Go ahead")
                self._secure()
            elif verb == "DATA":
                self._say("354 Go ahead")
                while self._hear() not in (".\r\n", ""):
                    pass
                self.server.mails += 1
                self._say("250 Accepted")
            else:
                self._say("221 Bye" if verb == "QUIT" else "250 OK")

    def _secure(self):
        # Read from the ClientHello, so that it is known even if the client then leaves.
        announced = b"\x08http/1.1" in self.request.recv(16384, socket.MSG_PEEK)
        self.server.announced_alpn.append(announced)
        if announced:
            raise ConnectionAbortedError
        self.request = self.server.context.wrap_socket(self.request, server_side=True)

    def _say(self, reply):
        self.request.sendall(f"{reply}\r\n".encode())

    def _hear(self):
        with self.request.makefile("rb", buffering=0) as stream:
            return stream.readline().decode()
