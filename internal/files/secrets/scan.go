package secrets

import (
	"strings"
	"sync"
)

// A scanner collects the secrets of one text. Each kind of rule remembers how
// far it has read, or reads a bounded distance, so that the time is linear.
type scanner struct {
	text   string
	format format
	spans  []Span

	word      word          // the last that a vendor rule looked at
	ruleDone  map[*rule]int // where each vendor rule stopped
	nameDone  int
	valueDone int
	longDone  int // the end of the last long value that was no secret
	blockDone int
	urlDone   int
}

func (s *scanner) add(start, end int, rule string) {
	// No span takes in a part of a marker.
	around := s.text[max(start-len(Marker)+1, 0):min(end+len(Marker)-1, len(s.text))]
	if start < end && !HasMask(around) {
		s.spans = append(s.spans, Span{start, end, rule})
	}
}

// A keyword starts a vendor rule, or else one of ours. Its case is ignored.
type keyword struct {
	text string
	rule *rule
	own  ownRule
}

type ownRule uint8

const (
	nameRule ownRule = iota
	urlRule
	dsnRule
	keyBlockRule
	encodedKeyRule
	schemeRule
	commandRule
	sqlRule
	secureStringRule
	webhookRule
	cookieRule
)

var ownKeywords = [...]string{
	nameRule:         "pass|pwd|_pw|_pat|psk|secret|token|key|auth|cred|salt",
	urlRule:          "://",
	dsnRule:          "@tcp(|@unix(|:thin:",
	keyBlockRule:     "private key|static key",
	encodedKeyRule:   "ls0tls1crudjti",
	schemeRule:       "bearer |basic |token ",
	commandRule:      "curl |mysql|sshpass |docker login ",
	sqlRule:          "identified ",
	secureStringRule: "convertto-securestring ",
	webhookRule:      "/api/webhooks/|/webhookb2/",
	cookieRule:       "cookie: ",
}

// A keywordTable finds keywords by a hash of their first three bytes.
type keywordTable struct {
	bucketOf [1 << 15]uint16 // 0 for none
	buckets  [][]keyword
}

// fold makes capitals small. It also confuses some punctuation, which is
// harmless in a hash.
const fold = 0x20

func slot(threeBytes uint32) uint32 { return (threeBytes << 8) * 0x9e3779b1 >> 17 }

var keywords = sync.OnceValue(func() *keywordTable {
	table := &keywordTable{buckets: make([][]keyword, 1, 512)}
	for own, list := range ownKeywords {
		for text := range strings.SplitSeq(list, "|") {
			table.add(keyword{text: text, own: ownRule(own)})
		}
	}
	for i := range vendorRules {
		for _, text := range vendorRules[i].keywords {
			table.add(keyword{text: text, rule: &vendorRules[i]})
		}
	}
	return table
})

func (t *keywordTable) add(k keyword) {
	thirds := k.text[2:min(3, len(k.text))]
	if thirds == "" {
		thirds = "abcdefghijklmnopqrstuvwxyz0123456789_.-~"
	}
	for _, third := range []byte(thirds) {
		bucket := &t.bucketOf[slot(uint32(k.text[0]|fold)<<16|uint32(k.text[1]|fold)<<8|uint32(third|fold))]
		if *bucket == 0 {
			*bucket = uint16(len(t.buckets))
			t.buckets = append(t.buckets, nil)
		}
		t.buckets[*bucket] = append(t.buckets[*bucket], k)
	}
}

func (s *scanner) scan() {
	table, text := keywords(), s.text
	var recent uint32
	for i := range len(text) {
		recent = recent<<8 | uint32(text[i]|fold)
		if bucket := table.bucketOf[slot(recent)]; bucket != 0 && i >= 2 {
			for _, k := range table.buckets[bucket] {
				if hasPrefixFold(text[i-2:], k.text) {
					s.apply(k, i-2)
				}
			}
		}
	}
	if s.format.syntax != code {
		s.kubernetesSecrets()
	}
	s.secretColumns()
}

func (s *scanner) apply(k keyword, at int) {
	end := at + len(k.text)
	if k.rule != nil {
		s.vendorToken(k.rule, at, end)
		return
	}
	switch k.own {
	case nameRule:
		s.namedValue(at)
	case urlRule:
		s.urlPassword(end)
	case dsnRule:
		s.dsnPassword(at, end)
	case keyBlockRule:
		s.keyBlock(at, end)
	case encodedKeyRule:
		s.encodedKey(at)
	case schemeRule:
		s.schemeToken(at, end)
	case commandRule:
		s.commandPassword(k.text, end-1)
	case sqlRule:
		s.sqlPassword(at, end)
	case secureStringRule:
		s.secureString(end)
	case webhookRule:
		s.randomWords(end, urlEnd, "webhook")
	case cookieRule:
		s.randomWords(end, "\r\n\"'`", "cookie")
	}
}
