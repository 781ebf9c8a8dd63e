package embed_test

import (
	"context"
	"fmt"
	"log"

	"github.com/codeindex-go/indexer/embed"
)

// The model is in testdata so that the example runs offline. The name "" loads
// the best model of the hub.
func Example() {
	ctx := context.Background()
	model, err := embed.Load(ctx, "testdata/tiny", embed.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer model.Close()

	query, err := model.Query(ctx, "reconnect")
	if err != nil {
		log.Print(err)
		return
	}
	encoder, vector := model.NewEncoder(), make([]float32, model.Info().Dimension)
	for _, code := range []string{"retry(socket)", "draw(image)"} {
		encoder.Encode(vector, []byte(code))
		var similarity float32
		for i := range vector {
			similarity += vector[i] * query[i]
		}
		fmt.Printf("%.1f %s\n", similarity, code)
	}
	// Output:
	// 1.0 retry(socket)
	// 0.1 draw(image)
}

// To index with this model, give the same Endpoint to index.WithEndpoint.
func ExampleConnect() {
	ctx := context.Background()
	model, err := embed.Connect(ctx, embed.Endpoint{
		URL:            "http://127.0.0.1:11434/v1",
		Model:          "nomic-embed-text",
		QueryPrefix:    "search_query: ",
		DocumentPrefix: "search_document: ",
	}, embed.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer model.Close()

	vectors, err := model.Documents(ctx, []string{"retry(socket)", "draw(image)"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(len(vectors), "vectors of", model.Info().Dimension, "dimensions")
}
