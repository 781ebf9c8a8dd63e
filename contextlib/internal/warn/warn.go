// Package warn collects warnings.
package warn

import (
	"fmt"

	"github.com/codeindex-go/indexer/contextlib/chat"
)

// The topics, as [chat.Warning] documents them.
const (
	Attachment = "attachment"
	Budget     = "budget"
	Git        = "git"
	History    = "history"
	Image      = "image"
	Provider   = "provider"
	Reference  = "reference"
	Retrieval  = "retrieval"
	RuleFile   = "rule_file"
	RuleScan   = "rule_scan"
	Skill      = "skill"
)

// Add appends a warning to list, with a reason that is formatted as by fmt.Sprintf.
func Add(list *[]chat.Warning, topic, subject, format string, args ...any) {
	*list = append(*list, chat.Warning{Topic: topic, Subject: subject, Reason: fmt.Sprintf(format, args...)})
}
