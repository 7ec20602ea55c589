package e2e

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"testing"
	"text/tabwriter"
)

// The benchmarks named BenchmarkVersus... are run once each by .ci/bench. They
// choose their own number of rounds, and add to the table that is printed last.

// A comparison is the same work done by us and by a peer, in turn.
type comparison struct {
	work, peer   string
	unit         string
	ours, theirs []float64
	limit        float64 // The most that our median may be, as a share of theirs.
	least        float64 // Or else the least.
}

var compared, figures []string // Lines of the table, with tabs between columns.

// versus adds a comparison to the table.
func versus(b *testing.B, c comparison) {
	b.Helper()
	if len(c.ours) == 0 || len(c.theirs) == 0 {
		b.Fatalf("%s: nothing was measured", c.work)
	}
	b.ReportMetric(0, "ns/op")
	ours, theirs := median(c.ours), median(c.theirs)
	aim, holds := fmt.Sprint("at most ", c.limit), ours/theirs <= c.limit
	if c.least > 0 {
		aim, holds = fmt.Sprint("at least ", c.least), ours/theirs >= c.least
	}
	verdict := map[bool]string{true: "holds", false: "MISSED"}[holds]
	compared = append(compared, fmt.Sprintf("%s\t%s %s\t%s\t%s %s\t%.3f\t%s\t%s",
		c.work, rounded(ours), c.unit, c.peer, rounded(theirs), c.unit, ours/theirs, aim, verdict))
}

// figure adds a measurement that has no peer.
func figure(b *testing.B, what string, value float64, unit string) {
	b.ReportMetric(0, "ns/op")
	figures = append(figures, fmt.Sprintf("%s\t%s %s", what, rounded(value), unit))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// rounded keeps three digits, and all of the whole part.
func rounded(value float64) string {
	if value == 0 {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', max(0, 2-int(math.Floor(math.Log10(math.Abs(value))))), 64)
}

func printMeasurements(out io.Writer) {
	section := func(heading string, lines []string) {
		if len(lines) == 0 {
			return
		}
		table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
		fmt.Fprintf(table, "\n%s\n", heading)
		for _, line := range lines {
			fmt.Fprintln(table, line)
		}
		_ = table.Flush() // There is nowhere else to report to.
	}
	section("Work\tGamebook\tBeside\tIts median\tRatio\tAim\t", compared)
	section("Figure\tResult", figures)
}
