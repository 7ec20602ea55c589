"""Talks to the sockets through jupyter_client, with a subscription that comes after the first reply."""

import sys

import zmq
from jupyter_client.blocking.client import BlockingKernelClient

PATIENCE = 30


def main(connection_file: str) -> None:
    client = BlockingKernelClient(connection_file=connection_file)
    client.load_connection_file()

    heartbeat = client.connect_hb()
    heartbeat.setsockopt(zmq.RCVTIMEO, PATIENCE * 1000)
    heartbeat.send(b"ping")
    print(heartbeat.recv().decode())

    request = client.execute("naïve " * 100)
    reply = client.get_shell_msg(timeout=PATIENCE)
    print(reply["msg_type"], reply["parent_header"]["msg_id"] == request, len(reply["content"]["code"]))
    status = client.get_iopub_msg(timeout=PATIENCE)
    print(status["msg_type"], status["parent_header"]["msg_id"] == request, status["header"]["date"].tzname())


if __name__ == "__main__":
    main(sys.argv[1])
