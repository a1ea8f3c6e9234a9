package model

import "github.com/tenon-resolver/tenon/internal/versions"

// Channel is a stream of upgrades.
type Channel struct {
	Name string
	// Entries are in order of preference: the chain from the head, less what is
	// skipped; then the skipped and off-chain entries. There is at least one.
	Entries []Entry
	// Chain counts the leading entries that any install or dependency may take.
	Chain int
	// Offers are those entries, less any Preview.
	Offers []Offer
	// Broken says why the channel is ordered by version, or is empty.
	Broken      string
	Deprecation string
	// Loose marks the channel of bundles that need none. It has no edges: any
	// newer version succeeds any older.
	Loose bool
	File  string

	positions map[string]int
}

// Offer is a bundle, and the channel that it would be taken from.
type Offer struct {
	Bundle  *Bundle
	Channel *Channel
}

// Entry is a bundle's place in a channel.
type Entry struct {
	Bundle    *Bundle
	Replaces  string
	Skips     []string
	SkipRange string         // as written; empty if unreadable
	Range     versions.Range // SkipRange, parsed

	// Its place in the channel's graph. All are zero in a Loose channel.
	Depth   int  // how far it is from the head
	Branch  int  // the same, but an off-chain entry is only one further than the chain entry that it hangs from
	OnChain bool // replaces leads to it from the head
	Skipped bool // another entry skips it
}

// Index returns the position in Entries of the bundle with that name, or -1.
func (c *Channel) Index(bundle string) int {
	if i, ok := c.positions[bundle]; ok {
		return i
	}
	return -1
}

// NewChannel returns a channel of entries, in the order of that field.
func NewChannel(name string, entries []Entry, chain int) *Channel {
	c := &Channel{Name: name, Entries: entries, Chain: chain, positions: make(map[string]int, len(entries))}
	for i := range entries {
		c.positions[entries[i].Bundle.Name] = i
	}
	return c
}

// NewLooseChannel returns the channel of bundles that need none, given newest first.
func NewLooseChannel(bundles []*Bundle) *Channel {
	c := &Channel{Loose: true, Chain: len(bundles), positions: make(map[string]int, len(bundles))}
	for i, b := range bundles {
		c.Entries = append(c.Entries, Entry{Bundle: b})
		c.positions[b.Name] = i
	}
	return c
}
