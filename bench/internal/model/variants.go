package model

import (
	"github.com/codeindex-go/indexer/bench/internal/model/mine"
	"github.com/codeindex-go/indexer/bench/internal/model/train"
)

// variants each change one thing about the built-in model's training.
var variants = map[string]func(*train.Options){
	"same":       func(*train.Options) {},
	"other-seed": func(o *train.Options) { o.Seed++ },

	"untrained": func(o *train.Options) { o.Epochs, o.Rehearsal = 0, 0 },
	"eighth":    func(o *train.Options) { o.Share /= 8 },
	"quarter":   func(o *train.Options) { o.Share /= 4 },
	"half":      func(o *train.Options) { o.Share /= 2 },
	"no-history": func(o *train.Options) {
		o.Without = []mine.Kind{mine.Commit, mine.Reason, mine.Changelog, mine.Survivor}
	},

	"input-table":       func(o *train.Options) { o.InputTable = true },
	"no-rehearsal":      func(o *train.Options) { o.Rehearsal = 0 },
	"no-code-words":     func(o *train.Options) { o.Words = 0 },
	"no-hard-negatives": func(o *train.Options) { o.Neighbours = 1 },
	"no-masking":        func(o *train.Options) { o.Masking = 0 },
	"no-glossary":       func(o *train.Options) { o.Rewording = 0 },
	"no-lead":           func(o *train.Options) { o.LeadTokens = 0 },
	"no-query-weights":  func(o *train.Options) { o.QueryWeights = false },

	// Package embed could not load these two.
	"phrases":     func(o *train.Options) { o.Phrases, o.TextPhrases = 8000, true },
	"query-table": func(o *train.Options) { o.QueryRows = true },
}
