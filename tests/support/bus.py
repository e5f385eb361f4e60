"""A client that stays connected to the broker, as orcr-bus(7) describes it."""
import uuid

import msgpack
import zmq


class Bus:
    def __init__(self, orcr):
        orcr.run("server", "start")
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.rcvtimeo, self.socket.linger = 120_000, 0
        self.socket.connect(f"ipc://{orcr.home}/run/bus.sock")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def exchange(self, *parts):
        """Sends these parts, packed unless they are bytes, and returns the reply's header and body."""
        self.socket.send_multipart([part if isinstance(part, bytes) else msgpack.packb(part) for part in parts])
        return [msgpack.unpackb(part) for part in self.socket.recv_multipart()]

    def ask(self, method, params, **header):
        return self.exchange({"type": "request", "id": uuid.uuid4().hex, "method": method, **header}, params)

    def send(self, method, **params):
        header = {"type": "request", "id": uuid.uuid4().hex, "method": method}
        self.socket.send_multipart([msgpack.packb(header), msgpack.packb(params)])

    def receive(self):
        header, body = map(msgpack.unpackb, self.socket.recv_multipart())
        assert not header["failed"], body
        return body

    def call(self, method, **params):
        self.send(method, **params)
        return self.receive()
