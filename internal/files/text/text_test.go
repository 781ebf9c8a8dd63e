package text_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/codeindex-go/indexer/internal/files/charset"
	"github.com/codeindex-go/indexer/internal/files/text"
)

const mib = 1 << 20

func asUTF16(order binary.AppendByteOrder, s string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func TestEncodings(t *testing.T) {
	const source = "// café 😀\nint count_visitors(struct shop *shop)\n{\n\treturn shop->visitors;\n}\n"
	crlf := strings.ReplaceAll(source, "\n", "\r\n")
	for name, c := range map[string][2]string{
		"empty":             {"", ""},
		"BOM and CRLF":      {"\ufeff" + crlf, source},
		"UTF-16LE":          {asUTF16(binary.LittleEndian, "\ufeff"+crlf), source},
		"UTF-16BE":          {asUTF16(binary.BigEndian, "\ufeff"+source), source},
		"bare UTF-16LE":     {asUTF16(binary.LittleEndian, crlf), source},
		"bare UTF-16BE":     {asUTF16(binary.BigEndian, source), source},
		"truncated UTF-16":  {"\xff\xfea\x00\x3d\xd8b", "a\ufffd\ufffd"},
		"UTF-32":            {"\xff\xfe\x00\x00a\x00\x00\x00\x00\xf6\x01\x00", "a😀"},
		"Latin-1":           {"caf\xe9\n\xfcber\n", "café\nüber\n"},
		"Windows-1252":      {"\x93a\x94 \x80\x85\n", "“a” €…\n"},
		"damaged UTF-8":     {"\ufeffпароль \xff\n", "пароль \ufffd\n"},
		"stray byte":        {"// пароль\n// \xff\n", "// пароль\n// \ufffd\n"},
		"lone CR":           {"a\rb\r\rc\r", "a\nb\n\nc\n"},
		"stray CR":          {"a\rb\nc\r\r\nd\n", "a b\nc \nd\n"},
		"NUL in a literal":  {"const separator = '\x00';\n", "const separator = '\x00';\n"},
		"terminal controls": {"\x1b[1ma\x1b[0m\f\n", "\x1b[1ma\x1b[0m\f\n"},
	} {
		if got := charset.Decode([]byte(c[0])); string(got) != c[1] {
			t.Errorf("%s: Decode = %q, want %q", name, got, c[1])
		}
		if got, skip := text.Source("a.c", []byte(c[0]), mib); string(got) != c[1] || skip != "" {
			t.Errorf("%s: Source = %q, %q", name, got, skip)
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	raw := []byte("// naïve\nint x;\n")
	if src, _ := text.Source("a.c", raw, mib); &src[0] != &raw[0] || &charset.Decode(raw)[0] != &raw[0] {
		t.Error("clean text was copied")
	}
}

func TestNoiseIsBinary(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, start := range []string{"", "<?xml ", "\xff\xfe", "\xfe\xff", "\xff\xfe\x00\x00"} {
		for size := 1024; size < 20000; size += 97 {
			raw := make([]byte, size)
			_, _ = random.Read(raw)
			copy(raw, start)
			if _, skip := text.Source("a.xml", raw, mib); skip != "binary content" {
				t.Fatalf("%d random bytes after %q: %q", size, start, skip)
			}
		}
	}
}

func TestVerdicts(t *testing.T) {
	const binaryData, minified, secret = "binary content", "minified content", "secret: private key"
	var (
		script = strings.Repeat("function f(a,b){return a?g(b):h(a)};var x=f(1,2);", 10000)
		body   = strings.Repeat(strings.Repeat("AbC9", 16)+"\n", 3)
		armour = func(label string) string {
			return "-----BEGIN " + label + "-----\n" + body + "-----END " + label + "-----\n"
		}
		key     = armour("RSA PRIVATE KEY")
		keyJSON = strings.ReplaceAll(key, "\n", `\n`)
	)
	for name, c := range map[string][2]string{
		"zeros":       {strings.Repeat("\x00", 100), binaryData},
		"16-bit data": {strings.Repeat("\x01\x00\x02\x00", 100), binaryData},
		"late binary": {strings.Repeat("echo hi\n", 2000) + "\x00\x8b\xff", binaryData},

		"one-line script": {script, minified},
		"licensed script": {"/*!\n" + strings.Repeat("Some licence terms\n", 30) + "*/\n" + script + "\n//# sourceMappingURL=a\n", minified},
		"wrapped script":  {"(function(){\n'use strict';\n" + script + "\n})();\n", minified},
		"one-line CSS":    {strings.Repeat(".a{color:red;margin:0 auto}", 500), minified},
		"one-line JSON":   {"[" + strings.Repeat(`{"name": "a", "size": 1}, `, 500) + "0]", minified},
		"base64":          {strings.Repeat("AbC9", 5000), minified},
		"small JSON":      {"[" + strings.Repeat(`"a",`, 300) + "0]", ""},
		"long paragraph":  {strings.Repeat("It is a long line, as editors that wrap (softly) write. ", 500), ""},
		"long Chinese":    {strings.Repeat("校验用户密码是否过期。", 500), ""},
		"inline image":    {"# Title\n\nSome words.\n\n![](data:image/png;base64," + strings.Repeat("AbC9", 9000) + ")\n", ""},
		"data line":       {"package p\n\nvar table = []int{" + strings.Repeat("1, 2, ", 9000) + "}\n", ""},
		"table line":      {"#include <a.h>\nstruct s table[] = {" + strings.Repeat("{ONE,TWO},", 9000) + "};\n", ""},
		"deep nesting":    {strings.Repeat("[\n", 50000), ""},

		"key":             {key, secret},
		"key in UTF-16":   {asUTF16(binary.LittleEndian, "\ufeff"+key), secret},
		"key after chain": {strings.Repeat(armour("CERTIFICATE"), 400) + key, secret},
		"key with notes":  {"# staging (don't share)\nhost: a\n" + key, secret},
		"encrypted key":   {strings.Replace(key, "\n", "\nProc-Type: 4,ENCRYPTED\n\n", 1), secret},
		"PGP key":         {armour("PGP PRIVATE KEY BLOCK"), secret},
		"PuTTY key":       {"PuTTY-User-Key-File-3: ssh-ed25519\n" + body, secret},
		"age key":         {"# created: today\nAGE-SECRET-KEY-1" + strings.Repeat("Q", 58), secret},
		"service account": {`{"type": "service_account", "private_key": "` + keyJSON + `"}`, secret},
		"certificate":     {armour("CERTIFICATE") + armour("PUBLIC KEY"), ""},
		"key in a test":   {"package p\n\nconst key = `\n" + key + "`\n", ""},
		"key in heredoc":  {"KEY = <<~PEM\n" + key + "PEM\n", ""},
		"key mentioned":   {"The file looks like\n-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n", ""},

		"at the limit":   {strings.Repeat("a\n", mib/2), ""},
		"over the limit": {strings.Repeat("a\n", mib/2) + "a", "oversized: 1048577 B is over max_file_size (1048576 B)"},
		"far over":       {strings.Repeat("ab\n", mib/2), "oversized: 1.5 MiB is over max_file_size (1 MiB)"},
	} {
		if _, skip := text.Source("file", []byte(c[0]), mib); skip != c[1] {
			t.Errorf("%s: skip = %q, want %q", name, skip, c[1])
		}
	}
}

func TestNotebooks(t *testing.T) {
	indented := `{
 "cells": [
  {
   "source": [
    "# Caf\u00e9\n",
    "\n",
    "Say \"hi\""
   ]
  },
  {
   "outputs": [{"source": ["no"], "data": "` + strings.Repeat("A", 2*mib) + `"}],
   "source": [
    "x = 1\r\n"
   ]
  }
 ],
 "metadata": {"source": "no"}
}`
	for name, c := range map[string]struct{ raw, want, skip string }{
		"indented":  {raw: indented, want: "\n\n\n\n# Café\n\nSay \"hi\"\n\n\n\n\n\nx = 1\n"},
		"one line":  {raw: `{"cells":[{"source":["a\n","b"]},{"source":null},{"source":"c\nd"}]}`, want: "a\nb\nc\nd\n"},
		"format 3":  {raw: "{\"worksheets\":[{\"cells\":[\n{\"input\":[\"a\"]}]}]}", want: "\na\n"},
		"empty":     {raw: "\n"},
		"large":     {raw: `{"cells":[{"source":"` + strings.Repeat("a", 200) + `"}]}`, skip: "oversized"},
		"cut short": {raw: indented[:60], skip: "damaged notebook"},
		"other":     {raw: `{"cells":[{"source":[1]}]}`, skip: "damaged notebook"},
	} {
		src, skip := text.Source("a.ipynb", []byte(c.raw), 100)
		if kind, _, _ := strings.Cut(skip, ":"); string(src) != c.want || kind != c.skip {
			t.Errorf("%s: Source = %q, %q", name, src, skip)
		}
	}
	if text.ReadLimit("a.ipynb", 100) < int64(len(indented)) || text.ReadLimit("a.json", 100) != 100 {
		t.Error("only a notebook is read beyond the size limit")
	}
}

func FuzzSource(f *testing.F) {
	for _, seed := range []string{"a\r\n\xe9", "\xff\xfea\x00", "a\x00\n\x00", `{"cells":[{"source":["a\n"]}]}`, "-----BEGIN PRIVATE KEY"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		before := bytes.Clone(raw)
		decoded := charset.Decode(raw)
		plain, skip := text.Source("a", raw, mib)
		cells, _ := text.Source("a.ipynb", raw, mib)
		for _, src := range [][]byte{decoded, cells} {
			if !utf8.Valid(src) || bytes.ContainsRune(src, '\r') {
				t.Errorf("not clean: %q", src)
			}
		}
		if skip == "" && !bytes.Equal(plain, decoded) {
			t.Errorf("Source = %q, Decode = %q", plain, decoded)
		}
		if !bytes.Equal(raw, before) {
			t.Error("the input was modified")
		}
	})
}

func BenchmarkSource(b *testing.B) {
	raw := []byte(strings.Repeat("static int probe(struct device *dev)\n{\n\treturn PTR_ERR(dev->PRIV);\n}\n\n", 250))
	b.SetBytes(int64(len(raw)))
	b.ReportAllocs()
	for b.Loop() {
		text.Source("a.c", raw, mib)
	}
}
