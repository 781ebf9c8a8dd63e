package chat

// Warning is something that went wrong without stopping the request.
type Warning struct {
	// Topic is one of attachment, budget, git, history, image, provider, reference, retrieval,
	// rule_file, skill, and rule_scan, which says that the search for other rule files was cut short.
	Topic string `json:"topic"`
	// Subject names the thing: a path, a reference, a provider. It may be empty.
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
}

func (w Warning) String() string {
	if w.Subject == "" {
		return w.Reason
	}
	return w.Subject + ": " + w.Reason
}
