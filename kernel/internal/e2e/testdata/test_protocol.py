"""Jupyter's own conformance tests, and what they leave out, against the installed kernel."""

import os
import signal
import time
import unittest
from pathlib import Path
from urllib.parse import quote

import anywidget
import jupyter_kernel_test
import nbformat
from jupyter_client.manager import start_new_kernel

PATIENCE = 90
VIEW = "application/vnd.jupyter.widget-view+json"
jupyter_kernel_test.TIMEOUT = PATIENCE


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "gamebook"
    language_name = "go"
    file_extension = ".go"
    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = 'panic("oops")'
    complete_code_samples = ("x := 1", "func f() {}", "%test")
    incomplete_code_samples = ("func f() {", "x := 1 +", "s := `open")
    invalid_code_samples = ("x := )", "x := := 1")
    code_execute_result = ({"code": "6 * 7", "result": "42"}, {"code": '"a" + "b"', "result": '"ab"'})
    code_display_data = (
        {"code": "widgets.Show(scene.New(10, 10))", "mime": "image/svg+xml"},
        {"code": 'widgets.Show(widgets.Markdown("*a*"))', "mime": "text/markdown"},
    )
    completion_samples = ({"text": "strings.Repe", "matches": {"Repeat"}}, {"text": "%tes", "matches": {"%test"}})
    code_inspect_sample = "strings.Repeat"
    code_history_pattern = "6*7"
    supported_history_operations = ("tail", "range", "search")

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.kc.execute_interactive("0", timeout=PATIENCE, output_hook=lambda _: None)


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)


class Kernel(unittest.TestCase):
    def setUp(self):
        self.manager, self.client = start_new_kernel(kernel_name="gamebook")
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.addCleanup(self.client.stop_channels)
        self.execute("0", store_history=False)

    def send(self, kind, content, metadata=None, channel="shell"):
        message = self.client.session.msg(kind, content, metadata=metadata)
        getattr(self.client, channel + "_channel").send(message)
        return message["header"]["msg_id"]

    def reply(self, request):
        message = self.client.get_shell_msg(timeout=PATIENCE)
        self.assertEqual(message["parent_header"]["msg_id"], request)
        return message["content"]

    def published(self, last):
        messages = [self.client.get_iopub_msg(timeout=PATIENCE)]
        while not last(messages[-1]):
            messages.append(self.client.get_iopub_msg(timeout=PATIENCE))
        return messages

    def until_idle(self, request):
        return self.published(
            lambda m: m["parent_header"].get("msg_id") == request and m["content"].get("execution_state") == "idle"
        )

    def until_printed(self, text):
        return self.published(lambda m: text in m["content"].get("text", ""))

    def execute(self, code, metadata=None, **options):
        request = self.send("execute_request", {"code": code, **options}, metadata)
        return self.reply(request), self.until_idle(request)

    def contents(self, messages, kind):
        return [m["content"] for m in messages if m["msg_type"] == kind]

    def printed(self, code):
        return "".join(c["text"] for c in self.contents(self.execute(code)[1], "stream"))

    def test_counts_and_silence(self):
        self.assertEqual(self.execute("x := 1")[0]["execution_count"], 1)
        reply, messages = self.execute("x++; fmt.Println(x); x", silent=True)
        self.assertEqual((reply["status"], reply["execution_count"]), ("ok", 1))
        self.assertEqual({m["msg_type"] for m in messages}, {"status"})
        reply, messages = self.execute("x")
        self.assertEqual([m["msg_type"] for m in messages], ["status", "execute_input", "execute_result", "status"])
        self.assertEqual(messages[2]["content"]["execution_count"], 2)
        self.assertEqual(messages[2]["content"]["data"], {"text/plain": "2"})

    def test_stop_on_error(self):
        for stop, after in ((True, "aborted"), (False, "ok")):
            codes = ("time.Sleep(time.Second / 2)", "x := )", "1", "2")
            requests = [self.client.execute(code, stop_on_error=stop) for code in codes]
            self.assertEqual([self.reply(r)["status"] for r in requests], ["ok", "error", after, after])
            self.until_idle(requests[-1])

    def test_every_request_gets_a_reply(self):
        for kind, content in (
            ("unheard_of_request", {}),
            ("execute_request", {"code": 5}),
            ("complete_request", {"code": []}),
        ):
            self.assertEqual(self.reply(self.send(kind, content))["status"], "error")
        self.send("unheard_of", {})
        self.send("comm_msg", {"comm_id": 5})
        self.assertEqual(self.printed('fmt.Print("alive")'), "alive")

    def test_bad_clients_harm_no_other(self):
        self.execute("runs := 0")
        session = self.client.session
        stalled, stranger = self.manager.connect_iopub(), self.manager.connect_shell(b"stranger")
        self.addCleanup(stalled.close, 0)
        self.addCleanup(stranger.close, 0)

        def frames():
            return session.serialize(session.msg("execute_request", {"code": "runs++"}))

        good, forged, broken = frames(), frames(), frames()
        forged[1] = b"0" * len(forged[1])
        broken[5] = b"{not JSON"
        broken[1] = session.sign(broken[2:6])
        last = session.msg("execute_request", {"code": 'for range 900 { widgets.Show(strings.Repeat("x", 20_000)) }'})
        for message in (forged, broken, [b"noise"], good, good, session.serialize(last)):
            stranger.send_multipart(message)
        self.assertEqual(len(self.contents(self.until_idle(last["header"]["msg_id"]), "display_data")), 900)
        stranger.close(0)
        self.assertEqual(self.printed("fmt.Print(runs)"), "1")

    def test_served_while_a_cell_runs(self):
        self.execute("kept := 7")
        code = (
            "keys := widgets.NewKeyboard(); widgets.Show(keys)\n"
            "for e := range widgets.Stream(keys) { fmt.Println(e) }"
        )
        running = self.client.execute(code)
        shown = self.published(lambda m: VIEW in m["content"].get("data", {}))
        comm = shown[-1]["content"]["data"][VIEW]["model_id"]
        self.assertEqual([c["comm_id"] for c in self.contents(shown, "comm_open")], [comm])

        self.assertTrue(self.client.hb_channel.is_beating())
        self.assertEqual(self.reply(self.client.kernel_info())["implementation"], "gamebook")
        self.assertIn(comm, self.reply(self.client.comm_info())["comms"])
        self.send("comm_msg", {"comm_id": "any", "data": {"method": "request_states"}})
        states = self.published(lambda m: m["content"].get("data", {}).get("method") == "update_states")
        self.assertIn("export default", states[-1]["content"]["data"]["states"][comm]["state"]["_esm"])
        on = {"type": "on", "origin": "tab1"}
        self.send("comm_msg", {"comm_id": comm, "data": {"method": "custom", "content": on}})
        self.until_printed("{tab1 true}")

        self.manager.interrupt_kernel()
        self.assertEqual(self.reply(running)["ename"], "Interrupted")
        self.assertEqual(self.printed("fmt.Print(kept)"), "7")

    def test_interrupt_by_signal(self):
        running = self.client.execute('fmt.Println("ready"); for {}')
        self.until_printed("ready")
        self.manager.signal_kernel(signal.SIGINT)
        self.assertEqual(self.reply(running)["ename"], "Interrupted")

    def test_widgets_close_with_their_cell_and_end_with_the_host(self):
        def show(cell):
            return self.contents(self.execute("widgets.NewFrame()", {"cellId": cell})[1], "comm_open")[0]["comm_id"]

        first, second, third = show("a"), show("b"), show("c")
        _, messages = self.execute("1", {"cellId": "a", "deletedCells": ["b"]})
        self.assertEqual([c["comm_id"] for c in self.contents(messages, "comm_close")], [first, second])
        reply, messages = self.execute("syscall.Exit(9)")
        self.assertEqual(reply["ename"], "Fatal")
        update = self.contents(messages, "comm_msg")[-1]
        self.assertEqual(update["comm_id"], third)
        self.assertIn("Exit(9)", update["data"]["state"]["ended"])

    def test_as_vs_code_asks(self):
        path, cells = Path("a b.ipynb").absolute(), ["widgets.NewFrame()", "1"]

        def save():
            nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells]), path)

        def run(code, handle):
            return self.execute(code, {"cellId": f"vscode-notebook-cell:{quote(str(path))}#W{handle}sZmlsZQ%3D%3D"})[1]

        save()
        [opened] = self.contents(run(cells[0], 0), "comm_open")
        for part in ("_model_module_version", "_view_module_version"):
            self.assertEqual(opened["data"]["state"][part], getattr(anywidget.AnyWidget, part).default_value)
        self.assertEqual(self.contents(run("1", 1), "comm_close"), [])
        del cells[0]
        save()
        self.assertEqual([c["comm_id"] for c in self.contents(run("1", 1), "comm_close")], [opened["comm_id"]])

    def test_cursors_count_code_points_while_a_cell_runs(self):
        self.execute("// größe is how big.\nconst größe = 1")
        running = self.client.execute('fmt.Println("ready"); select {}')
        self.until_printed("ready")
        code = 'fmt.Println("😀😀", grö, "😀")'
        cursor = code.index("grö") + 3
        reply = self.reply(self.client.complete(code, cursor))
        self.assertEqual(
            (reply["matches"], reply["cursor_start"], reply["cursor_end"]), (["größe"], cursor - 3, cursor)
        )
        self.assertEqual(reply["metadata"]["_jupyter_types_experimental"][0]["type"], "constant")
        reply = self.reply(self.client.inspect(code.replace("grö", "größe"), cursor))
        self.assertEqual(reply["data"]["text/plain"], "const größe untyped int = 1\n\ngröße is how big.")
        self.manager.interrupt_kernel()
        self.reply(running)

    def test_stdin(self):
        code = 'text, _ := io.ReadAll(os.Stdin); fmt.Printf("%q", text)'
        running = self.client.execute(code, allow_stdin=True)
        for answer in ("one", "two", "\x04"):
            self.assertEqual(self.client.get_stdin_msg(timeout=PATIENCE)["parent_header"]["msg_id"], running)
            self.client.input(answer)
        self.assertEqual(self.until_printed("one")[-1]["content"]["text"], '"one\\ntwo\\n"')
        self.reply(running)
        self.assertEqual(self.printed(code), '""')

    def test_format(self):
        reply, _ = self.execute("%fmt\nx:=1")
        self.assertEqual(reply["payload"], [{"source": "set_next_input", "text": "x := 1", "replace": True}])

    def test_restart(self):
        self.execute("x := 1")
        self.manager.restart_kernel()
        self.client.wait_for_ready(PATIENCE)
        reply, _ = self.execute("x")
        self.assertEqual((reply["execution_count"], reply["evalue"]), (1, "cell[1]:1:1: undefined: x"))

    def leftovers(self):
        code = """
            child := exec.Command("sleep", "1000")
            child.Start()
            maps, _ := os.ReadFile("/proc/self/maps")
            plugin := regexp.MustCompile(`/\\S+/cell\\d+\\.so`).Find(maps)
            go func() { for {} }()
            fmt.Println(os.Getpid(), child.Process.Pid, filepath.Dir(string(plugin)))
        """
        host, child, folder = self.printed(code).split()
        self.assertTrue(is_running(host) and is_running(child) and Path(folder).is_dir())
        return lambda: is_running(host) or is_running(child) or Path(folder).exists()

    def test_shutdown_leaves_nothing(self):
        any_left = self.leftovers()
        self.client.execute("select {}")
        self.send("shutdown_request", {"restart": False}, channel="control")
        self.assertEqual(self.client.get_control_msg(timeout=PATIENCE)["content"], {"status": "ok", "restart": False})
        wait_for(lambda: not self.manager.is_alive())
        self.assertFalse(any_left())

    def test_sigkill_leaves_nothing(self):
        any_left = self.leftovers()
        os.killpg(self.manager.provisioner.pid, signal.SIGKILL)
        wait_for(lambda: not any_left())


if __name__ == "__main__":
    unittest.main(verbosity=2)
