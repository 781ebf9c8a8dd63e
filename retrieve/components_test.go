package retrieve_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/retrieve"
)

func TestAComponentIsFoundByItsFileName(t *testing.T) {
	t.Parallel()
	ix := build(t, map[string]string{
		"ui/Shelf.vue":        "<script setup>\nimport PriceTag from './PriceTag.vue'\n</script>\n<template><PriceTag /><PriceTag /></template>\n",
		"ui/PriceTag.vue":     "<script setup>\ndefineProps(['cents'])\n</script>\n\n<template><b>{{ cents }}</b></template>\n",
		"ui/sale-sign.svelte": "<script>\n  export let percent = 0\n</script>\n\n<p>{percent}</p>\n",
		"PriceTag.md":         "Prices are in cents.\n",
	})
	for name, path := range map[string]string{"PriceTag": "ui/PriceTag.vue", "SaleSign": "ui/sale-sign.svelte", "ui.PriceTag": "ui/PriceTag.vue"} {
		result := define(t, ix, retrieve.Query{Text: name})
		if len(result.Fragments) != 1 || len(result.Warnings) > 0 {
			t.Fatalf("def %s: %+v", name, result)
		}
		if f := result.Fragments[0]; f.Path != path || f.StartLine != 1 || f.EndLine != 5 || !strings.HasSuffix(name, f.Symbol) {
			t.Errorf("def %s: %+v", name, f)
		}
		if result, err := ix.Search(t.Context(), retrieve.Query{Text: name}); err != nil || result.Fragments[0].Path != path {
			t.Errorf("search %s: %+v, %v", name, result, err)
		}
	}
	if result := define(t, ix, retrieve.Query{Text: "PriceTag", Exclude: []string{"ui"}}); len(result.Fragments) > 0 {
		t.Errorf("past a filter: %+v", result)
	}
}
