package foreign

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"reflect"
	"strings"
)

const (
	plotWidth, plotHeight = 432, 288 // in points: six inches by four
	// maxPlotSVG is the size past which a plot is sent as pixels.
	maxPlotSVG = 1 << 19
	// chartMargin is what go-echarts' page adds around each chart.
	chartMargin, defaultChartHeight = 50, 500
)

// chartOf returns nil unless v is a plot of gonum's, or a chart or page of go-echarts'.
func chartOf(v any) MIMEMap {
	t := reflect.TypeOf(v)
	if t == nil || t.Kind() != reflect.Pointer {
		return nil
	}
	switch path := t.Elem().PkgPath(); {
	case path == "gonum.org/v1/plot" && t.Elem().Name() == "Plot":
		return gonumPlot(reflect.ValueOf(v))
	case strings.HasPrefix(path, "github.com/go-echarts/go-echarts/"):
		if chart, ok := v.(interface{ Render(io.Writer) error }); ok {
			return echart(chart.Render)
		}
	}
	return nil
}

func gonumPlot(plot reflect.Value) MIMEMap {
	format := "image/svg+xml"
	picture, err := drawPlot(plot, "svg")
	if len(picture) > maxPlotSVG {
		format = "image/png"
		picture, err = drawPlot(plot, "png")
	}
	if err != nil {
		return MIMEMap{Plain: "[plot that cannot be drawn: " + err.Error() + "]"}
	}
	return MIMEMap{Plain: "[plot]", format: picture}
}

// drawPlot goes by reflection, since the lengths have a type of gonum's.
func drawPlot(plot reflect.Value, format string) ([]byte, error) {
	method := plot.MethodByName("WriterTo")
	length := method.Type().In(0)
	results := method.Call([]reflect.Value{reflect.ValueOf(plotWidth).Convert(length), reflect.ValueOf(plotHeight).Convert(length), reflect.ValueOf(format)})
	if err, failed := results[1].Interface().(error); failed {
		return nil, err
	}
	var out bytes.Buffer
	_, err := results[0].Interface().(io.WriterTo).WriteTo(&out)
	return out.Bytes(), err
}

// echart puts the library's whole page in a frame of its own, where its scripts run in order and its styles stay.
func echart(render func(io.Writer) error) MIMEMap {
	var page strings.Builder
	if err := render(&page); err != nil {
		return MIMEMap{Plain: "[chart that cannot be drawn: " + err.Error() + "]"}
	}
	total := 0
	for _, item := range strings.Split(page.String(), `class="item"`)[1:] {
		tag, _, _ := strings.Cut(item, ">")
		_, value, _ := strings.Cut(tag, "height:")
		var height int
		if _, err := fmt.Sscanf(value, "%dpx", &height); err != nil {
			height = defaultChartHeight
		}
		total += height + chartMargin
	}
	return MIMEMap{Plain: "[chart]", "text/html": fmt.Sprintf(`<iframe title="Chart" sandbox="allow-scripts allow-downloads" style="width:100%%;height:%dpx;border:0;background:white" srcdoc="%s"></iframe>`,
		max(total, chartMargin), html.EscapeString(page.String()))}
}
