package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
)

// The values of --output.
const (
	formatText        = "text"
	formatJSON        = "json"
	formatYAML        = "yaml"
	formatDot         = "dot"
	formatInstallPlan = "installplan"

	formatSubscriptions     = "subscriptions"
	formatClusterExtensions = "clusterextensions"
)

// outputFlag returns a command's --output. The first format is the default.
func outputFlag(cmd *cobra.Command, formats ...string) *choice {
	output := &choice{value: formats[0]}
	output.register(cmd, "output", "o", "the `FORMAT` to print", formats...)
	return output
}

// show prints m as JSON or YAML, or else through asText.
func show[M proto.Message](w io.Writer, format string, m M, asText func(*render.Page, M)) error {
	switch format {
	case formatJSON:
		return render.JSON(w, m)
	case formatYAML:
		return render.YAML(w, m)
	}
	page := &render.Page{Style: styleOf(w)}
	asText(page, m)
	return page.Print(w)
}

// styleOf gives colour and wrapping to a terminal alone.
func styleOf(w io.Writer) render.Style {
	width, ok := terminalWidth(w)
	return render.Style{Color: ok && os.Getenv("NO_COLOR") == "", Width: width}
}

// terminalWidth reports whether w is a terminal that takes escape sequences,
// and its columns, or 0 if it does not say.
func terminalWidth(w io.Writer) (int, bool) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 if it fails
	return width, true
}

// unmetIf returns the error that makes a command exit with status 1, or nil.
func unmetIf(unmet bool) error {
	if unmet {
		return exitUnmet
	}
	return nil
}
