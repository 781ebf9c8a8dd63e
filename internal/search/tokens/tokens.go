// Package tokens estimates what text costs a language model, without its tokenizer.
//
// Each byte has a price, by its class and those of the two bytes before it. The
// prices were fitted to the larger count of o200k_base and cl100k_base, on code,
// prose and data, with too low a guess weighing 60 times as much as one too high.
package tokens

const (
	unit = 32 // prices are in 32nds of a token
	// marginPercent is added for text unlike what the prices were fitted to.
	marginPercent = 5
)

// Count estimates the tokens of text. It errs high, so that budgets hold.
func Count(text string) int {
	if text == "" {
		return 0
	}
	var sum int64
	window := uint(0) // classes, four bits each; zero is a line break
	for i := range len(text) {
		window = window<<4 | uint(classes[text[i]])
		sum += int64(prices[window%uint(len(prices))])
	}
	// A final line break is paid for, so that texts cost little more once joined.
	sum += int64(prices[window<<4%uint(len(prices))])
	return int((sum*(100+marginPercent) + 100*unit - 1) / (100 * unit))
}

var classes, prices = tables()

func tables() (classes [256]class, prices [1 << 12]uint8) {
	for b := range classes {
		classes[b] = classOf(byte(b))
	}
	for i := range prices {
		prices[i] = price(class(i>>8), class(i>>4&15), class(i&15))
	}
	return classes, prices
}
