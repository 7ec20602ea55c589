// Bare is the least that a server can do: 60 times a second it writes a picture's worth of bytes to each guest.
//
// Usage: bare ADDRESS GUESTS PROCESSES. With two processes, the beat comes through a pipe, as from a notebook's host.
package main

import (
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/gamebook/gamebook/internal/lightio"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	picture := make([]byte, 45)
	if len(os.Args) == 1 {
		beat(lightio.NewWriter(os.Stdout), picture)
	}
	var guests []io.Writer
	for range must(strconv.Atoi(os.Args[2])) {
		guests = append(guests, lightio.NewWriter(must(net.Dial("tcp", os.Args[1]))))
	}
	all := io.MultiWriter(guests...)
	if os.Args[3] == "1" {
		beat(all, picture)
	}
	host := exec.Command(os.Args[0])
	pipe := must(host.StdoutPipe())
	must(0, host.Start())
	must(io.CopyBuffer(all, lightio.NewReader(pipe), picture))
}

// beat ends the process when nobody reads any more.
func beat(to io.Writer, picture []byte) {
	for alarm, due := lightio.NewAlarm(), time.Now(); ; due = due.Add(time.Second / 60) {
		alarm.Sleep(due)
		must(to.Write(picture))
	}
}
