"""Runs a paho client on the event loop, so that no message waits for a thread."""

import asyncio
from collections.abc import Callable
import os
import socket
import struct
from time import monotonic
from typing import Final

from paho.mqtt.client import Client
from paho.mqtt.properties import MalformedPacket, MQTTException

# Read for at most this many seconds before yielding to the event loop.
SLICE: Final = 0.005
KEEPALIVE_CHECK: Final = 5.0

# The exceptions that paho raises when it receives bytes that are not MQTT.
GARBLED: Final = (LookupError, MalformedPacket, MQTTException, ValueError, struct.error)


class PahoLoop:
    """Reads and writes an open client's socket when it is ready."""

    def __init__(
        self,
        client: Client,
        on_read: Callable[[], None],
        on_garbled: Callable[[], None],
    ) -> None:
        """Start watching the socket. `on_read` follows each slice of reading."""
        sock = client.socket()
        assert sock is not None
        self._loop = loop = asyncio.get_running_loop()
        self._client = client
        self._socket = sock
        self._fd = fd = sock.fileno()
        self._on_read = on_read
        self._on_garbled = on_garbled
        self._reading = False
        self._open = True
        # The owner of paho's callbacks increments this for each packet, because paho
        # does not report whether a read found anything.
        self.packets = 0

        # Set the option on a duplicate of the socket, since paho's websocket wrapper
        # has no setsockopt.
        with socket.socket(fileno=os.dup(fd)) as tcp:
            tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.on_socket_register_write = lambda *_: self._write_when_ready()
        client.on_socket_unregister_write = lambda *_: self._stop_writing()
        client.on_socket_close = lambda *_: self.close()
        self._timer = loop.call_later(KEEPALIVE_CHECK, self._keep_alive)
        self._write_when_ready()
        self.resume()

    def pause(self) -> None:
        """Stop reading, so that TCP flow control slows the broker down."""
        if self._reading:
            self._reading = False
            self._loop.remove_reader(self._fd)

    def resume(self) -> None:
        """Start reading again."""
        if self._open and not self._reading:
            self._reading = True
            self._loop.add_reader(self._fd, self._read)
            self._loop.call_soon(self._read)

    def close(self) -> None:
        """Close the socket, dropping whatever has not been written."""
        if not self._open:
            return
        self._open = False
        self.pause()
        self._stop_writing()
        self._timer.cancel()
        # paho calls these again when it is collected, and by then the
        # descriptor's number may belong to another socket.
        self._client.on_socket_unregister_write = None
        self._client.on_socket_close = None
        self._socket.close()

    def _write_when_ready(self) -> None:
        if self._open:
            self._loop.add_writer(self._fd, self._client.loop_write)

    def _stop_writing(self) -> None:
        self._loop.remove_writer(self._fd)

    def _keep_alive(self) -> None:
        self._timer = self._loop.call_later(KEEPALIVE_CHECK, self._keep_alive)
        self._client.loop_misc()

    def _read(self) -> None:
        deadline = monotonic() + SLICE
        while self._reading:
            before = self.packets
            try:
                self._client.loop_read()
            except GARBLED:
                self._on_garbled()
                break
            if self.packets == before or monotonic() > deadline:
                break
        if self._reading and self._has_decrypted_bytes():
            self._loop.call_soon(self._read)
        self._on_read()

    def _has_decrypted_bytes(self) -> bool:
        """Return whether TLS holds bytes that the event loop cannot know about."""
        return hasattr(self._socket, "pending") and self._socket.pending() > 0
