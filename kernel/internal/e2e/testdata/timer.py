"""Runs cells in the named kernel, and answers each with a line of JSON.

Each line of standard input is a cell in JSON: {"id": ..., "code": ..., "want": ...}.
Its time runs until it has ended and some cell has shown want.
"""

import json
import sys
import time

from jupyter_client.manager import start_new_kernel

launch = time.perf_counter()
manager, client = start_new_kernel(kernel_name=sys.argv[1], stdout=sys.stderr)
try:
    for line in sys.stdin:
        cell = json.loads(line)
        request = client.session.msg(
            "execute_request",
            {"code": cell["code"], "silent": False, "store_history": True, "allow_stdin": False},
            metadata={"cellId": cell["id"]},
        )
        start, shown, ended = time.perf_counter(), "", False
        client.shell_channel.send(request)
        while not ended or cell["want"] not in shown:
            message = client.get_iopub_msg(timeout=20 if ended else 300)
            content = message["content"]
            if message["msg_type"] == "error":
                sys.exit(f"{cell} gave {content}")
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                ended = ended or content.get("execution_state") == "idle"
            shown += content.get("text", "") + content.get("data", {}).get("text/plain", "")
        end = time.perf_counter()
        reply = client.get_shell_msg(timeout=300)["content"]
        if reply["status"] != "ok":
            sys.exit(f"{cell} gave {shown!r} and {reply}")
        timing = {"ms": (end - start) * 1000, "msSinceLaunch": (end - launch) * 1000, "shown": shown}
        print(json.dumps(timing), flush=True)
finally:
    client.stop_channels()
    manager.shutdown_kernel()
