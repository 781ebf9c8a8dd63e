// Package picture checks images against what model vendors accept, and estimates their cost.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers the format, as do the next two
	_ "image/jpeg"
	_ "image/png"
	"slices"

	_ "golang.org/x/image/webp" // registers the format
)

const (
	// MaxBytes is 5 MiB once in base64.
	MaxBytes = 5 << 20 * 3 / 4
	maxSide  = 8000
)

// Check returns an image's media type, by its bytes, and a high estimate of its tokens.
func Check(data []byte) (mediaType string, tokens int, err error) {
	if len(data) > MaxBytes {
		return "", 0, fmt.Errorf("it has %d bytes, over the limit of %d; scale it down", len(data), MaxBytes)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) { // the host may have registered others
		return "", 0, errors.New("it is not a PNG, JPEG, GIF or WebP image; convert it to one")
	}
	mediaType = "image/" + format
	if err != nil {
		return "", 0, fmt.Errorf("it is a damaged %s: %w", mediaType, err)
	}
	if max(config.Width, config.Height) > maxSide {
		return "", 0, fmt.Errorf("it has %d by %d pixels, over the limit of %d a side; scale it down", config.Width, config.Height, maxSide)
	}
	return mediaType, cost(config.Width, config.Height), nil
}

// cost is the dearer of two prices: by patches of 28 pixels, and by tiles of 512.
// Each has a ceiling, since vendors scale large images down.
func cost(width, height int) int {
	squares := func(side int) int { return (width + side - 1) / side * ((height + side - 1) / side) }
	return max(min(squares(28), 4784)+5, 85+170*min(squares(512), 8))
}
