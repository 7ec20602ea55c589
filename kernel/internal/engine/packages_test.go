package engine

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	}
}

func says(name, text string) string {
	return fmt.Sprintf("package %s\nfunc Say() string { return %q }\n", name, text)
}

// proxy returns a module proxy on disk with two versions of one module, whose
// path is new to the module cache.
func proxy(t *testing.T) (url, module string) {
	dir := t.TempDir()
	module = "example.test/" + strings.ToLower(filepath.Base(filepath.Dir(dir))) + "/far"
	files := map[string]string{"list": "v1.0.0\nv1.1.0\n"}
	for _, version := range strings.Fields(files["list"]) {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		files[version+".mod"], files[version+".info"] = "module "+module+"\n", fmt.Sprintf(`{"Version": %q}`, version)
		for name, text := range map[string]string{"go.mod": files[version+".mod"], "far.go": says("far", version)} {
			file, err := w.Create(module + "@" + version + "/" + name)
			check(t, err)
			_, err = io.WriteString(file, text)
			check(t, err)
		}
		check(t, w.Close())
		files[version+".zip"] = archive.String()
	}
	writeFiles(t, filepath.Join(dir, module, "@v"), files)
	return "file://" + dir, module
}

func TestFetchAndPin(t *testing.T) {
	t.Parallel()
	url, module := proxy(t)
	s := newSession(t, Options{})
	s.must("", fmt.Sprintf("%%env GOPROXY %s\n%%env GONOSUMDB example.test", url))
	out, err := s.try(t.Context(), "", fmt.Sprintf("import %q\nfunc say() { fmt.Print(far.Say()) }\nsay()", module))
	if err != nil || out.text() != "v1.1.0" || !slices.Contains(out.progress, "Fetching "+module+" v1.1.0") {
		t.Fatalf("got %v, %q and the progress %q", err, out.text(), out.progress)
	}
	_, err = s.try(t.Context(), "", "%get "+module+"@v1.0.0\nfar.Say()")
	wantError(t, err, module+" changed after being loaded", "%restart")
	s.want("%restart\nsay()", "v1.0.0")
	_, err = s.try(t.Context(), "", "%get "+module+"@v9.9.9")
	wantError(t, err, "v9.9.9")
	_, err = s.try(t.Context(), "", `import "example.test/absent"`)
	wantError(t, err, `cannot import "example.test/absent"`)
}

func TestSurroundingModule(t *testing.T) {
	t.Parallel()
	const goMod = "module example.test/mine\ngo 1.24\nrequire example.test/lib v1.0.0\nreplace example.test/lib => ../lib\n"
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"mine/go.mod": goMod, "mine/notes/keep": "", "mine/internal/own/own.go": says("own", "own"),
		"lib/go.mod": "module example.test/lib\n", "lib/lib.go": says("lib", "first"),
		"mine/near/near.go": "package near\nimport \"example.test/lib\"\nfunc Say() string { return lib.Say() }\n",
	})
	s := newSession(t, Options{Dir: filepath.Join(dir, "mine/notes")})
	_, err := s.try(t.Context(), "", "near.Say()")
	wantError(t, err, `Add import "example.test/mine/near"`)
	s.want("import \"example.test/mine/near\"\nimport \"example.test/mine/internal/own\"\nfunc say() { fmt.Print(near.Say()) }\nx := own.Say()\nsay()", "first")

	writeFiles(t, dir, map[string]string{"lib/lib.go": says("lib", "second one")})
	_, err = s.try(t.Context(), "", "near.Say()")
	wantError(t, err, "example.test/lib", "changed after being loaded")
	out, err := s.try(t.Context(), "", "fmt.Print(x); say()")
	if err != nil || out.text() != "ownfirst" || !strings.Contains(out.notices.String(), "the old code is still in use") {
		t.Errorf("got %v, %q and %q", err, out.text(), &out.notices)
	}
	s.want("%restart\nsay()", "second one")

	writeFiles(t, dir, map[string]string{"lib/lib.go": "package lib\nhalf typed"})
	out, err = s.try(t.Context(), "", "%restart\nsay()")
	if err != nil || out.text() != "second one" || !strings.Contains(out.notices.String(), "lib.go:2") {
		t.Errorf("with a package that does not build, got %v, %q and %q", err, out.text(), &out.notices)
	}
	if now, err := os.ReadFile(filepath.Join(dir, "mine/go.mod")); err != nil || string(now) != goMod {
		t.Errorf("go.mod has become %s, %v", now, err)
	}
}

func TestSurroundingWorkspace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"go.work":  "go 1.24\nuse (\n./a\n./b\n)\n",
		"a/go.mod": "module example.test/a\n", "a/a.go": "package a\nimport \"example.test/b/v2\"\nvar Word = b.Say()\n",
		"b/go.mod": "module example.test/b/v2\n", "b/b.go": says("b", "from b"),
	})
	newSession(t, Options{Dir: dir}).want("import \"example.test/a\"\nfmt.Print(a.Word)", "from b")
}

// answering runs a cell whose user gives these answers, and returns the prompts.
func (s *session) answering(code string, answers ...string) (out *recording, prompts []string) {
	s.t.Helper()
	s.count++
	out = &recording{}
	check(s.t, s.Execute(s.t.Context(), Cell{Code: code, Count: s.count, Input: func(_ context.Context, prompt string, isPassword bool) (string, error) {
		prompts = append(prompts, fmt.Sprint(out.text(), "|", prompt, "|", isPassword))
		if len(prompts) > len(answers) {
			return "", io.EOF
		}
		return answers[len(prompts)-1], nil
	}}, out))
	return out, prompts
}

func TestStandardInput(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	s.want("lines := bufio.NewReader(os.Stdin)\n_, err := lines.ReadString('\\n')\nfmt.Print(err)", "EOF")
	out, prompts := s.answering("fmt.Print(`Name? `)\nname, _ := lines.ReadString('\\n')\nvar age int\nfmt.Scan(&age)\nfmt.Print(name, age)", "Ada\n", "36\n")
	if out.text() != "Name? Ada\n36" || !slices.Equal(prompts, []string{"Name? ||false", "Name? ||false"}) {
		t.Errorf("got %q after the prompts %q", out.text(), prompts)
	}
	if _, prompts := s.answering("time.Sleep(200 * time.Millisecond)"); prompts != nil {
		t.Errorf("a cell that reads nothing got the prompts %q", prompts)
	}
}

func TestGonbuiWithoutAPage(t *testing.T) {
	t.Parallel()
	out, err := newSession(t, Options{}).try(t.Context(), "", `import "github.com/janpfeifer/gonb/gonbui/protocol"
gob.Register(map[string]any{})
gonbui.SendData(&protocol.DisplayData{
	Data:     map[protocol.MIMEType]any{"image/png": []byte("png")},
	Metadata: map[string]any{"image/png": map[string]any{"width": 20}},
})
comms.Send("somewhere", 1)`)
	check(t, err)
	if len(out.displays) != 1 || fmt.Sprint(out.displays[0].Metadata) != "map[image/png:map[width:20]]" || out.notices.String() != noPage+"\n" {
		t.Errorf("got %v and %q", out.displays, out.notices.String())
	}
}

func TestChartsOfLibraries(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	t.Parallel()
	out, err := newSession(t, Options{}).try(t.Context(), "", `%get gonum.org/v1/plot@v0.17.0 github.com/go-echarts/go-echarts/v2@v2.6.7
import ("gonum.org/v1/plot"; "github.com/go-echarts/go-echarts/v2/charts"; "github.com/go-echarts/go-echarts/v2/opts")
p := plot.New()
p.Title.Text = "Heights"
widgets.Show(p)
bar := charts.NewBar()
bar.SetGlobalOptions(charts.WithInitializationOpts(opts.Initialization{Height: "300px"}))
bar.SetXAxis([]string{"Mars"}).AddSeries("moons", []opts.BarData{{Value: 2}})`)
	check(t, err)
	if len(out.displays) != 2 {
		t.Fatalf("got %.200v", out.displays)
	}
	if picture := out.displays[0].Bundle; picture["text/plain"] != "[plot]" || !strings.Contains(picture["image/svg+xml"], ">Heights</text>") {
		t.Errorf("the plot is %.500v", picture)
	}
	if chart := out.displays[1].Bundle["text/html"]; len(out.displays[1].Bundle) != 2 || !strings.Contains(chart, "height:350px") || !strings.Contains(chart, "&#34;Mars&#34;") {
		t.Errorf("the chart is %s", chart)
	}
}

func TestGonbui(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	out, prompts := s.answering(`import "github.com/janpfeifer/gonb/gonbui"
%%
gonbui.DisplayHTML("<b>" + strings.Repeat("x", 200_000))
gonbui.DisplayMarkdown("*m*")
gonbui.DisplaySVG("<svg/>")
gonbui.DisplayPNG([]byte("png"))
gonbui.UpdateHTML("id", "one")
gonbui.UpdateHTML("id", "two")
gonbui.Sync()
gonbui.RequestInput("Secret:", true)
var secret string
fmt.Scan(&secret)
fmt.Print(secret)
gonbui.DisplayHTML("last")`, "hush\n")
	var got []string
	for _, d := range out.displays {
		got = append(got, fmt.Sprintf("%.20v %t", d.Bundle, d.Update))
	}
	want := []string{
		"map[text/html:<b>xxxxxxxxxxxxxxxxx] false", "map[text/markdown:*m*] false", "map[text/html:<div><svg/></div>] false",
		"map[image/png:cG5n] false", "map[text/html:one] false", "map[text/html:two] true", "map[text/html:last] false",
	}
	if !slices.Equal(got, want) || out.displays[4].ID != out.displays[5].ID || out.text() != "hush" || !slices.Equal(prompts, []string{"|Secret:|true"}) {
		t.Errorf("got %q, %q and the prompts %q", got, out.text(), prompts)
	}
	check(t, s.runScenario(t.Context(), []byte(`-- cell --
for i := range 2 { gonbui.UpdateHTML(fmt.Sprint(i), ""); fmt.Println(i) }
-- want --
[display text/html] 
0
[display text/html] 
1
`)))
}
