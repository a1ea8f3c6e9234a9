package report

import (
	"bytes"
	"fmt"
	"html"
	"math"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
)

// The chart's geometry, in pixels, and its colours. It has its own background so
// that it reads the same on a dark page.
const (
	chartWidth    = 880
	margin        = 24
	plotLeft      = 250
	plotRight     = 690
	plotTop       = 64
	rowHeight     = 24
	headingHeight = 32

	ink        = "#1f2328"
	faintInk   = "#59636e"
	ruleColor  = "#d8dee4"
	tenonColor = "#0969da"
	peerColor  = "#bc4c00"
)

// Chart draws the labelled rows that have a peer, under a heading for each peer,
// as pairs of dots on a logarithmic axis of time. It returns nil if there are none.
func (r Report) Chart() []byte {
	var rows []Row
	least, most := math.Inf(1), 0.0
	for _, row := range r.Rows {
		if row.Label != "" && row.Ratio.Value != 0 {
			rows = append(rows, row)
			least = min(least, row.Tenon.Median.Value, row.Peer.Median.Value)
			most = max(most, row.Tenon.Median.Value, row.Peer.Median.Value)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	axis := logAxis{low: math.Floor(math.Log10(least)), high: math.Floor(math.Log10(most)) + 1}

	var body canvas
	y := plotTop
	for i, row := range rows {
		if i == 0 || row.PeerName != rows[i-1].PeerName {
			y += headingHeight
			body.text(margin, y, "start", ink, 600, "Against "+row.PeerName)
		}
		y += rowHeight
		body.pair(axis, y, row)
	}
	bottom := y + rowHeight

	var c canvas
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img"`+
		` font-family="Helvetica, Arial, sans-serif" font-size="13">`+"\n", chartWidth, bottom+40)
	c.WriteString("<title>Median time of tenon and its peers on the same work</title>\n")
	fmt.Fprintf(&c, `<rect width="%d" height="%d" rx="8" fill="#ffffff"/>`+"\n", chartWidth, bottom+40)
	c.text(margin, 32, "start", ink, 600, "Median time for the same work")
	c.text(margin, 52, "start", faintInk, 400, "Logarithmic scale; further left is faster. CPU time, but wall time for loading.")
	c.dot(chartWidth-160, 32, tenonColor)
	c.text(chartWidth-148, 32, "start", tenonColor, 400, "tenon")
	c.dot(chartWidth-80, 32, peerColor)
	c.text(chartWidth-68, 32, "start", peerColor, 400, "peer")
	for power := axis.low; power <= axis.high; power++ {
		tick := measure.Figure{Value: math.Pow(10, power)}
		x := axis.x(tick.Value)
		c.line(x, plotTop+headingHeight, x, bottom, "#eef1f4", 1)
		c.text(x, bottom+14, "middle", faintInk, 400, Seconds.format(tick))
	}
	c.Write(body.Bytes())
	c.WriteString("</svg>\n")
	return c.Bytes()
}

// logAxis runs between two powers of ten, in seconds.
type logAxis struct{ low, high float64 }

func (a logAxis) x(seconds float64) int {
	return plotLeft + int((math.Log10(seconds)-a.low)/(a.high-a.low)*(plotRight-plotLeft))
}

type canvas struct{ bytes.Buffer }

// pair draws one row, with each time on the outer side of its dot.
func (c *canvas) pair(axis logAxis, y int, row Row) {
	type end struct {
		time  measure.Figure
		color string
	}
	left, right := end{row.Tenon.Median, tenonColor}, end{row.Peer.Median, peerColor}
	speedup := Ratio(row.Peer, row.Tenon)
	verdict := times(speedup) + " faster"
	if speedup.Value < 1 {
		left, right = right, left
		if !speedup.AtLeast {
			verdict = number(1/speedup.Value) + "× slower"
		}
	}
	from, to := axis.x(left.time.Value), axis.x(right.time.Value)
	c.text(margin+12, y, "start", ink, 400, row.Label)
	c.line(from, y, to, y, ruleColor, 4)
	c.dot(from, y, left.color)
	c.dot(to, y, right.color)
	c.text(from-10, y, "end", left.color, 400, Seconds.format(left.time))
	c.text(to+10, y, "start", right.color, 400, Seconds.format(right.time))
	c.text(chartWidth-margin, y, "end", ink, 600, verdict)
}

// text centres s on y.
func (c *canvas) text(x, y int, anchor, color string, weight int, s string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" text-anchor="%s" fill="%s" font-weight="%d">%s</text>`+"\n",
		x, y+4, anchor, color, weight, html.EscapeString(s))
}

func (c *canvas) dot(x, y int, color string) {
	fmt.Fprintf(c, `<circle cx="%d" cy="%d" r="5" fill="%s"/>`+"\n", x, y, color)
}

func (c *canvas) line(x1, y1, x2, y2 int, color string, width int) {
	fmt.Fprintf(c, `<line x1="%d" y1="%d" x2="%d" y2="%d" stroke="%s" stroke-width="%d"/>`+"\n", x1, y1, x2, y2, color, width)
}
