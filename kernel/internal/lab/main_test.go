package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"testing"
	"testing/fstest"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/wire"
)

// TestMain lets the test program be a launcher, which tests can signal, and that launcher's kernel.
func TestMain(m *testing.M) {
	roles := map[string]func(string) error{"launch": beLauncher, "kernel": beKernel}
	if len(os.Args) == 3 && roles[os.Args[1]] != nil {
		if err := roles[os.Args[1]](os.Args[2]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func notebookWith(source string) []byte {
	return fmt.Appendf(nil, `{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [
		{"id": "a", "cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": %q}]}`, source)
}

var testBundle = fstest.MapFS{
	tutorial:       {Data: notebookWith("pong")},
	"arcade.ipynb": {Data: notebookWith("arcade")},
}

func beLauncher(options string) error {
	o := Options{IP: "127.0.0.1", Notebooks: testBundle, Out: os.Stdout}
	o.Warm = func(ctx context.Context, progress func(string)) error {
		for tick := time.Tick(10 * time.Millisecond); ; { // The server must not wait for this.
			progress("Warming.")
			select {
			case <-tick:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	if err := json.Unmarshal([]byte(options), &o); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return Run(ctx, o)
}

// beKernel answers just enough for Jupyter to connect a tab to it, and to shut it down.
func beKernel(connectionFile string) error {
	c, err := wire.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	sockets, err := wire.Listen(c, nil)
	if err != nil {
		return err
	}
	for {
		var m *wire.Message
		select {
		case m = <-sockets.Shell():
		case m = <-sockets.Control():
		}
		switch m.Header.Type {
		case "shutdown_request":
			return sockets.Close()
		case "kernel_info_request":
			info := map[string]string{"status": "ok", "protocol_version": wire.ProtocolVersion}
			if err := sockets.Reply(m, "kernel_info_reply", info); err != nil {
				return err
			}
			if err := sockets.Publish(m, "status", nil, map[string]string{"execution_state": "idle"}); err != nil {
				return err
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
