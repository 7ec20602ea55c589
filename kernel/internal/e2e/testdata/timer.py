"""Runs cells in the named kernel, and answers each with the seconds that it took.

Each line of standard input is a cell in JSON: {"id": ..., "code": ..., "want": ...}.
"""

import json
import sys
import time

from jupyter_client.manager import start_new_kernel

manager, client = start_new_kernel(kernel_name=sys.argv[1], stdout=sys.stderr)
try:
    for line in sys.stdin:
        cell = json.loads(line)
        request = client.session.msg(
            "execute_request",
            {"code": cell["code"], "silent": False, "store_history": True, "allow_stdin": False},
            metadata={"cellId": cell["id"]},
        )
        start, shown = time.perf_counter(), ""
        client.shell_channel.send(request)
        while True:
            message = client.get_iopub_msg(timeout=300)
            content = message["content"]
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                break
            shown += content.get("text", "") + content.get("data", {}).get("text/plain", "")
        seconds = time.perf_counter() - start
        reply = client.get_shell_msg(timeout=300)["content"]
        if reply["status"] != "ok" or cell["want"] not in shown:
            sys.exit(f"{cell} gave {shown!r} and {reply}")
        print(seconds, flush=True)
finally:
    client.stop_channels()
    manager.shutdown_kernel()
