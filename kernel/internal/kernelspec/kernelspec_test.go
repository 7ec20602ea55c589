package kernelspec

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestJupyterReadsWhatWasWritten(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	must(t, Write(Dir("data"), map[string]string{"TOOL": "/opt/$HOME/go"}))
	python := exec.Command("python", "-c", `
import asyncio
from jupyter_client import KernelManager
from jupyter_client.provisioning import LocalProvisioner
manager = KernelManager(kernel_name="gamebook")
spec = manager.kernel_spec
print(*spec.argv, spec.language, spec.interrupt_mode)
launch = asyncio.run(super(LocalProvisioner, LocalProvisioner(kernel_spec=spec)).pre_launch())
print(launch["env"]["TOOL"])`)
	python.Env = append(os.Environ(), "JUPYTER_PATH="+filepath.Join(root, "data"))
	got, err := python.CombinedOutput()
	want := root + "/data/kernels/gamebook/gamebook kernel {connection_file} go message\n/opt/$HOME/go\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s%v (.ci/test provides Python with jupyter_client)\nwant %s", got, err, want)
	}
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	for want, spoil := range map[string]func(dir string) error{
		"kernel.json is damaged": func(dir string) error { return os.WriteFile(filepath.Join(dir, specFile), []byte("{}"), 0o600) },
		"program is missing":     func(dir string) error { return os.Remove(filepath.Join(dir, programFile)) },
		"another build":          func(dir string) error { return os.Truncate(filepath.Join(dir, programFile), 10) },
		"tool that it names":     func(dir string) error { return os.Remove(filepath.Join(dir, "cc")) },
	} {
		t.Run(want, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "cc"), nil, 0o700))
			must(t, Write(dir, map[string]string{"CC": filepath.Join(dir, "cc") + " -m64"}))
			must(t, Check(dir))
			must(t, spoil(dir))
			if got := fmt.Sprint(Check(dir)); !strings.Contains(got, want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestUserDataDirIsJupyters(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", "")
	t.Setenv("XDG_DATA_HOME", "")
	for _, name := range []string{"HOME", "XDG_DATA_HOME", "JUPYTER_DATA_DIR"} { // each overrides those before it
		t.Setenv(name, t.TempDir())
		want, err := exec.Command("jupyter", "--data-dir").Output()
		must(t, err)
		if got, err := UserDataDir(); got+"\n" != string(want) {
			t.Errorf("with %s: got %s, %v; want %s", name, got, err, want)
		}
	}
}
