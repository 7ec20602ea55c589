package jupyter

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDeletionsAreFoundInTheSavedFile(t *testing.T) {
	// A step saves cells, as ID=CODE, or runs one, as HANDLE=CODE, and then names those that have gone.
	for name, steps := range map[string][]string{
		"deleted":             {"save a=x b=y", "run 1=x", "run 2=y", "save b=y", "run 2=y 1", "run 2=y"},
		"edited and moved":    {"save a=x b=y", "run 1=x", "save b=y a=z", "run 2=y", "save b=y", "run 2=y 1"},
		"saved after its run": {"save b=y", "run 1=x", "run 2=y", "save a=x b=y", "run 2=y", "save b=y", "run 2=y 1"},
		"twins":               {"save a=x b=x", "run 1=x", "run 2=x", "save b=x", "run 3=y"},
		"an unsaved copy":     {"save a=x b=y", "run 1=x", "run 3=x", "save c=x b=y", "run 2=y 1", "run 2=y"},
		"brought back":        {"save a=x b=y", "run 1=x", "save b=y", "run 1=x", "run 2=y"},
		"half written":        {"save a=x b=y", "run 1=x", "cut off", "run 2=y", "save b=y", "run 2=y 1"},
		"a file without ids":  {"save =x =y =w", "run 1=x", "run 2=y", "save =x2 =y =w", "run 3=w", "save =x2 =w", "run 3=w 2"},
		"never saved":         {"run 1=x", "run 2=y"},
	} {
		path, d := filepath.Join(t.TempDir(), "a é#.ipynb"), newDeletions()
		uri := (&url.URL{Scheme: "vscode-notebook-cell", Path: path}).String() + "#"
		for i, step := range steps {
			words := strings.Fields(step)
			if words[0] == "run" {
				handle, code, _ := strings.Cut(words[1], "=")
				got := strings.ReplaceAll(strings.Join(d.before(uri+handle, code), " "), uri, "")
				if want := strings.Join(words[2:], " "); got != want {
					t.Errorf("%s, step %d: %q have gone, want %q", name, i+1, got, want)
				}
				continue
			}
			var cells []object
			for _, word := range words[1:] {
				id, code, _ := strings.Cut(word, "=")
				cells = append(cells, object{"cell_type": "code", "id": id, "source": code})
			}
			data, _ := json.Marshal(object{"nbformat": 4, "cells": cells})
			if words[0] == "cut" {
				data = data[:len(data)/2]
			}
			if os.WriteFile(path, data, 0o600) != nil || os.Chtimes(path, time.Time{}, time.Unix(int64(i), 0)) != nil {
				t.Fatal("cannot save", path)
			}
		}
	}
}
