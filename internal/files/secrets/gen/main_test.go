package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTableMatchesGitleaks(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads the gitleaks module")
	}
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../gitleaks_table.go")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) {
		t.Errorf("the table differs from the rules of %s: run go generate ./internal/files/secrets", module)
	}
}
