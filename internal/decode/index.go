package decode

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
)

// maxIndexPiece bounds what cannot be cut, and so the memory that any index takes.
const maxIndexPiece = 8 << 20

// ChartIndex gives add the documents of a chart repository's index. A long one comes as
// several, each with some of its entries. A chart's versions may be spread over them.
func ChartIndex(name string, content io.Reader, add func(Value) error) error {
	const what = "a part that must be parsed at once, such as YAML in flow style or with anchors"
	return pieces{json: &jsonCutter{long: jsonEntries}, yaml: new(indexCutter), limit: maxIndexPiece, what: what}.parse(name, content, add)
}

var (
	jsonEntries = regexp.MustCompile(`"entries"\s*:\s*\{$`)
	yamlEntries = regexp.MustCompile(`^"?entries"?:\s*$`)
	yamlAnchor  = regexp.MustCompile(`^[ -]*([\w.-]+: +)?&\w`)
)

// indexCutter cuts between documents, and between the charts and versions of an index in
// block style. After an anchor it cuts no more, so that aliases find it.
type indexCutter struct {
	head, chart                []byte // the lines that open the entries and the current chart; nil outside them
	chartIndent, versionIndent int    // 0 until the first is seen
	anchored                   bool
}

func (c *indexCutter) next(in *bufio.Reader, piece []byte) (_, head []byte, err error) {
	for len(piece) <= MaxDocument {
		ahead, _ := in.Peek(64)
		text := bytes.TrimLeft(ahead, " ")
		indent, full := len(ahead)-len(text), len(piece) > pieceBytes
		var opens *[]byte
		switch isItem := bytes.HasPrefix(text, []byte("-")) && yamlEntry.Match(text); {
		case len(text) == 0 || bytes.ContainsAny(text[:1], "#\t\r\n"):
		case indent == 0 && full && yamlStart.Match(text):
			return piece, nil, nil
		case indent == 0:
			*c, opens = indexCutter{anchored: c.anchored}, &c.head
		case c.head == nil || c.anchored:
		case isItem && c.chart == nil: // a list, as an olm.channel has
			c.head = nil
		case isItem && c.versionIndent == 0:
			c.versionIndent = indent
		case isItem && indent == c.versionIndent && full:
			return piece, slices.Concat(c.head, c.chart), nil
		case isItem || c.chart != nil && indent != c.chartIndent:
		case full && c.chart != nil:
			c.chart = nil
			return piece, c.head, nil
		default:
			c.chartIndent, c.versionIndent, opens = indent, 0, &c.chart
		}
		start := len(piece)
		if piece, err = appendLine(in, piece); err != nil {
			return piece, nil, err
		}
		line := piece[start:]
		c.anchored = c.anchored || bytes.Contains(line, []byte("&")) && yamlAnchor.Match(line)
		if opens == &c.chart || opens == &c.head && yamlEntries.Match(line) {
			*opens = slices.Clone(line)
		}
	}
	return piece, nil, nil
}
