"""A Jupyter configuration file that logs whether each kernel's WebSocket has Nagle's algorithm off."""

import socket

from jupyter_server.services.kernels.websocket import KernelWebsocketHandler

inner_open = KernelWebsocketHandler.open


async def open_and_report(self, kernel_id):
    await inner_open(self, kernel_id)
    option = self.ws_connection.stream.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
    print(f"TCP_NODELAY={bool(option)}", flush=True)


KernelWebsocketHandler.open = open_and_report
