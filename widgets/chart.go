package widgets

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	maxSamples = 200
	minSamples = 20 // that the chart's width stands for

	chartWidth, chartHeight = 200.0, 80.0 // with a legend of one line
	plotLeft, plotRight     = 32.0, 194.0
	plotTop, plotBottom     = 19.0, 73.0
	chartFont               = 6.0
)

// seriesColors stand out on light and dark pages.
var seriesColors = []string{"#2f81f7", "#e8710a", "#1a9e5c", "#c654d6"}

// A Chart is a small line chart of the last 200 samples, which changes in place in
// every tab. Make one with [NewChart].
type Chart struct {
	widget
	series []string
	legend []legendEntry

	mu      sync.Mutex
	samples [][]float64
}

// NewChart returns an empty chart with a line for each name. It panics unless
// there are one to four.
func NewChart(series ...string) *Chart {
	if len(series) < 1 || len(series) > len(seriesColors) {
		panic(fmt.Errorf("widgets: NewChart needs the names of 1 to %d lines, got %d", len(seriesColors), len(series)))
	}
	c := &Chart{widget: tree.RefTo(tree.NewInertFrame()), series: slices.Clone(series), legend: layOutLegend(series)}
	c.draw()
	return c
}

// Add adds a sample at the right. NaN or an infinity leaves a gap in its line. Add
// panics unless there is one value for each line.
func (c *Chart) Add(values ...float64) {
	if len(values) != len(c.series) {
		panic(fmt.Errorf("widgets: Add needs a value for each of the chart's lines %q, got %d", c.series, len(values)))
	}
	c.update(func() {
		c.samples = append(c.samples[max(0, len(c.samples)+1-maxSamples):], slices.Clone(values))
	})
}

// Clear removes all samples.
func (c *Chart) Clear() { c.update(func() { c.samples = nil }) }

func (c *Chart) update(change func()) {
	scope.Effect(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		change()
		c.draw()
	})
}

func (c *Chart) draw() {
	low, high := c.bounds()
	var plot, legend []scene.Renderer
	for _, rule := range []struct{ y, value float64 }{{plotTop, high}, {plotBottom, low}} {
		plot = append(plot,
			scene.Line{X1: plotLeft, Y1: rule.y, X2: plotRight, Y2: rule.y, StrokeWidth: 0.5, Transparency: 0.7},
			scene.Text{X: plotLeft - 3, Y: rule.y, Text: brief(rule.value), Size: chartFont, Align: scene.AlignRight, Transparency: 0.3})
	}
	for i, entry := range c.legend {
		text := entry.name
		if n := len(c.samples); n > 0 {
			text += " " + brief(c.samples[n-1][i])
		}
		legend = append(legend,
			scene.Circle{X: entry.x + 2, Y: entry.y, R: 2, Fill: seriesColors[i]},
			scene.Text{X: entry.x + legendDot, Y: entry.y, Text: text, Size: chartFont, Align: scene.AlignLeft})
		plot = append(plot, scene.Path{D: c.line(i, low, high), Stroke: seriesColors[i]})
	}
	lowered := c.legend[len(c.legend)-1].y - legendTop
	picture := scene.New(chartWidth, chartHeight+lowered, scene.Translate(0, lowered, plot...), scene.All(legend))
	tree.Of(c).Set(tree.Capture(picture))
}

func isFinite(n float64) bool { return math.Abs(n) <= math.MaxFloat64 }

// bounds takes in zero, so that a small change looks small.
func (c *Chart) bounds() (low, high float64) {
	for _, sample := range c.samples {
		for _, n := range sample {
			if isFinite(n) {
				low, high = min(low, n), max(high, n)
			}
		}
	}
	if low/2 == high/2 {
		return 0, 1
	}
	return low, high
}

func (c *Chart) line(series int, low, high float64) string {
	step := (plotRight - plotLeft) / float64(max(len(c.samples), minSamples)-1)
	var path []byte
	drawing := false
	for i, sample := range c.samples {
		n := sample[series]
		if !isFinite(n) {
			drawing = false
			continue
		}
		share := (n/2 - low/2) / (high/2 - low/2) // halved, as the whole may overflow
		x, y := plotLeft+step*float64(i), plotBottom-share*(plotBottom-plotTop)
		if drawing {
			path = fmt.Appendf(path, "L%.1f %.1f", x, y)
		} else {
			path = fmt.Appendf(path, "M%.1f %.1fh0.5", x, y) // so that a lone sample shows
		}
		drawing = true
	}
	return string(path)
}

// brief fits a number into the margin.
func brief(n float64) string {
	switch size := math.Abs(n); {
	case size >= 1e6 || size < 0.01:
		return strconv.FormatFloat(n, 'g', 2, 64)
	case size >= 100:
		return strconv.FormatFloat(n, 'f', 0, 64)
	default:
		return strconv.FormatFloat(n, 'g', 3, 64)
	}
}
