package embed

import "slices"

// CheckBuiltin verifies the checksum that [Load] skips, and returns the model's size in bytes.
func CheckBuiltin() (int, error) {
	_, err := parseCompiled(builtinModel)
	return len(builtinModel), err
}

// Tokens returns all the token ids of text, and those that make its vector.
func (e *Encoder) Tokens(text string) (all, pooled []int32) {
	all = slices.Clone(e.scanner.Tokenize([]byte(text), 0))
	pooled = slices.Clone(e.scanner.Tokenize([]byte(text), e.model.maxTokens))
	return all, slices.DeleteFunc(pooled, func(id int32) bool { return id == e.model.tokenizer.Unknown })
}
