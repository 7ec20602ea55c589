package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestDockerfileAgreesWithItsCommand(t *testing.T) {
	find := func(file, pattern string) string {
		t.Helper()
		text, err := os.ReadFile(filepath.Join(moduleRoot, file))
		must(t, err)
		match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(string(text))
		if match == nil {
			t.Fatalf("%s has no %s", file, pattern)
		}
		return match[len(match)-1]
	}
	const docs = "docs/install.md"
	sharePort := find("Dockerfile", `^ENV GAMEBOOK_SHARE_ADDR=0\.0\.0\.0:(\d+)$`)
	find("Dockerfile", `^ENV GAMEBOOK_SHARE_URL=http://127\.0\.0\.1:`+sharePort+"/$")
	for _, port := range []string{find("Dockerfile", `"--port", "(\d+)"`), sharePort} {
		find("Dockerfile", `^EXPOSE .*\b`+port+`\b`)
		find(docs, `^docker run .*-p 127\.0\.0\.1:`+port+":"+port)
	}
	if store, volume := find("Dockerfile", `^ENV GAMEBOOK_STORE=(.*)`), find(docs, ` -v gamebook:(\S+)`); !strings.HasPrefix(store, volume+"/") {
		t.Errorf("the store %s is outside the volume %s", store, volume)
	}
	find(docs, `tested in CI, with Go `+find("Dockerfile", `^FROM golang:(\d+\.\d+\.\d+)-`))
}
