// Package conformance tests package adapter against the vendors' own SDKs. It
// is a module of its own, so that programs which import the indexer do not need them.
package conformance
