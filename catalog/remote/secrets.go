package remote

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	maxMessageBytes = 600
	// A shorter secret would match, and so be given away by, ordinary words.
	minSecretBytes = 6
)

var (
	urlUser  = regexp.MustCompile(`(://)[^\s/"]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s"?]*)\?[^\s"]*`)
)

// secrets collects the credentials that a download sends, since a server may
// echo them and a library may quote that.
type secrets struct {
	mu     sync.Mutex
	values []string
}

func (s *secrets) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if len(value) >= minSecretBytes && !slices.Contains(s.values, value) {
			s.values = append(s.values, value)
		}
	}
}

// hide returns message as one short, printable line, without the secrets or any
// URL's user and query.
func (s *secrets) hide(message string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	message = urlUser.ReplaceAllString(message, "$1")
	message = urlQuery.ReplaceAllString(message, "$1")
	for _, value := range s.values {
		message = strings.ReplaceAll(message, value, "***")
	}
	// The image library quotes a token service's answer on further lines.
	message, _, _ = strings.Cut(message, "\n")
	message = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, message)
	return text.Clip(strings.TrimRight(message, ": "), maxMessageBytes)
}
